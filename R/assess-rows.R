# The rows on which a model is judged.

# Returns the `data` as a data frame, and each row's `weights` and `number` in the user's table,
# which is the attribute `table`. Without `data`, they are the training rows, found again through
# the model's call. `weights` is unevaluated, and by default is what the model was fitted with.
judged_rows <- function(fit, data, weights, caller, needs_weights = TRUE) {
  check_has_response(fit)
  is_recalled <- is.null(data)
  if (is_recalled) data <- recall_table(fit, caller)
  data <- with_loose_variables(fit, data, caller)
  has_own_weights <- is.null(weights)
  weights <- weights %||% if (needs_weights) fitted_weights(fit, data, is_recalled, caller)
  rows <- list(data = data, number = seq_len(nrow(data)), weights = check_weights(
    evaluate_argument(weights, data, list(caller)), nrow(data)
  ))
  if (is_recalled) rows <- training_rows(fit, rows, caller)
  # A column of weights in the user's own `data` is as the user means it.
  is_loose <- !any(all.vars(fit$call[["weights"]]) %in% names(data))
  if (has_own_weights && (is_recalled || is_loose && nrow(data) == fit$n_rows)) {
    check_same_weights(fit, rows$weights)
  }
  structure(rows, table = data)
}

unweighted_rows <- function(fit, data, caller) {
  judged_rows(fit, data, NULL, caller, needs_weights = FALSE)
}

check_same_weights <- function(fit, weights) {
  if (!is.null(weights) && !isTRUE(all.equal(fit$origin$weight_sums, weight_sums(weights)))) {
    abort_argument("weights", "of the model have changed since it was fitted.")
  }
}

# Labels for all `n_rows` of the user's table, whose rows `subset` may drop, repeat or reorder.
for_kept_rows <- function(labels, rows, n_rows) {
  if (length(labels) == n_rows) labels[rows$number] else labels
}

check_has_response <- function(fit) {
  if (is.null(fit$schema$response)) {
    abort_argument("fit", "was grown without a response, so it predicts none.")
  }
}

formula_variables <- function(schema) {
  unique(c(setdiff(all.vars(schema$formula), "."), schema$call_variables,
           schema$labels[lengths(schema$calls) == 0L]))
}

# The table, with those of the formula's variables that were never in it.
with_loose_variables <- function(fit, data, caller) {
  columns <- as.list(as_source(data)$columns)
  n_rows <- as_source(data)$n_rows
  if (is.null(data) || identical(data, try_recall(fit, caller))) {
    loose <- mget(setdiff(formula_variables(fit$schema), names(columns)),
                  caller, ifnotfound = list(NULL), inherits = TRUE)
    n_rows <- n_rows %||% max(0L, vapply(c(columns, loose), NROW, 0L))
    columns <- c(columns, Filter(function(x) NROW(x) == n_rows, loose))
  }
  frame <- new_data_frame(columns[names(columns)],
                          n_rows %||% NROW(columns[[1L]]))
  if (is.data.frame(data)) row.names(frame) <- attr(data, "row.names")
  frame
}

# The model's weights apply to its own table, and to any that has their columns.
fitted_weights <- function(fit, data, is_recalled, caller) {
  weights <- fit$call[["weights"]]
  is_in_columns <- any(all.vars(weights) %in% names(data)) &&
    !any(c("$", "[[") %in% all.names(weights))
  if (is_recalled || is_in_columns ||
        !is.null(weights) && is_own_table(fit, data)) {
    recall(fit, "weights", caller, data)
  }
}

training_rows <- function(fit, rows, caller) {
  subset <- recall(fit, "subset", caller, rows$data)
  all_rows <- list(table = list(n_rows = nrow(rows$data)),
                   rows = seq_len(nrow(rows$data)),
                   row_names = row.names(rows$data))
  kept <- apply_subset(all_rows, subset)$rows
  if (length(fit$na.action) > 0L) kept <- kept[-fit$na.action]
  rows <- take_rows(rows, kept)
  if (!is_own_table(fit, rows$data)) {
    abort_argument("data", "is needed: the training rows have changed since ",
                   "the model was fitted, or its `subset` is random.")
  }
  rows
}

take_rows <- function(rows, kept) {
  lapply(rows, function(x) {
    if (is.data.frame(x)) x[kept, , drop = FALSE] else x[kept]
  })
}

# Whether these are the training rows, with or without those that were dropped.
is_own_table <- function(fit, data) {
  dropped <- fit$na.action
  if (length(dropped) > 0L && nrow(data) == fit$n_rows + length(dropped)) {
    complete <- !is.na(observed_response(fit$schema, data))
    data <- data[if (sum(complete) == fit$n_rows) complete else -dropped, ,
                 drop = FALSE]
  }
  if (nrow(data) != fit$n_rows) {
    return(FALSE)
  }
  schema <- fit$schema
  has_checksum(fit, read_quietly(schema, data),
               evaluate_in(schema$response, data, environment(schema$formula)))
}

# A factor, or numbers: for rates, the counts.
observed_response <- function(schema, data) {
  response <- read_new_response(schema, data)
  if (inherits(response, "Surv")) {
    abort_argument("fit",
                   "is a survival tree, which these figures do not suit.")
  }
  if (is.matrix(response)) response[, 2L] else response
}

# Drops the rows that have no response.
with_response <- function(rows, schema) {
  observed <- observed_response(schema, rows$data)
  if (all(is.na(observed))) abort_data("No row of the data has a response.")
  if (anyNA(observed)) take_rows(rows, which(!is.na(observed))) else rows
}

# What is `observed` and `predicted` for each row and, for classes, `prob`. The
# classes are those of `schema`, which may have some that the model has not.
predict_rows <- function(fit, data, table, execution, schema = fit$schema) {
  observed <- observed_response(schema, data)
  scores <- score_table(fit, table, execution)
  if (!is.factor(observed)) {
    return(list(observed = observed,
                predicted = with_exposure(c(scores), fit, data)))
  }
  own <- match(fit$schema$classes, levels(observed))
  prob <- matrix(0, length(observed), nlevels(observed))
  prob[, own] <- scores
  list(observed = observed, prob = prob, predicted = as_classes(
    own[classify_table(fit, table, execution)], levels(observed)
  ))
}

# cart() predicts a rate, or what is left after an offset.
with_exposure <- function(scores, fit, data) {
  schema <- fit$schema
  offset <- Reduce(`+`, lapply(schema$offsets, function(term) {
    evaluate_in(term[[2L]], data, environment(schema$formula))
  }), 0)
  if (!identical(fit[["method"]], "poisson")) {
    return(scores + offset)
  }
  response <- read_new_response(schema, data)
  scores * exp(offset) * if (is.matrix(response)) response[, 1L] else 1
}
