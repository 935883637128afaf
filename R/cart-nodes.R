# From rpart's components to the common node table.

#' @export
node_table.coppice_cart <- function(fit) {
  frame <- check_frame(fit)
  fit <- unclass(fit)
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
  first <- first_rows(n_bins)
  branches <- integer(sum(n_bins))
  low_goes_right <- ncat[by_cut] > 0
  branches[first[by_cut]] <- 1L + low_goes_right
  branches[first[by_cut] + 1L] <- 2L - low_goes_right
  if (!all(by_cut)) {
    csplit <- fit[["csplit"]]
    if (!is.matrix(csplit) || !all(index[!by_cut] %in% seq_len(nrow(csplit))) ||
          ncol(csplit) < max(n_levels)) {
      abort_damaged("csplit")
    }
    n_levels <- n_levels[!by_cut]
    sides <- csplit[sequence(n_levels, index[!by_cut], nrow(csplit))]
    if (!is.numeric(sides) || !isTRUE(min(sides) >= 1L && max(sides) <= 3L)) abort_damaged("csplit")
    branches[sequence(n_levels, first[!by_cut])] <- c(1L, 0L, 2L)[sides]
  }
  list(variable = variable, n_cuts = as.integer(by_cut),
       margin = fit$growth$margin[match(index, fit$growth$cut)],
       cuts = as.double(index[by_cut]), branches = branches)
}

# Gives the frame as a plain list. On an object with classes, each `$` looks for a method.
check_frame <- function(fit) {
  fit <- unclass(check_model(fit, name = "object"))
  if (!is.data.frame(fit$frame)) abort_damaged("frame")
  frame <- unclass(fit$frame)
  n_nodes <- length(attr(frame, "row.names"))
  numbers <- frame[c("n", "wt", "dev", "yval", "complexity", "ncompete", "nsurrogate")]
  if (any(lengths(numbers) != n_nodes) || length(frame$var) != n_nodes ||
        anyNA(numbers, recursive = TRUE) || !all(vapply(numbers, is.numeric, NA))) {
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
