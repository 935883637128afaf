# Reads rows to be scored as the model's training rows were read. The result is a value as rows.R
# describes it, without a response.
read_newdata <- function(schema, newdata, name = "newdata") {
  read_predictors(schema, as_source(newdata, name))
}

read_predictors <- function(schema, source) {
  if (isTRUE(source$is_unnamed)) check_unnamed_width(schema, length(source$given))
  source$columns <- with_fitted_units(source$columns, schema$column_units)
  columns <- compute_predictors(schema, source)
  n_rows <- source$n_rows %||% NROW(source$columns[[1L]])
  list(table = new_table(conform_columns(columns, schema), schema, n_rows), schema = schema,
       source = source, row_names = source$row_names, number = seq_len(n_rows))
}

# Columns without names go by their places, so one too many would put each in another's place. Only
# a response in the last place may be left out.
check_unnamed_width <- function(schema, width) {
  variables <- c(schema$labels, schema$call_variables, schema$response_variables)
  fitted <- schema$n_unnamed %||% sum(grepl("^V[0-9]+$", unique(variables)))
  may_lack <- paste0("V", fitted) %in% schema$response_variables
  if (fitted > 0L && !width %in% (fitted - c(0L, may_lack))) {
    abort_data("The matrix has ", count_of(width, "column"), ", but the model was fitted on ",
               fitted, ". Columns without names are matched by their places, so the numbers must ",
               "agree.")
  }
}

compute_predictors <- function(schema, source) {
  calls <- schema$calls
  absent <- without(schema$call_variables, names(source$columns))
  if (length(absent) > 0L) {
    # A model frame holds `log(x)` ready made, and not `x`.
    if (!all(schema$labels %in% names(source$columns))) abort_no_column(absent)
    calls <- vector("list", length(calls))
  }
  evaluate <- function(columns) {
    evaluate_terms(schema$labels, calls, columns, environment(schema$formula), search_home = FALSE)
  }
  # A lone row is given twice over, since poly(a, b) would take a single `b` for the degree.
  values <- if (isTRUE(source$n_rows == 1L) && any(lengths(calls) > 0L)) {
    lapply(evaluate(lapply(source$columns, take_values, c(1L, 1L))), take_values, 1L)
  } else {
    evaluate(source$columns)
  }
  check_lengths(values, source$n_rows %||% NROW(source$columns[[1L]]))
  columns <- spread_matrices(values)
  if (!identical(as.character(names(columns)), schema$names)) {
    abort_data("The data does not give the model's predictors ",
               enumerate(setdiff(schema$names, names(columns))), ".")
  }
  columns
}

# Adds the response and the offset to rows from read_predictors(), if their table has the columns.
# A variable of the workspace never stands in for one, since it would belong to other rows.
with_response <- function(rows) {
  schema <- rows$schema
  columns <- rows$source$columns
  if (is.null(schema$response)) {
    return(rows)
  }
  label <- term_label(schema$response)
  if (all(schema$response_variables %in% names(columns))) {
    compute <- function(call) evaluate_term(call, columns, environment(schema$formula))
    rows$response <- compute(schema$response_call %||% schema$response)
    rows$offset <- Reduce(`+`, lapply(schema$offset_calls, compute))
  } else if (label %in% names(columns) &&
               (length(schema$offsets) == 0L || "(offset)" %in% names(columns))) {
    # A model frame holds both ready made.
    rows$response <- columns[[label]]
    rows$offset <- columns[["(offset)"]]
  } else {
    return(rows)
  }
  check_lengths(stats::setNames(list(rows$response), label), rows$table$n_rows)
  rows
}

abort_no_response <- function(rows) {
  abort_no_column(without(rows$schema$response_variables, names(rows$source$columns)))
}

without_level_warnings <- function(code) {
  suppressWarnings(code, classes = "coppice_warning_levels")
}

number_types <- c("numeric", "integer", "logical")

conform_columns <- function(columns, schema) {
  types <- column_types(columns)
  is_ready <- types %in% number_types & schema$types %in% number_types &
    !vapply(columns, is.object, NA)
  unseen <- character()
  for (j in which(!is_ready)) {
    is_factor <- schema$types[j] %in% c("factor", "ordered")
    if (is_labelled(columns[[j]]) && !is.character(columns[[j]])) {
      # The model, and not these few rows, says whether the labels are categories.
      columns[[j]] <- without_labels(columns[[j]], is_factor && !is_coded(schema$levels[[j]]))
      types[j] <- column_types(columns[j])
    }
    x <- standardise_column(columns[[j]], types[j])
    if (is_factor) {
      columns[[j]] <- match_levels(x, schema$levels[[j]], schema$types[j])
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

# A factor with the model's levels. Any other label becomes missing.
match_levels <- function(x, levels, type) {
  class <- union(type, "factor")
  if (identical(attr(x, "levels"), levels) && identical(oldClass(x), class)) {
    return(x)
  }
  codes <- if (is.factor(x)) match(levels(x), levels)[x] else match(as.character(x), levels)
  if (anyNA(levels)) codes[is.na(x)] <- match(NA, levels)
  structure(codes, levels = levels, class = class)
}

# Whether a factor's levels are numbers, as when it was made from codes.
is_coded <- function(levels) !anyNA(suppressWarnings(as.double(levels)))

describe_unseen <- function(x, codes, name) {
  if (identical(x, codes) || !anyNA(unclass(codes))) {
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
