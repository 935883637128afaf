# Why a model tree stopped growing, in the form that tree-stops.R reads.

# Calls grow(control), and adds to its result the `growth`. `keeps_splits` is the setting under
# which the method keeps any split that helps on the training rows.
grow_with_stops <- function(grow, control, keeps_splits) {
  grown <- grow(control)
  depth <- cpp_preorder_shape(grown$tree$n_children)$depth
  is_pruned <- grown$could_split && isTRUE(control$prune)
  stops <- rep(if (is_pruned) "pruned" else "no_split", length(depth))
  stops[depth >= control$maxdepth] <- "maxdepth"
  stops[grown$summaries$n < max(control$minsplit, 2 * control$minbucket)] <- "minsplit"
  stops[grown$summaries$risk == 0] <- "pure"
  grown$growth <- list(stop = replace(stops, grown$tree$n_children > 0L, NA))
  if (length(stops) > 1L) {
    return(grown)
  }
  changes <- if (grown$could_split) keeps_splits
  if (stops == "minsplit") {
    # The table is small, so it costs little to make sure of the advice.
    loosest <- c(list(minsplit = 2, minbucket = 1), keeps_splits)
    if (grow(utils::modifyList(control, loosest))$could_split) changes <- loosest
  }
  grown$growth$advice <- advise_split(changes)
  grown
}

advise_split <- function(changes) {
  if (!is.null(changes)) {
    paste0("`", toString(paste(names(changes), "=", changes)), "` gives a split all the same.")
  }
}
