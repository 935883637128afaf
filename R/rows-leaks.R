# Keeps the response, and the columns that say how rows are weighted or drawn, out of the
# predictors, however the user has written them.

# The response's `term` with its columns named plainly, its `values` as a named list of one, and the
# `columns` that hold it and so must stay out of a dot.
read_response_term <- function(term, columns, home) {
  term <- with_column_names(term, columns, home)
  value <- evaluate_term(term, columns, home)
  holding <- if (NCOL(value) > 1L) {
    unlist(lapply(response_parts(value), columns_holding, columns))
  } else if (!any(all.vars(term) %in% names(columns))) {
    utils::head(columns_holding(value, columns), 1L)
  }
  list(term = term, values = stats::setNames(list(value), term_label(term)), columns = holding)
}

# The columns of a response that is a matrix. Surv() may have changed a status from 1 and 2 to 0
# and 1.
response_parts <- function(value) {
  if (!is.matrix(value)) {
    return(list())
  }
  parts <- matrix_columns(value, "")
  c(parts, if (inherits(value, "Surv")) list(parts[[length(parts)]] + 1))
}

lookup_functions <- c("$", "[", "[[", "get", "get0", "eval")

# Rewrites `d$y`, `m[, 4]`, `get(target)` and the like as the column that they give. The column is
# then known for what it is, and is read from new data too.
with_column_names <- function(term, columns, home) {
  is_loose <- is.name(term) && !as.character(term) %in% c("", names(columns))
  if (is_loose || is_call_to(term, lookup_functions)) {
    value <- with_preserved_seed(tryCatch(eval(term, columns, home), error = function(e) NULL))
    found <- if (!is_loose || could_be_copy(value)) columns_equal_to(value, columns)
    found <- Filter(function(name) is_same_kind(columns[[name]], value), found)
    if (length(found) > 0L) {
      return(as.name(c(intersect(found, all.names(term)), found)[1L]))
    }
  }
  if (is.call(term) && !is_call_to(term, c("$", "::", "function"))) {
    for (i in seq_along(term)[-1L]) {
      if (is.language(term[[i]])) term[[i]] <- with_column_names(term[[i]], columns, home)
    }
  }
  term
}

is_same_kind <- function(a, b) {
  identical(oldClass(a), oldClass(b)) && identical(levels(a), levels(b)) && mode(a) == mode(b)
}

# Whether a variable that equals a column is likely to be a copy of it. A constant, or 1, 2, 3 and
# so on, may equal one by chance.
could_be_copy <- function(x) {
  is_varying(x) && !(is.numeric(x) && isTRUE(all(unclass(x) == seq_along(unclass(x)))))
}

is_varying <- function(x) is.atomic(x) && any(unclass(x) != unclass(x)[!is.na(x)][1L], na.rm = TRUE)

columns_equal_to <- function(value, columns) {
  if (is.atomic(value) && length(value) > 0L && length(columns) > 0L) {
    names(columns)[cpp_equal_columns(columns, value)]
  }
}

# As columns_equal_to(), but `factor(d$y)` also finds the numbers that it was made from.
columns_holding <- function(value, columns) {
  numbers <- if (is.factor(value)) suppressWarnings(as.double(levels(value)))
  found <- c(columns_equal_to(value, columns),
             if (length(numbers) > 0L && !anyNA(numbers)) columns_equal_to(numbers[value], columns))
  if (length(found) > 0L && is_varying(value)) found
}

# Stops if a predictor is identical to the `response`, which is a named list of one, or NULL. A
# constant response is let through, since any constant predictor might equal it.
check_no_copy <- function(response, predictors) {
  copies <- columns_equal_to(response[[1L]], predictors)
  copies <- copies[vapply(predictors[copies], is.logical, NA) == is.logical(response[[1L]])]
  if (length(copies) > 0L && is_varying(response[[1L]])) {
    withRestarts(
      abort("The predictor ", enumerate(copies), " is identical to the response `", names(response),
            "`, so a model would only read the answer. Leave it out of the formula or the table.",
            class = c("coppice_error_copy", "coppice_error_data")),
      coppice_allow_copy = function() NULL
    )
  }
}

# For fits to a few rows of a table that has been checked, in which a copy is only chance.
allowing_copies <- function(code) {
  withCallingHandlers(code, coppice_error_copy = function(e) invokeRestart("coppice_allow_copy"))
}
