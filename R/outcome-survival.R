# Times to an event, some of them censored: see outcome.R. `y` is a matrix of the `time` at which
# each row was last seen and its `status` then, 1 for an event. Rows that came under observation
# late have their `start` before those. A model's score is a risk, which rises with the hazard.

read_survival <- function(rows) {
  y <- rows$response
  if (!inherits(y, "Surv") || !attr(y, "type") %in% c("right", "counting")) {
    abort_response(rows, "must be right-censored times, made by `Surv()`.")
  }
  columns <- utils::tail(c("start", "time", "status"), ncol(y))
  matrix(as.double(unclass(y)), ncol = ncol(y), dimnames = list(NULL, columns))
}

check_survival <- function(rows) {
  check_magnitude(rows$y, rows)
  if (!any(rows$y[, "status"] == 1)) abort_response(rows, "has no events.")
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

survival_outcome <- utils::modifyList(numbers_outcome, list(
  noun = "survival times", task = "survival",
  read = read_survival,
  check = check_survival,
  strata = function(rows) as.integer(rows$y[, "status"]),
  values = function(rows) NULL,
  predictions = predict_risks,
  residuals = function(predictions) NULL,
  measures = "concordance",
  loss = "concordance",
  loss_name = "share of discordant pairs",
  error = function(figures) 1 - figures[["concordance"]], error_name = "Discordance",
  describe_loss = function(loss, predictions, show) show(loss)
))
