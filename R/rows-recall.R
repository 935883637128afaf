# Gives a tool the rows that it works on. `caller` is the frame from which the user called the tool.

# The rows that a model was fitted on: from `data`, from what the model has kept, or from the table
# that its call names. They are always checked against its fingerprint. A tool that lines them up
# with what the model stores for each row needs them `in_order`.
model_rows <- function(fit, data, caller, in_order = FALSE) {
  found <- find_model_rows(fit, data, caller)
  needs_order <- in_order || length(found$origin$vectors) > 0L
  if (!found$is_same || !found$has_same_vectors || needs_order && !found$in_order) {
    abort_data(if (is.null(data)) "The table in the model's call" else "`data`",
               " is not what the model was fitted on: ", found$difference,
               ". Give the training table as `data`.")
  }
  absent <- found$origin$terms[without(c("weights", "counts"), names(found$rows))]
  absent <- unlist(lapply(absent, `[[`, "variables"))
  if (length(absent) > 0L) abort_no_column(absent)
  found$rows
}

# The model's rows if `data` holds them in their order, and otherwise NULL.
model_rows_among <- function(fit, data, caller) {
  found <- without_level_warnings(search_table(fit, data, caller))
  if (found$in_order && found$has_same_vectors) found$rows
}

# The rows on which a model is judged: those of `data` that have a response, or by default the
# model's own. Their `relation` to the model is "training", "mixed" or "new". `given` has the tool's
# own `weights` and `counts`, unevaluated. For rows that are `to_refit`, levels that the model has
# not seen are kept.
judged_rows <- function(fit, data, caller, given = NULL, to_refit = FALSE) {
  check_has_response(fit)
  rows <- if (is.null(data)) {
    c(model_rows(fit, NULL, caller), relation = "training")
  } else {
    given_rows(fit, data, caller, to_refit)
  }
  with_tool_weights(rows, read_tool_weights(given, rows, caller))
}

# The predictors of all the rows of `data`, or by default the model's rows.
predictor_rows <- function(fit, data, caller) {
  if (is.null(data)) model_rows(fit, NULL, caller) else read_newdata(fit$schema, data, "data")
}

# As predictor_rows(), with the weights and counts that judged_rows() would find.
weighted_predictor_rows <- function(fit, data, caller, given) {
  if (!is.null(data) && (has_row_vector(fit, "weights") || has_row_vector(fit, "counts"))) {
    found <- search_table(fit, data, caller)
    rows <- check_weights_and_counts(if (has_kept_vectors(found)) found$rows else found$all_rows)
  } else {
    rows <- predictor_rows(fit, data, caller)
  }
  with_tool_weights(rows, read_tool_weights(given, rows, caller))
}

has_row_vector <- function(fit, name) {
  name %in% c(names(fit$origin$terms), names(fit$origin$vectors), fit$origin$format_1$vectors)
}

has_kept_vectors <- function(found) found$in_order && length(found$origin$vectors) > 0L

check_has_response <- function(fit) {
  if (is.null(fit$schema$response)) {
    abort_argument("fit", "was grown without a response, so it predicts none.")
  }
}

# What judged_rows() gives when the user has passed a table.
given_rows <- function(fit, data, caller, to_refit) {
  quietly <- if (to_refit) without_level_warnings else identity
  found <- quietly(search_table(fit, data, caller))
  rows <- found$all_rows
  has_others <- rows$table$n_rows > fit$n_rows + length(fit$na.action)
  relation <- if (!found$is_same) "new" else if (has_others) "mixed" else "training"
  # What the model has kept for each row belongs to the fitted rows, and to no others.
  needs_kept <- length(found$origin$vectors) > 0L || is.null(rows$response)
  if (relation == "training" && found$in_order && needs_kept) {
    return(c(found$rows, relation = relation))
  }
  if (is.null(rows$response)) abort_no_response(rows)
  if (!found$is_same && !to_refit) check_response_is_by_row(rows, fit$schema)
  if (to_refit && relation != "training") {
    rows$table$columns <- compute_predictors(fit$schema, rows$source)
    rows <- describe_predictors(rows)
  }
  rows <- drop_rows(rows, rows_without(rows$response))
  if (rows$table$n_rows == 0L) abort_data("No row of the data has a response.")
  c(with_outcome(check_weights_and_counts(rows)), relation = relation)
}

check_response_is_by_row <- function(rows, schema) {
  if (is.null(schema$response_call)) {
    abort_response(rows, "depends on all the rows of its table, so it cannot be computed for ",
                   "others. Make it a column, and fit the model again.")
  }
}

# What compare_rows() says of the rows that should be the model's, wherever those are to be found.
find_model_rows <- function(fit, data, caller) {
  kept <- kept_rows(fit)
  if (is.null(data) && is_format_1(fit)) fit$origin <- format_1_kept_origin(fit, kept)
  if (is.null(data) && !is.null(kept$columns)) {
    return(search_kept_rows(fit, kept))
  }
  found <- without_level_warnings(search_table(fit, data %||% recall_table(fit, caller), caller))
  if (!found$is_same && is.null(found$all_rows$response) && !is.null(fit$schema$response) &&
        is.null(kept$response)) {
    abort_no_response(found$all_rows)
  }
  found
}

# Whichever of its rows' `columns`, `row_names`, `response`, `offset`, `weights`, `counts`, `groups`
# and `strata` a model has stored, in their fitted order.
kept_rows <- function(fit) UseMethod("kept_rows")

#' @export
kept_rows.default <- function(fit) NULL

