# Why a tree stopped growing. A model keeps a word for each node in `growth$stop`. If it is only a
# root, it may also keep `growth$advice`, a sentence on how to get a split.

stop_phrases <- c(
  empty = "no row reached it while the tree grew",
  pure = "its rows all agree",
  minsplit = "it has fewer rows than minsplit",
  maxdepth = "it is at the greatest depth allowed",
  stump = "a stump has only one split",
  no_split = "no split is good enough",
  not_significant = "no predictor's p-value is below alpha",
  minvariance = "its variance is below minvariance",
  collapsed = "its subtree got no more rows right than it does alone",
  pruned = "its subtree was pruned",
  raised = "pruning raised it from further down",
  cp = "no subtree is worth its cp",
  maxleaves = "the tree may have no more leaves",
  manual = "it has not been split",
  unknown = "the method does not say why"
)

stop_reasons <- function(fit, nodes) {
  stops <- fit[["growth"]][["stop"]] %||% rep("unknown", length(nodes$id))
  # A tree that other packages may edit lists its reasons by node number.
  listed <- fit[["growth"]][["node"]]
  if (!is.null(listed)) stops <- stops[match(nodes$id, listed)]
  is_leaf <- nodes$n_splits == 0L
  stops[is_leaf & is.na(stops)] <- "pruned"
  replace(stops, !is_leaf & !stops %in% "raised", NA)
}

# The lines that print() adds if the tree has no split, or if its depth was limited.
describe_stops <- function(fit, nodes) {
  stops <- fit[["growth"]][["stop"]]
  if (!is.character(stops) || length(stops) != length(nodes$id)) {
    return(NULL)
  }
  if (length(stops) == 1L) {
    phrase <- stop_phrases[stop_reasons(fit, nodes)]
    return(c("", strwrap(paste0("The tree is only a root: ", phrase, ".")),
             fit[["growth"]][["advice"]]))
  }
  at_limit <- which(stops == "maxdepth" & nodes$n_splits == 0L)
  if (length(at_limit) > 0L) {
    c("", paste0("The depth limit, `maxdepth`, kept ", count_of(length(at_limit), "leaf", "leaves"),
                 " from being split."))
  }
}
