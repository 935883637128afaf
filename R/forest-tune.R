#' Choose `mtry` by out-of-bag error
#'
#' Grows a forest again with each of several values of `mtry`. All use the same
#' bags, so their errors differ by less noise than separate forests' would. The
#' best figure of several is a little optimistic.
#'
#' @inheritParams forest_tree
#' @param mtry The values to try. By default the forest's own, halved and
#'   doubled as far as the number of predictors allows, up to three times.
#' @param ntree The number of trees for each value.
#' @param measure What to compare, on the out-of-bag predictions: a figure of [assess()] by its
#'   name, or a function. By default the mean squared error or the Brier score, which unlike the
#'   error rate can tell better probabilities of a rare class from worse ones.
#' @param x The result of `tune_mtry()`.
#' @param ... Further arguments of [plot.default()].
#' @return A list with `errors`, a data frame of `mtry`, the forest's `oob_error` and a column named
#'   for the measure; that name, as `measure`; the best `mtry`; and the `forest` that was grown with
#'   it.
#' @examples
#' set.seed(1)
#' tuned <- tune_mtry(random_forest(mpg ~ ., mtcars, threads = 2), threads = 2)
#' tuned
#' plot(tuned)
#' @export
tune_mtry <- function(fit, mtry = NULL, ntree = fit$ntree, data = NULL,
                      threads = NULL, measure = NULL) {
  fit <- check_forest(fit)
  measure <- check_measure(measure %||% outcome_of(fit)$loss, outcome_of(fit))
  n_predictors <- max(length(fit$schema$names), 1L)
  mtry <- mtry %||% pmin(pmax(round(fit$mtry * 2^(-3:3)), 1), n_predictors)
  if (length(mtry) == 0L) abort_argument("mtry", "must hold a value.")
  mtry <- sort(unique(vapply(mtry, check_count, 0L, 1, n_predictors, "mtry")))
  wanted <- wanted_trees(fit$seed, seq_len(check_count(ntree, 1, most_trees)),
                         fit$trees$class_ratios)
  execution <- new_execution(threads, "Growing trees")
  training <- training_rows(fit, data, parent.frame())

  errors <- figures <- numeric(length(mtry))
  direction <- if (measure$lower_is_better) 1 else -1
  for (i in seq_along(mtry)) {
    fit$call$mtry <- fit$control$mtry <- mtry[i]
    fit <- grow_forest(fit, training, wanted, execution)
    errors[i] <- fit$oob_error
    if (is.na(errors[i])) abort_argument("fit", "has no out-of-bag rows.")
    figures[i] <- measure$compute(out_of_bag_predictions(fit))
    if (is.na(figures[i])) abort_argument("measure", "has no value on the out-of-bag rows.")
    if (which.min(direction * figures[seq_len(i)]) == i) best <- fit
  }
  best$call$ntree <- best$ntree
  errors <- list(mtry = mtry, oob_error = errors)
  errors[[measure$name]] <- figures
  structure(list(errors = new_data_frame(errors), measure = measure$name, mtry = best$mtry,
                 forest = best),
            class = "coppice_mtry")
}

# What was compared, in words. A result that names no measure compared the forest's own error.
tuned_measure_label <- function(x) {
  if (is.null(x[["measure"]])) {
    return(outcome_of(check_forest(x$forest))$loss_name)
  }
  known_measure(x$measure)$label %||% x$measure
}

#' @export
print.coppice_mtry <- function(x, ...) {
  writeLines(paste0("The best out-of-bag ", tuned_measure_label(x), " is at mtry = ", x$mtry, "."))
  # For numbers, the default measure is the forest's own error.
  print(x$errors[if (identical(x[["measure"]], "mse")) 1:2 else TRUE], row.names = FALSE, ...)
  invisible(x)
}

#' @rdname tune_mtry
#' @export
plot.coppice_mtry <- function(x, ...) {
  draw <- function(xlab = "mtry", ylab = NULL, type = "b", pch = 16, ...) {
    plot_oob_errors(x$errors$mtry, x$errors[[x[["measure"]] %||% "oob_error"]], xlab,
                    ylab %||% paste("Out-of-bag", tuned_measure_label(x)),
                    type = type, pch = pch, log = "x", xaxt = "n", ...)
  }
  draw(...)
  graphics::axis(1L, x$errors$mtry)
  invisible(x)
}
