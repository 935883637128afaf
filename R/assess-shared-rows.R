# The rows on which one or more models are cross-validated. Each model reads its own predictors, but
# row i is the same observation for all of them.

# Returns the `rows` of each model, and the `groups` that the folds must keep whole. `given` has the
# tool's own `weights`, `counts` and `groups`, unevaluated.
shared_rows <- function(fits, data, given, caller) {
  all_rows <- lapply(fits, judged_rows, data, caller, to_refit = TRUE)
  all_rows <- keep_common_rows(all_rows, names(fits))
  first <- all_rows[[1L]]
  own <- read_tool_weights(given[c("weights", "counts")], first, caller)
  groups <- fit_tool_vector(evaluate_argument(given$groups, source_of(first), list(caller)),
                            "groups", first)
  all_rows <- Map(function(rows, fit) {
    rows <- with_tool_weights(rows, own)
    rows$groups <- rows$groups %||% if (has_row_vector(fit, "groups")) groups
    rows$source <- NULL
    check_has_row_vectors(check_label_vectors(rows), fit)
  }, all_rows, fits)
  check_same_weights(all_rows)
  list(rows = all_rows, groups = groups %||% common_groups(all_rows))
}

# Models of one table may have dropped different rows of it, and are compared on the rest.
keep_common_rows <- function(all_rows, names) {
  if (length(all_rows) == 1L) {
    return(all_rows)
  }
  labels <- lapply(all_rows, row_labels)
  common <- Reduce(intersect, labels)
  all_rows <- Map(function(rows, own) take_rows(rows, match(common, own)), all_rows, labels)
  for (i in seq_along(all_rows)[-1L]) {
    if (length(common) == 0L || !have_same_values(all_rows[[i]]$y, all_rows[[1L]]$y)) {
      abort_data("The models ", enumerate(names[c(1L, i)]), " were fitted on different tables. ",
                 "Give the rows to compare them on as `data`.")
    }
  }
  all_rows
}

# Stops if the rows lack the model's weights, groups or strata. Fitted without them, the folds would
# be judging a different model.
check_has_row_vectors <- function(rows, fit) {
  for (name in c(row_vector_names, "folds")) {
    is_there <- if (name %in% c("weights", "counts")) case_weights(rows) else rows[[name]]
    if (has_row_vector(fit, name) && is.null(is_there)) {
      abort_argument(
        if (name == "folds") "xval" else name, "are needed for `data`, since the model has them. ",
        "Its own belong to its training rows in their order, or to columns that `data` lacks. ",
        if (name %in% c("strata", "folds")) "Leave" else "Give them here, or leave", " out `data`."
      )
    }
  }
  rows
}

check_same_weights <- function(all_rows) {
  if (length(unique(lapply(all_rows, row_counts))) > 1L) {
    abort_argument("counts", "must be given, since the models' own differ.")
  }
  weights <- lapply(all_rows, function(rows) proportions(row_weights(rows)))
  if (!all(vapply(weights, have_same_values, NA, weights[[1L]]))) {
    abort_argument("weights", "must be given, since the models' own differ.")
  }
}

# Folds that ignored one model's groups would flatter every model.
common_groups <- function(all_rows) {
  groups <- lapply(unname(all_rows), function(rows) match(rows$groups, rows$groups))
  groups <- unique(groups[lengths(groups) > 0L])
  if (length(groups) > 1L) abort_argument("groups", "must be given, since the models' own differ.")
  if (length(groups) == 1L) groups[[1L]]
}
