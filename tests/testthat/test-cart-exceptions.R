# One test for each line of ?`cart-and-rpart`.

stump_of <- function(formula, data, ...) {
  cart(formula, data, minsplit = 2, minbucket = 1, maxdepth = 1, xval = 0, ...)
}

test_that("ties go to the earliest variable and the lowest cut", {
  table <- data.frame(a = 1:6 / 10, b = 6:1 * 3, y = c(0.1, 0.7, 0.7)[c(1:3, 3:1)])
  fit <- stump_of(y ~ a + b, table)
  expect_identical(fit$frame$var[1L], "a")
  expect_equal(fit$splits[1L, "index"], 0.15)
  expect_identical(stump_of(y ~ b + a, table)$frame$var[1L], "b")
})

test_that("cross-validation uses the loss matrix the right way round", {
  table <- mixed_table(1, 200L, 2L)
  loss <- rbind(c(0, 1), c(4, 0))
  fit <- cart(y ~ ., table, parms = list(loss = loss), xval = rep(1:4, 50))
  # Every fold's root predicts the dear class, as the whole table's does.
  expect_equal(fit$cptable[1L, "xerror"], 1)
  skip_if_not_installed("rpart")
  theirs <- rpart::rpart(y ~ ., table, parms = list(loss = loss),
                         xval = rep(1:4, 50))
  expect_equal(fit$cptable[, 1:3], theirs$cptable[, 1:3])
})

test_that("a factor that mimics the split perfectly is a surrogate", {
  table <- data.frame(x = 1:20, g = gl(2L, 10L), y = rep(0:1, each = 10L))
  fit <- stump_of(y ~ x + g, table, maxcompete = 0)
  expect_identical(rownames(fit$splits), c("x", "g"))
  expect_equal(fit$splits["g", "adj"], 1)
  expect_equal(unname(predict(fit, data.frame(x = NA, g = c("1", "2")))), 0:1)
})

test_that("rows that stop at an inner node count towards the risk", {
  table <- data.frame(x = c(1:20, NA, NA), z = 0,
                      y = c(rep(c(0, 10), each = 10L), -20, 30))
  fit <- stump_of(y ~ ., table, usesurrogate = 0)
  expect_identical(unname(fit$where[21:22]), c(1L, 1L))
  expect_equal(fit$cptable[2L, "rel error"],
               sum(residuals(fit)^2) / fit$frame$dev[1L])
  expect_equal(sum(residuals(fit)^2), 2 * 25^2)
})

test_that("the majority goes by weight, in fitting and in prediction", {
  table <- data.frame(x = c(1:10, NA), z = 0, y = c(0, 0, 0, rep(1, 7L), 0))
  weights <- c(9, 9, 9, rep(1, 8L))
  for (maxsurrogate in c(0L, 5L)) {
    fit <- stump_of(y ~ ., table, weights = weights, maxsurrogate = maxsurrogate)
    expect_identical(fit$where[[11L]], fit$where[[1L]])
    expect_identical(predict(fit, table), predict(fit))
  }
  tied <- stump_of(y ~ x, data.frame(x = 1:4, y = c(0, 0, 1, 1)))
  expect_identical(unname(predict(tied, data.frame(x = NA), "node")), 1L)
})

test_that("one rule routes rows under every setting", {
  table <- mixed_table(2, 300L, missing = 0.25)
  table <- table[rowSums(!is.na(table)) > 1L, ]
  folds <- rep_len(1:2, nrow(table))
  for (use in 0:2) {
    grow <- function(rows, ...) {
      cart(y ~ ., rows, usesurrogate = use, maxdepth = 1, cp = 0, ...)
    }
    fit <- grow(table, xval = folds)
    expect_identical(predict(fit, table), predict(fit))
    errors <- vapply(1:2, function(fold) {
      part <- grow(table[folds != fold, ], xval = 0)
      sum((table$y - predict(part, table))[folds == fold]^2)
    }, 0)
    expect_equal(fit$cptable[2L, "xerror"], sum(errors) / fit$frame$dev[1L])
  }
})

test_that("an ordered level on the cut goes with the lower levels", {
  table <- data.frame(x = ordered(c(1, 1, 3, 3), 1:3), y = c(5, 5, 1, 1))
  expect_equal(predict(stump_of(y ~ x, table), data.frame(x = "2"))[[1L]], 5)
})

