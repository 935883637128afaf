# Which rows are fitted: `subset`, `na.action` and missing responses.

keep_rows <- function(input, rows) {
  take <- function(x) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]
  input$row_names <- input$row_names %||% seq_len(input$table$n_rows)
  input$table <- table_rows(input$table, rows)
  for (part in c("response", "weights", "offset", "row_names", "rows")) {
    input[[part]] <- take(input[[part]])
  }
  input
}

apply_subset <- function(input, subset) {
  if (is.null(subset)) {
    return(input)
  }
  n_rows <- input$table$n_rows
  if (!is.null(input$weights)) {
    if (!is.atomic(input$weights)) abort_argument("weights", "must be numbers.")
    check_lengths(input["weights"], n_rows)
  }
  rows <- if (is.logical(subset) && length(subset) %in% c(1L, n_rows)) {
    which(rep_len(subset, n_rows))
  } else if (is.character(subset)) {
    match(subset, input$row_names %||% seq_len(n_rows))
  } else if (is.numeric(subset) && !anyNA(subset) &&
               (all(subset >= 0) || all(subset <= 0))) {
    seq_len(n_rows)[subset]
  } else {
    NA
  }
  if (anyNA(rows)) {
    abort_argument("subset", "must be a logical for each of the ",
                   count_of(n_rows, "row"), ", or their numbers or names.")
  }
  input <- keep_rows(input, rows)
  # Repeated rows are told apart as `[.data.frame` does it.
  if (anyDuplicated(rows)) input$row_names <- make.unique(row_labels(input))
  input
}

drop_incomplete_rows <- function(input, na_action, drops_blank_rows) {
  omitted <- if (!is.null(na_action)) ask_na_action(input, na_action)
  dropped <- c(as.integer(omitted), rows_without(input$response))
  if (is.null(na_action) && drops_blank_rows) {
    with_blank <- unique(c(dropped, cpp_blank_rows(input$table)))
    # With no predictor observed anywhere, the response still gives a root.
    if (length(with_blank) < input$table$n_rows) dropped <- with_blank
  }
  if (length(dropped) == 0L) {
    return(input)
  }
  dropped <- which(tabulate(dropped, input$table$n_rows) > 0L)
  names(dropped) <- input$row_names[dropped] %||% dropped
  input <- keep_rows(input, seq_len(input$table$n_rows)[-dropped])
  class(dropped) <- oldClass(omitted) %||% "omit"
  input$na.action <- dropped
  input
}

rows_without <- function(response) {
  if (!is.atomic(response) || !anyNA(unclass(response))) {
    return(integer())
  }
  which(!stats::complete.cases(unclass(response)))
}

ask_na_action <- function(input, na_action) {
  if (is.character(na_action) && length(na_action) == 1L && nzchar(na_action)) {
    na_action <- get0(na_action, asNamespace("stats"), mode = "function")
  }
  if (!is.function(na_action)) {
    abort_argument("na.action", "must be a function, such as `na.omit`.")
  }
  frame <- input_frame(input)
  attr(frame, "terms") <- structure(
    input$schema$formula, response = as.integer(!is.null(input$response))
  )
  answer <- na_action(frame)
  omitted <- attr(answer, "na.action")
  attr(answer, "na.action") <- NULL
  if (length(omitted) == 0L && !identical(c(answer), c(frame))) {
    abort_argument("na.action", "may drop rows, as `na.omit` does, but not ",
                   "change values. Impute before fitting.")
  }
  omitted
}

# The response and predictors as a data frame, in the manner of model.frame().
input_frame <- function(input) {
  response <- if (!is.null(input$response)) {
    stats::setNames(list(input$response), term_label(input$schema$response))
  }
  columns <- c(response, input$table$columns)
  columns[["(offset)"]] <- input$offset
  frame <- new_data_frame(columns, input$table$n_rows)
  if (!is.null(input$row_names)) frame <- `attr<-`(frame, "row.names", row_labels(input))
  frame
}

weighted_frame <- function(input) {
  frame <- input_frame(input)
  frame[["(weights)"]] <- input$weights
  frame
}

row_labels <- function(input) as.character(input$row_names %||% seq_len(input$table$n_rows))
