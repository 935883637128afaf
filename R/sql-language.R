# A model's predictors in SQL, and the tests that are made of them.

# A language, as rules-tests.R describes it, for the predictors that a model uses. It also has:
#   value(j)              a predictor for arithmetic, which is NULL if it is missing
#   or_missing(test, rival, j)   the test of a branch that also takes the rows that lack a number.
#                                `rival` is the test of the only other branch, or NA.
#   if_missing(j, yes, no)       the test `yes` if a row lacks a number, and otherwise `no`
sql_language <- function(schema, variables, dialect) {
  predictors <- vector("list", length(schema$names))
  variables <- unique(variables)
  predictors[variables] <- sql_predictors(variables, schema, dialect)
  column <- character(length(predictors))
  column[variables] <- vapply(predictors[variables], `[[`, "", "tested")
  # NaN is missing, but the databases that have it rank it above every number.
  has_nan <- !is.null(dialect$is_nan) & schema$types %in% c("numeric", "integer", "difftime")
  is_missing <- function(j) {
    tests <- paste(column[j], "IS NULL")
    nan <- which(has_nan[j])
    if (length(nan) > 0L) {
      tests[nan] <- paste0("(", tests[nan], " OR ", dialect$is_nan(column[j[nan]]), ")")
    }
    tests
  }
  unless_nan <- function(tests, j) {
    if (has_nan[j]) paste(tests, "AND NOT", dialect$is_nan(column[j]), recycle0 = TRUE) else tests
  }
  # DBI is slow to quote, so all of a predictor's values are quoted at once, when first needed.
  quoted <- vector("list", length(column))
  among_each <- function(j, groups) {
    known <- listed_values(schema, j)
    known <- known[!is.na(known)]
    if (is.null(quoted[[j]])) quoted[[j]] <<- predictors[[j]]$quote(known)
    sql_among(column[j], quoted[[j]][match(unlist(groups), known)], lengths(groups), dialect)
  }
  among <- function(j, values) among_each(j, list(values))
  list(
    and = "AND", or = "OR", true = "1 = 1", column = column,
    compare = function(j, sign, cuts) {
      tests <- predictors[[j]]$compare(sign, cuts)
      if (sign %in% c(">", ">=")) unless_nan(tests, j) else tests
    },
    is_missing = is_missing,
    is_known = function(j) unless_nan(paste(column[j], "IS NOT NULL"), j),
    or_missing = function(test, rival, j) {
      is_negated <- has_nan[j] & !is.na(rival)
      test[is_negated] <- sprintf("(%s) IS NOT TRUE", rival[is_negated])
      replace(test, !is_negated, sprintf("(%s OR %s)", test[!is_negated],
                                         is_missing(j[!is_negated])))
    },
    if_missing = function(j, yes, no) dialect$if_else(is_missing(j), yes, no),
    among = among, among_each = among_each,
    outside = function(j, values) sql_not(among(j, values)),
    value = function(j) predictors[[j]]$value()
  )
}

# A test for each run of `literals`, whose lengths are `sizes`. NA stands for a missing value.
sql_among <- function(column, literals, sizes, dialect) {
  run <- rep(seq_along(sizes), sizes)
  is_null <- is.na(literals)
  n_listed <- tabulate(run[!is_null], length(sizes))
  tests <- dialect$among(column, cpp_paste_runs(literals[!is_null], n_listed, ", "))
  tests[n_listed == 0L] <- "0 = 1"
  nulls <- run[is_null]
  replace(tests, nulls, ifelse(n_listed[nulls] == 0L, paste(column, "IS NULL"),
                               paste0("(", tests[nulls], " OR ", column, " IS NULL)")))
}

