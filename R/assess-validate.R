#' Cross-validate any model
#'
#' Estimates how well a model will do on new rows, without needing any. The rows are divided at
#' random into parts, called folds. The model is fitted again without each fold in turn, with the
#' same settings, and is judged on that fold. Call [set.seed()] first to get the same folds again.
#'
#' A pruned [cart()] tree is pruned in every fold as it was here: at the same `cp`, or by the same
#' `rule`, which then sees only that fold's training rows. A level that those rows lack is treated
#' as missing, without a warning.
#'
#' @section The figures:
#' Each figure is computed once, from the held-out predictions of all the folds. The mean of the
#' folds' own figures would be wrong when folds are small or a class is rare: the RMSE of a single
#' row, for example, is only its absolute error.
#'
#' The standard error says how much the figure would vary with another sample of as many rows, or
#' groups. It takes the fitted models as given, so it is on the small side for a method whose fits
#' vary much. Repeats do not lower it, since they bring no new rows.
#'
#' @inheritParams assess
#' @param fit Any model.
#' @param data The rows to divide, all of them, whatever `subset` the model had.
#'   By default its training rows, found again through its call.
#' @param folds The number of folds, for `"kfold"`. With as many as there are
#'   rows, or `Inf`, each row is left out in turn.
#' @param repeats How many times to divide the rows: by default once, or 25
#'   times for the bootstrap.
#' @param method `"kfold"` tests on each fold in turn. `"split"` tests on one
#'   random part. `"bootstrap"` fits to a sample drawn with replacement and
#'   tests on the rows that it missed, which errs on the pessimistic side.
#' @param test_share The share of rows to test on, for `"split"`.
#' @param stratify Whether every part has about the same share of each class, or
#'   of each quartile of a number. Groups are not stratified.
#' @param groups A label for each row, which may be a column of `data`. Rows
#'   with one label are never on both sides. By default they are the model's own `groups`, if any.
#' @param distribute Whether to share the folds among the workers of your
#'   `future::plan()`: see [coppice-distributed].
#' @param ... Must be empty.
#' @return A list:
#'
#'   * `summary`: a row for each figure of [assess()]. `mean` is the figure and `se` its standard
#'     error. `sd` is the spread of the folds' own figures, and `pooled` is another name for `mean`.
#'     `assess()` of the result gives the same figures, with the tables behind them.
#'   * `folds`: the figures of each fold.
#'   * `predictions`: each held-out `row`, its `fold`, and what was `observed`
#'     and `predicted`. For classes, `prob` is a matrix of the probabilities. There may
#'     also be its `weights`, `counts` and `group`.
#'   * `confusion`: for classes, summed over the folds.
#'   * `splits`: for a single tree, the share of the folds' trees that `used`
#'     each variable and that had it at the `root`, and the lowest and highest
#'     of its topmost cuts.
#' @seealso [plot.coppice_validation()] to draw the result, and [rank_models()]
#' @examples
#' set.seed(1)
#' fit <- cart(CLASS ~ ., hurricanes_sim)
#' cross_validate(fit)
#' cross_validate(fit, method = "bootstrap", repeats = 10)$summary
#'
#' # Predict each month from the others.
#' cross_validate(cart(Ozone ~ . - Month, airquality), groups = Month)
#' @export
cross_validate <- function(fit, data = NULL, folds = 10L, repeats = NULL,
                           method = "kfold", test_share = 1 / 3,
                           stratify = TRUE, groups = NULL, weights = NULL,
                           distribute = FALSE, threads = NULL, counts = NULL, ...) {
  check_dots_empty(...)
  fit <- check_model(fit)
  scheme <- fold_scheme(method, folds, repeats, test_share, stratify,
                        names(match.call()))
  given <- list(weights = substitute(weights), counts = substitute(counts),
                groups = substitute(groups))
  validate(list(fit), data, given, scheme, distribute, threads, parent.frame())[[1L]]
}

# Validates several models on the same folds.
validate <- function(fits, data, given, scheme, distribute, threads, caller) {
  run <- if (check_distribute(distribute)) distribute_folds else run_folds
  recipes <- lapply(fits, function(fit) refit_recipe(fit, caller))
  shared <- shared_rows(fits, data, given, caller)
  rows <- shared$rows[[1L]]
  folds <- draw_folds(scheme, rows, shared$groups)
  results <- run(Map(list, recipe = recipes, rows = shared$rows), folds, threads)
  description <- describe_scheme(scheme, folds, rows, shared$groups)
  Map(new_validation, results, shared$rows, MoreArgs = list(folds, shared$groups, description))
}

