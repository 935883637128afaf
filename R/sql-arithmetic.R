# Numbers, sums and choices in SQL, of which every model's expression is made.

sql_zero <- "0e0"
sql_one <- "1e0"

# Literals that every database reads as these very doubles. Without an exponent, some would take
# them for decimals of fixed width, and round them or overflow.
sql_number <- function(x) {
  distinct <- unique(c(x)) + 0
  # A short decimal is written as it is, so that it also equals the same one in a DECIMAL column.
  # Two tests show that it reads back as the same double. The division gives the correctly rounded
  # value. as.double() may be out in the last digit, in the same cases as an older SQLite is.
  scale <- 10^pmin(pmax(12 - floor(log10(abs(distinct))), 0), 22)
  is_short <- (round(distinct * scale) / scale == distinct & abs(distinct) < 1e15) %in% TRUE
  text <- sprintf(c("%.17g", "%.15g")[1L + is_short], distinct)
  is_misread <- is_short
  is_misread[is_short] <- as.double(text[is_short]) != distinct[is_short]
  text[is_misread] <- sprintf("%.17g", distinct[is_misread])
  paste0(text, c("e0", "")[1L + grepl("e", text, fixed = TRUE)])[match(x, distinct)]
}

sql_bytes <- function(sql) sum(as.double(nchar(sql, "bytes")))

sql_bracket <- function(x) paste0("(", x, ")")

sql_case <- function(tests, results, otherwise = NULL) {
  if (length(tests) == 0L) {
    return(otherwise %||% "NULL")
  }
  paste(c("CASE", paste("WHEN", tests, "THEN", results),
          if (!is.null(otherwise)) paste("ELSE", otherwise), "END"),
        collapse = " ")
}

# The opposite of a test. Unlike NOT, it is true where the test is NULL.
sql_not <- function(test) paste("CASE WHEN", test, "THEN 0 ELSE 1 END = 1")

# Joins `items` with `link`, and has wrap() make one item of each run of `longest`.
sql_chain <- function(items, link, longest, wrap) {
  repeat {
    runs <- split(items, (seq_along(items) - 1L) %/% longest)
    items <- vapply(runs, paste, "", collapse = link, USE.NAMES = FALSE)
    if (length(items) == 1L) {
      return(items)
    }
    items <- wrap(items)
  }
}

# A database recurses once for each term of an unbracketed sum, and a few hundred of them overflow
# MariaDB's stack.
sql_sum <- function(terms) {
  terms <- terms[terms != sql_zero]
  if (length(terms) <= 1L) {
    return(c(terms, sql_zero)[1L])
  }
  sql_bracket(sql_chain(terms, " + ", 16L, sql_bracket))
}

# SQLite allows 500 SELECTs in a union.
sql_union <- function(selects) {
  sql_chain(selects, " UNION ALL ", 500L, function(x) paste0("SELECT * FROM (", x, ") AS part"))
}

sql_times <- function(coefficients, terms) {
  ifelse(coefficients == 0 | terms == sql_zero, sql_zero,
         paste(sql_number(coefficients), "*", terms))
}

# The label whose score is greatest, or the first of those that tie but for rounding.
sql_best <- function(labels, scores, dialect) {
  if (length(labels) == 1L) {
    return(labels)
  }
  if (length(labels) == 2L) {
    return(sql_case(paste(scores[2L], ">", scores[1L], "+", sql_number(tie_margin)), labels[2L],
                    labels[1L]))
  }
  dialect$best(labels, paste(scores, "-", sprintf("%.3e", seq_along(labels) * tie_margin)))
}

# Some databases stop with an error where an exponential overflows or rounds to zero.
sql_exp <- function(score, dialect) {
  paste0("EXP(", dialect$clamp(dialect$double(score), "700e0"), ")")
}

# Probabilities from their logarithms, which are known only up to a constant. Taking differences
# first keeps them exact when every score is huge.
sql_softmax <- function(scores, dialect) {
  check_sql_size(2 * (length(scores) - 1) * sql_bytes(scores), dialect)
  vapply(seq_along(scores), function(k) {
    odds <- if (length(scores) > 1L) sql_exp(paste(scores[-k], "-", scores[k]), dialect)
    paste(sql_one, "/", sql_sum(c(sql_one, odds)))
  }, "")
}

# Each score as a share of their total.
sql_shares <- function(scores, dialect) {
  check_sql_size((length(scores) + 1) * sql_bytes(scores), dialect)
  paste(dialect$double(scores), "/", sql_sum(scores))
}

# A rough estimate is refused only if it is more than `tolerance` times the limit.
check_sql_size <- function(n_bytes, dialect, tolerance = 1) {
  limit <- check_number(getOption("coppice.max_sql_bytes", dialect$most_bytes), 0,
                        name = "coppice.max_sql_bytes")
  if (n_bytes > tolerance * limit) {
    megabytes <- function(x) format(signif(x / 1e6, 2L), big.mark = ",", scientific = FALSE)
    abort("The SQL would take about ", megabytes(n_bytes), " MB, and the limit for ",
          dialect$title, " is ", megabytes(limit), " MB. Fit a smaller model, with fewer trees ",
          "(`ntree`) or leaves (`maxnodes`, `maxdepth`), or fetch the rows in batches with ",
          "`DBI::dbFetch()` and give each to `predict()`. The option `coppice.max_sql_bytes` sets ",
          "the limit.", class = "coppice_error_size")
  }
  check_fits_in_memory(4 * n_bytes, "Writing the SQL")
}
