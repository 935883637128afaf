# The one way in for training data. `weights` and `subset` are unevaluated, and
# `caller` is the frame in which the user wrote them. Returns:
#   table      the predictors, for the core
#   schema     what a model keeps in order to read new data
#   response   as the formula gave it; see input-response.R
#   weights, offset, row_names   a value for each row, or NULL
#   rows       where each row stands in `data`
#   na.action  the rows that were dropped, as model.frame() records them
#   caller     as given
#   weight_sums   by which to know the weights again, however a method scales them
read_input <- function(formula, data, weights, subset, na_action, caller,
                       needs_response = TRUE, takes_offset = FALSE,
                       drops_blank_rows = FALSE) {
  if (missing(formula)) abort_argument("formula", "is missing.")
  formula <- check_formula(formula, caller)
  source <- as_source(data)
  if (length(formula) == 3L && is.call(formula[[2L]])) {
    formula[[2L]] <- without_table_name(formula[[2L]], source$columns, environment(formula))
  }
  if (is.table(data) && is.null(weights) && !"Freq" %in% all.vars(formula[[2L]])) {
    abort_argument("data", "is a table of counts, so it needs `weights = Freq`.")
  }
  parts <- parse_formula(formula, names(source$columns), if (is.table(data)) "Freq")
  check_formula_parts(parts, environment(formula), needs_response, takes_offset)

  input <- evaluate_formula(parts, source, formula)
  homes <- list(caller, environment(formula))
  input$weights <- evaluate_argument(weights, source$columns, homes)
  input <- apply_subset(input, evaluate_argument(subset, source$columns, homes))
  input$weights <- check_weights(input$weights, length(input$rows))
  input <- drop_incomplete_rows(describe_input(input), na_action,
                                drops_blank_rows)
  check_enough_rows(input)
  input$caller <- caller
  input$weight_sums <- weight_sums(input$weights)
  input
}

weight_sums <- function(weights) c(sum(weights), sum(weights^2))

check_formula_parts <- function(parts, home, needs_response, takes_offset) {
  if (needs_response && is.null(parts$response)) {
    abort_argument("formula", "needs a response, as in `y ~ .`.")
  }
  if (!takes_offset && length(parts$offsets) > 0L) {
    abort_argument("formula", "has an offset, which this model cannot use.")
  }
  lapply(parts$unknown_drops, find_variable, home)
}

evaluate_formula <- function(parts, source, formula) {
  home <- environment(formula)
  evaluate <- function(expression) {
    call <- if (is.call(expression)) expression
    evaluate_terms(term_label(expression), list(call), source$columns, home,
                   search_home = TRUE)
  }
  values <- evaluate_terms(parts$labels, parts$calls, source$columns, home,
                           search_home = TRUE)
  response <- if (!is.null(parts$response)) evaluate(parts$response)
  offsets <- lapply(parts$offsets, function(term) evaluate(term[[2L]])[[1L]])
  everything <- c(response, values, offset = offsets)
  if (length(everything) == 0L) abort_argument("formula", "names no variable.")
  n_rows <- source$n_rows %||% NROW(everything[[1L]])
  check_lengths(everything, n_rows)
  list(
    table = list(columns = spread_matrices(values), n_rows = n_rows),
    schema = formula_schema(parts, values, formula, source$columns, n_rows),
    response = response[[1L]],
    offset = Reduce(`+`, offsets),
    row_names = source$row_names,
    rows = seq_len(n_rows)
  )
}

# The half of the schema that computes the predictors from a table.
formula_schema <- function(parts, values, formula, columns, n_rows) {
  calls <- parts$calls
  computed <- which(lengths(calls) > 0L)
  # scale(x) and poly(x, 2) must reuse what they learnt from the training data.
  for (j in computed) calls[[j]] <- stats::makepredictcall(values[[j]], calls[[j]])
  home <- environment(formula)
  is_variable <- function(name) {
    name %in% names(columns) || n_rows > 1L && NROW(get0(name, home)) == n_rows
  }
  variables <- function(expressions) {
    if (length(expressions) > 0L) Filter(is_variable, unique(unlist(lapply(expressions, all.vars))))
  }
  expressions <- c(calls[computed], parts$offsets,
                   if (is.call(parts$response)) parts$response)
  environment(formula) <- portable_environment(
    without(unlist(lapply(expressions, all.names)), variables(expressions)),
    home
  )
  list(formula = formula, response = parts$response, offsets = parts$offsets,
       labels = parts$labels, calls = calls,
       call_variables = variables(calls[computed]))
}

