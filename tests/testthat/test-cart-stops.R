# Fits the tree again with the arguments that print() advises.
follow_advice <- function(fit, caller = parent.frame()) {
  lines <- utils::capture.output(print(fit))
  advice <- lines[match("These settings give a split:", lines) + 1L]
  eval(str2lang(paste0("update(fit, ", advice, ")")), list(fit = fit), caller)
}

test_that("a rare class is named as the cause, and equal priors give a split", {
  withr::local_seed(1)
  d <- data.frame(x = runif(2000))
  d$y <- factor(runif(2000) < ifelse(d$x > 0.8, 0.2, 0.01))
  fit <- cart(y ~ x, d, minbucket = 50, xval = 0)
  expect_identical(nrow(update(fit, cp = 0)$frame), 1L)
  expect_match(gsub("\\s+", " ", printed(fit)), "same class on both sides.*parms = list\\(prior")
  expect_no_match(printed(fit), "cp =")
  expect_equal(follow_advice(fit)$splits[1L, "index"], 0.8, tolerance = 0.05)
})

test_that("following the advice gives a split, whatever stopped the root", {
  withr::local_seed(2)
  d <- data.frame(x = runif(300), number = rnorm(300), events = rpois(300, 2), k = rpois(300, 2),
                  class = factor(sample(3L, 300L, TRUE, c(0.94, 0.03, 0.03)), 1:4),
                  rare = seq_len(300) <= 2L)
  loss <- (1 - diag(4)) * c(2, 1, 1, 1)
  fits <- list(
    cart(number ~ x, d, cp = 0.2), cart(number ~ x, d, cp = 2), cart(number ~ x, d[1:12, ]),
    cart(number ~ x, d[1:2, ]), cart(number ~ rare, d), cart(number ~ x, d, minshare = 0.6),
    cart(number ~ x, d, counts = k, cp = 0.5, maxleaves = 2),
    cart(number ~ x, d, cp = 1, maxdepth = 0),
    cart(events ~ x, d, method = "poisson", cp = 0.3), cart(class ~ x, d, cp = 0.9),
    cart(class ~ x, d, parms = list(loss = loss, spl = "information"), cp = 0.2),
    cart(class ~ x, d, minsplit = 400)
  )
  for (fit in fits) {
    expect_identical(nrow(fit$frame), 1L)
    expect_gt(nrow(follow_advice(fit)$frame), 1L)
  }
})

test_that("there is no advice where nothing gives a split", {
  expect_no_match(printed(cart(mpg ~ I(0 * wt), mtcars)), "settings")
  expect_no_match(printed(cart(Species ~ ., iris[1:50, ])), "settings")
})

test_that("print() says when the depth limit stopped a tree, and only then", {
  fit <- cart(mpg ~ ., mtcars, minsplit = 4, maxdepth = 1, xval = 0)
  expect_output(print(fit), "maxdepth = 1, kept 2 leaves from being split")
  # Setosa's leaf is pure.
  expect_output(print(cart(Species ~ ., iris, maxdepth = 1)), "kept 1 leaf from")
  expect_no_match(printed(cart(mpg ~ ., mtcars, maxdepth = 2)), "depth limit")
  expect_no_match(printed(prune(update(fit, maxdepth = 2), cp = 0.5)), "depth limit")
})
