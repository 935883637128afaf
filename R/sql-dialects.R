# What differs between databases. A dialect is a list, mostly of functions from SQL to SQL, and no
# other file asks which database it is writing for.
#
# Names and text:
#   title              the database's name, for messages
#   drivers            a pattern that matches the classes or product names of its connections
#   name(x)            quotes a column's name, when there is no connection to do it
#   folds_case         whether names that differ only in case are the same
#   is_unnameable(x)   whether no quoting would keep a name as it is
#   is_awkward(x)      whether quotes around a label could be misread, under some setting
#   escape(x)          such labels, in a form that no setting changes
#   text(x)            a column as text that equals only the very same characters
#   codes(x)           the same, for a column that may hold numbers that stand for labels
#   among(x, list)     whether such text is one of some literals
# Numbers:
#   double(x)          a number of any type in double precision
#   flag(x)            a logical column as 0 or 1
#   is_nan(x)          NULL if the database has no NaN
#   is_real(x)         whether a value has only single precision. NULL if none can have.
#   printed(x)         a column in double precision, with such a value read as it is printed
#   infinity           its literal, and `largest` the greatest cut that it lies above
#   cut(x), one_of_many_cuts(x)   a literal that a column is compared with, in a small model and in
#                      a large one
#   log(x)             the natural logarithm
#   clamp(x, limit)    a number, moved to within `limit` of zero
#   best(labels, scores)   the label of the greatest score, or of the first of those that tie
#   nth(scores, n)     the nth least of some numbers
# Time. A dialect that lacks days() and seconds() compares dates and date-times with text.
#   dates              the default for that argument of to_sql()
#   days(x), seconds(x)    a date or a date-time as a number since 1970
#   duration(x, unit)  a time difference in units of so many seconds, whether it is held as an
#                      interval or as that number already
# Tests:
#   if_else(test, yes, no)   the test `yes` where `test` is true, and elsewhere the test `no`, which
#                      is never true together with `test`
# Whole expressions:
#   finish(sql, is_number)   the last change to them
#   most_bytes         the longest SQL that it accepts, or can plan in about a minute
# Connections:
#   connected(dialect, con)   the dialect, with any changes that suit this connection's database
#   prepare(con, sql)  makes a connection ready to run some SQL

# Fills in each `{1}`, `{2}` and so on with the arguments, so that one can be used more than once.
sql_template <- function(...) {
  format <- gsub("[{]([0-9])[}]", "%\\1$s", paste(...))
  function(...) sprintf(format, ...)
}

enclose <- function(x, mark) {
  paste0(mark, gsub(mark, strrep(mark, 2L), x, fixed = TRUE), mark, recycle0 = TRUE)
}

hex_digits <- function(x) vapply(x, function(one) paste(charToRaw(one), collapse = ""), "")

# This is written when the database is not known. It keeps to what nearly all of them accept.
standard_dialect <- list(
  title = "the database", name = function(x) enclose(x, "\""), folds_case = FALSE,
  is_unnameable = function(x) FALSE, is_awkward = function(x) FALSE,
  text = identity, among = sql_template("{1} IN ({2})"),
  double = sql_template("CAST({1} AS DOUBLE PRECISION)"), flag = identity,
  infinity = "9e999", largest = .Machine$double.xmax,
  # LOG() has base 10 in some databases and base e in others, and not all have LN().
  log = sql_template("(LOG({1}) / LOG(EXP(1e0)))"),
  clamp = function(x, limit) x, cut = identity, one_of_many_cuts = identity,
  best = function(labels, scores) {
    # The score comes first, so that it cannot take a later alias for one of the user's columns.
    rows <- sql_union(paste0("SELECT ", scores, " AS score, ", seq_along(labels), " AS place, ",
                             labels, " AS label"))
    paste0("(SELECT label FROM (", rows, ") AS scores ORDER BY score DESC, place LIMIT 1)")
  },
  nth = function(scores, n) {
    paste0("(", sql_union(paste("SELECT", scores)), " ORDER BY 1 LIMIT 1 OFFSET ", n - 1L, ")")
  },
  dates = "text", duration = function(x, unit) x,
  if_else = sql_template("({3} OR {1} AND {2})"),
  finish = function(sql, is_number) sql, most_bytes = Inf,
  connected = function(dialect, con) dialect, prepare = function(con, sql) NULL
)

