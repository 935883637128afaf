#' A regression tree with a straight line in each leaf
#'
#' A regression tree predicts in steps, since each leaf gives one number. This grows a [cart()]
#' regression tree, and replaces each leaf's mean by the least-squares line on the predictor of the
#' split just above it.
#'
#' A leaf keeps its mean if that predictor is a factor, or if fewer than three
#' of its rows have it, or if it does not vary there. A row that lacks the
#' predictor gets the mean of the rows that the line was fitted to. Predictors
#' must be finite. For identifiers and factors of 16 or more levels, see
#' [many-levels].
#'
#' @inheritParams cart
#' @param ... Arguments of [cart_control()], such as `cp` to prune by. There is
#'   no cross-validation, so `xval` is not one of them.
#' @return A list of class `coppice_cart_lines`: see [model-trees].
#' @seealso [m5()], which fits several predictors in a leaf and smooths them.
#' @examples
#' cart_lines(Ozone ~ ., airquality, cp = 0.05)
#' @export
cart_lines <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                       counts = NULL, threads = NULL) {
  if ("xval" %in% names(list(...))) check_dots_empty(xval = NULL)
  control <- merge_cart_control(list(xval = 0L), list(...))
  execution <- new_execution(threads, "Growing the tree")
  request <- new_request("cart_lines", match.call())
  rows <- read_rows(request, "numbers")
  check_moderate_predictors(rows$table, rows$schema)

  fit_with_level_scores(rows, execution = execution, coding = score_if_reliable, function(rows) {
    scored <- replace(rows, c("table", "schema"), list(rows$scored_table, scored_schema(rows)))
    grow <- function(changes = list()) {
      # Rows with no predictor at all are kept, as they are in the other model trees.
      fit_rows("cart", scored, list(na.action = stats::na.pass, threads = execution$threads,
                                    control = utils::modifyList(control, changes)))
    }
    tree <- grow()
    nodes <- node_table(tree)
    growth <- list(stop = stop_reasons(tree, nodes))
    if (length(nodes$id) == 1L && control$maxdepth > 0L) growth$advice <- advise_on_lines(grow)
    grown <- list(nodes = nodes, models = fit_lines(nodes, scored, execution), growth = growth)
    new_model_tree(grown, rows, request, "Regression tree with a line in each leaf", execution)
  })
}

# The mildest settings under which a trial of one split gives one.
advise_on_lines <- function(grow) {
  gives_split <- function(changes) nrow(grow(c(changes, maxdepth = 1L))$frame) > 1L
  advise_split(Find(gives_split, list(list(cp = 0), list(cp = 0, minsplit = 2, minbucket = 1))))
}

# An inner node at which a row can stop gets its mean as a model.
fit_lines <- function(nodes, rows, execution) {
  n_nodes <- length(nodes$parent)
  variable <- nodes$variable[c(NA, primary_splits(nodes)[nodes$parent])]
  weights <- row_weights(rows)
  counts <- row_counts(rows)
  ends <- end_nodes(nodes, rows$table, execution)
  members <- split(which(weights > 0),
                   as_classes(ends[weights > 0], as.character(seq_len(n_nodes))))
  lines <- matrix(NA_real_, 3L, n_nodes)
  is_number <- lengths(rows$schema$levels)[variable] == 0L & !is.na(variable)
  for (leaf in which(nodes$n_splits == 0L & is_number)) {
    own <- members[[leaf]]
    x <- as.double(.subset(rows$table$columns[[variable[leaf]]], own))
    lines[, leaf] <- fit_line(x, rows$y[own], weights[own], counts[own])
  }
  has_line <- is.finite(lines[3L, ])
  owners <- which(nodes$default_branch == 0L)
  list(
    node = owners, n_terms = as.integer(has_line)[owners],
    intercepts = ifelse(has_line, lines[2L, ], nodes$value)[owners],
    variable = variable[has_line], is_line = rep(1L, sum(has_line)),
    lower = lines[1L, has_line], upper = lines[1L, has_line],
    coefficients = lines[3L, has_line],
    fill = rep(NaN, length(rows$table$columns)), positions = numeric()
  )
}

# The means of x and y and the slope, or NA if there is no line.
fit_line <- function(x, y, weights, counts) {
  is_seen <- !is.na(x)
  if (sum(counts[is_seen]) < 3) {
    return(NA)
  }
  shares <- weights[is_seen] / sum(weights[is_seen])
  # Measured from the first value, a constant has exactly itself as its mean.
  centre <- function(x) x[1L] + sum(shares * (x - x[1L]))
  means <- c(centre(x[is_seen]), centre(y[is_seen]))
  x <- x[is_seen] - means[1L]
  variance <- sum(shares * x^2)
  # A slope on what may be rounding error would magnify it.
  if (variance <= 1e-18 * means[1L]^2) {
    return(NA)
  }
  c(means, sum(shares * x * (y[is_seen] - means[2L])) / variance)
}
