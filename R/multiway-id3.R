#' ID3 trees
#'
#' Grows a classification tree by Quinlan's ID3, the simplest of the methods and the one that
#' textbooks work by hand. A factor gets a branch for each level, and the tree is not pruned.
#' [growth_steps()] shows the working, and [coppice-glossary] defines the terms.
#'
#' A node is split by the variable with the best score, until it is pure or no variable can divide
#' it. If no variable gains anything, the first that can divide the node is taken, since two
#' variables may tell the class together though neither does alone. Rows that lack a variable are
#' shared among its branches before it is scored.
#'
#' @inheritParams c45
#' @param criterion See [multiway-trees]. `"gain_ratio"` is the plain ratio,
#'   without the condition that [c45()] puts on it.
#' @param window If given, the tree is first grown on this many rows, drawn at
#'   random. Rows outside the window that it gets wrong, or cannot place, are
#'   added and it is grown again, until there are none. A round adds at most
#'   `window` rows or half as many as it had, whichever is more. The nodes'
#'   counts are those of all the rows.
#' @return A tree: see [multiway-trees].
#' @references Quinlan, J. R. (1986). Induction of decision trees. *Machine
#'   Learning*, 1, 81-106.
#' @examples
#' id3(play ~ ., weather)
#' id3(buys_computer ~ ., electronics, criterion = "gini")
#' @export
id3 <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                counts = NULL, criterion = "gain", window = NULL, minsplit = 2 * minbucket,
                minbucket = 1, maxdepth = Inf, threads = NULL) {
  check_dots_empty(...)
  request <- new_request("id3", match.call())
  rows <- read_multiway_rows(request, only_classes)
  settings <- multiway_settings(check_criterion(criterion, rows$y), minsplit,
                                minbucket, maxdepth, splits_without_gain = TRUE,
                                least_fraction = least_fraction)
  if (!is.null(window)) settings$window <- check_count(window, min = 1)
  fit_multiway(rows, request, settings,
               paste0("ID3 tree (", settings$criterion, ")"), threads)
}

#' A tree with one split
#'
#' Makes the single best split, for classes or numbers. Such a tree is called a stump, and shows how
#' much one predictor alone can do. Missing values get a branch of their own, which counts in the
#' split's score like any other.
#'
#' @inheritParams c45
#' @param criterion See [multiway-trees]. By default `"gain"` for classes and
#'   `"variance"` for numbers.
#' @param binary Whether a factor sets one level against the rest, or has a
#'   branch for each level.
#' @return A tree: see [multiway-trees].
#' @examples
#' stump(play ~ ., weather)
#' stump(play ~ ., weather, binary = FALSE)
#' stump(Temp ~ Ozone, airquality)
#' @export
stump <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                  counts = NULL, criterion = NULL, binary = TRUE, minbucket = 1, threads = NULL) {
  check_dots_empty(...)
  request <- new_request("stump", match.call())
  rows <- read_multiway_rows(request)
  settings <- multiway_settings(check_criterion(criterion, rows$y), 0, minbucket, 1,
                                missing = "branch", binary = check_flag(binary))
  with_stump_stops(fit_multiway(rows, request, settings,
                                paste0("Stump (", settings$criterion, ")"), threads))
}

# A stump's depth is no limit that the user could raise.
with_stump_stops <- function(fit) {
  fit$growth$stop[fit$growth$stop %in% "maxdepth"] <- "stump"
  fit
}

#' A tree that splits on variables drawn at random
#'
#' Grows an unpruned tree as [id3()] does, for classes or numbers, but each node
#' compares only `mtry` variables. If none of them gains anything, more are
#' drawn until one does, and if none does the node is a leaf. [set.seed()] fixes
#' the draws.
#'
#' @inheritParams stump
#' @inheritParams c45
#' @param mtry The number of predictors that each node draws. By default it is one more than the
#'   whole part of the base-2 logarithm of the number of predictors.
#' @param minbucket The number of rows that two of a split's branches must have.
#'   With 0, even the fraction of a row with missing values can be split off.
#' @return A tree: see [multiway-trees].
#' @examples
#' set.seed(1)
#' random_tree(play ~ ., weather, mtry = 2)
#' @export
random_tree <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                        counts = NULL, mtry = NULL, criterion = NULL,
                        minsplit = max(2, 2 * minbucket), minbucket = 0, maxdepth = Inf,
                        threads = NULL) {
  check_dots_empty(...)
  request <- new_request("random_tree", match.call())
  rows <- read_multiway_rows(request)
  most <- max(1L, length(rows$schema$names))
  settings <- multiway_settings(
    check_criterion(criterion, rows$y), minsplit, minbucket, maxdepth,
    mtry = check_count(mtry %||% (floor(log2(most)) + 1), 1, most, "mtry"),
    seed = draw_seed(), least_fraction = least_fraction
  )
  fit_multiway(rows, request, settings,
               paste0("Random tree (mtry = ", settings$mtry, ")"), threads)
}
