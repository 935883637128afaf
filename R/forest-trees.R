#' Take out, add and join the trees of forests
#'
#' `forest_tree()` gives one tree as an ordinary tree, which can be printed,
#' drawn and used to predict. `in_bag_counts()` tells which rows each tree saw.
#'
#' `add_trees()` gives the very forest that a larger `ntree` would have given.
#'
#' `join_forests()` makes one forest of several with the same predictors and
#' response. If they were grown from the same rows and sampled them in the same
#' way, the out-of-bag results are worked out anew. Otherwise the joined forest
#' only predicts.
#'
#' @param fit A forest from [random_forest()].
#' @param index Which tree.
#' @param ntree The number of trees to add.
#' @param ... Forests.
#' @param data The training data: see [random_forest()].
#' @inheritParams cart
#' @return A tree whose node sizes count rows as often as they were drawn; a
#'   matrix with a row for each training row and a column for each tree; or a
#'   forest.
#' @examples
#' set.seed(1)
#' forest <- random_forest(Species ~ ., iris, ntree = 50, threads = 2)
#' forest_tree(forest, 1)
#' add_trees(forest, 50, threads = 2)
#' join_forests(forest, update(forest, mtry = 4), threads = 2)
#' @export
forest_tree <- function(fit, index) {
  check_forest(fit)
  index <- check_count(index, 1, length(fit$trees$n_leaves))
  unpacked <- cpp_unpack_tree(as_ensemble(fit), empty_table(fit$schema), index)
  nodes <- new_node_table(unpacked$tree)
  nodes$n <- as.integer(round(unpacked$weight))
  nodes$weight <- unpacked$weight
  if (length(fit$incomplete) > 0L) {
    is_default <- nodes$branch == c(0L, nodes$default_branch[nodes$parent])
    split_above <- c(NA, nodes$variable[primary_splits(nodes)[nodes$parent]])
    nodes$takes_missing <- is_default & split_above %in% fit$incomplete
  }
  if (is.null(fit$schema$classes)) {
    nodes$value <- c(unpacked$outputs)
  } else {
    nodes$counts <- unpacked$outputs * nodes$weight
    nodes$prob <- proportions(
      sweep(unpacked$outputs, 2L, fit$trees$class_ratios, `*`), 1L
    )
    nodes$value <- most_probable(nodes$prob)
  }
  tree <- unclass(fit)[c("call", "origin", "schema", "n_rows",
                         "format_version")]
  tree$na.action <- fit$na.action
  tree$nodes <- nodes
  tree$title <- paste("Tree", index, "of a random forest")
  class(tree) <- c("coppice_forest_tree", "coppice_tree", "coppice_model")
  tree
}

#' @rdname forest_tree
#' @export
in_bag_counts <- function(fit) {
  check_has_out_of_bag(check_forest(fit))
  check_fits_in_memory(4 * length(fit$y) * fit$ntree, "The in-bag counts")
  counts <- cpp_forest_bags(fit$trees, core_sampling(fit), length(fit$y))
  if (fit$unsupervised) counts[seq_len(fit$n_rows), , drop = FALSE] else counts
}

#' @rdname forest_tree
#' @export
add_trees <- function(fit, ntree, data = NULL, threads = NULL) {
  check_forest(fit)
  ntree <- check_count(ntree, 1, most_trees - fit$ntree)
  execution <- new_execution(threads, "Growing trees")
  training <- training_set(fit, training_table(fit, data, parent.frame()))
  wanted <- wanted_trees(fit$seed, max(fit$trees$numbers) + seq_len(ntree),
                         fit$trees$class_ratios)
  more <- grow_forest(fit, training, wanted, execution)
  fit$call$ntree <- fit$ntree + ntree
  merge_trees(list(fit, more), training, execution)
}

#' @rdname forest_tree
#' @export
join_forests <- function(..., data = NULL, threads = NULL) {
  forests <- lapply(list(...), check_forest, "...")
  if (length(forests) == 0L) abort_argument("...", "must hold forests.")
  first <- forests[[1L]]
  agree_in <- function(part) {
    all(vapply(forests, function(fit) identical(part(fit), part(first)), NA))
  }
  meaning <- c("names", "calls", "levels", "units", "classes")
  if (!agree_in(function(fit) fit$schema[meaning])) {
    abort_argument("...", "must hold forests with the same predictors, levels ",
                   "and classes.")
  }
  if (!agree_in(function(fit) fit$trees$class_ratios)) {
    abort_argument("...", "must hold forests with the same class weights.")
  }
  same_rows <- !is.null(first[["y"]]) && agree_in(function(fit) {
    list(fit[["y"]], fit[["weights"]], fit[["fingerprint"]], fit[["sampling"]],
         if (fit$unsupervised) fit$seed)
  })
  training <- if (same_rows) {
    training_set(first, training_table(first, data, parent.frame()))
  }
  merge_trees(forests, training, new_execution(threads, "Joining forests"))
}

merge_trees <- function(forests, training, execution) {
  fit <- forests[[1L]]
  for (part in setdiff(names(fit$trees), "class_ratios")) {
    fit$trees[[part]] <- unlist(lapply(forests, function(f) f$trees[[part]]))
  }
  fit$ntree <- length(fit$trees$numbers)
  fit$incomplete <- sort(unique(unlist(lapply(forests, `[[`, "incomplete"))))
  if (is.null(training)) {
    fit[c("y", "weights", "table", "rows", "fingerprint", "sampling",
          "confusion", "oob_scores", "oob_times", "oob_errors",
          "n_never_oob")] <- NULL
    fit$oob_error <- NA_real_
    return(fit)
  }
  with_out_of_bag(fit, cpp_forest_out_of_bag(fit$trees, training, execution))
}
