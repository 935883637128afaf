test_that("a frame is read whichever way its columns are stored", {
  fit <- edited <- cart(Sepal.Length ~ Species + Sepal.Width, iris, xval = 0)
  edited$frame$var <- factor(fit$frame$var)
  edited$csplit <- fit$csplit + 0
  expect_identical(predict(edited, iris), predict(fit, iris))
  edited$csplit[] <- 1.5
  expect_error(predict(edited, iris), "`csplit` is not valid")
})

test_that("a tree that rpart has cut to its root has a summary", {
  skip_if_not_installed("rpart")
  root <- rpart::snip.rpart(cart(ozone ~ ., ozone, xval = 0), 1L)
  expect_output(summary(root), "Node number 1: 111 observations")
})
