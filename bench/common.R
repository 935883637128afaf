# What the benchmarks share: tables, timing and reports.

source("tools/setup.R")
library(coppice)

use_packages <- function(...) {
  use_writable_library()
  packages <- c(...)
  install_missing(stats::setNames(rep("0.0", length(packages)), packages))
}

# A data set from a package, with its response renamed to `y`.
real_table <- function(name, package, response) {
  use_packages(package)
  found <- new.env()
  utils::data(list = name, package = package, envir = found)
  table <- as.data.frame(found[[name]])
  names(table) <- replace(sub("^y$", "y_", names(table)),
                          names(table) == response, "y")
  table
}

# Simulated: Friedman's first problem, in which five uniform predictors matter.
# With `classes`, the response is cut into that many of equal size.
friedman <- function(n, p = 20L, classes = 0L) {
  set.seed(n + p)
  x <- as.data.frame(replicate(p, stats::runif(n), simplify = FALSE),
                     col.names = paste0("x", seq_len(p)))
  y <- 10 * sin(pi * x$x1 * x$x2) + 20 * (x$x3 - 0.5)^2 + 10 * x$x4 +
    5 * x$x5 + stats::rnorm(n)
  x$y <- if (classes > 0L) cut(rank(y), classes, seq_len(classes)) else y
  x
}

change_predictors <- function(table, change, which = names(table) != "y") {
  table[which] <- lapply(table[which], change)
  table
}

with_few_values <- function(table, n_values) {
  change_predictors(table, function(x) as.integer(x * n_values))
}

# Every other predictor becomes a factor whose levels are in no useful order.
with_factors <- function(table, n_levels) {
  shuffle <- function(x) factor(sample(n_levels)[ceiling(x * n_levels)])
  change_predictors(table, shuffle, seq(1L, ncol(table) - 1L, by = 2L))
}

with_missing <- function(table, share) {
  change_predictors(table, function(x) {
    replace(x, stats::runif(length(x)) < share, NA)
  })
}

# The median seconds of a call to each function. They take turns for up to five
# rounds, and one that has used `budget` seconds sits the rest out.
time_side_by_side <- function(..., budget = 3) {
  contenders <- list(...)
  times <- lapply(contenders, function(f) numeric())
  for (round in 1:5) {
    for (name in names(contenders)) {
      if (sum(times[[name]]) < budget) {
        times[[name]] <- c(times[[name]], seconds_per_call(contenders[[name]]))
      }
    }
  }
  vapply(times, stats::median, 0)
}

# Quick calls are repeated for `least` seconds.
seconds_per_call <- function(f, least = 0.1, collect = TRUE) {
  gc(full = collect)
  start <- Sys.time()
  n_calls <- 0
  repeat {
    # In growing batches, since reading the clock takes as long as the quickest calls.
    batch <- n_calls %/% 4 + 1
    for (i in seq_len(batch)) f()
    n_calls <- n_calls + batch
    elapsed <- as.double(Sys.time() - start, units = "secs")
    if (elapsed >= least) break
  }
  elapsed / n_calls
}

# Megabytes by which fit(table) raises the peak resident memory of a new R
# process that holds the table. This reads Linux's /proc.
peak_megabytes <- function(fit, table, ...) {
  use_packages("callr")
  environment(fit) <- globalenv()
  callr::r(function(fit, table, ...) {
    status <- function(field) {
      line <- grep(field, readLines("/proc/self/status"), value = TRUE)
      as.double(gsub("\\D", "", line)) / 1024
    }
    fit(utils::head(table, 100L), ...)
    gc()
    writeLines("5", "/proc/self/clear_refs") # resets the peak
    before <- status("VmRSS")
    fit(table, ...)
    status("VmHWM") - before
  }, list(fit, table, ...))
}

geometric_mean <- function(x) exp(mean(log(x)))

describe_size <- function(table) {
  paste(format(nrow(table), big.mark = ","), "x", ncol(table) - 1L)
}

# Calls measure(table), which gives a named list, on each table in turn. `tables`
# holds functions, so that only one table is in memory at a time.
measure_each <- function(tables, measure) {
  rows <- lapply(names(tables), function(name) {
    message(name)
    table <- tables[[name]]()
    data.frame(table = name, size = describe_size(table),
               as.list(measure(table)), check.names = FALSE)
  })
  do.call(rbind, rows)
}

# Lines of Markdown. Columns whose names start with "ratio" get a geometric mean.
report_section <- function(title, results, note = NULL) {
  use_packages("knitr")
  is_ratio <- startsWith(names(results), "ratio")
  shown <- lapply(results, function(x) {
    if (!is.double(x)) {
      return(x)
    }
    replace(trimws(formatC(signif(x, 3L), format = "fg")), is.na(x), "")
  })
  means <- vapply(results[is_ratio], function(x) geometric_mean(stats::na.omit(x)), 0)
  lines <- c(
    paste("##", title), "", if (!is.null(note)) c(strwrap(note, 100L), ""),
    knitr::kable(as.data.frame(shown, check.names = FALSE), "pipe"), "",
    if (nrow(results) > 1L && any(is_ratio)) {
      c(paste0("Geometric means: ",
               toString(sprintf("%s %.1f", names(means), means)), "."), "")
    }
  )
  writeLines(lines)
  lines
}

# Writes bench/results/<name>.md from sections made by report_section().
write_report <- function(name, title, peers, ...) {
  packages <- c("coppice", peers)
  versions <- vapply(packages, function(p) format(utils::packageVersion(p)), "")
  setting <- paste0(
    "Made by `Rscript bench/", name, ".R` with R ", getRversion(), ", ",
    toString(paste(packages, versions)), ", on ", parallel::detectCores(),
    " cores of an ", cpu_name(), ". [The method](../README.md)."
  )
  lines <- c(paste("#", title), "", strwrap(setting, 100L), "", ...)
  dir.create("bench/results", showWarnings = FALSE)
  writeLines(utils::head(lines, -1L), paste0("bench/results/", name, ".md"))
}

# With its widest vector instructions, on which the speed of boosting depends.
cpu_name <- function() {
  info <- readLines("/proc/cpuinfo")
  has <- function(flag) any(grepl(flag, info, fixed = TRUE))
  paste0(sub(".*: ", "", grep("model name", info, value = TRUE)[1L]),
         if (has("avx512_vbmi2")) " with AVX-512" else if (has("avx2")) " with AVX2")
}
