# rpart.plot reads a tree's model frame only to learn which predictors are
# logical, 0 or 1, or whole, and warns if it cannot find the data: after a fit
# inside a function, say. So it is given two made-up rows that tell it as much.

stand_in_values <- list(logical = c(FALSE, TRUE), binary = c(0, 1),
                        whole = c(0, 2), other = c(0, 0.5))

# The kind of each of the predictors numbered `used`.
number_kinds <- function(rows, used) {
  used <- unique(used)
  columns <- rows$table$columns[used]
  if (!is.null(rows$counts)) columns <- lapply(columns, `[`, rows$counts > 0)
  kinds <- vapply(columns, number_kind, "", USE.NAMES = FALSE)
  stats::setNames(kinds, rows$schema$names[used])
}

# The first few values show at once that most long columns are not whole numbers.
number_kind <- function(x) {
  is_whole <- function(x) is.integer(x) || all(x == trunc(x), na.rm = TRUE)
  if (is.logical(x)) {
    "logical"
  } else if (is.object(x) || !is_whole(x[1:32]) || !is_whole(x)) {
    "other"
  } else if (min(x, na.rm = TRUE) == 0 && max(x, na.rm = TRUE) == 1) {
    "binary"
  } else {
    "whole"
  }
}

# No ordinary field can do this job. rpart.plot() and rpart.rules() look only at `fit[["model"]]`,
# and otherwise evaluate the `data` of the call. They overwrite `varinfo`, which only prp() accepts
# ready made. Rows stored as `model` would be taken for the training data by xpred.rpart(), which
# is not generic and so could not be told otherwise. The rows are therefore shown only to a caller
# in rpart.plot.
#' @export
`[[.coppice_cart` <- function(x, i, ...) {
  if (identical(i, "model") && is.null(.subset2(x, "model")) &&
        environmentName(topenv(parent.frame())) == "rpart.plot") {
    # It wants two columns at least.
    kinds <- c(x$number_kinds, "(first)" = "other", "(second)" = "other")
    return(new_data_frame(lapply(kinds, function(k) stand_in_values[[k]])))
  }
  NextMethod()
}
