#' Predictions of PRIM's boxes
#'
#' Each row gets the mean, or the class shares, of the first box that holds it.
#' A row in no box gets those of the training rows that were in none.
#'
#' @param object A model from [prim_boxes()].
#' @param type `"response"` for numbers. For classes, `"class"` (the default) or
#'   `"prob"`. `"box"` gives the number of the box, or 0 for none.
#' @inheritParams predict.coppice_mars
#' @return A value, or a row of a matrix, for each row. The residual of a class
#'   is 1 if the prediction is wrong and 0 if it is right.
#' @examples
#' set.seed(1)
#' fit <- prim_boxes(Ozone ~ ., airquality)
#' days <- data.frame(Solar.R = 200, Wind = c(4, 15), Temp = c(92, 60),
#'                    Month = 8, Day = 20)
#' predict(fit, days)
#' predict(fit, days, type = "box")
#' @export
predict.coppice_prim <- function(object, newdata = NULL, type = NULL, ...,
                                 threads = NULL) {
  check_dots_empty(...)
  object <- check_prim(object)
  type <- check_prediction_type(type, object, "box")
  where <- if (is.null(newdata)) {
    stats::naresid(object$na.action, object$where)
  } else {
    cpp_prim_find(object$faces, read_newdata(object$schema, newdata)$table,
                  new_execution(threads, "Predicting"))
  }
  if (type == "box") {
    return(where)
  }
  shape_prediction(box_scores(object, where), object, type)
}

check_prim <- function(fit, name = deparse(substitute(fit))) {
  check_model(fit, "coppice_prim", "a model from `prim_boxes()`", name)
}

#' @export
score_table.coppice_prim <- function(fit, table, execution) {
  box_scores(fit, cpp_prim_find(fit$faces, table, execution))
}

box_scores <- function(fit, where) {
  n_boxes <- length(fit$faces)
  scores <- if (is.null(fit$schema$classes)) fit$boxes$mean else fit$prob
  if (!is.numeric(scores) || NROW(scores) != n_boxes + 1L) abort_damaged("boxes")
  rows <- box_rows(where, n_boxes)
  if (is.matrix(scores)) scores[rows, , drop = FALSE] else scores[rows]
}

#' @rdname predict.coppice_prim
#' @export
fitted.coppice_prim <- function(object, ...) predict(object, ...)

#' @rdname predict.coppice_prim
#' @export
residuals.coppice_prim <- function(object, ...) {
  check_dots_empty(...)
  plain_residuals(check_prim(object))
}
