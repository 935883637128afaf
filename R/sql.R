#' A model as one SQL expression
#'
#' Writes SQL that gives the number or class that [predict()] gives, so that a
#' database can score a table too large for R. It follows surrogates, and treats
#' `NULL` and unseen levels as the model treats missing values. This needs the package DBI.
#'
#' The table must have the model's predictors as columns, so terms such as
#' `log(x)` are refused. Factors are compared by label, with the database's own
#' collation, which must tell upper from lower case. Time differences are
#' numbers in the units that the model was fitted on. The expression is standard
#' SQL but for a subquery with `LIMIT`, which chooses among the scores of three
#' or more classes. It is tested on SQLite.
#'
#' The offset of a boosted model must be a column, or the `log()` of one. Its losses for counts and
#' amounts need the database's `EXP()`, and such a logarithm needs `LN()`.
#'
#' A forest takes about 50 bytes for each leaf, and more for classes. The time
#' that SQLite needs to read it grows with the leaves times the distinct cuts,
#' so limit `maxnodes` if a forest has more than about 100,000 leaves.
#'
#' @param fit Any model.
#' @param con The database's connection, by which the DBI package quotes names
#'   and labels. By default they are quoted as the standard says. Pass it if you
#'   can: SQLite takes a standard name that is no column for text, silently.
#' @param dates How the database holds dates and date-times: as `"numbers"` of
#'   days or seconds since 1970, which is how R writes them to SQLite, or as
#'   values that compare with `"text"` such as `'2020-01-31 12:00:00'`, in whole
#'   seconds and UTC. The default is `"numbers"` for SQLite or without `con`.
#' @return A string or, for a boosted model of several quantiles, a named one for each.
#' @examplesIf requireNamespace("RSQLite", quietly = TRUE)
#' fit <- cart(Species ~ ., iris, maxsurrogate = 0)
#' cat(to_sql(fit))
#'
#' con <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
#' DBI::dbWriteTable(con, "flowers", iris[c(1, 51, 101), ])
#' DBI::dbGetQuery(con, paste("SELECT", to_sql(fit, con), "AS p FROM flowers"))
#' DBI::dbDisconnect(con)
#' @export
to_sql <- function(fit, con = NULL, dates = NULL) {
  fit <- check_model(fit)
  check_has_response(fit)
  write_sql(fit, sql_speaker(fit$schema, con, dates))
}

# `speak(variables)` gives the language for the predictors that the model uses.
write_sql <- function(fit, speak) UseMethod("write_sql")

#' @export
write_sql.coppice_model <- function(fit, speak) sql_ensemble(as_ensemble(fit), fit$schema, speak)

sql_speaker <- function(schema, con, dates) {
  if (!requireNamespace("DBI", quietly = TRUE)) {
    abort("`to_sql()` needs the DBI package: run `install.packages(\"DBI\")`.")
  }
  if (!is.null(con) && !inherits(con, "DBIConnection")) {
    abort_argument("con", "must be a connection from `DBI::dbConnect()`.")
  }
  has_no_dates <- is.null(con) || inherits(con, "SQLiteConnection")
  dates <- check_choice(dates %||% if (has_no_dates) "numbers" else "text",
                        c("numbers", "text"), "dates")
  con <- con %||% DBI::ANSI()
  function(variables) sql_language(schema, variables, con, dates)
}
