# A forest without a response learns to tell the real rows from synthetic ones, in which each column
# is resampled on its own. The synthetic rows come last. They are never kept, since the forest's
# seed draws them again.

real_and_synthetic <- c("real", "synthetic")

# Counts may stand for more rows than can be written out. Beyond this many, or the number of real
# rows if that is more, the synthetic rows have counts too.
most_synthetic_rows <- 1e4

# For each synthetic row, a real one. They lie at even steps along the table written out.
synthetic_sources <- function(n_rows, counts) {
  if (is.null(counts)) {
    return(seq_len(n_rows))
  }
  size <- min(sum(counts), max(sum(counts > 0), most_synthetic_rows))
  findInterval((seq_len(size) - 0.5) * (sum(counts) / size), cumsum(counts)) + 1L
}

# The `y`, `weights` and `counts` of the real and the synthetic rows.
with_synthetic_rows <- function(rows) {
  sources <- synthetic_sources(rows$table$n_rows, rows$counts)
  size <- length(sources)
  list(y = as_classes(rep(1:2, c(rows$table$n_rows, size)), real_and_synthetic),
       weights = c(rows$weights, rows$weights[sources]),
       counts = if (!is.null(rows$counts)) {
         c(rows$counts, diff(round(0:size * (sum(rows$counts) / size))))
       })
}

with_synthetic_values <- function(table, fit) {
  real <- seq_len(table$n_rows)
  sources <- synthetic_sources(table$n_rows, fit[["counts"]][real])
  table$columns <- Map(function(x, j) {
    x[c(real, sources[cpp_draw_rows(length(sources), fit$seed, j)])]
  }, table$columns, seq_along(table$columns))
  table$n_rows <- table$n_rows + length(sources)
  table
}
