# Installs coppice and the few packages that its tests cannot do without, and runs them. A test of
# another package skips unless that is installed.
# Run from the repository's root: Rscript tools/test.R [pattern of file names]
source("tools/setup.R")
install_coppice(c("Imports", "LinkingTo", "Config/Needs/tests"))

Sys.setenv(NOT_CRAN = "true")
pattern <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern) > 0L) pattern, package = "coppice",
  load_package = "installed", reporter = "check", stop_on_failure = FALSE
))
n_failed <- sum(results$failed + results$error + results$warning)
cat(sum(results$passed), " passed, ", n_failed, " failed, ",
    sum(results$skipped), " skipped\n", sep = "")
quit(status = as.integer(n_failed > 0L))
