# What SQLite answers for these rows.
run_sql <- function(fit, rows, quotes_by_database = TRUE, ...) {
  testthat::skip_if_not_installed("RSQLite")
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
  testthat::expect_equal(run_sql(fit, rows, ...), expected, tolerance = 1e-12)
}
