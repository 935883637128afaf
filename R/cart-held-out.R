#' Cross-validated predictions for each cp
#'
#' Grows a [cart()] tree again without each fold, prunes it at each value of `cp`, and predicts the
#' rows of that fold. The cp table judges such predictions by the tree's own loss. With the
#' predictions themselves, you can judge the subtrees by any figure that you choose.
#'
#' The values are those of `rpart::xpred.rpart()` for rpart's tree and the same folds or seed, with
#' the exceptions in [cart-and-rpart].
#'
#' `xpred.rpart()` is the same under rpart's name, so that scripts for rpart run as they are. Attach
#' coppice after rpart, or write `coppice::xpred.rpart()`. rpart's own can crash R unless `rpart()`
#' has just grown the same tree, since it relies on what that call left in memory.
#'
#' @param fit A tree from [cart()]. `xpred.rpart()` hands one of rpart's trees on to rpart.
#' @param return.all Whether to give the type `"matrix"`, where a node has several numbers.
#' @param xval The number of folds, or a fold label for each row.
#' @param cp The values at which to prune. By default there is one for each row of the cp table, in
#'   the middle of the range in which that subtree is best.
#' @param type `"vector"`, the default, for the mean, the rate or the class's number, or `"prob"`
#'   for the probabilities of classes. `"matrix"` gives all that describes a node: the rate and the
#'   events, the class with each one's weight and their total, or a user's whole label. For
#'   several responses it is the only type, and gives their means.
#' @param data The table that the tree was fitted on, if that cannot be found from here.
#' @inheritParams cart
#' @return A matrix with a row for each fitted row and a column for each `cp`. For `"prob"` and
#'   `"matrix"` it is an array, whose third dimension has each node's numbers.
#'
#'   With `counts`, the rows that one row stands for fall into different folds. The result then has
#'   a row for each fitted row and each fold that holds some of it. Its attribute `rows` says which
#'   fitted row that is, and `counts` how many rows the fold holds.
#' @seealso [cross_validate()], which judges one model of any kind.
#' @examples
#' set.seed(1)
#' fit <- cart(mpg ~ ., mtcars, minsplit = 6)
#' predicted <- predict_by_cp(fit)
#' head(predicted)
#' # The mean absolute error of each subtree.
#' colMeans(abs(predicted - mtcars$mpg))
#' @export
predict_by_cp <- function(fit, xval = 10L, cp = NULL, type = NULL, data = NULL, threads = NULL) {
  held_out_by_cp(fit, xval, cp, type, data, threads, parent.frame())
}

#' @rdname predict_by_cp
#' @export
xpred.rpart <- function(fit, xval = 10L, cp, return.all = FALSE) {
  if (!inherits(fit, "coppice_model") && inherits(fit, "rpart")) {
    return(eval.parent(replace(match.call(), 1L, expression(rpart::xpred.rpart))))
  }
  type <- if (check_flag(return.all) && is.list(fit) && isTRUE(fit$numresp > 1L)) "matrix"
  held_out_by_cp(fit, xval, if (!missing(cp)) cp, type, NULL, NULL, parent.frame())
}

held_out_by_cp <- function(fit, xval, cp, type, data, threads, caller) {
  fit <- check_model(fit, "coppice_cart", "a tree from `cart()`")
  classes <- fit$schema$classes
  check_wants_numbers(type, fit)
  types <- c(if (fit$method != "mrt") "vector", if (!is.null(classes)) "prob", "matrix")
  type <- check_choice(type %||% types[1L], types, "type")
  cp <- check_cps(cp %||% middle_cps(fit))
  control <- merge_cart_control(fit$control, list())
  control$xval <- check_xval(xval)
  if (identical(control$xval, 0L)) abort_argument("xval", "must be 2 or more.")
  # The folds' trees must be as large as the least cp asks.
  control$cp <- min(control$cp, cp)
  execution <- new_execution(threads, "Growing trees")

  rows <- growing_rows(model_rows(fit, data, caller, in_order = TRUE))
  response <- fitted_response(fit, rows, caller)
  cost <- refit_recipe.coppice_model(fit, caller)$settings$cost
  settings <- c(cart_settings(control, cost, rows), list(cps = cp, all_outputs = type != "vector"))
  n_outputs <- if (type == "vector") 1L else 1L + fit$numresp
  n_held_out <- max(rows$table$n_rows, sum(settings$held_out > 0))
  check_fits_in_memory(8 * n_held_out * length(cp) * n_outputs, "These predictions")

  folds <- cpp_cart_held_out(rows, response$core, settings, execution)
  arrange_held_out(folds, rows, cp, response, type)
}

# The geometric middle of each subtree's range. The root's range is taken to end at 1, as in rpart.
middle_cps <- function(fit) {
  check_has_cptable(fit)
  cps <- unname(fit$cptable[, "CP"])
  lower <- cps[-1L]
  # A negative cp has no geometric mean.
  c(max(cps[1L], (1 + cps[1L]) / 2), pmin(lower, 0) + sqrt(pmax(lower, 0) * cps[-length(cps)]))
}

check_cps <- function(cp) {
  if (!is.numeric(cp) || length(cp) == 0L || !isTRUE(all(abs(cp) <= largest_magnitude))) {
    abort_argument("cp", "must be one or more finite numbers.")
  }
  as.double(cp)
}

# The core gives each fold's predictions apart. This puts them in the order of the rows.
arrange_held_out <- function(folds, rows, cp, response, type) {
  joined <- function(part) unlist(lapply(folds, `[[`, part))
  in_order <- order(joined("rows"))
  number <- joined("rows")[in_order]
  labels <- list(row_labels(rows)[number], format(cp))
  values <- joined("outputs")
  values[is.na(values)] <- NA
  if (type != "vector") {
    outputs <- matrix(values, length(cp) * length(number), byrow = TRUE)
    details <- held_out_details(outputs, response, type)
    values <- aperm(array(details, c(length(cp), length(number), ncol(details))), c(2L, 1L, 3L))
    values <- values[in_order, , , drop = FALSE]
    dimnames(values) <- c(labels, list(colnames(details)))
  } else {
    values <- matrix(values + !is.null(response$classes), ncol = length(cp), byrow = TRUE)
    values <- `dimnames<-`(values[in_order, , drop = FALSE], labels)
  }
  if (is.null(rows$counts)) {
    return(values)
  }
  structure(values, rows = number, counts = joined("counts")[in_order])
}

# From the core's `outputs`, the probabilities of classes or else all that describes a node.
held_out_details <- function(outputs, response, type) {
  if (type == "prob") {
    shares <- class_probabilities(outputs[, -1L, drop = FALSE], response$core$prior_ratios)
    return(`colnames<-`(shares, response$classes))
  }
  switch(response$method,
    class = {
      weights <- outputs[, -1L, drop = FALSE]
      cbind(outputs[, 1L] + 1, weights, weights %*% response$core$prior_ratios)
    },
    mrt = `colnames<-`(node_details(response$outputs(outputs), response), colnames(response$y)),
    outputs
  )
}
