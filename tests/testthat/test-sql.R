# The arguments of to_sql(), what it refuses, and standard SQL. test-sql-databases.R runs the
# dialects.

ozone_tree <- cart(ozone ~ ., ozone)
iris_tree <- cart(Species ~ ., iris)

test_that("standard SQL is right on SQLite, also on the cuts", {
  database <- replace(local_database(), "dialect", list(NULL))
  for (fit in awkward_trees(2)) {
    expect_sql_predicts(fit, awkward_rows(fit, 2), quotes_by_database = FALSE, database = database)
  }
  table <- awkward_table(1, "number")[c("day", "time", "y")]
  store_rows(database, transform(table, day = format(day), time = format(time)))
  for (fit in list(cart(y ~ ., table, cp = 0), reptree(y ~ ., table))) {
    expect_equal(select_sql(database, to_sql(fit, NULL, "text"))[[1L]], unname(predict(fit, table)))
  }
})

test_that("many trees, and trees that keep rows at inner nodes, are right on SQLite", {
  withr::local_seed(1)
  expect_sql_predicts(random_forest(Species ~ ., iris, ntree = 1200), iris)
  fit <- awkward_trees(3)[[1L]]
  expect_sql_predicts(fit, awkward_rows(fit, 3))
})

test_that("a logarithm needs no connection, whichever base SQLite's LOG() has", {
  database <- local_database()
  RSQLite::initExtension(database$con)
  fit <- mars_splines(ozone ~ log(wind), ozone)
  expect_sql_predicts(fit, ozone, quotes_by_database = FALSE, database = database)
})

test_that("a missing column is an error on SQLite, and is not taken for text", {
  expect_error(run_sql(ozone_tree, ozone["wind"], quotes_by_database = FALSE), "no such column")
})

test_that("there is a named expression for each of several answers", {
  expect_named(to_sql(iris_tree, type = "prob"), levels(iris$Species))
  expect_named(to_sql(iris_tree), NULL)
  expect_named(to_sql(ozone_tree, dialect = "postgres"), NULL)
  expect_identical(to_sql(ozone_tree, dialect = "MariaDB"), to_sql(ozone_tree, dialect = "mysql"))
  expect_named(to_sql(cart(cbind(ozone, wind) ~ ., ozone, method = "mrt")), c("ozone", "wind"))
})

test_that("the dialect follows the connection", {
  con <- local_database()$con
  fit <- cart(ozone ~ wind, ozone)
  expect_identical(to_sql(fit, con), to_sql(fit, dialect = "sqlite"))
  expect_identical(to_sql(fit, DBI::ANSI(), dialect = "duckdb"), to_sql(fit, dialect = "duckdb"))
  expect_error(to_sql(fit, con, dialect = "duckdb"), "`con` is a connection to SQLite")

  other <- methods::setClass("OtherConnection", contains = "DBIConnection", where = environment())()
  expect_warning(sql <- to_sql(fit, other), "not known", class = "coppice_warning_dialect")
  expect_identical(sql, to_sql(fit))
})

test_each_database("the connection alone decides the dialect", function(database) {
  expect_identical(dialect_name(database$con, NULL), database$dialect)
})

test_each_database("long SQL is not compiled", function(database) {
  jit <- function() database$query("SHOW jit")[[1L]]
  forest <- random_forest(ozone ~ ., ozone, ntree = 50)
  expect_silent(to_sql(ozone_tree, database$con))
  expect_message(to_sql(forest, dialect = "postgres"), "run `SET jit = off` first")
  expect_identical(jit(), "on")
  expect_message(to_sql(forest, database$con), "has been run on `con`")
  expect_identical(jit(), "off")
}, "postgres")

test_that("SQL that is too long is refused, with its size and what to do", {
  withr::local_seed(1)
  table <- data.frame(x = stats::runif(1500L), y = stats::runif(1500L))
  forest <- random_forest(y ~ x, table)
  expect_error(to_sql(forest, dialect = "spark"), class = "coppice_error_size",
               "about [0-9]+ MB, and the limit for Spark is 5 MB. Fit a smaller")

  size <- nchar(to_sql(ozone_tree, dialect = "duckdb"))
  withr::local_options(coppice.max_sql_bytes = size)
  expect_no_error(to_sql(ozone_tree, dialect = "duckdb"))
  withr::local_options(coppice.max_sql_bytes = size - 1)
  expect_error(to_sql(ozone_tree, dialect = "duckdb"), class = "coppice_error_size")
  withr::local_options(coppice.max_sql_bytes = "large")
  expect_error(to_sql(ozone_tree), "coppice.max_sql_bytes", class = "coppice_error_argument")
})

test_that("a term that SQL cannot compute is refused by name", {
  table <- transform(ozone, g = gl(3L, 37L), wait = as.difftime(wind, units = "mins"))
  table$m <- cbind(table$wind, table$temperature)
  expect_refused <- function(formula, reason) {
    fit <- cart(formula, table, cp = 0)
    expect_error(to_sql(fit), paste0("SQL cannot compute `", deparse1(formula[[3L]])), fixed = TRUE)
    expect_error(to_sql(fit), reason, fixed = TRUE, class = "coppice_error_model")
  }
  expect_refused(ozone ~ I(1 + sin(wind)), "no translation of `sin()`")
  expect_refused(ozone ~ pmin(wind, 9, na.rm = TRUE), "those arguments of `pmin()`")
  expect_refused(ozone ~ log(wind, temperature), "must be a constant")
  expect_refused(ozone ~ as.numeric(g), "only with numbers")
  expect_refused(ozone ~ as.numeric(wait), "only with numbers")
  expect_refused(ozone ~ factor(wind / 7), "have been rounded")
  expect_refused(ozone ~ m, "one column of a matrix")
  expect_refused(ozone ~ poly(wind, temperature, degree = 2), "poly()")
  sqrt <- function(x) -x
  expect_refused(ozone ~ sqrt(wind), "no translation of `sqrt()`")
})

test_that("a term that the model does not use is not refused", {
  fit <- cart(Species ~ Petal.Length + sin(Sepal.Width), iris, maxsurrogate = 0)
  expect_sql_predicts(fit, iris)
})

test_that("names that a database would confuse are refused", {
  table <- data.frame(x = 1:40, X = 40:1, y = 1:40 * 2)
  expect_error(to_sql(cart(y ~ ., table), dialect = "duckdb"), "the columns `x`, `X` apart")
  expect_no_error(to_sql(cart(y ~ ., table), dialect = "postgres"))
  names(table)[1L] <- "${x}"
  expect_error(to_sql(cart(y ~ ., table), dialect = "spark"), "would rewrite the name")
})

test_that("bad arguments are refused", {
  expect_error(to_sql(lm(ozone ~ ., ozone)), "a coppice model")
  expect_error(to_sql(random_forest(~., ozone, ntree = 2)), "without a response")
  table <- awkward_table(1, "number")[c("day", "y")]
  expect_error(to_sql(mars_splines(y ~ day, table), dates = "text"), "slope")
  expect_error(to_sql(ozone_tree, "sqlite"), "`con`.*use `dialect =`")
  expect_error(to_sql(ozone_tree, dialect = "oracle"), "`dialect` must be one of")
  expect_error(to_sql(ozone_tree, type = "prob"), "fitted on numbers")
  expect_error(to_sql(iris_tree, type = "node"), "`type` must be one of")
  skip_if_not_installed("survival")
  expect_error(to_sql(cart(survival_formula, survival_table()), type = "median"), "only the risk")
})
