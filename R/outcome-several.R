# Several numeric responses: see outcome.R. `y` and a model's scores are matrices with a column for
# each of `schema$responses`.

read_several_numbers <- function(rows) {
  y <- rows$response
  if (!is.matrix(y) || !(is.numeric(y) || is.logical(y)) || inherits(y, "Surv") || ncol(y) < 2L) {
    abort_response(rows, "must be several columns of numbers, as in `cbind(y1, y2)`.")
  }
  matrix(as.double(y), ncol = ncol(y), dimnames = list(NULL, response_names(rows)))
}

# cbind() names only the columns that are plain variables.
response_names <- function(rows) {
  y <- rows$response
  term <- rows$schema$response
  is_listed <- is_call_to(term, "cbind") && length(term) == ncol(y) + 1L
  written <- if (is_listed) {
    vapply(as.list(term)[-1L], term_label, "")
  } else {
    paste0("y", seq_len(ncol(y)))
  }
  given <- colnames(y) %||% written
  make.unique(unname(ifelse(nzchar(given), given, written)))
}

# cbind() would silently replace a factor by its codes.
check_several_numbers <- function(rows) {
  parts <- Filter(is.name, as.list(rows$schema$response)[-1L])
  factors <- Filter(is.factor, rows$source$columns[as.character(parts)])
  if (is_call_to(rows$schema$response, "cbind") && length(factors) > 0L) {
    abort_response(rows, "must hold only numbers, but ", enumerate(names(factors)),
                   " holds classes. Fit it with a model of its own.")
  }
  check_magnitude(rows$y, rows)
}

predict_several <- function(scores, codes, rows) {
  list(observed = rows$y, predicted = `colnames<-`(scores, colnames(rows$y)))
}

several_columns <- function(scores, codes, rows) {
  named <- function(values, prefix) {
    stats::setNames(matrix_columns(values, ""), paste0(prefix, rows$schema$responses))
  }
  c(named(scores, ".fitted_"),
    if (!is.null(rows$response)) named(with_outcome(rows)$y - scores, ".resid_"))
}

# The predictions of each response on its own.
by_response <- function(predictions) {
  lapply(stats::setNames(nm = colnames(predictions$observed)), function(name) {
    replace(predictions, c("observed", "predicted"),
            list(predictions$observed[, name], predictions$predicted[, name]))
  })
}

mean_of_figures <- function(figures) {
  mean_of <- function(part) Reduce(`+`, lapply(figures, part)) / length(figures)
  list(value = mean_of(function(x) x$value),
       influence = function() mean_of(function(x) x$influence()))
}

response_table <- function(predictions) {
  figures <- lapply(by_response(predictions), measure_predictions, numbers_outcome)
  list(by_response = data.frame(response = names(figures), do.call(rbind, figures),
                                row.names = NULL))
}

# The responses may have different units, so models are compared by R-squared, which has none.
multivariate_outcome <- utils::modifyList(numbers_outcome, list(
  noun = "several responses", task = "multivariate regression",
  read = read_several_numbers,
  check = check_several_numbers,
  describe = function(rows) list(responses = colnames(rows$y)),
  strata = function(rows) quartile_strata(rows$y[, 1L], rows$counts),
  values = function(rows) NULL,
  point = function(scores, codes, schema) scores,
  columns = several_columns,
  predictions = predict_several,
  measures = c("r_squared", "rmse", "mae"),
  loss = "r_squared",
  tables = response_table,
  describe_loss = function(loss, predictions, show) {
    paste0(show(loss), " (mean R-squared ", show(r_squared_figure(predictions)$value), ")")
  }
))

# Each response's standard deviation, or 1 if it has none to speak of. Measuring from one of the
# rows makes that of a constant exactly zero.
response_scales <- function(y, weights) {
  shares <- weights / sum(weights)
  deviations <- t(y) - y[which.max(shares), ]
  scales <- sqrt(c((deviations - c(deviations %*% shares))^2 %*% shares))
  ifelse(scales > 1e-150, scales, 1)
}
