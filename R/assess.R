#' How accurate a model is
#'
#' Compares any model's predictions with what was observed. A model always looks better on the rows
#' that it was fitted to, so give it other rows as `data`, or use [cross_validate()]. The result
#' says which kind of rows it was judged on. [coppice-glossary] defines the terms.
#'
#' Without `data`, a forest is judged on its out-of-bag predictions, as by
#' `fitted()`. Those are not optimistic.
#'
#' Given the result of [cross_validate()], it judges the held-out predictions of all the folds
#' together, and adds each figure's standard error as `se`.
#' The AUC and the concordance compare pairs of rows, and then only within a fold, since
#' the scores of two models cannot be ranked against each other. They are `NA` if every fold is a
#' single row.
#'
#' A model recognises its training table only as a whole. It cannot tell that a table holds some of
#' those rows among others, so it is up to you to keep a test set apart. Rows without a response are
#' left out, and offsets are added back.
#'
#' @param fit Any model, or the result of [cross_validate()].
#' @param data Rows with their response. By default the training rows, which
#'   are found again through the model's call.
#' @param weights,counts How much each row matters, and how many rows it stands for: see
#'   [coppice-input]. Either may be a column of `data`. By default they are the
#'   model's own, if `data` has their column or is its training table in the same order.
#' @param times For survival times, those at which the Brier score is found. By default they are 20
#'   evenly spaced ones, up to the time that a tenth of the training rows outlasted.
#' @inheritParams cart
#' @param ... Must be empty.
#' @return A list with `source` (`"training"`, `"new"`, `"out-of-bag"`, `"held-out"`, or
#'   `"mixed"` for the table of which the model took a `subset`) and the number
#'   of rows, `n`. The rest depends on the response.
#'
#'   For numbers it has `rmse`, the root of the mean squared residual, and `mae`, the mean absolute
#'   residual. Both are in the response's unit. `r_squared` is the share of the response's variance
#'   that the predictions explain: 1 is perfect, and 0 is no better than the mean.
#'
#'   For rates it has `deviance`, the mean Poisson deviance of a row's count from its expected
#'   count, and the figures for numbers of those counts.
#'
#'   For quantiles it has `pinball`, the mean loss that they were fitted to lower, and `coverage`,
#'   the share of the responses at or below each. It also has the figures for numbers, of the
#'   quantile nearest the median.
#'
#'   For survival times it has Harrell's `concordance`. Of the pairs of rows in which one is known
#'   to have had its event first, this is the share in which that one has the higher risk. Guessing
#'   gives 0.5. It also has `brier`, the mean squared error of the predicted chance of surviving
#'   past a time. A row that was censored before that time is left out, and the others are weighted
#'   to make up for it (Graf and others, 1999). `by_time` has the score at each of `times`, and
#'   `brier` is their mean. It is `NA` for start-stop times.
#'
#'   For several responses, `by_response` has the figures of each. `r_squared` is the mean of
#'   theirs, and `rmse` and `mae` pool all their errors.
#'
#'   For classes it has:
#'
#'   * `brier`: the mean squared error of the probabilities. With more than two classes it is half
#'     the sum over them. Unlike accuracy, it sees a rise in risk from 1% to 30%, and so it is the
#'     figure by which models of classes are ranked.
#'   * `log_loss`: the mean of minus the logarithm of the probability given to the true class, which
#'     is taken to be at least 1e-15. It punishes a confident mistake heavily.
#'   * `accuracy`: the share of the rows that are predicted rightly. `balanced_accuracy` is that
#'     share within each class, averaged over the classes, so that a rare class counts as much as a
#'     common one.
#'   * `kappa`: Cohen's kappa, which rescales accuracy so that guessing gives 0 and perfection 1.
#'   * `auc`: the area under the ROC curve, averaged over the classes. It is the chance that a row
#'     of a class gets a higher probability of that class than a row outside it does. Guessing gives
#'     0.5.
#'   * `pr_auc`: the area under the precision-recall curve, as the average precision. Of two classes
#'     it is the rarer one's (the second's, on a tie), and otherwise the mean. Guessing gives the
#'     class's share of the rows.
#'   * `confusion`: a table with a row for each observed class.
#'   * `by_class`: each class's `accuracy` (the share of it that was found, or its recall), its
#'     `precision` (the share of the rows predicted to be of it that are), and `auc` and `pr_auc`
#'     against the rest.
#'   * `calibration`: for each `class` and each range of its probability (`from`, `to`), the weight
#'     `n` of the rows in that range, their mean `predicted` probability, and the share `observed`
#'     to be of the class. If the probabilities can be taken at their word, the last two agree.
#'   * `optimistic_error`: on training data, the share of errors.
#'   * `pessimistic_error`: for a single tree, the same with half an error added
#'     for each leaf.
#'
#'   The result also keeps each row's prediction, from which `plot()` draws.
#' @section Choosing by one figure:
#' Wherever one figure ranks or chooses, `measure` names it: `"rmse"` or `"auc"`, say. It may also
#' be a function that gives a loss, so that lower is better. A function of one argument gets what
#' `assess()` returns. Any other gets the observed and the predicted values, and also the matrix
#' `prob` and the `weights` if it has arguments of those names.
#' @references Graf, E., Schmoor, C., Sauerbrei, W. and Schumacher, M. (1999). Assessment and
#'   comparison of prognostic classification schemes for survival data. *Statistics in Medicine*,
#'   18, 2529-2545.
#' @seealso [plot.coppice_assessment()] to draw the result, and [cross_validate()]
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
assess <- function(fit, data = NULL, weights = NULL, threads = NULL, counts = NULL, times = NULL,
                   ...) {
  check_dots_empty(...)
  given <- Filter(length, list(weights = substitute(weights), counts = substitute(counts)))
  if (inherits(fit, "coppice_validation")) {
    if (!is.null(data) || length(given) > 0L || !is.null(times)) {
      abort_argument("fit", "is a cross-validation, which brings its own rows, weights and times.")
    }
    return(assess_validation(fit))
  }
  fit <- with_times(check_model(fit), times)
  check_has_response(fit)
  execution <- new_execution(threads, "Predicting")
  caller <- parent.frame()
  out_of_bag <- if (is.null(data)) {
    out_of_bag_predictions(fit, function() model_rows(fit, NULL, caller, TRUE), execution)
  }
  if (!is.null(out_of_bag)) {
    if (length(given) > 0L) abort_argument(names(given)[1L], "need `data`.")
    return(new_assessment(out_of_bag, fit$schema, "out-of-bag"))
  }
  rows <- judged_rows(fit, data, caller, given)
  result <- new_assessment(predict_rows(fit, rows, execution), fit$schema, rows$relation)
  if (rows$relation == "training" && !is.null(result$confusion)) {
    result$optimistic_error <- 1 - result$accuracy
    n_leaves <- count_leaves(node_table(fit))
    n <- sum(row_counts(rows)[row_weights(rows) > 0])
    if (!is.null(n_leaves)) result$pessimistic_error <- result$optimistic_error + n_leaves / 2 / n
  }
  result
}

