# What a cart() fit tells the tools that need its rows, or that fit it again.

cart_arguments <- c("na.action", "parms", "cost")

# A fold's tree needs no cross-validation of its own, and is pruned as this one was.
#' @export
refit_recipe.coppice_cart <- function(fit, caller) {
  recipe <- NextMethod()
  recipe$settings$method <- fit$method
  recipe$settings$control <- utils::modifyList(fit$control, list(xval = 0L))
  recipe$cp <- pruning_cp(fit)
  recipe
}

# NULL if the tree is as it grew. rpart's own tools leave `growth` as it was.
pruning_cp <- function(fit) {
  if (!"pruned" %in% fit$growth$stop && nrow(fit$frame) == length(fit$growth$node)) {
    return(NULL)
  }
  if (count_leaves(node_table(fit)) != max(fit$cptable[, "nsplit"]) + 1L) {
    abort_argument("fit", "was snipped by hand, which cannot be repeated on other rows.")
  }
  min(fit$cptable[, "CP"])
}

# With `model = TRUE`, the fit has all of its rows.
#' @export
kept_rows.coppice_cart <- function(fit) {
  frame <- .subset2(fit, "model")
  if (!is.data.frame(frame)) {
    return(NULL)
  }
  kept <- list(columns = unclass(frame)[1L + seq_along(fit$schema$names)], response = frame[[1L]],
               offset = frame[["(offset)"]], counts = frame[["(counts)"]],
               row_names = as_source(frame)$row_names)
  kept[[if (isTRUE(fit$schema$counts_are_weights)) "counts" else "weights"]] <- frame[["(weights)"]]
  kept
}
