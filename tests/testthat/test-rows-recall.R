test_that("model.frame() gives the rows that stats gives, for any model", {
  expected <- stats::model.frame(log(Ozone) ~ Wind + Solar.R, airquality, weights = Day,
                                 subset = Month > 5, na.action = na.omit)
  for (method in list(cart, random_forest, stump, m5, mars_splines, prim_boxes)) {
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

test_that("a change to any predictor is noticed, and another order of rows is not", {
  table <- as.data.frame(scale(mtcars))
  fit <- cart(mpg ~ ., table)
  expect_identical(assess(fit, table[32:1, ])$source, "training")
  table$carb <- 2 * table$carb
  expect_error(assess(fit), "have changed")
  wide <- as.data.frame(matrix(sin(1:2000), 20L))
  fit <- cart(V1 ~ ., wide)
  wide$V100[1L] <- 0
  expect_error(assess(fit), "have changed")
})

test_that("columns that were added after the fit are not taken for predictors", {
  table <- weather
  fit <- id3(play ~ ., table)
  steps <- growth_steps(fit)
  table$predicted <- predict(fit, table)
  expect_identical(growth_steps(fit), steps)
  expect_setequal(names(model.frame(fit)), names(weather))
})

test_that("a model keeps weights that are no column, whatever becomes of their variable", {
  fits <- list()
  for (power in c(1, 8)) {
    w <- proportions(ozone$wind^power)
    fits[[paste(power)]] <- cart(ozone ~ ., ozone, weights = w)
  }
  expect_equal(assess(fits[[1L]])$rmse,
               sqrt(stats::weighted.mean(residuals(fits[[1L]])^2, ozone$wind)))
  expect_equal(assess(fits[[2L]])$rmse, sqrt(sum(w * residuals(fits[[2L]])^2)))
  expect_error(rank_models(fits), "`weights` must be given")
})

test_that("a model is fitted again with the settings that it had, however they were written", {
  leaves <- function(fit) withr::with_seed(1, cross_validate(fit, iris, folds = 3)$folds$leaves)
  expected <- leaves(c45(Species ~ ., iris, minbucket = 40))
  grid <- data.frame(size = c(40, 2))
  fits <- list()
  for (i in 1:2) {
    row <- grid[i, , drop = FALSE]
    fits[[i]] <- c45(Species ~ ., iris, minbucket = floor(row$size))
  }
  expect_identical(leaves(fits[[1L]]), expected)
  expect_false(identical(leaves(fits[[2L]]), expected))
  wrapper <- function(table, ...) c45(Species ~ ., table, ...)
  expect_identical(leaves(wrapper(iris, minbucket = grid$size[1L])), expected)

  judge <- function(counts) -nrow(counts)
  fit <- relevance_tree(play ~ ., weather, relevance = judge)
  judge <- function(counts) stop("This is not the model's function.")
  expect_s3_class(cross_validate(fit, folds = 2), "coppice_validation")
})

test_that("validation numbers rows as the user's table does, and takes its labels", {
  fit <- cart(Ozone ~ ., airquality, subset = Day > 3)
  found <- cross_validate(fit, groups = airquality$Month)$predictions
  expect_equal(airquality$Ozone[found$row], found$observed)
  expect_true(all(tapply(found$fold, airquality$Month[found$row], stats::var) == 0))
  forest <- random_forest(Ozone ~ ., airquality, groups = airquality$Month, ntree = 5)
  expect_match(cross_validate(forest, folds = 3)$description, "5 groups")
})

test_that("groups follow their rows when `subset` reorders or repeats them", {
  table <- transform(mtcars, site = rep(1:8, each = 4L))
  for (rows in list(c(seq(1L, 31L, 2L), seq(2L, 32L, 2L)), c(2:32, 2L))) {
    forest <- random_forest(mpg ~ wt, table, groups = table$site, subset = rows, ntree = 5)
    found <- cross_validate(forest, folds = 4)$predictions
    expect_true(all(tapply(found$fold, table$site[found$row], stats::var) == 0))
  }
})

test_that("strata of the training table are not laid over another table", {
  forest <- random_forest(mpg ~ wt, mtcars, strata = rep(1:2, 16L), ntree = 5)
  expect_error(cross_validate(forest, mtcars[32:9, ], folds = 2), "`strata` are needed")
})

test_that("a setting's name may mean a column of a grid", {
  grid <- data.frame(id = 1:2, m = c(1, 2))
  id <- m <- 1
  forests <- list(random_forest(mpg ~ ., mtcars, ntree = 5, mtry = with(grid, max(m))),
                  random_forest(mpg ~ ., mtcars, ntree = 5, mtry = subset(grid, id > 1)[, 2]))
  for (forest in forests) {
    expect_identical(refit_recipe(forest, environment())$settings$mtry, 2L)
  }
})

test_that("a model does not keep the columns that its settings mention", {
  table <- transform(mtcars, id = paste0("patient", 1:32))
  forest <- random_forest(mpg ~ wt, table, groups = table$id, ntree = 5,
                          nodesize = length(table$hp) %/% 8)
  expect_length(grepRaw("patient", serialize(forest, NULL)), 0L)
  expect_s3_class(cross_validate(forest, folds = 2), "coppice_validation")
})

test_that("tools that use no weights do not mind if they have changed", {
  w <- 1 + ozone$wind
  fit <- cart(ozone ~ ., ozone, weights = w)
  tools <- function() {
    list(partial_dependence(fit, variables = "wind"), generics::augment(fit), compare_leaves(fit))
  }
  before <- tools()
  w <- w^2
  expect_identical(tools(), before)
})

test_that("models with the same weights are ranked though they drop different rows", {
  ranking <- rank_models(cart(Temp ~ Wind, airquality, weights = Day),
                         cart(Temp ~ Ozone, airquality, weights = Day),
                         data = airquality, folds = 2)
  expect_identical(nrow(ranking), 2L)
})

test_that("polynomials of a skewed column are known again", {
  set.seed(1)
  table <- data.frame(x = rlnorm(500L, 0, 2), y = rnorm(500L))
  for (degree in 4:5) {
    fit <- cart(y ~ poly(x, degree), table, xval = 0)
    expect_identical(assess(fit)$source, "training")
  }
  table$x[1L] <- table$x[1L] + 1
  expect_error(assess(fit), "have changed")
})

test_that("the counts of a table may be its response", {
  expect_identical(cart(Freq ~ ., Titanic, method = "poisson", xval = 0)$frame,
                   cart(Freq ~ ., as.data.frame(Titanic), method = "poisson", xval = 0)$frame)
})

test_that("a model does not keep a function that refers to a table", {
  table <- transform(mtcars, id = paste0("patient", 1:32))
  drop_rows <- function(frame) if (nrow(table) > 0L) stats::na.omit(frame)
  fit <- cart(mpg ~ wt, table, na.action = drop_rows)
  expect_length(grepRaw("patient", serialize(fit, NULL)), 0L)
})

test_that("rows come back with the model's levels, however the table declares them", {
  fit <- manual_tree(play ~ ., weather, finish = id3)
  table <- as.data.frame(lapply(weather, as.character))
  expect_equal(c(model.frame(fit, table))[-1L], c(model.frame(fit))[-1L])
  expect_s3_class(cross_validate(fit, table, folds = 2), "coppice_validation")
})

test_that("a model that was fitted through a wrapper's dots finds its table", {
  wrapper <- function(method, ...) method(...)
  cars <- mtcars[1:25, ]
  fit <- wrapper(cart, mpg ~ wt, cars, xval = 0)
  expect_identical(fit$call$data, quote(cars))
  expect_identical(model.frame(fit)$mpg, cars$mpg)

  by_size <- function(...) lapply(c(5, 10), function(size) cart(..., minsplit = size))
  in_local <- function(...) local(cart(...))
  for (fit in c(by_size(mpg ~ wt, cars), list(in_local(mpg ~ wt, cars)))) {
    expect_identical(fit$call$data, quote(cars))
    expect_identical(model.frame(fit)$mpg, cars$mpg)
  }
})