# The `y` that a model has kept, as a response from which its outcome reads the same again.
kept_response <- function(fit) {
  y <- fit[["y"]]
  if (identical(colnames(y), c("time", "status")) && fit$schema$outcome == "survival") {
    return(structure(y, type = "right", class = "Surv"))
  }
  y
}

search_kept_rows <- function(fit, kept) {
  origin <- check_origin(fit$origin)
  number <- origin$number %||% seq_len(fit$n_rows)
  rows <- list(table = new_table(kept$columns, fit$schema, fit$n_rows), schema = fit$schema,
               number = number, row_names = kept$row_names %||% origin$number,
               offset = kept$offset)
  for (name in row_vector_names) rows[[name]] <- kept[[name]]
  compare_rows(fit, rows, origin)
}

# The table that the call names: as `data` or, without a formula, as `x` or as cart()'s `model`.
recall_table <- function(fit, caller) {
  call <- fit$call
  expression <- call[["data"]] %||% if (is.null(call[["formula"]])) call[["x"]] %||% call[["model"]]
  if (is.null(expression)) {
    return(NULL)
  }
  table <- with_preserved_seed(tryCatch(eval(expression, caller), error = identity))
  # The name may now mean something else, as `data` and `df` do once the table is gone.
  is_table <- is_table_like(table) || is.array(table) || is.environment(table) ||
    is.list(table) && !is.object(table)
  if (!is_table) {
    abort_argument("data", "is needed: the model's `data`, `", term_label(expression),
                   "`, cannot be found.")
  }
  table
}

# Looks for the model's rows in a table. Gives what compare_rows() does for the likeliest choice of
# rows, and `all_rows` of the table.
search_table <- function(fit, data, caller) {
  source <- as_source(data)
  loose <- loose_variables(fit$schema, source, caller)
  source$columns <- c(source$columns, loose)
  source$n_rows <- source$n_rows %||% max(vapply(source$columns, NROW, 0L), 0L)
  rows <- with_response(read_predictors(fit$schema, source))
  origin <- if (is_format_1(fit)) format_1_origin(fit, rows, caller) else check_origin(fit$origin)
  for (name in names(origin$terms)) {
    value <- compute_row_vector(origin$terms[[name]], source$columns)
    rows[[name]] <- check_vector_length(value, name, source$n_rows)
  }

  found <- list(is_same = FALSE, in_order = FALSE, origin = origin, difference = paste0(
    "it has ", count_of(source$n_rows, "row"), ", and that had ", origin$n_source
  ))
  choices <- candidate_rows(rows, origin, fit$n_rows)
  for (i in seq_along(choices)) {
    compared <- compare_rows(fit, with_unique_names(take_rows(rows, choices[[i]])), origin)
    if (i == 1L || compared$is_same) found <- compared
    if (found$is_same) break
  }
  # A variable of the workspace belongs to the fitted rows, and to no others.
  if (length(loose) > 0L && !found$is_same && !is.null(data)) abort_no_column(names(loose))
  c(found, list(all_rows = rows))
}

# The variables that the model found in the workspace, unless this table has them.
loose_variables <- function(schema, source, caller) {
  values <- mget(without(as.character(schema$loose), names(source$columns)), caller,
                 ifnotfound = list(NULL), inherits = TRUE)
  Filter(function(x) {
    !is.null(x) && !is.function(x) && NROW(x) == (source$n_rows %||% NROW(x))
  }, values)
}

# The ways in which `n_fitted` of a table's rows could be the fitted ones: by their places in the
# training table or, in one that has been sorted or cleaned, by dropping the incomplete rows.
candidate_rows <- function(rows, origin, n_fitted) {
  all <- rows$number
  choices <- if (length(all) == origin$n_source) list(origin$number %||% all)
  if (length(all) >= n_fitted && !is.null(origin$number)) {
    answered <- without(all, rows_without(rows$response))
    choices <- c(choices, list(
      answered, without(answered, cpp_blank_rows(rows$table)),
      without(answered, unlist(lapply(rows$table$columns, function(x) which(is.na(x)))))
    ))
  }
  unique(choices[lengths(choices) == n_fitted])
}

# What compare_fingerprints() says of these rows, with the `rows` themselves, completed from what
# the model has kept, and the `origin`.
compare_rows <- function(fit, rows, origin) {
  kept <- kept_rows(fit)
  is_filled <- is.null(rows$response) && !is.null(kept$response)
  if (is_filled) rows$response <- kept$response
  rows <- with_outcome(rows)
  for (name in intersect(c("groups", "strata"), names(rows))) {
    rows[[name]] <- as.factor(rows[[name]])
  }
  if (!anyNA(rows$weights) && all(rows$weights >= 0 & rows$weights <= largest_magnitude)) {
    rows$weights <- check_weights(rows$weights)
  }
  found <- compare_fingerprints(fingerprint(rows, intersect(names(origin$terms), names(rows))),
                                origin$fingerprint, fit$schema)
  if (found$in_order) {
    rows[names(origin$vectors)] <- origin$vectors
    for (name in c("weights", "counts")) rows[[name]] <- rows[[name]] %||% kept[[name]]
  }
  found$is_same <- found$is_same && (found$in_order || !is_filled)
  c(found, list(rows = rows, origin = origin))
}

check_origin <- function(origin) {
  n_source <- origin$n_source
  is_sound <- is.list(origin$fingerprint) && is_number(n_source) && is.list(origin$terms) &&
    is.list(origin$vectors) && (is.null(origin$number) || are_indices(origin$number, n_source))
  if (!isTRUE(is_sound)) abort_damaged("origin")
  origin
}
