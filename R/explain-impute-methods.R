# The methods of impute_missing(). Each comes down to a function of the `others` among the columns,
# the column `y` and the rows of its `gaps`, which gives their `values` and an out-of-bag `error`.

forest_fills <- function(others, y, gaps, threads, ...) {
  forest <- random_forest(x = others, y = y, threads = threads, ...)
  list(values = predict(forest, others[gaps, , drop = FALSE], threads = threads),
       error = forest$oob_error)
}

imputing_class <- function(columns, response, ...) {
  check_dots_empty(...)
  if (length(response) != 1L || !holds_classes(columns[[response]])) {
    abort_argument("response", "must name one column of classes for this `method`.")
  }
  factor(columns[[response]])
}

# A row whose class is missing, or has no known value, is filled from all the rows.
class_mode_filler <- function(class) {
  force(class)
  function(others, y, gaps) {
    is_known <- !is.na(y)
    usual <- if (is.factor(y)) function(x) which.max(tabulate(x)) else mean
    known <- as.double(y)[is_known]
    values <- tapply(known, class[is_known], usual)[as.integer(class[gaps])]
    values <- replace(as.double(values), is.na(values), usual(known))
    list(values = if (is.factor(y)) levels(y)[values] else values, error = NA)
  }
}

tree_filler <- function(class, threads) {
  force(class)
  function(others, y, gaps) {
    others$class <- class
    # The usual minsplit of 20 would leave a small table without any split.
    minsplit <- min(20L, max(3L, sum(!is.na(y)) %/% 5L))
    tree <- cart(y ~ ., cbind(others, y), minsplit = minsplit, xval = 0L, threads = threads)
    type <- if (is.factor(y)) "class" else "vector"
    list(values = unname(predict(tree, others[gaps, , drop = FALSE], type)), error = NA)
  }
}
