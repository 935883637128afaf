# From the user's table to plain columns: the part that fitting and prediction
# share.

# A table as its named `columns`, `n_rows` and `row_names` (NULL if 1, 2, ...). `given` has the
# columns before plain_column() has read them. `is_table` marks one from table(), whose counts are
# the column `Freq`, and `is_unnamed` a matrix whose columns are known only by their places.
as_source <- function(data, name = "data") {
  data <- without_sparsity(data)
  is_table <- is.table(data) || inherits(data, "ftable")
  is_unnamed <- is.matrix(data) && !is_table && sum(nzchar(colnames(data))) < ncol(data)
  if (is.matrix(data) || is_table) data <- as.data.frame(plain_column(data))
  if (is.environment(data)) data <- as.list(data)
  if (is.list(data) && is.null(names(data))) {
    abort_argument(name, "must be a data frame or a matrix, with names for its columns.")
  }
  if (!is.null(data) && !is.list(data)) {
    abort_argument(name, "must be a data frame or a matrix, not ", enumerate(class(data)[1L]), ".")
  }
  source <- list(columns = plain_columns(unclass(data)), given = unclass(data), is_table = is_table,
                 is_unnamed = is_unnamed)
  if (is.data.frame(data)) {
    n_rows <- .row_names_info(data)
    source$n_rows <- abs(n_rows)
    source$row_names <- if (n_rows > 0L) attr(data, "row.names")
  }
  source
}

# How many of the columns have the names that as.data.frame() gives by place: V1, V2 and so on.
count_unnamed <- function(names) {
  if (identical(names[1L], "V1")) sum(names == paste0("V", seq_along(names))) else 0L
}

# The value of each term. One without a call is the column of that name or, if the table has none
# and `search_home` is TRUE, the variable of that name in the environment `home`.
evaluate_terms <- function(labels, calls, columns, home, search_home) {
  available <- names(columns)
  if (anyDuplicated(available)) {
    repeated <- intersect(labels, available[duplicated(available)])
    if (length(repeated) > 0L) {
      abort_data("More than one column is called ", enumerate(repeated), ".")
    }
  }
  position <- match(labels, available)
  values <- as.list(columns)[position]
  for (i in which(is.na(position) | lengths(calls) > 0L)) {
    values[i] <- list(plain_column(if (is.null(calls[[i]])) {
      find_variable(labels[i], if (search_home) home else emptyenv())
    } else {
      evaluate_in(calls[[i]], columns, home)
    }))
  }
  names(values) <- labels
  values
}

# The value of one term, which may be a variable of the workspace.
evaluate_term <- function(term, columns, home) {
  evaluate_terms(term_label(term), list(if (!is.name(term)) term), columns, home,
                 search_home = TRUE)[[1L]]
}

find_variable <- function(name, home) {
  value <- get0(name, home)
  if (is.null(value) || is.function(value)) abort_no_column(name)
  value
}

abort_no_column <- function(names) {
  abort_data("The data has no column ", enumerate(names), ".")
}

evaluate_in <- function(expression, columns, home) {
  withCallingHandlers(
    eval(expression, columns, home),
    error = function(e) {
      abort_data("Cannot compute `", term_label(expression), "`: ",
                 conditionMessage(e))
    }
  )
}

# A matrix, such as poly(x, 2), gives a predictor for each of its columns.
spread_matrices <- function(values) {
  shaped <- which(vapply(values, is.array, NA))
  if (length(shaped) == 0L) {
    return(values)
  }
  pieces <- lapply(seq_along(values), function(i) values[i])
  pieces[shaped] <- Map(matrix_columns, values[shaped], names(values)[shaped])
  do.call(c, pieces)
}

matrix_columns <- function(x, name) {
  if (length(dim(x)) > 2L) {
    abort_data("Column `", name, "` has more than two dimensions.")
  }
  x <- unclass(as.matrix(x))
  suffix <- if (ncol(x) > 1L) colnames(x) %||% seq_len(ncol(x))
  columns <- lapply(seq_len(ncol(x)), function(j) unname(x[, j]))
  stats::setNames(columns, paste0(name, suffix))
}

