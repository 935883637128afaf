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

test_each_model("vip ranks the predictors", function(model, response) {
  skip_if_not_installed("vip")
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  found <- withr::with_seed(1, vip::vi(fit, data = table))
  own <- withr::with_seed(1, variable_importance(fit, table))
  expect_identical(found$Variable[1L], "x")
  expect_equal(found$Importance, own$importance[match(found$Variable, own$variable)])
})

test_that("vip draws the importance that a model keeps, and can permute by itself", {
  skip_if_not_installed("vip")
  forest <- withr::with_seed(1, random_forest(mpg ~ ., mtcars, ntree = 20))
  own <- variable_importance(forest, type = "impurity")
  expect_identical(attr(vip::vi(forest), "type"), "impurity")
  picture <- vip::vip(forest, num_features = 3L)
  expect_equal(picture$data$Importance, own$importance[1:3])
  local_null_device()
  expect_no_error(print(picture))
  permuted <- vip::vi(cart(mpg ~ wt + qsec, mtcars, maxdepth = 1), method = "permute",
                      train = mtcars[c("mpg", "wt", "qsec")], target = "mpg", metric = "rmse",
                      pred_wrapper = function(object, newdata) predict(object, newdata))
  expect_identical(permuted$Variable[permuted$Importance > 0], "wt")
})

test_that("vip reaches a model through parsnip", {
  skip_if_not_installed("vip")
  skip_if_not_installed("parsnip")
  fit <- parsnip::fit(parsnip::boost_tree("regression", "coppice", trees = 9), ozone ~ ., ozone)
  expect_equal(vip::vi(fit)$Importance, variable_importance(fit$fit, type = "impurity")$importance)
})

test_each_model("DALEX knows the task", function(model, response) {
  skip_if_not_installed("DALEX")
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  y <- if (response == "two classes") as.numeric(table$y == "high") else table$y
  explainer <- DALEX::explain(fit, table[1:3], y, verbose = FALSE)
  types <- c(number = "regression", "two classes" = "classification", classes = "multiclass")
  expect_identical(explainer$model_info$type, types[[response]])
  expected <- scores(fit, table)
  expect_equal(explainer$y_hat, if (response == "two classes") expected[, "high"] else expected)
})

test_that("DALEX's tools explain a classifier", {
  skip_if_not_installed("DALEX")
  fit <- boosted_trees(Species ~ ., iris, ntree = 10)
  all <- DALEX::explain(fit, iris[1:4], iris$Species, verbose = FALSE)
  expect_equal(DALEX::model_performance(all)$measures$accuracy, assess(fit, iris)$accuracy)
  one <- DALEX::explain(fit, iris[1:4], iris$Species == "virginica", verbose = FALSE,
                        predict_function_target_column = "virginica")
  expect_identical(one$model_info$type, "classification")
  chance <- function(rows) predict(fit, rows, type = "prob")[, "virginica"]
  parts <- DALEX::predict_parts(one, iris[120L, 1:4])
  expect_equal(utils::tail(parts$cumulative, 1L), chance(iris[120L, ]), ignore_attr = TRUE)
  profile <- DALEX::model_profile(one, "Petal.Width", N = NULL, grid_points = 3L)$agr_profiles
  expect_equal(profile$`_yhat_`, vapply(profile$`_x_`, function(width) {
    mean(chance(transform(iris, Petal.Width = width)))
  }, 0))
  losses <- withr::with_seed(1, DALEX::model_parts(all, B = 1L))
  losses <- losses[losses$variable %in% names(iris), ]
  expect_match(losses$variable[which.max(losses$dropout_loss)], "Petal")
})

test_that("DALEX explains the risk of a survival model", {
  skip_if_not_installed("DALEX")
  patients <- survival::veteran
  for (fitter in list(cart, inference_tree)) {
    fit <- fitter(survival::Surv(time, status) ~ karno + age, patients)
    expect_equal(DALEX::explain(fit, patients, verbose = FALSE)$y_hat,
                 unname(predict(fit, patients, type = "risk")))
  }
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
