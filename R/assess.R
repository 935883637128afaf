#' How accurate a model is
#'
#' Compares any model's predictions with what was observed, and says whether the
#' rows were its training data, on which every figure is optimistic.
#'
#' Without `data`, a forest is judged on its out-of-bag predictions, as by
#' `fitted()`. Those are not optimistic.
#'
#' Given the result of [cross_validate()], it judges the held-out predictions of all the folds
#' together. The AUC and the concordance compare pairs of rows, and then only within a fold, since
#' the scores of two models cannot be ranked against each other. They are `NA` if every fold is a
#' single row.
#'
#' A model knows its training table as a whole, so it cannot see that a table
#' holds only some of those rows: keeping a test set apart is up to you. Rows
#' without a response are left out, and offsets are added back.
#'
#' @param fit Any model, or the result of [cross_validate()].
#' @param data Rows with their response. By default the training rows, which
#'   are found again through the model's call.
#' @param weights Case weights, which may be a column of `data`. By default the
#'   model's own, if `data` has their column or is its training table in the same order.
#' @inheritParams cart
#' @return A list with `source` (`"training"`, `"new"`, `"out-of-bag"`, `"held-out"`, or
#'   `"mixed"` for the table of which the model took a `subset`) and the number
#'   of rows, `n`. The rest depends on the response.
#'
#'   For numbers it has `rmse`, `mae` and `r_squared`.
#'
#'   For rates it has `deviance`, the mean Poisson deviance of a row's count from its expected
#'   count, and the figures for numbers of those counts.
#'
#'   For survival times it has Harrell's `concordance`. Of the pairs of rows in which one is known
#'   to have had its event first, this is the share in which that one has the higher risk. Guessing
#'   gives 0.5.
#'
#'   For classes it has:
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
#'
#' set.seed(1)
#' assess(cross_validate(cart(Species ~ ., iris)))
#' @export
assess <- function(fit, data = NULL, weights = NULL, threads = NULL) {
  weights <- substitute(weights)
  if (inherits(fit, "coppice_validation")) {
    if (!is.null(data) || !is.null(weights)) {
      abort_argument("fit", "is a cross-validation, which brings its own `data` and `weights`.")
    }
    return(assess_validation(fit))
  }
  fit <- check_model(fit)
  check_has_response(fit)
  execution <- new_execution(threads, "Predicting")
  out_of_bag <- if (is.null(data)) out_of_bag_predictions(fit)
  if (!is.null(out_of_bag)) {
    if (!is.null(weights)) abort_argument("weights", "need `data`.")
    return(new_assessment(out_of_bag, outcome_of(fit), "out-of-bag"))
  }
  rows <- judged_rows(fit, data, parent.frame(), weights)
  result <- new_assessment(predict_rows(fit, rows, execution), outcome_of(fit), rows$relation)
  if (rows$relation == "training" && !is.null(result$confusion)) {
    errors <- training_errors(result$confusion, count_leaves(node_table(fit)))
    result[names(errors)] <- errors
  }
  result
}

# The predictions for a model's own rows by those of its parts that did not see them, or NULL if it
# has no such parts.
out_of_bag_predictions <- function(fit) UseMethod("out_of_bag_predictions")

#' @export
out_of_bag_predictions.default <- function(fit) NULL

new_assessment <- function(predictions, outcome, source, n = NROW(predictions$observed)) {
  structure(c(list(source = source, n = n, is_weighted = !is.null(predictions$weights)),
              assess_predictions(predictions, outcome)),
            class = "coppice_assessment")
}

training_errors <- function(confusion, n_leaves) {
  errors <- sum(confusion) - sum(diag(confusion))
  c(optimistic_error = errors, pessimistic_error = errors + n_leaves / 2) / sum(confusion)
}

source_phrases <- c(
  training = "of training data, so the figures are optimistic",
  mixed = "that include the training data, so the figures are optimistic",
  "out-of-bag" = "of training data, each by the trees that did not see it",
  "held-out" = "of training data, each by a model that was fitted without it",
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