new_dialect <- function(...) {
  utils::modifyList(standard_dialect, utils::modifyList(list(
    folds_case = TRUE, clamp = sql_template("LEAST(GREATEST({1}, -{2}), {2})"),
    log = sql_template("LN({1})")
  ), list(...)))
}

sqlite_dialect <- new_dialect(
  title = "SQLite", drivers = "sqlite",
  # In double quotes, a name that is no column would silently be taken for text.
  name = function(x) enclose(x, "`"),
  text = sql_template("{1} COLLATE BINARY"),
  double = sql_template("CAST({1} AS REAL)"),
  log = standard_dialect$log, clamp = sql_template("MIN(MAX({1}, -{2}), {2})"),
  # SQLite looks for each bare constant among all those before it, which takes quadratic time.
  one_of_many_cuts = sql_template("IFNULL({1}, 0)"),
  # It has no type for dates, so R writes them as numbers.
  dates = "numbers",
  days = sql_template("(JULIANDAY(SUBSTR({1}, 1, 10)) - 2440587.5)"),
  # SQLite's own reading rounds to a thousandth of a second, so the fraction is read apart.
  seconds = sql_template("(STRFTIME('%%s', SUBSTR({1}, 1, 19)) +",
                         "CAST('0' || SUBSTR({1}, 20) AS REAL))"),
  most_bytes = 1e8,
  # Not every build has LN(), but only that gives the very digits that R's log() does.
  connected = function(dialect, con) {
    if (can_select(con, "LN(1)")) dialect$log <- sql_template("LN({1})")
    dialect
  },
  prepare = function(con, sql) load_sqlite_mathematics(con, sql)
)

duckdb_dialect <- new_dialect(
  title = "DuckDB", drivers = "duckdb",
  text = sql_template("CAST({1} AS VARCHAR) COLLATE \"binary\""),
  codes = sql_template("CASE WHEN TYPEOF({1}) IN ('DOUBLE', 'FLOAT')",
                       "THEN REGEXP_REPLACE(CAST({1} AS VARCHAR), '[.]0$', '')",
                       "ELSE CAST({1} AS VARCHAR) END COLLATE \"binary\""),
  # The planner would turn each long IN into a join, and stall on a few hundred of them.
  among = sql_template("LIST_CONTAINS([{2}], {1})"),
  double = sql_template("CAST({1} AS DOUBLE)"), flag = sql_template("CAST({1} AS INTEGER)"),
  is_nan = sql_template("ISNAN({1})"), is_real = sql_template("TYPEOF({1}) = 'FLOAT'"),
  printed = sql_template("CASE WHEN TYPEOF({1}) = 'FLOAT' THEN CAST({1} AS VARCHAR)::DOUBLE",
                         "ELSE CAST({1} AS DOUBLE) END"),
  infinity = "CAST('Infinity' AS DOUBLE)",
  best = function(labels, scores) {
    rows <- paste0("{'score': ", scores, ", 'place': ", -seq_along(labels), ", 'label': ", labels,
                   "}", collapse = ", ")
    paste0("STRUCT_EXTRACT(GREATEST(", rows, "), 'label')")
  },
  nth = function(scores, n) paste0("LIST_SORT([", paste(scores, collapse = ", "), "])[", n, "]"),
  days = sql_template("(CAST({1} AS DATE) - DATE '1970-01-01')"),
  seconds = sql_template("(CASE WHEN TYPEOF({1}) = 'TIMESTAMP WITH TIME ZONE'",
                         "THEN EPOCH_US(CAST({1} AS TIMESTAMPTZ))",
                         "ELSE EPOCH_US(CAST({1} AS TIMESTAMP)) END / 1e6)"),
  duration = sql_template("CASE WHEN TYPEOF({1}) = 'INTERVAL'",
                          "THEN EPOCH(CAST({1} AS INTERVAL)) / {2} ELSE CAST({1} AS DOUBLE) END"),
  # It runs this form about 15% quicker than the standard one.
  if_else = sql_template("CASE WHEN {1} THEN {2} ELSE {3} END"),
  most_bytes = 1e7
)

