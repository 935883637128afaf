# With counts, cart() must give the tree of the table written out.

counted_table <- function(seed, n = 90L) {
  withr::local_seed(seed)
  d <- data.frame(a = round(rnorm(n), 1), b = runif(n), f = factor(sample(letters[1:6], n, TRUE)),
                  o = ordered(sample(5L, n, TRUE)))
  d$c <- d$a + rnorm(n, sd = 0.5)
  signal <- d$a + (d$f %in% c("a", "d")) + as.integer(d$o) / 3 + rnorm(n)
  for (name in c("a", "b", "f")) d[[name]][sample(n, 9L)] <- NA
  cbind(d, number = signal, class = cut(signal, 3L), time = rexp(n, exp(signal / 2)),
        events = rpois(n, exp(signal / 3)), status = rbinom(n, 1L, 0.7), w = runif(n),
        k = sample(c(0, 1, 1, 2, 3, 9), n, TRUE), fold = sample(4L, n, TRUE))
}

written_out <- function(d, counts = d$k) d[rep(seq_len(nrow(d)), counts), ]

counted_formula <- function(response) stats::reformulate(c("a", "b", "c", "f", "o"), response)

expect_same_cart <- function(short, long) {
  for (part in c("frame", "splits", "csplit", "cptable", "variable.importance", "parms")) {
    expect_equal(short[[part]], long[[part]], label = part)
  }
}

test_that("every method gives the tree and cp table of the table written out", {
  skip_if_not_installed("survival")
  responses <- c("number", "class", "cbind(time, events)", "survival::Surv(time, status)")
  settings <- list(list(), list(minbucket = 12, usesurrogate = 1), list(minsplit = 2, cp = 0.004),
                   list(minshare = 0.11, surrogatestyle = 1), list(weights = quote(w)))
  for (i in seq_along(settings)) {
    d <- counted_table(i)
    long <- written_out(d)
    for (response in responses) {
      formula <- counted_formula(str2lang(response))
      ours <- do.call(cart, c(list(formula, d, counts = quote(k), xval = d$fold), settings[[i]]))
      theirs <- do.call(cart, c(list(formula, long, xval = long$fold), settings[[i]]))
      expect_gt(nrow(ours$frame), 1L)
      expect_same_cart(ours, theirs)
      expect_equal(unname(predict(ours)), unname(predict(theirs, d)))
    }
  }
})

test_that("priors and losses go with counts, however a column is scanned", {
  d <- counted_table(6, 300L)
  parms <- list(prior = c(0.5, 0.2, 0.3), loss = (1 - diag(3)) * 1:3, split = "information")
  long <- cart(counted_formula("class"), written_out(d), parms = parms, minbucket = 15, xval = 0)
  for (way in core_scan_ways) {
    withr::local_options(coppice.scan_way = way)
    expect_same_cart(cart(counted_formula("class"), d, counts = k, parms = parms, minbucket = 15,
                          xval = 0), long)
  }
})

test_that("folds that divide a row's count give the errors of the same folds written out", {
  d <- counted_table(7)
  held_out <- withr::with_seed(1, deal_counts(d$k, 5L))
  long <- d[rep(row(held_out), held_out), ]
  folds <- rep(col(held_out), held_out)
  for (response in c("number", "class", "cbind(time, events)")) {
    formula <- counted_formula(str2lang(response))
    short <- withr::with_seed(1, cart(formula, d, w, counts = k, xval = 5, threads = 2))
    theirs <- cart(formula, long, w, xval = folds)
    expect_same_cart(short, theirs)

    predicted <- withr::with_seed(1, predict_by_cp(short, 5))
    expect_equal(unname(predicted[rep(seq_len(nrow(predicted)), attr(predicted, "counts")), ]),
                 unname(predict_by_cp(theirs, folds)[order(rep(row(held_out), held_out)), ]))
    expect_equal(sum_by(attr(predicted, "counts"), attr(predicted, "rows"), nrow(d)), d$k)
  }
})

