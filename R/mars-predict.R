#' Predictions, coefficients and basis of a MARS model
#'
#' @param object A model from [mars_splines()].
#' @param newdata The rows to predict: see [coppice-input]. By default, the
#'   training rows.
#' @param type `"response"` for numbers. For classes, `"class"` (the default) or `"prob"`.
#' @param data The rows at which to compute the terms.
#' @param ... Must be empty.
#' @inheritParams cart
#' @return `predict()` and `fitted()` give numbers, a factor or a matrix of
#'   probabilities. The residual of a class is 1 if the prediction is wrong and
#'   0 if it is right.
#'
#'   `model.matrix()` has a column for each term, and `coef()` a number for
#'   each. For classes these are log odds against the first class that occurs,
#'   as a matrix if more than two do.
#' @examples
#' fit <- mars_splines(mpg ~ ., mtcars)
#' coef(fit)
#' predict(fit, mtcars[1:3, ])
#' model.matrix(fit, mtcars[1:3, ]) %*% coef(fit)
#' @export
predict.coppice_mars <- function(object, newdata = NULL, type = NULL, ...,
                                 threads = NULL) {
  check_dots_empty(...)
  object <- check_mars(object)
  type <- check_prediction_type(type, object)
  if (is.null(newdata)) {
    prediction <- shape_prediction(object$scores, object, type)
    return(stats::naresid(object$na.action, prediction))
  }
  table <- read_newdata(object$schema, newdata)$table
  scores <- score_table(object, table, new_execution(threads, "Predicting"))
  shape_prediction(scores, object, type)
}

check_mars <- function(fit, name = deparse(substitute(fit))) {
  check_model(fit, "coppice_mars", "a model from `mars_splines()`", name)
}

#' @export
score_table.coppice_mars <- function(fit, table, execution) {
  scores <- cpp_mars_scores(fit, scored_table(table, fit), execution)
  classes <- fit$schema$classes
  if (ncol(scores) != max(1L, length(classes))) abort_damaged("coefficients")
  check_finite_terms(fit, table)
  if (is.null(classes)) c(scores) else softmax(scores)
}

softmax <- function(links) {
  odds <- exp(links - links[cbind(seq_len(nrow(links)), most_probable(links))])
  odds / rowSums(odds)
}

# Only the predictors that the terms use need to be finite.
check_finite_terms <- function(fit, table) {
  used <- unique(fit$pieces$variable)
  check_finite_predictors(list(columns = table$columns[used]),
                          list(names = fit$schema$names[used]))
}

#' @rdname predict.coppice_mars
#' @export
fitted.coppice_mars <- function(object, ...) predict(object, ...)

#' @rdname predict.coppice_mars
#' @export
residuals.coppice_mars <- function(object, ...) {
  check_dots_empty(...)
  plain_residuals(check_mars(object))
}

#' @rdname predict.coppice_mars
#' @importFrom stats coef
#' @export
coef.coppice_mars <- function(object, ...) {
  check_dots_empty(...)
  coefficients <- coefficient_table(check_mars(object), 7L)
  if (ncol(coefficients) > 1L) {
    return(coefficients)
  }
  stats::setNames(c(coefficients), rownames(coefficients))
}

# A column for the response, or for each class that is set against the first.
coefficient_table <- function(fit, digits) {
  labels <- format_terms(fit, digits)
  table <- matrix(fit$coefficients, length(labels),
                  dimnames = list(labels, fit$schema$classes))
  present <- which(table[1L, ] > -Inf)
  table[, if (length(present) > 1L) present[-1L] else present, drop = FALSE]
}

#' @rdname predict.coppice_mars
#' @importFrom stats model.matrix
#' @export
model.matrix.coppice_mars <- function(object, data, ...) {
  check_dots_empty(...)
  if (missing(data)) abort_argument("data", "is needed: the model does not keep its training rows.")
  table <- read_newdata(check_mars(object)$schema, data, "data")$table
  basis <- cpp_mars_basis(object, scored_table(table, object))
  check_finite_terms(object, table)
  `colnames<-`(basis, format_terms(object, 7L))
}
