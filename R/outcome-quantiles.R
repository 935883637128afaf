# Quantiles of a number: see outcome.R. A model's scores have a column for each of
# `schema$quantiles`. Where one number is wanted, it is the quantile nearest the median.

quantile_labels <- function(quantiles) paste0(100 * quantiles, "%")

middle_quantile <- function(scores, schema) {
  as.matrix(scores)[, which.min(abs(schema$quantiles - 0.5))]
}

predict_at_quantiles <- function(scores, codes, rows) {
  probabilities <- rows$schema$quantiles
  scores <- as.matrix(scores) + rows$offset %||% 0
  colnames(scores) <- quantile_labels(probabilities)
  errors <- rows$y - scores
  list(observed = rows$y, predicted = middle_quantile(scores, rows$schema), quantiles = scores,
       pinball = rowMeans(errors * (rep(probabilities, each = nrow(errors)) - (errors < 0))))
}

quantile_columns <- function(scores, codes, rows) {
  columns <- number_columns(scores, codes, rows)
  columns$.fitted <- middle_quantile(scores, rows$schema)
  labels <- paste0(".quantile_", rows$schema$quantiles)
  c(columns, stats::setNames(matrix_columns(as.matrix(scores), ""), labels))
}

# The share of the responses that are at or below each quantile.
quantile_coverage <- function(predictions) {
  shares <- apply(predictions$observed <= predictions$quantiles, 2L, average, predictions)
  list(coverage = new_data_frame(list(quantile = names(shares), at_or_below = unname(shares))))
}

quantiles_outcome <- utils::modifyList(numbers_outcome, list(
  noun = "quantiles",
  point = function(scores, codes, schema) middle_quantile(scores, schema),
  columns = quantile_columns,
  predictions = predict_at_quantiles,
  measures = c("pinball", numbers_outcome$measures),
  loss = "pinball",
  tables = quantile_coverage,
  error = function(figures) figures[["pinball"]], error_name = "Pinball loss"
))
