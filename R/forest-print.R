#' Print and plot a random forest
#'
#' `print()` gives a forest's settings and out-of-bag error, and `summary()`
#' adds the sizes of its trees. `plot()` draws the out-of-bag error against the
#' number of trees: once the curve is flat, more trees will not help.
#'
#' @param x,object A forest from [random_forest()].
#' @param digits Significant digits.
#' @param xlab,ylab The titles of the axes.
#' @param type `"l"` draws a line, `"p"` points, and `"b"` both.
#' @param ... For `plot()`, titles, limits and colours: see [coppice-plots]. Ignored by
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
           ", mtry = ", x$mtry, ", nodesize = ", format(x$control$nodesize, scientific = FALSE),
           if (identical(x$control$cuts, "random")) ", random cuts"),
    if (all(x$trees$n_leaves == 1L)) strwrap(paste("No tree has a split.", explain_no_splits(x))),
    if (!is.null(x[["calibration"]])) "Its probabilities are calibrated on the out-of-bag rows.",
    describe_oob_error(x, digits)
  ))
  if (!is.null(x[["confusion"]]) && x$n_never_oob < n_drawn_from(x)) {
    writeLines("\nOut-of-bag confusion matrix (true classes in rows):")
    shown <- x$confusion
    labels <- quote_labels(x$schema$classes)
    dimnames(shown) <- list(labels, c(labels, "class.error"))
    print(shown, digits = digits)
  }
  invisible(x)
}

# Every reason why the trees are roots, so that following all of the advice does give splits.
explain_no_splits <- function(fit) {
  if (is.null(fit[["y"]])) {
    return("The forests that it was joined from say why.")
  }
  if (length(fit$schema$names) == 0L) {
    return("The formula names no predictor.")
  }
  has_weight <- rep_len(forest_weights(fit) %||% 1, NROW(fit$y)) > 0
  if (NROW(unique(take_values(fit$y, has_weight))) < 2L) {
    return("The response has only one value.")
  }
  reasons <- binding_limits(fit)
  if (length(reasons) > 0L) {
    return(paste(reasons, collapse = " "))
  }
  paste0("In each bag, either the response or the predictors that were tried have only one value",
         if (any(lengths(fit$schema$levels[fit$schema$types == "factor"]) > most_untested_levels)) {
           paste(", or the levels of a factor differ by no more than chance. Such a factor needs",
                 "more rows for each level, so merge its levels into", most_untested_levels,
                 "or fewer")
         }, ".")
}

binding_limits <- function(fit) {
  control <- fit$control
  n_drawn <- sum(fit$sampling$sizes)
  if (!is.null(fit$sampling$groups)) {
    n_drawn <- round(n_drawn * n_drawn_from(fit) / max(fit$sampling$groups))
  }
  c(if (control$maxdepth < 1L) "`maxdepth` allows none: raise it.",
    if (control$maxnodes < 2L) "`maxnodes` allows only one leaf: raise it.",
    if (n_drawn < 2) {
      "A bag holds only one row: raise `sampsize`, and set `nodesize = 1`."
    } else if (n_drawn <= control$nodesize) {
      paste0("A bag holds ", count_of(n_drawn, "row"), ", and only a node with more than ",
             "`nodesize` is split: set `nodesize` below that.")
    },
    if (control$minbucket > 1L) {
      "Each side of a split needs `minbucket` distinct rows of the bag: lower it."
    })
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
plot.coppice_forest <- function(x, xlab = NULL, ylab = NULL, type = "l", ...) {
  plot_chart(forest_chart(x, type), list(xlab = xlab, ylab = ylab, ...))
  invisible(x)
}
