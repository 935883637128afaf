# Arguments with a value for each row: `weights`, `counts`, `groups` and `strata`.
#
# One that is computed from the table's columns is a *term*, and is computed again from any table
# that has those columns. Any other belongs to the fitted rows in their fitted order. The model
# keeps its values, and never lays them on another table.

row_vector_names <- c("weights", "counts", "groups", "strata")

# The argument's `value`, its `term` if it has one, and the `columns` that are no predictors because
# they were given as this.
read_row_vector <- function(expression, columns, homes) {
  home <- argument_home(expression, columns, homes)
  value <- if (is.language(expression)) evaluate_in(expression, columns, home) else expression
  if (is.null(value) || !is.atomic(value)) {
    return(list(value = value))
  }
  call <- with_column_names(if (is.language(expression)) expression else quote(value), columns,
                            if (is.language(expression)) home else environment())
  variables <- columns[intersect(all.vars(call), names(columns))]
  fixed <- if (length(variables) > 0L) fix_term(call, value, variables, home)
  term <- if (!is.null(fixed)) {
    list(call = fixed$call, variables = names(variables),
         home = portable_environment(without(all.names(fixed$call), names(variables)), home))
  }
  is_given <- vapply(variables, is_rescaled_as, NA, value)
  list(value = fixed$value %||% value, term = term,
       columns = c(names(variables)[is_given], columns_holding(value, variables),
                   if (is.name(call)) names(variables)))
}

# Whether `value` is a multiple of `column`. Weights are relative, so `weights = w / 500` keeps `w`
# out of the predictors just as `weights = w` does.
is_rescaled_as <- function(column, value) {
  share <- function(x) as.double(x) / max(as.double(x), 0, na.rm = TRUE)
  is.numeric(column) && is.numeric(value) && have_same_values(share(column), share(value))
}

# The value of a term from read_row_vector() for another table, or NULL if that lacks its columns.
compute_row_vector <- function(term, columns) {
  if (all(term$variables %in% names(columns))) evaluate_in(term$call, columns, term$home)
}

# Evaluates an argument among the columns. Its other names are looked up in the first of the
# environments `homes` that has them all.
evaluate_argument <- function(expression, columns, homes) {
  if (!is.language(expression)) {
    return(expression)
  }
  evaluate_in(expression, columns, argument_home(expression, columns, homes))
}

argument_home <- function(expression, columns, homes) {
  homes <- c(frame_that_wrote(expression, homes[[1L]]), homes)
  outside <- setdiff(all.vars(expression), names(columns))
  # Names such as `table` and `df` are known everywhere, as functions.
  knows_all <- function(home) {
    all(vapply(outside, function(name) exists(name, home) && !is.function(get(name, home)), NA))
  }
  Find(knows_all, homes) %||% homes[[1L]]
}

# The frame in which the user wrote an argument, which wrappers may have passed on in their `...`.
frame_that_wrote <- function(expression, frame) {
  for (level in seq_len(sys.nframe())) {
    passed <- as.list(do.call(substitute, list(quote(list(...)), frame)))[-1L]
    if (!any(vapply(passed, identical, NA, expression))) break
    frame <- do.call(parent.frame, list(), envir = frame)
  }
  frame
}

# Checks the weights, counts or groups that were given to a tool. They may have a value for each row
# of the user's table, or for each of these rows.
fit_tool_vector <- function(value, name, rows) {
  if (is.atomic(value) && isTRUE(length(value) == rows$source$n_rows)) {
    value <- plain_column(value)[rows$number]
  }
  check_row_vector(check_vector_length(value, name, rows$table$n_rows), name)
}

check_vector_length <- function(value, name, n_rows) {
  if (!name %in% c("weights", "counts")) {
    return(check_row_labels(plain_column(value), n_rows, name, used = integer()))
  }
  if (!is.null(value)) {
    if (!is.numeric(value) && !is.logical(value)) abort_argument(name, "must be numbers.")
    value <- as.double(unclass(plain_column(value)))
    check_lengths(stats::setNames(list(value), name), n_rows)
    value
  }
}

check_row_vector <- function(value, name) {
  if (!is.null(value)) {
    switch(name, weights = check_weights(value), counts = check_counts(value),
           as.factor(check_row_labels(value, length(value), name)))
  }
}

# Rows that are not fitted need no label, so this waits until those have been dropped.
check_label_vectors <- function(rows) {
  for (name in c("groups", "strata")) rows[[name]] <- check_row_vector(rows[[name]], name)
  rows
}
