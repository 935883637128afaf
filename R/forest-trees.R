#' Take out, add and join the trees of forests and boosted models
#'
#' `forest_tree()` gives one tree as an ordinary tree, which can be printed,
#' drawn and used to predict. Its cuts are shown with just enough digits to divide the training
#' rows as the tree does, or to 14 digits if those rows can no longer be found. The values in
#' a boosted model's tree are what it adds to a score, which its title names.
#'
#' `in_bag_counts()` tells how often each tree drew each row. For a row with `counts`, that is the
#' draws of all its copies together.
#'
#' `add_trees()` gives exactly the forest that a larger `ntree` would have given. The same holds for
#' a boosted model that was given its `ntree` and no `validation`. Any other boosted model goes on
#' from its present predictions, on all its rows and with the recipe that has the most weight.
#'
#' `join_forests()` makes one forest of several with the same predictors and
#' response. If they were grown from the same rows and sampled them in the same
#' way, the out-of-bag results are worked out anew. Otherwise the joined forest
#' only predicts. A tree may not be there twice, as it would be in two forests from one seed.
#'
#' @param fit A forest from [random_forest()] or, except for `in_bag_counts()`, a model from
#'   [boosted_trees()].
#' @param index The number of the tree, from 1.
#' @param response For a forest of several responses, the name of the one whose means the tree
#'   shows. By default it is the first.
#' @param ntree The number of trees to add, or of rounds of boosting.
#' @param ... The forests to join.
#' @param data The training data: see [random_forest()].
#' @inheritParams cart
#' @return `forest_tree()` gives a tree, in whose nodes a row counts as often as it was drawn.
#'   `in_bag_counts()` gives a matrix with a row for each training row and a column for each tree.
#'   The other two give the larger model.
#' @examples
#' set.seed(1)
#' forest <- random_forest(Species ~ ., iris, ntree = 50, threads = 2)
#' forest_tree(forest, 1)
#' add_trees(forest, 50, threads = 2)
#' join_forests(forest, update(forest, mtry = 4), threads = 2)
#' @export
forest_tree <- function(fit, index, data = NULL, response = NULL) {
  fit <- check_many_trees(fit)
  response <- response_number(response, fit$schema)
  ensemble <- as_ensemble(fit)
  index <- check_count(index, 1, length(leaf_counts(ensemble)))
  nodes <- unpack_tree(ensemble, index, empty_table(fit$schema))
  # Leaves keep their weights as floats, which hold seven digits.
  nodes$n <- integer_if_small(signif(round(nodes$weight), 7L))
  nodes <- with_short_cuts(nodes, fit, data, parent.frame())
  if (length(fit$incomplete) > 0L) {
    is_default <- nodes$branch == c(0L, nodes$default_branch[nodes$parent])
    split_above <- c(NA, nodes$variable[primary_splits(nodes)[nodes$parent]])
    nodes$takes_missing <- is_default & split_above %in% fit$incomplete
  }
  shared <- c("call", "origin", "schema", "n_rows", "n_cases", "na.action", "format_version",
              "unsupervised")
  # The response of a forest from `x` and `y` is in no table, so the tree must keep it too.
  if (is.null(fit$call[["formula"]])) shared <- c(shared, "y")
  tree <- unclass(fit)[intersect(shared, names(fit))]
  tree$origin$name <- "forest_tree"
  tree$nodes <- nodes
  tree <- as_member_tree(fit, tree, index, response)
  tree$nodes$outputs <- NULL
  class(tree) <- c("coppice_forest_tree", "coppice_tree", "coppice_model")
  tree
}

response_number <- function(response, schema) {
  if (is.null(response)) {
    return(1L)
  }
  names <- schema[["responses"]] %||% abort_argument("response", "is only for several responses.")
  match(check_choice(response, names), names)
}

check_many_trees <- function(fit) {
  what <- "a forest from `random_forest()`, or a model from `boosted_trees()`"
  fit <- check_model(fit, what = what)
  if (is.null(as_ensemble(fit)$trees)) abort_argument("fit", "must be ", what, ".")
  fit
}

# Gives a `tree` of the model its title, and makes its nodes' `outputs` into their values.
as_member_tree <- function(fit, tree, index, response) UseMethod("as_member_tree")

#' @export
as_member_tree.coppice_forest <- function(fit, tree, index, response) {
  ensemble <- as_ensemble(fit)
  nodes <- tree$nodes
  if (ensemble$classifies) {
    nodes$counts <- nodes$outputs * nodes$weight
    nodes$prob <- proportions(sweep(nodes$outputs, 2L, output_weights(ensemble), `*`), 1L)
    nodes$value <- most_probable(nodes$prob)
  } else {
    nodes$value <- nodes$outputs[, response]
  }
  tree$nodes <- nodes
  shown <- fit$schema[["responses"]][response] %||% if (!is.null(fit[["event_times"]])) "the risk"
  tree$title <- paste0("Tree ", index, " of a random forest", if (!is.null(shown)) ": ", shown)
  if (is.null(shown)) tree else as_tree_of_scores(tree)
}

