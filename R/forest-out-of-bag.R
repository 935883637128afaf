# A forest's predictions for its own rows, each by the trees that did not see it.

# The core gives the error after every tree only for a loss that it knows. For any other, it gives
# the predictions of the first trees at these few stages.
early_stages <- function(fit, n_trees) {
  if (forest_kind(fit)$is_by_tree) {
    return(integer())
  }
  without(unique(as.integer(ceiling(n_trees * c(2^(-5:-1), 0.75)))), n_trees)
}

# `found` is what the glue's write_out_of_bag() gives.
with_out_of_bag <- function(fit, found) {
  fit$ntree <- length(fit$trees$numbers)
  fit$mtry <- fit$control$mtry
  fit$oob_times <- found$n_votes
  is_never_out <- found$n_votes == 0L
  fit$n_never_oob <- sum(fit[["counts"]][is_never_out] %||% is_never_out)

  stages <- c(early_stages(fit, fit$ntree), fit$ntree)
  width <- ncol(found$scores) / length(stages)
  errors <- found$errors[seq_len(fit$ntree)]
  for (i in seq_along(stages)) {
    columns <- (i - 1L) * width + seq_len(width)
    fit$oob_scores <- as_oob_scores(fit, found$scores[, columns, drop = FALSE])
    predictions <- oob_predictions(fit, rows_judged_out_of_bag(fit))
    # For the last tree too, since a running sum may differ from this in its last digits.
    errors[stages[i]] <- outcome_of(fit)$mean_loss(predictions)
  }
  fit$oob_errors <- replace(errors, is.nan(errors), NA)
  fit$oob_error <- fit$oob_errors[fit$ntree]
  if (is.factor(fit$y)) fit$confusion <- oob_confusion(predictions)
  fit
}

# Finishes the core's matrix of `means` of the trees, in which a row without votes is NaN.
as_oob_scores <- function(fit, means) {
  if (!is.null(fit[["calibration"]])) means <- calibrated(means, fit)
  if (anyNA(means)) means[is.nan(means)] <- NA
  if (!is.null(output_names(fit$schema))) {
    return(means)
  }
  c(means) * exp(fit[["offset"]] %||% 0)
}

rows_ever_out_of_bag <- function(fit) which(fit$oob_times > 0L & (fit[["counts"]] %||% 1) > 0)

# The rows that have an out-of-bag prediction and some weight.
rows_judged_out_of_bag <- function(fit) {
  first <- if (is.matrix(fit$oob_scores)) fit$oob_scores[, 1L] else fit$oob_scores
  which(!is.na(first) & (forest_weights(fit) %||% 1) > 0)
}

# What the outcome's predictions() gives for the `kept` rows.
oob_predictions <- function(fit, kept = seq_len(NROW(fit$y))) {
  scores <- take_values(fit$oob_scores, kept)
  c(outcome_of(fit)$predictions(scores, most_probable(scores), list(y = take_values(fit$y, kept))),
    list(weights = forest_weights(fit)[kept], counts = fit[["counts"]][kept],
         group = fit$sampling$groups[kept]))
}

#' @export
out_of_bag_predictions.coppice_forest <- function(fit, get_rows = NULL, execution = NULL) {
  check_has_out_of_bag(check_forest(fit))
  kept <- rows_ever_out_of_bag(fit)
  if (length(kept) == 0L) abort_argument("data", "is needed: no row was ever out of bag.")
  details <- if (!is.null(get_rows)) {
    # R evaluates the rows only for an outcome that has details.
    outcome_of(fit)$details(fit, c(get_rows(), is_out_of_bag = TRUE), execution)
  }
  c(oob_predictions(fit, kept), take_predictions(details, kept))
}

#' @export
out_of_bag_scores.coppice_forest <- function(fit, data, caller) {
  rows <- if (is.null(data) && !is.null(fit[["y"]])) {
    forest_rows(fit, NULL, caller)
  } else {
    forest_rows_among(fit, data, caller)
  }
  if (!is.null(rows)) {
    list(number = rows$number, scores = take_values(fit$oob_scores, seq_len(fit$n_rows)))
  }
}

# Weights are relative, so they are scaled to add up to the number of rows.
oob_confusion <- function(predictions) {
  n_rows <- n_predicted(predictions)
  if (!is.null(predictions$weights)) {
    predictions$weights <- predictions$weights / (sum(predictions$weights) / n_rows)
  }
  counts <- unclass(confusion_matrix(predictions))
  names(dimnames(counts)) <- NULL
  cbind(counts, class.error = 1 - diag(counts) / rowSums(counts))
}

check_some_out_of_bag <- function(fit) {
  if (length(rows_ever_out_of_bag(fit)) == 0L) {
    abort("No row of this forest was ever out of bag. Give new rows as `data`.",
          class = "coppice_error_model")
  }
}

# `rows` that are marked `is_out_of_bag` are the forest's own, in their order.
#' @export
curves_of.coppice_forest <- function(fit, rows, execution) {
  times <- fit[["event_times"]]
  if (!is.double(times) || !isFALSE(is.unsorted(times))) abort_damaged("event_times")
  wanted <- list(table = rows$table, n_event_times = length(times),
                 sampling = if (isTRUE(rows$is_out_of_bag)) core_sampling(fit))
  list(
    times = times,
    after = function(n_reached) {
      if (length(n_reached) == 0L) {
        return(matrix(0, rows$table$n_rows, 0L))
      }
      cpp_forest_survival(fit$trees, wanted, n_reached, execution)
    },
    crossings = function(levels) cpp_forest_crossings(fit$trees, wanted, levels, execution)
  )
}
