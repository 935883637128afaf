# An ensemble's link multiplies each output by its weight, and then applies a function to them all.
# The core does this for predictions, in src/ensemble/link.h. Here each link says how it treats the
# things that R finishes. The first two are given outputs that have been weighted already.
#   shap(shap, n_rows)  turns the `baseline` and a column of SHAP `values` for each output into
#                       those that the user is given
#   sql(scores, ensemble, dialect)   turns the SQL for each output into the SQL for its prediction
#   fold(outputs, ensemble)   does to a matrix of leaves any part of the link that is linear, so
#                             that sql() is left with less to repeat
#   offset(scores, offset)   what the predictions would have been with the offset inside the link
#   multiplies          whether an offset multiplies the prediction by its exponential, in SQL too
#   scale(width)        what SHAP values add up to, in words that go before an output's name
#   of_classes(scores)  for classes, the scores before the link as the user is given them
new_link <- function(...) {
  utils::modifyList(list(
    shap = function(shap, n_rows) shap, sql = function(scores, ensemble, dialect) scores,
    fold = function(outputs, ensemble) outputs,
    offset = function(scores, offset) scores + offset, scale = function(width) NULL
  ), list(...))
}

# Of two classes, the scores are shown as the log odds of each.
as_log_odds <- function(scores) if (ncol(scores) == 2L) scores - scores[, 2:1] else scores

# A probability is a class's vote v over the row's total T. With p for that at the baseline,
# v / T - p = (v - p T) / T, whose numerator is a sum over trees.
shares_of_total <- function(shap, n_rows) {
  changes <- rowSums(shap$values)
  totals <- sum(shap$baseline) + rowSums(matrix(changes, n_rows))
  baseline <- proportions(shap$baseline)
  list(values = (shap$values - outer(changes, baseline)) / totals, baseline = baseline)
}

ensemble_links <- list(
  identity = new_link(),
  normalise = new_link(
    shap = shares_of_total,
    sql = function(scores, ensemble, dialect) sql_shares(scores, dialect)
  ),
  exp = new_link(
    sql = function(scores, ensemble, dialect) sql_exp(scores, dialect),
    offset = function(scores, offset) scores * exp(offset),
    scale = function(width) "log of"
  ),
  softmax = new_link(
    sql = function(scores, ensemble, dialect) sql_softmax(scores, dialect),
    shap = function(shap, n_rows) {
      list(values = as_log_odds(shap$values), baseline = c(as_log_odds(rbind(shap$baseline))))
    },
    offset = function(scores, offset) {
      scores[] <- stats::plogis(as_log_odds(log(scores)) + c(-offset, offset))
      scores
    },
    scale = function(width) if (width == 2L) "log odds of" else "softmax score of",
    of_classes = as_log_odds
  ),
  rate = new_link(offset = function(scores, offset) scores * exp(offset), multiplies = TRUE),
  calibrate = new_link(
    shap = shares_of_total, scale = function(width) "share of the votes for",
    # The first division by the total is left out, since it cancels in the second.
    fold = function(outputs, ensemble) {
      outputs + outer(ensemble$floor * rowSums(outputs), ensemble$link_weights > 0)
    },
    sql = function(scores, ensemble, dialect) {
      powers <- paste0("POWER(", dialect$double(scores), ", ", sql_number(ensemble$power), ")")
      sql_shares(replace(powers, ensemble$link_weights == 0, sql_zero), dialect)
    }
  ),
  sort = new_link(
    sql = function(scores, ensemble, dialect) {
      check_sql_size(length(scores) * sql_bytes(scores), dialect)
      dialect$nth(scores, seq_along(scores))
    },
    scale = function(width) "unsorted quantile"
  )
)

link_of <- function(ensemble) ensemble_links[[ensemble$link]] %||% abort_damaged("link")

has_link <- function(ensemble) ensemble$link != "identity"

output_weights <- function(ensemble) {
  if (ensemble$link %in% c("normalise", "calibrate")) {
    ensemble$link_weights
  } else {
    rep(1, ensemble$width)
  }
}

# Of two classes, an offset adds to the second one's score.
with_offset <- function(scores, offset, ensemble) {
  if (is.null(offset) || ensemble$classifies && ensemble$width == 1L) {
    return(scores)
  }
  if (ensemble$classifies && !has_link(ensemble)) offset <- cbind(0 * offset, offset)
  link_of(ensemble)$offset(scores, unname(offset))
}

# The classes, the responses or the quantiles, if the model has an output for each of several.
output_names <- function(schema) {
  schema$classes %||% schema[["responses"]] %||%
    if (length(schema$quantiles) > 1L) quantile_labels(schema$quantiles)
}

# What each output's sum of leaves stands for, such as "log odds of yes".
score_names <- function(ensemble, schema) {
  scale <- link_of(ensemble)$scale(ensemble$width)
  if (ensemble$classifies) scale <- scale %||% "probability of"
  names <- output_names(schema) %||% term_label(schema$response)
  if (is.null(scale)) names else paste(scale, names)
}