postgres_dialect <- new_dialect(
  title = "PostgreSQL", drivers = "postgres|^PqConnection", folds_case = FALSE,
  is_awkward = function(x) grepl("\\", x, fixed = TRUE),
  escape = function(x) paste0("E", enclose(gsub("\\", "\\\\", x, fixed = TRUE), "'")),
  text = sql_template("{1}::text COLLATE \"C\""), flag = sql_template("{1}::integer"),
  is_nan = sql_template("{1} = 'NaN'::float8"),
  is_real = sql_template("PG_TYPEOF({1}) = 'real'::regtype"),
  printed = sql_template("CASE WHEN PG_TYPEOF({1}) = 'real'::regtype THEN {1}::text::float8",
                         "ELSE {1}::float8 END"),
  infinity = "'Infinity'::float8",
  days = sql_template("({1}::date - DATE '1970-01-01')"),
  seconds = sql_template("CASE WHEN PG_TYPEOF({1}) = 'timestamptz'::regtype",
                         "THEN EXTRACT(EPOCH FROM {1}::timestamptz)",
                         "ELSE EXTRACT(EPOCH FROM {1}::timestamp) END::float8"),
  duration = sql_template("CASE WHEN PG_TYPEOF({1}) IN ('interval'::regtype, 'time'::regtype)",
                          "THEN EXTRACT(EPOCH FROM {1}::text::interval)::float8 / {2}",
                          "ELSE {1}::text::float8 END"),
  # It takes every literal for a decimal of unlimited width, and would answer with one.
  finish = function(sql, is_number) if (is_number) standard_dialect$double(sql) else sql,
  most_bytes = 3e7,
  prepare = function(con, sql) stop_postgres_compiling(con, sql)
)

mysql_dialect <- new_dialect(
  title = "MariaDB or MySQL", drivers = "maria|mysql", name = function(x) enclose(x, "`"),
  # Backslashes depend on the server's mode, and all but ASCII on the connection's character set.
  # One such label has them all escaped, since the two kinds of literal may not mix.
  is_awkward = function(x) rep(any(grepl("[^ -~]|\\\\", x, useBytes = TRUE)), length(x)),
  escape = function(x) paste0("_utf8mb4 X'", hex_digits(x), "'"),
  text = sql_template("CAST(CONVERT({1} USING utf8mb4) AS BINARY)"),
  double = sql_template("({1} + 0e0)"),
  # There is no function that gives a type, but only a FLOAT differs from its own text.
  is_real = sql_template("CONCAT({1}) + 0e0 <> {1}"),
  printed = sql_template("CASE WHEN CAST(CONCAT({1}) AS FLOAT) = {1} THEN CONCAT({1}) + 0e0",
                         "ELSE {1} + 0e0 END"),
  # It has no infinity, so a huge number stands for the result of a division by zero.
  infinity = "1e300", largest = 1e299,
  # A subquery in FROM cannot see the row, so each score is written twice.
  best = function(labels, scores) {
    last <- length(labels)
    paste0("CASE GREATEST(", paste(scores, collapse = ", "), ") ",
           paste("WHEN", scores[-last], "THEN", labels[-last], collapse = " "),
           " ELSE ", labels[last], " END")
  },
  # RAND() keeps the subquery out of a cache, which takes rows for the same if they differ by case.
  nth = function(scores, n) {
    standard_dialect$nth(replace(scores, 1L, paste(scores[1L], "+ 0 * RAND()")), n)
  },
  days = sql_template("DATEDIFF({1}, '1970-01-01')"),
  seconds = sql_template("(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {1}) / 1e6)"),
  duration = sql_template("CASE WHEN LOCATE(':', {1}) > 0 THEN TIME_TO_SEC({1}) / {2}",
                          "ELSE {1} + 0e0 END"),
  most_bytes = 1.6e7
)

