# One tree that sees every row once, and tries every predictor.
whole_tree <- function(table, ...) {
  random_forest(y ~ ., table, ntree = 1, mtry = ncol(table) - 1L,
                replace = FALSE, sampsize = nrow(table), ...)
}

test_that("every split of a bagged tree is the best that brute force finds", {
  for (seed in 1:9) {
    n_classes <- c(0L, 2L, 4L)[seed %% 3L + 1L]
    criterion <- if (n_classes == 0L) "squares" else "gini"
    table <- mixed_table(seed, 80L, n_classes, missing = 0.15 * (seed > 3L))
    weights <- withr::with_seed(seed, stats::runif(80L, 0.5, 2))
    grow <- function(depth) {
      withr::with_seed(seed, random_forest(
        y ~ ., table, weights, ntree = 1, mtry = 5, nodesize = 1, maxdepth = depth
      ))
    }
    drawn <- weights * in_bag_counts(grow(0))[, 1L]
    ends <- lapply(0:3, function(depth) predict(grow(depth), table, "node"))
    for (depth in 1:3) {
      for (rows in split(which(drawn > 0), ends[[depth]][drawn > 0])) {
        child <- ends[[depth + 1L]][rows]
        if (all(child == child[1L])) next
        best <- vapply(table[rows, 1:5], best_gain, 0, table$y[rows], drawn[rows],
                       criterion, places_missing = TRUE)
        expect_equal(gain_of(child == child[1L], table$y[rows], drawn[rows],
                             criterion), max(best))
      }
      # Deeper, the variables are tried in another order, and ties may differ.
      if (n_classes > 0L) break
    }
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
    table <- data.frame(g = factor(seq_len(n_levels), 0:n_levels), y = as.double(y))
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
