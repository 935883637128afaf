# The terms of a formula, such as `log(x)` or `I(a / b)`, in SQL.
#
# Each part of a term becomes a list of its `sql` and its `kind`, which is "number", "test", "text",
# "date" (in days), "datetime" (in seconds), or "other" if all that can be asked is whether it is
# missing. A part that reads no column also has its `constant` value. sql-functions.R has the
# functions that join parts.

# How SQL reads a predictor that is a term, in the form that sql_predictors() describes.
term_predictor <- function(j, schema, dialect) {
  term <- term_of(j, schema)
  if (is.null(term$call)) abort_term(schema$names[j], "it is one column of a matrix")
  context <- term_context(schema$names[j], schema, dialect)
  context$part <- term$part
  found <- translate_term(term$call, context)
  if (schema$types[j] %in% c("factor", "ordered")) {
    return(levels_predictor(found, schema$levels[[j]], context))
  }
  if (schema$types[j] == "logical") {
    return(flag_predictor(term_number(found, context)))
  }
  number <- term_number(found, context, c("date", "datetime"))
  variable <- rising_variable(term$call, context)
  if (is.null(variable)) {
    return(number_predictor(number, dialect$largest))
  }
  f <- function(x) {
    suppressWarnings(c(eval(term$call, stats::setNames(list(x), variable), context$home)))
  }
  rising_predictor(f, sql_names(variable, schema, dialect), function() number, dialect)
}

# The levels of factor(x) are the text of its values, whatever kind those are.
levels_predictor <- function(found, levels, context) {
  if (found$kind == "number" && any(nchar(gsub("[^0-9]", "", levels)) >= 15L, na.rm = TRUE)) {
    refuse_term(context, "its levels are numbers that have been rounded")
  }
  switch(found$kind,
    text = text_predictor(found$sql, levels, context$dialect),
    test = list(tested = term_number(found, context),
                quote = function(labels) sql_number(as.double(as.logical(labels)))),
    number = list(tested = found$sql, quote = function(labels) sql_number(as.double(labels))),
    refuse_term(context, "it can make a factor only of text, numbers or logicals")
  )
}

# The sum of a model's offsets, or NULL if it has none.
sql_offset <- function(schema, dialect) {
  terms <- vapply(schema$offset_calls, function(call) {
    context <- term_context(paste0("offset(", term_label(call), ")"), schema, dialect)
    term_number(translate_term(call, context), context)
  }, "")
  if (length(terms) > 0L) sql_sum(terms)
}

term_context <- function(label, schema, dialect) {
  list(label = label, schema = schema, dialect = dialect, home = environment(schema$formula),
       variables = c(schema$call_variables, schema$response_variables), is_outermost = TRUE)
}

abort_term <- function(label, reason) {
  abort("SQL cannot compute `", label, "`: ", reason, ". Make it a column of the table, and fit ",
        "the model again.", class = "coppice_error_model")
}

refuse_term <- function(context, ...) abort_term(context$label, paste0(...))

translate_term <- function(call, context) {
  if (!any(all.vars(call) %in% context$variables)) {
    return(constant_part(call, context))
  }
  if (is.name(call)) {
    return(variable_part(as.character(call), context))
  }
  name <- standard_function(call, context)
  translate <- sql_translator(name)
  arguments <- as.list(call)[-1L]
  fits <- tryCatch(is.call(match.call(translate, as.call(c(call[[1L]], list(NULL), arguments)))),
                   error = function(e) FALSE)
  if (!fits) refuse_term(context, "it does not know those arguments of `", name, "()`")
  parts <- lapply(arguments, translate_term, replace(context, "is_outermost", FALSE))
  do.call(translate, c(list(c(context, name = name)), parts), quote = TRUE)
}

