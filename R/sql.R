#' A model as one SQL expression
#'
#' Writes SQL that gives the number or class that [predict()] gives, so that a
#' database can score a table too large for R. It follows surrogates, and treats
#' `NULL` and unseen levels as the model treats missing values.
#'
#' The table must have the model's predictors as columns, so terms such as
#' `log(x)` are refused. Factors are compared by label, with the database's own
#' collation, which must tell upper from lower case. Time differences are
#' numbers in the units that the model was fitted on. The expression is standard
#' SQL but for a subquery with `LIMIT`, which chooses the class in a forest and
#' for a row that is spread over several leaves. It is tested on SQLite.
#'
#' @param fit A single tree with a constant in each leaf, or a forest.
#' @param con The database's connection, by which the DBI package quotes names
#'   and labels. By default they are quoted as the standard says. Pass it if you
#'   can: SQLite takes a standard name that is no column for text, silently.
#' @param dates How the database holds dates and date-times: as `"numbers"` of
#'   days or seconds since 1970, which is how R writes them to SQLite, or as
#'   values that compare with `"text"` such as `'2020-01-31 12:00:00'`, in whole
#'   seconds and UTC. The default is `"numbers"` for SQLite or without `con`.
#' @param ... Must be empty.
#' @return A string.
#' @examplesIf requireNamespace("RSQLite", quietly = TRUE)
#' fit <- cart(Species ~ ., iris, maxsurrogate = 0)
#' cat(to_sql(fit))
#'
#' con <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
#' DBI::dbWriteTable(con, "flowers", iris[c(1, 51, 101), ])
#' DBI::dbGetQuery(con, paste("SELECT", to_sql(fit, con), "AS p FROM flowers"))
#' DBI::dbDisconnect(con)
#' @export
to_sql <- function(fit, con = NULL, dates = NULL, ...) UseMethod("to_sql")

#' @export
to_sql.default <- function(fit, con = NULL, dates = NULL, ...) {
  abort_argument("fit",
                 "must be a forest, or a single tree with a constant in ",
                 "each leaf.")
}

#' @export
to_sql.coppice_tree <- function(fit, con = NULL, dates = NULL, ...) {
  check_dots_empty(...)
  nodes <- node_table(check_model(fit))
  if (has_leaf_models(fit)) to_sql.default(fit)
  schema <- fit$schema
  language <- checked_sql_language(schema, nodes$variable, con, dates)
  routes <- sql_routes(nodes, schema, language)
  labels <- if (!is.null(schema$classes)) language$literal(schema$classes)
  results <- labels[nodes$value] %||% sql_number(nodes$value)
  if (!isTRUE(nodes$spreads) || all(is.na(routes$stops))) {
    return(sql_tree(routes, results))
  }
  # The long way round is only for the rows that stop at an inner node.
  spread <- sql_spread(nodes, routes, nodes$prob %||% nodes$value)
  paste0("COALESCE(",
         sql_tree(routes, replace(results, nodes$n_splits > 0L, "NULL")), ", ",
         if (is.null(labels)) spread else sql_best(labels, spread), ")")
}

checked_sql_language <- function(schema, variables, con, dates) {
  if (!requireNamespace("DBI", quietly = TRUE)) {
    abort("`to_sql()` needs the DBI package: run `install.packages(\"DBI\")`.")
  }
  if (!is.null(con) && !inherits(con, "DBIConnection")) {
    abort_argument("con", "must be a connection from `DBI::dbConnect()`.")
  }
  has_no_dates <- is.null(con) || inherits(con, "SQLiteConnection")
  dates <- check_choice(dates %||% if (has_no_dates) "numbers" else "text",
                        c("numbers", "text"), "dates")
  sql_language(schema, variables, con %||% DBI::ANSI(), dates)
}
