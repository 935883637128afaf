# Simulated rows in which each level of `g` adds its effect, or with `interacts` its effect times
# the sign of X3.
with_levels <- function(n, effects, n_classes = 0L, interacts = FALSE) {
  table <- data.frame(matrix(stats::runif(5L * n), n))
  g <- sample(length(effects), n, TRUE)
  y <- 4 * table$X1 + 3 * (table$X2 > 0.5) + stats::rnorm(n) +
    effects[g] * if (interacts) sign(table$X3 - 0.5) else 1
  if (n_classes > 0L) y <- cut(y, stats::qnorm(0:n_classes / n_classes, 3.5, 2))
  cbind(table, g = factor(g, seq_along(effects)), y = y)
}

# R-squared or the AUC on new rows, of a forest with `g` and of one without.
with_and_without <- function(n, ...) {
  training <- with_levels(n, ...)
  new <- with_levels(2000L, ...)
  vapply(c(with = y ~ ., without = y ~ . - g), function(formula) {
    figures <- assess(random_forest(formula, training, ntree = 100, mtry = 2), new)
    figures$r_squared %||% figures$auc
  }, 0)
}

test_that("levels of noise cost next to nothing", {
  withr::local_seed(1)
  for (n_classes in c(0L, 2L, 4L)) {
    for (size in list(c(200L, 20L), c(600L, 200L), c(600L, 1000L))) {
      figures <- with_and_without(size[1L], numeric(size[2L]), n_classes)
      expect_lt(diff(figures), if (n_classes == 0L) 0.03 else 0.01)
    }
  }
})

test_that("an identifier is never used, however the rows are weighted or drawn", {
  withr::local_seed(1)
  for (n_classes in c(0L, 2L, 4L)) {
    table <- cbind(with_levels(200L, 0, n_classes), id = paste0("c", 1:200))
    fit <- random_forest(y ~ ., table, stats::runif(200L), ntree = 20, sampsize = 600)
    found <- variable_importance(fit, type = "impurity")
    expect_identical(found$importance[found$variable == "id"], 0)
  }
})

test_that("a factor of 300 levels is used where it matters", {
  withr::local_seed(1)
  effects <- stats::rnorm(300L, sd = 2)
  # The effects account for nearly half of the variance.
  expect_gt(-diff(with_and_without(3000L, effects)), 0.33)
  expect_gt(-diff(with_and_without(3000L, effects, 2L)), 0.1)
  expect_gt(-diff(with_and_without(3000L, effects, 4L)), 0.08)
  expect_gt(-diff(with_and_without(6000L, effects, interacts = TRUE)), 0.04)
})

test_that("the out-of-bag error stays honest beside many levels", {
  withr::local_seed(1)
  effects <- stats::rnorm(200L, sd = 0.5)
  fit <- random_forest(y ~ ., with_levels(2000L, effects), ntree = 100)
  expect_equal(fit$oob_error, assess(fit, with_levels(4000L, effects))$rmse^2, tolerance = 0.1)
})

test_that("noise passes the test as often with counts and class weights as without", {
  withr::local_seed(1)
  passes <- function(n_classes) {
    table <- data.frame(g = factor(sample(50L, 1000L, TRUE)),
                        y = factor(sample(n_classes, 1000L, TRUE, seq_len(n_classes)^3)))
    splits <- function(...) {
      mean(random_forest(y ~ g, ..., ntree = 5, maxdepth = 1)$trees$n_leaves > 1L)
    }
    c(splits(table), splits(table(table)), splits(table, classwt = rep(1, n_classes)))
  }
  for (n_classes in 2:3) expect_lt(max(rowMeans(replicate(30L, passes(n_classes)))), 0.27)
})
