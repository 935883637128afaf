# Runs the scripts in rpart's tests folder and the examples on its help pages twice, once with
# cart() in the place of rpart(), and compares the value of each expression. A tree that differs
# must do so by an exception in ?"cart-and-rpart", and anything else is a failure. It installs the
# current rpart from R's repositories in a temporary folder.
# Run from the repository's root: Rscript tools/rpart-scripts.R
folder <- tempfile()
dir.create(folder)
tarball <- utils::download.packages("rpart", folder, type = "source", quiet = TRUE)[, 2L]
utils::install.packages(tarball, folder, repos = NULL, type = "source", quiet = TRUE)
utils::untar(tarball, exdir = file.path(folder, "source"))
library(rpart, lib.loc = folder)
library(coppice, warn.conflicts = FALSE)
helpers <- new.env(parent = asNamespace("coppice"))
sys.source("tests/testthat/helper-rpart.R", helpers)

tests <- list.files(file.path(folder, "source", "rpart", "tests"), "[.]R$", full.names = TRUE)
pages <- tools::Rd_db("rpart", lib.loc = folder)
examples <- file.path(folder, names(pages))
invisible(Map(tools::Rd2ex, pages, examples))
setwd(folder)
grDevices::pdf(NULL)

# The value of an expression, or its error. What prints itself is printed.
evaluate <- function(expression, home) {
  tryCatch(error = identity, {
    utils::capture.output(suppressMessages({
      result <- withVisible(eval(expression, home))
      if (result$visible) print(result$value)
    }))
    result$value
  })
}

is_same <- function(ours, theirs) {
  if (inherits(ours, "rpart") && inherits(theirs, "rpart")) {
    parts <- c("frame", "splits", "csplit", "where", "cptable", "variable.importance")
    return(all(vapply(parts, function(part) is_same(ours[[part]], theirs[[part]]), NA)))
  }
  !inherits(ours, "error") &&
    isTRUE(all.equal(ours, theirs, check.attributes = FALSE, check.environment = FALSE))
}

# Why the trees of a call to rpart() differ.
explain <- function(call, home) {
  call <- match.call(rpart, call)
  if (isTRUE(eval(call$control, home)$maxsurrogate == 0) && anyNA(eval(call$data, home))) {
    return("rows that lack a value follow the majority, even with maxsurrogate = 0")
  }
  call[[1L]] <- helpers$compare_with_rpart
  findings <- eval(call, home)
  if (length(findings) > 0L) findings else "fault: a difference that has no known reason"
}

# What these return is no result. A plot gives the places of its nodes, which are our own.
for_effect <- c("library", "require", "options", "par", "plot", "text")

# A result that is computed from a tree which differs may differ too. But a check that the script
# makes of its own trees must still hold.
is_fault <- function(found, expected, has_excuse) {
  inherits(found, "error") || isTRUE(expected) || !has_excuse
}

# The scripts compare two trees through all their parts but the call. `origin` and `schema` also
# record how a tree was asked for, so they are left out too.
rpart_parts <- function(x, ...) {
  parts <- unclass(x)[...]
  parts[!names(parts) %in% c("origin", "schema")]
}

# The reasons for which a script's results differ.
compare_script <- function(file) {
  before <- options()
  on.exit(options(before))
  ours <- list2env(list(rpart = cart, "[.coppice_cart" = rpart_parts), parent = globalenv())
  theirs <- new.env(parent = globalenv())
  set.seed(1)
  reasons <- excused <- character()
  for (expression in parse(file, keep.source = FALSE)) {
    found <- withr::with_preserve_seed(evaluate(expression, ours))
    expected <- evaluate(expression, theirs)
    is_assigned <- identical(all.names(expression)[1L], "<-")
    value <- if (is_assigned) expression[[3L]] else expression
    called <- c(all.names(value), "")[1L]
    if (is_same(found, expected) || called %in% for_effect && !inherits(found, "error")) next
    if (called == "rpart" && inherits(found, "rpart")) {
      reasons <- c(reasons, explain(value, theirs))
    } else if (is_fault(found, expected, any(all.vars(value) %in% excused))) {
      reasons <- c(reasons, paste("fault:", deparse1(expression), "gives", format(found)[1L]))
    }
    if (is_assigned) excused <- c(excused, all.vars(expression[[2L]])[1L])
  }
  unique(reasons)
}

files <- c(tests, examples[file.exists(examples)])
reasons <- lapply(files, compare_script)
writeLines(paste0(basename(files), ": ",
                  ifelse(lengths(reasons) == 0L, "the same", vapply(reasons, toString, ""))))
quit(status = as.integer(any(startsWith(c("", unlist(reasons)), "fault"))))
