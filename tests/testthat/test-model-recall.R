test_that("model.frame() gives the rows that stats gives, for any model", {
  expected <- stats::model.frame(log(Ozone) ~ Wind + Solar.R, airquality, weights = Day,
                                 subset = Month > 5, na.action = na.omit)
  for (method in list(cart, random_forest, reptree, m5, mars_splines, prim_boxes)) {
    fit <- method(log(Ozone) ~ Wind + Solar.R, airquality, weights = Day, subset = Month > 5,
                  na.action = na.omit)
    frame <- model.frame(fit)
    expect_equal(c(frame), c(expected))
    expect_identical(row.names(frame), row.names(expected))
  }
  expect_named(model.frame(random_forest(iris[1:2], iris$Species, ntree = 2)),
               c("y", "Sepal.Length", "Sepal.Width"))
})

test_that("a table that is gone or changed is reported alike by every tool", {
  table <- mtcars
  fit <- cart(mpg ~ ., table, y = FALSE)
  tools <- list(model.frame, growth_steps, split_scores, residuals)
  table$mpg <- table$mpg + 1
  for (tool in tools) expect_error(tool(fit), "not what the model was fitted on")
  rm(table)
  for (tool in tools) expect_error(tool(fit), "`table`, cannot be found", class = "coppice_error")
  expect_identical(model.frame(fit, mtcars)$mpg, mtcars$mpg)
})

test_that("a tree from a forest of `x` and `y` finds its rows, and says what it is", {
  tree <- forest_tree(random_forest(iris[1:4], iris$Species, ntree = 1), 1)
  expect_identical(growth_steps(tree)$nodes$n[1L], 150L)
  expect_identical(generics::glance(tree)$model, "forest_tree")
})
