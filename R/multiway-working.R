# The candidate splits at a tree's nodes, worked out again from its data.

# The impurities that are worked out here are those of classes and of numbers.
has_plain_scores <- function(fit) fit$schema$outcome %in% c("classes", "numbers")

# A tree's training rows, with the `y` and the weights that its splits were scored on. Any other
# outcome gets zeros.
scored_rows <- function(fit, data, caller) {
  rows <- model_rows(fit, data, caller, in_order = TRUE)
  if (!has_plain_scores(fit)) {
    rows$y <- numeric(rows$table$n_rows)
  } else if (!is.null(rows$offset)) {
    rows$y <- rows$y - as.double(rows$offset)
  }
  rows
}

# A tree that is only a root.
root_nodes <- function(rows) summarise_nodes(pack_nodes(list(leaf_node())), rows)

# A multiway node table from a tree in the form that new_node_table() takes.
summarise_nodes <- function(tree, rows) {
  nodes <- as_multiway_nodes(new_node_table(tree))
  summaries <- cpp_summarise(nodes, multiway_input(rows), core_response(rows$y),
                             new_execution(1L, "Counting"))
  with_summaries(nodes, summaries, levels(rows$y))
}

node_rows <- function(nodes, at, rows, least_fraction = 0) {
  cpp_node_rows(nodes, list(nodes = at, least_fraction = least_fraction), multiway_input(rows),
                core_response(rows$y), new_execution(1L, "Routing"))
}

# The splits in the running at the rows `at` of the node table, as the core has
# them. `given` is a node table of splits to be scored along with those found.
find_candidates <- function(nodes, at, rows, settings, given = nodes,
                            searches = TRUE) {
  if (is.null(given$takes_missing)) given$default_branch[] <- 0L
  given$inclusive <- as.integer(given$inclusive %||% (0L * given$variable))
  given$margin <- as.double(given$margin)
  settings <- core_settings(settings)
  wanted <- list(nodes = at, given = given, searches = searches,
                 least_fraction = settings$least_fraction)
  rows <- without_idle_rows(rows)
  found <- cpp_working(nodes, wanted, multiway_input(rows), core_response(rows$y), settings,
                       new_execution(NULL, "Scoring splits"))
  reachable <- reachable_levels(nodes, found$node, found$splits$variable, rows$schema)
  c(found, list(reachable = reachable))
}

# Each predictor's own split, with no limit on its branches' sizes.
offered_splits <- function(nodes, at, rows, criterion) {
  bare <- nodes
  bare$n_splits[] <- 0L
  find_candidates(nodes, at, rows, multiway_settings(criterion, minbucket = 0),
                  given = bare)
}

# Data frames of the `candidates` and their `branches`. The core's scores are sums over the rows,
# with natural logarithms. Here they are for one row and in bits, as textbooks give them.
tabulate_candidates <- function(found, rows, criterion) {
  scores <- found$scores
  owner <- rep(seq_along(found$node), scores$n_branches)
  conditions <- candidate_conditions(found, rows$schema)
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
    variable = rows$schema$names[found$splits$variable],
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
  if (is.factor(rows$y)) {
    branches$weight <- rowSums(cells)
    branches$counts <- `colnames<-`(cells, levels(rows$y))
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
  branch_rows <- which(is_branch)
  reachable <- rep(found$reachable, sizes)
  for (i in which(lengths(reachable) > 0L)) {
    row <- branch_rows[i]
    both <- intersect(conditions$levels[[row]], reachable[[i]])
    if (length(both) > 0L) conditions$levels[[row]] <- both
  }
  full <- format_conditions(conditions, schema)[is_branch]
  schema$names[] <- "x"
  short <- format_conditions(conditions, schema)[is_branch]
  list(full = full, short = sub("^x (= |in |is )?", "", short))
}
