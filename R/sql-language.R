# The pieces of SQL that every model's expression is made of.

# A language, as rules-tests.R describes it. DBI quotes all names and labels.
sql_language <- function(schema, variables, con, dates) {
  variables <- unique(variables)
  plain <- schema$labels[lengths(schema$calls) == 0L]
  computed <- setdiff(schema$names[variables], plain)
  if (length(computed) > 0L) {
    abort("SQL cannot compute ", enumerate(computed), ". Make it a column of ",
          "the table, and fit the model again.", class = "coppice_error_model")
  }
  column <- character(length(schema$names))
  column[variables] <- as.character(
    DBI::dbQuoteIdentifier(con, enc2utf8(schema$names[variables]))
  )
  literal <- remembering(function(x) as.character(DBI::dbQuoteLiteral(con, x)))
  is_text <- dates == "text" & schema$types %in% c("date", "datetime")
  among <- function(j, values) {
    sql_among(column[j], literal(values[!is.na(values)]), anyNA(values))
  }
  list(
    and = "AND", or = "OR", true = "1 = 1", column = column, literal = literal,
    compare = function(j, sign, cuts) {
      if (!is_text[j]) {
        return(sql_compare(column[j], sign, cuts))
      }
      paste(column[j], sign, literal(instant_text(cuts, sign, schema$types[j])))
    },
    is_missing = function(j) paste(column[j], "IS NULL"),
    is_known = function(j) paste(column[j], "IS NOT NULL"),
    among = among,
    outside = function(j, values) sql_not(among(j, values)),
    # The column, for arithmetic.
    number = function(j) {
      if (is_text[j]) {
        abort_argument("dates", "must be \"numbers\", since the model has a ",
                       "slope for `", schema$names[j], "`.")
      }
      column[j]
    }
  )
}

sql_among <- function(column, literals, takes_null) {
  tests <- c(
    if (length(literals) > 0L) {
      paste0(column, " IN (", paste(literals, collapse = ", "), ")")
    },
    if (takes_null) paste(column, "IS NULL")
  )
  any_of(tests %||% "0 = 1", list(or = "OR"))
}

# Unlike NOT, true of a test that is NULL.
sql_not <- function(test) paste("CASE WHEN", test, "THEN 0 ELSE 1 END = 1")

# DBI is slow to quote, and a forest asks for the same labels again and again.
remembering <- function(quote) {
  seen <- list(character = character(), logical = character())
  quoted <- seen
  function(x) {
    type <- typeof(x)
    new <- unique(x[!x %in% seen[[type]]])
    if (length(new) > 0L) {
      seen[[type]] <<- c(seen[[type]], new)
      quoted[[type]] <<- c(quoted[[type]], quote(new))
    }
    quoted[[type]][match(x, seen[[type]])]
  }
}

# With 17 digits every database reads the same double. Without a point it would
# read an integer, which some divide with rounding.
sql_number <- function(x) {
  distinct <- unique(c(x))
  is_whole <- distinct == trunc(distinct) & abs(distinct) < 1e17
  sprintf(c("%.17g", "%.1f")[1L + is_whole %in% TRUE], distinct + 0)[match(x, distinct)]
}

# SQL has no literal for infinity, but only it lies beyond the largest double.
sql_compare <- function(column, sign, cuts) {
  is_upper <- sign %in% c("<", "<=")
  sign <- rep(sign, length(cuts))
  sign[cuts == Inf] <- if (is_upper) "<=" else ">"
  sign[cuts == -Inf] <- if (is_upper) "<" else ">="
  largest <- .Machine$double.xmax
  paste(column, sign, sql_number(pmax(-largest, pmin(cuts, largest))))
}

# Rounded to whole days or seconds, in the way that keeps their side of the cut.
instant_text <- function(cuts, sign, type) {
  whole <- if (sign %in% c("<", ">=")) ceiling(cuts) else floor(cuts)
  if (type == "date") {
    format(.Date(whole))
  } else {
    format(.POSIXct(whole, "UTC"), "%Y-%m-%d %H:%M:%S")
  }
}

sql_case <- function(tests, results, otherwise = NULL) {
  if (length(tests) == 0L) {
    return(otherwise %||% "NULL")
  }
  paste(c("CASE", paste("WHEN", tests, "THEN", results),
          if (!is.null(otherwise)) paste("ELSE", otherwise), "END"),
        collapse = " ")
}

# SQLite allows 1,000 levels in an expression, and 500 SELECTs in a union.
longest_chain <- 500L

# Joins `items` with `link`, and has enclose() make one item of each long run.
sql_chain <- function(items, link, enclose) {
  repeat {
    runs <- split(items, (seq_along(items) - 1L) %/% longest_chain)
    items <- vapply(runs, paste, "", collapse = link, USE.NAMES = FALSE)
    if (length(items) == 1L) {
      return(items)
    }
    items <- enclose(items)
  }
}

# From left to right, as the core adds, so that classes tie where they do in R.
sql_sum <- function(terms) {
  terms <- terms[terms != "0.0"]
  if (length(terms) <= 1L) {
    return(c(terms, "0.0")[1L])
  }
  bracket <- function(x) paste0("(", x, ")")
  bracket(sql_chain(terms, " + ", bracket))
}

# The label whose score is greatest, or the first of those that tie. A subquery,
# so that each score is written only once.
sql_best <- function(labels, scores) {
  if (length(labels) == 1L) {
    return(labels)
  }
  if (length(labels) == 2L) {
    return(sql_case(paste(scores[2L], ">", scores[1L]), labels[2L], labels[1L]))
  }
  rows <- sql_chain(
    paste0("SELECT ", labels, " AS label, ", seq_along(labels), " AS place, ",
           scores, " AS score"),
    " UNION ALL ", function(x) paste0("SELECT * FROM (", x, ") AS part")
  )
  paste0("(SELECT label FROM (", rows,
         ") AS scores ORDER BY score DESC, place LIMIT 1)")
}
