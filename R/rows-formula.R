# Formulas are read here and not by terms(), whose time and memory grow with the
# square of the number of columns.

# Returns the `response` and `offsets` as expressions, and the predictors as
# their `labels` with their `calls` (NULL for a plain column). A `.` leaves out the
# variables of the response and of the offsets, and `not_in_dot`.
parse_formula <- function(formula, column_names, not_in_dot = NULL) {
  response <- if (length(formula) == 3L) formula[[2L]]
  right <- formula[[length(formula)]]
  offsets <- if ("offset" %in% all.names(right)) resolve_sum(right, character())$offsets
  left_out <- c(all.vars(response), unlist(lapply(offsets, all.vars)), not_in_dot)
  sum <- resolve_sum(right, dot_columns(column_names, left_out))
  kept <- without(sum$kept, term_label(response))
  list(
    response = response,
    labels = kept,
    calls = unname(sum$calls[kept]),
    offsets = sum$offsets,
    unknown_drops = without(sum$dropped, column_names)
  )
}

# Works out the right side of a formula. Gives the labels that are `kept`, those `dropped` without
# ever having been added, the `calls` by label, and the `offsets`. `dot` has the columns that a `.`
# stands for, and is evaluated only if there is one.
resolve_sum <- function(expression, dot) {
  summands <- formula_summands(expression)
  is_offset <- vapply(summands$terms, is_call_to, NA, "offset")
  terms <- summands$terms[!is_offset]
  labels <- vapply(terms, term_label, "")
  is_group <- vapply(terms, is_call_to, NA, "(")
  groups <- lapply(terms[is_group], function(group) resolve_sum(group[[2L]], dot))
  in_groups <- function(part) do.call(c, lapply(groups, `[[`, part))

  expanded <- as.list(labels)
  if ("." %in% labels) expanded[labels == "."] <- list(dot)
  expanded[is_group] <- lapply(groups, `[[`, "kept")
  named <- as.character(unlist(expanded))
  added <- rep(summands$added[!is_offset], lengths(expanded))
  # The last mention of a predictor decides whether it is in.
  dropped <- named[!added & !duplicated(named, fromLast = TRUE)]
  list(
    kept = without(unique(named[added]), dropped),
    dropped = c(without(dropped, named[added]), in_groups("dropped")),
    calls = c(stats::setNames(terms, labels)[vapply(terms, is.call, NA)], in_groups("calls")),
    offsets = c(summands$terms[is_offset & summands$added], in_groups("offsets"))
  )
}

dot_columns <- function(column_names, left_out) {
  if (is.null(column_names)) {
    abort_argument("data", "is needed when the formula has a `.` in it.")
  }
  unnamed <- which(is.na(column_names) | !nzchar(column_names))
  if (length(unnamed) > 0L) {
    abort_data("Column ", unnamed[1L], " of `data` has no name.")
  }
  without(column_names, left_out)
}

# The terms of a sum, left to right, and whether each is added or taken away. A
# loop with a stack, because a sum of thousands of terms is nested that deep.
formula_summands <- function(expression) {
  pending <- list(list(expression, TRUE))
  top <- 1L
  terms <- list()
  added <- logical()
  while (top > 0L) {
    term <- pending[[top]][[1L]]
    sign <- pending[[top]][[2L]]
    top <- top - 1L
    if (is_call_to(term, c("+", "-"))) {
      last_sign <- xor(sign, is_call_to(term, "-"))
      top <- top + 1L
      pending[[top]] <- list(term[[length(term)]], last_sign)
      if (length(term) == 3L) {
        top <- top + 1L
        pending[[top]] <- list(term[[2L]], sign)
      }
    } else if (!is_intercept(term)) {
      terms[[length(terms) + 1L]] <- check_term(term)
      added[length(terms)] <- sign
    }
  }
  list(terms = terms, added = added)
}

is_intercept <- function(term) is.numeric(term) && all(term %in% 0:1)

check_term <- function(term) {
  if (is_call_to(term, c(":", "*", "^", "/", "%in%", "|"))) {
    abort_argument("formula", "has the interaction `", term_label(term),
                   "`. List predictors with `+`, and put arithmetic in `I()`.")
  }
  if (!is.language(term)) {
    abort_argument("formula", "has the constant ", term_label(term),
                   " as a term. Put an unusual column name in backticks.")
  }
  term
}

is_call_to <- function(x, names) {
  is.call(x) && is.symbol(x[[1L]]) && as.character(x[[1L]]) %in% names
}

term_label <- function(term) {
  if (is.symbol(term)) as.character(term) else deparse1(term)
}

check_formula <- function(formula, caller) {
  if (is.character(formula) && length(formula) == 1L) {
    formula <- str2lang(formula)
  }
  if (!is_call_to(formula, "~")) {
    abort_argument("formula", "must be a formula, such as `y ~ .`.")
  }
  home <- environment(formula) %||% caller
  attributes(formula) <- list(class = "formula", .Environment = home)
  formula
}