with_times <- function(fit, times) {
  if (!is.null(times)) {
    check_is_survival(fit, "times")
    fit$schema$times <- sort(unique(check_times(times)))
  }
  fit
}

# The predictions for a model's own rows by those of its parts that did not see them, or NULL if it
# has no such parts. They have the outcome's details() if there is a function to `get_rows`.
out_of_bag_predictions <- function(fit, get_rows = NULL, execution = NULL) {
  UseMethod("out_of_bag_predictions")
}

#' @export
out_of_bag_predictions.default <- function(fit, get_rows = NULL, execution = NULL) NULL

new_assessment <- function(predictions, schema, source, n = n_predicted(predictions)) {
  outcome <- outcome_of(list(schema = schema))
  is_weighted <- !identical(predictions$weights, predictions$counts)
  structure(c(list(source = source, n = n, is_weighted = is_weighted),
              assess_predictions(predictions, outcome)),
            # plot() draws from these.
            judged = list(predictions = predictions, schema = schema["outcome"]),
            class = "coppice_assessment")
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
  for (table in unclass(x)[intersect(c("coverage", "by_response"), names(x))]) {
    print(table, digits = digits, row.names = FALSE)
    cat("\n")
  }
  figures <- Filter(function(part) is.double(part) && is.null(dim(part)), unclass(x))
  print_figures(unlist(figures[without(names(figures), c("n", "se"))]), x[["se"]], digits)
  if (!is.null(x[["by_time"]])) writeLines(describe_brier_times(x$by_time$time, digits))
  invisible(x)
}

describe_brier_times <- function(times, digits) {
  ends <- vapply(range(times), format, "", digits = digits)
  if (length(times) == 1L) {
    return(paste0("The Brier score is that at time ", ends[1L], "."))
  }
  paste0("The Brier score is the mean at ", length(times), " times from ", ends[1L], " to ",
         ends[2L], ": see `$by_time`.")
}

print_figures <- function(values, errors, digits) {
  show <- function(x, digits) vapply(x, format, "", digits = digits)
  lines <- paste(format(measure_labels(names(values))), "", format(show(values, digits)))
  if (!is.null(errors)) {
    known <- !is.na(errors)
    lines[known] <- paste0(lines[known], "  (standard error ", show(errors[known], 2L), ")")
  }
  writeLines(trimws(lines, "right"))
  if (!is.null(errors) && anyNA(values[names(values) %in% c("auc", "concordance")])) {
    writeLines("NA: this figure compares two rows of one fold, and no fold has such a pair.")
  }
}
