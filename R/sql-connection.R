# From the user's arguments to a dialect, and all that is asked of a connection.

# The dialect, with the user's choice of `dates`. It also gets the members quote_name(x) and
# quote_text(x), which ask the connection if there is one.
choose_dialect <- function(con, dialect, dates) {
  if (!is.null(con) && !inherits(con, "DBIConnection")) {
    abort_argument("con", "must be a connection from `DBI::dbConnect()`.",
                   if (is.character(con)) " To name a database, use `dialect =`.")
  }
  name <- dialect_name(con, dialect)
  dialect <- if (is.null(name)) standard_dialect else sql_dialects[[name]]
  # With no database named, the SQL must be right on SQLite.
  usual <- if (is.null(name) && is.null(con)) "numbers" else dialect$dates
  dialect$dates <- check_choice(dates %||% usual, c("numbers", "text"), "dates")
  if (!is.null(con)) dialect <- dialect$connected(dialect, con)
  with_quoting(dialect, con)
}

# NULL if the database is not known.
dialect_name <- function(con, dialect) {
  if (!is.null(dialect)) {
    # A product's own name, such as "PostgreSQL" or "MariaDB", will do too.
    product <- if (is.character(dialect) && length(dialect) == 1L) dialect_of(dialect)
    dialect <- product %||% check_choice(dialect, names(sql_dialects), "dialect")
  }
  if (is.null(con) || inherits(con, "AnsiConnection")) {
    return(dialect)
  }
  found <- dialect_of(class(con)) %||%
    dialect_of(tryCatch(DBI::dbGetInfo(con)$dbms.name, error = function(e) NULL))
  if (length(unique(c(found, dialect))) > 1L) {
    abort_argument("dialect", "is \"", dialect, "\", but `con` is a connection to ",
                   sql_dialects[[found]]$title, ".")
  }
  if (is.null(c(found, dialect))) {
    warn("The database of `con` is not known, so standard SQL is written. Compare its answers ",
         "with `predict()`, or give a `dialect`.", class = "coppice_warning_dialect")
  }
  found %||% dialect
}

dialect_of <- function(driver_names) {
  Find(function(name) any(grepl(sql_dialects[[name]]$drivers, driver_names, ignore.case = TRUE)),
       names(sql_dialects))
}

with_quoting <- function(dialect, con) {
  dialect$quote_name <- function(x) {
    x <- enc2utf8(x)
    if (is.null(con)) dialect$name(x) else as.character(DBI::dbQuoteIdentifier(con, x))
  }
  dialect$quote_text <- function(x) {
    x <- enc2utf8(x)
    quoted <- if (is.null(con)) enclose(x, "'") else as.character(DBI::dbQuoteString(con, x))
    awkward <- which(dialect$is_awkward(x))
    if (length(awkward) > 0L) quoted[awkward] <- dialect$escape(x[awkward])
    quoted
  }
  dialect
}

can_select <- function(con, sql) {
  tryCatch(is.data.frame(DBI::dbGetQuery(con, paste("SELECT", sql))), error = function(e) FALSE)
}

# Some builds of RSQLite have EXP() and its kin only in an extension, which they bring with them.
load_sqlite_mathematics <- function(con, sql) {
  is_needed <- any(grepl("(EXP|LOG|LOG10|POWER|SQRT|FLOOR|CEIL)\\(", sql, useBytes = TRUE))
  if (is_needed && inherits(con, "SQLiteConnection") && !can_select(con, "EXP(0)")) {
    RSQLite::initExtension(con)
  }
}

# PostgreSQL compiles a costly query to machine code. For long SQL that takes minutes, and cannot be
# interrupted.
stop_postgres_compiling <- function(con, sql) {
  if (sql_bytes(sql) <= longest_compiled_sql) {
    return(NULL)
  }
  reason <- "PostgreSQL can take minutes to compile SQL of this length, so "
  if (is.null(con)) {
    message(reason, "run `SET jit = off` first.")
  } else if (isTRUE(DBI::dbGetQuery(con, "SELECT current_setting('jit', true)")[[1L]] == "on")) {
    DBI::dbExecute(con, "SET jit = off")
    message(reason, "`SET jit = off` has been run on `con`. Any other connection needs it too.")
  }
}
