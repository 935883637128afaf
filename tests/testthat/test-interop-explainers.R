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

test_that("shapviz takes our values, and draws them", {
  skip_if_not_installed("shapviz")
  forest <- withr::with_seed(1, random_forest(ozone ~ ., ozone, ntree = 20))
  values <- shap_values(forest, ozone)
  shap <- shapviz::shapviz(values, X = ozone, baseline = attr(values, "baseline"))
  expect_equal(rowSums(shapviz::get_shap_values(shap)) + shapviz::get_baseline(shap),
               predict(forest, ozone), ignore_attr = TRUE)
  expect_equal(shapviz::sv_importance(shap, kind = "no"),
               sort(colMeans(abs(values)), decreasing = TRUE))
  withr::local_pdf(NULL)
  expect_silent(print(shapviz::sv_waterfall(shap, row_id = 1L)))

  by_class <- lapply(shap_values(cart(Species ~ ., iris), iris), function(values) {
    shapviz::shapviz(values, X = iris, baseline = attr(values, "baseline"))
  })
  expect_named(shapviz::mshapviz(by_class), levels(iris$Species))
})
