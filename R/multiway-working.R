# The candidate splits at a tree's nodes, worked out again from its data.

# The training rows of a fit, with their response as `y`.
reread_training <- function(fit, data, caller) {
  input <- reread_input(fit, data, caller)
  parts <- c("names", "types", "levels")
  is_same <- identical(input$schema[parts], fit$schema[parts])
  if (is_same) {
    input$y <- if (!is.null(fit$schema$classes)) {
      class_response(input)
    } else if (is_rate_tree(fit)) {
      numeric(input$table$n_rows)
    } else {
      number_response(input) - as.double(input$offset %||% 0)
    }
    is_same <- identical(levels(input$y), fit$schema$classes) &&
      has_training_rows(fit, input)
  }
  if (!is_same) abort_other_data()
  if (inherits(fit, "coppice_multiway")) with_row_weights(input) else input
}

# Whether the rows end where the training rows did, with the same response.
has_training_rows <- function(fit, input) {
  kept <- fit[["training"]] %||% list(ends = fit[["where"]], y = fit[["y"]])
  agrees <- function(old, new) is.null(old) || isTRUE(all(old == new))
  ends <- cpp_route(node_table(fit), input$table, new_execution(NULL, "Routing"))
  agrees(kept$ends, ends) &&
    (is_rate_tree(fit) || agrees(kept$y, unclass(input$y)))
}

# A tree that is only a root.
root_nodes <- function(input) {
  no_splits <- list(variable = integer(), n_cuts = integer(), margin = numeric(),
                    inclusive = logical(), cuts = numeric(),
                    branches = integer())
  summarise_nodes(list(n_children = 0L, n_splits = 0L, default_branch = 0L,
                       splits = no_splits), input)
}

# A multiway node table from a tree in the form that new_node_table() takes.
summarise_nodes <- function(tree, input) {
  nodes <- as_multiway_nodes(new_node_table(tree))
  summaries <- cpp_summarise(nodes, input, core_response(input$y),
                             new_execution(1L, "Counting"))
  with_summaries(nodes, summaries, levels(input$y))
}

node_rows <- function(nodes, at, input) {
  cpp_node_rows(nodes, list(nodes = at), input, core_response(input$y),
                new_execution(1L, "Routing"))
}

# The splits in the running at the rows `at` of the node table, as the core has
# them. `given` is a node table of splits to be scored along with those found.
find_candidates <- function(nodes, at, input, settings, given = nodes,
                            searches = TRUE) {
  if (is.null(given$takes_missing)) given$default_branch[] <- 0L
  given$inclusive <- as.integer(given$inclusive %||% (0L * given$variable))
  given$margin <- as.double(given$margin)
  cpp_working(nodes, list(nodes = at, given = given, searches = searches),
              input, core_response(input$y), core_settings(settings),
              new_execution(NULL, "Scoring splits"))
}

# Each predictor's own split, with no limit on its branches' sizes.
offered_splits <- function(nodes, at, input, criterion) {
  bare <- nodes
  bare$n_splits[] <- 0L
  find_candidates(nodes, at, input, multiway_settings(criterion, minbucket = 0),
                  given = bare)
}

# Data frames of the `candidates` and their `branches`, in a student's units.
tabulate_candidates <- function(found, input, criterion) {
  scores <- found$scores
  owner <- rep(seq_along(found$node), scores$n_branches)
  conditions <- candidate_conditions(found, input$schema)
  total <- scores$weight + scores$left_out
  unit <- if (criterion_measures[criterion] == "entropy") 1 / log(2) else 1
  is_chisq <- criterion == "chisq"
  per_row <- function(x, weight) {
    if (is_chisq) x else ifelse(weight > 0, without_noise(x * unit, weight), 0)
  }
  without_noise <- function(x, weight) {
    if (criterion == "variance") x / weight else round(x / weight, 14L) + 0
  }
  candidates <- list(
    variable = input$schema$names[found$splits$variable],
    impurity = per_row(pmax(scores$before - scores$gain, 0), scores$weight),
    gain = per_row(pmax(scores$gain, 0), total),
    split_info = scores$split_info / log(2) / total,
    penalty = per_row(scores$penalty, total),
    before = per_row(scores$before, scores$weight),
    known = scores$weight / total,
    split = vapply(split(conditions$short, owner), paste, "", collapse = " | ",
                   USE.NAMES = FALSE)
  )
  if (is_chisq) candidates$impurity[] <- candidates$before[] <- NA
  candidates$gain_ratio <- ifelse(
    candidates$split_info > 0,
    (candidates$gain - candidates$penalty) / candidates$split_info, 0
  )

  cells <- found$branches$cells
  branches <- list(candidate = owner, condition = conditions$full)
  if (is.factor(input$y)) {
    branches$weight <- rowSums(cells)
    branches$counts <- `colnames<-`(cells, levels(input$y))
  } else {
    branches$weight <- cells[, 1L]
    branches$mean <- scores$origin[owner] + cells[, 2L] / cells[, 1L]
  }
  branches$impurity <- per_row(abs(found$branches$impurity), branches$weight)
  list(candidates = new_data_frame(candidates),
       branches = new_data_frame(branches))
}

# The condition of each branch of each candidate, with its variable's name and
# without. The candidates are hung as stumps from one root that has no split.
candidate_conditions <- function(found, schema) {
  sizes <- found$scores$n_branches
  is_stump <- sequence(sizes + 1L) == 1L
  at_stumps <- function(x) c(0L, replace(integer(length(is_stump)), is_stump, x))
  n_children <- replace(at_stumps(sizes), 1L, length(sizes))
  nodes <- as_multiway_nodes(new_node_table(list(
    n_children = n_children, n_splits = at_stumps(1L),
    default_branch = at_stumps(found$scores$default_branch),
    splits = found$splits
  )))
  conditions <- branch_conditions(nodes, schema)
  is_branch <- nodes$depth == 2L
  full <- format_conditions(conditions, schema)[is_branch]
  schema$names[] <- "x"
  short <- format_conditions(conditions, schema)[is_branch]
  list(full = full, short = sub("^x (= |in |is )?", "", short))
}
