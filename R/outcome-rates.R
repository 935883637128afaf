# Counts of events over an exposure: see outcome.R. `y` is a matrix of the exposure and the count. A
# model's score is a rate, and an offset multiplies the exposure by its exponential.

read_rates <- function(rows) {
  y <- unclass(rows$response)
  if (!is.numeric(y) || is.factor(rows$response) || NCOL(y) > 2L) {
    abort_response(rows, "must be counts, or `cbind(exposure, count)`.")
  }
  matrix(as.double(if (NCOL(y) == 1L) cbind(1, y) else y), ncol = 2L)
}

check_rates <- function(rows) {
  if (any(rows$y[, 2L] < 0)) abort_response(rows, "has a negative count.")
  check_magnitude(rows$y, rows)
}

exposures <- function(rows) rows$y[, 1L] * exp(rows$offset %||% 0)

check_exposures <- function(exposures, rows) {
  if (!isTRUE(all(exposures >= 1 / largest_magnitude & exposures <= largest_magnitude))) {
    abort_response(rows, "must have positive, finite exposures.")
  }
}

predict_counts <- function(scores, codes, rows) {
  list(observed = rows$y[, 2L], predicted = c(scores) * exposures(rows))
}

# Twice the log of how much likelier each count is under its own mean than under the expected one.
poisson_deviances <- function(observed, expected) {
  log_ratio <- ifelse(observed > 0, observed * log(observed / expected), 0)
  pmax(0, 2 * (log_ratio - (observed - expected)))
}

# As with the log loss, one event where none was expected must not make the figure infinite.
deviance_figure <- function(predictions) {
  expected <- pmax(predictions$predicted, least_probability)
  mean_figure(poisson_deviances(predictions$observed, expected), predictions)
}

rates_outcome <- utils::modifyList(numbers_outcome, list(
  noun = "rates", task = "Poisson regression",
  read = read_rates,
  check = check_rates,
  strata = function(rows) quartile_strata(rows$y[, 2L], rows$counts),
  values = function(rows) rows$y[, 2L] / exposures(rows),
  predictions = predict_counts,
  measures = c("deviance", numbers_outcome$measures),
  loss = "deviance",
  loss_name = "mean deviance",
  mean_loss = function(predictions) deviance_figure(predictions)$value,
  error = function(figures) figures[["deviance"]], error_name = "Mean deviance",
  describe_loss = function(loss, predictions, show) show(loss)
))
