# What the fitting of alternating trees and of model trees shares.

# Deals each class's rows out in turn, so that every fold has its share of each.
# There are no folds if fewer than two rows have weight.
stratified_folds <- function(y, weights, n_folds) {
  has_weight <- rep_len((weights %||% 1) > 0, length(y))
  n_folds <- min(n_folds, sum(has_weight))
  if (n_folds < 2L) {
    return(list(folds = integer(), n_folds = 0L))
  }
  rows <- sample.int(length(has_weight))
  rows <- rows[order(!has_weight[rows], unclass(y)[rows])]
  folds <- integer(length(rows))
  folds[rows] <- rep_len(seq_len(n_folds), length(rows))
  list(folds = folds, n_folds = n_folds)
}

most_iterations <- 10000L

# A number of boosting iterations, or the name of a way to choose it.
check_iterations <- function(iterations, ways) {
  if (is.character(iterations)) {
    check_choice(iterations, ways)
  } else {
    check_count(iterations, max = most_iterations)
  }
}

size_limits <- function(minsplit, minbucket, maxdepth) {
  list(minsplit = check_count(minsplit), minbucket = check_count(minbucket),
       maxdepth = check_count(maxdepth), way = core_scan_way())
}

# The response among only the classes that are present, for the core.
present_response <- function(y, present) {
  core_response(as_classes(match(unclass(y), present, 1L), levels(y)[present]))
}
