# The cross-validated errors of adtree(), m5(), lmt() and nbtree() beside
# Weka's. WEKA_JAR names Weka's jar.

source("bench/common.R")
`%||%` <- coppice:::`%||%` # the tests' helpers use it
for (helper in c("awkward", "data", "leaf", "weka")) {
  source(paste0("tests/testthat/helper-", helper, ".R"))
}
use_packages("foreign", "MASS", "mlbench", "modeldata", "testthat", "withr")

beside_weka <- function(method) {
  peer <- weka_peers[[method]]
  tables <- sapply(peer$tables, function(name) function() peer_table(name))
  results <- measure_each(tables, function(x) compare_with_weka(method, x))
  results$z <- round(results$z, 1L)
  report_section(
    paste0(method, "() and ", peer$classifier), results,
    sprintf("coppice's error is %.2f times Weka's, by the geometric mean.",
            geometric_mean(results$coppice / results$Weka))
  )
}

write_report(
  "model-trees-accuracy", "Accuracy of alternating trees and model trees", NULL,
  strwrap(width = 100L, paste(
    "The error rate, or for m5() the root mean squared error, on the same ten",
    "folds and with each program's defaults. `z` is by how many standard",
    "errors coppice's loss exceeds Weka's, pairing them row by row, so up to",
    "about 2 is noise. The tables are public ones that come with Weka, R,",
    "MASS, mlbench and modeldata, whose manuals credit their sources."
  )), "",
  unlist(lapply(names(weka_peers), beside_weka))
)
