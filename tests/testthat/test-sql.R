skip_if_not_installed("RSQLite")

test_that("SQLite gives predict()'s answers, also on the cuts", {
  for (seed in 1:3) {
    for (fit in awkward_trees(seed)) {
      expect_sql_predicts(fit, awkward_rows(fit, seed), seed > 1)
    }
  }
})

test_each_model("SQLite gives predict()'s answers", function(model, response) {
  table <- awkward_table(4, response)
  fit <- model$fit(y ~ ., table)
  expect_sql_predicts(fit, awkward_rows(fit, 4, model$takes_inf))

  table <- contract_table(response)
  table$y[] <- table$y[1L]
  expect_sql_predicts(model$fit(y ~ ., table), table)
})

test_that("forests keep their priors, mixed leaves and tied votes", {
  withr::local_seed(1)
  table <- awkward_table(5, "classes")
  forests <- list(
    random_forest(y ~ ., table, ntree = 2),
    random_forest(y ~ ., table, ntree = 10, maxnodes = 6, classwt = c(5, 1, 2)),
    random_forest(y == "" ~ ., table, ntree = 4),
    random_forest(y ~ ., table, ntree = 3, maxdepth = 0)
  )
  for (fit in forests) expect_sql_predicts(fit, awkward_rows(fit, 5))
})

test_that("many trees and many classes stay within SQLite's limits", {
  withr::local_seed(1)
  expect_sql_predicts(random_forest(Ozone ~ ., airquality), airquality)
  expect_sql_predicts(random_forest(Species ~ ., iris, ntree = 1200), iris)
  table <- data.frame(x = 1:510, y = factor(1:510))
  fit <- random_forest(y ~ x, table, ntree = 1, sampsize = 20)
  expect_sql_predicts(fit, table[1:30 * 17, ])
})

test_that("adjacent, tiny, huge and infinite values keep their sides", {
  x <- c(-Inf, -1e300, 0, 1e-300, 0.1, 0.1 + 2^-56, 1 / 3, 2^53, 1e300, Inf)
  table <- data.frame(x = rep(x, 4), y = rep(letters[1:10], 4))
  expect_identical(run_sql(cart(y ~ x, table, minsplit = 2), table), table$y)
  expect_identical(run_sql(c45(y ~ x, table), table), table$y)
})

test_that("a tree hundreds deep runs", {
  table <- data.frame(x = 1:300, y = factor(1:300 %% 2))
  fit <- cart(y ~ x, table, minsplit = 2, cp = 0, maxdepth = Inf, xval = 0)
  expect_gt(max(tree_nodes(fit)$depth), 200)
  expect_sql_predicts(fit, table)
})

test_that("dates may be held as text", {
  table <- awkward_table(1, "number")[c("day", "time", "y")]
  as_text <- transform(table, day = format(day), time = format(time))
  for (fit in list(cart(y ~ ., table, cp = 0), reptree(y ~ ., table))) {
    expect_equal(run_sql(fit, as_text, dates = "text"),
                 unname(predict(fit, table)))
  }
})

test_that("what SQL cannot do is refused", {
  expect_error(to_sql(cart(ozone ~ log(wind), ozone)), "`log(wind)`",
               fixed = TRUE)
  expect_error(to_sql(lm(ozone ~ ., ozone)), "a coppice model")
  expect_error(to_sql(random_forest(~., ozone, ntree = 2)), "without a response")
  table <- awkward_table(1, "number")[c("day", "y")]
  expect_error(to_sql(mars_splines(y ~ day, table), dates = "text"), "slope")
  expect_error(to_sql(cart(ozone ~ ., ozone), "sqlite"), "`con`")
})
