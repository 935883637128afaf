#' The conditions on a `cart()` tree's branches
#'
#' Gives the text of each branch in rpart's form. A branch lists only the levels that can reach it,
#' and a cut has the digits that it needs to separate the training values on either side.
#'
#' @param object A tree from [cart()].
#' @param digits Significant digits. A cut gets more if it needs them.
#' @param minlength How to show factor levels: 0 in full, 1 as letters, and more abbreviated to
#'   that length.
#' @param pretty rpart's older spelling of `minlength`: `NULL` is 1, `TRUE` is 4, and any other
#'   value is 0.
#' @param collapse Whether to give one label for each node, or each split's two sides.
#' @param ... Arguments of [abbreviate()].
#' @return A label for each row of `object$frame`, of which the first is `"root"`. With
#'   `collapse = FALSE`, a matrix with each node's left and right branches, without the variable's
#'   name, and `"<leaf>"` for a leaf. A tree that is only a root gives `"root"` either way.
#' @examples
#' fit <- cart(breaks ~ ., warpbreaks)
#' labels(fit, minlength = 0)
#' labels(fit, collapse = FALSE)
#' @export
labels.coppice_cart <- function(object, digits = 4L, minlength = 1L, pretty, collapse = TRUE, ...) {
  if (missing(minlength) && !missing(pretty)) {
    minlength <- if (is.null(pretty)) 1L else if (isTRUE(pretty)) 4L else 0L
  }
  digits <- check_count(digits, 1, 22)
  minlength <- check_count(minlength)
  check_flag(collapse)
  object <- check_model(object)
  nodes <- node_table(object)
  if (length(nodes$id) == 1L) {
    return("root")
  }
  conditions <- branch_conditions(nodes, object$schema)
  schema <- shorten_levels(object$schema, minlength, ...)
  signs <- rpart_signs
  most_levels <- max(lengths(schema$levels[conditions$variable]))
  if (minlength == 1L && most_levels <= length(level_letters)) signs[["separator"]] <- ""
  if (collapse) {
    return(c("root", format_conditions(conditions, schema, digits, signs)[-1L]))
  }
  schema$names[] <- signs[c("equal", "among")] <- ""
  sides <- matrix(leaf_marker, length(nodes$id), 2L, dimnames = list(NULL, c("ltemp", "rtemp")))
  sides[cbind(nodes$parent, nodes$branch)[-1L, ]] <-
    format_conditions(conditions, schema, digits, signs)[-1L]
  sides
}
