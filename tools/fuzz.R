# Gives the installed package's models seeded random tables and arguments, and lists the faults.
# Run from the repository's root: Rscript tools/fuzz.R [n or first:last] [models or all] [mode]
# The models are named in helper-models.R and helper-variants.R, and are separated by commas.
# The modes are:
#   fit     fits and predicts, and tries a tool on some of the models (the default)
#   tools   tries every tool on every model
#   damage  also uses 20 damaged copies of every model
modes <- list(fit = list(share_used = 0.01), tools = list(share_used = 1),
              damage = list(n_damaged = 20L))
longest_case <- 30 # seconds

load_helpers <- function() {
  helpers <- new.env(parent = asNamespace("coppice"))
  for (file in Sys.glob("tests/testthat/helper-*.R")) sys.source(file, helpers)
  names(helpers$contract_models) <- vapply(helpers$contract_models, `[[`, "", "name")
  helpers$models <- c(helpers$contract_models, helpers$model_variants)
  helpers
}

# Notes each seed as it starts, so that a crash or a hang can be put down to it.
run_in_child <- function(load_helpers, name, seeds, settings, note) {
  helpers <- load_helpers()
  model <- helpers$models[[name]]
  notes <- file(note, "w")
  do.call(helpers$fuzz_outcomes, c(list(model, seeds), settings, before = function(seed) {
    writeLines(as.character(seed), notes)
    flush(notes)
  }))
}

run_seeds <- function(name, seeds, settings) {
  if (length(seeds) == 0L) {
    return(character())
  }
  note <- tempfile()
  file.create(note)
  child <- callr::r_bg(run_in_child, list(load_helpers, name, seeds, settings, note),
                       stdout = NULL, stderr = "")
  on.exit(child$kill())
  is_stuck <- function() difftime(Sys.time(), file.mtime(note), units = "secs") > longest_case
  while (child$is_alive() && !is_stuck()) child$wait(1000)
  if (identical(child$get_exit_status(), 0L)) {
    return(child$get_result())
  }
  last <- length(readLines(note))
  if (last == 0L) stop("Could not start. Is coppice installed?", call. = FALSE)
  fault <- if (child$kill()) "fault: hang" else "fault: crash"
  c(run_seeds(name, seeds[seq_len(last - 1L)], settings), stats::setNames(fault, seeds[last]),
    run_seeds(name, seeds[-seq_len(last)], settings))
}

report <- function(name, outcomes, seconds) {
  is_fault <- startsWith(outcomes, "fault")
  cat(sprintf("%-18s %5d fitted, %5d refused, %4d faults, %.0f s\n", name,
              sum(outcomes == "fitted"), sum(startsWith(outcomes, "refused")), sum(is_fault),
              seconds))
  seeds <- split(names(outcomes)[is_fault], outcomes[is_fault])
  for (fault in names(seeds)) {
    cat("  ", fault, " (", length(seeds[[fault]]), "; seeds ",
        toString(utils::head(seeds[[fault]], 3L)), ")\n", sep = "")
  }
  sum(is_fault)
}

given <- commandArgs(trailingOnly = TRUE)
arguments <- replace(c("1000", "all", "fit"), seq_along(given), given)
ends <- utils::tail(c(1L, as.integer(strsplit(arguments[1L], ":")[[1L]])), 2L)
known <- names(load_helpers()$models)
models <- if (arguments[2L] == "all") known else strsplit(arguments[2L], ",")[[1L]]
stopifnot(!anyNA(ends), models %in% known, arguments[3L] %in% names(modes))

n_faults <- vapply(models, function(name) {
  time <- system.time(outcomes <- run_seeds(name, ends[1L]:ends[2L], modes[[arguments[3L]]]))
  report(name, outcomes, time[["elapsed"]])
}, 0L)
quit(status = as.integer(sum(n_faults) > 0L))
