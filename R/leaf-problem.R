# What the fitting of alternating trees and of model trees shares.

# The training rows as the core wants them. These methods set weights against
# counts of rows, so the weights are scaled to a mean of one.
leaf_problem <- function(input, y) {
  weights <- input$weights
  unit <- if (is.null(weights)) 1 else mean(weights[weights > 0])
  list(table = input$table, weights = if (!is.null(weights)) weights / unit,
       unit = unit, y = y, n_classes = nlevels(y))
}

# Which of the declared classes have any weight.
present_classes <- function(y, weights) {
  which(tabulate(if (is.null(weights)) y else y[weights > 0], nlevels(y)) > 0L)
}

# Deals each class's rows out in turn, so that every fold has its share of each.
# There are no folds if fewer than two rows have weight.
stratified_folds <- function(problem, n_folds) {
  has_weight <- (problem$weights %||% 1) > 0 | logical(length(problem$y))
  n_folds <- min(n_folds, sum(has_weight))
  if (n_folds < 2L) {
    return(list(folds = integer(), n_folds = 0L))
  }
  rows <- sample.int(length(has_weight))
  rows <- rows[order(!has_weight[rows], unclass(problem$y)[rows])]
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
