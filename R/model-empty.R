# Why a model tree, an alternating tree, a MARS model or PRIM found nothing. A reason is worked out
# when the model is fitted, and ends the sentence that describe_empty() begins.

describe_empty <- function(part, reason) {
  if (is.character(reason)) strwrap(paste0("There is no ", part, " because ", reason))
}

# The reason that lies in the rows themselves, if there is one. No setting would help then.
why_nothing_to_fit <- function(rows) {
  varies <- function(x) {
    x <- take_weighted(unclass(x), rows)
    x <- x[!is.na(x)]
    any(x != x[1L])
  }
  if (!varies(rows$y)) {
    "the response is the same in every row."
  } else if (is.null(Find(varies, rows$scored_table$columns))) {
    paste0("no ", if (length(rows$level_scores) > 0L) "other ", "predictor varies.")
  }
}
