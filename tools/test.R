# Installs coppice and the few packages that its tests cannot do without, and runs them. A test of
# another package skips unless that is installed.
# Run from the repository's root: Rscript tools/test.R [pattern of file names]
source("tools/setup.R")
source("tools/run-tests.R")
install_coppice(c("Imports", "LinkingTo", "Config/Needs/tests"))

Sys.setenv(NOT_CRAN = "true")
pattern <- commandArgs(trailingOnly = TRUE)
quit_after(run_tests("tests/testthat", if (length(pattern) > 0L) pattern))
