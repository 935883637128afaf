# Times to an event, some of them censored: see outcome.R. `y` is a matrix of the `time` at which
# each row was last seen and its `status` then, 1 for an event. Rows that came under observation
# late have their `start` before those. A model's score is a risk, which rises with the hazard.

# What each `type` of Surv() is called.
survival_kinds <- c(
  right = "right-censored times", counting = "start-stop times", left = "left-censored times",
  interval = "interval-censored times", mright = "competing risks",
  mcounting = "start-stop times with several states"
)

abort_survival_kind <- function(rows) {
  kind <- survival_kinds[attr(rows$response, "type")]
  abort_response(rows, if (inherits(rows$response, "Surv")) paste0("holds ", kind, ", but "),
                 "must be right-censored times, made by `Surv(time, status)`.")
}

read_survival <- function(rows) {
  y <- rows$response
  if (!inherits(y, "Surv") || !attr(y, "type") %in% c("right", "counting")) {
    abort_survival_kind(rows)
  }
  columns <- utils::tail(c("start", "time", "status"), ncol(y))
  matrix(as.double(unclass(y)), ncol = ncol(y), dimnames = list(NULL, columns))
}

# The outcome of methods whose rows must all be observed from the beginning.
only_right_censored <- function(rows) {
  if (!identical(attr(rows$response, "type"), "right")) abort_survival_kind(rows)
  "survival"
}

check_survival <- function(rows) {
  check_magnitude(rows$y, rows)
  if (!any(rows$y[, "status"] == 1 & row_weights(rows) > 0)) abort_response(rows, "has no events.")
}

# `otherwise` is the start of rows that were observed from the beginning.
start_times <- function(y, otherwise) if (ncol(y) == 3L) y[, "start"] else rep(otherwise, nrow(y))

predict_risks <- function(scores, codes, rows) {
  list(observed = rows$y, predicted = c(scores) * exp(rows$offset %||% 0))
}

# A row with an event makes a pair with each row that was still at risk then and outlasted it. The
# pair is concordant if the first has the higher risk, and a tie counts half. For each row, gives
# the weight of `all` its partners, and of the `concordant` ones.
survival_pairs <- function(y, risk, weights) {
  cpp_survival_pairs(list(start = start_times(y, -Inf), time = y[, "time"], status = y[, "status"],
                          risk = risk, weights = weights))
}

# Harrell's concordance. Each fold has a model of its own, whose risks cannot be ranked against
# another's, so pairs are formed only within a fold.
concordance_figure <- function(predictions) {
  weights <- prediction_weights(predictions)
  all <- concordant <- numeric(length(weights))
  for (rows in by_stratum(length(weights), predictions$fold)) {
    pairs <- survival_pairs(predictions$observed[rows, , drop = FALSE], predictions$predicted[rows],
                            weights[rows])
    all[rows] <- pairs$all
    concordant[rows] <- pairs$concordant
  }
  value <- sum(weights * concordant) / sum(weights * all)
  # Each pair has been counted from both its sides.
  list(value = value, influence = function() 2 * (concordant - value * all) / sum(weights * all))
}

# The Brier score is averaged over evenly spaced times. Few rows are still followed late in a study,
# so those times end where a tenth of the rows are left.
usual_times <- function(rows) {
  times <- rows$y[row_weights(rows) > 0, "time"]
  last <- counted_quantiles(times, rows$counts[row_weights(rows) > 0], 0.9)
  unique(signif(seq(min(times, 0), last, length.out = 21L)[-1L], 12L))
}

# The `survival` of each row at the model's times, which name the columns exactly.
survival_details <- function(fit, rows, execution, curves = curves_of(fit, rows, execution)) {
  times <- fit$schema[["times"]]
  if (length(times) > 0L) {
    list(survival = `colnames<-`(survival_at(curves, times), sprintf("%.17g", times)))
  }
}

# The squared error of each row's survival at each time (Graf and others, 1999). A row that was
# censored by then is left out, and the others make up for it: each is divided by its chance of not
# having been censored. It is NULL for start-stop times, which would need other weights.
censored_errors <- function(predictions) {
  y <- predictions$observed
  survival <- predictions[["survival"]]
  if (is.null(survival) || ncol(y) != 2L) {
    return(NULL)
  }
  times <- as.double(colnames(survival))
  weights <- prediction_weights(predictions)
  followed <- kaplan_meier(y, weights, of_censoring = TRUE)
  inverse <- function(at, ...) {
    chance <- c(1, followed$survival)[findInterval(at, followed$times, ...) + 1L]
    ifelse(chance > 0, 1 / chance, 0)
  }
  is_alive <- outer(y[, "time"], times, `>`)
  is_alive * (1 - survival)^2 * rep(inverse(times), each = nrow(y)) +
    (!is_alive) * survival^2 * y[, "status"] * inverse(y[, "time"], left.open = TRUE)
}

censored_brier_figure <- function(predictions) {
  errors <- predictions[["errors"]] %||% censored_errors(predictions)
  mean_figure(if (is.null(errors)) rep(NaN, nrow(predictions$observed)) else rowMeans(errors),
              predictions)
}

brier_by_time <- function(predictions) {
  errors <- predictions[["errors"]]
  if (!is.null(errors)) {
    list(by_time = new_data_frame(list(time = as.double(colnames(predictions$survival)),
                                       brier = unname(apply(errors, 2L, average, predictions)))))
  }
}

survival_outcome <- utils::modifyList(numbers_outcome, list(
  noun = "survival times", task = "survival",
  read = read_survival,
  check = check_survival,
  describe = function(rows) list(times = usual_times(rows)),
  strata = function(rows) as.integer(rows$y[, "status"]),
  values = function(rows) NULL,
  types = c("risk", "survival", "median"),
  predictions = predict_risks,
  details = survival_details,
  residuals = function(predictions) NULL,
  measures = c("concordance", "brier"),
  loss = "concordance",
  tables = brier_by_time,
  prepare = function(predictions) {
    predictions$errors <- predictions[["errors"]] %||% censored_errors(predictions)
    predictions
  },
  loss_name = "share of discordant pairs",
  mean_loss = function(predictions) 1 - concordance_figure(predictions)$value,
  error = function(figures) 1 - figures[["concordance"]], error_name = "Discordance",
  describe_loss = function(loss, predictions, show) {
    paste0(show(loss), " (concordance ", show(1 - loss), ")")
  }
))
