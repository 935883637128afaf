# What the multiway trees share. A method is a list of settings.

# The core's enumerations, in its order.
missing_rules <- c("discount", "spread", "branch")
merits <- c("gain", "ratio", "ratio_above_mean")
prunings <- c("none", "collapse", "error_based", "reduced_error")
multiway_stops <- c("empty", "pure", "minsplit", "maxdepth", "no_split",
                    "minvariance", "pruned", "raised", "collapsed")

# Each criterion's impurity. "variance" is for numbers, and the rest for classes.
criterion_measures <- c(gain = "entropy", gain_ratio = "entropy", gini = "gini",
                        accuracy = "misclassification", chisq = "chi_square",
                        variance = "squared_error")

default_settings <- list(
  criterion = "gain", merit = "gain", missing = "spread", binary = FALSE,
  c45_cuts = FALSE, minsplit = 2, minbucket = 1, maxdepth = Inf,
  minvariance = 0, pruning = "none", confidence = 0.25, raise = FALSE,
  folds = 3L, window = 0L, mtry = 0L, seed = 0L,
  splits_without_gain = FALSE, least_fraction = 0
)

# For the methods that grow until their leaves are pure: see Spreading in src/tree/partition.h.
least_fraction <- 1 / 16

# Checks the limits that all methods have, and fills in what `...` leaves out.
multiway_settings <- function(criterion, minsplit = 2, minbucket = 1,
                              maxdepth = Inf, ...) {
  settings <- default_settings
  settings$minbucket <- check_number(minbucket, min = 0)
  settings$minsplit <- check_number(minsplit, min = 0)
  settings$maxdepth <- check_count(maxdepth)
  settings$criterion <- criterion
  if (criterion == "gain_ratio") settings$merit <- "ratio"
  changes <- list(...)
  settings[names(changes)] <- changes
  settings
}

core_settings <- function(settings) {
  settings <- replace(default_settings, names(settings), settings)
  position <- function(name, choices) match(settings[[name]], choices) - 1L
  settings$measure <- core_criterion(criterion_measures[settings$criterion])
  settings$missing <- position("missing", missing_rules)
  settings$merit <- position("merit", merits)
  settings$pruning <- position("pruning", prunings)
  settings$way <- core_scan_way()
  settings
}

# With no `criterion`, the response decides.
check_criterion <- function(criterion, y) {
  choices <- if (is.factor(y)) {
    setdiff(names(criterion_measures), "variance")
  } else {
    "variance"
  }
  check_choice(own_criterion_name(criterion, choices) %||% choices[1L], choices, "criterion")
}

fit_multiway <- function(rows, request, settings, title, threads) {
  if (depends_on_row_counts(settings, rows)) abort_if_ambiguous(rows)
  execution <- new_execution(threads, "Growing a tree")
  used <- without_idle_rows(rows)
  control <- c(core_settings(settings), draw = draw_for_window)
  if (settings$pruning == "reduced_error") control$held_out <- held_out_counts(used, settings$folds)
  grown <- cpp_multiway(multiway_input(used), core_response(used$y), control, execution)
  nodes <- as_multiway_nodes(new_node_table(grown$tree, grown$summaries, levels(rows$y)))
  settings$relevance <- NULL

  growth <- list(stop = c(NA, multiway_stops)[grown$stop + 1L])
  if (length(grown$counts) > 0L) {
    growth$rows <- used$kept[grown$counts > 0]
    if (!is.null(rows$counts)) growth$counts <- grown$counts[grown$counts > 0]
  }
  if (length(grown$ratings$node) > 0L) growth$ratings <- grown$ratings
  # The rows that reptree() grows on may agree though the table's do not.
  if (identical(growth$stop, "pure") && nodes$risk > 0) growth$stop <- "no_split"
  # Refits and the subtrees of manual_tree() are never printed.
  if (length(nodes$id) == 1L && !is.null(rows$origin) && is.null(rows$fractions)) {
    growth$advice <- root_advice(rows, request, settings, growth$stop)
  }
  new_tree_model(list(nodes = nodes, settings = settings, growth = growth), rows, request,
                 c(paste0("coppice_", request$name), "coppice_multiway"), title, execution)
}

# A missing value takes the branch that was made for it, or else is spread.
as_multiway_nodes <- function(nodes) {
  nodes$takes_missing <- c(FALSE, nodes$default_branch[nodes$parent] ==
                             nodes$branch[-1L])
  nodes$spreads <- TRUE
  nodes
}

#' What the multiway trees share
#'
#' [id3()], [c45()], [chaid()], [reptree()], [random_tree()], [stump()],
#' [relevance_tree()] and [manual_tree()] give trees in which a node may have
#' more than two children.
#'
#' @section Splits:
#' A factor gets a branch for each level, unless the method says otherwise. A
#' branch with no training rows predicts as its parent does. Numbers, logicals
#' and ordered factors are cut in two where the gain is greatest for the rows
#' that have them. Among ties the earliest variable and the lowest cut win.
#'
#' @section Criteria:
#' | `criterion` | The best split has the greatest |
#' | --- | --- |
#' | `"gain"` | fall in entropy, in bits |
#' | `"gain_ratio"` | gain, divided by the entropy of the branches' sizes |
#' | `"gini"` | fall in the Gini index |
#' | `"accuracy"` | fall in the share of rows outside the majority |
#' | `"chisq"` | chi-square statistic of branches against classes |
#' | `"variance"` | fall in variance; the only one for a numeric response |
#'
#' Other usual names work too: `"entropy"` or `"information"` for the gain, `"misclassification"`
#' for accuracy, `"chi_square"`, and `"squared_error"` or `"mse"` for the variance.
#'
#' [split_scores()] computes them, and [growth_steps()] shows them at each node.
#'
#' @section Missing values:
#' A row that lacks a node's variable goes down every branch, with its weight
#' divided as that of the other rows is. Its prediction is the weighted mean of
#' the leaves that it reaches. [stump()] and [chaid()] instead give missing
#' values a branch, if the node had any in training.
#'
#' When most values are missing, a deep node holds tiny fractions of very many
#' rows. So in [id3()], [random_tree()] and [reptree()], if a node's rows are on
#' average less than a sixteenth present, those below a sixteenth take no part in
#' choosing the splits below it, and do not count in `n` there. Their weight is
#' shared among the leaves below as if they lacked every variable. [c45()] follows
#' every fraction, as J48 does.
#'
#' @section Weights and counts:
#' With `counts`, the tree is that of the table written out, in which a row of
#' count 3 appears three times.
#'
#' `weights` say how much each row matters beside the others, so multiplying them
#' all by a constant changes nothing. They count in the scores and the
#' predictions, and are shown scaled to average 1. `minsplit` and `minbucket`
#' count rows, whatever their weights. Unequal weights hold less evidence than
#' as many equal ones. The tests of [chaid()], and the pruning and the charge for
#' cuts of [c45()], therefore take a group of rows to have Kish's effective size,
#' `sum(w)^2 / sum(w^2)`.
#'
#' Weights that are whole numbers might be meant as counts. Where that could give
#' another tree they are an error, which shows how to write each meaning. That is
#' always so in [c45()], [chaid()] and [relevance_tree()]. In the others it is so
#' if `minbucket` is above 1 or `minsplit` above 2, if rows are held out or drawn
#' for a window, or if missing values are spread.
#'
#' @section Value:
#' A list of class `coppice_tree`. See [predict.coppice_tree()],
#' [print.coppice_tree()] and [tree_nodes()].
#' @name multiway-trees
NULL
