#' @importFrom generics prune
#' @export
generics::prune

#' Prune a `cart()` tree
#'
#' A large tree follows the luck of its training rows. Pruning removes the splits that gain least,
#' and so cuts the tree back to one of the subtrees that [printcp()] lists. `prune()` works on the
#' trees of both coppice and rpart, whichever was attached last.
#'
#' @param tree A tree from [cart()].
#' @param cp The complexity parameter. Only splits that save more than this share of the root's risk
#'   are kept.
#' @param rule In place of `cp`: `"min"` takes the subtree with the least
#'   cross-validated error, and `"1se"` the smallest whose error is within one
#'   standard error of that.
#' @param ... Must be empty.
#' @return The pruned tree.
#' @examples
#' set.seed(1)
#' fit <- cart(Ozone ~ ., airquality, cp = 0, minsplit = 5)
#' prune(fit, rule = "1se")
#' prune(fit, cp = 0.05)
#' @export
#' @rawNamespace S3method(rpart::prune, coppice_cart)
prune.coppice_cart <- function(tree, cp = NULL, rule = NULL, ...) {
  check_dots_empty(...)
  tree <- check_model(tree)
  check_frame(tree)
  if (is.null(cp) == is.null(rule)) {
    abort_argument("cp", "or `rule` must be given, and not both.")
  }
  if (!is.null(cp)) {
    return(prune_at(tree, check_number(cp), reason = "pruned"))
  }
  rule <- check_choice(rule, c("1se", "min"))
  tree <- prune_at(tree, tree$cptable[choose_step(tree$cptable, rule), "CP"], reason = "pruned")
  # The rule has seen these rows, so cross_validate() must apply it afresh in each fold.
  tree$growth$rule <- rule
  tree
}

#' @export
#' @rawNamespace S3method(rpart::prune, coppice_model)
prune.coppice_model <- function(tree, ...) {
  abort_argument("tree", "must be from `cart()`. Other methods set their size as they are fitted: ",
                 "change their arguments with `update()`.")
}

# With coppice attached last, `prune` is not rpart's generic.
#' @rawNamespace S3method(prune, rpart, prune_rpart_fit)
prune_rpart_fit <- function(tree, ...) rpart::prune(tree, ...)

choose_step <- function(cptable, rule) {
  if (!"xerror" %in% colnames(cptable)) {
    abort_argument("rule", "needs cross-validated errors, but this tree was ",
                   "grown with `xval = 0`.")
  }
  errors <- cptable[, "xerror"]
  best <- which.min(errors)
  slack <- if (rule == "1se") cptable[best, "xstd"] else 0
  min(best, which(errors <= (errors[best] + slack) * (1 + 1e-12)))
}

prune_at <- function(fit, cp, reason) {
  frame <- fit$frame
  is_cut <- frame$var != leaf_marker & frame$complexity <= cp
  if (!any(is_cut)) {
    return(fit)
  }
  fit <- collapse_nodes(fit, is_cut, reason)
  n_steps <- min(nrow(fit$cptable), sum(fit$cptable[, "CP"] > cp) + 1L)
  fit$cptable <- fit$cptable[seq_len(n_steps), , drop = FALSE]
  fit$cptable[n_steps, "CP"] <- cp
  refresh_cart(fit)
}

# Makes leaves of the nodes in `is_cut`, which holds their inner descendants too.
collapse_nodes <- function(fit, is_cut, reason) {
  frame <- fit$frame
  is_kept <- c(TRUE, !is_cut[frame_shape(frame)$parent])
  fit <- keep_splits(fit, !is_cut[split_roles(fit)$node])
  # Depth first, the last kept node at or before a node is its kept ancestor.
  fit$where[] <- cumsum(is_kept)[training_ends(fit)]

  notes <- match(attr(frame, "row.names"), fit$growth$node)
  fit$growth$rule <- NULL
  fit$growth$stop[notes[is_cut]] <- reason
  fit$growth$default_branch[notes[is_cut]] <- 0L
  frame$var[is_cut] <- leaf_marker
  frame$ncompete[is_cut] <- frame$nsurrogate[is_cut] <- 0L
  fit$frame <- number_nodes(frame[is_kept, ])
  fit$growth$node <- attr(fit$frame, "row.names")
  for (part in c("default_branch", "stop")) {
    fit$growth[[part]] <- fit$growth[[part]][notes[is_kept]]
  }
  fit
}

keep_splits <- function(fit, is_kept) {
  splits <- fit$splits[is_kept, , drop = FALSE]
  on_factor <- which(splits[, "ncat"] > 1)
  fit$csplit <- if (length(on_factor) > 0L) {
    fit$csplit[splits[on_factor, "index"], , drop = FALSE]
  }
  splits[on_factor, "index"] <- seq_along(on_factor)
  fit$splits <- if (any(is_kept)) splits
  fit
}
