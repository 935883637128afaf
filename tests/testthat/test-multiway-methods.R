# ID3 on factors, as Patera's section 4.4 has it. Gives the variables that it
# splits on, depth first. Rows that lack a variable are shared among its branches,
# and tiny fractions are left out where they abound.
id3_by_hand <- function(table, criterion, weights = rep(1, nrow(table))) {
  if (length(unique(table$y)) < 2L || sum(weights) < 2 - 1e-6) {
    return(NULL)
  }
  by_class <- function(x) {
    tapply(weights, list(addNA(x), table$y), sum, default = 0)
  }
  merits <- vapply(table[names(table) != "y"], function(x) {
    counts <- by_class(x)
    known <- counts[-nrow(counts), ]
    if (sum(rowSums(known) > 1 - 1e-6) < 2L) {
      return(-1)
    }
    shares <- proportions(rowSums(known))
    score_by_hand(known + outer(shares, counts[nrow(counts), ]), criterion)
  }, 0)
  if (max(merits) < -1e-9) {
    return(NULL)
  }
  best <- names(merits)[merits > max(merits) - 1e-9][1L]
  x <- table[[best]]
  shares <- proportions(tapply(weights, x, sum, default = 0))
  c(best, unlist(lapply(levels(x), function(level) {
    own <- weights * ifelse(is.na(x), shares[[level]], x == level)
    is_kept <- own > 0
    if (anyNA(x) && any(is_kept) && mean(own[is_kept]) < least_fraction - 1e-10) {
      is_kept <- own > least_fraction - 1e-10
    }
    id3_by_hand(table[is_kept, ], criterion, own[is_kept])
  })))
}

test_that("id3() follows each criterion, with and without missing values", {
  for (missing in c(0, 0.15, 0.5)) {
    table <- multiway_table(120L, 1, missing)[-1L]
    table[] <- lapply(table, factor, ordered = FALSE)
    for (criterion in class_criteria) {
      expect_identical(split_variables(id3(y ~ ., table, criterion = criterion)),
                       id3_by_hand(table, criterion))
    }
  }
})

test_that("id3() goes on where no variable gains anything alone", {
  for (values in list(c("0", "1"), c(0, 1), c(FALSE, TRUE))) {
    table <- expand.grid(constant = values[1L], a = values, b = values)
    table$y <- factor(table$a != table$b)
    fit <- id3(y ~ ., table)
    expect_identical(split_variables(fit), c("a", "b", "b"))
    expect_identical(fitted(fit), table$y)
    steps <- growth_steps(fit, table)
    expect_true(all(steps$candidates$eligible))
    expect_length(grep("No split gains anything", utils::capture.output(steps)), 1L)
  }
})

test_that("with most values missing, a level of the tree holds each row only a few times", {
  table <- multiway_table(1000L, 13, missing = 0.6)
  for (method in list(id3, random_tree, function(...) reptree(..., prune = FALSE))) {
    fit <- withr::with_seed(1, method(y ~ ., table))
    grown <- growth_steps(fit, table)$nodes
    expect_lte(max(tapply(grown$n, grown$depth, sum)), 1000 / least_fraction)
    # The leaves still hold all of every row.
    is_leaf <- fit$nodes$n_splits == 0L
    expect_equal(colSums(fit$nodes$counts[is_leaf, ]), as.vector(table(table$y)))
  }
  table <- multiway_table(500L, 13, missing = 0.6, classes = FALSE)
  leaves <- tree_rules(withr::with_seed(1, random_tree(y ~ ., table)))
  expect_equal(sum(leaves$support * (leaves$prediction^2 + leaves$rmse^2), na.rm = TRUE),
               mean(table$y^2))
})

test_that("reptree() prunes noise with many missing values to a few leaves", {
  withr::local_seed(14)
  table <- multiway_table(2000L, 14, missing = 0.6)
  table$y <- factor(stats::runif(2000L) < 0.2)
  expect_lt(summary(reptree(y ~ ., table))$n_leaves, 20L)
})

test_that("id3() cuts numbers until its leaves are pure", {
  table <- multiway_table(300L, 2)
  expect_identical(fitted(id3(y ~ a + b, table)), table$y)
  expect_identical(tree_nodes(id3(Species ~ ., iris))$condition[2L],
                   "Petal.Length < 2.45")
})

