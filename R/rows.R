# The rows that a model is fitted or judged on, as one value. read_rows() makes it from a user's
# call, and model_rows() gives it back to a tool. Folds and refits are subsets of it.
#
#   table      the predictors, as the core reads them: see new_table()
#   schema     how the predictors and the response are computed from a user's table
#   source     the user's table, from as_source(). It is never subset, and is NULL for rows that
#              a model has kept itself.
#   seed       in tuning, the one from which every forest on these rows is to draw its bags
#   na.action  the rows that were dropped, as model.frame() records them
#
# The other parts have a value for each row, or are NULL:
#   response   as the formula gave it
#   y          the response as its outcome reads it: see outcome.R
#   weights, counts   see rows-weights.R
#   offset
#   groups, strata   factors, by which rows are drawn together or apart
#   folds      the user's own labels for a method's inner cross-validation
#   number     where the row stands in `source`
#   row_names  its name there, if the rows have names
per_row_parts <- c("response", "y", "weights", "counts", "offset", "groups", "strata", "folds",
                   "number", "row_names")

# Whether the rows' `number` is all of a table in order. identical() would write out the whole of a
# seq_len(), which R otherwise stores as its two ends.
is_every_row <- function(number, n_rows) {
  length(number) == n_rows && isFALSE(is.unsorted(number, strictly = TRUE))
}

take_rows <- function(rows, kept) {
  if (identical(kept, seq_len(rows$table$n_rows))) {
    return(rows)
  }
  rows$row_names <- rows$row_names %||% seq_len(rows$table$n_rows)
  rows$table <- table_rows(rows$table, kept)
  for (part in per_row_parts) rows[[part]] <- take_values(rows[[part]], kept)
  rows$na.action <- rows$origin <- NULL
  rows
}

# Some rows of a vector, a matrix or a data frame.
take_values <- function(x, kept) {
  # These classes lose their attributes to `[` unless their packages are loaded.
  if (inherits(x, c("Surv", "haven_labelled", "units", "integer64"))) {
    taken <- take_values(unclass(x), kept)
    lost <- without(names(attributes(x)), names(attributes(taken)))
    attributes(taken)[lost] <- attributes(x)[lost]
    return(taken)
  }
  if (length(dim(x)) == 2L) x[kept, , drop = FALSE] else x[kept]
}

row_labels <- function(rows) as.character(rows$row_names %||% seq_len(rows$table$n_rows))

# The response and predictors as a data frame, in the manner of model.frame().
rows_frame <- function(rows, weights = rows$weights) {
  response <- if (!is.null(rows$response)) {
    stats::setNames(list(rows$response), term_label(rows$schema$response))
  }
  columns <- c(response, rows$table$columns)
  columns[["(offset)"]] <- rows$offset
  columns[["(weights)"]] <- weights
  columns[["(counts)"]] <- rows$counts
  frame <- new_data_frame(columns, rows$table$n_rows)
  if (!is.null(rows$row_names)) frame <- `attr<-`(frame, "row.names", row_labels(rows))
  frame
}

# For models that do arithmetic on predictors, and so cannot use Inf.
check_finite_predictors <- function(table, schema) {
  infinite <- vapply(table$columns, function(x) any(is.infinite(x)), NA)
  if (any(infinite)) {
    abort_data("This model cannot use the infinite values in ",
               enumerate(schema$names[infinite]), ".")
  }
}

# Sums of products of weights and squared responses must not overflow.
largest_magnitude <- 1e60

# Models with slopes multiply predictors together, which must not overflow.
check_moderate_predictors <- function(table, schema,
                                      used = seq_along(table$columns)) {
  is_huge <- function(x) {
    is.double(x) && max(max(unclass(x), 0, na.rm = TRUE),
                        -min(unclass(x), 0, na.rm = TRUE)) > largest_magnitude
  }
  huge <- used[vapply(table$columns[used], is_huge, NA)]
  if (length(huge) > 0L) {
    check_finite_predictors(list(columns = table$columns[huge]),
                            list(names = schema$names[huge]))
    abort_data("This model cannot use the values beyond ", largest_magnitude,
               " in ", enumerate(schema$names[huge]), ".")
  }
}

# The columns among which a tool's arguments are evaluated.
source_of <- function(rows) rows$source$columns %||% as.list(rows_frame(rows))

# All the columns of the user's table, for these rows.
source_columns <- function(rows) {
  if (is.null(rows$source)) {
    return(as.list(rows_frame(rows)))
  }
  lapply(rows$source$given %||% rows$source$columns, take_values, rows$number)
}
