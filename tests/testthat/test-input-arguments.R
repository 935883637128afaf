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
