# The interface of randomForest and caret: `x` and `y` in place of a formula and a table.

# A request with a formula and a table, if it had `x` and `y`. Those may also be the first two
# arguments. A method that `keeps_matrix` may be given one in place: see rows-matrix.R.
with_xy <- function(request, x, y, keeps_matrix = FALSE) {
  if (is_table_like(request$formula)) {
    if (!is.null(x) || !is.null(request$data) && !is.null(y)) abort_two_sources()
    x <- request$formula
    y <- request$data %||% y
    names(request$call)[names(request$call) == "formula"] <- "x"
    names(request$call)[names(request$call) == "data"] <- "y"
  } else if (is.null(x) && is.null(y)) {
    return(request)
  } else if (!is.null(request$formula) || !is.null(request$data)) {
    abort_two_sources()
  }
  x <- without_response_sources(x, y, request)
  in_place <- if (keeps_matrix) matrix_request(request, x, y)
  in_place %||% replace(request, c("formula", "data"), source_from_xy(without_sparsity(x), y))
}

# In `random_forest(d, d$price > 100)`, the price is no predictor, just as in `price > 100 ~ .`.
without_response_sources <- function(x, y, request) {
  written <- request$call$y
  is_from_x <- is.name(request$call$x) && is.call(written) &&
    as.character(request$call$x) %in% all.vars(written) && !is_call_to(written, lookup_functions)
  if (!is_from_x || isS4(x) || !is_table_like(x)) {
    return(x)
  }
  data <- as.data.frame(x)
  # Under these names, no variable of the caller's is taken for a column.
  columns <- stats::setNames(as.list(data), paste("column", seq_along(data)))
  term <- with_column_names(written, columns, request$caller)
  variables <- row_variables(term, list(columns = columns, n_rows = nrow(data)), request$caller)
  # A response with anything else in it, such as noise, is meant to be predicted from those columns.
  again <- if (all(names(variables) %in% names(columns))) {
    with_preserved_seed(tryCatch(eval(term, columns, request$caller), error = function(e) NULL))
  }
  if (identical(unname(again), unname(y))) data[!names(columns) %in% names(variables)] else x
}

source_from_xy <- function(x, y) {
  if (!is.data.frame(x) && !is.matrix(x)) {
    abort_argument("x", "must be a data frame or a matrix.")
  }
  data <- as.data.frame(x)
  formula <- quote(~.)
  if (!is.null(y)) {
    # A column of a tibble stays a table.
    if (is.data.frame(y) && length(y) == 1L) y <- y[[1L]]
    check_lengths(list(y = y), nrow(data))
    # In `random_forest(iris, iris$Species)`, that column is the response and no predictor.
    own <- utils::head(columns_holding(y, data), 1L)
    if (length(own) > 0L) data <- data[names(data) != own]
    response <- utils::tail(make.unique(c(names(data), "y")), 1L)
    data[[response]] <- y
    formula <- call("~", as.name(response), quote(.))
  }
  list(formula = eval(formula, globalenv()), data = data)
}

abort_two_sources <- function() {
  abort_argument("x", "and `y` take the place of `formula` and `data`: give ",
                 "one pair or the other.")
}
