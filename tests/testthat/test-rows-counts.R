test_that("counts are dealt into folds as the rows that they stand for would be", {
  withr::local_seed(1)
  counts <- c(0, 1, 7, 30, 2, 12, 5)
  strata <- c(1, 1, 2, 1, 2, 2, NA)
  long <- rep(seq_along(counts), counts)
  ours <- replicate(1000L, deal_counts(counts, 4L, strata))
  written <- replicate(1000L,
                       table(factor(long, 1:7), assign_folds(length(long), 4L, strata[long])))
  expect_true(all(apply(ours, 3L, rowSums) == counts))
  expect_equal(colSums(ours), colSums(written), ignore_attr = TRUE)
  for (statistic in c(mean, stats::sd)) {
    expect_lt(max(abs(apply(ours, 1:2, statistic) - apply(written, 1:2, statistic))), 0.12)
  }
})

test_that("counts beyond the range of integers are dealt and drawn", {
  withr::local_seed(1)
  counts <- c(3e12, 1, 0, 5e9, 2e14)
  held_out <- deal_counts(counts, 10L)
  expect_identical(rowSums(held_out), counts)
  expect_true(all(held_out >= 0) && diff(range(colSums(held_out))) <= 1)
  expect_equal(held_out[4L, ], rep(5e8, 10L), tolerance = 1e-3)
  expect_equal(draw_counts(counts, 1e14, replace = TRUE), 1e14 * proportions(counts),
               tolerance = 1e-5)
})

test_that("quantiles with counts are those of the values written out", {
  withr::local_seed(1)
  for (trial in 1:20) {
    x <- round(stats::rnorm(9L), 1L)
    counts <- c(1, stats::rpois(8L, 1.5))
    expect_equal(counted_quantiles(x, counts, 0:10 / 10),
                 stats::quantile(rep(x, counts), 0:10 / 10, names = FALSE))
  }
})
