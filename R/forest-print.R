#' Print and plot a random forest
#'
#' `print()` gives a forest's settings and out-of-bag error, and `summary()`
#' adds the sizes of its trees. `plot()` draws the out-of-bag error against the
#' number of trees: once the curve is flat, more trees will not help.
#'
#' @param x,object A forest from [random_forest()].
#' @param digits Significant digits.
#' @param xlab,ylab The titles of the axes.
#' @param ... For `plot()`, further arguments of [plot.default()]. Ignored by
#'   `print()`, and must be empty for `summary()`.
#' @return The forest, invisibly. `summary()` returns a list with the `forest`
#'   and the number of `leaves` of each tree.
#' @examples
#' set.seed(1)
#' forest <- random_forest(Species ~ ., iris, threads = 2)
#' summary(forest)
#' plot(forest)
#' @export
print.coppice_forest <- function(x, digits = 4L, ...) {
  x <- check_forest(x)
  digits <- check_count(digits, 1, 22)
  kind <- if (x$unsupervised) "unsupervised" else outcome_of(x)$task
  writeLines(c(
    paste0("Random forest (", kind, ") of ", count_of(x$ntree, "tree")),
    paste0(describe_rows(x), ", ", count_of(length(x$schema$names), "predictor"),
           ", mtry = ", x$mtry, ", nodesize = ", x$control$nodesize),
    describe_oob_error(x, digits)
  ))
  if (!is.null(x[["confusion"]]) && x$n_never_oob < length(x$y)) {
    writeLines("\nOut-of-bag confusion matrix (true classes in rows):")
    shown <- x$confusion
    labels <- quote_labels(x$schema$classes)
    dimnames(shown) <- list(labels, c(labels, "class.error"))
    print(shown, digits = digits)
  }
  invisible(x)
}

describe_oob_error <- function(fit, digits) {
  if (is.null(fit[["y"]])) {
    return("No out-of-bag error: it was joined from different data or sampling.")
  }
  show <- function(x) format(x, digits = digits)
  error <- if (is.na(fit$oob_error)) {
    "No out-of-bag error."
  } else {
    outcome <- outcome_of(fit)
    paste0("Out-of-bag ", outcome$loss_name, ": ",
           outcome$describe_loss(fit$oob_error, out_of_bag_predictions(fit), show))
  }
  c(error, if (fit$n_never_oob > 0L) {
    paste(count_of(fit$n_never_oob, "row was", "rows were"), "never out of bag.")
  })
}

#' @rdname print.coppice_forest
#' @export
summary.coppice_forest <- function(object, ...) {
  check_dots_empty(...)
  structure(list(forest = check_forest(object), leaves = object$trees$n_leaves),
            class = "coppice_forest_summary")
}

#' @export
print.coppice_forest_summary <- function(x, ...) {
  print(x$forest, ...)
  writeLines("\nLeaves in a tree:")
  print(summary(x$leaves))
  invisible(x)
}

#' @rdname print.coppice_forest
#' @export
plot.coppice_forest <- function(x, xlab = "Number of trees", ylab = NULL, ...) {
  x <- check_forest(x)
  check_has_out_of_bag(x)
  plot_oob_errors(seq_along(x$oob_errors), x$oob_errors, x, xlab, ylab, ...)
  invisible(x)
}

# Draws out-of-bag errors, which may all be missing, as a line.
plot_oob_errors <- function(sizes, errors, fit, xlab, ylab, type = "l",
                        col = class_colours(1L), lwd = 2, las = 1, bty = "l",
                        ylim = if (all(is.na(errors))) 0:1, ...) {
  ylab <- ylab %||% paste("Out-of-bag", outcome_of(fit)$loss_name)
  graphics::plot(sizes, errors, xlab = xlab, ylab = ylab, type = type, col = col,
                 lwd = lwd, las = las, bty = bty, ylim = ylim, ...)
}