test_that("a row that lacks a variable is spread over its branches", {
  day <- data.frame(outlook = NA, temperature = "hot", humidity = "high",
                    windy = "no")
  # It is "no" only if sunny, as five days in fourteen are.
  expect_equal(c(predict(id3(play ~ ., weather), day, type = "prob")),
               c(5, 9) / 14)
})

test_that("a window grows until the tree fits every row", {
  withr::local_seed(3)
  table <- multiway_table(3000L, 3)[c("b", "g", "h")]
  table$y <- factor(table$g == "a" | table$h == "u" & table$b > 4)
  fit <- id3(y ~ ., table, window = 20)
  expect_identical(fitted(fit), table$y)
  expect_identical(tree_nodes(fit)$n[1L], 3000L)
  steps <- growth_steps(fit)
  window <- steps$rows$row[steps$rows$node == 1L]
  expect_lt(length(window), 300L)
  expect_identical(split_variables(id3(y ~ ., table[window, ])),
                   split_variables(fit))
})

test_that("weights that sum to 1 still let a tree grow", {
  expect_identical(tree_shape(c45(Species ~ ., iris, weights = rep(1 / 150, 150))),
                   tree_shape(c45(Species ~ ., iris)))
})

test_that("every way of scanning, and any order of rows, gives one tree", {
  table <- multiway_table(1500L, 5)
  table$c <- round(table$a + table$b, 3L)
  for (method in list(c45, id3)) {
    expected <- tree_nodes(method(y ~ ., table))
    expect_identical(tree_nodes(method(y ~ ., table[1500:1, ])), expected)
    for (way in c("table", "sort", "bound")) {
      expect_identical(tree_nodes(with_scan_way(way, method(y ~ ., table))), expected)
    }
  }
})

test_that("threads share large nodes and small subtrees, and change nothing", {
  table <- multiway_table(15000L, 6, missing = 0.01)
  for (method in list(c45, id3)) {
    expect_identical(method(y ~ ., table, maxdepth = 7, threads = 2)$nodes,
                     method(y ~ ., table, maxdepth = 7, threads = 1)$nodes)
  }
})

test_that("C4.5 charges for the cuts that it chose among", {
  table <- multiway_table(400L, 7)
  table$few_ties <- round(table$a, 3L)
  root <- subset(growth_steps(c45(y ~ ., table))$candidates, node == 1L)
  for (name in c("a", "b", "o", "few_ties")) {
    below <- cumsum(table(table[[name]]))
    n_cuts <- sum(pmin(below, 400 - below) >= 0.1 * 400 / 3)
    expect_equal(root$penalty[root$variable == name], log2(n_cuts) / 400)
  }
})

test_that("the limits on size hold", {
  table <- multiway_table(400L, 8)[c("a", "b", "y")]
  for (method in list(id3, c45, random_tree, function(...) reptree(..., prune = FALSE))) {
    withr::local_seed(1)
    expect_identical(max(tree_nodes(method(y ~ ., table, maxdepth = 2))$depth), 2L)
    expect_gte(min(tree_nodes(method(y ~ ., table, minbucket = 25))$n), 25L)
    nodes <- tree_nodes(method(y ~ ., table, minsplit = 90))
    expect_gte(min(nodes$n[!nodes$is_leaf]), 90L)
  }
})

test_that("a tree may be thousands of levels deep", {
  table <- data.frame(x = 1:2000, y = factor(1:2000 %% 2L))
  fit <- id3(y ~ x, table)
  expect_identical(summary(fit)$depth, 1999L)
  expect_identical(predict(fit, table), table$y)
})

test_that("reptree() prunes on held-out rows, and then fits them back", {
  withr::local_seed(9)
  table <- multiway_table(300L, 9, classes = FALSE)[c("a", "b", "y")]
  fit <- reptree(y ~ ., table)
  expect_equal(fitted(fit), stats::ave(table$y, predict(fit, type = "node")))

  growing <- subset(growth_steps(fit)$rows, node == 1L)$row
  expect_length(growing, 200L)
  full <- reptree(y ~ ., table[growing, ], prune = FALSE)
  nodes <- tree_nodes(full)
  held_out <- table[-growing, ]
  leaf <- predict(full, held_out, type = "node")
  # The least error of any pruning of a node, and its number of leaves.
  least <- function(node) {
    below <- lapply(which(nodes$parent == node), least)
    rows <- c(which(leaf == node), unlist(lapply(below, `[[`, "rows")))
    own <- c(sum((held_out$y[rows] - nodes$prediction[node])^2), 1)
    kept <- Reduce(`+`, lapply(below, `[[`, "best")) %||% own
    list(rows = rows, best = if (kept[1L] < own[1L]) kept else own)
  }
  expect_equal(summary(fit)$n_leaves, least(1L)$best[2L])
  expect_lt(summary(fit)$n_leaves, summary(full)$n_leaves)
})

