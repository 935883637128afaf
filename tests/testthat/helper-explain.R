# A simulated table with numbers, factors and missing values. `y` depends on
# `a`, `b` and `g`; `twin` follows `a`, and `noise` nothing.
table_to_explain <- function(n = 200L, classes = 0L, missing = 0.1, seed = 1L) {
  withr::local_seed(seed)
  table <- data.frame(
    a = stats::runif(n), b = sample(6L, n, TRUE),
    g = factor(sample(letters[1:4], n, TRUE)), noise = stats::rnorm(n)
  )
  table$twin <- table$a + stats::rnorm(n, sd = 0.15)
  y <- 6 * table$a + table$b * (table$g %in% c("a", "c")) / 2 +
    stats::rnorm(n, sd = 0.3)
  table[] <- lapply(table, function(x) {
    replace(x, stats::runif(n) < missing, NA)
  })
  table$y <- if (classes > 0L) cut(y, classes, LETTERS[seq_len(classes)]) else y
  table
}

small_forest <- function(data, ..., ntree = 10L) {
  withr::with_seed(1, random_forest(y ~ ., data, ntree = ntree, ...,
                                    keep_data = TRUE))
}

# The expected outputs of a tree for one encoded row, if only the predictors
# `known` are. `outputs` has a row for each node.
expected_outputs <- function(nodes, schema, row, known, outputs) {
  first_split <- first_rows(nodes$n_splits)
  first_cut <- first_rows(nodes$n_cuts)
  first_bin <- first_rows(bin_counts(nodes, schema))
  branch_of <- function(split) {
    x <- row[nodes$variable[split]]
    cuts <- nodes$cuts[first_cut[split] - 1L + seq_len(nodes$n_cuts[split])]
    bin <- if (length(cuts) > 0L) sum(cuts <= x) + 1L else x
    if (is.na(x)) 0L else nodes$branches[first_bin[split] - 1L + bin]
  }
  visit <- function(node) {
    children <- which(nodes$parent == node)
    if (length(children) == 0L) {
      return(outputs[node, ])
    }
    splits <- first_split[node] - 1L + seq_len(nodes$n_splits[node])
    branches <- c(vapply(splits, branch_of, 0), nodes$default_branch[node])
    placing <- which(branches > 0)[1L]
    player <- nodes$variable[splits[if (placing %in% seq_along(splits)) placing else 1L]]
    if (player %in% known && !is.na(placing)) {
      return(visit(children[branches[placing]]))
    }
    if (player %in% known && !isTRUE(nodes$spreads)) {
      return(outputs[node, ])
    }
    weights <- nodes$weight[children]
    below <- do.call(rbind, lapply(children, visit))
    stopped <- max(0, nodes$weight[node] - sum(weights))
    (colSums(weights * below) + stopped * outputs[node, ]) /
      (sum(weights) + stopped)
  }
  visit(1L)
}

# Shapley values by their definition: a row for each player of game(known).
shapley_values <- function(game, n_players) {
  sets <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), n_players)))
  worth <- do.call(rbind, apply(sets, 1L, \(set) game(which(set)),
                                simplify = FALSE))
  do.call(rbind, lapply(seq_len(n_players), function(j) {
    without <- which(!sets[, j])
    sizes <- rowSums(sets[without, , drop = FALSE])
    gains <- worth[without + 2^(j - 1), , drop = FALSE] -
      worth[without, , drop = FALSE]
    colSums(gains / (n_players * choose(n_players - 1, sizes)))
  }))
}

# Calls explain() on copies of a model with one part spoilt. Each may succeed or
# raise an error, but R must live. Returns the share of errors.
share_refused <- function(fit, explain) {
  mean(vapply(damaged_copies(fit), function(copy) {
    inherits(try(suppressWarnings(explain(copy)), silent = TRUE), "try-error")
  }, NA))
}
