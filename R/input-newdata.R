# Reads rows to be scored as the model's training rows were read. Returns their
# `table` and `row_names`, as read_input() does.
read_newdata <- function(schema, newdata, name = "newdata") {
  source <- as_source(newdata, name)
  calls <- schema$calls
  absent <- without(schema$call_variables, names(source$columns))
  if (length(absent) > 0L) {
    # A model frame holds `log(x)` ready made, and not `x`.
    if (!all(schema$labels %in% names(source$columns))) abort_no_column(absent)
    calls <- vector("list", length(calls))
  }
  values <- evaluate_terms(schema$labels, calls, source$columns,
                           environment(schema$formula), search_home = FALSE)
  n_rows <- source$n_rows %||% NROW(source$columns[[1L]])
  check_lengths(values, n_rows)
  columns <- spread_matrices(values)
  if (!identical(as.character(names(columns)), schema$names)) {
    abort_data("The data does not give the model's predictors ",
               enumerate(setdiff(schema$names, names(columns))), ".")
  }
  list(table = new_table(conform_columns(columns, schema), schema, n_rows),
       row_names = source$row_names)
}

number_types <- c("numeric", "integer", "logical")

conform_columns <- function(columns, schema) {
  types <- column_types(columns)
  is_ready <- types %in% number_types & schema$types %in% number_types &
    !vapply(columns, is.object, NA)
  unseen <- character()
  for (j in which(!is_ready)) {
    x <- standardise_column(columns[[j]], types[j])
    if (schema$types[j] %in% c("factor", "ordered")) {
      columns[[j]] <- match_levels(x, schema$levels[[j]])
      unseen <- c(unseen, describe_unseen(x, columns[[j]], schema$names[j]))
    } else {
      columns[[j]] <- conform_numbers(x, types[j], schema, j)
    }
  }
  if (length(unseen) > 0L) {
    warn("Levels that the model has not seen are treated as missing: ",
         paste(unseen, collapse = "; "), ".", class = "coppice_warning_levels")
  }
  columns
}

match_levels <- function(x, levels) {
  if (!is.factor(x)) {
    return(match(as.character(x), levels))
  }
  if (identical(attr(x, "levels"), levels)) x else match(levels(x), levels)[x]
}

describe_unseen <- function(x, codes, name) {
  if (is.factor(codes) || !anyNA(codes)) {
    return(NULL)
  }
  labels <- as.character(x[is.na(codes) & !is.na(x)])
  labels <- labels[!is.na(labels)]
  if (length(labels) > 0L) {
    paste0(enumerate(unique(labels), "\""), " in `", name, "` (",
           count_of(length(labels), "row"), ")")
  }
}

type_nouns <- c(numeric = "numbers", integer = "numbers", logical = "logicals",
                factor = "text", ordered = "text", date = "dates",
                datetime = "date-times", difftime = "time differences")

conform_numbers <- function(x, type, schema, j) {
  wanted <- schema$types[j]
  unit <- schema$units[[j]]
  if (type == "difftime" && wanted == "difftime") {
    as.double(x, units = unit)
  } else if (type == wanted || all(c(type, wanted) %in% number_types)) {
    x
  } else if (type == "datetime" && wanted == "date") {
    as.Date(as.POSIXlt(x))
  } else if (type == "date" && wanted == "datetime") {
    as.POSIXct(format(x), tz = unit, format = "%Y-%m-%d")
  } else if (all(is.na(x))) {
    rep(NA_real_, length(x))
  } else {
    abort_data("Column `", schema$names[j], "` holds ", type_nouns[[type]],
               ", but the model was fitted on ", type_nouns[[wanted]], ".")
  }
}

# The response of new rows: numbers, or a factor with the model's classes first.
read_new_response <- function(schema, data) {
  source <- as_source(data)
  call <- if (is.call(schema$response)) schema$response
  if (!is.null(call)) check_response_variables(schema, names(source$columns))
  values <- evaluate_terms(term_label(schema$response), list(call), source$columns,
                           environment(schema$formula), search_home = FALSE)
  response <- values[[1L]]
  check_lengths(values, source$n_rows %||% NROW(response))
  if (!is.null(schema$classes)) {
    if (identical(attributes(response), list(levels = schema$classes, class = "factor"))) {
      return(response)
    }
    labels <- as.character(response)
    return(factor(labels, union(schema$classes, labels[!is.na(labels)])))
  }
  if (is.factor(response) || is.character(response)) {
    abort_response(list(schema = schema), "holds classes, but the model was ",
                   "fitted on numbers.")
  }
  if (NCOL(response) == 1L) as.double(response) else response
}

# A variable in the workspace would stand in for a missing column, and give the response of other
# rows. The model has its own copy of every constant.
check_response_variables <- function(schema, columns) {
  home <- environment(schema$formula)
  kept <- if (!identical(home, globalenv())) names(home)
  is_loose <- function(name) {
    value <- get0(name, home)
    !is.null(value) && !is.function(value) && !identical(value, baseenv()[[name]])
  }
  loose <- Filter(is_loose, setdiff(all.vars(schema$response), c(columns, kept)))
  if (length(loose) > 0L) {
    abort_response(list(schema = schema), "needs ", enumerate(loose),
                   ", and the data has no such column.")
  }
}

read_quietly <- function(schema, data) {
  suppressWarnings(read_newdata(schema, data, "data")$table,
                   classes = "coppice_warning_levels")
}
