#' Choose `mtry` by out-of-bag error
#'
#' Grows a forest again with each of several values of `mtry`. All use the same
#' bags, so their errors differ by less noise than separate forests' would. The
#' least error of several is a little optimistic.
#'
#' @inheritParams forest_tree
#' @param mtry The values to try. By default the forest's own, halved and
#'   doubled as far as the number of predictors allows, up to three times.
#' @param ntree The number of trees for each value.
#' @param x The result of `tune_mtry()`.
#' @param ... Further arguments of [plot.default()].
#' @return A list with `errors`, a data frame of `mtry` and `oob_error`; the
#'   best `mtry`; and the `forest` that was grown with it.
#' @examples
#' set.seed(1)
#' tuned <- tune_mtry(random_forest(mpg ~ ., mtcars, threads = 2), threads = 2)
#' tuned
#' plot(tuned)
#' @export
tune_mtry <- function(fit, mtry = NULL, ntree = fit$ntree, data = NULL,
                      threads = NULL) {
  fit <- check_forest(fit)
  n_predictors <- max(length(fit$schema$names), 1L)
  mtry <- mtry %||% pmin(pmax(round(fit$mtry * 2^(-3:3)), 1), n_predictors)
  if (length(mtry) == 0L) abort_argument("mtry", "must hold a value.")
  mtry <- sort(unique(vapply(mtry, check_count, 0L, 1, n_predictors, "mtry")))
  wanted <- wanted_trees(fit$seed, seq_len(check_count(ntree, 1, most_trees)),
                         fit$trees$class_ratios)
  execution <- new_execution(threads, "Growing trees")
  training <- training_rows(fit, data, parent.frame())

  errors <- numeric(length(mtry))
  for (i in seq_along(mtry)) {
    fit$call$mtry <- fit$control$mtry <- mtry[i]
    fit <- grow_forest(fit, training, wanted, execution)
    errors[i] <- fit$oob_error
    if (is.na(errors[i])) abort_argument("fit", "has no out-of-bag rows.")
    if (i == 1L || errors[i] < best$oob_error) best <- fit
  }
  best$call$ntree <- best$ntree
  structure(
    list(errors = new_data_frame(list(mtry = mtry, oob_error = errors)),
         mtry = best$mtry, forest = best),
    class = "coppice_mtry"
  )
}

#' @export
print.coppice_mtry <- function(x, ...) {
  writeLines(paste0("The least out-of-bag ", outcome_of(check_forest(x$forest))$loss_name,
                    " is at mtry = ", x$mtry, "."))
  print(x$errors, row.names = FALSE, ...)
  invisible(x)
}

#' @rdname tune_mtry
#' @export
plot.coppice_mtry <- function(x, ...) {
  draw <- function(xlab = "mtry", ylab = NULL, type = "b", pch = 16, ...) {
    plot_oob_errors(x$errors$mtry, x$errors$oob_error, check_forest(x$forest), xlab, ylab,
                type = type, pch = pch, log = "x", xaxt = "n", ...)
  }
  draw(...)
  graphics::axis(1L, x$errors$mtry)
  invisible(x)
}
