# Survival forests beside ranger, randomForestSRC and grf, each at its defaults with 100 trees. They
# run where boost-peers.R says, which must have conda-forge's r-ranger, r-randomforestsrc, r-grf and
# r-survival. Run from the repository's root: Rscript bench/survival.R
source("bench/common.R")
source("bench/boost-peers.R")

# The complete rows of a table of the survival package, with numbers for predictors, as grf needs.
patients <- function(table, time, status, predictors) {
  function() {
    stats::na.omit(data.frame(data.matrix(table[predictors]), time = table[[time]],
                              status = as.integer(status)))
  }
}

tables <- with(as.list(getNamespaceInfo("survival", "lazydata")), list(
  veteran = patients(veteran, "time", veteran$status, -(3:4)),
  pbc = patients(pbc, "time", pbc$status == 2, -(1:3)),
  gbsg = patients(gbsg, "rfstime", gbsg$status, 2:9),
  colon = patients(colon[colon$etype == 2, ], "time", colon$status[colon$etype == 2],
                   c(3:9, 11:14)),
  rotterdam = patients(rotterdam, "dtime", rotterdam$death, 2:11),
  flchain = patients(flchain, "futime", flchain$death, c(1:5, 7:8)),
  retinopathy = patients(retinopathy, "futime", retinopathy$status, c(2:6, 9L))
))

formula <- survival::Surv(time, status) ~ .

fit_ours <- function(table) random_forest(formula, table, ntree = 100L, threads = 2L)

# Each peer's seconds, the size of ranger's model, and its risks and curves for held-out thirds.
run_peers <- function(table, fold, times) {
  library(survival)
  options(rf.cores = 2L)
  grow <- function(rows) {
    ranger::ranger(Surv(time, status) ~ ., rows, num.trees = 100L, num.threads = 2L,
                   verbose = FALSE)
  }
  x <- as.matrix(table[seq_len(ncol(table) - 2L)])
  lapply(c("ranger", "randomForestSRC", "grf"), loadNamespace)
  kept <- new.env()
  seconds <- time_side_by_side(
    ranger = function() kept$fit <- grow(table),
    randomForestSRC = function() {
      randomForestSRC::rfsrc(Surv(time, status) ~ ., table, ntree = 100L)
    },
    grf = function() {
      grf::survival_forest(x, table$time, table$status, num.trees = 100L, num.threads = 2L)
    },
    budget = 1
  )
  set.seed(1)
  held_out <- lapply(1:3, function(k) {
    found <- predict(grow(table[fold != k, ]), table[fold == k, ], num.threads = 2L)
    list(risk = rowSums(found$chf),
         survival = cbind(1, found$survival)[, findInterval(times, found$unique.death.times) + 1L])
  })
  list(seconds = seconds, bytes = length(serialize(kept$fit, NULL)), held_out = held_out)
}

# Both packages are judged by the same code, as the mean over the thirds.
figures <- function(table, fold, times, held_out) {
  rowMeans(vapply(1:3, function(k) {
    coppice:::measure_predictions(list(
      observed = as.matrix(table[fold == k, c("time", "status")]), predicted = held_out[[k]]$risk,
      survival = `colnames<-`(held_out[[k]]$survival, times)
    ), coppice:::survival_outcome)
  }, numeric(2L)))
}

compare <- function(table) {
  table[] <- lapply(table, as.double)
  set.seed(1)
  fold <- sample(rep_len(1:3, nrow(table)))
  fit <- fit_ours(table)
  times <- fit$schema$times
  peers <- in_peer_process(run_peers, table, fold, times)
  seconds <- time_side_by_side(ours = function() fit_ours(table))[["ours"]]
  ours <- figures(table, fold, times, lapply(1:3, function(k) {
    own <- fit_ours(table[fold != k, ])
    list(risk = predict(own, table[fold == k, ]),
         survival = predict(own, table[fold == k, ], "survival", times = times))
  }))
  theirs <- figures(table, fold, times, peers$held_out)
  ratios <- stats::setNames(peers$seconds / seconds, paste("ratio,", names(peers$seconds)))
  megabytes <- c(peers$bytes, length(serialize(fit, NULL))) / 1e6
  unlist(list(
    fit = c(coppice = seconds, ratios),
    size = c(ranger = megabytes[1L], coppice = megabytes[2L],
             ratio = megabytes[1L] / megabytes[2L]),
    accuracy = c("ranger's concordance" = theirs[[1L]], "coppice's concordance" = ours[[1L]],
                 "ranger's Brier score" = theirs[[2L]], "coppice's Brier score" = ours[[2L]])
  ))
}

# Simulated: Friedman's first problem gives the hazard, and no two times are equal.
long_table <- function() {
  table <- friedman(1e5, 10L)
  event <- stats::rexp(1e5, exp(table$y / 5))
  censored <- stats::rexp(1e5, 8)
  cbind(table[1:10], time = pmin(event, censored), status = as.integer(event < censored))
}

measure_long <- function(table) {
  fit <- function(table, ntree) {
    coppice::random_forest(survival::Surv(time, status) ~ ., table, ntree = ntree, threads = 2L)
  }
  c(seconds = system.time(fit(table, 100L))[["elapsed"]],
    "peak (MB)" = peak_megabytes(fit, table, 100L))
}

results <- measure_each(tables, compare)
part <- function(name) {
  kept <- results[c("table", "size", grep(paste0("^", name, "[.]"), names(results), value = TRUE))]
  stats::setNames(kept, sub("^[a-z]+[.]", "", names(kept)))
}

write_report(
  "survival", "Survival forests", NULL,
  strwrap(width = 100L, paste(
    "Each package has its own defaults, 100 trees and two threads. The tables are from the",
    "survival package, whose manual credits them, and their sizes count the status as a column.",
    "flchain and retinopathy had no part in choosing coppice's defaults.",
    describe_peers(c("ranger", "randomForestSRC", "grf"))
  )), "",
  report_section("Fitting", part("fit"),
                 "coppice's seconds, and how many times as long each peer takes."),
  report_section("The model", part("size"), "Megabytes, when serialised."),
  report_section("Accuracy", part("accuracy"), "Each third of the rows is held out in turn."),
  report_section("A long table", measure_each(list("Friedman 1" = long_table), measure_long),
                 "Simulated, with distinct times.")
)