describe_scheme <- function(scheme, folds, rows, groups) {
  paste0(
    switch(scheme$method,
      kfold = if (is.null(groups) && scheme$folds >= n_cases(rows)) {
        "Leave-one-out cross-validation"
      } else {
        paste0(length(folds) / scheme$repeats, "-fold cross-validation")
      },
      split = paste0("A ", round(100 * scheme$test_share), "% test split"),
      bootstrap = "The bootstrap"
    ),
    " of ", count_of(n_cases(rows), if (is.null(rows$weights)) "row" else "weighted row"),
    if (!is.null(groups)) {
      paste(" in", count_of(length(unique(groups)), "group"))
    } else if (scheme$stratify && scheme$folds < n_cases(rows)) {
      ", stratified"
    },
    if (scheme$repeats > 1L) paste(",", scheme$repeats, "times")
  )
}

new_validation <- function(results, rows, folds, groups, description) {
  predictions <- held_out_predictions(results, rows, folds, groups)
  by_fold <- do.call(rbind, lapply(results, `[[`, "figures"))
  validation <- list(description = description, n = n_cases(rows), schema = rows$schema["outcome"],
                     n_rounds = max(gather(folds, "round")),
                     predictions = new_data_frame(predictions))
  predictions <- outcome_of(rows)$prepare(predictions)
  figures <- outcome_figures(predictions, outcome_of(rows))
  means <- replace(colMeans(by_fold), names(figures), vapply(figures, figure_value, 0))
  errors <- vapply(figures, function(figure) held_out_error(figure$influence(), validation), 0)
  validation$summary <- data.frame(
    mean = means, se = unname(errors[names(means)]),
    sd = apply(by_fold, 2L, stats::sd, na.rm = TRUE), pooled = means
  )
  validation$folds <- data.frame(
    fold = seq_along(folds), round = gather(folds, "round"),
    n = sum_by(predictions$counts, predictions$fold, length(folds)), by_fold
  )
  validation$confusion <- predictions$confusion
  validation$splits <- split_stability(gather(results, "splits"), length(folds))
  structure(validation, class = "coppice_validation")
}

# What run_fold() predicted, for all the folds together.
held_out_predictions <- function(results, rows, folds, groups) {
  tested <- lapply(folds, `[[`, "test")
  c(list(row = rows$number[unlist(tested)], fold = rep(seq_along(folds), lengths(tested))),
    gather_predictions(lapply(results, `[[`, "predictions")),
    if (!is.null(groups)) list(group = match(groups, unique(groups))[unlist(tested)]))
}

gather_predictions <- function(by_fold) gather_parts(by_fold, names(Filter(length, by_fold[[1L]])))

# The standard error of a cross-validated figure. A row that is tested in several rounds is still
# one row, so the variance is multiplied by the `overlap`: the expected number of predictions for
# each row that is tested. Groups need no such factor, since standard_error() sums within them.
held_out_error <- function(influence, validation) {
  n_rounds <- validation$n_rounds
  predictions <- validation$predictions
  share <- min(1, n_predicted(predictions) / n_rounds / validation$n)
  overlap <- if (is.null(predictions$group)) n_rounds * share / (1 - (1 - share)^n_rounds) else 1
  standard_error(influence, predictions) * sqrt(overlap)
}

n_predicted <- function(predictions) sum(predictions$counts %||% NROW(predictions$observed))

assess_validation <- function(validation) {
  check_has_schema(validation, "fit")
  predictions <- as.list(validation$predictions)
  outcome <- outcome_of(validation)
  has_counts <- !is.null(predictions$counts)
  n <- if (has_counts) n_predicted(predictions) else length(unique(predictions$row))
  result <- new_assessment(predictions, validation$schema, "held-out", min(n, validation$n))
  result$se <- stats::setNames(validation$summary[outcome$measures, "se"], outcome$measures)
  result
}

check_has_schema <- function(validation, name) {
  if (is.null(validation$schema)) {
    abort_argument(name, "was made by coppice 0.1.0, which kept too little. Cross-validate again.")
  }
}

split_stability <- function(splits, n_folds) {
  if (NROW(splits) == 0L) {
    return(NULL)
  }
  variable <- factor(splits$variable, unique(splits$variable))
  by_variable <- function(x, summary) as.vector(tapply(x, variable, summary))
  table <- data.frame(
    variable = levels(variable), used = tabulate(variable) / n_folds,
    root = by_variable(splits$is_root, sum) / n_folds,
    lowest_cut = by_variable(splits$cut, min),
    highest_cut = by_variable(splits$cut, max)
  )
  `row.names<-`(table[order(-table$root, -table$used), ], NULL)
}

#' @export
print.coppice_validation <- function(x, digits = 3L, ...) {
  cat(x$description, "\n\n", sep = "")
  print_figures(stats::setNames(x$summary$mean, rownames(x$summary)), x$summary$se, digits)
  if (!is.null(x$splits) && nrow(x$folds) > 1L) {
    cat("\nSplits of the", nrow(x$folds), "trees:\n")
    splits <- utils::head(x$splits, 10L)
    print(replace(format(splits, digits = digits + 1L), is.na(splits), ""),
          row.names = FALSE)
    if (nrow(x$splits) > 10L) cat("and", nrow(x$splits) - 10L, "more\n")
  }
  invisible(x)
}
