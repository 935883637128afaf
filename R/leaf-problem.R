# What the fitting of alternating trees and of model trees shares.

most_iterations <- 10000L

# A number of boosting iterations, or the name of a way to choose it.
check_iterations <- function(iterations, ways) {
  if (is.character(iterations)) {
    check_choice(iterations, ways)
  } else {
    check_count(iterations, max = most_iterations)
  }
}

size_limits <- function(minsplit, minbucket, maxdepth) {
  list(minsplit = check_count(minsplit), minbucket = check_count(minbucket),
       maxdepth = check_count(maxdepth), way = core_scan_way())
}

# The response among only the classes that are present, for the core.
present_response <- function(y, present) {
  core_response(as_classes(match(unclass(y), present, 1L), levels(y)[present]))
}
