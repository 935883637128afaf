test_that("labels() takes rpart's arguments and gives its text", {
  skip_if_not_installed("rpart")
  fits <- fit_both(Price ~ Country + Type + Mileage, package_table("cu.summary", "rpart"),
                   cp = 0.003)
  arguments <- list(list(), list(minlength = 0), list(3, 3), list(pretty = TRUE), list(pretty = 0),
                    list(pretty = NULL), list(collapse = FALSE), list(minlength = 2, dot = TRUE),
                    list(minlength = 0, collapse = FALSE))
  for (given in arguments) {
    expect_identical(do.call(labels, c(list(fits$ours), given)),
                     do.call(labels, c(list(fits$theirs), given)))
  }
})

test_that("labels() lists only the levels that can reach a branch", {
  d <- data.frame(o = ordered(rep(1:4, 10), labels = c("p", "q", "r", "s")),
                  y = rep(c(0, 1, 8, 9), 10))
  fit <- cart(y ~ o, d, cp = 0)
  expect_identical(labels(fit, minlength = 0),
                   c("root", "o=p,q", "o=p", "o=q", "o=r,s", "o=r", "o=s"))
  expect_identical(labels(fit, collapse = FALSE)[5L, ], c(ltemp = "c", rtemp = "d"))
  expect_identical(labels(prune(fit, cp = 1)), "root")
  expect_error(labels(fit, minlength = -1), class = "coppice_error")
})

test_that("labels() needs no rpart, so it serves a tree too deep to be rpart's", {
  fit <- cart(y ~ x, data.frame(x = 1:40, y = 4^(1:40)), cp = -1, minsplit = 2,
              maxdepth = Inf, xval = 0)
  expect_false(inherits(fit, "rpart"))
  expect_identical(labels(fit)[1:3], c("root", "x< 39.5", "x< 38.5"))
})
