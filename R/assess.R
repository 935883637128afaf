#' How accurate a model is
#'
#' Compares any model's predictions with what was observed, and says whether the
#' rows were its training data, on which every figure is optimistic.
#'
#' Without `data`, a forest is judged on its out-of-bag predictions, as by
#' `fitted()`. Those are not optimistic.
#'
#' A model knows its training table by a checksum, so it cannot see that a table
#' holds only some of those rows: keeping a test set apart is up to you. Rows
#' without a response are left out. Rates are judged by their expected counts,
#' offsets are added back, and survival trees are refused.
#'
#' @param fit Any model.
#' @param data Rows with their response. By default the training rows, which
#'   are found again through the model's call.
#' @param weights Case weights, which may be a column of `data`. By default the
#'   model's own, if `data` is its training table or has their column.
#' @inheritParams cart
#' @return A list with `source` (`"training"`, `"new"`, `"out-of-bag"`, or
#'   `"mixed"` for the table of which the model took a `subset`) and the number
#'   of rows, `n`. For numbers it has `rmse`, `mae` and `r_squared`. For classes:
#'
#'   * `confusion`: a table with a row for each observed class.
#'   * `by_class`: each class's `accuracy` (the share of it that was found),
#'     `precision` and `auc` against the rest.
#'   * `accuracy`, and `balanced_accuracy`, its mean over the classes present.
#'   * `kappa`: Cohen's, the gain over chance agreement.
#'   * `auc`: the area under the ROC curve, averaged over the classes.
#'   * `log_loss`: with probabilities taken to be at least 1e-15.
#'   * `optimistic_error`: on training data, the share of errors.
#'   * `pessimistic_error`: for a single tree, the same with half an error added
#'     for each leaf.
#' @seealso [cross_validate()]
#' @examples
#' assess(cart(CLASS ~ ., hurricanes_sim))
#'
#' odd <- seq(1, 111, by = 2)
#' fit <- cart(ozone ~ ., ozone[odd, ])
#' assess(fit, ozone[-odd, ])
#' @export
assess <- function(fit, data = NULL, weights = NULL, threads = NULL) {
  check_has_response(check_model(fit))
  execution <- new_execution(threads, "Predicting")
  weights <- substitute(weights)
  if (is.null(data) && inherits(fit, "coppice_forest")) {
    if (!is.null(weights)) abort_argument("weights", "need `data`.")
    return(new_assessment(fit, out_of_bag_outcome(fit), "out-of-bag"))
  }
  rows <- judged_rows(fit, data, weights, parent.frame())
  source <- if (is.null(data) || is_own_table(fit, rows$data)) {
    "training"
  } else if (!is.null(fit$call[["subset"]]) &&
               identical(data, try_recall(fit, parent.frame()))) {
    "mixed"
  } else {
    "new"
  }
  new_assessment(fit, judge(fit, rows, execution), source)
}

out_of_bag_outcome <- function(fit) {
  check_has_out_of_bag(check_forest(fit))
  rows <- which(fit$oob_times > 0L)
  if (length(rows) == 0L) {
    abort_argument("data", "is needed: no row was ever out of bag.")
  }
  outcome <- list(observed = fit$y[rows], weights = fit[["weights"]][rows])
  if (!is.factor(fit$y)) {
    return(c(outcome, list(predicted = fit$oob_scores[rows])))
  }
  prob <- fit$oob_scores[rows, , drop = FALSE]
  c(outcome, list(prob = prob,
                  predicted = shape_prediction(prob, fit, "class")))
}

new_assessment <- function(fit, outcome, source) {
  result <- list(source = source, n = length(outcome$observed),
                 is_weighted = !is.null(outcome$weights))
  if (is.factor(outcome$observed)) {
    confusion <- confusion_matrix(outcome)
    by_class <- class_figures(outcome, confusion)
    result <- c(result, measure(outcome, confusion, by_class),
                list(confusion = confusion, by_class = by_class),
                if (source == "training") training_errors(fit, confusion))
  } else {
    result <- c(result, measure(outcome))
  }
  structure(result, class = "coppice_assessment")
}

judge <- function(fit, rows, execution) {
  rows <- with_response(rows, fit$schema)
  table <- read_newdata(fit$schema, rows$data, "data")$table
  c(predict_rows(fit, rows$data, table, execution),
    list(weights = rows$weights))
}

training_errors <- function(fit, confusion) {
  errors <- sum(confusion) - sum(diag(confusion))
  c(optimistic_error = errors,
    pessimistic_error = if (inherits(fit, "coppice_tree")) {
      errors + count_leaves(fit) / 2
    }) / sum(confusion)
}

source_phrases <- c(
  training = "of training data, so the figures are optimistic",
  mixed = "that include the training data, so the figures are optimistic",
  "out-of-bag" = "of training data, each by the trees that did not see it",
  new = "of new data"
)

#' @export
print.coppice_assessment <- function(x, digits = 3L, ...) {
  cat("Assessed on ",
      count_of(x$n, if (x$is_weighted) "weighted row" else "row"),
      " ", source_phrases[[x$source]], ".\n\n", sep = "")
  if (!is.null(x$confusion)) {
    print(x$confusion)
    cat("\n")
    print(x$by_class, digits = digits, row.names = FALSE)
    cat("\n")
  }
  shown <- intersect(names(measure_names), names(x))
  writeLines(paste(format(measure_names[shown]), "",
                   vapply(x[shown], format, "", digits = digits)))
  invisible(x)
}
