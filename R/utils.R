`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

# Unlike setdiff(), it keeps repeats, and so is quicker.
without <- function(x, unwanted) x[match(x, unwanted, 0L) == 0L]

# The sum of `x` in each of the groups 1, ..., n_groups. NULL stands for ones.
sum_by <- function(x, group, n_groups) {
  if (is.null(x)) {
    return(as.double(tabulate(group, n_groups)))
  }
  sums <- numeric(n_groups)
  sums[unique(group)] <- rowsum(x, group, reorder = FALSE)
  sums
}

# data.frame() takes longer than fitting a small tree.
new_data_frame <- function(columns, n_rows = NROW(columns[[1L]])) {
  oldClass(columns) <- "data.frame"
  `attr<-`(columns, "row.names", .set_row_names(n_rows))
}

# Where each of several runs starts, when they are laid end to end.
first_rows <- function(sizes) cumsum(sizes) - sizes + 1L
