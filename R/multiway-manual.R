#' A tree whose splits you give
#'
#' Builds a tree from splits that you choose yourself, so that you can redraw a published tree or
#' try an idea. `manual_tree()` starts from a root, which is node 1, and makes your `splits` in
#' order. `split_node()` makes one more. New nodes take the next numbers, so the root's first two
#' children are 2 and 3. [split_scores()] shows what each predictor offers at a node.
#'
#' A split is one of these:
#'
#' | Split | Children |
#' | --- | --- |
#' | `~ x <= 2.5`, or with `<`, `>`, `>=` | the rows for which it holds, then the rest |
#' | `~ g == "a"`, `~ g %in% c("a", "b")` | likewise |
#' | `~ x + 2 * z <= 5`, `~ x > 1 & g == "a"` | likewise |
#' | `~ g` | a child for each level |
#' | `~ x` | the two sides of the cut with the most gain |
#' | a method, such as `c45` | the subtree that it grows on the node's rows |
#' | `NULL` | none: the node becomes a leaf |
#'
#' A test of several variables becomes one more predictor, such as `I(x + 2 * z)`, which any method
#' that finishes the tree may use too. `split_node()` cannot add one, so give it in `splits`, or as
#' a term of the formula.
#'
#' Whatever lay below the node is replaced. To give a method other settings, wrap
#' it: `function(...) c45(..., minbucket = 10)`. It gets the node's `weights`,
#' and its `counts` if the tree has any. Only its primary splits are taken, and
#' missing values are spread as in [multiway-trees].
#'
#' @inheritParams c45
#' @param splits A list of splits, each named with its node's number, or with
#'   `rest` for all the leaves that have not been split or finished.
#' @param finish A method for the `rest`, after the splits are made.
#' @param fit A tree from `manual_tree()`.
#' @param node A node's number in [tree_nodes()].
#' @param split A split: see Details.
#' @param data A data frame or matrix: see [coppice-input]. For `split_node()`,
#'   what `fit` was fitted on, and by default that in its call.
#' @return A tree: see [multiway-trees].
#' @examples
#' # The published hurricane tree, on storms simulated to agree with it.
#' manual_tree(CLASS ~ ., hurricanes_sim, splits = list(
#'   "1" = ~ LATHUR <= 23.5, "3" = ~ LATDEPR <= 19.85, "4" = ~ LATDEPR <= 17.35
#' ))
#'
#' fit <- manual_tree(play ~ ., weather)
#' fit <- split_node(fit, 1, ~ humidity)
#' split_scores(fit, node = 2)
#' split_node(fit, 2, id3)
#' @export
manual_tree <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                        counts = NULL, splits = list(), finish = NULL) {
  check_dots_empty(...)
  if (!is.list(splits) ||
        sum(grepl("^([0-9]+|rest)$", names(splits))) < length(splits)) {
    abort_argument("splits", "must be a list named with node numbers, such as ",
                   "`list(\"1\" = ~ x <= 2)`.")
  }
  if (!is.null(finish) && !is_method(finish)) {
    abort_argument("finish", "must be a method, such as `c45`.")
  }
  request <- new_request("manual_tree", match.call())
  request$formula <- with_joint_terms(request$formula, splits)
  rows <- read_multiway_rows(request)
  tree <- list(nodes = root_nodes(rows), growth = list(stop = "manual"))
  # print() shows this whenever the tree is only a root.
  tree$growth$advice <- "`split_node()` makes the split that you give it."
  tree$ambiguity <- rows$ambiguity
  splits <- c(splits, rest = finish)
  for (i in seq_along(splits)) {
    at <- if (names(splits)[i] == "rest") {
      which(tree$growth$stop == "manual" & tree$nodes$n_splits == 0L)
    } else {
      find_node(as.double(names(splits)[i]), tree$nodes)
    }
    tree <- apply_split(tree, at, splits[[i]], rows)
  }
  tree$settings <- multiway_settings(check_criterion(NULL, rows$y),
                                     minbucket = 0)
  new_tree_model(tree, rows, request, c("coppice_manual_tree", "coppice_multiway"),
                 "Manual tree", new_execution(NULL, "Routing"))
}

