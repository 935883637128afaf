# A row may have a weight and a count, which mean different things.
#
# `weights` are relative. They say how much a row matters beside the others, so multiplying them all
# by a constant changes nothing. `counts` say how many rows each row stands for, so a model is that
# of the table written out, in which a row of count 0 does not appear.

# What each row adds to a sum, or NULL if every row adds 1.
case_weights <- function(rows) {
  if (is.null(rows$counts)) rows$weights else rows$counts * (rows$weights %||% 1)
}

row_weights <- function(rows) case_weights(rows) %||% rep(1, rows$table$n_rows)

row_counts <- function(rows) rows$counts %||% rep(1, rows$table$n_rows)

# The rows whose weight and count are both above zero.
rows_that_count <- function(rows) drop_rows(rows, which(case_weights(rows) == 0))

# The number of rows in the table written out.
n_cases <- function(rows) if (is.null(rows$counts)) rows$table$n_rows else sum(rows$counts)

# As case_weights(), but scaled to average 1 over the written-out rows that have any weight.
relative_weights <- function(rows) {
  if (is.null(rows$weights)) {
    return(rows$counts)
  }
  weights <- case_weights(rows)
  weights / (sum(weights) / sum(row_counts(rows)[weights > 0]))
}

check_weights <- function(weights) {
  if (is.null(weights)) {
    return(NULL)
  }
  bad <- which(is.na(weights) | weights < 0 | weights > largest_magnitude)
  if (length(bad) > 0L) {
    abort_argument("weights", "must be from 0 to ", largest_magnitude,
                   " and not missing, but one is ", weights[bad[1L]], ".")
  }
  # Tiny weights become 0. Otherwise dividing by one could overflow, and a product could underflow.
  replace(weights, weights < max(max(weights, 0) * 1e-120, 1e-240), 0)
}

# Sums of counts must be exact in a double.
most_cases <- 1e15

check_counts <- function(counts) {
  bad <- which(is.na(counts) | counts < 0 | counts != trunc(counts))
  if (length(bad) > 0L) {
    abort_argument("counts", "must be whole numbers, 0 or more, but one is ", counts[bad[1L]],
                   ". Numbers that only say how much a row matters are `weights`.")
  }
  if (sum(counts) > most_cases) abort_argument("counts", "must sum to ", most_cases, " at most.")
  counts
}

# Rows that are not used need no sound weight, so this waits until those have been dropped.
check_weights_and_counts <- function(rows) {
  for (name in c("weights", "counts")) rows[[name]] <- check_row_vector(rows[[name]], name)
  rows
}

are_whole <- function(x) is.numeric(x) && all(unclass(x) == trunc(unclass(x)), na.rm = TRUE)

# Whether weights say by themselves that they are counts. `column` is their name in the table.
are_frequencies <- function(weights, column) {
  inherits(weights, "hardhat_frequency_weights") ||
    identical(column, quote(Freq)) && are_whole(weights) && !is.object(weights)
}

# Among the `vectors` of read_users_rows(), makes counts of weights that are frequencies. The `Freq`
# of a table() becomes its counts without being named, unless it is the response.
with_frequencies_as_counts <- function(vectors, source, response) {
  weights <- vectors$weights
  if (!is.null(vectors$counts$value)) {
    return(vectors)
  }
  if (are_frequencies(weights$value, weights$term$call)) {
    # A data frame's `Freq` is counts only by its name, which cart() needs to know.
    weights$is_freq <- !is.object(weights$value) && !isTRUE(source$is_table)
    vectors[c("weights", "counts")] <- list(NULL, weights)
  } else if (isTRUE(source$is_table) && !"Freq" %in% c(all.vars(response), weights$columns)) {
    frequencies <- read_row_vector(quote(Freq), source$columns, list(baseenv()))
    name <- if (are_whole(frequencies$value)) "counts" else "weights"
    vectors[[name]] <- vectors[[name]] %||% frequencies
  }
  vectors[lengths(vectors) > 0L]
}

# For methods whose trees depend on how much evidence there is. Survey weights are often whole
# numbers, and so are counts, so only the user can say which these are. Zeros and ones mean the same
# either way. The rows of a refit have no `origin`, and were checked when they were first read.
check_unambiguous_weights <- function(rows, request) {
  weights <- rows$weights
  is_settled <- is.null(rows$origin) || !is.null(rows$counts) || isTRUE(rows$has_importance_weights)
  if (is_settled || !are_whole(weights) || all(weights <= 1)) {
    return(rows)
  }
  written <- request$vectors$weights
  name <- if (is.name(written) || is_call_to(written, "$")) deparse1(written) else "w"
  abort_argument("weights", "are whole numbers, which can be read in two ways that give different ",
                 "trees. If each is a number of identical rows, write `counts = ", name, "`. If ",
                 "they only say how much each row matters, as survey weights do, write `weights = ",
                 name, " / sum(", name, ")`.")
}

# A tool's own `weights` and `counts`, from their expressions in `given`.
read_tool_weights <- function(given, rows, caller) {
  vectors <- lapply(given[lengths(given) > 0L], function(expression) {
    list(value = evaluate_argument(expression, source_of(rows), list(caller)),
         term = list(call = if (is_call_to(expression, "$")) expression[[3L]] else expression))
  })
  has_none <- is.null(rows$weights) && is.null(rows$counts)
  vectors <- with_frequencies_as_counts(vectors, if (has_none) rows$source, rows$schema$response)
  Map(function(vector, name) fit_tool_vector(vector$value, name, rows), vectors, names(vectors))
}

# A tool's `own` weights and counts take the place of the model's. If the model's weights are given
# to the tool as counts, or the reverse, they are used only in the new way.
with_tool_weights <- function(rows, own) {
  for (name in c("weights", "counts")) {
    other <- own[[setdiff(c("weights", "counts"), name)]]
    rows[[name]] <- own[[name]] %||% if (!identical(rows[[name]], other)) rows[[name]]
  }
  if (rows$table$n_rows > 0L && !is.null(case_weights(rows)) && !any(case_weights(rows) > 0)) {
    abort_data("Every row has a weight or a count of zero.")
  }
  rows
}
