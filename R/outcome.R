# An outcome is a kind of response: numbers, classes, rates or survival times. Each says in one file
# how it is read, predicted, judged and printed, so that tools need not tell them apart. Like a
# `family` of glm(), it is a list, mostly of functions.
#
# Words:
#   noun, task       what the response holds, and what predicting it is called
# Reading:
#   read(rows)       `y`, from rows$response. It may have missing values.
#   check(rows)      stops if a model cannot be fitted to rows$y
#   strata(rows)     a code for each row, of which every fold should have its share
#   values(rows)     one number or class for each row, to draw or to test; NULL if there is none
# Predicting. A model's `scores` are what score_table() gives, and its `codes` what classify_table()
# gives. R evaluates an argument only when it is used, so each outcome pays only for what it needs.
#   types            the usual types of predict(), the default first
#   point(scores, codes, classes)      the default prediction
#   columns(scores, codes, rows)       the columns that augment() adds
#   predictions(scores, codes, rows)   a list of what was `observed` and `predicted` for each row,
#                                      and of whatever else the figures need
#   residuals(predictions)             NULL if it has none
# Judging. The `predictions` may also have `weights`, and the `fold` of each row.
#   measures         the names of the figures that can rank models, the default first
#   assess(predictions)                a list of those figures, and of any tables behind them
#   losses(scores, codes, rows)        a loss for each row, whose mean is called `loss_name`
#   error(figures)   the one figure that plots show, which is called `error_name`
#   plain_figure(loss)                 the RMSE or the accuracy, as a named list, from a mean
#                                      squared residual
#   test_groups(values, group, ranks)  the p-value that the groups are alike, named for its test
# Printing:
#   impurity_name    what a split lowers, among the values in an ensemble's leaves
#   format(values, classes, digits)    predictions as text
#   describe_loss(loss, predictions, show)   a mean loss, in the words of a print() method

# `x` is a model, or rows.
outcome_of <- function(x) {
  kind <- x$schema$outcome
  if (!is.character(kind) || length(kind) != 1L) abort_damaged("schema")
  switch(kind, numbers = numbers_outcome, classes = classes_outcome, rates = rates_outcome,
         survival = survival_outcome, abort_damaged("schema"))
}

# For methods that take either classes or numbers.
usual_outcome <- function(rows) if (holds_classes(rows$response)) "classes" else "numbers"

with_training_outcome <- function(rows, kind) {
  rows$schema$outcome <- kind
  rows <- with_outcome(rows)
  outcome_of(rows)$check(rows)
  rows
}

# Reads the response as the outcome that the schema names.
with_outcome <- function(rows) {
  if (!is.null(rows$response)) {
    rows$y <- outcome_of(rows)$read(rows)
    rows$schema$classes <- levels(rows$y)
  }
  rows
}

abort_response <- function(rows, ...) {
  abort_data("The response `", term_label(rows$schema$response), "` ", ...)
}

single_response <- function(rows) {
  response <- rows$response
  if (inherits(response, "POSIXlt")) response <- as.POSIXct(response)
  if (!is.atomic(response) || is.complex(response) || NCOL(response) != 1L) {
    abort_response(rows, "must be one column of numbers or classes.")
  }
  response
}

check_magnitude <- function(values, rows) {
  if (max(-min(values), max(values)) > largest_magnitude) {
    abort_response(rows, "has a value that is infinite or beyond ", largest_magnitude, ".")
  }
}

# The outcome's values(), for a tool that cannot do without them.
plain_values <- function(rows) {
  outcome <- outcome_of(rows)
  outcome$values(rows) %||%
    abort_argument("fit", "is a model of ", outcome$noun, ", which this function does not suit.")
}

# The outcome's predictions() and losses() of a model for some rows.
predict_rows <- function(fit, rows, execution) {
  c(outcome_of(fit)$predictions(score_table(fit, rows$table, execution),
                                classify_table(fit, rows$table, execution), rows),
    list(weights = case_weights(rows), counts = rows$counts))
}

row_losses <- function(fit, rows, execution) {
  outcome_of(fit)$losses(score_table(fit, rows$table, execution),
                         classify_table(fit, rows$table, execution), rows)
}

# What each figure is called in print() and in plots.
measure_names <- c(
  accuracy = "Accuracy", balanced_accuracy = "Class-averaged accuracy",
  kappa = "Kappa", auc = "AUC", log_loss = "Log loss",
  optimistic_error = "Optimistic error", pessimistic_error = "Pessimistic error",
  deviance = "Mean deviance", concordance = "Concordance",
  rmse = "RMSE", mae = "MAE", r_squared = "R-squared", leaves = "Leaves"
)
lower_is_better <- c("log_loss", "deviance", "rmse", "mae")

# The outcome's assess(). A figure that the rows cannot give, such as the AUC of one class, is NA.
assess_predictions <- function(predictions, outcome) {
  found <- outcome$assess(predictions)
  found[outcome$measures] <- lapply(found[outcome$measures], function(x) {
    if (is.nan(x)) NA_real_ else x
  })
  found
}

measure_predictions <- function(predictions, outcome) {
  unlist(assess_predictions(predictions, outcome)[outcome$measures])
}

prediction_weights <- function(predictions) {
  predictions$weights %||% rep(1, NROW(predictions$observed))
}

average <- function(x, predictions) stats::weighted.mean(x, prediction_weights(predictions))

# The share of pairs of rows that are ranked rightly. count_pairs(rows) gives the weight of such
# pairs among some rows, and of all their pairs. Each fold has a model of its own, whose scores
# cannot be ranked against another's, so pairs are formed only within a fold.
share_of_pairs <- function(predictions, count_pairs) {
  rows <- seq_len(NROW(predictions$observed))
  folds <- if (is.null(predictions$fold)) list(rows) else split(rows, predictions$fold)
  pairs <- rowSums(vapply(folds, count_pairs, numeric(2L)))
  if (pairs[2L] > 0) pairs[[1L]] / pairs[[2L]] else NA_real_
}
