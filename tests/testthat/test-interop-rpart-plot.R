skip_if_not_installed("rpart.plot")

# The table is out of reach once this returns.
fit_inside <- function(grow, formula, ...) {
  own_rows <- transform(mtcars, gear = factor(gear), heavy = wt > 3.3,
                        carb = as.integer(carb))
  grow(formula, own_rows, minsplit = 6, ...)
}

test_that("a fit made inside a function is drawn as rpart's is, silently", {
  formulas <- c(mpg ~ hp + drat, mpg ~ heavy + am + carb, gear ~ qsec + vs,
                mpg ~ gear, mpg ~ log(disp))
  for (formula in formulas) {
    ours <- fit_inside(cart, formula)
    peer <- fit_inside(rpart::rpart, formula, model = TRUE)
    for (draw in c(rpart.plot::rpart.plot, rpart.plot::prp)) {
      expect_silent(page <- drawn(draw(ours)))
      expect_identical(page$text, drawn(draw(peer))$text)
    }
    expect_identical(printed(expect_silent(rpart.plot::rpart.rules(ours))),
                     printed(rpart.plot::rpart.rules(peer)))
  }
})

test_that("pruned trees and a lone root are drawn", {
  fit <- fit_inside(cart, mpg ~ hp + drat)
  expect_silent(page <- drawn(rpart.plot::rpart.plot(prune(fit, cp = 0.3))))
  expect_match(page$text, "^hp", all = FALSE)
  expect_silent(drawn(rpart.plot::prp(fit_inside(cart, mpg ~ hp, cp = 1))))
})

test_that("nothing else is given the made-up rows", {
  expect_null(fit_inside(cart, mpg ~ hp)[["model"]])
  expect_identical(nrow(fit_inside(cart, mpg ~ hp, model = TRUE)[["model"]]), 32L)
})

test_that("model.frame() and xpred.rpart() find the real rows", {
  fit <- cart(mpg ~ hp + am, mtcars, minsplit = 6)
  # This comes first: xpred.rpart() can crash unless rpart() has just grown the same tree.
  peer <- rpart::rpart(mpg ~ hp + am, mtcars, minsplit = 6)
  expect_identical(model.frame(fit)$hp, mtcars$hp)
  folds <- rep_len(1:4, 32L)
  expect_equal(rpart::xpred.rpart(fit, folds), rpart::xpred.rpart(peer, folds))
})
