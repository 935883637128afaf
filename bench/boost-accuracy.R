# The held-out loss of boosted_trees() beside CatBoost's, both with no settings. See boost-peers.R
# for how to get CatBoost. It also needs Weka's example tables, and COPPICE_REFERENCE_DATA.
# Run from the repository's root: Rscript bench/boost-accuracy.R
source("bench/common.R")
source("bench/boost-peers.R")
source("bench/boost-tables.R")

run_ours <- function(fit, table, tests) {
  seconds <- 0
  predicted <- lapply(tests, function(test) {
    set.seed(test[1L])
    seconds <<- seconds + system.time(model <- fit(y ~ ., table[-test, ], threads = 2L), FALSE)
    predict(model, table[test, ], if (is.factor(table$y)) "prob")
  })
  list(predicted = predicted, seconds = seconds)
}

compare <- function(table) {
  tests <- test_rows(table)
  runs <- list(CatBoost = in_peer_process(run_catboost, table, tests, 2L),
               coppice = run_ours(boosted_trees, table, tests))
  losses <- lapply(runs, function(run) held_out_loss(table, tests, run$predicted))
  seconds <- lapply(runs, function(run) run$seconds[["elapsed"]])
  c(list(classes = if (is.factor(table$y)) format(nlevels(table$y)) else ""), losses,
    "coppice over CatBoost" = losses$coppice / losses$CatBoost,
    stats::setNames(seconds, paste(names(seconds), "(s)")))
}

summarise <- function(results) {
  shares <- results[["coppice over CatBoost"]]
  seconds <- colSums(results[c("coppice (s)", "CatBoost (s)")])
  sprintf(paste("On these %d tables, coppice's loss is %.3f times CatBoost's by the geometric",
                "mean, and at most %.3f. It takes %.1f seconds to CatBoost's %.1f, or %.3f of the",
                "time."),
          nrow(results), geometric_mean(shares), max(shares), seconds[1L], seconds[2L],
          seconds[1L] / seconds[2L])
}

set_aside <- measure_each(set_aside_tables, compare)
tuning <- measure_each(tuning_tables, compare)

write_report(
  "boost-accuracy", "Accuracy of boosted_trees() with no settings", NULL,
  strwrap(width = 100L, paste(
    "The held-out RMSE or log loss of each package at its defaults, on two threads. A quarter of",
    "the rows is held out, and in a table of fewer than 1,000 rows each quarter is in turn. The",
    "tables are public ones from Weka, the UCI repository, ISLR2, MASS, carData and ggplot2, whose",
    "manuals credit their sources.", describe_peers("catboost")
  )), "",
  strwrap(summarise(rbind(set_aside, tuning)), 100L), "",
  report_section("Tables that were set aside before the defaults were chosen", set_aside,
                 summarise(set_aside)),
  report_section("Tables on which the defaults were chosen", tuning, summarise(tuning))
)
