`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

# The sum of `x` in each of the groups 1, ..., n_groups.
sum_by <- function(x, group, n_groups) {
  sums <- numeric(n_groups)
  sums[unique(group)] <- rowsum(x, group, reorder = FALSE)
  sums
}

# data.frame() takes longer than fitting a small tree.
new_data_frame <- function(columns, n_rows = NROW(columns[[1L]])) {
  structure(columns, class = "data.frame", row.names = .set_row_names(n_rows))
}

# Where each of several runs starts, when they are laid end to end.
first_rows <- function(sizes) cumsum(sizes) - sizes + 1L
