# An ensemble's link multiplies each output by its weight, and then applies a function to them all.
# The core does this for predictions, in src/ensemble/link.h. Here each link says how it treats the
# two things that R finishes. Both are given outputs that have been weighted already.
#   shap(shap, n_rows)  turns the `baseline` and a column of SHAP `values` for each output into
#                       those that the user is given
#   sql(scores)         turns the SQL for each output into the SQL for its prediction. Classes do
#                       not need it, because no link changes which score is the greatest.
ensemble_links <- list(
  identity = list(shap = function(shap, n_rows) shap, sql = function(scores) scores),
  normalise = list(
    # A probability is a class's vote v over the row's total T. With p for that at the baseline,
    # v / T - p = (v - p T) / T, whose numerator is a sum over trees.
    shap = function(shap, n_rows) {
      changes <- rowSums(shap$values)
      totals <- sum(shap$baseline) + rowSums(matrix(changes, n_rows))
      baseline <- proportions(shap$baseline)
      list(values = (shap$values - outer(changes, baseline)) / totals, baseline = baseline)
    },
    sql = function(scores) paste0("(", scores, ") / ", sql_sum(scores))
  )
)

link_of <- function(ensemble) ensemble_links[[ensemble$link]] %||% abort_damaged("link")

has_link <- function(ensemble) ensemble$link != "identity"

output_weights <- function(ensemble) {
  if (has_link(ensemble)) ensemble$link_weights else rep(1, ensemble$width)
}
