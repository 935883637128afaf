test_that("weights and subset are found where they were written", {
  wrapper <- function(...) {
    w <- "the wrapper's own"
    cart(mpg ~ wt, mtcars, xval = 0, ...)
  }
  twice <- function(...) wrapper(...)
  w <- rep(1:2, 16L)
  expect_identical(twice(weights = w)$frame$wt[1L], 48)
  expect_identical(nobs(twice(subset = cyl > 4 & w == 1L)), sum(mtcars$cyl > 4 & w == 1L))
  fits <- lapply(list(mpg ~ wt), cart, mtcars, weights = w * cyl)
  expect_identical(fits[[1L]]$frame$wt[1L], sum(w * mtcars$cyl))
})

test_that("formulas name the predictors that terms() finds", {
  formulas <- c(mpg ~ ., mpg ~ . - wt - hp, mpg ~ wt + (hp - wt) + cyl - 1,
                log(mpg) ~ . - cyl + cyl, mpg ~ I(wt^2) + log(hp) + 0,
                mpg ~ (. - wt) - (hp - cyl) + (log(wt) + am))
  for (formula in formulas) {
    expect_setequal(cart(formula, mtcars, xval = 0)$schema$names,
                    attr(stats::terms(formula, data = mtcars), "term.labels"))
  }
  expect_error(cart(mpg ~ wt * hp, mtcars), "interaction `wt \\* hp`")
  expect_error(cart(mpg ~ . - weight, mtcars), "no column `weight`")
})

test_that("subset and na.action keep the rows that model.frame() keeps", {
  for (rows in list(airquality$Month > 6, -(1:40), c(1, 1, 2, 3, 4))) {
    frame <- do.call(stats::model.frame, list(Ozone ~ ., airquality, subset = rows))
    fit <- cart(Ozone ~ ., airquality, subset = rows, na.action = na.omit)
    expect_identical(names(fit$where), rownames(frame))
  }
  padded <- cart(Ozone ~ ., airquality, na.action = na.exclude)
  expect_identical(unname(is.na(fitted(padded))), !stats::complete.cases(airquality))
})

test_that("a response that names its table is read from the new rows", {
  train <- mtcars[1:16, ]
  test <- mtcars[17:32, ]
  expect_identical(assess(cart(log(train$mpg) ~ wt, train, minsplit = 4), test),
                   assess(cart(log(mpg) ~ wt, train, minsplit = 4), test))
  expect_identical(nobs(cart(test$mpg ~ wt, train)), 16L)
  expect_equal(unname(cart(test$mpg ~ wt, train)$y), test$mpg)
})

test_that("a variable in the workspace never stands in for the response of new rows", {
  assign("coppice_test_y", 1 + mtcars$mpg[1:16], globalenv())
  on.exit(rm("coppice_test_y", envir = globalenv()))
  train <- mtcars[1:16, ]
  fit <- cart(log(coppice_test_y) ~ wt, train)
  expect_error(assess(fit, mtcars[17:32, ]), "no column `coppice_test_y`", class = "coppice_error")
  expect_identical(assess(fit)$source, "training")
  # This one is a column of the table, however it is written.
  expect_equal(assess(cart(mtcars$mpg[1:16] ~ wt, train), mtcars[17:24, ]),
               assess(cart(mpg ~ wt, train), mtcars[17:24, ]))
})

test_that("a table of counts is data", {
  expect_identical(cart(Survived ~ Sex + Age, Titanic, weights = Freq)$frame$wt[1L], sum(Titanic))
})

test_that("a misspelt name does not send values to the wrong classes", {
  wrong <- c(virginica = 0.2, setosa = 0.3, versicolour = 0.5)
  expect_error(cart(Species ~ ., iris, parms = list(prior = wrong)), "none for \"versicolor\"")
  expect_error(random_forest(Species ~ ., iris, classwt = wrong), "`classwt` has names")
  expect_error(random_forest(Species ~ ., iris, sampsize = 50 * wrong), "`sampsize` has names")
  numbered <- list(prior = c("1" = 0.3, "2" = 0.7))
  expect_equal(cart(factor(am) ~ wt, mtcars, parms = numbered)$parms$prior, c(0.3, 0.7))
})

test_that("common slips get an error that says what to do", {
  for (fit in list(cart(am ~ ., mtcars), random_forest(am ~ ., mtcars, ntree = 2))) {
    expect_error(predict(fit, mtcars, type = "prob"), "make the response a factor")
    expect_error(cross_validate(fit, groups = "cyl"), "without quotes")
  }
  expect_error(prune(c45(Species ~ ., iris)), "must be from `cart()`", fixed = TRUE)
  expect_error(random_forest(am ~ ., mtcars, xtest = mtcars), "call `assess()`", fixed = TRUE)
})

test_that("a response that is picked out of its table is no predictor", {
  expected <- cart(Species ~ ., iris, xval = 0)$frame
  target <- "Species"
  for (formula in c(iris[, 5] ~ ., iris[["Species"]] ~ ., iris[[target]] ~ .)) {
    expect_identical(cart(formula, iris, xval = 0)$frame, expected)
  }
})

test_that("the counts of a table are no predictor", {
  fit <- c45(Survived ~ ., Titanic, weights = Freq)
  expect_named(model.frame(fit), c("Survived", "Class", "Sex", "Age", "(counts)"))
  expect_identical(tree_nodes(c45(Survived ~ ., Titanic)), tree_nodes(fit))
})

test_that("new rows under the wrong name are answered with the right one", {
  tree <- cart(ozone ~ ., ozone)
  forest <- random_forest(ozone ~ ., ozone, ntree = 5)
  for (tool in list(assess, compare_leaves, cross_validate, growth_steps, variable_importance)) {
    expect_error(tool(tree, newdata = ozone), "Give the rows as `data`")
  }
  expect_error(proximity(forest, newdata = ozone), "Give the rows as `data`")
  expect_error(partial_dependence(tree, newdata = ozone, variables = "wind"), "rows as `data`")
  for (tool in list(predict, shap_values, survival_curves)) {
    expect_error(tool(tree, data = ozone), "Give the rows as `newdata`")
  }
})
