#' A model as SQL
#'
#' Writes an SQL expression that gives what [predict()] gives, so that a database can score a table
#' that is too large for R. Put the expression in a `SELECT` from any table that has the model's
#' columns. It follows surrogates, and treats `NULL`, `NaN` and unseen levels as the model treats
#' missing values.
#'
#' @section Databases:
#' Databases differ in how they read numbers, text and dates, so the SQL is written for one of them.
#' Give the connection if you can, or else name the `dialect`. With neither, you get standard SQL,
#' which is right on SQLite but may not be elsewhere.
#'
#' | `dialect` | Tested on | Longest SQL |
#' | --- | --- | --: |
#' | `"sqlite"` | SQLite 3.40 | 100 MB |
#' | `"duckdb"` | DuckDB 1.5 | 10 MB |
#' | `"postgres"` | PostgreSQL 15 | 30 MB |
#' | `"mysql"` | MariaDB 10.11 | 16 MB |
#' | `"spark"` | Spark 4.1 | 5 MB |
#'
#' A forest takes 60 to 80 bytes for each leaf, and more for classes. So a default forest of numbers
#' takes about 13 MB for every 1,000 training rows. Longer SQL than the table allows is refused,
#' because the database would reject it or be very slow to read it. In that case, fit a smaller
#' model, or bring the rows to `predict()` in batches. The option `coppice.max_sql_bytes` changes
#' the limit.
#'
#' Two databases need preparing, which `to_sql()` does if it is given `con`. Some builds of RSQLite
#' have `EXP()` and other mathematical functions only after `RSQLite::initExtension(con)`. Before
#' long SQL, PostgreSQL needs `SET jit = off`, or it may spend minutes compiling the query.
#'
#' @section Columns:
#' * Labels must match exactly, as in R, whatever the column's collation. So `"a"`, `"A"` and `"a "`
#'   are three levels.
#' * A column of single precision (`REAL` or `FLOAT`) is read as it is printed. Its 0.1 counts as
#'   0.1, although the number that is stored is a little larger.
#' * A date-time without a zone is taken to be in UTC. MariaDB shows a `TIMESTAMP` column in the
#'   session's zone, so keep that at UTC, as the package RMariaDB does.
#' * A time difference is a number in the units that the model was fitted on. On DuckDB, PostgreSQL
#'   and MariaDB it may also be an `INTERVAL` or a `TIME`.
#'
#' @section Terms:
#' The database computes terms such as `log(x)` and `I(a / b)` from the columns, and so too the
#' offset of a forest or a boosted model. A term may combine these functions, and any other is
#' refused by name:
#' * `+`, `-`, `*`, `/`, `^`, and `%%` and `%/%` by a whole number.
#' * `log()`, `log2()`, `log10()`, `log1p()`, `exp()`, `sqrt()`, `abs()`, `sign()`, `floor()`,
#'   `ceiling()`, and `pmin()` and `pmax()` of two numbers.
#' * Comparisons, `&`, `|`, `!`, `%in%`, `is.na()` and `ifelse()`.
#' * `I()`, `as.numeric()`, `factor()`, `ordered()`, `scale()`, `cut()` with fixed breaks, and
#'   `poly()` of one column.
#'
#' As in R, the logarithm of a negative number is missing, and a division by zero is infinite.
#' MariaDB has no infinity, and uses 1e300 in its place. PostgreSQL and MariaDB stop with an error
#' if arithmetic overflows.
#'
#' @param fit Any model.
#' @param con A connection from `DBI::dbConnect()`. It decides the dialect, and quotes the names and
#'   labels.
#' @param dates How the table holds dates and date-times. `"numbers"` are days or seconds since
#'   1970, which is how R writes them to SQLite. That is the default for SQLite, and if no database
#'   is given. `"text"` is the default elsewhere, and stands both for the database's own types and
#'   for text such as `'2020-01-31 12:00:00'`. Standard SQL reads that only to the whole second.
#' @param dialect `"sqlite"`, `"duckdb"`, `"postgres"`, `"mysql"` (which is also for MariaDB) or
#'   `"spark"`. By default it follows `con`.
#' @param type For classes, `"class"` (the default) or `"prob"`. Other models give their number,
#'   which for survival times is the `"risk"`.
#' @return A string. If there are several answers for a row, it is a named vector with a string for
#'   each: the classes of `type = "prob"`, the quantiles of a boosted model, or several responses.
#' @examples
#' fit <- cart(Species ~ ., iris, maxsurrogate = 0)
#' cat(to_sql(fit))
#' to_sql(fit, dialect = "postgres", type = "prob")[["setosa"]]
#' @examplesIf requireNamespace("RSQLite", quietly = TRUE)
#' con <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
#' DBI::dbWriteTable(con, "flowers", iris[c(1, 51, 101), ])
#' DBI::dbGetQuery(con, paste("SELECT", to_sql(fit, con), "AS species FROM flowers"))
#'
#' prob <- to_sql(fit, con, type = "prob")
#' columns <- paste(prob, "AS", DBI::dbQuoteIdentifier(con, names(prob)), collapse = ", ")
#' DBI::dbGetQuery(con, paste("SELECT", columns, "FROM flowers"))
#' DBI::dbDisconnect(con)
#' @export
to_sql <- function(fit, con = NULL, dates = NULL, dialect = NULL, type = NULL) {
  fit <- check_model(fit)
  check_has_response(fit)
  type <- check_sql_type(type, fit)
  dialect <- choose_dialect(con, dialect, dates)
  sql <- write_sql(fit, dialect, type == "prob")
  sql <- dialect$finish(sql, is_number = type != "class")
  if (type != "class") names(sql) <- output_names(fit$schema)
  check_sql_size(sql_bytes(sql), dialect)
  dialect$prepare(con, sql)
  sql
}

check_sql_type <- function(type, fit) {
  type <- check_prediction_type(type, fit)
  if (type %in% curve_types) {
    abort_argument("type", "cannot be \"", type, "\": SQL gives only the risk. For survival ",
                   "curves, use `predict()`.")
  }
  type
}

# An expression for each of the model's outputs. Classes have one for each probability if the user
# `wants_prob`, and otherwise one for the class.
write_sql <- function(fit, dialect, wants_prob) UseMethod("write_sql")

#' @export
write_sql.coppice_model <- function(fit, dialect, wants_prob) {
  sql_ensemble(as_ensemble(fit), fit$schema, dialect, wants_prob)
}