#' @rdname manual_tree
#' @export
split_node <- function(fit, node, split, data = NULL) {
  fit <- check_model(fit, "coppice_manual_tree", "a tree from `manual_tree()`")
  at <- find_node(node, node_table(fit))
  rows <- scored_rows(fit, data, parent.frame())
  rows$ambiguity <- fit[["ambiguity"]]
  fit <- apply_split(fit, at, split, rows)
  # The settings and the call gain the split too, so that a refit or update() makes it again.
  settings <- fit$origin$settings
  fit$origin$settings <- portable_settings(list(splits = c(
    settings$splits, rest = settings$finish, stats::setNames(list(split), node)
  )), rows)
  fit$origin$settings$na.action <- settings$na.action
  step <- if (is.function(split)) substitute(split) else split
  if (is.language(step)) attributes(step) <- NULL
  steps <- c(rest = fit$call$finish, stats::setNames(list(step), node))
  steps <- as.call(c(quote(list), steps))
  fit$call$splits <- if (is.null(fit$call$splits)) steps else
    call("c", fit$call$splits, steps)
  fit$call$finish <- NULL
  keep_training(fit, rows, new_execution(NULL, "Routing"))
}

# `tree` has `nodes` and `growth`, and `at` is rows of its node table.
apply_split <- function(tree, at, split, rows) {
  nodes <- tree$nodes
  subtrees <- if (is.null(split)) {
    rep(list(list(leaf_node())), length(at))
  } else if (is_method(split)) {
    grow_subtrees(nodes, at, split, rows)
  } else {
    lapply(at, function(one) stump_nodes(read_split(split, nodes, one, rows)))
  }
  edited <- replace_subtrees(nodes, tree$growth$stop, rows$schema, at, subtrees)
  tree$nodes <- summarise_nodes(edited, rows)
  tree$nodes$id <- edited$id
  tree$growth$stop <- replace(edited$stop, tree$nodes$n == 0L, "empty")
  tree
}

is_method <- function(x) is.function(x) && any(c("weights", "...") %in% names(formals(x)))

grow_subtrees <- function(nodes, at, method, rows) {
  schema <- rows$schema
  response <- utils::tail(make.unique(c(schema$names, "y")), 1L)
  formula <- stats::as.formula(call("~", as.name(response), quote(.)), baseenv())
  members <- node_rows(nodes, at, rows)
  input <- multiway_input(rows)
  if (!is.null(rows$counts) && !any(c("counts", "...") %in% names(formals(method)))) {
    abort_argument("split", "must be a method that takes `counts`, since the tree has them.")
  }
  lapply(split(seq_along(members$row), factor(members$node, at)), function(own) {
    if (length(own) == 0L) {
      return(list(leaf_node()))
    }
    own <- own[order(members$row[own])]
    row <- members$row[own]
    weights <- members$weight[own] / row_counts(rows)[row]
    data <- node_data(rows, row, weights / (input$relative[row] %||% 1), response)
    arguments <- list(formula, data, weights = weights)
    arguments$counts <- rows$counts[row]
    fit <- allowing_copies(do.call(method, arguments))
    if (!inherits(fit, "coppice_tree") ||
          !identical(fit$schema[c("names", "levels")],
                     schema[c("names", "levels")])) {
      abort_argument("split", "must be a method that gives a single tree on ",
                     "the predictors that it is handed.")
    }
    grown <- node_table(fit)
    unpack_nodes(grown, schema, stop_reasons(fit, grown))
  })
}

# The table that a method gets for a node. Its `weights` are the rows' relative weights times the
# `fractions` of them that reach the node. The multiway trees must tell the two apart, and so find
# the fractions in an attribute: see read_multiway_rows().
node_data <- function(rows, row, fractions, response) {
  columns <- table_rows(rows$table, row)$columns
  columns[[response]] <- rows$y[row]
  structure(new_data_frame(columns),
            coppice_node = list(fractions = fractions, ambiguity = rows$ambiguity))
}

comparisons <- c("<", "<=", ">", ">=", "==", "%in%")

is_split_formula <- function(split) inherits(split, "formula") && length(split) == 2L

# A test of several variables, rewritten as a comparison of one term. Any other gives NULL.
joint_test <- function(split) {
  test <- if (is_split_formula(split)) split[[2L]]
  operator <- if (is.call(test) && length(test) == 3L) term_label(test[[1L]]) else ""
  if (operator %in% c("&", "|")) {
    call("==", call("I", test), TRUE)
  } else if (operator %in% comparisons && length(all.vars(test[[2L]])) > 1L) {
    if (!is_call_to(test[[2L]], "I")) test[[2L]] <- call("I", test[[2L]])
    test
  }
}