# For a tree whose values are plain numbers, and not all that its model predicts.
as_tree_of_scores <- function(tree) {
  tree$schema[c("classes", "quantiles", "responses", "response", "response_call")] <- list(NULL)
  tree$schema$outcome <- "numbers"
  tree
}

#' @export
kept_rows.coppice_forest_tree <- function(fit) kept_rows.coppice_forest(fit)

#' @export
refit_recipe.coppice_forest_tree <- function(fit, caller) {
  abort_argument("fit", "is one tree of many, which cannot be fitted again on its own.")
}

#' @rdname forest_tree
#' @export
in_bag_counts <- function(fit) {
  fit <- check_forest(fit)
  check_has_out_of_bag(fit)
  check_fits_in_memory((4 + 4 * !is.null(fit[["counts"]])) * NROW(fit$y) * fit$ntree,
                       "The in-bag counts")
  counts <- cpp_forest_bags(fit$trees, core_sampling(fit), NROW(fit$y))
  if (fit$unsupervised) counts[seq_len(fit$n_rows), , drop = FALSE] else counts
}

#' @rdname forest_tree
#' @export
add_trees <- function(fit, ntree, data = NULL, threads = NULL) {
  with_more_trees(check_many_trees(fit), ntree, data, parent.frame(), threads)
}

with_more_trees <- function(fit, ntree, data, caller, threads) UseMethod("with_more_trees")

#' @export
with_more_trees.coppice_forest <- function(fit, ntree, data, caller, threads) {
  ntree <- check_count(ntree, 1, most_trees - fit$ntree)
  execution <- new_execution(threads, "Growing trees")
  training <- training_rows(fit, data, caller)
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
  check_joinable(forests)
  caller <- parent.frame()
  training <- NULL
  if (have_same_bags(forests)) {
    # Each forest must agree that these are its rows, unless their fingerprints show that already.
    fingerprints <- lapply(forests, function(fit) fit$origin$fingerprint$order %||% fit$seed)
    training <- lapply(forests[!duplicated(fingerprints)], training_rows, data, caller)[[1L]]
  }
  merge_trees(forests, training, new_execution(threads, "Joining forests"))
}

all_agree <- function(forests, part) length(unique(lapply(forests, part))) == 1L

check_joinable <- function(forests) {
  shared <- c("names", "calls", "levels", "units", "classes")
  if (!all_agree(forests, function(fit) fit$schema[shared])) {
    abort_argument("...", "must hold forests with the same predictors, levels and classes.")
  }
  if (!all_agree(forests, function(fit) fit$trees$class_ratios)) {
    abort_argument("...", "must hold forests with the same class weights.")
  }
  if (!all_agree(forests, function(fit) list(fit$schema$outcome, fit[["event_times"]]))) {
    abort_argument("...", "must hold forests of one kind, and with the same event times.")
  }
  if (!have_same_response(forests)) abort_argument("...", "must hold forests of the same response.")
  trees <- lapply(forests, function(fit) {
    sizes <- fit$trees$n_leaves
    paste(fit$trees$seeds, fit$trees$numbers, sizes, fit$mtry, fit$origin$fingerprint$order)
  })
  if (anyDuplicated(unlist(trees))) {
    abort_argument("...", "holds the same tree twice. Grow each forest from a seed of its own.")
  }
}

# On the same predictors, two responses can be compared by their values. On different rows, there
# are only their names to go by.
have_same_response <- function(forests) {
  predictors <- lapply(forests, function(fit) {
    fit$origin$fingerprint$columns[seq_along(fit$schema$names)] %||% fit$seed
  })
  responses <- lapply(forests, function(fit) fit[["y"]])
  first <- match(predictors, predictors)
  is_known <- lengths(responses) > 0L & lengths(responses[first]) > 0L
  identical(responses[is_known], responses[first][is_known]) &&
    (all(first == 1L) || all_agree(forests, function(fit) fit$schema$response))
}

# Whether the forests drew from the same rows in the same way, and so share their out-of-bag rows.
have_same_bags <- function(forests) {
  orders <- unlist(lapply(forests, function(fit) fit$origin$fingerprint$order))
  have_same_rows <- !is.null(forests[[1L]][["y"]]) && length(unique(orders)) <= 1L
  have_same_rows && all_agree(forests, function(fit) {
    list(fit[["y"]], fit[["offset"]], fit[["weights"]], fit[["counts"]], fit[["sampling"]],
         if (fit$unsupervised) fit$seed)
  })
}

merge_trees <- function(forests, training, execution) {
  fit <- forests[[1L]]
  parts <- without(names(fit$trees), "class_ratios")
  fit$trees[parts] <- gather_parts(lapply(unname(forests), `[[`, "trees"), parts)
  fit$ntree <- length(fit$trees$numbers)
  fit$incomplete <- sort(unique(unlist(lapply(forests, `[[`, "incomplete"))))
  if (is.null(training)) {
    fit[c("y", "offset", "weights", "counts", "table", "labels", "sampling", "confusion",
          "calibration", "oob_scores", "oob_times", "oob_errors", "n_never_oob")] <- NULL
    fit$oob_error <- NA_real_
    return(fit)
  }
  with_out_of_bag(fit, cpp_forest_out_of_bag(fit$trees, training, early_stages(fit, fit$ntree),
                                             execution))
}
