# Forests and boosted models read any offset from the rows that they predict, and it is part of
# their predictions.

offset_scores <- function(ensemble, rows, execution) {
  with_offset(cpp_predict(ensemble, rows$table, execution), read_offset(rows), ensemble)
}

# The offset lies inside the link, so the outcome must not apply it again.
#' @export
use_scores.coppice_boosted <- function(fit, rows, execution, use) {
  scores <- offset_scores(as_ensemble(fit), rows, execution)
  rows$offset <- NULL
  use(scores, most_probable(scores), rows)
}

#' @export
use_scores.coppice_forest <- use_scores.coppice_boosted

#' @export
prediction_offset.coppice_boosted <- function(fit, rows) read_offset(rows)

#' @export
prediction_offset.coppice_forest <- prediction_offset.coppice_boosted

#' @export
write_sql.coppice_boosted <- function(fit, dialect, wants_prob) {
  sql_ensemble(as_ensemble(fit), fit$schema, dialect, wants_prob, sql_offset(fit$schema, dialect))
}

#' @export
write_sql.coppice_forest <- write_sql.coppice_boosted

# Computes the offset of new rows, which is needed even if they have no response.
read_offset <- function(rows) {
  schema <- rows$schema
  if (!is.null(rows$offset) || length(schema$offset_calls) == 0L) {
    return(rows$offset)
  }
  columns <- rows$source$columns
  needed <- intersect(unlist(lapply(schema$offset_calls, all.vars)), schema$response_variables)
  if (!all(needed %in% names(columns))) {
    # A model frame holds it ready made.
    return(columns[["(offset)"]] %||% abort_no_column(without(needed, names(columns))))
  }
  offsets <- lapply(schema$offset_calls, evaluate_term, columns, environment(schema$formula))
  check_lengths(stats::setNames(offsets, rep("offset", length(offsets))), rows$table$n_rows)
  if (!all(vapply(offsets, function(x) is.numeric(x) || is.logical(x), NA))) {
    abort_data("The offset must be numbers.")
  }
  as.double(Reduce(`+`, offsets))
}
