test_each_model("pdp averages the predictions", function(model, response) {
  skip_if_not_installed("pdp")
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  expect_silent(found <- pdp::partial(
    fit, "x", pred.grid = data.frame(x = c(10, 50)), train = table, prob = TRUE
  ))
  expect_equal(found$yhat, vapply(c(10, 50), function(value) {
    mean(as.matrix(scores(fit, transform(table, x = value)))[, 1L])
  }, 0))
})

test_that("vip's table holds our importance", {
  forest <- random_forest(mpg ~ ., mtcars, ntree = 20)
  own <- variable_importance(forest, mtcars)
  found <- vip_importance(forest, data = mtcars)
  expect_s3_class(found, "vi")
  expect_equal(found$Variable, own$variable)
  expect_equal(found$Importance, own$importance)
  expect_identical(attr(vip_importance(forest), "type"), "impurity")
})
