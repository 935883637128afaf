# Which rows are fitted: `subset`, `na.action` and missing responses.

apply_subset <- function(rows, subset) {
  if (is.null(subset)) {
    return(rows)
  }
  n_rows <- rows$table$n_rows
  kept <- if (is.logical(subset) && length(subset) %in% c(1L, n_rows)) {
    which(rep_len(subset, n_rows))
  } else if (is.character(subset)) {
    match(subset, rows$row_names %||% seq_len(n_rows))
  } else if (is.numeric(subset) && !anyNA(subset) &&
               (all(subset >= 0) || all(subset <= 0))) {
    seq_len(n_rows)[subset]
  } else {
    NA
  }
  if (anyNA(kept)) {
    abort_argument("subset", "must be a logical for each of the ",
                   count_of(n_rows, "row"), ", or their numbers or names.")
  }
  with_unique_names(take_rows(rows, kept))
}

# Repeated rows are told apart as `[.data.frame` does it.
with_unique_names <- function(rows) {
  if (is.unsorted(rows$number, strictly = TRUE) && anyDuplicated(rows$number)) {
    rows$row_names <- make.unique(row_labels(rows))
  }
  rows
}

drop_rows <- function(rows, dropped) {
  if (length(dropped) == 0L) rows else take_rows(rows, seq_len(rows$table$n_rows)[-dropped])
}

drop_incomplete_rows <- function(rows, na_action, drops_blank_rows) {
  omitted <- if (!is.null(na_action)) ask_na_action(rows, na_action)
  dropped <- c(as.integer(omitted), rows_without(rows$response))
  if (is.null(na_action) && drops_blank_rows) {
    with_blank <- unique(c(dropped, cpp_blank_rows(rows$table)))
    # With no predictor observed anywhere, the response still gives a root.
    if (length(with_blank) < rows$table$n_rows) dropped <- with_blank
  }
  if (length(dropped) == 0L) {
    return(rows)
  }
  dropped <- which(tabulate(dropped, rows$table$n_rows) > 0L)
  names(dropped) <- rows$row_names[dropped] %||% dropped
  rows <- drop_rows(rows, dropped)
  class(dropped) <- oldClass(omitted) %||% "omit"
  rows$na.action <- dropped
  rows
}

# The numbers of the rows whose response is missing.
rows_without <- function(response) {
  if (!is.atomic(response) || !anyNA(unclass(response))) {
    return(integer())
  }
  which(!stats::complete.cases(unclass(response)))
}

# Calls the user's `na.action` on a model frame of the rows, and gives those that it dropped.
ask_na_action <- function(rows, na_action) {
  if (is.character(na_action) && length(na_action) == 1L && nzchar(na_action)) {
    na_action <- get0(na_action, asNamespace("stats"), mode = "function")
  }
  if (!is.function(na_action)) {
    abort_argument("na.action", "must be a function, such as `na.omit`.")
  }
  frame <- rows_frame(rows, weights = NULL)
  attr(frame, "terms") <- structure(
    rows$schema$formula, response = as.integer(!is.null(rows$response))
  )
  answer <- na_action(frame)
  omitted <- attr(answer, "na.action")
  attr(answer, "na.action") <- NULL
  if (length(omitted) == 0L && !identical(c(answer), c(frame))) {
    abort_argument("na.action", "may drop rows, as `na.omit` does, but not ",
                   "change values. Call `impute_missing()` before fitting, or leave `na.action` ",
                   "out: missing predictors are no obstacle.")
  }
  omitted
}
