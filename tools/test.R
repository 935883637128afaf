# Installs coppice and all that its tests use, and runs them.
# Run from the repository's root: Rscript tools/test.R [pattern of file names]
source("tools/setup.R")
install_coppice(c("Imports", "LinkingTo", "Suggests"))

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
