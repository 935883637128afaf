# Simulated: every kind of predictor, with `missing` of each one's values gone.
# `y` has three classes, or with `classes = FALSE` is a number.
multiway_table <- function(n, seed, missing = 0, classes = TRUE) {
  withr::with_seed(seed, {
    table <- data.frame(
      a = stats::rnorm(n), b = sample(8L, n, TRUE),
      g = factor(sample(letters[1:5], n, TRUE)),
      h = factor(sample(c("u", "v", "w"), n, TRUE)),
      o = ordered(sample(5L, n, TRUE))
    )
    y <- table$a + (table$g %in% c("b", "e")) + (table$o > 2) - table$b / 6 +
      (table$h == "u") / 2 + stats::rnorm(n) / 2
    table[] <- lapply(table, function(x) replace(x, sample(n, n * missing), NA))
    table$y <- if (classes) cut(y, c(-Inf, -0.2, 1, Inf), LETTERS[1:3]) else y
    table
  })
}

# The variables that a tree splits on, depth first.
split_variables <- function(fit) {
  nodes <- tree_nodes(fit)
  nodes$variable[!nodes$is_leaf]
}

# "condition: prediction (rows)" for each leaf that has rows.
leaf_lines <- function(fit) {
  nodes <- tree_nodes(fit)
  nodes <- nodes[nodes$is_leaf & nodes$n > 0L, ]
  paste0(nodes$condition, ": ", nodes$prediction, " (", nodes$n, ")")
}

# A tree's splits and predictions, without its numbering or its counts.
tree_shape <- function(fit) {
  tree_nodes(fit)[c("depth", "variable", "condition", "prediction")]
}

entropy_bits <- function(counts) {
  shares <- counts[counts > 0] / sum(counts)
  -sum(shares * log2(shares))
}

# What a criterion makes of a table of branches by classes, from its definition.
score_by_hand <- function(counts, criterion) {
  counts <- counts[rowSums(counts) > 0, colSums(counts) > 0, drop = FALSE]
  if (min(dim(counts)) < 2L) {
    return(0)
  }
  fall <- function(impurity) {
    impurity(colSums(counts)) -
      stats::weighted.mean(apply(counts, 1L, impurity), rowSums(counts))
  }
  switch(criterion,
    gain = fall(entropy_bits),
    gain_ratio = fall(entropy_bits) / entropy_bits(rowSums(counts)),
    gini = fall(function(x) 1 - sum(proportions(x)^2)),
    accuracy = fall(function(x) 1 - max(proportions(x))),
    chisq = unname(pearson_test(counts)$statistic)
  )
}

pearson_test <- function(counts) {
  suppressWarnings(stats::chisq.test(counts, correct = FALSE))
}

class_criteria <- c("gain", "gain_ratio", "gini", "accuracy", "chisq")
