written_out <- function(table, counts) table[rep(seq_len(nrow(table)), counts), ]

# Many trees without a split, for tests of their bags alone.
bags_of <- function(counts, ntree = 4000L, ...) {
  table <- data.frame(x = seq_along(counts), y = gl(2L, 1L, length(counts)))
  random_forest(y ~ x, table, counts = counts, ntree = ntree, maxdepth = 0, ...)
}

# The p-value that whole numbers have the distribution function `cdf`.
fit_to <- function(draws, cdf) {
  levels <- stats::runif(length(draws), cdf(draws - 1), cdf(draws))
  suppressWarnings(stats::ks.test(levels, "punif")$p.value)
}

test_that("a row's draws are binomial, or hypergeometric without replacement", {
  withr::local_seed(1)
  for (counts in list(c(2, 1, 4), c(1, 30, 500), c(45, 50, 5), c(3, 2e4, 1e5))) {
    total <- sum(counts)
    with <- in_bag_counts(bags_of(counts))
    without <- in_bag_counts(bags_of(counts, replace = FALSE))
    size <- ceiling(0.632 * total)
    expect_identical(c(unique(colSums(with)), unique(colSums(without))), c(total, size))
    for (i in seq_along(counts)) {
      expect_gt(fit_to(with[i, ], function(k) stats::pbinom(k, total, counts[i] / total)), 0.001)
      expect_gt(fit_to(without[i, ], function(k) {
        stats::phyper(k, counts[i], total - counts[i], size)
      }), 0.001)
    }
  }
})

test_that("draws stay right for 1e15 rows", {
  withr::local_seed(1)
  counts <- c(4e14, 5, 6e14 - 5)
  with <- in_bag_counts(bags_of(counts))
  without <- in_bag_counts(bags_of(counts, replace = FALSE, sampsize = 5e14))
  expect_identical(c(unique(colSums(with)), unique(colSums(without))), c(1e15, 5e14))
  expect_gt(fit_to(with[1L, ], function(k) stats::pnorm(k, 4e14, sqrt(0.24e15))), 0.001)
  expect_gt(fit_to(without[1L, ], function(k) stats::pnorm(k, 2e14, sqrt(0.06e15))), 0.001)
  expect_gt(fit_to(with[2L, ], function(k) stats::ppois(k, 5)), 0.001)
  expect_gt(fit_to(without[2L, ], function(k) stats::pbinom(k, 5, 0.5)), 0.001)
})

test_that("a row is out of bag as often as one of its copies", {
  withr::local_seed(1)
  counts <- c(1, 2, 40, 1e9)
  expect_lt(max(abs(bags_of(counts)$oob_times / 4000 - exp(-1))), 0.025)
  expect_lt(max(abs(bags_of(counts, replace = FALSE)$oob_times / 4000 - 0.368)), 0.025)
})

test_that("strata and groups are those of the table written out", {
  withr::local_seed(1)
  counts <- c(10, 300, 30, 0)
  by_class <- function(...) {
    c(unique(t(rowsum(in_bag_counts(bags_of(counts, 20L, ...)), c(1, 2, 1, 2)))))
  }
  expect_identical(by_class(sampsize = "balanced"), c(40, 40))
  expect_identical(by_class(sampsize = c(7, 250), replace = FALSE), c(7, 250))
  expect_error(by_class(sampsize = c(41, 5), replace = FALSE), "41 of the 40")

  counts <- rep(c(3, 0, 1, 7), 8L)
  cars <- cbind(mtcars, maker = gl(8L, 4L))
  grow <- function(...) {
    withr::with_seed(1, random_forest(mpg ~ wt + hp, ..., ntree = 20, keep_data = TRUE))
  }
  short <- grow(cars, counts = counts, groups = maker, minbucket = 4)
  long <- grow(written_out(cars, counts), groups = maker, minbucket = 4)
  expect_equal(predict(short, cars), predict(long, cars))
  expect_equal(short$oob_errors, long$oob_errors)
  expect_equal(variable_importance(short)$importance, variable_importance(long)$importance,
               tolerance = 0.25)
})

