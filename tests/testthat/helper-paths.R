# Forcing the core down each of its paths, and confirming that it went there.

# The `value` of `code`, and how many times it took each of the core's paths.
count_paths <- function(code) {
  before <- cpp_path_counts()
  value <- code
  c(list(value = value), Map(`-`, cpp_path_counts(), before))
}

# The value of `code` when every column is scanned for a cut in one `way`. The test fails unless
# that way ran, and ran in place of the others.
with_scan_way <- function(way, code) {
  run <- withr::with_options(list(coppice.scan_way = way), count_paths(code))
  used <- names(which(unlist(run[c("table", "sort", "bound")]) > 0))
  # Where every range of ranks holds only one rank, there is nothing to bound, and a table is left.
  if (way == "bound") used <- setdiff(used, "table")
  expect_identical(used, way, label = "The ways of scanning that ran")
  run$value
}

# The values of `code` when the core chooses how to scan, and then when each way is forced.
with_each_scan_way <- function(code) {
  code <- substitute(code)
  frame <- parent.frame()
  run <- function() withr::with_seed(1, eval(code, frame))
  c(list(run()), lapply(c("table", "sort", "bound"), function(way) with_scan_way(way, run())))
}
