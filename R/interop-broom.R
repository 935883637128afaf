#' Tidy tables of any model
#'
#' Methods for the generics of broom.
#'
#' @param x A model.
#' @param data,newdata The rows to add predictions to; give at most one. By
#'   default the training rows, which are found again through the model's call.
#' @param ... Must be empty.
#' @return A tibble.
#'
#'   `tidy()` has a row for each node of a tree, as [tree_nodes()] does; for each
#'   tree of a forest, with its `leaves` and the `oob_error` up to it; for each
#'   round of each recipe of [boosted_trees()], with its losses; for each prediction node of an
#'   [adtree()]; for each box of [prim_boxes()]; or for each coefficient of [mars_splines()].
#'
#'   `glance()` has one row, with the `model`'s function, its size and `nobs`.
#'
#'   `augment()` keeps every row, and adds the number or class `.fitted`. For
#'   classes it adds a `.prob_` column for each, and for numbers `.resid`, if the
#'   response is there. A forest scores its training table out of bag, as [fitted()] does, unless
#'   that is given as `newdata`.
#' @examples
#' fit <- cart(ozone ~ ., ozone)
#' generics::tidy(fit)
#' generics::glance(fit)
#' head(generics::augment(fit))
#' @name coppice-broom
NULL

# A tibble is only a class, so the package is not needed to make one.
as_tidy_table <- function(columns) {
  table <- new_data_frame(lapply(columns, identity))
  `class<-`(table, c("tbl_df", "tbl", "data.frame"))
}

#' @rdname coppice-broom
#' @importFrom generics tidy
#' @export
tidy.coppice_model <- function(x, ...) {
  check_dots_empty(...)
  as_tidy_table(model_parts(check_model(x)))
}

#' @rdname coppice-broom
#' @importFrom generics glance
#' @export
glance.coppice_model <- function(x, ...) {
  check_dots_empty(...)
  x <- check_model(x)
  as_tidy_table(c(list(model = x$origin$name), model_figures(x),
                  list(predictors = length(x$schema$names), nobs = nobs(x))))
}

#' @rdname coppice-broom
#' @importFrom generics augment
#' @export
augment.coppice_model <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots_empty(...)
  x <- check_model(x)
  if (!is.null(data) && !is.null(newdata)) {
    abort_argument("data", "and `newdata` cannot both be given.")
  }
  rows <- predictor_rows(x, newdata %||% data, parent.frame())
  if (is.null(rows$y) && !is.null(x$schema$response_call)) rows <- with_response(rows)
  execution <- new_execution(NULL, "Predicting")
  unseen <- if (is.null(newdata)) out_of_bag_scores(x, data, parent.frame())
  added <- use_scores(x, rows, execution, function(scores, codes, rows) {
    if (!is.null(unseen)) {
      places <- match(unseen$number, rows$number)
      if (is.matrix(scores)) scores[places, ] <- unseen$scores else scores[places] <- unseen$scores
    }
    outcome_of(x)$columns(scores, if (is.null(unseen)) codes else most_probable(scores), rows)
  })
  columns <- source_columns(rows)
  columns[names(added)] <- added
  as_tidy_table(columns)
}

# The `number` in its table and the `scores` of each training row, by the trees that did not see it.
# It is NULL unless the model has such scores, and `data` is its training table.
out_of_bag_scores <- function(fit, data, caller) UseMethod("out_of_bag_scores")

#' @export
out_of_bag_scores.default <- function(fit, data, caller) NULL

# The columns of tidy().
model_parts <- function(fit) UseMethod("model_parts")

#' @export
model_parts.coppice_tree <- function(fit) tree_nodes(fit)

#' @export
model_parts.coppice_adtree <- function(fit) coef(fit)

#' @export
model_parts.coppice_prim <- function(fit) summary(fit)

#' @export
model_parts.coppice_forest <- function(fit) {
  list(tree = seq_len(fit$ntree), leaves = fit$trees$n_leaves,
       oob_error = fit[["oob_errors"]] %||% rep(NA_real_, fit$ntree))
}

#' @export
model_parts.coppice_mars <- function(fit) {
  table <- coefficient_table(fit, 7L)
  c(if (!is.null(colnames(table))) list(class = colnames(table)[col(table)]),
    list(term = rownames(table)[row(table)], estimate = c(table)))
}

# The columns of glance() that are particular to a method.
model_figures <- function(fit) UseMethod("model_figures")

#' @export
model_figures.coppice_tree <- function(fit) {
  nodes <- node_table(fit)
  list(leaves = count_leaves(nodes), depth = max(nodes$depth))
}

#' @export
model_figures.coppice_adtree <- function(fit) list(rules = length(fit$rules$parent))

#' @export
model_figures.coppice_prim <- function(fit) {
  list(boxes = length(fit$faces), support = sum(fit$boxes$support[fit$boxes$box > 0L]))
}

#' @export
model_figures.coppice_forest <- function(fit) unclass(fit)[c("ntree", "mtry", "oob_error")]

#' @export
model_figures.coppice_mars <- function(fit) {
  chosen <- fit$selection[NROW(fit$coefficients), ]
  list(terms = chosen$terms, r.squared = chosen$rsq, gcv = chosen$gcv)
}
