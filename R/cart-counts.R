# What cart() makes of weights and counts.

# `weights = Freq` on a data frame gives counts to every other method and to the tools. But rpart
# reads that call as weights, and cart() must give rpart's tree. The schema records this, so that
# whatever grows a tree on the model's rows again reads them in the same way.
note_counts_as_weights <- function(rows) {
  is_refit <- is.null(rows$origin)
  if (!is_refit && isTRUE(rows$has_freq_as_weights)) rows$schema$counts_are_weights <- TRUE
  rows
}

# The rows as a tree is grown on them. Their weights include their counts, as the core expects.
growing_rows <- function(rows) {
  rows$weights <- case_weights(rows)
  if (isTRUE(rows$schema$counts_are_weights)) rows$counts <- NULL
  rows
}

# Writes whole numbers in full, where paste() would write 100000 as 1e+05.
format_whole <- function(n) sprintf("%.0f", n)
