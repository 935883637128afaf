# Counting the cores takes longer than a small fit, so the count is kept. It is made again in a
# forked process, and when `mc.cores` changes, which is how a worker is usually told its share.
available_cores <- local({
  cores <- asked_in <- NULL
  function() {
    setting <- list(Sys.getpid(), getOption("mc.cores"))
    if (!identical(setting, asked_in)) {
      cores <<- unname(parallelly::availableCores())
      asked_in <<- setting
    }
    cores
  }
})

max_threads <- 256L

# How the core is to run a job. The progress bar closes when `frame` returns.
new_execution <- function(threads, label, frame = parent.frame()) {
  threads <- threads %||% getOption("coppice.threads") %||% available_cores()
  list(
    threads = min(check_count(threads, min = 1), max_threads),
    progress = if (interactive()) progress_reporter(label, frame)
  )
}

# The bar is made at the first report, so that short jobs do not pay for it.
progress_reporter <- function(label, frame) {
  force(frame)
  bar <- NULL
  function(done, total) {
    if (is.null(bar)) {
      bar <<- cli::cli_progress_bar(label, total = total, .envir = frame,
                                    current = FALSE, auto_terminate = FALSE)
    }
    cli::cli_progress_update(id = bar, set = done, total = total,
                             .envir = frame)
  }
}

# A seed for the core's generator, drawn from R's so that set.seed() governs it.
draw_seed <- function() sample.int(.Machine$integer.max, 1L)

# The core's enumerations, in its order. They cross over as positions from 0.
core_criteria <- c("squared_error", "poisson", "gini", "entropy",
                   "misclassification", "chi_square", "squared_errors")
core_scan_ways <- c("fastest", "table", "sort", "bound")

core_criterion <- function(name) match(name, core_criteria) - 1L

# Tests set this option to show that every way of scanning gives the same tree.
core_scan_way <- function() {
  match(getOption("coppice.scan_way", "fastest"), core_scan_ways) - 1L
}

# For a loop in R that calls the core many times, and has one progress bar.
without_progress <- function(execution) execution["threads"]

report_progress <- function(execution, n_done, n_steps) {
  if (!is.null(execution$progress)) execution$progress(n_done, n_steps)
}
