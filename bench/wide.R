# Every function on tables of many shapes, beside the nearest peer in R.
# Usage: Rscript bench/wide.R [pattern of tasks]; with a pattern, no report is written.
source("bench/common.R")
source("bench/wide-tasks.R")
use_packages("C50", "callr", "caret", "Cubist", "earth", "ggplot2", "lightgbm", "mlr3", "parsnip",
             "partykit", "pdp", "randomForest", "ranger", "rpart.plot")
suppressPackageStartupMessages(library(earth)) # it looks for its own contrasts on the search path
options(coppice.threads = 2L, ranger.num.threads = 2L)

shapes <- list(
  "100 rows" = function() friedman(100L, 10L),
  usual = function() friedman(2000L, 10L),
  "ten times" = function() friedman(20000L, 10L),
  wide = function() friedman(200L, 1000L),
  "40 classes" = function() structure(friedman(2000L, 10L), classes = 40L),
  "100 levels" = function() with_factors(friedman(2000L, 10L), 100L),
  "60% missing" = function() with_missing(friedman(2000L, 10L), 0.6),
  sparse = function() change_predictors(friedman(2000L, 100L), function(x) x * (x > 0.95)),
  sorted = function() change_predictors(friedman(2000L, 10L), sort, c("x1", "x4", "y")),
  tied = function() with_few_values(friedman(2000L, 10L), 3L)
)

# An environment in which each shared model is fitted when a task first needs it.
new_workspace <- function(table, classes) {
  if (classes > 0L) table$y <- cut(rank(table$y), classes, paste0("c", seq_len(classes)))
  workspace <- list2env(list(table = table))
  for (name in names(shared_models)) {
    do.call(delayedAssign, list(name, shared_models[[name]], workspace, workspace))
  }
  workspace
}

milliseconds <- function(call, workspace) {
  sink(nullfile())
  on.exit(sink())
  run <- function() eval(call, workspace)
  set.seed(1)
  suppressMessages(suppressWarnings({
    # Whatever the call needs is fitted before the clock starts.
    mget(all.vars(call), workspace, ifnotfound = list(NULL), inherits = TRUE)
    first <- system.time(run(), gcFirst = FALSE)[["elapsed"]]
    # A slow call is timed once, and a quick one thrice, for the noise.
    n_timings <- if (first < 0.02) 3L else 1L
    1000 * if (first > 1.5) {
      first
    } else {
      stats::median(replicate(n_timings, seconds_per_call(run, 0.02, FALSE)))
    }
  }))
}

time_task <- function(task, shared) {
  own <- new.env(parent = shared)
  delayedAssign("fit", eval(task$fit, shared), assign.env = own)
  delayedAssign("peer_fit", eval(task$peer_fit, shared), assign.env = own)
  # Some peers refuse missing values.
  peer <- if (!is.null(task$peer)) tryCatch(milliseconds(task$peer, own), error = function(e) NA)
  c(ours = milliseconds(task$ours, own), peer = c(peer, NA)[[1L]])
}

time_shape <- function(name, tasks) {
  message(name, " at ", format(Sys.time(), "%H:%M:%S"))
  table <- shapes[[name]]()
  n_classes <- c(attr(table, "classes"), 2L)[[1L]]
  workspaces <- list("0" = new_workspace(table, 0L), "2" = new_workspace(table, 2L),
                     "NA" = new_workspace(table, n_classes))
  vapply(tasks, function(task) {
    is_repeat <- n_classes > 2L && !is.na(task$classes)
    if (is_repeat) c(NA, NA) else time_task(task, workspaces[[paste(task$classes)]])
  }, c(ours = 0, peer = 0))
}

time_loading <- function(package) {
  load <- function(package) system.time(loadNamespace(package))[["elapsed"]]
  1000 * stats::median(replicate(3L, callr::r(load, list(package))))
}

pattern <- commandArgs(trailingOnly = TRUE)
chosen <- tasks[grepl(c(pattern, "")[1L], names(tasks))]
grDevices::pdf(NULL, width = 7, height = 5)
times <- vapply(names(shapes), time_shape, matrix(0, 2L, length(chosen)), chosen)
by_shape <- function(values) {
  cells <- matrix(values, length(chosen), dimnames = list(NULL, names(shapes)))
  data.frame(task = names(chosen), cells, check.names = FALSE)
}
ratios <- by_shape(times[2L, , ] / times[1L, , ])
packages <- c("coppice", "rpart", "ranger", "randomForest", "earth", "C50", "lightgbm")

sections <- c(
  report_section("The peer's time over ours", ratios[rowSums(!is.na(ratios[-1L])) > 0L, ], paste(
    "[The tasks](../wide-tasks.R) name the peers. A blank is a table that the peer refuses, or a",
    "task without classes. The tables are simulated: 2,000 x 10 unless they say otherwise, and",
    "200 x 1,000 when wide. The sparse one has 100 columns, of which 95% is zeros. The timings",
    "are short, so one may be off by a third."
  )),
  report_section("Milliseconds", by_shape(times[1L, , ])),
  report_section("Loading", data.frame(package = packages, ms = vapply(packages, time_loading, 0),
                                       row.names = NULL))
)
if (length(pattern) == 0L) {
  write_report("wide", "Every function on tables of many shapes", packages[-1L], sections)
}
