#' Print, summarise and draw a boosted model
#'
#' `print()` gives the model's size and its losses, and `summary()` adds the settings of each
#' recipe. `plot()` draws the learning curves: the loss after each round, dashed on the rows that
#' were fitted and solid on those that were held out. A point marks the round at which each recipe
#' was stopped.
#'
#' The held-out rows have chosen the rounds and the weights, so their loss is a little optimistic.
#' [cross_validate()] gives one that is not.
#'
#' @param x,object A model from [boosted_trees()].
#' @param digits The number of significant digits.
#' @param ... For `plot()`, titles, limits and colours: see [coppice-plots]. Ignored by `print()`,
#'   and must be empty for `summary()`.
#' @return `summary()` gives a list with the `model` and the `leaves` of each tree. The others give
#'   `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- boosted_trees(ozone ~ ., ozone, threads = 2)
#' summary(fit)
#' plot(fit)
#' @export
print.coppice_boosted <- function(x, digits = 4L, ...) {
  x <- check_boosted(x)
  digits <- check_count(digits, 1, 22)
  n_recipes <- sum(x$recipes$weight > 0)
  writeLines(c(
    paste0("Boosted trees (", outcome_of(x)$task, ") with the ", x$control$loss$name, " loss",
           if (!is.null(x$schema$quantiles)) {
             paste0(": ", toString(quantile_labels(x$schema$quantiles)))
           }),
    paste0(describe_rows(x), ", ", count_of(length(x$schema$names), "predictor")),
    paste0(count_of(length(x$trees$round), "tree"), " in ", count_of(x$ntree, "round"),
           if (n_recipes > 1L) paste(", from", n_recipes, "recipes"),
           if (is.numeric(x[["held_out"]]) && x$held_out > 1L) paste(" on", x$held_out, "folds")),
    describe_boosted_loss(x, digits)
  ))
  invisible(x)
}

describe_boosted_loss <- function(fit, digits) {
  if (is.na(fit$held_out_loss)) {
    where <- "Training"
    loss <- utils::tail(fit$curve$training_loss, 1L)
  } else {
    where <- if (identical(fit[["held_out"]], "validation")) "Validation" else "Held-out"
    loss <- fit$held_out_loss
  }
  paste0(where, " ", loss_label(fit), ": ", format(loss, digits = digits))
}

#' @rdname print.coppice_boosted
#' @export
summary.coppice_boosted <- function(object, ...) {
  check_dots_empty(...)
  object <- check_boosted(object)
  structure(list(model = object, leaves = object$trees$n_leaves), class = "coppice_boosted_summary")
}

#' @export
print.coppice_boosted_summary <- function(x, digits = 4L, ...) {
  print(x$model, digits = digits)
  recipes <- x$model$recipes
  if (all(recipes$maxdepth == .Machine$integer.max)) recipes$maxdepth <- NULL
  if (is.null(x$model[["held_out"]])) recipes[c("held_out_loss", "weight")] <- NULL
  writeLines(if (nrow(recipes) > 1L) "\nRecipes:" else "\nSettings:")
  print(t(format(recipes, digits = digits)), quote = FALSE, right = TRUE)
  writeLines("\nLeaves in a tree:")
  print(summary(x$leaves), digits = digits)
  invisible(x)
}

#' @rdname print.coppice_boosted
#' @export
plot.coppice_boosted <- function(x, ...) {
  plot_chart(boosted_chart(x), list(...))
  invisible(x)
}