test_that("sizes past 2^31 are limits, and are printed in full", {
  d <- data.frame(x = 1:4, y = factor(c("a", "b", "b", "b")), k = c(3e9, 1e9, 2e9, 4e9))
  fit <- withr::with_seed(1, cart(y ~ x, d, counts = k))
  expect_identical(fit$frame$n, c(1e10, 3e9, 7e9))
  expect_equal(unname(fit$cptable[, "xerror"]), c(1, 0))
  expect_output(print(fit), "n= 10000000000 .*root 10000000000 3000000000 b")
  expect_output(printcp(fit), "/10000000000 = 0.3")
  expect_output(summary(fit), "class counts: 3000000000 7000000000.*7000000000 obs")
  expect_identical(tree_nodes(fit)$n, fit$frame$n)
  size_of_left <- function(...) cart(y ~ x, d, counts = k, minsplit = 2, xval = 0, ...)$frame$n[2L]
  expect_identical(size_of_left(minbucket = 3e9), 3e9)
  expect_identical(size_of_left(minbucket = 3e9 + 1), 4e9)
  expect_identical(size_of_left(minshare = 0.31), 4e9)
  expect_identical(nrow(cart(y ~ x, d, counts = k, minsplit = 1e10 + 1, minbucket = 1)$frame), 1L)
})

test_that("a row of count 0 may lie beyond all the others' times", {
  skip_if_not_installed("survival")
  d <- transform(counted_table(8), start = 0)
  d[1L, c("start", "time", "status", "k")] <- list(500, 600, 1, 0)
  formula <- counted_formula(quote(survival::Surv(start, time, status)))
  expect_same_cart(cart(formula, d, counts = k, xval = 0), cart(formula, written_out(d), xval = 0))
})

test_that("`weights = Freq` on a data frame gives rpart's tree, and other frequencies are counts", {
  skip_if_not_installed("rpart")
  d <- as.data.frame(Titanic)
  formula <- Survived ~ Class + Sex + Age
  fit <- withr::with_seed(1, cart(formula, d, weights = Freq, minsplit = 8, model = TRUE))
  peer <- withr::with_seed(1, rpart::rpart(formula, d, weights = Freq, minsplit = 8))
  expect_equal(fit$frame[2:5], peer$frame[2:5])
  expect_equal(fit$cptable, peer$cptable)
  expect_equal(fit$model[["(weights)"]], d$Freq)

  rows <- model_rows(fit, NULL, emptyenv())
  expect_equal(rows$counts, d$Freq)
  expect_null(rows$weights)
  rows$counts <- d$part <- d$Freq %/% 2
  expect_equal(refit(refit_recipe(fit, emptyenv()), rows, 1L)$frame,
               cart(formula, d, weights = part, minsplit = 8)$frame)

  long <- cart(formula, written_out(d, d$Freq), xval = 0)
  expect_same_cart(cart(formula, d, counts = Freq, xval = 0), long)
  expect_same_cart(cart(formula, Titanic, xval = 0), long)
  expect_same_cart(cart(formula, Titanic, weights = Freq, xval = 0), long)
  skip_if_not_installed("hardhat")
  d$Freq <- hardhat::frequency_weights(d$Freq)
  expect_same_cart(cart(formula, d, weights = Freq, xval = 0), long)
})

test_that("a kept model frame has the weights and the counts", {
  d <- counted_table(9)
  fit <- cart(counted_formula("number"), d, w, counts = k, model = TRUE, x = TRUE, xval = 0)
  expect_equal(fit$wt, d$w * d$k)
  expect_equal(model_rows(fit, NULL, emptyenv())[c("weights", "counts")],
               list(weights = d$w, counts = d$k))
  expect_same_cart(cart(model = fit$model, xval = 0), fit)
})

test_that("cart_lines() fits the lines of the table written out", {
  d <- counted_table(10)
  short <- cart_lines(counted_formula("number"), d, w, counts = k, minsplit = 8)
  long <- cart_lines(counted_formula("number"), written_out(d), w, minsplit = 8)
  expect_equal(predict(short, d), predict(long, d))
  expect_identical(printed(short), printed(long))
})
