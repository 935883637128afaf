# The one way in for training data.

# The rows that a `request` asks to fit: see rows.R and new_request(). `outcome` is the name of the
# kind of outcome, or a function that chooses one from the rows. The result also has `origin`,
# which is what the model keeps in order to find these rows again.
read_rows <- function(request, outcome = usual_outcome, needs_response = TRUE,
                      takes_offset = FALSE, drops_blank_rows = FALSE) {
  is_refit <- inherits(request$formula, "coppice_rows")
  rows <- if (is_refit) {
    unclass(request$formula)
  } else {
    read_users_rows(request, needs_response, takes_offset)
  }
  na_action <- if (!is_refit || anyNA(rows$table$columns, recursive = TRUE)) request$na_action
  rows <- check_enough_rows(drop_incomplete_rows(rows, na_action, drops_blank_rows))
  if (is_refit) {
    return(rows)
  }
  rows <- check_label_vectors(rows)
  if (!is.null(rows$response)) {
    rows$response <- without_labels(rows$response)
    rows <- with_training_outcome(rows, if (is.function(outcome)) outcome(rows) else outcome)
  }
  rows$origin <- describe_origin(rows)
  rows
}

read_users_rows <- function(request, needs_response, takes_offset) {
  if (is.null(request$formula)) {
    abort_argument("formula", "is missing. It names the response and predictors, as in `y ~ .`.")
  }
  formula <- check_formula(request$formula, request$caller)
  source <- as_source(request$data)
  homes <- list(request$caller, environment(formula))
  vectors <- lapply(request$vectors, read_row_vector, source$columns, homes)
  vectors <- with_frequencies_as_counts(vectors, source, if (length(formula) == 3L) formula[[2L]])
  not_in_dot <- c(if (isTRUE(source$is_table)) "Freq", unlist(lapply(vectors, `[[`, "columns")))

  rows <- evaluate_formula(formula, source, not_in_dot, needs_response, takes_offset,
                           isTRUE(request$marks_missing))
  for (name in names(vectors)) {
    rows[[name]] <- check_vector_length(vectors[[name]]$value, name, rows$table$n_rows)
  }
  rows$vector_terms <- lapply(vectors, `[[`, "term")
  rows$has_freq_as_weights <- vectors$counts$is_freq
  rows$has_importance_weights <- inherits(vectors$weights$value, "hardhat_importance_weights")
  subset <- evaluate_argument(request$subset, source$columns, homes)
  describe_predictors(check_weights_and_counts(apply_subset(rows, subset)))
}

# Every row of `source`, with the half of the schema that computes its values.
evaluate_formula <- function(formula, source, not_in_dot, needs_response, takes_offset,
                             marks_missing = FALSE) {
  home <- environment(formula)
  columns <- source$columns
  response <- if (length(formula) == 3L) read_response_term(formula[[2L]], columns, home)
  if (!is.null(response)) formula[[2L]] <- response$term
  parts <- parse_formula(formula, names(columns), c(not_in_dot, response$columns))
  check_formula_parts(parts, home, needs_response, takes_offset)

  values <- evaluate_terms(parts$labels, parts$calls, columns, home, search_home = TRUE)
  if (marks_missing) {
    parts <- with_missing_marks(parts, values)
    values[utils::tail(parts$labels, length(parts$marked))] <- lapply(values[parts$marked], is.na)
  }
  offset_calls <- lapply(parts$offsets, `[[`, 2L)
  offsets <- lapply(offset_calls, evaluate_term, columns, home)
  everything <- c(response$values, values, offset = offsets)
  if (length(everything) == 0L) abort_argument("formula", "names no variable.")
  n_rows <- source$n_rows <- source$n_rows %||% NROW(everything[[1L]])
  check_lengths(everything, n_rows)
  check_no_copy(response$values, values)

  fix <- function(call, value) fix_term(call, value, row_variables(call, source, home), home)
  computed <- which(lengths(parts$calls) > 0L)
  terms <- Map(fix, c(parts$calls[computed], offset_calls), c(values[computed], offsets))
  check_terms_are_fixed(terms, c(parts$labels[computed], lapply(parts$offsets, term_label)))
  parts$calls[computed] <- lapply(terms[seq_along(computed)], `[[`, "call")
  values[computed] <- lapply(terms[seq_along(computed)], `[[`, "value")
  offsets <- terms[length(computed) + seq_along(offsets)]
  parts$offset_calls <- lapply(unname(offsets), `[[`, "call")
  # A response such as rank(y) can be fitted, though it cannot be computed for other rows.
  fixed_response <- if (!is.null(response)) fix(response$term, response$values[[1L]])
  parts$response_call <- fixed_response$call

  list(
    table = list(columns = spread_matrices(values), n_rows = n_rows),
    schema = formula_schema(parts, formula, source), source = source,
    response = fixed_response$value %||% response$values[[1L]],
    offset = Reduce(`+`, lapply(offsets, `[[`, "value")),
    row_names = source$row_names, number = seq_len(n_rows)
  )
}

