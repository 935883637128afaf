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

mse_figure <- function(predictions) {
  mean_figure(row_means(number_residuals(predictions)^2), predictions)
}

mae_figure <- function(predictions) {
  mean_figure(row_means(abs(number_residuals(predictions))), predictions)
}

# A row with several responses has the mean of their losses.
row_means <- function(losses) if (is.matrix(losses)) rowMeans(losses) else losses

rmse_figure <- function(predictions) {
  mse <- mse_figure(predictions)
  rmse <- sqrt(mse$value)
  list(value = rmse, influence = function() mse$influence() / if (isTRUE(rmse > 0)) 2 * rmse else 1)
}

r_squared_figure <- function(predictions) {
  if (is.matrix(predictions$observed)) {
    return(mean_of_figures(lapply(by_response(predictions), r_squared_figure)))
  }
  mse <- mse_figure(predictions)
  variance <- variance_figure(predictions)
  share <- mse$value / variance$value
  list(value = 1 - share,
       influence = function() (share * variance$influence() - mse$influence()) / variance$value)
}

# NA if the response does not vary. Measured from the first value, equal values give exactly 0.
variance_figure <- function(predictions) {
  shifted <- predictions$observed - predictions$observed[1L]
  figure <- mean_figure((shifted - average(shifted, predictions))^2, predictions)
  if (!isTRUE(figure$value > 0)) figure$value <- NA_real_
  figure
}

# Shows `digits` digits beyond those that all the means share, so that 1000.1 and 1000.2 differ.
format_means <- function(x, digits) {
  spread <- diff(range(x))
  shared <- if (spread > 0) max(0, floor(log10(max(abs(x)) / spread))) else 0
  sprintf("%.*g", min(digits + as.integer(shared), 17L), x)
}

describe_squared_error <- function(loss, predictions, show) {
  variance <- variance_figure(predictions)$value
  paste0(show(loss), if (!is.na(variance)) paste0(" (R-squared ", show(1 - loss / variance), ")"))
}

numbers_outcome <- list(
  noun = "numbers", task = "regression",
  read = read_numbers,
  check = function(rows) check_magnitude(rows$y, rows),
  describe = function(rows) NULL,
  strata = function(rows) quartile_strata(rows$y, rows$counts),
  values = function(rows) rows$y,
  types = "response",
  point = function(scores, codes, schema) c(scores),
  columns = number_columns,
  predictions = predict_numbers,
  details = function(fit, rows, execution) NULL,
  residuals = number_residuals,
  measures = c("rmse", "mae", "r_squared"),
  loss = "mse",
  tables = function(predictions) NULL,
  prepare = identity,
  loss_name = "mean squared error",
  mean_loss = function(predictions) mse_figure(predictions)$value,
  error = function(figures) figures[["rmse"]], error_name = "RMSE",
  plain_figure = function(loss) list(rmse = sqrt(loss)),
  test_groups = function(...) test_numbers(...),
  impurity_name = "squared error",
  format = function(values, classes, digits) format_means(values, digits),
  describe_loss = describe_squared_error
)
