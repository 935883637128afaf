#' Score each predictor's split
#'
#' Gives the table that one works out by hand to choose a split. It shows how much each predictor's
#' split would lower the impurity, either of the whole table or of one node of a tree.
#'
#' A factor has a branch for each level. Anything else is cut in two where the
#' gain is greatest. Rows that lack a predictor are shared among its branches.
#' [multiway-trees] defines the criteria.
#'
#' @inheritParams cart
#' @param formula The response and the predictors, such as `y ~ .`; or a single
#'   tree, in which case `data` is what it was fitted on.
#' @param criterion By default `"gain"` for classes and `"variance"` for numbers.
#' @param node For a tree, a node's number in [tree_nodes()].
#' @param base The base of the logarithms in entropies. The default gives bits. With the number of
#'   classes, the entropy of the classes is between 0 and 1.
#' @param ... Must be empty.
#' @return A data frame with a row for each predictor:
#'
#'   * `variable`.
#'   * `impurity`: after the split, as the weighted mean over its branches. `NA`
#'     for `"chisq"`.
#'   * `gain`: the fall in impurity, or the chi-square statistic.
#'   * `split_info`: the entropy of the branches' sizes.
#'   * `gain_ratio`: `gain / split_info`.
#'   * `split`: its branches, or `NA` if the predictor cannot divide the rows.
#' @seealso [growth_steps()] for the scores that a method itself compared.
#' @examples
#' split_scores(play ~ ., weather)
#' split_scores(play ~ ., weather, "gini", subset = outlook == "sunny")
#' split_scores(id3(play ~ ., weather), weather, node = 2)
#' @export
split_scores <- function(formula, data = NULL, criterion = NULL, weights = NULL, subset = NULL,
                         na.action = NULL, ..., counts = NULL, node = NULL, base = 2) {
  check_dots_empty(...)
  base <- check_number(base, 2, 1e6)
  if (!missing(formula) && inherits(formula, "coppice_model")) {
    if (!missing(weights) || !missing(counts) || !missing(subset) || !missing(na.action)) {
      abort("A tree brings its own `weights`, `counts`, `subset` and `na.action`, so leave ",
            "those out.",
            class = "coppice_error_argument")
    }
    fit <- check_tree(formula)
    if (!has_plain_scores(fit)) abort_argument("formula", "must be a tree of classes or numbers.")
    rows <- scored_rows(fit, data, parent.frame())
    rows$ambiguity <- fit[["ambiguity"]]
    nodes <- node_table(fit)
  } else {
    if (!is.null(node)) abort_argument("node", "needs a tree, not a formula.")
    request <- new_request("split_scores", match.call())
    rows <- read_multiway_rows(request)
    nodes <- root_nodes(rows)
  }
  criterion <- check_criterion(criterion, rows$y)
  # Of the criteria, only chi-square grows with the number of rows.
  if (criterion == "chisq") abort_if_ambiguous(rows)
  scores <- score_predictors(nodes, find_node(node %||% nodes$id[1L], nodes), rows, criterion)
  in_base(scores, criterion, base)
}

# Changes the entropies among some scores from bits to another base.
in_base <- function(scores, criterion, base) {
  is_entropy <- criterion_measures[[criterion]] == "entropy"
  entropies <- c("split_info", if (is_entropy) c("impurity", "gain"))
  scores[entropies] <- scores[entropies] / log2(base)
  if (!is_entropy) scores$gain_ratio <- scores$gain_ratio * log2(base)
  scores
}

find_node <- function(node, nodes) {
  at <- match(check_count(node), nodes$id)
  if (is.na(at)) abort_argument("node", node, " is not in the tree.")
  at
}

score_predictors <- function(nodes, at, rows, criterion) {
  if (nodes$weight[at] == 0) abort_argument("node", "has no rows, so there is no split to score.")
  found <- offered_splits(nodes, at, rows, criterion)
  names <- rows$schema$names
  scores <- tabulate_candidates(found, rows, criterion)$candidates
  scores <- scores[match(names, scores$variable),
                   c("variable", "impurity", "gain", "split_info", "gain_ratio",
                     "split")]
  is_idle <- is.na(scores$variable)
  if (any(is_idle)) {
    scores$impurity[is_idle] <- node_impurity(nodes, at, rows, criterion)
    scores[is_idle, c("gain", "split_info", "gain_ratio")] <- 0
  }
  scores$variable <- names
  `row.names<-`(scores, NULL)
}

# A node's own impurity. It is found by scoring a made-up split that sends every row one way.
node_impurity <- function(nodes, at, rows, criterion) {
  members <- node_rows(nodes, at, rows)
  constant <- list(names = "x", types = "numeric", levels = list(NULL))
  rows <- list(
    table = new_table(list(numeric(length(members$row))), constant,
                      length(members$row)),
    schema = constant, weights = members$weight, y = rows$y[members$row]
  )
  stump <- summarise_nodes(pack_nodes(stump_nodes(cut_split(1L, 1))), rows)
  found <- find_candidates(stump, 1L, rows, multiway_settings(criterion),
                           searches = FALSE)
  tabulate_candidates(found, rows, criterion)$candidates$before
}
