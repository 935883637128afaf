#' A tree that picks variables by your own measure
#'
#' Grows a classification tree in which a function of your own chooses the splits. At each node, the
#' split that [id3()] would make on each predictor is rated by `relevance`, and the best is made.
#' The tree is pruned as in [c45()].
#'
#' @inheritParams c45
#' @param relevance A function that gives one number, the greater the better, or
#'   `NA` to rule the split out. It gets a matrix of weights with a row for each
#'   branch and a column for each class, in which no row or column is all zero.
#'   Rows that lack the variable are left out. With `weights`, the matrix is
#'   scaled to the node's effective size: see [multiway-trees]. If the function
#'   has an argument called `variable`, that gets the variable's name.
#' @return A tree: see [multiway-trees].
#' @examples
#' cramers_v <- function(counts) {
#'   expected <- outer(rowSums(counts), colSums(counts)) / sum(counts)
#'   chi_square <- sum((counts - expected)^2 / expected)
#'   sqrt(chi_square / sum(counts) / (min(dim(counts)) - 1))
#' }
#' relevance_tree(play ~ ., weather, relevance = cramers_v)
#' @export
relevance_tree <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL,
                           ..., counts = NULL, relevance, prune = TRUE, confidence = 0.25,
                           minsplit = 2 * minbucket, minbucket = 2, maxdepth = Inf,
                           threads = NULL) {
  check_dots_empty(...)
  if (missing(relevance) || !is.function(relevance)) {
    abort_argument("relevance", "must be a function of a table of counts.")
  }
  request <- new_request("relevance_tree", match.call())
  rows <- read_multiway_rows(request, only_classes)
  settings <- multiway_settings(
    "gain", minsplit, minbucket, maxdepth,
    pruning = if (check_flag(prune)) "error_based" else "none",
    confidence = check_confidence(confidence),
    relevance = relevance_asker(relevance, rows$schema$names, levels(rows$y))
  )
  fit_multiway(rows, request, settings, "Relevance tree", threads)
}

# The function that the core calls, with a variable's number and a bare matrix.
relevance_asker <- function(relevance, names, classes) {
  wants_name <- "variable" %in% names(formals(relevance))
  function(variable, counts) {
    colnames(counts) <- classes
    counts <- counts[rowSums(counts) > 0, colSums(counts) > 0, drop = FALSE]
    if (ncol(counts) < 2L) {
      return(NA_real_)
    }
    rating <- if (wants_name) {
      relevance(counts, variable = names[variable])
    } else {
      relevance(counts)
    }
    if (!is_number(rating) && !isTRUE(is.na(rating))) {
      abort_argument("relevance", "must give one number, but did not for `",
                     names[variable], "`.")
    }
    as.double(rating)
  }
}
