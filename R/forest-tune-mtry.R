#' Choose `mtry` by out-of-bag error
#'
#' `mtry` is the number of predictors that each node of a forest tries. This grows the forest again
#' with each of several values of it. All use the same bags, so their errors differ by less noise
#' than separate forests' would. The best figure of several is a little optimistic.
#' [tune_settings()] does the same for any setting.
#'
#' @inheritParams forest_tree
#' @param fit A forest from [random_forest()].
#' @param mtry The values to try. By default the forest's own, halved and
#'   doubled as far as the number of predictors allows, up to three times.
#' @param ntree The number of trees for each value.
#' @param measure What to compare, on the out-of-bag predictions: a figure of [assess()] by its
#'   name, or a function. By default the mean squared error or the Brier score, which unlike the
#'   error rate can tell better probabilities of a rare class from worse ones.
#' @param x The result of `tune_mtry()`.
#' @inheritParams print.coppice_forest
#' @param ... For `plot()`, titles, limits and colours: see [coppice-plots].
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
  n_predictors <- max(length(fit$schema$names), 1L)
  mtry <- mtry %||% pmin(pmax(round(fit$mtry * 2^(-3:3)), 1), n_predictors)
  if (length(mtry) == 0L) abort_argument("mtry", "must have at least one value to try.")
  mtry <- sort(unique(vapply(mtry, check_count, 0L, 1, n_predictors, "mtry")))
  plan <- list(values = list(mtry = mtry, ntree = check_count(ntree, 1, most_trees)),
               measure = measure %||% outcome_of(fit)$loss, calibrate = FALSE)
  forest <- tune_model(fit, plan, data, parent.frame(), FALSE, threads)
  tried <- forest$tuning
  forest$tuning <- forest$origin$tuning <- NULL
  errors <- list(mtry = mtry, oob_error = attr(tried, "oob_errors"))
  errors[[names(tried)[3L]]] <- tried[[3L]]
  structure(list(errors = new_data_frame(errors), measure = names(tried)[3L], mtry = forest$mtry,
                 forest = forest),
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
plot.coppice_mtry <- function(x, type = "b", ...) {
  plot_chart(mtry_chart(x, type), list(...))
  invisible(x)
}
