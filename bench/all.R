# Rebuilds every page in bench/results, each in a process of its own.
# Usage: Rscript bench/all.R [names of pages]
#
# Peers that need Python or a recent R come from conda-forge, for which it needs micromamba. They
# are kept between runs.
source("tools/setup.R")

pages <- commandArgs(trailingOnly = TRUE)
if (length(pages) == 0L) pages <- sub("[.]md$", "", list.files("bench/results"))

run <- function(command, ...) {
  arguments <- c(...)
  if (system2(command, shQuote(arguments)) != 0L) {
    stop("This failed: ", paste(c(command, arguments), collapse = " "), call. = FALSE)
  }
}

conda_environment <- function(name, packages) {
  prefix <- file.path(Sys.getenv("XDG_CACHE_HOME", path.expand("~/.cache")), "coppice", name)
  run("micromamba", if (dir.exists(prefix)) "install" else "create", "--yes", "--quiet",
      "--prefix", prefix, "--channel", "conda-forge", packages)
  prefix
}

recent_r <- conda_environment("bench-r", paste0("r-", c(
  "catboost", "grf", "lightgbm", "randomforestsrc", "ranger", "survival", "xgboost",
  "cli", "codetools", "dbplyr", "duckdb", "generics", "knitr", "parallelly", "processx",
  "rcpparmadillo", "rpart", "stringr", "tidyr"
)))
# scikit-learn-intelex does not work with a later scikit-learn.
python <- file.path(conda_environment("bench-python", c(
  "pandas", "pyspark", "scikit-learn<1.8", "scikit-learn-intelex"
)), "bin", "python")
Sys.setenv(COPPICE_PEERS_RSCRIPT = file.path(recent_r, "bin", "Rscript"), COPPICE_PYTHON = python,
           PYSPARK_PYTHON = python)

# DuckDB needs the recent R too, so coppice is built there, from a copy without compiled files.
run_in_recent_r <- function(script) {
  copy <- tempfile("coppice")
  dir.create(copy)
  file.copy(c("DESCRIPTION", "NAMESPACE", "R", "data", "src"), copy, recursive = TRUE)
  # This R's own variables would lead the other one to the wrong libraries.
  own <- grep("^R_|^LD_LIBRARY_PATH$", names(Sys.getenv()), value = TRUE)
  there <- c(paste0("--unset=", own), "micromamba", "run", "--prefix", recent_r)
  run("env", there, "R", "CMD", "INSTALL", "--preclean", copy)
  run("env", there, "Rscript", script)
}

install_coppice()
for (page in pages) {
  script <- paste0("bench/", page, ".R")
  message("== ", script, " at ", format(Sys.time(), "%H:%M"))
  if (page == "sql") run_in_recent_r(script) else run(file.path(R.home("bin"), "Rscript"), script)
}