# Adds a term `is.na(x)` for each term that has missing `values`. Their labels are `marked`.
with_missing_marks <- function(parts, values) {
  marked <- which(vapply(values, function(x) is.null(dim(x)) && anyNA(x), NA))
  calls <- lapply(marked, function(j) call("is.na", parts$calls[[j]] %||% as.name(parts$labels[j])))
  labels <- vapply(calls, term_label, "", USE.NAMES = FALSE)
  is_new <- !labels %in% parts$labels
  parts$marked <- parts$labels[marked[is_new]]
  parts$labels <- c(parts$labels, labels[is_new])
  parts$calls <- c(parts$calls, unname(calls[is_new]))
  parts
}

check_formula_parts <- function(parts, home, needs_response, takes_offset) {
  if (needs_response && is.null(parts$response)) {
    abort_argument("formula", "needs a response, as in `y ~ .`.")
  }
  if (!takes_offset && length(parts$offsets) > 0L) {
    abort_argument("formula", "has an offset, which this model cannot use.")
  }
  lapply(parts$unknown_drops, find_variable, home)
}

# `response` and `offsets` are as the user wrote them, and `response_call`, `offset_calls` and
# `calls` compute them for any rows. `call_variables` are what the predictors' calls need of a
# table, and `response_variables` what the response and the offsets need. `loose` names the
# variables that were found in the workspace, and not in the table. `variable_types` has the type of
# each plain column that a term or an offset reads, so that SQL can compute those.
formula_schema <- function(parts, formula, source) {
  home <- environment(formula)
  variables <- function(calls) {
    unique(unlist(lapply(calls, function(call) names(row_variables(call, source, home)))))
  }
  is_computed <- lengths(parts$calls) > 0L
  others <- c(parts$response, parts$offset_calls)
  schema <- c(parts[c("labels", "calls", "offsets", "offset_calls")], list(
    response = parts$response, response_call = parts$response_call,
    call_variables = variables(parts$calls[is_computed]), response_variables = variables(others)
  ))
  used <- c(schema$call_variables, schema$response_variables)
  schema$loose <- without(unique(c(parts$labels[!is_computed], used)), names(source$columns))
  schema$column_units <- column_units(source$columns[c(parts$labels[!is_computed], used)])
  schema$marked <- parts$marked
  schema$variable_types <- variable_types(c(parts$calls[is_computed], parts$offset_calls), source,
                                          home)
  schema$n_unnamed <- count_unnamed(names(source$columns))
  mentioned <- unlist(lapply(c(parts$calls[is_computed], others), all.names))
  environment(formula) <- portable_environment(without(mentioned, used), home)
  c(list(formula = formula), schema)
}

variable_types <- function(calls, source, home) {
  values <- do.call(c, lapply(unname(calls), row_variables, source, home))
  is_plain <- function(x) typeof(x) %in% names(plain_types) && !is.array(x) && !is_labelled(x)
  values <- Filter(is_plain, values[!duplicated(names(values))])
  stats::setNames(column_types(values), names(values))
}

# The half of the schema that says what each predictor is. `units` is the time
# zone of a date-time or the unit of a time difference.
describe_predictors <- function(rows) {
  columns <- rows$table$columns
  types <- column_types(columns)
  columns <- standardise_columns(columns, types)
  levels <- units <- vector("list", length(columns))
  is_factor <- types %in% c("factor", "ordered")
  levels[is_factor] <- lapply(columns[is_factor], function(x) enc2utf8(levels(x)))
  is_timed <- types %in% c("datetime", "difftime")
  units[is_timed] <- lapply(columns[is_timed], function(x) {
    attr(x, "units") %||% attr(x, "tzone")[1L] %||% ""
  })
  rows$schema[c("names", "types", "levels", "units")] <-
    list(as.character(names(columns)), types, levels, units)
  rows$table <- new_table(columns, rows$schema, rows$table$n_rows)
  rows
}

check_enough_rows <- function(rows) {
  if (rows$table$n_rows == 0L) {
    abort_data("There are no rows to fit",
               if (!is.null(rows$na.action)) ": all have missing values", ".")
  }
  if (n_cases(rows) == 0) abort_argument("counts", "are all zero.")
  if (!is.null(rows$weights) && !any(case_weights(rows) > 0)) {
    abort_argument("weights", "are all zero, or too small to use.")
  }
  rows
}
