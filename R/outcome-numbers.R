# Numbers: see outcome.R. `y` is a vector of doubles, and a model predicts what is left of it after
# any offset.

read_numbers <- function(rows) {
  response <- single_response(rows)
  if (is.factor(response) || is.character(response)) {
    abort_response(rows, "holds classes, but this model needs numbers.")
  }
  as.double(response)
}

quartile_strata <- function(y, counts) findInterval(y, counted_quantiles(y, counts, 1:3 / 4))

predict_numbers <- function(scores, codes, rows) {
  list(observed = rows$y, predicted = c(scores) + rows$offset %||% 0)
}

number_residuals <- function(predictions) predictions$observed - predictions$predicted

# The rows may have no response, and then have no residuals either.
number_columns <- function(scores, codes, rows) {
  outcome <- outcome_of(rows)
  columns <- list(.fitted = c(scores))
  if (!is.null(rows$response)) {
    columns$.resid <- outcome$residuals(outcome$predictions(scores, codes, with_outcome(rows)))
  }
  columns
}

assess_numbers <- function(predictions) {
  error <- number_residuals(predictions)
  squared_error <- average(error^2, predictions)
  list(rmse = sqrt(squared_error), mae = average(abs(error), predictions),
       r_squared = 1 - squared_error / observed_variance(predictions))
}

# NA if the response does not vary. Measured from the first value, equal values give exactly 0.
observed_variance <- function(predictions) {
  shifted <- predictions$observed - predictions$observed[1L]
  variance <- average((shifted - average(shifted, predictions))^2, predictions)
  if (isTRUE(variance > 0)) variance else NA_real_
}

test_numbers <- function(values, group, ranks) {
  has_two <- nlevels(group) > 1L
  if (ranks) {
    return(c("Kruskal-Wallis" = if (has_two) stats::kruskal.test(values, group)$p.value else NA))
  }
  can_test <- has_two && min(table(group)) > 1L
  c(Welch = if (can_test) stats::oneway.test(values ~ group)$p.value else NA)
}

# With `digits` digits in which they differ, however large their common part.
format_means <- function(x, digits) {
  spread <- diff(range(x))
  shared <- if (spread > 0) max(0, floor(log10(max(abs(x)) / spread))) else 0
  sprintf("%.*g", min(digits + as.integer(shared), 17L), x)
}

describe_squared_error <- function(loss, predictions, show) {
  variance <- observed_variance(predictions)
  paste0(show(loss), if (!is.na(variance)) paste0(" (R-squared ", show(1 - loss / variance), ")"))
}

numbers_outcome <- list(
  noun = "numbers", task = "regression",
  read = read_numbers,
  check = function(rows) check_magnitude(rows$y, rows),
  strata = function(rows) quartile_strata(rows$y, rows$counts),
  values = function(rows) rows$y,
  types = "response",
  point = function(scores, codes, classes) c(scores),
  columns = number_columns,
  predictions = predict_numbers,
  residuals = number_residuals,
  measures = c("rmse", "mae", "r_squared"),
  assess = assess_numbers,
  losses = function(scores, codes, rows) number_residuals(predict_numbers(scores, codes, rows))^2,
  loss_name = "mean squared error",
  error = function(figures) figures[["rmse"]], error_name = "RMSE",
  plain_figure = function(loss) list(rmse = sqrt(loss)),
  test_groups = test_numbers,
  impurity_name = "squared error",
  format = function(values, classes, digits) format_means(values, digits),
  describe_loss = describe_squared_error
)
