# What plotmo() and plotres() ask of a model. ?"coppice-explainers" describes the result.

# A model keeps no environment, so the frame that called plotmo is noted here, for finding its rows.
#' @rawNamespace S3method(plotmo::plotmo.prolog, coppice_model, plotmo_start)
plotmo_start <- function(object, object.name, trace, ...) {
  object <- check_model(object)
  check_has_response(object)
  # plotmo wants a fitted value for each fitted row, and so none of na.exclude()'s gaps.
  object$na.action <- NULL
  `attr<-`(object, "plotmo_caller", parent.frame(3L))
}

plotmo_caller <- function(fit) attr(fit, "plotmo_caller") %||% globalenv()

plotmo_rows <- function(fit) model_rows(fit, NULL, plotmo_caller(fit))

# The rows are already the fitted ones, so plotmo must not apply the call's `subset` again.
#' @rawNamespace S3method(plotmo::plotmo.x, coppice_model, plotmo_predictors)
plotmo_predictors <- function(object, trace, ...) {
  rows <- plotmo_rows(object)
  schema <- object$schema
  columns <- source_columns(rows)
  wanted <- c(unlist(term_variables(schema)), unlist(lapply(schema$offset_calls, all.vars)))
  columns <- columns[intersect(wanted, names(columns))]
  list(field = new_data_frame(columns, rows$table$n_rows), do.subset = FALSE)
}

# A class is observed as 0 or 1, on the scale of its probability.
#' @rawNamespace S3method(plotmo::plotmo.y, coppice_model, plotmo_response)
plotmo_response <- function(object, trace, naked, expected.len, ...) {
  rows <- plotmo_rows(object)
  y <- outcome_of(object)$values(rows) %||% rows$y
  if (is.factor(y)) {
    y <- `colnames<-`(1 * outer(as.integer(y), seq_len(nlevels(y)), "=="), levels(y))
  } else if (!is.matrix(y)) {
    y <- matrix(y, dimnames = list(NULL, term_label(object$schema$response)))
  }
  list(field = y, do.subset = FALSE)
}

#' @rawNamespace S3method(plotmo::plotmo.type, coppice_model, plotmo_type)
#' @rawNamespace S3method(plotmo::plotmo.residtype, coppice_model, plotmo_type)
plotmo_type <- function(object, ..., TRACE) if (predicts_classes(object)) "prob" else "response"

# Among plotmo's arguments, those for predict() have the prefix `predict.`.
#' @rawNamespace S3method(plotmo::plotmo.predict, coppice_model, plotmo_predictions)
plotmo_predictions <- function(object, newdata, type, ..., TRACE) {
  given <- list(...)
  given <- given[startsWith(as.character(names(given)), "predict.")]
  names(given) <- sub("predict.", "", names(given), fixed = TRUE)
  # Not every model's predict() knows its default by the name "response".
  do.call(stats::predict, c(list(object, newdata, type = if (type != "response") type), given))
}

#' @rawNamespace S3method(plotmo::plotmo.pint, coppice_model, plotmo_intervals)
plotmo_intervals <- function(object, newdata, type, level, trace, ...) {
  bounds <- do.call(stats::predict, list(object, newdata, type = "interval", level = level),
                    envir = plotmo_caller(object))
  data.frame(lwr = bounds[, "lower"], upr = bounds[, "upper"])
}

# The columns of `x` that the model uses, from the most important, up to `most` of them.
leading_columns <- function(fit, x, most) {
  schema <- fit$schema
  terms <- vapply(schema$names[leading_variables(fit)], term_of_predictor, 0L, schema)
  sources <- unlist(term_variables(schema)[terms])
  utils::head(match(intersect(sources, colnames(x)), colnames(x)), most)
}

#' @rawNamespace S3method(plotmo::plotmo.singles, coppice_model, plotmo_singles)
plotmo_singles <- function(object, x, nresponse, trace, all1, ...) {
  if (all1) seq_len(ncol(x)) else leading_columns(object, x, 10L)
}

#' @rawNamespace S3method(plotmo::plotmo.pairs, coppice_model, plotmo_pairs)
plotmo_pairs <- function(object, x, nresponse, trace, all2, ...) {
  columns <- leading_columns(object, x, 4L)
  if (length(columns) > 1L) t(utils::combn(columns, 2L))
}
