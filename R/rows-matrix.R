# Matrices of predictors that are read in place. A table may hold all of its predictors as one
# `matrix`, and then has no `columns`. That is a matrix of doubles, or a dgCMatrix of the Matrix
# package. Only forests and boosting fit and predict such a table. Everything else gets columns, for
# which a sparse matrix is made dense.

is_sparse <- function(x) isS4(x) && inherits(x, "sparseMatrix")

is_table_like <- function(x) is.data.frame(x) || is.matrix(x) || isS4(x) && inherits(x, "Matrix")

# Any matrix of the Matrix package as an ordinary one.
without_sparsity <- function(x) {
  if (!isS4(x) || !inherits(x, "Matrix")) {
    return(x)
  }
  check_fits_in_memory(16 * prod(dim(x)), paste0(
    "Making the sparse matrix of ", count_of(nrow(x), "row"), " and ", count_of(ncol(x), "column"),
    " dense"
  ))
  # It warns of any large result, and that has just been checked.
  suppressWarnings(Matrix::as.matrix(x))
}

# `x` as a table holds it, or NULL if it must be read as columns.
in_place_matrix <- function(x) {
  if (is_sparse(x)) {
    for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) x <- methods::as(x, class)
    x
  } else if (is.matrix(x) && is.double(x) && !is.object(x)) {
    x
  }
}

# As as.data.frame() would name them.
matrix_names <- function(x) {
  names <- colnames(x) %||% character(ncol(x))
  is_blank <- !nzchar(names)
  replace(names, is_blank, paste0("V", which(is_blank)))
}

matrix_table <- function(x) {
  list(matrix = x, columns = list(), n_rows = nrow(x), n_levels = integer(), nominal = logical())
}

# A request for the response alone, with `x` set aside as its `matrix` for with_matrix(). It is NULL
# if the request needs `x` as columns. A small dense matrix is always read as columns, since it
# costs little to copy.
matrix_request <- function(request, x, y) {
  needs_columns <- !is.null(request$na_action) || is.data.frame(y) || is.null(y) || !is_sparse(x) &&
    (length(x) < 1e5 || length(request$vectors) > 0L || !is.null(request$subset))
  x <- if (!needs_columns) in_place_matrix(x)
  if (is.null(x) || anyDuplicated(c(matrix_names(x), "y")) || holds_response(x, y)) {
    return(NULL)
  }
  check_lengths(list(y = y), nrow(x))
  request$formula <- eval(quote(y ~ 1), globalenv())
  request$data <- new_data_frame(list(y = y), nrow(x))
  request$matrix <- x
  request
}

# Whether a column of `x` is the response. If so, `x` must be read as columns, so that this one can
# be left out. A few rows with different responses are compared first, to rule out most columns.
holds_response <- function(x, y) {
  if (NCOL(y) != 1L || NROW(y) != nrow(x) || !is.atomic(y)) {
    return(FALSE)
  }
  numbers <- function(y) suppressWarnings(as.double(if (is.factor(y)) levels(y)[y] else y))
  first <- seq_len(min(nrow(x), 1000L))
  looks <- utils::head(c(which(!duplicated(y[first]) & !is.na(y[first])), first), 8L)
  differs <- as.matrix(x[looks, , drop = FALSE]) != numbers(y[looks])
  suspects <- if (!all(is.na(differs))) which(colSums(differs, na.rm = TRUE) == 0)
  any(vapply(suspects, function(j) identical(unname(x[, j]), numbers(y)), NA))
}

# Gives the rows of a matrix_request() their predictors.
with_matrix <- function(rows, x) {
  if (is.null(x)) {
    return(rows)
  }
  names <- matrix_names(x)
  nothing <- vector("list", length(names))
  rows$schema$formula[[3L]] <- quote(.)
  rows$schema[c("labels", "calls", "names", "types", "levels", "units", "n_unnamed")] <-
    list(names, nothing, names, rep("numeric", length(names)), nothing, nothing,
         count_unnamed(names))
  rows$table <- matrix_table(x)
  if (!is_every_row(rows$number, nrow(x))) rows$table <- table_rows(rows$table, rows$number)
  rows$origin <- describe_origin(rows)
  rows
}

# As read_newdata(), but a matrix that has the model's predictors as they are is left whole.
read_matrix_newdata <- function(schema, newdata, name = "newdata") {
  is_plain <- all(schema$types %in% number_types) && sum(lengths(schema$calls)) == 0L &&
    length(schema$offsets) == 0L && length(schema$column_units) == 0L
  x <- if (is_plain) in_place_matrix(newdata)
  names <- if (!is.null(x)) matrix_names(x)
  if (is_sparse(x) && !identical(names, schema$names) && !anyDuplicated(names)) {
    if (is.null(colnames(x))) check_unnamed_width(schema, ncol(x))
    if (!all(schema$names %in% names)) abort_no_column(without(schema$names, names))
    x <- x[, match(schema$names, names), drop = FALSE]
  } else if (!identical(names, schema$names)) {
    return(read_newdata(schema, newdata, name))
  }
  list(table = matrix_table(x), schema = schema, number = seq_len(nrow(x)))
}

# The rows of one table after those of another, for the core.
bind_tables <- function(first, second) {
  if (is.null(first[["matrix"]])) {
    first$columns <- Map(function(a, b) c(unclass(a), unclass(b)), first$columns, second$columns)
  } else {
    first$matrix <- in_place_matrix(rbind(
      first$matrix, second[["matrix"]] %||% do.call(cbind, unname(second$columns))
    ))
  }
  first$n_rows <- first$n_rows + second$n_rows
  first
}

# The predictors that have missing values.
incomplete_columns <- function(table) {
  x <- table[["matrix"]]
  if (is.null(x)) {
    which(vapply(table$columns, function(x) anyNA(unclass(x)), NA, USE.NAMES = FALSE))
  } else if (is_sparse(x)) {
    unique(findInterval(which(is.na(x@x)) - 1L, x@p))
  } else if (anyNA(x)) {
    unname(which(vapply(seq_len(ncol(x)), function(j) anyNA(x[, j]), NA)))
  } else {
    integer()
  }
}
