skip_if_not_installed("broom")

test_each_model("broom's tables", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  expect_s3_class(broom::tidy(fit), "tbl_df")
  expect_gt(nrow(broom::tidy(fit)), 0L)
  expect_identical(as.list(broom::glance(fit)[c("model", "nobs")]),
                   list(model = model$name, nobs = 60L))

  table$x[1L] <- table$y[2L] <- NA
  added <- broom::augment(fit, newdata = table)
  expect_equal(as.data.frame(added[names(table)]), table)
  if (response == "number") {
    expect_equal(added$.fitted, scores(fit, table))
    expect_equal(added$.resid, table$y - scores(fit, table))
  } else {
    expect_equal(added$.fitted, unname(predict(fit, table, type = "class")))
    expect_equal(as.matrix(added[paste0(".prob_", levels(table$y))]),
                 scores(fit, table), ignore_attr = TRUE)
  }
  expect_identical(nrow(broom::augment(fit, table[0L, 1:3])), 0L)
})

test_that("the figures are the model's", {
  tree <- cart(Species ~ ., iris)
  expect_equal(as.data.frame(broom::tidy(tree)), tree_nodes(tree))
  expect_equal(unlist(broom::glance(tree)[-1L]),
               c(leaves = 3, depth = 2, predictors = 4, nobs = 150))
  forest <- random_forest(mpg ~ ., mtcars, ntree = 20)
  expect_identical(broom::tidy(forest)$oob_error[20L],
                   broom::glance(forest)$oob_error)
  expect_identical(broom::tidy(forest)$leaves[3L],
                   broom::glance(forest_tree(forest, 3))$leaves)

  mars <- mars_splines(mpg ~ ., mtcars)
  peer <- stats::lm(mtcars$mpg ~ model.matrix(mars, mtcars)[, -1L])
  expect_equal(broom::tidy(mars)$estimate, broom::tidy(peer)$estimate)
  expect_equal(broom::glance(mars)$r.squared, broom::glance(peer)$r.squared)
  mars <- mars_splines(Species ~ ., iris)
  terms <- broom::tidy(mars)
  expect_identical(coef(mars)[cbind(terms$term, terms$class)], terms$estimate)
})

test_that("augment() finds the training rows, and needs no response", {
  fit <- cart(Ozone ~ ., airquality)
  expect_equal(broom::augment(fit)$.resid, unname(residuals(fit)))
  expect_named(broom::augment(fit, airquality[-1L]),
               c(names(airquality)[-1L], ".fitted"))
  expect_error(broom::augment(fit, airquality, airquality), "both")
})

test_that("augment() scores a forest's training table out of bag", {
  withr::local_seed(1)
  forest <- random_forest(Ozone ~ ., airquality, ntree = 50)
  is_fitted <- !is.na(airquality$Ozone)
  expect_equal(broom::augment(forest)$.resid, residuals(forest))
  expect_equal(broom::augment(forest, airquality)$.fitted,
               replace(predict(forest, airquality), is_fitted, fitted(forest)))
  expect_equal(broom::augment(forest, newdata = airquality)$.fitted, predict(forest, airquality))
  forest <- random_forest(Species ~ ., iris, ntree = 50)
  expect_identical(broom::augment(forest)$.fitted, fitted(forest))
})