test_that("the Titanic's table gives the forest of its passengers", {
  withr::local_seed(1)
  table <- as.data.frame(Titanic)
  people <- written_out(table[1:4], table$Freq)
  short <- random_forest(Survived ~ ., Titanic, mtry = 2)
  long <- random_forest(Survived ~ ., people, mtry = 2)
  expect_equal(short$oob_error, long$oob_error, tolerance = 0.03)
  expect_equal(rowSums(short$confusion[, 1:2]), c(No = 1490, Yes = 711))
  expect_equal(predict(short, people, "prob"), predict(long, people, "prob"), tolerance = 0.02)
  expect_equal(variable_importance(short)$importance, variable_importance(long)$importance,
               tolerance = 0.05)
  expect_identical(tree_nodes(forest_tree(short, 1))$n[1L], 2201L)
  expect_equal(random_forest(~ Class + Sex + Age, table, counts = Freq, ntree = 100)$oob_error,
               random_forest(~ Class + Sex + Age, people, ntree = 100)$oob_error, tolerance = 0.1)

  huge <- random_forest(Survived ~ ., table, counts = Freq * 1e9, mtry = 2, nodesize = 1e11)
  expect_equal(huge$oob_error, long$oob_error, tolerance = 0.05)
  nodes <- tree_nodes(forest_tree(huge, 1))
  expect_identical(nodes$n[1L], 2201e9)
  expect_gt(min(nodes$n[!nodes$is_leaf]), 1e11)
})

test_that("size limits, errors and quantiles are those of the table written out", {
  withr::local_seed(1)
  table <- mixed_table(1, 100L, n_levels = 20L)
  counts <- sample(c(0, 1, 2, 9, 60), 100L, TRUE)
  limits <- list(list(nodesize = 60), list(minbucket = 25), list(minbucket = 8, replace = FALSE))
  for (limit in limits) {
    grow <- function(...) {
      do.call(random_forest, c(list(y ~ ., ..., ntree = 300, keep_data = TRUE), limit))
    }
    short <- grow(table, counts = counts)
    long <- grow(written_out(table, counts))
    expect_equal(mean(short$trees$n_leaves), mean(long$trees$n_leaves), tolerance = 0.03)
    expect_equal(short$oob_error, long$oob_error, tolerance = 0.1)
    gaps <- predict(short, table, "quantile") - predict(long, table, "quantile")
    expect_lt(mean(abs(gaps)), 0.1 * stats::sd(table$y))
  }
})

test_that("a row of count 0 has no effect, and weights are relative", {
  grow <- function(...) withr::with_seed(1, random_forest(Species ~ ., ..., ntree = 20))
  parts <- c("trees", "oob_errors", "confusion", "n_never_oob")
  for (counts in list(rep(c(1, 0, 1), 50L), rep(c(5, 0, 1), 50L))) {
    expect_equal(grow(iris, counts = counts)[parts],
                 grow(iris[counts > 0, ], counts = if (max(counts) > 1) counts[counts > 0])[parts])
  }
  weights <- rep(1:2, 75L)
  expect_equal(grow(iris, weights * 1e6, counts = counts)[parts],
               grow(iris, weights, counts = counts)[parts])
})

test_that("trees are added and joined with their counts", {
  counts <- rep(1:4, 8L)
  grow <- function(seed, ntree, counts) {
    withr::with_seed(seed, random_forest(mpg ~ ., mtcars, counts = counts, ntree = ntree,
                                         keep_data = TRUE))
  }
  parts <- c("trees", "oob_errors", "oob_times")
  expect_equal(add_trees(grow(1, 10, counts), 20)[parts], grow(1, 30, counts)[parts])
  expect_identical(join_forests(grow(1, 10, counts), grow(2, 10, counts))$oob_times,
                   grow(1, 10, counts)$oob_times + grow(2, 10, counts)$oob_times)
  expect_identical(join_forests(grow(1, 10, counts), grow(2, 10, rev(counts)))$oob_error, NA_real_)
})
