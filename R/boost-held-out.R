# The rows that choose a boosted model's rounds: folds of its own rows, or a validation table.

n_boost_folds <- 5L

# What core_folds() gives, with `n_run`: how many of the folds are each held out of a run.
boost_folds <- function(rows) {
  is_long <- n_cases(rows) > most_rows_for_folds
  n_folds <- if (is_long) 10L else n_boost_folds
  folds <- if (is.null(rows$groups)) stratified_folds(rows, n_folds) else group_folds(rows, n_folds)
  # A few large groups would make one fold a poor sample.
  runs_one <- is_long && (is.null(rows$groups) || length(unique(rows$groups)) >= 100L * n_folds)
  c(folds, list(n_run = if (runs_one) 1L else folds$n_folds))
}

# Each group is dealt whole, in the stratum of its first row.
group_folds <- function(rows, n_folds) {
  group <- match(rows$groups, unique(rows$groups))
  if (max(group) < 2L) {
    abort_argument("groups", "must have at least two labels, so that a group can be held ",
                   "out.")
  }
  strata <- outcome_of(rows)$strata(rows)[!duplicated(group)]
  core_folds(rows, assign_folds(max(group), min(n_folds, max(group)), strata)[group])
}

no_folds <- list(folds = integer(), n_folds = 0L)

# How often each row is held out of the run numbered `fold`.
counts_in_fold <- function(folds, fold, training) {
  if (folds$n_folds == 0L) {
    folds$validation
  } else if (is.null(folds$held_out)) {
    (folds$folds == fold) * training$counts %||% 1
  } else {
    folds$held_out[, fold]
  }
}

# The user's `validation` as rows, or NULL. It has weights and counts if it has their columns.
read_validation <- function(validation, rows) {
  if (is.null(validation)) {
    return(NULL)
  }
  if (!is.data.frame(validation) && setequal(names(validation), c("x", "y"))) {
    read <- if (is.null(rows$table[["matrix"]])) read_newdata else read_matrix_newdata
    found <- read(rows$schema, validation$x, "validation")
    check_lengths(validation["y"], found$table$n_rows)
    found$response <- validation$y
  } else {
    found <- with_response(read_newdata(rows$schema, validation, "validation"))
    if (is.null(found$response)) abort_no_response(found)
    for (name in intersect(c("weights", "counts"), names(rows$origin$terms))) {
      value <- compute_row_vector(rows$origin$terms[[name]], found$source$columns)
      found[[name]] <- check_vector_length(value, name, found$table$n_rows)
    }
  }
  found <- check_weights_and_counts(drop_rows(found, rows_without(found$response)))
  if (sum(row_weights(found)) == 0) abort_argument("validation", "has no row with a response.")
  found <- with_outcome(found)
  outcome_of(found)$check(found)
  found
}

# The core takes the validation rows after the training rows, each with a count of zero. Their own
# counts come back as `validation`.
append_validation <- function(training, other) {
  is_known <- !is.na(other$values)
  if (!any(is_known)) abort_argument("validation", "has no row of a class that `data` has.")
  if (!all(is_known)) {
    warn("`validation` has ", count_of(sum(!is_known), "row"), " of a class that `data` lacks. ",
         "No round could predict that class, so the validation loss leaves it out.")
  }
  other$values[!is_known] <- 0
  sizes <- c(training$table$n_rows, other$table$n_rows)
  both <- function(part, usual) {
    if (!is.null(training[[part]]) || !is.null(other[[part]])) {
      c(training[[part]] %||% rep(usual, sizes[1L]), other[[part]] %||% rep(usual, sizes[2L]))
    }
  }
  counts <- both("counts", 1) %||% rep(1, sum(sizes))
  is_other <- rep(c(FALSE, TRUE), sizes)
  list(table = bind_tables(training$table, other$table), values = both("values", 0),
       offset = both("offset", 0), times = both("times", 0), weights = both("weights", 1),
       counts = counts * !is_other, validation = counts * c(logical(sizes[1L]), is_known))
}
