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
  list(
    and = "AND", or = "OR", column = column, literal = literal,
    compare = function(j, sign, cuts) {
      if (dates == "text" && schema$types[j] %in% c("date", "datetime")) {
        cuts <- literal(instant_text(cuts, sign, schema$types[j]))
        return(paste(column[j], sign, cuts))
      }
      sql_compare(column[j], sign, cuts)
    },
    among = function(j, values) {
      known <- paste(literal(values[!is.na(values)]), collapse = ", ")
      any_of(c(if (nzchar(known)) paste0(column[j], " IN (", known, ")"),
               if (anyNA(values)) paste(column[j], "IS NULL")), list(or = "OR"))
    }
  )
}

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
  sub("^(-?[0-9]+)$", "\\1.0", sprintf("%.17g", x))
}

# SQL has no literal for infinity, but only it lies beyond the largest double.
sql_compare <- function(column, sign, cuts) {
  is_upper <- sign %in% c("<", "<=")
  sign <- ifelse(cuts == Inf, if (is_upper) "<=" else ">",
                 ifelse(cuts == -Inf, if (is_upper) "<" else ">=", sign))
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

# In brackets of 50, because databases limit how deep an expression may be.
sql_sum <- function(terms) {
  if (length(terms) == 0L) {
    return("0.0")
  }
  while (length(terms) > 1L) {
    groups <- split(terms, (seq_along(terms) - 1L) %/% 50L)
    terms <- paste0("(", vapply(groups, paste, "", collapse = " + "), ")")
  }
  terms
}

# The label whose score is greatest, or the first of those that tie. A subquery,
# so that each score is written only once.
sql_best <- function(labels, scores) {
  rows <- paste0("SELECT ", labels, " AS label, ", seq_along(labels),
                 " AS place, ", scores, " AS score")
  paste0("(SELECT label FROM (", paste(rows, collapse = " UNION ALL "),
         ") AS scores ORDER BY score DESC, place LIMIT 1)")
}
