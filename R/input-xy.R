# The interface of randomForest and caret: `x` and `y` in place of a formula and a table.

# A formula and a table, from those or from `x` and `y`.
formula_or_xy <- function(formula, data, x, y) {
  if (is.data.frame(formula) || is.matrix(formula)) {
    if (!is.null(x) || !is.null(data) && !is.null(y)) abort_two_sources()
    return(formula_or_xy(NULL, NULL, formula, data %||% y))
  }
  if (is.null(x) && is.null(y)) {
    return(list(formula = formula, data = data, is_formula = TRUE))
  }
  if (!is.null(formula) || !is.null(data)) abort_two_sources()
  source_from_xy(x, y)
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
    response <- utils::tail(make.unique(c(names(data), "y")), 1L)
    data[[response]] <- y
    formula <- call("~", as.name(response), quote(.))
  }
  list(formula = eval(formula, globalenv()), data = data, is_formula = FALSE)
}

abort_two_sources <- function() {
  abort_argument("x", "and `y` take the place of `formula` and `data`: give ",
                 "one pair or the other.")
}
