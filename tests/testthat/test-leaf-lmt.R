# Simulated: a logistic model of two numbers and a factor.
logistic_table <- function(n, seed = 1L) {
  withr::local_seed(seed)
  table <- data.frame(a = stats::rnorm(n), b = stats::runif(n, 100, 110),
                      g = factor(sample(c("p", "q", "r"), n, TRUE)))
  odds <- table$a - (table$b - 105) / 4 + (table$g == "q")
  table$y <- factor(stats::runif(n) < stats::plogis(odds))
  table
}

# Simulated: `a` raises the odds in one group, and lowers them in the other.
crossed_table <- function(n, seed = 1L) {
  withr::local_seed(seed)
  table <- data.frame(g = factor(sample(c("p", "q"), n, TRUE)),
                      a = stats::rnorm(n), b = stats::rnorm(n))
  odds <- ifelse(table$g == "p", 3 + 3 * table$a, -3 - 3 * table$a)
  table$y <- factor(stats::runif(n) < stats::plogis(odds))
  table
}

boosted_root <- function(..., iterations = 1000L, trim = 0) {
  lmt(..., iterations = iterations, trim = trim, maxdepth = 0, prune = FALSE)
}

test_that("LogitBoost converges to glm()", {
  for (seed in 1:3) {
    table <- logistic_table(300L, seed)
    w <- rep_len(1:3, 300L)
    fit <- boosted_root(y ~ ., table, weights = w)
    peer <- glm(y ~ ., binomial, table, weights = w)
    expect_equal(predict(fit, type = "prob")[, "TRUE"], unname(fitted(peer)),
                 tolerance = 1e-5)
    model <- subset(coef(boosted_root(y ~ a + b, table)), class == "TRUE")
    expect_equal(stats::setNames(model$estimate, model$term),
                 coef(glm(y ~ a + b, binomial, table)), tolerance = 1e-5)
  }
})

test_that("with more classes it converges to multinom()", {
  skip_if_not_installed("nnet")
  table <- logistic_table(300L)
  peer <- nnet::multinom(g ~ ., table, trace = FALSE, reltol = 1e-14,
                         maxit = 1000)
  expect_equal(c(predict(boosted_root(g ~ ., table), type = "prob")),
               c(fitted(peer)), tolerance = 1e-5)
})

test_that("the first iteration is the best regression on one term", {
  table <- logistic_table(200L)
  table$z <- ifelse(table$y == "TRUE", 2, -2)
  lines <- list(lm(z ~ a, table), lm(z ~ b, table))
  best <- lines[[which.min(vapply(lines, deviance, 0))]]
  fit <- boosted_root(y ~ a + b, table, iterations = 1)
  expect_equal(qlogis(predict(fit, type = "prob")[, "TRUE"]),
               unname(fitted(best)))
})

test_that("Akaike's criterion stops at the first iteration that does not pay", {
  table <- logistic_table(300L)
  path <- lapply(1:15, function(n) {
    predict(boosted_root(y ~ ., table, iterations = n), type = "prob")
  })
  aic <- 2 * seq_along(path) + vapply(path, function(prob) {
    -2 * sum(log(prob[cbind(1:300, table$y)]))
  }, 0)
  fit <- boosted_root(y ~ ., table, iterations = "aic")
  expect_equal(predict(fit, type = "prob"), path[[match(TRUE, diff(aic) >= 0)]])
})

test_that("trimming changes the fit, but only a little", {
  table <- crossed_table(1000L)[c("a", "b", "y")]
  table$y <- factor(table$a + table$b / 2 + (table$y == "TRUE") > 0.5)
  prob <- function(trim) {
    predict(boosted_root(y ~ ., table, iterations = 20, trim = trim),
            type = "prob")
  }
  expect_gt(mean(abs(prob(0.1) - prob(0))), 1e-4)
  expect_lt(mean(abs(prob(0.1) - prob(0))), 0.03)
})

test_that("a child carries on to the model of its own rows", {
  table <- crossed_table(600L)
  fit <- lmt(y ~ ., table, iterations = 1000, trim = 0, maxdepth = 1,
             prune = FALSE)
  expect_identical(tree_nodes(fit)$variable, c("g", NA, NA))
  expect_equal(predict(fit, type = "prob")[, "TRUE"],
               unname(fitted(glm(y ~ g * (a + b), binomial, table))),
               tolerance = 1e-5)
})

test_that("pruning keeps the tree with the least cross-validated error", {
  withr::local_seed(1)
  fit <- lmt(y ~ ., crossed_table(1000L))
  best <- fit$pruning[which.min(fit$pruning$cv_error), ]
  expect_equal(summary(fit)$n_leaves, best$leaves)
  expect_equal(mean(residuals(fit)), best$error)
  expect_gt(best$leaves, 1)
  expect_lt(best$leaves, max(fit$pruning$leaves))
})

test_that("the root's cross-validated error is that of refitted models", {
  table <- logistic_table(40L)
  fit <- lmt(y ~ ., table, iterations = 5, maxdepth = 0, xval = 40)
  is_wrong <- vapply(1:40, function(i) {
    model <- boosted_root(y ~ ., table[-i, ], iterations = 5, trim = 0.1)
    predict(model, table[i, ]) != table$y[i]
  }, NA)
  expect_equal(fit$pruning$cv_error, mean(is_wrong))
})

test_that("separable, collinear and constant data give a finite model", {
  table <- transform(logistic_table(100L), twice = 2 * a, constant = 3)
  rows <- transform(table, a = 1e6 * a, twice = 2e6 * a)
  for (n_classes in 2:3) {
    table$y <- cut(table$a, c(-Inf, 0, if (n_classes == 3L) 1, Inf))
    for (trim in c(0, 0.1)) {
      fit <- boosted_root(y ~ ., table, iterations = 10000, trim = trim)
      expect_true(all(is.finite(coef(fit)$estimate)))
      expect_false("constant" %in% coef(fit)$term)
      expect_identical(fitted(fit), table$y)
      expect_equal(rowSums(predict(fit, rows, type = "prob")), rep(1, 100L))
    }
  }
})

test_that("a class without rows has no probability", {
  withr::local_seed(1)
  fit <- lmt(Species ~ ., iris, subset = Species != "setosa")
  expect_equal(predict(fit, iris, type = "prob")[, "setosa"], numeric(150L))
  expect_gt(summary(fit)$accuracy, 0.9)
})

test_that("lmt() is as accurate as Weka's LMT", {
  expect_as_good_as_weka("lmt", c("iris", "labor"))
})

test_that("the root gets all the chosen iterations, and lower nodes get fewer", {
  table <- crossed_table(2000L)
  table$y <- cut(table$a + table$b + 2 * as.integer(table$y), 4L)
  grow <- function(...) withr::with_seed(1, lmt(y ~ ., table, prune = FALSE, ...))
  root <- grow(maxdepth = 0)
  expect_equal(predict(root, type = "prob"),
               predict(grow(maxdepth = 0, iterations = root$iterations), type = "prob"))
  fewer <- predict(grow(maxdepth = 1), type = "prob")
  as_many <- predict(grow(maxdepth = 1, iterations = root$iterations), type = "prob")
  log_likelihood <- function(prob) sum(log(prob[cbind(1:2000, table$y)]))
  expect_lt(log_likelihood(fewer), log_likelihood(as_many))
})
