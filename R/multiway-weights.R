# How the multiway trees read weights and counts. src/tree/cases.h has the core's side of it.
#
# Rows may also have `fractions`: how much of each row is present. manual_tree() gives them to the
# method that grows a node's subtree, since a row that lacks a value reaches a node only in part.
# A schema with `weights_are_fractions` says that the weights are themselves such amounts of rows.

# read_rows() for a multiway tree. What manual_tree() adds to a node's table is in node_data().
read_multiway_rows <- function(request, outcome = usual_outcome) {
  rows <- check_class_count(read_rows(request, outcome))
  node <- attr(request$data, "coppice_node")
  if (!is.null(node) && length(node$fractions) == rows$source$n_rows) {
    rows$fractions <- node$fractions[rows$number]
    rows$ambiguity <- node$ambiguity
  } else {
    rows$ambiguity <- tryCatch({
      check_unambiguous_weights(rows, request)
      NULL
    }, coppice_error_argument = conditionMessage)
  }
  rows
}

# If the weights could as well be counts, `rows$ambiguity` holds the error that says so. It is
# raised only by a caller for which the difference matters.
abort_if_ambiguous <- function(rows) {
  if (!is.null(rows$ambiguity)) abort(rows$ambiguity, class = "coppice_error_argument")
}

# Whether whole weights could give another tree if they were counts. Scores only compare weights,
# and so are the same either way. What differs is every rule that asks how many rows there are.
depends_on_row_counts <- function(settings, rows) {
  weighs_evidence <- settings$c45_cuts || !is.null(settings$chaid) || !is.null(settings$relevance)
  draws_rows <- settings$window > 0 || settings$pruning == "reduced_error"
  has_limits <- settings$minbucket > 1 || settings$minsplit > 2
  weighs_evidence || draws_rows || has_limits || meets_fractions(settings, rows)
}

meets_fractions <- function(settings, rows) {
  divides_rows <- settings$missing != "branch" && settings$maxdepth > 1
  any(rows$fractions < 1) || divides_rows && anyNA(rows$table$columns, recursive = TRUE)
}

# What the glue's read_samples() takes. The relative weights average 1, so that a node's weight
# reads as a number of rows.
multiway_input <- function(rows) {
  input <- list(table = rows$table, weights = rows$counts, counts = rows$counts)
  if (is.null(rows$weights)) {
    return(input)
  }
  fractions <- if (isTRUE(rows$schema$weights_are_fractions)) {
    rows$weights / min(mean(rows$weights[rows$weights > 0]), 1)
  } else {
    rows$fractions %||% 1
  }
  cases <- row_counts(rows) * fractions * (rows$weights > 0)
  relative <- ifelse(cases > 0, rows$weights / fractions, 0)
  used <- relative[cases > 0]
  # Weights that are equal but for rounding are no weights at all.
  if (max(used) > min(used) * (1 + 1e-12)) {
    input$relative <- relative / (sum(cases * relative) / sum(cases))
  }
  input$weights <- cases * (input$relative %||% 1)
  input
}

# A row without weight must not even lend its value to a threshold or a bin. `kept` says which stay.
without_idle_rows <- function(rows) {
  weights <- case_weights(rows)
  kept <- if (is.null(weights)) seq_len(rows$table$n_rows) else which(weights > 0)
  rows <- take_rows(rows, kept)
  rows$fractions <- rows$fractions[kept]
  rows$kept <- kept
  rows
}

# How much of each row's count reptree() holds out: the last fold, if there are any.
held_out_counts <- function(rows, n_folds) {
  folds <- stratified_folds(rows, n_folds)
  if (folds$n_folds == 0L) {
    numeric(rows$table$n_rows)
  } else if (is.null(folds$held_out)) {
    as.double(folds$folds == folds$n_folds)
  } else {
    folds$held_out[, folds$n_folds]
  }
}

# The rows that join id3()'s window. sample.int() is quicker where no row is repeated.
draw_for_window <- function(counts, size) {
  if (any(counts > 1)) {
    return(draw_counts(counts, size, replace = FALSE))
  }
  wanted <- which(counts > 0)
  as.double(tabulate(wanted[sample.int(length(wanted), size)], length(counts)))
}
