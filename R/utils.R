`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

# Unlike setdiff(), it keeps repeats and names.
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

# Unlike data.frame(), it leaves the names and any matrix columns as they are.
new_data_frame <- function(columns, n_rows = NROW(columns[[1L]])) {
  oldClass(columns) <- "data.frame"
  `attr<-`(columns, "row.names", .set_row_names(n_rows))
}

# One part of each item, end to end. The parts are vectors, factors, matrices or data frames.
gather <- function(items, name) {
  pieces <- lapply(items, `[[`, name)
  if (length(pieces) == 1L) {
    return(pieces[[1L]])
  }
  do.call(if (length(dim(pieces[[1L]])) == 2L) rbind else c, pieces)
}

# Joins lists that have the same parts into one such list.
gather_parts <- function(items, parts = names(items[[1L]])) {
  lapply(stats::setNames(nm = parts), gather, items = items)
}

# Where each of several runs starts, when they are laid end to end.
first_rows <- function(sizes) cumsum(sizes) - sizes + 1L

# data.table changes columns in place, so a model must not share a vector with the user's table.
own_copy <- function(x) if (is.matrix(x)) x[, , drop = FALSE] else x[seq_along(x)]

# Whole numbers of rows, which stay doubles only where counts have made them too large.
integer_if_small <- function(x) {
  if (is_at_most(x, .Machine$integer.max)) as.integer(x) else as.double(x)
}

# Whether `x` holds only integers from 1 to `n`.
are_indices <- function(x, n) is.integer(x) && is_at_most(x, n) && min(x, 1L) == 1L

# Evaluates `code`, and leaves R's random numbers as they were.
with_preserved_seed <- function(code) {
  home <- globalenv()
  before <- home[[".Random.seed"]]
  if (!is.null(before)) on.exit(home[[".Random.seed"]] <- before)
  code
}

with_seed <- function(seed, code) {
  with_preserved_seed({
    set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
    code
  })
}

capitalise <- function(text) sub("^(.)", "\\U\\1", text, perl = TRUE)
