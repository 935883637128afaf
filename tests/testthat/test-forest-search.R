# One tree that sees every row once, and tries every predictor.
whole_tree <- function(table, ...) {
  random_forest(y ~ ., table, ntree = 1, mtry = ncol(table) - 1L,
                replace = FALSE, sampsize = nrow(table), ...)
}

# For each node of a single tree, the rows of `table` that pass through it.
rows_by_node <- function(tree, table) {
  nodes <- tree_nodes(tree)
  parents <- match(nodes$parent, nodes$node)
  ends <- match(predict(tree, table, "node"), nodes$node)
  rows <- unname(split(seq_along(ends), factor(ends, seq_along(parents))))
  for (node in rev(seq_along(parents)[-1L])) {
    rows[[parents[node]]] <- c(rows[[parents[node]]], rows[[node]])
  }
  rows
}

test_that("every split of a bagged tree is the best that brute force finds", {
  cases <- expand.grid(n_classes = c(0L, 2L, 5L), missing = c(0, 0.15), is_weighted = 0:1)
  for (seed in seq_len(nrow(cases))) {
    case <- cases[seed, ]
    criterion <- if (case$n_classes == 0L) "squares" else "gini"
    # With more than two classes, the search is exact up to five levels, of which missing is one.
    n_levels <- if (case$n_classes > 2L) 4L else 6L
    table <- mixed_table(seed, 120L, case$n_classes, case$missing, n_levels)
    weights <- withr::with_seed(seed, stats::runif(120L, 0.5, 2))^case$is_weighted
    forest <- withr::with_seed(seed, random_forest(
      y ~ ., table, weights, ntree = 1, mtry = 5, nodesize = 1, maxdepth = 6
    ))
    weights <- weights * in_bag_counts(forest)[, 1L]
    table <- table[weights > 0, ]
    weights <- weights[weights > 0]

    tree <- forest_tree(forest, 1)
    nodes <- tree_nodes(tree)
    rows <- rows_by_node(tree, table)
    # A leaf above the greatest depth is checked too: no split of it may gain anything.
    gains <- vapply(which(nodes$depth < 6L), function(node) {
      own <- rows[[node]]
      best <- vapply(table[own, 1:5], best_gain, 0, table$y[own], weights[own], criterion,
                     places_missing = TRUE)
      # Nodes are listed depth first, so the next one is the first child.
      found <- if (!nodes$is_leaf[node]) {
        gain_of(own %in% rows[[node + 1L]], table$y[own], weights[own], criterion)
      }
      c(found = found %||% 0, best = max(best))
    }, c(found = 0, best = 0))
    expect_gte(max(nodes$depth), 4L)
    expect_equal(gains["found", ], gains["best", ], label = paste("The gains of seed", seed))
  }
})

test_that("every way of scanning gives one forest", {
  for (seed in 1:6) {
    n_classes <- c(0L, 2L, 9L)[seed %% 3L + 1L]
    table <- mixed_table(seed, 4000L, n_classes, missing = 0.1 * (seed > 3L))
    fits <- with_each_scan_way(random_forest(y ~ ., table, ntree = 3, mtry = 3))
    for (fit in fits[-1L]) expect_identical(fit$trees, fits[[1L]]$trees)
  }
})

test_that("the scan of words gives the forest of the common scan, at every width of vector", {
  withr::defer(cpp_limit_vectors(2L))
  cases <- expand.grid(n_classes = c(0L, 2L, 3L, 9L, 70L), missing = c(0, 0.1))
  for (seed in seq_len(nrow(cases))) {
    table <- mixed_table(seed, 5000L, cases$n_classes[seed], cases$missing[seed], 6L * seed)
    table$mostly_zero <- table$smooth^2 * (table$coarse > 0.85)
    table$rounded <- round(table$smooth, 2L)
    if (seed == 1L) table$y <- c(1e12, round(table$y[-1L], 1L))
    grow <- function() withr::with_seed(seed, random_forest(y ~ ., table, ntree = 2, mtry = 5))
    expected <- with_scan_way("sort", grow())$trees
    for (width in 0:2) {
      cpp_limit_vectors(width)
      run <- count_paths(grow())
      expect_gt(run$word, 0)
      expect_identical(run$value$trees, expected, label = paste("The trees of seed", seed))
    }
  }
})

test_that("columns of over a million values are cut halfway between neighbours in the node", {
  withr::local_seed(1)
  n <- 1200000L
  table <- data.frame(a = stats::runif(n), b = stats::rnorm(n), c = stats::rexp(n))
  table$y <- 10 * (table$a > 0.3) + 100 * (seq_len(n) <= 50000L) + stats::rnorm(n)
  table$c[1:50000] <- NA
  # So few rows lie far apart among the ranks, and the scan of words must sort them.
  grow <- function() {
    withr::with_seed(1, random_forest(y ~ ., table, ntree = 1, mtry = 3, sampsize = 3000))
  }
  fit <- grow()
  expect_identical(with_scan_way("sort", grow())$trees, fit$trees)

  bag <- table[in_bag_counts(fit)[, 1L] > 0L & !is.na(table$c), ]
  halfway <- (max(bag$a[bag$a <= 0.3]) + min(bag$a[bag$a > 0.3])) / 2
  probes <- data.frame(a = c(halfway - 1e-12, halfway, 0), b = 0, c = c(1, 1, NA))
  expect_equal(unname(round(predict(fit, probes), -1L)), c(0, 10, 100))
})

