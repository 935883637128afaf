# The values at which partial_dependence() sets its predictors.

# What a schema says of the response and of some predictors.
predictor_schema <- function(schema, variables) {
  c(lapply(schema[c("names", "types", "levels", "units")], `[`, variables),
    list(response = schema$response, classes = output_names(schema)))
}

# For each of `columns`, its values as the core reads them.
grid_axes <- function(columns, schema, grid, n_curves, keeps_values) {
  size <- c(51L, 21L)[length(columns)]
  if (is.list(grid)) {
    check_grid_values(grid, schema$names)
  } else if (!is.null(grid)) {
    size <- check_count(grid, 2, 1e6)
  }
  axes <- lapply(seq_along(columns), function(j) {
    given <- if (is.list(grid)) grid[[schema$names[j]]]
    if (is.null(given)) {
      spread_values(columns[[j]], size, predictor_schema(schema, j), keeps_values[j])
    } else {
      encode_values(given, predictor_schema(schema, j))
    }
  })
  check_fits_in_memory(32 * prod(n_curves, lengths(axes)), paste(
    count_of(n_curves, "curve"), "of", count_of(prod(lengths(axes)), "point")
  ))
  axes
}

check_grid_values <- function(grid, names) {
  is_sound <- function(x) length(x) > 0L && !anyNA(x)
  if (is.null(names(grid)) || !all(names(grid) %in% names) ||
        !all(vapply(grid, is_sound, NA))) {
    abort_argument("grid", "must be a number, or a list of values that is ",
                   "named by `variables` and has none missing.")
  }
}

spread_values <- function(x, size, schema, keeps_values) {
  values <- sort(unique(c(unclass(x), use.names = FALSE)))
  values <- values[is.finite(values)]
  if (length(values) == 0L) {
    abort_data("Column `", schema$names, "` has no finite value, so it needs ",
               "values in `grid`.")
  }
  if (length(values) <= size || !is.null(schema$levels[[1L]])) {
    return(values)
  }
  if (keeps_values) {
    return(values[round(seq(1, length(values), length.out = size))])
  }
  even <- seq(as.double(min(values)), max(values), length.out = size)
  # A day is shown without its fraction, and a whole number has none.
  if (schema$types == "date" || are_whole(values)) unique(round(even)) else even
}

encode_values <- function(values, schema) {
  encoded <- withCallingHandlers(
    conform_columns(stats::setNames(list(values), schema$names), schema)[[1L]],
    coppice_warning_levels = function(w) {
      abort_argument("grid", "has a level of `", schema$names,
                     "` that the model has not seen.")
    }
  )
  sort(unique(c(unclass(encoded), use.names = FALSE)))
}

# From the core's values back to the user's kind of column.
decode_predictor <- function(values, j, schema) {
  switch(schema$types[j],
    factor = as_classes(values, schema$levels[[j]]),
    ordered = `class<-`(as_classes(values, schema$levels[[j]]),
                        c("ordered", "factor")),
    logical = if (all(values %in% 0:1)) as.logical(values) else values,
    date = .Date(values),
    datetime = .POSIXct(values, schema$units[[j]]),
    difftime = .difftime(values, schema$units[[j]]),
    values
  )
}
