skip_if_not_installed("RSQLite")

run_sql <- function(fit, rows, quotes_by_database = TRUE, ...) {
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  DBI::dbWriteTable(con, "new", rows)
  sql <- to_sql(fit, if (quotes_by_database) con, ...)
  DBI::dbGetQuery(con, paste("SELECT", sql, "AS answer FROM new"))$answer
}

expect_sql_predicts <- function(fit, rows, ...) {
  expected <- if (is.null(fit$schema$classes)) {
    predict_quietly(fit, rows)
  } else {
    as.character(predict_quietly(fit, rows, type = "class"))
  }
  testthat::expect_equal(run_sql(fit, rows, ...), expected, tolerance = 1e-13)
}

test_that("SQLite gives predict()'s answers, also on the cuts", {
  for (seed in 1:3) {
    for (fit in awkward_trees(seed)) {
      expect_sql_predicts(fit, awkward_rows(fit, seed), seed > 1)
    }
  }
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
  expect_error(to_sql(adtree(CLASS ~ ., hurricanes_sim)), "single tree")
  expect_error(to_sql(cart(ozone ~ ., ozone), "sqlite"), "`con`")
})
