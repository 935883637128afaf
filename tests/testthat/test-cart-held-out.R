test_that("predict_by_cp() gives what xpred.rpart() does for rpart's tree", {
  skip_if_not_installed("rpart")
  skip_if_not_installed("survival")
  withr::local_seed(1)
  d <- data.frame(a = rnorm(400), b = rnorm(400), f = factor(sample(4L, 400L, TRUE)),
                  w = runif(400))
  d$number <- d$a + (d$f == 2L) + rnorm(400)
  d <- transform(d, class = factor(number > 0), events = rpois(400, exp(a)),
                 time = rexp(400, exp(a)))
  d$b[1:30] <- NA
  folds <- rep_len(1:5, 400L)
  responses <- expression(number, class, cbind(time, events), survival::Surv(time, events > 0))
  for (response in responses) {
    formula <- stats::reformulate(c("a", "b", "f"), response)
    ours <- cart(formula, d, w, minbucket = 15)
    theirs <- rpart::rpart(formula, d, w, minbucket = 15, x = TRUE)
    expect_gt(nrow(ours$cptable), 1L)
    expect_equal(unname(predict_by_cp(ours, folds)), unname(rpart::xpred.rpart(theirs, folds)))
    # xpred.rpart() can crash unless it has a cp for each row of the latest rpart() cp table.
    cp <- seq(0.2, 0.015, length.out = nrow(theirs$cptable))
    expect_equal(withr::with_seed(2, unname(predict_by_cp(ours, cp = cp))),
                 withr::with_seed(2, unname(rpart::xpred.rpart(theirs, cp = cp))))
  }
})

test_that("the predictions are those that the cp table judges, on any number of threads", {
  d <- airquality[!is.na(airquality$Ozone), ]
  folds <- rep_len(1:6, nrow(d))
  fit <- cart(Ozone ~ ., d, xval = folds, cost = c(1, 3, 2, 1, 1), minsplit = 8)
  predicted <- predict_by_cp(fit, folds, threads = 1)
  expect_equal(unname(colSums((predicted - d$Ozone)^2) / fit$frame$dev[1L])[-1L],
               unname(fit$cptable[-1L, "xerror"]))
  expect_identical(predict_by_cp(fit, folds, threads = 2), predicted)
})

test_that("probabilities are those of trees grown without each fold, even below the fit's cp", {
  folds <- rep_len(1:3, 150L)
  fit <- cart(Species ~ Sepal.Length + Sepal.Width, iris, cp = 0.2)
  predicted <- predict_by_cp(fit, folds, cp = c(0, 2), type = "prob")
  expect_identical(dimnames(predicted), list(rownames(iris), c("0", "2"), levels(iris$Species)))
  for (fold in 1:3) {
    for (i in 1:2) {
      own <- update(fit, data = iris[folds != fold, ], cp = c(0, 2)[i])
      expect_equal(predicted[folds == fold, i, ], predict(own, iris[folds == fold, ]))
    }
  }
})

test_that("a fold that holds all the weight has no predictions", {
  d <- data.frame(x = 1:4, y = c(1, 3, 5, 7), w = c(1, 1, 0, 0))
  expect_identical(c(predict_by_cp(cart(y ~ x, d, w), c(1, 1, 2, 2))), c(NA, NA, 2, 2))
})

test_that("predict_by_cp() checks its arguments", {
  fit <- cart(mpg ~ ., mtcars)
  for (bad in list(list(xval = 0), list(xval = 1:3), list(cp = NA), list(cp = numeric()),
                   list(type = "prob"), list(data = mtcars[32:1, ]))) {
    expect_error(do.call(predict_by_cp, c(list(fit), bad)), class = "coppice_error")
  }
  expect_error(predict_by_cp(lm(mpg ~ wt, mtcars)), "`cart\\(\\)`")
})

test_that("xpred.rpart() gives all that rpart's does, for either kind of tree", {
  skip_if_not_installed("rpart")
  table <- rpart::kyphosis
  folds <- rep_len(1:3, nrow(table))
  for (formula in c(Kyphosis ~ Age + Start, cbind(Age, Number) ~ Start, Age ~ Start)) {
    ours <- cart(formula, table)
    theirs <- rpart::rpart(formula, table)
    expected <- xpred.rpart(theirs, folds, return.all = TRUE)
    expect_equal(xpred.rpart(ours, folds, return.all = TRUE), expected, ignore_attr = "dimnames")
  }
})
