# What a cart() fit tells the tools that need its rows, or that fit it again.

cart_arguments <- c("na.action", "parms", "cost")

# A fold's tree is pruned as this one was. It cross-validates only if a rule has to choose its size.
#' @export
refit_recipe.coppice_cart <- function(fit, caller) {
  recipe <- NextMethod()
  recipe$settings$method <- if (fit$method == "user") fit$functions[user_functions] else fit$method
  xval <- fit$control$xval
  if (is.null(fit$growth$rule) || is_edited_elsewhere(fit)) {
    pruning <- list(cp = pruning_cp(fit))
    xval <- 0L
  } else {
    pruning <- list(rule = fit$growth$rule)
    if (length(xval) > 1L) xval <- length(unique(xval))
  }
  recipe$settings$control <- utils::modifyList(fit$control, list(xval = xval))
  if (length(pruning[[1L]]) > 0L) recipe$finish <- list(name = "prune_refit", settings = pruning)
  recipe
}

prune_refit <- function(fit, rows, cp = NULL, rule = NULL) prune(fit, cp = cp, rule = rule)

# rpart's own tools cut the frame, and leave `growth` as it was.
is_edited_elsewhere <- function(fit) nrow(fit$frame) != length(fit$growth$node)

# The cp at which the tree was pruned, or NULL if it was not.
pruning_cp <- function(fit) {
  if (!"pruned" %in% fit$growth$stop && !is_edited_elsewhere(fit)) {
    return(NULL)
  }
  if (count_leaves(node_table(fit)) != max(fit$cptable[, "nsplit"]) + 1L) {
    abort_argument("fit", "was snipped by hand, which cannot be repeated on other rows. ",
                   "Prune it with `prune()` instead.")
  }
  min(fit$cptable[, "CP"])
}

# With `model = TRUE`, the fit has all of its rows.
#' @export
kept_rows.coppice_cart <- function(fit) {
  frame <- fit[["model"]]
  if (!is.data.frame(frame)) {
    return(NULL)
  }
  kept <- list(columns = unclass(frame)[1L + seq_along(fit$schema$names)], response = frame[[1L]],
               offset = frame[["(offset)"]], counts = frame[["(counts)"]],
               row_names = as_source(frame)$row_names)
  kept[[if (isTRUE(fit$schema$counts_are_weights)) "counts" else "weights"]] <- frame[["(weights)"]]
  kept
}