# How SQL reads each of some predictors, as a list with those of these members that suit its type:
#   tested                what tests are made of
#   quote(values)         literals for the values of a factor or a logical
#   compare(sign, cuts)   tests of a number, which need not be right for NaN
#   value()               a number for arithmetic
sql_predictors <- function(variables, schema, dialect) {
  names <- schema$names[variables]
  is_column <- names %in% schema$labels[lengths(schema$calls) == 0L]
  columns <- replace(names, is_column, sql_names(names[is_column], schema, dialect))
  Map(function(j, is_column, column) {
    if (is_column) {
      column_predictor(column, j, schema, dialect)
    } else {
      term_predictor(j, schema, dialect)
    }
  }, variables, is_column, columns)
}

sql_names <- function(names, schema, dialect) {
  if (length(names) == 0L) {
    return(character())
  }
  all <- union(schema$labels, schema$call_variables)
  fold <- if (dialect$folds_case) tolower else identity
  folded <- fold(all)
  clashing <- all[folded %in% intersect(fold(names), folded[duplicated(folded)])]
  if (length(clashing) > 0L) {
    abort(dialect$title, " cannot tell the columns ", enumerate(clashing), " apart. Rename one, ",
          "and fit the model again.", class = "coppice_error_model")
  }
  for (name in names[dialect$is_unnameable(names)]) {
    abort(dialect$title, " would rewrite the name of the column `", name, "`. Rename it, and fit ",
          "the model again.", class = "coppice_error_model")
  }
  dialect$quote_name(names)
}

column_predictor <- function(column, j, schema, dialect) {
  type <- schema$types[j]
  switch(type,
    factor = , ordered = text_predictor(column, schema$levels[[j]], dialect),
    logical = flag_predictor(dialect$flag(column)),
    date = , datetime = {
      number <- sql_instant(column, type, dialect)
      if (is.null(number)) written_date_predictor(column, j, schema) else number_predictor(number)
    },
    difftime = {
      unit <- as.double(as.difftime(1, units = schema$units[[j]]), units = "secs")
      number_predictor(dialect$duration(column, sql_number(unit)))
    },
    list(tested = column, value = function() sql_column_value(column, dialect),
         compare = function(sign, cuts) compare_column(column, sign, cuts, dialect))
  )
}

text_predictor <- function(sql, levels, dialect) {
  as_text <- if (is_coded(levels[!is.na(levels)])) dialect$codes
  list(tested = (as_text %||% dialect$text)(sql), quote = dialect$quote_text)
}

flag_predictor <- function(sql) {
  list(tested = sql, quote = function(values) as.character(as.integer(values)))
}

number_predictor <- function(sql, largest = .Machine$double.xmax) {
  list(tested = sql, value = function() sql,
       compare = function(sign, cuts) sql_compare(sql, sign, cuts, largest))
}

# A column of numbers for arithmetic: never an integer, which would be divided with rounding.
sql_column_value <- function(column, dialect) {
  value <- (dialect$printed %||% dialect$double)(column)
  if (is.null(dialect$is_nan)) value else sql_case(paste("NOT", dialect$is_nan(column)), value)
}

# A column of dates or date-times as days or seconds, or NULL if the dialect cannot compute them.
sql_instant <- function(column, type, dialect) {
  if (dialect$dates == "numbers") {
    return(column)
  }
  convert <- if (type == "date") dialect$days else dialect$seconds
  if (!is.null(convert)) convert(column)
}

# Cuts are rounded to whole days or seconds, in the way that keeps each of those on its side.
written_date_predictor <- function(column, j, schema) {
  list(
    tested = column,
    compare = function(sign, cuts) {
      whole <- if (sign %in% c("<", ">=")) ceiling(cuts) else floor(cuts)
      text <- if (schema$types[j] == "date") {
        format(.Date(whole))
      } else {
        format(.POSIXct(whole, "UTC"), "%Y-%m-%d %H:%M:%S")
      }
      paste(column, sign, enclose(text, "'"))
    },
    value = function() {
      abort_argument("dates", "must be \"numbers\" unless a `dialect` is given, since the model ",
                     "has a slope for `", schema$names[j], "`.")
    }
  )
}
