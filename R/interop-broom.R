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
#'   prediction node of an [adtree()]; for each box of [prim_boxes()]; or for
#'   each coefficient of [mars_splines()].
#'
#'   `glance()` has one row, with the `model`'s function, its size and `nobs`.
#'
#'   `augment()` keeps every row, and adds the number or class `.fitted`. For
#'   classes it adds a `.prob_` column for each, and for numbers `.resid`, if the
#'   response is there. A forest scores training rows with all its trees:
#'   [fitted()] gives their out-of-bag predictions.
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
  name <- if (inherits(check_model(x), "coppice_forest_tree")) "forest_tree" else x$origin$name
  as_tidy_table(c(list(model = name), model_figures(x),
                  list(predictors = length(x$schema$names), nobs = nobs(x))))
}

#' @rdname coppice-broom
#' @importFrom generics augment
#' @export
augment.coppice_model <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots_empty(...)
  schema <- check_model(x)$schema
  if (!is.null(data) && !is.null(newdata)) {
    abort_argument("data", "and `newdata` cannot both be given.")
  }
  rows <- newdata %||% data %||% unweighted_rows(x, NULL, parent.frame())$data
  table <- read_newdata(schema, rows)$table
  execution <- new_execution(NULL, "Predicting")
  scores <- score_table(x, table, execution)
  columns <- as_source(rows)$columns
  if (is.null(schema$classes)) {
    columns$.fitted <- c(scores)
    if (all(all.vars(schema$response) %in% names(columns)) &&
          !identical(x[["method"]], "exp")) {
      columns$.resid <- observed_response(schema, rows) -
        with_exposure(c(scores), x, rows)
    }
  } else {
    columns$.fitted <- as_classes(classify_table(x, table, execution),
                                  schema$classes)
    columns[paste0(".prob_", schema$classes)] <-
      lapply(seq_along(schema$classes), function(k) scores[, k])
  }
  as_tidy_table(columns)
}

model_parts <- function(fit) {
  if (inherits(fit, "coppice_tree")) {
    return(tree_nodes(fit))
  }
  switch(class(fit)[1L],
    coppice_adtree = coef(fit),
    coppice_prim = summary(fit),
    coppice_forest = list(
      tree = seq_len(fit$ntree), leaves = fit$trees$n_leaves,
      oob_error = fit[["oob_errors"]] %||% rep(NA_real_, fit$ntree)
    ),
    coppice_mars = {
      table <- coefficient_table(fit, 7L)
      c(if (!is.null(colnames(table))) list(class = colnames(table)[col(table)]),
        list(term = rownames(table)[row(table)], estimate = c(table)))
    }
  )
}

model_figures <- function(fit) {
  if (inherits(fit, "coppice_tree")) {
    return(list(leaves = count_leaves(fit), depth = max(node_table(fit)$depth)))
  }
  switch(class(fit)[1L],
    coppice_adtree = list(rules = length(fit$rules$parent)),
    coppice_prim = list(boxes = length(fit$faces),
                        support = sum(fit$boxes$support[fit$boxes$box > 0L])),
    coppice_forest = unclass(fit)[c("ntree", "mtry", "oob_error")],
    coppice_mars = {
      chosen <- fit$selection[NROW(fit$coefficients), ]
      list(terms = chosen$terms, r.squared = chosen$rsq, gcv = chosen$gcv)
    }
  )
}
