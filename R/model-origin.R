# What a model keeps so that it can be fitted again and can tell its training
# rows from others: the `name` of its function, the small `constants` that its
# call refers to, a `checksum` and the `weight_sums`.
model_origin <- function(input, call, name) {
  list(name = name, constants = call_constants(call, input),
       checksum = input_checksum(input$table, input$response),
       weight_sums = input$weight_sums)
}

row_arguments <- c("formula", "data", "weights", "subset")

call_settings <- function(call) {
  arguments <- as.list(call)[-1L]
  others <- c(row_arguments, "x", "y", "threads", "distribute")
  arguments[!names(arguments) %in% others]
}

# Without these, a model from `lapply(cps, function(cp) cart(..., cp = cp))`
# would be fitted again with some other `cp`.
call_constants <- function(call, input) {
  constants <- list()
  for (lookup in unique(unlist(lapply(call_settings(call), lookups_in)))) {
    value <- tryCatch(list(eval(lookup, input$caller)), error = function(e) NULL)
    # A column such as `patients$id` is data, however short the table.
    if (is.call(lookup) && NROW(value[[1L]]) >= input$table$n_rows) next
    if (length(value) > 0L) value <- small_copy(value[[1L]])
    if (length(value) > 0L) constants[term_label(lookup)] <- value
  }
  constants
}

largest_kept_function <- 1e5 # bytes, with what it refers to

# A list with a copy of `value`, or an empty one if that is too large to keep.
small_copy <- function(value) {
  if (!is.function(value)) {
    return(list(value)[is_small_constant(value)])
  }
  copy <- portable_value(value, list())
  list(copy)[!refers_to_data(copy) && length(serialize(copy, NULL)) <= largest_kept_function]
}

# Of a function from portable_value().
refers_to_data <- function(copy) {
  home <- environment(copy)
  if (is.null(home) || isNamespace(home) || identical(parent.env(home), globalenv())) {
    return(FALSE)
  }
  !all(vapply(as.list(parent.env(home)), function(x) is.function(x) || is_small_constant(x), NA))
}

# The names in an expression, and its parts such as `grid$cp[i]`: all safe to evaluate twice.
lookups_in <- function(expression) {
  if (!is.call(expression) || is.object(expression)) {
    return(lapply(all.vars(expression), as.name))
  }
  is_lookup <- all(all.names(expression) %in% c(all.vars(expression), "$", "[", "[["))
  parts <- if (is_call_to(expression, "$")) expression[1:2] else expression
  c(if (is_lookup) expression, unlist(lapply(as.list(parts)[-1L], lookups_in)))
}

# Puts the kept value in the place of each lookup, and of `..1`. Other names are left to eval(),
# since in `with(grid, cp)` one means a column.
with_constants <- function(expression, constants) {
  is_filled <- is.call(expression) || is.name(expression) && grepl("^[.][.][0-9]", expression)
  if (is_filled && term_label(expression) %in% names(constants)) {
    return(constants[[term_label(expression)]])
  }
  if (!is.call(expression) || is.object(expression) ||
        is_call_to(expression, c("$", "@", "::", ":::", "~", "function"))) {
    return(expression)
  }
  as.call(c(expression[[1L]], lapply(as.list(expression)[-1L], with_constants, constants)))
}

# Columns for the number of rows, the predictors and the response, each with a sum and the sum of
# its terms' sizes. The order of the rows changes neither.
input_checksum <- function(table, response) {
  if (is.factor(response)) response <- tabulate(response)^2
  of_response <- if (is.numeric(response)) cpp_column_sums(list(as.double(response)))
  matrix(c(table$n_rows, 0, cpp_column_sums(table$columns), of_response), 2L)
}

# A response that was text has no sum, so only the shared sums are compared.
has_checksum <- function(fit, table, response) {
  found <- input_checksum(table, response)
  known <- fit$origin$checksum
  if (!is.numeric(known) || NROW(known) != 2L) abort_damaged("origin")
  shared <- seq_len(min(length(found), length(known)))
  # poly() makes its columns by other arithmetic the second time.
  precision <- if (any(lengths(fit$schema$calls) > 0L)) 1e-9 else 1e-13
  slack <- precision * rep(found[2L, ], each = 2L)[shared]
  isTRUE(all(found[shared] == known[shared] | abs(found[shared] - known[shared]) <= slack))
}
