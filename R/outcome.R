# An outcome is a kind of response, such as numbers, classes, rates or survival times. Each says in
# one file how it is read, predicted, judged and printed, so that tools need not tell them apart.
# Like a `family` of glm(), it is a list, mostly of functions.
#
# Words:
#   noun, task       what the response holds, and what predicting it is called
# Reading:
#   read(rows)       `y`, from rows$response. It may have missing values.
#   check(rows)      stops if a model cannot be fitted to rows$y
#   describe(rows)   what a model's schema keeps of the training response, as a list
#   strata(rows)     a code for each row, of which every fold should have its share
#   values(rows)     one number or class for each row, to draw or to test; NULL if there is none
# Predicting. A model's `scores` are what score_table() gives, and its `codes` what classify_table()
# gives. R evaluates an argument only when it is used, so each outcome pays only for what it needs.
#   types            the usual types of predict(), the default first
#   point(scores, codes, schema)       the default prediction
#   columns(scores, codes, rows)       the columns that augment() adds
#   predictions(scores, codes, rows)   a list of what was `observed` and `predicted` for each row,
#                                      and of whatever else the figures need
#   details(fit, rows, execution)      more such parts, which cost time and which the `loss` does
#                                      not need
#   residuals(predictions)             NULL if it has none
# Judging. The `predictions` may also have `weights` (as case_weights() gives them), `counts` and
# the `fold` of each row.
#   measures         the names of the figures that judge a model, the default for ranking first:
#                    see outcome-measures.R
#   loss             the name of the one by which importance is measured
#   tables(predictions)                what assess() gives beside those figures
#   prepare(predictions)               adds what several figures need, so that it is computed once
#   mean_loss(predictions)             a forest's out-of-bag error, which is called `loss_name`
#   error(figures)   the one figure that plots show, which is called `error_name`
#   plain_figure(loss)                 the RMSE or the accuracy, as a named list, from a mean
#                                      squared residual
#   test_groups(values, group, counts, ranks)   the p-value that the groups are alike, named for
#                                               its test
# Printing:
#   impurity_name    what a split lowers, among the values in an ensemble's leaves
#   format(values, classes, digits)    predictions as text
#   describe_loss(loss, predictions, show)   a mean loss, in the words of a print() method

# `x` is a model, or rows.
outcome_of <- function(x) {
  kind <- x$schema$outcome
  if (!is.character(kind) || length(kind) != 1L) abort_damaged("schema")
  switch(kind, numbers = numbers_outcome, classes = classes_outcome, rates = rates_outcome,
         quantiles = quantiles_outcome, survival = survival_outcome,
         multivariate = multivariate_outcome, opaque = opaque_outcome, abort_damaged("schema"))
}

# A model of survival times predicts a risk, and not its response.
predicts_risk <- function(fit) "risk" %in% outcome_of(fit)$types

# For methods that take either classes or numbers.
usual_outcome <- function(rows) if (holds_classes(rows$response)) "classes" else "numbers"

with_training_outcome <- function(rows, kind) {
  rows$schema$outcome <- kind
  rows <- with_outcome(rows)
  outcome_of(rows)$check(rows)
  rows$schema <- c(rows$schema, outcome_of(rows)$describe(rows))
  rows
}

# Reads the response as the outcome that the schema names.
with_outcome <- function(rows) {
  if (!is.null(rows$response)) {
    classes <- rows$schema$classes
    rows$response <- without_labels(rows$response, length(classes) > 0L && !is_coded(classes))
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
  if (!is.atomic(response) || is.complex(response) || is.raw(response) || NCOL(response) != 1L) {
    abort_response(rows, "must be one column of numbers or classes.")
  }
  response
}

check_magnitude <- function(values, rows) {
  if (max(-min(values), max(values)) > largest_magnitude) {
    abort_response(rows, "has a value that is infinite or beyond ", largest_magnitude, ".")
  }
}

checked_residuals <- function(outcome, predictions) {
  outcome$residuals(predictions) %||%
    abort_argument("object", "is a model of ", outcome$noun, ", which has no residuals.")
}

# The outcome's values(), for a tool that cannot do without them.
plain_values <- function(rows) {
  outcome <- outcome_of(rows)
  outcome$values(rows) %||%
    abort_argument("fit", "is a model of ", outcome$noun, ", which this function does not suit.")
}

# The outcome's predictions() of a model for some rows, with its details() if those are wanted.
predict_rows <- function(fit, rows, execution, with_details = TRUE) {
  outcome <- outcome_of(fit)
  c(use_scores(fit, rows, execution, outcome$predictions),
    if (with_details) outcome$details(fit, rows, execution),
    list(weights = case_weights(rows), counts = rows$counts))
}

# Calls use(scores, codes, rows), which is one of an outcome's functions.
use_scores <- function(fit, rows, execution, use) UseMethod("use_scores")

#' @export
use_scores.default <- function(fit, rows, execution, use) {
  use(score_table(fit, rows$table, execution), classify_table(fit, rows$table, execution), rows)
}
