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
  name <- function(x) as.character(DBI::dbQuoteIdentifier(con, enc2utf8(x)))
  column[variables] <- name(schema$names[variables])
  literal <- function(x) as.character(DBI::dbQuoteLiteral(con, x))
  is_text <- dates == "text" & schema$types %in% c("date", "datetime")
  # DBI is slow to quote, so all of a predictor's values are quoted at once, when first needed.
  quoted <- vector("list", length(column))
  among_each <- function(j, groups) {
    known <- listed_values(schema, j)
    known <- known[!is.na(known)]
    if (is.null(quoted[[j]])) quoted[[j]] <<- literal(known)
    sql_among(column[j], quoted[[j]][match(unlist(groups), known)], lengths(groups))
  }
  among <- function(j, values) among_each(j, list(values))
  list(
    and = "AND", or = "OR", true = "1 = 1", column = column, name = name, literal = literal,
    compare = function(j, sign, cuts) {
      if (!is_text[j]) {
        return(sql_compare(column[j], sign, cuts))
      }
      paste(column[j], sign, literal(instant_text(cuts, sign, schema$types[j])))
    },
    is_missing = function(j) paste(column[j], "IS NULL"),
    is_known = function(j) paste(column[j], "IS NOT NULL"),
    among = among, among_each = among_each,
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

# A test for each run of `literals`, whose lengths are `sizes`. NA stands for a missing value.
sql_among <- function(column, literals, sizes) {
  run <- rep(seq_along(sizes), sizes)
  is_null <- is.na(literals)
  n_listed <- tabulate(run[!is_null], length(sizes))
  tests <- paste0(column, " IN (", cpp_paste_runs(literals[!is_null], n_listed, ", "), ")")
  tests[n_listed == 0L] <- "0 = 1"
  nulls <- run[is_null]
  replace(tests, nulls, ifelse(n_listed[nulls] == 0L, paste(column, "IS NULL"),
                               paste0("(", tests[nulls], " OR ", column, " IS NULL)")))
}

# Unlike NOT, true of a test that is NULL.
sql_not <- function(test) paste("CASE WHEN", test, "THEN 0 ELSE 1 END = 1")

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

# From left to right, as the core adds.
sql_sum <- function(terms) {
  terms <- terms[terms != "0.0"]
  if (length(terms) <= 1L) {
    return(c(terms, "0.0")[1L])
  }
  bracket <- function(x) paste0("(", x, ")")
  bracket(sql_chain(terms, " + ", bracket))
}

# The label whose score is greatest, or the first of those that tie, to within `margin`. A subquery,
# so that each score is written only once.
sql_best <- function(labels, scores, margin = tie_margin) {
  if (length(labels) == 1L) {
    return(labels)
  }
  margin <- sprintf("%.3g", margin)
  if (length(labels) == 2L) {
    return(sql_case(paste(scores[2L], ">", scores[1L], "+", margin), labels[2L], labels[1L]))
  }
  rows <- sql_chain(
    paste0("SELECT ", labels, " AS label, ", seq_along(labels), " AS place, ",
           scores, " AS score"),
    " UNION ALL ", function(x) paste0("SELECT * FROM (", x, ") AS part")
  )
  paste0("(SELECT label FROM (", rows, ") AS scores ORDER BY score - place * ", margin,
         " DESC, place LIMIT 1)")
}
