# The held-out loss of random_forest() beside ranger's at their defaults, and after tune_settings()
# beside CatBoost's. It needs what boost-accuracy.R does.
# Run from the repository's root: Rscript bench/forest-accuracy.R
source("bench/common.R")
source("bench/boost-peers.R")
source("bench/boost-tables.R")
install_missing(c(ranger = "0.17.0"))

run_ranger <- function(table, test) {
  fit <- ranger::ranger(y ~ ., table[-test, ], probability = is.factor(table$y), num.threads = 2L,
                        seed = 1, verbose = FALSE)
  found <- predict(fit, table[test, ], num.threads = 2L)$predictions
  if (!is.factor(table$y)) {
    return(found)
  }
  all <- matrix(0, length(test), nlevels(table$y), dimnames = list(NULL, levels(table$y)))
  all[, colnames(found)] <- found
  all
}

run_ours <- function(table, test) {
  set.seed(test[1L])
  training <- table[-test, ]
  seconds <- function(code) system.time(code, FALSE)[["elapsed"]]
  fitting <- seconds(fit <- random_forest(y ~ ., training, threads = 2L))
  tuning <- seconds(tuned <- tune_settings(fit, threads = 2L))
  score <- function(model) predict(model, table[test, ], if (is.factor(table$y)) "prob")
  list(default = score(fit), tuned = score(tuned), seconds = c(fitting, tuning))
}

compare <- function(table) {
  tests <- test_rows(table)
  ours <- lapply(tests, run_ours, table = table)
  loss <- function(predicted) held_out_loss(table, tests, predicted)
  default <- loss(lapply(ours, `[[`, "default"))
  tuned <- loss(lapply(ours, `[[`, "tuned"))
  seconds <- Reduce(`+`, lapply(ours, `[[`, "seconds"))
  list(classes = if (is.factor(table$y)) format(nlevels(table$y)) else "", default = default,
       "over ranger" = default / loss(lapply(tests, run_ranger, table = table)), tuned = tuned,
       "over CatBoost" = tuned / loss(in_peer_process(run_catboost, table, tests, 2L)$predicted),
       "tuning, in fits" = seconds[2L] / seconds[1L])
}

summarise <- function(results) {
  both <- function(name) c(geometric_mean(results[[name]]), max(results[[name]]))
  do.call(sprintf, as.list(c(
    list(paste("On these %d tables, the default forest's loss is %.3f times ranger's by the",
               "geometric mean, and at most %.3f. The tuned forest's is %.3f times CatBoost's, and",
               "at most %.3f. Tuning takes as long as %.1f fits, and at most %.1f."),
         nrow(results)),
    both("over ranger"), both("over CatBoost"), both("tuning, in fits")
  )))
}

set_aside <- measure_each(set_aside_tables, compare)
tuning <- measure_each(tuning_tables, compare)

write_report(
  "forest-accuracy", "Accuracy of random_forest(), as it comes and tuned", "ranger",
  strwrap(width = 100L, paste(
    "The held-out RMSE or log loss, on the tables and splits of",
    "[boosting's page](boost-accuracy.md).",
    "ranger and CatBoost have their defaults, and for classes ranger grows a probability forest.",
    describe_peers("catboost")
  )), "",
  strwrap(summarise(rbind(set_aside, tuning)), 100L), "",
  report_section("Tables that were set aside before the defaults were chosen", set_aside,
                 summarise(set_aside)),
  report_section("Tables on which the defaults were chosen", tuning, summarise(tuning))
)
