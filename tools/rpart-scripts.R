# Runs the scripts in rpart's tests folder and the examples on its help pages twice, once with
# cart() in the place of rpart(), and compares the value of each expression. It fetches rpart's
# source from R's repositories. Run from the repository's root: Rscript tools/rpart-scripts.R
suppressPackageStartupMessages({
  library(rpart)
  library(coppice)
})
source("tests/testthat/helper-rpart.R")

folder <- tempfile()
dir.create(folder)
utils::untar(utils::download.packages("rpart", folder, type = "source", quiet = TRUE)[, 2L],
             exdir = folder)
tests <- list.files(file.path(folder, "rpart", "tests"), "[.]R$", full.names = TRUE)
pages <- tools::Rd_db("rpart")
examples <- file.path(folder, names(pages))
invisible(Map(tools::Rd2ex, pages, examples))
setwd(folder)
grDevices::pdf(NULL)

# The value of each expression, or its error. What prints itself is printed.
run_script <- function(code, fitter) {
  home <- list2env(list(rpart = fitter), parent = globalenv())
  before <- options()
  on.exit(options(before))
  set.seed(1)
  lapply(code, function(expression) {
    tryCatch(error = identity, {
      utils::capture.output(suppressMessages({
        result <- withVisible(eval(expression, home))
        if (result$visible) print(result$value)
      }))
      result$value
    })
  })
}

# How two values differ, or nothing if they do not.
differences <- function(ours, theirs) {
  if (inherits(ours, "error") || inherits(theirs, "error")) {
    return(if (!inherits(ours, "error") || !inherits(theirs, "error")) {
      paste("fault:", conditionMessage(Find(function(x) inherits(x, "error"), list(ours, theirs))))
    })
  }
  if (inherits(theirs, "rpart")) {
    parts <- c("frame", "splits", "csplit", "where", "cptable", "variable.importance")
    is_same <- vapply(parts, function(part) is.null(differences(ours[[part]], theirs[[part]])), NA)
    return(if (!all(is_same)) paste("differs in", toString(parts[!is_same])))
  }
  found <- all.equal(ours, theirs, check.attributes = FALSE, check.environment = FALSE)
  if (!isTRUE(found)) toString(found)
}

for (file in c(tests, examples[file.exists(examples)])) {
  code <- parse(file, keep.source = FALSE)
  found <- Map(differences, run_script(code, cart), run_script(code, rpart))
  writeLines(paste0(basename(file), ": ", if (all(lengths(found) == 0L)) "the same"))
  for (i in which(lengths(found) > 0L)) {
    writeLines(paste0("  ", strtrim(deparse1(code[[i]]), 70L), "\n      ", strtrim(found[[i]], 200L)))
  }
}
