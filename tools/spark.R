# A local Spark, as a list like those of tests/testthat/helper-sql.R. It also has its `version`, and
# close(). Sourced by tools/check-spark.R and bench/sql.R.
#
# It needs the package processx, Java, and a Python that has pyspark. The variable PYSPARK_PYTHON
# names that Python, if it is not python3.
open_spark <- function() {
  scratch <- tempfile("spark")
  dir.create(scratch)
  log <- file.path(scratch, "log")
  session <- processx::process$new(
    Sys.getenv("PYSPARK_PYTHON", "python3"), c("tools/spark-session.py", scratch),
    stdin = "|", stdout = "|", stderr = log, env = c("current", SPARK_LOCAL_IP = "127.0.0.1")
  )
  reply <- function() {
    repeat {
      session$poll_io(-1L)
      line <- session$read_output_lines(1L)
      if (any(startsWith(line, "done "))) {
        return(substring(line, 6L))
      }
      if (any(startsWith(line, "failed "))) stop("Spark ", line, call. = FALSE)
      if (!session$is_incomplete_output()) {
        stop("Spark has stopped:\n", paste(utils::tail(readLines(log)), collapse = "\n"))
      }
    }
  }
  version <- reply()
  query <- function(sql) {
    file <- file.path(scratch, "statement")
    writeBin(charToRaw(enc2utf8(sql)), file)
    session$write_input(paste0(file, "\n"))
    reply()
    read_spark_answer(file)
  }
  list(dialect = "spark", version = version, query = query,
       write = function(rows, types = NULL) write_spark_table(rows, types, query, scratch),
       # Spark ends by itself when its input does.
       close = function() {
         close(session$get_input_connection())
         session$wait(30000L)
       })
}

read_spark_answer <- function(file) {
  fields <- strsplit(readLines(file), " ", fixed = TRUE)
  is_text <- fields[[1L]] == "text"
  cells <- matrix(as.character(unlist(fields[-1L])), ncol = length(is_text), byrow = TRUE)
  cells[cells == "NA"] <- NA
  from_hex <- function(cell) {
    digits <- regmatches(cell, gregexpr("[0-9a-f]{2}", cell))[[1L]]
    if (is.na(cell)) cell else `Encoding<-`(rawToChar(as.raw(strtoi(digits, 16L))), "UTF-8")
  }
  list2DF(lapply(seq_along(is_text), function(j) {
    if (is_text[j]) vapply(cells[, j], from_hex, "", USE.NAMES = FALSE) else as.double(cells[, j])
  }))
}

spark_types <- c(numeric = "DOUBLE", integer = "INT", logical = "BOOLEAN", Date = "DATE",
                 POSIXct = "TIMESTAMP", character = "STRING", factor = "STRING", ordered = "STRING")

# Each value is sent as the hexadecimal of its text, which Spark casts to the column's type.
write_spark_table <- function(rows, types, query, scratch) {
  cells <- lapply(rows, function(x) {
    text <- enc2utf8(switch(class(x)[1L],
      numeric = sub("Inf", "Infinity", sprintf("%.17g", x)),
      POSIXct = format(x, "%Y-%m-%d %H:%M:%OS6Z", tz = "UTC"),
      as.character(x)
    ))
    hex <- vapply(text, function(one) paste(charToRaw(one), collapse = ""), "")
    replace(paste0("x", hex), is.na(x), "")
  })
  file <- tempfile("rows", scratch, ".csv")
  writeLines(do.call(paste, c(unname(cells), sep = ",")), file)
  all_types <- stats::setNames(spark_types[vapply(rows, function(x) class(x)[1L], "")], names(rows))
  all_types[names(types)] <- types
  columns <- sprintf("CAST(STRING(UNHEX(SUBSTR(_c%d, 2))) AS %s) AS `%s`", seq_along(rows) - 1L,
                     all_types, gsub("`", "``", names(rows), fixed = TRUE))
  query("DROP TABLE IF EXISTS new")
  query(paste0("CREATE TABLE new USING parquet AS SELECT ", toString(columns), " FROM csv.`", file,
               "`"))
}
