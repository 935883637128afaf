# R's functions in SQL. Each takes the context of a term and then the parts that sql-formula.R
# describes, under the names that R gives those arguments. Where R gives NaN the SQL gives NULL, and
# where R gives an infinity so does the SQL, although a database would stop with an error.

# `write(x, dialect)` is given the SQL of a number.
of_a_number <- function(write) {
  function(context, x) new_part(write(term_number(x, context), context$dialect))
}

by_sql_name <- function(name) {
  of_a_number(function(x, dialect) dialect$double(paste0(name, "(", x, ")")))
}

sql_log <- function(x, dialect, log = dialect$log) {
  sql_case(paste(x, c("> 0", "= 0")), c(log(x), paste0("-", dialect$infinity)))
}

sql_full_exp <- function(x, dialect) {
  sql_case(paste(x, c("> 709.78e0", "< -708e0")), c(dialect$infinity, sql_zero),
           paste0("EXP(", x, ")"))
}

translate_log <- function(context, x, base = NULL) {
  sql <- sql_log(term_number(x, context), context$dialect)
  if (is.null(base)) {
    return(new_part(sql))
  }
  base <- term_constant(base, context)
  translate_division(context, new_part(sql), constant_part(log(base), context))
}

translate_arithmetic <- function(context, e1, e2 = NULL) {
  if (is.null(e2)) {
    return(new_part(sql_bracket(paste(context$name, term_number(e1, context)))))
  }
  # The difference between two dates is in days. That between date-times has no fixed unit.
  dates <- if (context$name == "-" && e1$kind == "date" && e2$kind == "date") "date"
  new_part(sql_bracket(paste(term_number(e1, context, dates), context$name,
                             term_number(e2, context, dates))))
}

translate_division <- function(context, e1, e2) {
  above <- term_number(e1, context)
  below <- term_number(e2, context)
  if (isTRUE(e2$constant != 0)) {
    return(new_part(sql_bracket(paste(above, "/", below))))
  }
  new_part(sql_case(paste(below, "= 0"),
                    paste0("NULLIF(SIGN(", above, "), 0) * ", context$dialect$infinity),
                    paste(above, "/", below)))
}

translate_power <- function(context, e1, e2) {
  x <- term_number(e1, context)
  y <- term_number(e2, context)
  if (isTRUE(e2$constant == 2)) {
    return(new_part(sql_bracket(paste(x, "*", x))))
  }
  # In R, these two are 1 even if the other number is missing.
  new_part(sql_case(c(paste(x, "= 1 OR", y, "= 0"), paste0(x, " < 0 AND FLOOR(", y, ") <> ", y),
                      paste(x, "= 0 AND", y, "< 0")),
                    c(sql_one, "NULL", context$dialect$infinity),
                    paste0("POWER(", x, ", ", y, ")")))
}

translate_remainder <- function(context, e1, e2) {
  divisor <- term_constant(e2, context)
  if (!is_number(divisor) || !is.finite(divisor) || divisor == 0 || divisor != round(divisor)) {
    refuse_term(context, "`", context$name, "` needs a whole number on its right")
  }
  quotient <- by_sql_name("FLOOR")(context, translate_division(context, e1, e2))
  if (context$name == "%/%") {
    return(quotient)
  }
  new_part(paste0("(", term_number(e1, context), " - ", e2$sql, " * ", quotient$sql, ")"))
}

translate_comparison <- function(context, e1, e2) {
  sign <- switch(context$name, "==" = "=", "!=" = "<>", context$name)
  is_text <- e1$kind == "text" && e2$kind == "text" && sign %in% c("=", "<>")
  alike <- if (e1$kind == e2$kind) c("date", "datetime", if (is_text) "text")
  sides <- c(term_number(e1, context, alike), term_number(e2, context, alike))
  if (is_text) sides <- context$dialect$text(sql_bracket(sides))
  new_part(sql_bracket(paste(sides[1L], sign, sides[2L])), "test")
}

translate_logic <- function(context, e1, e2) {
  word <- if (context$name == "&") "AND" else "OR"
  new_part(sql_bracket(paste(term_test(e1, context), word, term_test(e2, context))), "test")
}

translate_membership <- function(context, x, table) {
  values <- term_constant(table, context)
  if (x$kind != table$kind || x$kind %in% c("test", "other")) {
    refuse_term(context, "the two sides of `%in%` must both be numbers, text or dates")
  }
  column <- if (x$kind == "text") context$dialect$text(x$sql) else x$sql
  among <- sql_among(column, replace(table$sql, is.na(values), NA), length(values), context$dialect)
  new_part(paste0("(", sql_case(among, "1", "0"), " = 1)"), "test")
}

translate_ifelse <- function(context, test, yes, no) {
  test <- term_test(test, context)
  sides <- list(yes, no)
  kinds <- unique(vapply(Filter(function(side) !identical(side$sql, "NULL"), sides), `[[`, "",
                         "kind"))
  kind <- if (identical(kinds, "text") || identical(kinds, "test")) kinds else "number"
  # ifelse() takes the codes of a factor, and not its labels.
  if (kind == "text") lapply(sides, term_constant, context)
  results <- vapply(sides, term_number, "", context, if (kind == "text") "text")
  choice <- sql_case(c(test, paste("NOT", test)), results)
  switch(kind, text = new_part(choice, kind), number = new_part(context$dialect$double(choice)),
         test = new_part(sql_bracket(paste(choice, "= 1")), kind))
}