# The rows of a refit take the place of the formula, and have these terms already.
with_joint_terms <- function(formula, splits) {
  if (inherits(formula, "formula") && length(formula) == 3L) {
    for (test in Filter(length, lapply(splits, joint_test))) {
      # The formula may have the term without I(), as in `y ~ log(a / b)`.
      written <- labels(stats::terms(formula, allowDotAsName = TRUE))
      if (!term_label(test[[2L]][[2L]]) %in% written) {
        formula[[3L]] <- call("+", formula[[3L]], test[[2L]])
      }
    }
  }
  formula
}

read_split <- function(formula, nodes, at, rows) {
  if (!is_split_formula(formula)) {
    abort_argument("split", "must be a formula such as `~ x <= 2`, a method ",
                   "or NULL.")
  }
  joint <- joint_test(formula)
  is_joint <- !is.null(joint) && term_label(joint[[2L]]) %in% rows$schema$names
  term <- if (is_joint) joint else formula[[2L]]
  is_test <- !term_label(term) %in% rows$schema$names && length(term) == 3L &&
    term_label(term[[1L]]) %in% comparisons
  name <- term_label(if (is_test) term[[2L]] else term)
  variable <- match(name, rows$schema$names)
  if (is.na(variable)) {
    abort_argument("split", "names `", name, "`, which is not a predictor.")
  }
  if (!is_test) {
    return(natural_split(variable, nodes, at, rows))
  }
  value <- evaluate_in(term[[3L]], NULL, environment(formula))
  read <- if (rows$schema$types[variable] %in% c("factor", "ordered")) {
    read_level_test
  } else {
    read_cut_test
  }
  read(variable, term_label(term[[1L]]), value, rows$schema)
}

natural_split <- function(variable, nodes, at, rows) {
  schema <- rows$schema
  levels <- schema$levels[[variable]]
  if (length(levels) > 1L) {
    return(level_split(variable, seq_along(levels)))
  }
  found <- offered_splits(nodes, at, rows, check_criterion(NULL, rows$y))
  offered <- match(variable, found$splits$variable)
  if (is.na(offered)) {
    abort_argument("split", "names `", schema$names[variable], "`, which ",
                   "cannot divide the rows of node ", nodes$id[at], ".")
  }
  unpack_splits(found$splits, schema)[[offered]]
}

read_level_test <- function(variable, test, value, schema) {
  name <- schema$names[variable]
  levels <- schema$levels[[variable]]
  codes <- match(as.character(value), levels)
  if (anyNA(codes)) {
    abort_argument("split", "has ", enumerate(value[is.na(codes)], "\""),
                   ", not a level of `", name, "`.")
  }
  if (test != "%in%" && length(codes) != 1L ||
        !test %in% c("==", "%in%") && schema$types[variable] != "ordered") {
    abort_argument("split", "must test the factor `", name, "` with `==` and ",
                   "one level, or with `%in%`.")
  }
  holds <- match.fun(test)(seq_along(levels), codes)
  if (all(holds) || !any(holds)) {
    abort_argument("split", "puts every level of `", name, "` on one side.")
  }
  level_split(variable, 2L - holds)
}

read_cut_test <- function(variable, test, value, schema) {
  if (schema$types[variable] == "logical" && test == "==" &&
        (isTRUE(value) || isFALSE(value))) {
    return(cut_split(variable, 0.5, branches = if (value) 2:1 else 1:2))
  }
  if (test %in% c("==", "%in%") || length(value) != 1L || is.na(value)) {
    abort_argument("split", "must compare `", schema$names[variable],
                   "` with one value, by `<`, `<=`, `>` or `>=`.")
  }
  # The value is read as a new row would be, so that dates and units convert.
  own <- predictor_schema(schema, variable)
  column <- stats::setNames(list(value), own$names)
  value <- as.double(unclass(conform_columns(column, own)[[1L]]))
  inclusive <- test %in% c("<=", ">")
  cut_split(variable, if (inclusive) cpp_adjacent(value, TRUE) else value,
            inclusive, if (startsWith(test, "<")) 1:2 else 2:1)
}
