# A row must score the same alone as in a batch, so a term may not depend on the other rows. What a
# term learns from the training table, such as a mean, is written into its call as a constant.

# A list of the `call` that computes a term for any rows and its `value` for these, or NULL if there
# is no such call. `variables` are the term's variables that have a value for each row.
fix_term <- function(call, value, variables, home) {
  if (is.name(call)) {
    return(list(call = call, value = value))
  }
  compute <- function(call, variables) {
    tryCatch(suppressWarnings(eval(call, variables, home)), error = function(e) NULL)
  }
  try_call <- function(fixed) {
    # poly() gives other last digits from its constants, and the fit must see what predict() will.
    again <- if (identical(fixed, call)) value else compute(fixed, variables)
    if (have_same_values(again, value) && is_row_wise(fixed, again, variables, compute)) {
      list(call = fixed, value = again)
    }
  }
  with_preserved_seed(
    try_call(stats::makepredictcall(value, call)) %||%
      try_call(with_learnt_constants(call, variables, compute, NROW(value)))
  )
}

check_terms_are_fixed <- function(terms, labels) {
  for (i in which(lengths(terms) == 0L)) {
    abort_argument("formula", "has the term `", labels[[i]], "`, whose value for a row depends on ",
                   "the other rows, so it cannot be computed for new ones. Make it a column of ",
                   "`data`, or give it fixed constants, such as the `breaks` of `cut()`.")
  }
}

# The variables of an expression that have a value for each row: columns, or as long as they are.
row_variables <- function(expression, source, home) {
  names <- all.vars(expression)
  values <- lapply(stats::setNames(nm = names), function(name) {
    if (name %in% names(source$columns)) {
      return(source$columns[[name]])
    }
    value <- get0(name, home)
    is_long <- NROW(value) == source$n_rows && (source$n_rows > 1L || is.name(expression))
    if (is_long && !is.function(value)) value
  })
  values[!vapply(values, is.null, NA)]
}

# Whether a few rows, chosen by telling_rows(), each get the same value when they are computed
# alone. A row is given twice over, since some functions drop the dimensions of a single one.
is_row_wise <- function(call, value, variables, compute) {
  of_rows <- function(rows) compute(call, lapply(variables, take_values, rows))
  telling <- unique(unlist(lapply(c(list(value), variables), telling_rows)))
  for (row in telling) {
    if (!have_same_values(of_rows(c(row, row)), take_values(value, c(row, row)))) {
      return(FALSE)
    }
  }
  # New rows may lack values where these do not, and a term may fill them in from the others.
  blank <- c(NA_integer_, NA_integer_)
  alone <- of_rows(blank)
  among <- of_rows(c(blank, telling))
  NROW(alone) != 2L || NROW(among) < 2L || have_same_values(alone, take_values(among, 1:2))
}

# The rows most likely to show that a term depends on the others: those with the extremes, the first
# missing value and the first few distinct values.
telling_rows <- function(x) {
  if (!is.atomic(x) || NROW(x) == 0L) {
    return(integer())
  }
  x <- if (is.matrix(x)) unclass(x)[, 1L] else unclass(x)
  distinct <- which(!duplicated(x[seq_len(min(length(x), 1000L))]))
  c(distinct[seq_len(min(length(distinct), 4L))], if (anyNA(x)) which.max(is.na(x)),
    if (!is.character(x) && !is.complex(x)) c(which.min(x), which.max(x)))
}

# Labels must be the same, and numbers the same but for rounding.
have_same_values <- function(a, b) {
  if (identical(a, b)) {
    return(TRUE)
  }
  if (is.null(a) || NROW(a) != NROW(b)) {
    return(FALSE)
  }
  if (is.factor(b) || !is.numeric(unclass(b))) {
    return(identical(as.character(a), as.character(b)))
  }
  # ifelse() gives logicals, and not numbers, if the test is missing in every row.
  if (is.logical(a)) a <- as.double(a)
  isTRUE(all.equal(as.vector(unclass(a)), as.vector(unclass(b)), tolerance = 1e-7))
}

# The call with each summary of a column, such as `mean(x)`, replaced by its value.
with_learnt_constants <- function(call, variables, compute, n_rows) {
  if (!is.call(call) || !any(all.vars(call) %in% names(variables))) {
    return(call)
  }
  value <- compute(call, variables)
  if (is.atomic(value) && !is.null(value) && NROW(value) != n_rows) {
    return(value)
  }
  written <- call[[1L]]
  # makepredictcall() knows `scale`, and not `base::scale`.
  if (is_call_to(written, "::")) call[[1L]] <- written[[3L]]
  call <- with_learnt_coding(stats::makepredictcall(value, call), variables, compute)
  call[[1L]] <- if (identical(written, quote(as.factor))) quote(factor) else written
  for (i in seq_along(call)[-1L]) {
    if (is.call(call[[i]])) {
      call[[i]] <- with_learnt_constants(call[[i]], variables, compute, n_rows)
    }
  }
  call
}

# factor() takes its levels from all the rows, and Surv() takes the codes 1 and 2 for no event and
# an event only if some row has a 2.
with_learnt_coding <- function(call, variables, compute) {
  if (is_call_to(call, c("factor", "as.factor", "ordered"))) {
    call <- match.call(factor, call)
    call$levels <- call$levels %||% sort(unique(compute(call$x, variables)))
  } else if (is_call_to(call, "Surv") && length(call) > 2L) {
    status <- match("event", names(call), nomatch = length(call))
    codes <- compute(call[[status]], variables)
    if (is.numeric(codes) && 2 %in% codes) call[[status]] <- call("==", call[[status]], 2)
  }
  call
}