test_that("flat trees give the leaves of packed ones", {
  table <- mixed_table(1, 1000L, missing = 0.1, n_levels = 40L)
  table$smooth[1:6] <- c(Inf, -Inf, -0)
  for (columns in list(1:6, c(1:4, 6L))) {
    fit <- withr::with_seed(1, random_forest(y ~ ., table[columns], ntree = 5))
    many <- count_paths(predict(fit, table, "node"))
    few <- count_paths(lapply(split(table, rep(1:200, each = 5L)), predict,
                              object = fit, type = "node"))
    expect_gt(many$flat, 0)
    expect_identical(few$flat, 0)
    expect_identical(many$value, do.call(rbind, few$value))
  }
})

test_that("one seed gives one forest on any number of threads", {
  table <- mixed_table(1, 3000L, 3L, missing = 0.1, n_levels = 80L)
  fits <- lapply(c(1L, 2L, 7L), function(threads) {
    withr::with_seed(1, random_forest(y ~ ., table, ntree = 20, threads = threads))
  })
  expect_identical(fits[[2L]], fits[[1L]])
  expect_identical(fits[[3L]], fits[[1L]])
})

test_that("a whole tree is cart()'s, and its leaves hold weighted means", {
  table <- mixed_table(2, 300L)
  weights <- rep(1:3, 100L)
  forest <- whole_tree(table, weights = weights, maxdepth = 3, minsplit = 2)
  tree <- cart(y ~ ., table, weights, maxdepth = 3, minsplit = 2, cp = 0, xval = 0)
  expect_equal(predict(forest, table), unname(predict(tree, table)))
})

test_that("missing values learn a direction, or are split off", {
  x <- c(1:40, rep(NA, 10L))
  for (y in list(c(x[1:40] > 10, rep(FALSE, 10L)), c(x[1:40] > 30, rep(TRUE, 10L)),
                 is.na(x))) {
    table <- data.frame(x, y = as.double(y))
    expect_identical(predict(whole_tree(table, maxdepth = 1), table), table$y)
  }
})

test_that("one split parts any subset of many levels", {
  for (n_levels in c(40L, 300L)) {
    is_high <- withr::with_seed(1, stats::runif(n_levels) < 0.5)
    table <- data.frame(g = gl(n_levels, 1L, 3L * n_levels), y = 1 * is_high)
    expect_identical(predict(whole_tree(table, maxdepth = 1), table), table$y)
  }
})

test_that("a whole tree finds each of very many levels, and sends unknown ones one way", {
  for (n_levels in c(64L, 100L, 2000L)) {
    y <- withr::with_seed(1, sample.int(n_levels))
    # A level needs rows that agree with each other, or it would be taken for an identifier.
    table <- data.frame(g = factor(rep(seq_len(n_levels), 2L), 0:n_levels), y = as.double(y))
    fit <- whole_tree(table, nodesize = 1)
    expect_identical(predict(fit, table), table$y)
    expect_identical(predict(forest_tree(fit, 1), table), table$y)
    expect_length(unique(predict(fit, data.frame(g = c("0", NA)))), 1L)
  }
})

test_that("the order of levels does not matter, and ids leak nothing", {
  withr::local_seed(1)
  for (n_classes in c(0L, 2L, 4L)) {
    table <- mixed_table(3, 1000L, n_classes, n_levels = 30L)
    errors <- function() replicate(4L, random_forest(y ~ ., table, ntree = 50)$oob_error)
    before <- errors()
    table$level <- factor(table$level, sample(30L))
    expect_gt(stats::t.test(before, errors())$p.value, 0.01)
  }
  noise <- data.frame(id = gl(500L, 2L), y = sample(gl(2L, 500L)))
  expect_gt(random_forest(y ~ id, noise, ntree = 100)$oob_error, 0.45)
})

test_that("the size limits hold", {
  table <- mixed_table(4, 500L)
  nodes <- function(...) {
    tree_nodes(forest_tree(random_forest(y ~ ., table, ntree = 1, ...), 1))
  }
  withr::local_seed(1)
  expect_identical(max(nodes(maxdepth = 4)$depth), 4L)
  expect_identical(sum(nodes(maxnodes = 13)$is_leaf), 13L)
  expect_gt(with(nodes(nodesize = 30), min(n[!is_leaf])), 30L)
  expect_gte(min(nodes(minbucket = 20)$n), 20L)
})
