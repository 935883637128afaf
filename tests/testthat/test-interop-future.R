skip_if_not_installed("future")
skip_on_cran()

local_workers <- function(strategy, workers = 2L, frame = parent.frame()) {
  before <- future::plan(strategy, workers = workers)
  withr::defer(future::plan(before), frame)
}

local_workers(future::multisession, frame = environment())

# Also compares the next random number, and the call is the only part left out.
expect_same_everywhere <- function(run) {
  outcome <- function(distribute) {
    withr::with_seed(1, list(run(distribute), stats::runif(1L)))
  }
  here <- outcome(FALSE)
  there <- outcome(TRUE)
  if (inherits(here[[1L]], "coppice_model")) there[[1L]]$call <- here[[1L]]$call
  testthat::expect_identical(there, here)
}

test_that("a forest is that of one machine", {
  numbers <- awkward_table(1L, "number")
  classes <- awkward_table(1L, "classes")
  w <- rep(1:3, 100L)
  expect_same_everywhere(function(d) {
    random_forest(y ~ ., numbers, w, ntree = 31, distribute = d)
  })
  expect_same_everywhere(function(d) {
    random_forest(y ~ ., classes, ntree = 20, classwt = 3:1, distribute = d,
                  sampsize = "balanced", threads = 2)
  })
  expect_same_everywhere(function(d) {
    random_forest(~., iris, ntree = 1, distribute = d)
  })
})

test_that("folds and rankings are those of one machine", {
  forest <- random_forest(Species ~ ., iris, ntree = 10, distribute = TRUE)
  tree <- cart(Species ~ ., iris)
  expect_same_everywhere(function(d) {
    cross_validate(forest, folds = 3, repeats = 3, distribute = d)
  })
  expect_same_everywhere(function(d) {
    rank_models(forest, tree, c45(Species ~ ., iris), folds = 5, distribute = d)
  })
})

test_that("each worker gets one share, and one thread unless told otherwise", {
  jobs <- 0L
  suppressMessages(trace("future", function() jobs <<- jobs + 1L, print = FALSE,
                         where = asNamespace("future")))
  withr::defer(suppressMessages(
    untrace("future", where = asNamespace("future"))
  ))
  random_forest(Species ~ ., iris, ntree = 50, distribute = TRUE)
  expect_identical(jobs, 2L)
  # list() hands back the items, the shared value and the threads.
  expect_equal(run_on_workers("list", 1:5, "table", NULL),
               list(list(1:2, "table", 1), list(3:5, "table", 1)))
  expect_equal(run_on_workers("list", 1L, "table", 3)[[1L]][[3L]], 3)
})

test_that("a table may be larger than future's limit on what is sent", {
  withr::local_options(future.globals.maxSize = 100)
  fit <- random_forest(Species ~ ., iris, ntree = 4, distribute = TRUE)
  expect_identical(fit$ntree, 4L)
  expect_identical(getOption("future.globals.maxSize"), 100)
})

test_that("bad arguments and other versions are named", {
  expect_error(random_forest(Species ~ ., iris, distribute = NA), "`distribute`")
  fit <- cart(Species ~ ., iris)
  expect_error(cross_validate(fit, distribute = 1), "`distribute`")
  expect_error(cross_validate(fit, distribute = TRUE, threads = 0), "`threads`")
  expect_error(run_job(list(version = "0.0.1")), "not 0.0.1")
})

test_that("a worker that dies is an error, not a smaller forest", {
  skip_on_os("windows")
  # Each of these workers, if it has tree 1, is to die as it starts growing.
  arm <- quote(suppressMessages(trace(
    "grow_share", print = FALSE, where = asNamespace("coppice"),
    quote(if (1L %in% numbers) tools::pskill(Sys.getpid(), tools::SIGKILL))
  )))
  cluster <- parallel::makeCluster(2L)
  withr::defer(try(parallel::stopCluster(cluster[2L]), silent = TRUE))
  parallel::clusterCall(cluster, eval, arm)
  local_workers(future::cluster, cluster)
  expect_error(random_forest(Species ~ ., iris, ntree = 9, distribute = TRUE),
               "A worker failed", class = "coppice_error_worker")
})

test_that("forked workers do not each take all the cores", {
  skip_if_not(parallelly::supportsMulticore())
  local_workers(future::multicore)
  expect_equal(run_on_workers("list", 1:2, NULL, NULL)[[2L]][[3L]], 1)
  expect_same_everywhere(function(d) {
    random_forest(mpg ~ ., mtcars, ntree = 10, distribute = d)
  })
})
