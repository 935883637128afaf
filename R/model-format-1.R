# Reads models that coppice 0.1.0 saved, in format 1. Nothing else in the package knows that format.
#
# Such a model has its trees, and so predicts, prints, plots and exports at once. It has neither a
# fingerprint of its rows nor the values of its settings, only column sums and its call. Those two
# are worked out when a tool asks for them, and the rows only from a table that the user gives.

# Called by check_model(). What cannot be converted yet is kept in `origin$format_1`.
migrate_format_1 <- function(fit) {
  schema <- fit$schema
  schema$outcome <- switch(fit[["method"]] %||% "", poisson = "rates", exp = "survival",
                           if (is.null(schema$classes)) "numbers" else "classes")
  schema$offset_calls <- lapply(schema$offsets, `[[`, 2L)
  schema["response_call"] <- list(schema$response)
  home <- environment(schema$formula)
  is_constant <- function(name) {
    !identical(home, globalenv()) && name %in% names(home) || is.numeric(baseenv()[[name]])
  }
  mentioned <- unlist(lapply(c(schema$response, schema$offset_calls), all.vars))
  schema$response_variables <- Filter(Negate(is_constant), unique(mentioned))
  schema$loose <- if (is.null(fit$call[["data"]]) && is.null(fit$call[["x"]])) {
    c(schema$labels, schema$call_variables, schema$response_variables)
  }
  # The multiway trees took a weight for a number of rows: see format_1_weights_as_counts().
  if (inherits(fit, "coppice_multiway")) schema$weights_are_fractions <- TRUE
  fit$schema <- schema
  if (inherits(fit, "coppice_stump")) fit <- with_stump_stops(fit)

  name <- if (inherits(fit, "coppice_forest_tree")) "forest_tree" else fit$origin$name
  fit$origin <- list(name = name, format_1 = list(
    constants = fit$origin$constants, checksum = fit$origin$checksum,
    weight_sums = fit$origin$weight_sums, vectors = intersect(row_vector_names, names(fit$call))
  ))
  fit$fingerprint <- fit$rows <- NULL
  fit$format_version <- model_format
  fit
}

is_format_1 <- function(fit) !is.null(fit$origin$format_1)

# Without `data`, only the rows that the model has kept whole can be trusted.
format_1_kept_origin <- function(fit, kept) {
  if (is.null(kept$columns)) {
    abort_argument("data", "is needed: this model was saved by coppice 0.1.0, and cannot tell by ",
                   "itself whether a table is still the one that it was fitted on.")
  }
  rows <- c(kept[intersect(c("response", "offset", "weights"), names(kept))], list(
    table = new_table(kept$columns, fit$schema, fit$n_rows), schema = fit$schema,
    number = seq_len(fit$n_rows), source = list(n_rows = fit$n_rows)
  ))
  describe_origin(with_outcome(rows[lengths(rows) > 0L]))
}

# What describe_origin() would have given, if `rows` (all of a table) hold the model's. If they do
# not, the result matches no table.
format_1_origin <- function(fit, rows, caller) {
  old <- fit$origin$format_1
  columns <- rows$source$columns
  vectors <- lapply(as.list(fit$call)[old$vectors], function(expression) {
    tryCatch(read_row_vector(expression, columns, list(caller)), error = function(e) NULL)
  })
  terms <- Filter(length, lapply(vectors, `[[`, "term"))
  own <- tryCatch(format_1_rows(fit, rows, vectors, caller), coppice_error = function(e) NULL)
  if (is.null(own) || !has_format_1_sums(own, old) || !has_format_1_results(fit, own)) {
    return(list(fingerprint = list(), n_source = rows$table$n_rows, terms = terms))
  }
  own$vector_terms <- terms
  describe_origin(format_1_weights_as_counts(own))
}

# Whole weights become counts. Others stay weights, which the schema has read as amounts of rows.
format_1_weights_as_counts <- function(rows) {
  if (isTRUE(rows$schema$weights_are_fractions) && are_whole(rows$weights)) {
    rows$counts <- rows$weights
    rows$vector_terms$counts <- rows$vector_terms$weights
    rows$weights <- rows$vector_terms$weights <- NULL
  }
  rows
}

# The rows that the call picks from a table, unless it holds just as many as were fitted.
format_1_rows <- function(fit, rows, vectors, caller) {
  for (name in names(vectors)) {
    rows[[name]] <- check_vector_length(vectors[[name]]$value, name, rows$table$n_rows)
  }
  if (rows$table$n_rows != fit$n_rows) {
    subset <- evaluate_argument(fit$call[["subset"]], rows$source$columns, list(caller))
    rows <- drop_rows(apply_subset(rows, subset), as.integer(fit$na.action))
  }
  if (rows$table$n_rows == fit$n_rows) {
    kept <- kept_rows(fit)
    rows$response <- rows$response %||% kept$response
    rows$weights <- check_weights(rows$weights %||% kept$weights)
    with_outcome(check_label_vectors(rows))
  }
}

