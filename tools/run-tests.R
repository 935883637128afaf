# Runs the tests, and holds their skips to a list. A test that skips by accident checks nothing.
# Sourced by tools/test.R and tools/sanitize.

# Runs testthat::test_dir() on the installed package. Returns its `results`, and the `unexpected`
# reasons for a skip. If the variable COPPICE_EXPECTED_SKIPS names a file, those are the reasons
# that match none of the patterns on its lines.
run_tests <- function(folder, pattern = NULL) {
  recorder <- testthat::SilentReporter$new()
  results <- testthat::test_dir(
    folder, filter = pattern, package = "coppice", load_package = "installed",
    reporter = testthat::MultiReporter$new(list(testthat::CheckReporter$new(), recorder)),
    stop_on_failure = FALSE
  )
  skips <- Filter(function(x) inherits(x, "expectation_skip"), recorder$expectations())
  unexpected <- unexpected_skips(vapply(skips, conditionMessage, ""),
                                 Sys.getenv("COPPICE_EXPECTED_SKIPS"))
  writeLines(sprintf("Unexpected skip. %s", unexpected))
  list(results = as.data.frame(results), unexpected = unexpected)
}

unexpected_skips <- function(reasons, file) {
  if (!nzchar(file)) {
    return(character())
  }
  patterns <- grep("^(#|$)", readLines(file), value = TRUE, invert = TRUE)
  Filter(function(reason) !any(vapply(patterns, grepl, NA, reason)), unique(reasons))
}

# Ends the process, with a status that says whether the run was clean.
quit_after <- function(run) {
  results <- run$results
  n_failed <- sum(results$failed + results$error + results$warning)
  cat(sum(results$passed), " passed, ", n_failed, " failed, ",
      sum(results$skipped), " skipped\n", sep = "")
  quit(status = as.integer(n_failed > 0L || length(run$unexpected) > 0L))
}