# Databases disagree on whether LEAST() and GREATEST() ignore NULL, so they are not used.
translate_extreme <- function(context, e1, e2) {
  sides <- c(term_number(e1, context), term_number(e2, context))
  sign <- if (context$name == "pmin") "<=" else ">="
  new_part(sql_case(paste(sides, sign, rev(sides)), sides))
}

translate_as_number <- function(context, x) {
  new_part(term_number(x, context, c("date", "datetime")))
}

# A factor's levels are read from the model, so factor() itself changes nothing.
translate_factor <- function(context, x, levels = NULL, ordered = NULL) {
  if (context$is_outermost) {
    return(x)
  }
  if (!is.null(levels)) refuse_term(context, "`", context$name, "()` must come outermost")
  new_part(x$sql, "other")
}

translate_scale <- function(context, x, center, scale) {
  constants <- list(term_constant(center, context), term_constant(scale, context))
  steps <- paste(c("-", "/"), sql_number(as.double(constants)))[!vapply(constants, isFALSE, NA)]
  new_part(Reduce(function(sql, step) sql_bracket(paste(sql, step)), steps,
                  term_number(x, context)))
}

translate_cut <- function(context, x, breaks, ...) {
  settings <- lapply(list(breaks = breaks, ...), term_constant, context)
  label_of <- function(values) do.call(cut, c(list(values), settings))
  breaks <- sort(settings$breaks)
  if (length(breaks) < 2L || !is.factor(label_of(0))) {
    refuse_term(context, "`cut()` needs its `breaks`, and must give labels")
  }
  # R itself is asked for the label below each break, and for the one at it.
  labels <- as.character(label_of(c(rbind(cpp_adjacent(as.double(breaks), FALSE), breaks))))
  cuts <- constant_sql(rep(breaks, each = 2L), "number", context$dialect)
  new_part(sql_case(paste(term_number(x, context), c("<", "="), cuts),
                    constant_sql(labels, "text", context$dialect)), "text")
}

# One column of poly(), by the three-term recurrence from the constants that were fixed at fitting.
translate_poly <- function(context, x, degree = NULL, coefs = NULL, raw = NULL, simple = NULL) {
  degree <- if (nzchar(context$part)) suppressWarnings(as.integer(context$part)) else 1L
  if (!context$is_outermost || !isTRUE(degree <= 8L) || grepl(".", context$part, fixed = TRUE)) {
    refuse_term(context, "`poly()` must come outermost, with one column and a degree of at most 8")
  }
  if (is.null(coefs$constant)) {
    return(if (degree == 1L) x else translate_power(context, x, constant_part(degree, context)))
  }
  norms <- coefs$constant$norm2
  gaps <- sql_bracket(paste(term_number(x, context), "-", sql_number(coefs$constant$alpha)))
  columns <- c(sql_one, gaps[1L])
  for (i in seq_len(degree)[-1L]) {
    earlier <- sql_times(norms[i + 1L] / norms[i], columns[i - 1L])
    columns[i + 1L] <- sql_bracket(paste(gaps[i], "*", columns[i], "-", earlier))
  }
  new_part(sql_bracket(paste(columns[degree + 1L], "/", sql_number(sqrt(norms[degree + 2L])))))
}

# The translator for R's function of this name, or NULL if SQL has none.
sql_translator <- function(name) {
  switch(name,
    "(" = , I = function(context, x) x,
    "+" = , "-" = , "*" = translate_arithmetic,
    "/" = translate_division, "^" = translate_power,
    "%%" = , "%/%" = translate_remainder,
    log = translate_log,
    log2 = function(context, x) translate_log(context, x, constant_part(2, context)),
    log10 = of_a_number(function(x, dialect) sql_log(x, dialect, sql_template("LOG10({1})"))),
    log1p = of_a_number(function(x, dialect) sql_log(paste0("(1e0 + ", x, ")"), dialect)),
    exp = of_a_number(sql_full_exp),
    sqrt = of_a_number(function(x, dialect) sql_case(paste(x, ">= 0"), paste0("SQRT(", x, ")"))),
    abs = , sign = , floor = by_sql_name(toupper(name)),
    ceiling = by_sql_name("CEIL"),
    pmin = , pmax = translate_extreme,
    "<" = , "<=" = , ">" = , ">=" = , "==" = , "!=" = translate_comparison,
    "&" = , "|" = translate_logic,
    "!" = function(context, x) new_part(paste0("(NOT ", term_test(x, context), ")"), "test"),
    is.na = function(context, x) new_part(paste0("(", x$sql, " IS NULL)"), "test"),
    "%in%" = translate_membership, ifelse = translate_ifelse,
    as.numeric = , as.double = translate_as_number,
    factor = , as.factor = , ordered = translate_factor,
    scale = translate_scale, cut = translate_cut, poly = translate_poly
  )
}