spark_dialect <- new_dialect(
  title = "Spark", drivers = "spark|databricks",
  name = function(x) enclose(x, "`"),
  # Spark replaces `${name}` even inside quotes, and its versions differ on a quote within quotes.
  is_unnameable = function(x) grepl("${", x, fixed = TRUE),
  is_awkward = function(x) grepl("['\\\\$]", x, useBytes = TRUE),
  escape = function(x) paste0("CAST(X'", hex_digits(x), "' AS STRING)"),
  text = sql_template("CAST({1} AS STRING)"),
  codes = sql_template("CASE WHEN TYPEOF({1}) IN ('double', 'float')",
                       "THEN REGEXP_REPLACE(CAST({1} AS STRING), '[.]0$', '')",
                       "ELSE CAST({1} AS STRING) END"),
  double = sql_template("CAST({1} AS DOUBLE)"), flag = sql_template("CAST({1} AS INT)"),
  is_nan = sql_template("ISNAN({1})"), is_real = sql_template("TYPEOF({1}) = 'float'"),
  printed = sql_template("CASE WHEN TYPEOF({1}) = 'float' THEN DOUBLE(STRING({1}))",
                         "ELSE DOUBLE({1}) END"),
  infinity = "DOUBLE('Infinity')",
  best = function(labels, scores) {
    rows <- paste0("STRUCT(", scores, ", ", -seq_along(labels), ", ", labels, ")", collapse = ", ")
    paste0("GREATEST(", rows, ").col3")
  },
  nth = function(scores, n) {
    paste0("ELEMENT_AT(SORT_ARRAY(ARRAY(", paste(scores, collapse = ", "), ")), ", n, ")")
  },
  days = sql_template("UNIX_DATE(CAST({1} AS DATE))"),
  seconds = sql_template("(CASE WHEN TYPEOF({1}) = 'timestamp'",
                         "THEN UNIX_MICROS(CAST({1} AS TIMESTAMP))",
                         "ELSE TIMESTAMPDIFF(MICROSECOND, TIMESTAMP_NTZ '1970-01-01',",
                         "CAST({1} AS TIMESTAMP_NTZ)) END / 1e6)"),
  finish = function(sql, is_number) wrap_for_spark(sql),
  most_bytes = 5e6
)

# Spark turns an expression into one Java method, which runs slowly if it is long. A lambda beside
# the expression makes it write many short methods, and score twice as fast as without compiling.
# For a large model even that takes minutes, so there the expression goes inside a lambda, whose
# body is never compiled.
wrap_for_spark <- function(sql) {
  if (sql_bytes(sql) <= longest_compiled_sql) {
    return(sql)
  }
  if (sql_bytes(sql) <= longest_sql_compiled_in_parts) {
    return(paste("CASE WHEN EXISTS(ARRAY(0), unused -> TRUE) THEN", sql, "END"))
  }
  # The lambda's argument must not hide a column.
  argument <- "unused"
  while (any(grepl(argument, sql, ignore.case = TRUE))) argument <- paste0(argument, "_")
  paste0("TRANSFORM(ARRAY(0), ", argument, " -> ", sql, ")[0]")
}

# Beyond this many bytes, PostgreSQL and Spark are kept from compiling an expression as a whole.
longest_compiled_sql <- 1e4
longest_sql_compiled_in_parts <- 1e5

sql_dialects <- list(sqlite = sqlite_dialect, duckdb = duckdb_dialect, postgres = postgres_dialect,
                     mysql = mysql_dialect, spark = spark_dialect)