# The checksum has a column for the number of rows, for each predictor and for a numeric response,
# with the sum of its finite values and of their sizes. Predictors 64 places apart share a column.
has_format_1_sums <- function(rows, old) {
  sums_of <- function(x) {
    x <- as.double(unclass(x))
    c(sum(x[is.finite(x)]), sum(abs(x[is.finite(x)])))
  }
  sums <- vapply(rows$table$columns, sums_of, numeric(2L))
  sums <- t(rowsum(t(sums), (seq_len(ncol(sums)) - 1L) %% 64L))
  if (is.numeric(rows$response)) sums <- cbind(sums, sums_of(rows$response))
  known <- matrix(as.double(old$checksum), 2L)[, -1L, drop = FALSE]
  shared <- seq_len(min(length(sums), length(known)))
  weights <- rows$weights
  isTRUE(all(abs(sums[shared] - known[shared]) <= 1e-9 * rep(sums[2L, ], each = 2L)[shared])) &&
    isTRUE(all.equal(old$weight_sums, c(sum(weights), sum(weights^2))))
}

# Sums cannot see values that have changed places. So the rows must also give what the model has
# stored for each: its response, and its fitted value or its out-of-bag prediction.
has_format_1_results <- function(fit, rows) {
  execution <- new_execution(NULL, "Checking rows")
  agrees <- function(stored, found) {
    is.null(stored) || have_same_values(as.double(unclass(stored)), as.double(unclass(found)))
  }
  if (!is.null(fit[["oob_scores"]])) {
    again <- merge_trees(list(fit), training_set(fit, rows$table), execution)
    return(agrees(fit$oob_scores, again$oob_scores) && (is.null(rows$y) || agrees(fit$y, rows$y)))
  }
  y <- fit[["training"]]$y %||% fit[["y"]]
  if (is.matrix(y)) {
    y <- y[, 2L]
    rows$y <- rows$y[, ncol(rows$y)]
  } else if (!is.null(rows$offset)) {
    rows$y <- rows$y - rows$offset
  }
  fit$na.action <- NULL
  fitted <- tryCatch(fitted(fit), coppice_error_argument = function(e) NULL)
  point <- outcome_of(fit)$point(score_table(fit, rows$table, execution),
                                 classify_table(fit, rows$table, execution), fit$schema)
  agrees(y, rows$y) && agrees(fitted, point)
}

# The call's settings, evaluated with the constants that the model has kept for them.
format_1_settings <- function(fit, caller) {
  arguments <- as.list(fit$call)[-1L]
  arguments <- arguments[!names(arguments) %in% not_settings]
  if (fit$origin$name == "cart") arguments <- arguments[names(arguments) %in% cart_arguments]
  constants <- fit$origin$format_1$constants
  constants <- Map(renew_functions, constants, names(constants))
  Map(function(expression, name) {
    tryCatch(eval(with_constants(expression, constants), constants, caller), error = function(e) {
      abort("The model cannot be fitted again, because its `", name, "`, `",
            term_label(expression), "`, cannot be found from here.", class = "coppice_error_model")
    })
  }, arguments, names(arguments))
}

# Puts the kept value in the place of each lookup such as `grid$cp[i]`, and of `..1`. Other names
# are left to eval(), since in `with(grid, cp)` one means a column.
with_constants <- function(expression, constants) {
  is_filled <- is.call(expression) || is.name(expression) && grepl("^[.][.][0-9]", expression)
  if (is_filled && term_label(expression) %in% names(constants)) {
    return(constants[[term_label(expression)]])
  }
  if (!is.call(expression) || is.object(expression) ||
        is_call_to(expression, c("$", "@", "::", ":::", "~", "function"))) {
    return(expression)
  }
  as.call(c(expression[[1L]], lapply(as.list(expression)[-1L], with_constants, constants)))
}

# Format 1 kept copies of coppice's own functions, such as `finish = c45`, whose code is out of
# date.
renew_functions <- function(value, name, depth = 0L) {
  if (typeof(value) != "closure") {
    return(value)
  }
  home <- environment(value)
  if (identical(home, topenv())) {
    return(get0(name, home, inherits = FALSE, ifnotfound = value))
  }
  if (depth == 0L && !isNamespace(home) && !identical(home, globalenv()) &&
        !identical(parent.env(home), globalenv())) {
    used <- as.list(parent.env(home))
    renewed <- Map(renew_functions, used, names(used), 1L)
    environment(value) <- list2env(renewed, parent = globalenv())
  }
  value
}
