# From rpart's components to the common node table.

#' @export
node_table.coppice_cart <- function(fit) {
  frame <- check_frame(fit)
  use <- fit$control$usesurrogate
  roles <- split_roles(frame)
  routes <- which(roles$is_primary | roles$is_surrogate & use > 0L)
  id <- as.integer(attr(frame, "row.names"))
  nodes <- c(frame_shape(frame), list(
    id = id, n = frame$n, weight = frame$wt, value = frame$yval,
    n_splits = tabulate(roles$node[routes], length(id)),
    default_branch = fit$growth$default_branch[match(id, fit$growth$node)]
  ))
  n_classes <- length(fit$schema$classes)
  if (n_classes > 0L) {
    details <- unname(frame$yval2)
    nodes$counts <- details[, 1L + seq_len(n_classes), drop = FALSE]
    nodes$prob <- details[, 1L + n_classes + seq_len(n_classes), drop = FALSE]
  }
  c(nodes, cart_splits(fit, routes))
}

# Some rows of `splits`, in the node table's form.
cart_splits <- function(fit, rows) {
  splits <- fit[["splits"]] %||% matrix(0, 0L, 5L)
  variable <- match(rownames(splits)[rows], fit$schema$names)
  ncat <- splits[rows, 2L]
  index <- unname(splits[rows, 4L])
  n_levels <- lengths(fit$schema$levels)[variable]
  if (anyNA(variable) || anyNA(ncat)) abort_damaged("splits")
  by_cut <- n_levels == 0L

  n_bins <- n_levels + 2L * by_cut
  split <- rep(seq_along(rows), n_bins)
  bin <- sequence(n_bins)
  branches <- bin + (ncat[split] > 0) * (3L - 2L * bin)
  if (!all(by_cut)) {
    csplit <- fit[["csplit"]]
    if (!is.matrix(csplit) || !all(index[!by_cut] %in% seq_len(nrow(csplit))) ||
          ncol(csplit) < max(n_levels)) {
      abort_damaged("csplit")
    }
    by_level <- !by_cut[split]
    sides <- csplit[cbind(index[split][by_level], bin[by_level])]
    branches[by_level] <- c(1L, 0L, 2L)[match(sides, 1:3)]
  }
  list(variable = variable, n_cuts = as.integer(by_cut),
       margin = fit$growth$margin[match(index, fit$growth$cut)],
       cuts = as.double(index[by_cut]), branches = unname(branches))
}

check_frame <- function(fit) {
  frame <- check_model(fit, name = "object")$frame
  n_nodes <- length(attr(frame, "row.names"))
  is_sound <- function(x) is.numeric(x) && length(x) == n_nodes && !anyNA(x)
  numbers <- c("n", "wt", "dev", "yval", "complexity", "ncompete", "nsurrogate")
  if (!is.data.frame(frame) || length(frame$var) != n_nodes ||
        !all(vapply(unclass(frame)[numbers], is_sound, NA))) {
    abort_damaged("frame")
  }
  n_classes <- length(fit$schema$classes)
  if (n_classes > 0L && !(all(frame$yval %in% seq_len(n_classes)) &&
                            identical(dim(frame$yval2),
                                      c(n_nodes, 2L * n_classes + 2L)))) {
    abort_damaged("frame")
  }
  extras <- frame$ncompete + frame$nsurrogate
  n_splits <- sum((frame$var != leaf_marker) * (1 + extras))
  if (!isTRUE(n_splits == NROW(fit[["splits"]])) ||
        min(frame$ncompete, frame$nsurrogate) < 0) {
    abort_damaged("splits")
  }
  frame
}
