# The databases in which SQL is tested. Each is opened as a list:
#   dialect, con        for to_sql()
#   write(rows, types)  makes the table `new`. `types` may give some columns' types in SQL.
#   query(sql)          gives the answer as a data frame
# tools/with-databases starts the two servers, and tools/check-spark.R adds Spark through an option.
# The servers' sessions are in a zone far from UTC, which must change no answer.
test_databases <- getOption("coppice.test_databases", list(
  sqlite = function(frame) open_database("sqlite", "RSQLite", "SQLite", frame),
  duckdb = function(frame) {
    open_database("duckdb", "duckdb", "duckdb", frame, "SET autoinstall_known_extensions = false")
  },
  postgres = function(frame) {
    open_database("postgres", "RPostgres", "Postgres", frame, "SET TIME ZONE 'Asia/Kathmandu'",
                  host = server_socket("COPPICE_POSTGRES"), user = "coppice", dbname = "postgres")
  },
  mysql = function(frame) {
    open_database("mysql", "RMariaDB", "MariaDB", frame, "SET time_zone = '+05:45'",
                  unix.socket = server_socket("COPPICE_MARIADB"), dbname = "coppice", groups = NULL)
  }
))

server_socket <- function(variable) {
  testthat::skip_if_not(nzchar(Sys.getenv(variable)), paste(variable, "is not set"))
  Sys.getenv(variable)
}

open_database <- function(dialect, package, driver, frame, setting = NULL, ...) {
  arguments <- list(...)
  testthat::skip_if_not_installed(package)
  # Otherwise the drivers ask the system for its zone, which warns in a container.
  withr::local_envvar(TZ = "UTC", .local_envir = frame)
  con <- do.call(DBI::dbConnect, c(getExportedValue(package, driver)(), arguments))
  withr::defer(DBI::dbDisconnect(con), frame)
  for (sql in setting) DBI::dbExecute(con, sql)
  list(
    dialect = dialect, con = con, query = function(sql) DBI::dbGetQuery(con, sql),
    write = function(rows, types = NULL) {
      DBI::dbWriteTable(con, "new", rows, overwrite = TRUE, temporary = TRUE, field.types = types)
    }
  )
}

local_database <- function(name = "sqlite", frame = parent.frame()) test_databases[[name]](frame)

test_each_database <- function(description, check, names = base::names(test_databases)) {
  for (name in intersect(names, base::names(test_databases))) {
    testthat::test_that(paste0(name, ": ", description), {
      withr::local_seed(1)
      database <- local_database(name)
      check(database)
    })
  }
}

# Fills the table `new`. Time differences are held as numbers, unless they are given a type.
store_rows <- function(database, rows, types = NULL) {
  is_duration <- vapply(rows, inherits, NA, "difftime") & !names(rows) %in% names(types)
  rows[is_duration] <- lapply(rows[is_duration], as.double)
  rows$row_id <- seq_len(nrow(rows))
  database$write(rows, types)
}

# A column for each expression, with a row for each that was stored.
select_sql <- function(database, sql) {
  named <- paste0(sql, " AS answer_", seq_along(sql), collapse = ", ")
  found <- database$query(paste0("SELECT row_id, ", named, " FROM new"))
  unname(as.list(found[order(found[[1L]]), -1L, drop = FALSE]))
}

database_sql <- function(fit, database, quotes_by_database = TRUE, ...) {
  suppressMessages(to_sql(fit, if (quotes_by_database) database$con, dialect = database$dialect,
                          ...))
}

# What a database answers for these rows.
run_sql <- function(fit, rows, ..., database = local_database(frame = environment())) {
  store_rows(database, rows)
  select_sql(database, database_sql(fit, database, ...))[[1L]]
}

# Compares the numbers, or the class and all its probabilities, for rows that are stored already.
expect_stored_predicted <- function(fit, rows, database, ..., label = class(fit)[1L]) {
  columns <- function(x) unname(matrix_columns(x, ""))
  sql <- database_sql(fit, database, ...)
  if (is.null(fit$schema$classes)) {
    expected <- columns(predict_quietly(fit, rows))
  } else {
    sql <- c(sql, database_sql(fit, database, ..., type = "prob"))
    expected <- c(list(as.character(predict_quietly(fit, rows, type = "class"))),
                  columns(predict_quietly(fit, rows, type = "prob")))
  }
  testthat::expect_equal(select_sql(database, sql), expected, tolerance = 1e-11, label = label)
}

expect_sql_predicts <- function(fit, rows, ..., types = NULL,
                                database = local_database(frame = environment())) {
  store_rows(database, rows, types)
  expect_stored_predicted(fit, rows, database, ...)
}
