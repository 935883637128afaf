test_that("a waterfall runs from the mean to the row's prediction", {
  local_null_device()
  fit <- cart(mpg ~ ., mtcars, minsplit = 4, cp = 0)
  values <- shap_values(fit, mtcars)
  steps <- plot(values, row = "Valiant", most = 3)
  expect_equal(steps$start[1L], mean(mtcars$mpg))
  expect_equal(steps$end[3L], unname(predict(fit, mtcars["Valiant", ])))
  expect_identical(steps$variable,
                   c(names(sort(-abs(values["Valiant", ])))[1:2], "8 other predictors"))
  expect_equal(as.double(steps$value[1L]), mtcars["Valiant", steps$variable[1L]])
  expect_identical(plot(shap_values(fit, mtcars[6L, ]), most = 3), steps)
})

test_that("a waterfall explains the row's own class, unless another is named", {
  local_null_device()
  fit <- cart(Species ~ ., iris)
  values <- shap_values(fit, iris)
  prob <- predict(fit, iris[101L, ], type = "prob")
  expect_equal(plot(values, row = 101)$end[4L], prob[, "virginica"])
  expect_equal(plot(values, row = 101, class = "versicolor")$end[4L], prob[, "versicolor"])
  expect_identical(plot(values$virginica), plot(values, class = "virginica"))
  expect_identical(nlevels(plot(values, "importance")$class), 3L)
})

test_that("a beeswarm and a dependence plot pair each value with its row", {
  local_null_device()
  table <- transform(airquality, Month = factor(Month))
  values <- shap_values(cart(Ozone ~ ., table), table)
  swarm <- plot(values)
  expect_identical(levels(swarm$variable), names(sort(-colMeans(abs(values)))))
  wind <- swarm[swarm$variable == "Wind", ]
  expect_equal(wind$shap, unname(values[, "Wind"]))
  expect_identical(order(wind$rank), order(table$Wind))
  expect_true(all(is.na(swarm$rank[swarm$variable == "Month"])))

  text <- drawn(found <- plot(values, variable = "Solar.R", colour_by = "Month"))$text
  known <- !is.na(table$Solar.R)
  expect_equal(found$value, table$Solar.R[known])
  expect_equal(found$shap, unname(values[known, "Solar.R"]))
  expect_identical(found$colour_by, table$Month[known])
  expect_match(text, "Not drawn: 7 rows", all = FALSE)
})

test_that("the axis names the scale of the values", {
  fit <- boosted_trees(factor(am) ~ wt + hp, mtcars, ntree = 3)
  expect_true("SHAP value for log odds of 1" %in% drawn(plot(shap_values(fit, mtcars)))$text)
})

test_that("SHAP values still print and compute as a matrix", {
  values <- shap_values(cart(mpg ~ wt + hp, mtcars), mtcars[1:2, ])
  plain <- structure(values[, ], baseline = attr(values, "baseline"))
  expect_identical(capture.output(values), capture.output(plain))
  expect_identical(as.data.frame(values), as.data.frame(plain))
})

test_that("a SHAP plot checks its arguments", {
  local_null_device()
  fit <- cart(mpg ~ wt + hp, mtcars)
  values <- shap_values(fit, mtcars)
  expect_error(plot(values, row = 33), "`row` must be one whole number from 1 to 32")
  expect_error(plot(values, row = "Mini"), "`row` must be the number or the name")
  expect_error(plot(values, variable = "cyl"), "`variable` must name one of")
  expect_error(plot(values, "beeswarm", row = 1), "`row` has no use")
  expect_error(plot(values, class = "a"), "`class` has no use")
  expect_error(plot(t(values)), "must be whole")
  expect_error(plot(shap_values(fit, mtcars[0L, ])), "no values")
})
