skip_on_cran()
skip_if_not(file.exists("/proc/self/status"), "The size of a process is read from /proc")
skip_if(grepl("san[.]so", Sys.getenv("LD_PRELOAD")), "Sanitizers reserve terabytes of addresses")

# What fun() gives in a new R that may take `spare` megabytes more than it starts with. OpenBLAS
# ends the process if it cannot get its buffer, so a first product of matrices claims that.
with_spare_memory <- function(spare, fun) {
  start <- in_new_process(function() {
    loadNamespace("coppice")
    crossprod(diag(2L))
    as.double(gsub("\\D", "", grep("^VmPeak", readLines("/proc/self/status"), value = TRUE)))
  })
  file <- withr::local_tempfile()
  saveRDS(`environment<-`(fun, globalenv()), file)
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"))
  code <- "x <- crossprod(diag(2L)); file <- commandArgs(TRUE); saveRDS(readRDS(file)(), file)"
  status <- system(paste("ulimit -v", as.integer(start + 1024 * spare), "&&",
                         shQuote(file.path(R.home("bin"), "Rscript")), "-e", shQuote(code),
                         shQuote(file)), timeout = 120)
  testthat::expect_identical(status, 0L)
  readRDS(file)
}

test_that("a fit that outgrows the memory is an error, and R lives on", {
  outcomes <- with_spare_memory(60, function() {
    library(coppice)
    set.seed(1)
    table <- data.frame(x = stats::runif(1e5), z = stats::runif(1e5), y = stats::rnorm(1e5))
    many <- transform(table, y = factor(sample(1000L, 1e5, TRUE)))
    fits <- expression(
      random_forest(y ~ ., table, ntree = 2000, nodesize = 1, threads = threads),
      cart(y ~ ., table, cp = 0, minsplit = 2, maxdepth = Inf, threads = threads),
      nbtree(y ~ ., many, threads = threads),
      lmt(y ~ ., many, threads = threads)
    )
    unlist(lapply(c(4, 1, 200), function(threads) {
      lapply(fits, function(fit) {
        c(tryCatch(class(eval(fit))[1L], error = function(e) class(e)[1L]),
          class(stump(Species ~ ., iris))[1L])
      })
    }))
  })
  expect_identical(outcomes, rep(c("coppice_error_size", "coppice_stump"), 12L))
})

test_that("so is a fit of boosting, of the other responses or of the other single trees", {
  messages <- with_spare_memory(60, function() {
    library(coppice)
    set.seed(1)
    table <- data.frame(x = stats::runif(1e5), z = stats::runif(1e5))
    many <- transform(table, y = factor(sample(1000L, 1e5, TRUE)))
    time <- structure(cbind(time = stats::runif(1e5), status = 1), type = "right", class = "Surv")
    wide <- matrix(stats::rnorm(5e5), 1e5)
    fits <- expression(
      boosted_trees(y ~ ., many, ntree = 100),
      random_forest(time ~ ., table, ntree = 2000, nodesize = 1),
      random_forest(wide ~ ., table, ntree = 2000, cuts = "random"),
      cart(wide ~ ., table, method = "mrt", cp = 0, minsplit = 2, maxdepth = Inf),
      inference_tree(y ~ ., many, alpha = 1, minsplit = 2, minbucket = 1),
      optimal_tree(y ~ ., many)
    )
    options(coppice.threads = 2L)
    vapply(fits, function(fit) tryCatch(class(eval(fit))[1L], error = conditionMessage), "")
  })
  # R's own allocations may be the first to fail, and then the message is R's.
  expect_match(messages, "memory|cannot allocate")
})
