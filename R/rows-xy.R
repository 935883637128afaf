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
  in_place <- if (keeps_matrix) matrix_request(request, x, y)
  in_place %||% replace(request, c("formula", "data"), source_from_xy(without_sparsity(x), y))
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