test_that("Inf is the largest number, and adjacent doubles can be split", {
  for (x in list(c(1, Inf), c(-Inf, 1), c(-Inf, Inf), 1 + c(0, 2^-52))) {
    table <- data.frame(x = rep(x, 3L), y = c(0, 1))
    expect_equal(unname(predict(stump_of(y ~ x, table), table)), table$y)
  }
})

test_that("many levels are split exactly up to 16, and nearly so beyond", {
  gain <- function(table) stump_of(y ~ level, table)$splits[1L, "improve"]
  best <- function(table) {
    counts <- table(table$level, table$y)
    subsets <- as.matrix(expand.grid(rep(list(0:1), nrow(counts) - 1L)))
    left <- subsets[-1L, ] %*% counts[-1L, ]
    right <- -sweep(left, 2L, colSums(counts))
    purity <- function(x) rowSums(x^2) / rowSums(x)
    max(purity(left) + purity(right)) - purity(t(colSums(counts)))
  }
  table <- mixed_table(1, 400L, 5L, n_levels = 16L)
  expect_equal(gain(table), best(table))
  table <- mixed_table(2, 400L, 5L, n_levels = 18L)
  expect_gte(gain(table), 0.98 * best(table))
})

test_that("one class, unused classes, minbucket = 0 and any folds work", {
  one <- cart(Species ~ ., iris[1:50, ])
  expect_equal(unname(predict(one, iris[1L, ])), cbind(1, 0, 0))
  two <- cart(Species ~ ., iris[-(51:100), ], minbucket = 0, minsplit = 2)
  expect_identical(unname(fitted(two)), iris$Species[-(51:100)])
  folds <- rep(c("b", "a", "c"), 50L)
  expect_identical(cart(Species ~ ., iris, xval = folds)$cptable,
                   cart(Species ~ ., iris, xval = rep(c(2, 1, 3), 50L))$cptable)
})

test_that("residuals of rates are glm()'s", {
  table <- data.frame(x = gl(2L, 15L), time = rep(1:5, 6L),
                      events = c(rep(0:2, 5L), rep(4:8, 3L)))
  fit <- stump_of(cbind(time, events) ~ x, table, parms = list(shrink = 0))
  model <- stats::glm(events ~ x + offset(log(time)), stats::poisson, table)
  for (type in c("pearson", "deviance")) {
    expect_equal(unname(residuals(fit, type)), unname(residuals(model, type)),
                 tolerance = 1e-6)
  }
})

test_that("cuts print with the digits they need, and only reachable levels", {
  close <- data.frame(x = 1e6 + c(1, 2, 3, 4) / 1000, y = c(0, 0, 1, 1))
  expect_match(printed(stump_of(y ~ x, close)), "1000000.0025", fixed = TRUE)
  table <- data.frame(x = ordered(rep(letters[1:4], 3L)), y = c(1, 2, 11, 12))
  nodes <- tree_nodes(cart(y ~ x, table, minsplit = 2, cp = 0, xval = 0))
  expect_identical(gsub("[^a-d]", "", nodes$condition[nodes$is_leaf]),
                   letters[1:4])
})

test_that("what is not taken over is refused or matched by name", {
  expect_error(cart(mpg ~ ., mtcars, method = list(eval = identity)), "method")
  expect_error(cart(mpg ~ ., mtcars, cp = 0.1, control = list(cp = 0.2)), "twice")
  by_name <- c(virginica = 0.6, setosa = 0.1, versicolor = 0.3)
  grow <- function(prior) {
    cart(Species ~ ., iris, parms = list(prior = prior), xval = 0)$frame
  }
  expect_identical(grow(by_name), grow(c(0.1, 0.3, 0.6)))
})

test_that("a single event leaves the cross-validated errors finite", {
  table <- data.frame(time = 1:60, status = 1 * (1:60 == 5L), x = sin(1:60))
  folds <- rep(1:10, 6L)
  fit <- cart(status ~ x, table, method = "poisson", cp = 0, xval = folds)
  # Each root has one event added to its own, and the 60 rows that one event takes.
  rates <- (sum(table$status) - tapply(table$status, folds, sum) + 1) /
    (54 + ifelse(1:10 == 5L, 60, 54))
  deviance <- sum(stats::poisson()$dev.resids(table$status, rates[folds], 1))
  expect_equal(fit$cptable[1L, "xerror"], deviance / fit$frame$dev[1L])
  fit <- cart(survival::Surv(time, status) ~ x, table, cp = 0, xval = folds)
  expect_true(all(is.finite(fit$cptable)))
})