# Evaluates among the columns, then in the first home that knows every name.
evaluate_argument <- function(expression, columns, homes) {
  if (!is.language(expression)) {
    return(expression)
  }
  homes <- c(frame_that_wrote(expression, homes[[1L]]), homes)
  outside <- setdiff(all.vars(expression), names(columns))
  knows_all <- function(home) all(vapply(outside, exists, NA, envir = home))
  evaluate_in(expression, columns, Find(knows_all, homes) %||% homes[[1L]])
}

# An argument that a wrapper passed on in `...` was written by its caller.
frame_that_wrote <- function(expression, frame) {
  for (level in seq_len(sys.nframe())) {
    passed <- as.list(do.call(substitute, list(quote(list(...)), frame)))[-1L]
    if (!any(vapply(passed, identical, NA, expression))) break
    frame <- do.call(parent.frame, list(), envir = frame)
  }
  frame
}

# The half of the schema that says what each predictor is. `units` is the time
# zone of a date-time or the unit of a time difference.
describe_input <- function(input) {
  columns <- input$table$columns
  types <- column_types(columns)
  columns <- standardise_columns(columns, types)
  levels <- units <- vector("list", length(columns))
  is_factor <- types %in% c("factor", "ordered")
  levels[is_factor] <- lapply(columns[is_factor], function(x) {
    enc2utf8(levels(x))
  })
  is_timed <- types %in% c("datetime", "difftime")
  units[is_timed] <- lapply(columns[is_timed], function(x) {
    attr(x, "units") %||% attr(x, "tzone")[1L] %||% ""
  })
  input$schema <- c(input$schema, list(
    names = as.character(names(columns)), types = types, levels = levels,
    units = units
  ))
  input$table <- new_table(columns, input$schema, input$table$n_rows)
  input
}

check_weights <- function(weights, n_rows) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (!is.numeric(weights) && !is.logical(weights)) {
    abort_argument("weights", "must be numbers.")
  }
  check_lengths(list(weights = c(unclass(weights))), n_rows)
  weights <- as.double(unclass(weights))
  bad <- which(is.na(weights) | weights < 0 | weights > largest_magnitude)
  if (length(bad) > 0L) {
    abort_argument("weights", "must be from 0 to ", largest_magnitude,
                   " and not missing, but one is ", weights[bad[1L]], ".")
  }
  # A prior over a share of the weight must not overflow, nor a weight times an exposure vanish.
  replace(weights, weights < max(max(weights, 0) * 1e-120, 1e-240), 0)
}

# Sums of products of weights and squared responses must not overflow.
largest_magnitude <- 1e60

check_enough_rows <- function(input) {
  if (input$table$n_rows == 0L) {
    abort_data("There are no rows to fit",
               if (!is.null(input$na.action)) ": all have missing values", ".")
  }
  if (!is.null(input$weights) && !any(input$weights > 0)) {
    abort_argument("weights", "are all zero, or too small to use.")
  }
}

# For models that do arithmetic on predictors, and so cannot use Inf.
check_finite_predictors <- function(table, schema) {
  infinite <- vapply(table$columns, function(x) any(is.infinite(x)), NA)
  if (any(infinite)) {
    abort_data("This model cannot use the infinite values in ",
               enumerate(schema$names[infinite]), ".")
  }
}

# Models with slopes multiply predictors together, which must not overflow.
check_moderate_predictors <- function(table, schema,
                                      used = seq_along(table$columns)) {
  is_huge <- function(x) {
    is.double(x) && max(max(unclass(x), 0, na.rm = TRUE),
                        -min(unclass(x), 0, na.rm = TRUE)) > largest_magnitude
  }
  huge <- used[vapply(table$columns[used], is_huge, NA)]
  if (length(huge) > 0L) {
    check_finite_predictors(list(columns = table$columns[huge]),
                            list(names = schema$names[huge]))
    abort_data("This model cannot use the values beyond ", largest_magnitude,
               " in ", enumerate(schema$names[huge]), ".")
  }
}

# Weights that average 1 over the rows that have any.
relative_weights <- function(weights) {
  if (!is.null(weights)) weights / mean(weights[weights > 0])
}