# The name of a call's function, which must be R's own and not one of the user's by that name.
standard_function <- function(call, context) {
  head <- call[[1L]]
  name <- term_label(if (is_call_to(head, "::")) head[[3L]] else head)
  is_known <- !is.null(sql_translator(name)) && identical(
    if (is.name(head)) get0(name, context$home, "function") else eval(head, baseenv()),
    get0(name, asNamespace("stats"), "function")
  )
  if (!is_known) refuse_term(context, "it has no translation of `", term_label(head), "()`")
  name
}

new_part <- function(sql, kind = "number") list(sql = sql, kind = kind)

constant_part <- function(call, context) {
  value <- tryCatch(eval(call, context$home), error = function(e) {
    refuse_term(context, "the value of `", term_label(call), "` is not known")
  })
  kind <- if (is.atomic(value) && length(value) > 0L) {
    part_kinds[column_types(list(value))]
  }
  sql <- if (length(kind) == 1L && !is.na(kind)) constant_sql(value, kind, context$dialect)
  list(sql = sql, kind = if (is.null(sql)) "other" else unname(kind), constant = value)
}

part_kinds <- c(numeric = "number", integer = "number", logical = "test", factor = "text",
                ordered = "text", date = "date", datetime = "datetime")

constant_sql <- function(value, kind, dialect) {
  known <- value[!is.na(value)]
  sql <- switch(kind,
    text = dialect$quote_text(as.character(known)),
    test = c("(0 = 1)", "(1 = 1)")[1L + known],
    ifelse(is.finite(known), sql_number(as.double(known)),
           paste0(ifelse(known < 0, "-", ""), dialect$infinity))
  )
  replace(rep("NULL", length(value)), !is.na(value), sql)
}

variable_part <- function(name, context) {
  dialect <- context$dialect
  type <- context$schema$variable_types[name]
  if (is.null(type)) refuse_term(context, "this model was saved without the types of its columns")
  if (is.na(type)) refuse_term(context, "`", name, "` is not a plain column")
  column <- sql_names(name, context$schema, dialect)
  kind <- unname(part_kinds[type])
  sql <- switch(kind,
    number = sql_column_value(column, dialect),
    test = sql_bracket(paste(dialect$flag(column), "<> 0")),
    text = column,
    date = , datetime = sql_instant(column, kind, dialect)
  )
  part <- if (is.null(sql)) new_part(column, "other") else new_part(sql, kind)
  if (part$kind %in% c("date", "datetime")) part$sql <- dialect$double(sql)
  part
}

# The SQL of a part as one number. A test is 0 or 1, and kinds that are `also` allowed stay as is.
term_number <- function(part, context, also = NULL) {
  if (!part$kind %in% c("number", "test", also) || length(part$sql) != 1L) {
    refuse_term(context, "it can do that only with numbers")
  }
  if (part$kind != "test") {
    return(part$sql)
  }
  if (!is.null(part$constant)) {
    return(constant_sql(as.double(part$constant), "number", context$dialect))
  }
  context$dialect$double(sql_case(c(part$sql, paste("NOT", part$sql)), c(sql_one, sql_zero)))
}

term_test <- function(part, context) {
  if (part$kind == "test" && length(part$sql) == 1L) {
    part$sql
  } else {
    sql_bracket(paste(term_number(part, context), "<> 0"))
  }
}

# The value of an argument that must be the same for every row.
term_constant <- function(part, context) {
  if (!"constant" %in% names(part)) {
    refuse_term(context, "an argument of `", context$name, "()` must be a constant")
  }
  part$constant
}

# The one column of numbers with which a term never falls, if that is plain from its form.
rising_variable <- function(call, context) {
  if (is.name(call)) {
    name <- as.character(call)
    return(if (context$schema$variable_types[name] %in% c("numeric", "integer")) name)
  }
  is_shift <- is_call_to(call, c("+", "-")) && length(call) == 3L && is.numeric(call[[3L]])
  is_rising <- length(call) == 2L &&
    is_call_to(call, c("(", "I", "log", "log2", "log10", "log1p", "sqrt", "exp"))
  if (is_shift || is_rising) rising_variable(call[[2L]], context)
}