test_that("a stump gives missing values a branch", {
  fit <- stump(Temp ~ Ozone, airquality)
  side <- addNA(factor(airquality$Ozone >= 38))
  expect_equal(fitted(fit), stats::ave(airquality$Temp, side))
  expect_identical(tree_nodes(fit)$condition[4L], "Ozone is missing")
})

test_that("a stump sets the best level against the rest, by any criterion", {
  table <- multiway_table(200L, 10)
  for (criterion in setdiff(class_criteria, "gain_ratio")) {
    merit <- function(side) score_by_hand(table(side, table$y), criterion)
    fit <- stump(y ~ g, table, criterion = criterion)
    expect_equal(merit(predict(fit, type = "node")),
                 max(vapply(levels(table$g), \(x) merit(table$g == x), 0)))
  }
  expect_identical(summary(stump(y ~ g, table, binary = FALSE))$n_leaves, 5L)
})

test_that("a random tree draws mtry variables, as the seed says", {
  table <- multiway_table(200L, 11)
  grow <- function(seed, ...) withr::with_seed(seed, random_tree(y ~ ., table, ...))
  expect_identical(grow(1)$nodes, grow(1)$nodes)
  roots <- vapply(1:40, \(seed) split_variables(grow(seed, mtry = 1))[1L], "")
  expect_setequal(roots, names(table)[1:5])
  root <- subset(growth_steps(grow(2, mtry = 2), table)$candidates, node == 1L)
  expect_identical(sum(root$eligible), 2L)
  expect_identical(split_variables(grow(3, mtry = 5, maxdepth = 2)),
                   split_variables(id3(y ~ ., table, maxdepth = 2)))
})

test_that("a relevance tree follows the user's measure, and is pruned", {
  table <- multiway_table(300L, 12)
  gain <- function(counts) score_by_hand(counts, "gain")
  expect_identical(
    tree_shape(relevance_tree(y ~ g + h, table, relevance = gain)),
    tree_shape(c45(y ~ g + h, table, criterion = "gain", raise = FALSE))
  )
  by_name <- function(counts, variable) switch(variable, h = 2, g = 1, NA)
  fit <- relevance_tree(y ~ ., table, relevance = by_name, prune = FALSE)
  expect_identical(split_variables(fit), c("h", "g", "g", "g"))
  expect_lt(summary(update(fit, prune = TRUE))$n_leaves, 15L)
})

test_that("bad settings are named", {
  fails <- function(fit, name) expect_error(fit, name, class = "coppice_error")
  fails(id3(play ~ ., weather, criterion = "twoing"), "`criterion`")
  fails(id3(play ~ ., weather, window = 0), "`window`")
  for (method in list(id3, c45, adtree, lmt, nbtree)) {
    fails(method(mpg ~ ., mtcars), "needs classes")
    fails(method(hp ~ ., mtcars), "needs classes")
    fails(method(hp ~ wt, mtcars[1:8, ]), "needs classes")
    expect_identical(levels(predict(method(am ~ wt, mtcars))), c("0", "1"))
  }
  fails(c45(play ~ ., weather, confidence = 0.6), "`confidence`")
  fails(c45(play ~ ., weather, minbucket = -1), "`minbucket`")
  fails(c45(play ~ ., weather, maxdepth = NA), "`maxdepth`")
  fails(reptree(play ~ ., weather, folds = 1e10), "`folds`")
  fails(stump(mpg ~ ., mtcars, criterion = "gini"), "`criterion`")
  fails(random_tree(play ~ ., weather, mtry = 5), "`mtry`")
  fails(relevance_tree(play ~ ., weather), "`relevance`")
  fails(relevance_tree(play ~ ., weather, relevance = rowSums), "one number")
  expect_error(relevance_tree(play ~ ., weather, relevance = \(x) stop("mine")),
               "mine")
  for (method in list(id3, c45, stump, chaid)) {
    huge <- method(Species ~ ., iris, minbucket = Inf)
    expect_identical(summary(huge)$n_nodes, 1L)
  }
})