# The term that gives predictor `j`: its `place` among the terms, its `label`, its `call` unless it
# is a plain column, and which `part` of it the predictor is if the term is a matrix.
term_of <- function(j, schema) {
  name <- schema$names[j]
  labels <- schema$labels
  place <- match(name, labels)
  if (is.na(place)) {
    # A matrix is no predictor itself, and the names of its columns start with its label.
    matrices <- which(startsWith(name, labels) & !labels %in% schema$names)
    place <- matrices[which.max(nchar(labels[matrices]))]
  }
  list(place = place, label = labels[place], call = schema$calls[[place]],
       part = substring(name, nchar(labels[place]) + 1L))
}

check_lengths <- function(values, n_rows) {
  sizes <- lengths(values, use.names = FALSE)
  for (i in which(sizes != n_rows)) {
    if (NROW(values[[i]]) != n_rows) {
      abort_data("`", names(values)[i], "` has ",
                 count_of(NROW(values[[i]]), "value"), ", but the data has ",
                 count_of(n_rows, "row"), ".")
    }
  }
}

plain_types <- c(double = "numeric", integer = "integer", logical = "logical",
                 character = "factor")
classed_types <- c(ordered = "ordered", factor = "factor", Date = "date",
                   POSIXt = "datetime", difftime = "difftime")

column_types <- function(columns) {
  types <- unname(plain_types[vapply(columns, typeof, "")])
  for (j in which(vapply(columns, is.object, NA))) {
    known <- inherits(columns[[j]], names(classed_types), which = TRUE) > 0L
    if (any(known)) types[j] <- classed_types[known][1L]
    if (is_labelled(columns[[j]]) && holds_categories(columns[[j]])) types[j] <- "factor"
  }
  if (anyNA(types)) {
    j <- which(is.na(types))[1L]
    abort_data("Column `", names(columns)[j], "` is of type ",
               typeof(columns[[j]]), ". Predictors must be numbers, logicals, ",
               "text, factors, dates, date-times or time differences.")
  }
  types
}

# Text becomes a factor. A column of an unknown class is converted by its own as.double() method,
# since the numbers that it stores may not be the ones that it means.
standardise_column <- function(x, type) {
  x <- without_labels(x, type == "factor")
  switch(type,
    factor = if (is.factor(x)) with_na_level_filled(x) else factor(enc2utf8(as.character(x))),
    ordered = with_na_level_filled(x),
    datetime = as.POSIXct(x),
    numeric = as.double(x),
    integer = if (is.object(x)) as.integer(x) else x,
    x
  )
}

# If NA is a level, as addNA() makes it, then every missing value is of that level.
with_na_level_filled <- function(x) {
  if (!anyNA(attr(x, "levels"))) {
    return(x)
  }
  codes <- unclass(x)
  `oldClass<-`(replace(codes, is.na(codes), which.max(is.na(levels(x)))), oldClass(x))
}

standardise_columns <- function(columns, types) {
  special <- which(types == "factor" | vapply(columns, is.object, NA))
  for (j in special) columns[[j]] <- standardise_column(columns[[j]], types[j])
  columns
}

# What the core reads: see read_table() in the glue.
new_table <- function(columns, schema, n_rows) {
  list(columns = columns, n_rows = n_rows,
       n_levels = lengths(schema$levels, use.names = FALSE),
       nominal = schema$types == "factor")
}

# A table with the model's kinds of column, and no rows.
empty_table <- function(schema) {
  new_table(rep(list(integer()), length(schema$names)), schema, 0L)
}

table_rows <- function(table, rows) {
  table$columns <- lapply(table$columns, `[`, rows)
  if (!is.null(table[["matrix"]])) table$matrix <- table$matrix[rows, , drop = FALSE]
  table$n_rows <- length(rows)
  table
}
