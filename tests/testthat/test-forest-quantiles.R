coverage <- function(bounds, y) mean(y >= bounds[, "lower"] & y <= bounds[, "upper"])

test_that("intervals cover what they say, whatever the noise", {
  withr::local_seed(1)
  noises <- list(even = function(x) stats::rnorm(length(x)),
                 uneven = function(x) stats::rnorm(length(x), sd = 0.1 + 2 * x),
                 skewed = function(x) stats::rlnorm(length(x)))
  levels <- c(0.5, 0.8, 0.95, 0.99)
  for (noise in noises) {
    for (formula in c(y ~ X1, y ~ .)) {
      table <- data.frame(matrix(stats::runif(12000L), ncol = 3L))
      table$y <- table$X1 + noise(table$X1)
      fit <- random_forest(formula, table[1:1500, ], ntree = 100, keep_data = TRUE)
      new <- table[-(1:1500), ]
      bounds <- predict(fit, new, "quantile", quantiles = c(1 - levels, 1 + levels) / 2)
      covered <- colMeans(new$y >= bounds[, 1:4] & new$y <= bounds[, 5:8])
      # Both the training rows and the new ones are samples.
      error <- sqrt(levels * (1 - levels) * (1 / 1500 + 1 / 2500))
      expect_lt(max(abs(covered - levels) / error), 3)
    }
  }
})

test_that("intervals are wider where the noise is", {
  withr::local_seed(1)
  table <- data.frame(x = stats::runif(1000L))
  table$y <- stats::rnorm(1000L, sd = ifelse(table$x > 0.5, 5, 1))
  bounds <- predict(random_forest(y ~ x, table, ntree = 100), type = "interval", level = 0.95)
  widths <- tapply(bounds[, "upper"] - bounds[, "lower"], table$x > 0.5, mean)
  expect_gt(widths[[2L]] / widths[[1L]], 3)
})

test_that("the training rows get their quantiles out of bag", {
  withr::local_seed(1)
  fit <- random_forest(Ozone ~ ., airquality, na.action = stats::na.exclude)
  bounds <- predict(fit, type = "interval", level = 0.8)
  expect_identical(bounds[, "fit"], predict(fit))
  is_known <- stats::complete.cases(airquality)
  expect_identical(!is.na(bounds[, "lower"]), is_known)
  expect_equal(coverage(bounds[is_known, ], airquality$Ozone[is_known]), 0.8, tolerance = 0.05)
  expect_gte(min(predict(fit, type = "quantile", quantiles = 0.01), na.rm = TRUE), 0)

  table <- mixed_table(1, 60L)
  fit <- random_forest(y ~ ., table, ntree = 4)
  leaves <- predict(fit, table, type = "node")
  bags <- in_bag_counts(fit)
  expected <- vapply(1:60, function(row) {
    shares <- (bags * (leaves == rep(leaves[row, ], each = 60L)))[, bags[row, ] == 0L, drop = FALSE]
    weights <- rowMeans(proportions(shares, 2L))[order(table$y)]
    if (ncol(shares) > 0L) sort(table$y)[findInterval(0.6013, cumsum(weights)) + 1L] else NA
  }, 0)
  expect_equal(c(predict(fit, type = "quantile", quantiles = 0.6013, calibrate = FALSE)), expected)
})

test_that("a level that the rows cannot support is refused, with the limit", {
  fit <- withr::with_seed(1, random_forest(mpg ~ ., mtcars, ntree = 50))
  expect_error(predict(fit, type = "interval", level = 0.95), "at most 0.938.*32 out-of-bag rows")
  expect_false(anyNA(predict(fit, type = "interval", level = 0.938)))
  expect_error(predict(fit, mtcars, "quantile", quantiles = 0:1), "from 0.031 to 0.969")
  counted <- random_forest(mpg ~ ., mtcars, counts = rep(10, 32L), ntree = 50)
  expect_false(anyNA(predict(counted, type = "interval", level = 0.99)))
})

test_that("quantiles rise, and stay on a response's scale", {
  withr::local_seed(1)
  table <- data.frame(x = stats::runif(400L), constant = 3)
  table$y <- stats::rbinom(400L, 4L, table$x)
  found <- predict(random_forest(y ~ x, table, ntree = 50), table, "quantile",
                   quantiles = 1:99 / 100)
  expect_false(any(apply(found, 1L, is.unsorted)))
  expect_identical(range(found), c(0, 4))
  flat <- predict(random_forest(constant ~ x, table, ntree = 50), type = "interval", level = 0.99)
  expect_identical(range(flat), c(3, 3))
})

test_that("intervals cover what they say on mixed columns with gaps", {
  withr::local_seed(1)
  for (seed in 1:2) {
    table <- mixed_table(seed, 3000L, missing = 0.1 * (seed - 1L))
    table$y <- table$y * seed^table$y
    fit <- random_forest(y ~ ., table[1:1000, ], ntree = 200, keep_data = TRUE)
    new <- table[-(1:1000), ]
    bounds <- predict(fit, new, type = "interval")
    covered <- mean(new$y >= bounds[, "lower"] & new$y <= bounds[, "upper"])
    expect_lt(abs(covered - 0.9), 0.03)
  }
})

test_that("raw quantiles are those of the rows that share a leaf", {
  table <- mixed_table(1, 120L)
  fit <- withr::with_seed(1, random_forest(y ~ ., table[1:100, ], ntree = 7))
  leaves <- predict(fit, table, type = "node")
  levels <- c(0.1013, 0.5017, 0.8021)
  expected <- t(vapply(101:120, function(row) {
    shares <- in_bag_counts(fit) * (leaves[1:100, ] == rep(leaves[row, ], each = 100L))
    weights <- rowMeans(proportions(shares, 2L))[order(table$y[1:100])]
    sort(table$y[1:100])[findInterval(levels, cumsum(weights)) + 1L]
  }, levels))
  found <- predict(fit, table[101:120, ], type = "quantile", quantiles = levels,
                   calibrate = FALSE)
  expect_equal(unname(found), expected)
})
