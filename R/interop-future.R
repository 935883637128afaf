# Work on the user's future::plan(). future does all the scheduling and sending.

check_distribute <- function(distribute) {
  if (check_flag(distribute) && !requireNamespace("future", quietly = TRUE)) {
    abort_argument("distribute", "needs the future package: run ",
                   "`install.packages(\"future\")`.")
  }
  distribute
}

# Deals `items` into one run for each worker, so that `shared` travels to each
# only once, and calls the function named `task` there as
# task(items, shared, threads). Returns the workers' results in order.
run_on_workers <- function(task, items, shared, threads) {
  if (!is.null(threads)) threads <- new_execution(threads, "")$threads
  n_shares <- min(future::nbrOfWorkers(), length(items))
  shares <- split(items, ceiling(seq_along(items) * n_shares / length(items)))
  # future's limit guards against sending large objects by accident.
  before <- options(future.globals.maxSize = Inf)
  on.exit(options(before))
  send <- function(share) {
    job <- list(task = task, items = share, shared = shared, threads = threads,
                version = getNamespaceVersion("coppice"))
    # Tasks carry their own seeds.
    future::future(utils::getFromNamespace("run_job", "coppice")(job),
                   globals = list(job = job), seed = NULL)
  }
  tryCatch(
    lapply(lapply(unname(shares), send), future::value),
    FutureError = function(e) {
      abort("A worker failed, so there is no result. future reports: ",
            conditionMessage(e), class = "coppice_error_worker")
    }
  )
}

run_job <- function(job) {
  if (!identical(job$version, getNamespaceVersion("coppice"))) {
    abort("A worker has coppice ", getNamespaceVersion("coppice"), ", not ",
          job$version, ".", class = "coppice_error_worker")
  }
  task <- get(job$task, topenv())
  task(job$items, job$shared, job$threads %||% worker_threads())
}

# A worker may inherit an option that was meant for the whole machine.
worker_threads <- function() min(available_cores(), getOption("coppice.threads"))

# A tree depends only on its seed and number. The out-of-bag sums are made here,
# in the order of the trees, so that they round as they do on one machine.
distribute_forest <- function(fit, training, wanted, threads, execution) {
  check_forest_size(fit, length(wanted$numbers))
  shared <- list(training = training, seed = fit$seed, control = core_forest_control(fit),
                 class_ratios = wanted$class_ratios)
  parts <- run_on_workers("grow_share", wanted$numbers, shared, threads)
  forests <- lapply(parts, function(trees) `$<-`(fit, "trees", trees))
  merge_trees(forests, training, execution)
}

grow_share <- function(numbers, shared, threads) {
  wanted <- wanted_trees(shared$seed, numbers, shared$class_ratios)
  c(wanted, cpp_grow_forest(shared$training, wanted, shared$control, integer(),
                            list(threads = threads, progress = NULL))$trees)
}

distribute_folds <- function(jobs, folds, threads) {
  do.call(Map, c(list(c), run_on_workers("run_fold_share", folds, jobs, threads)))
}

run_fold_share <- function(folds, jobs, threads) run_folds(jobs, folds, threads)

#' Work on many machines
#'
#' With `distribute = TRUE`, [random_forest()] shares its trees, and
#' [cross_validate()], [rank_models()] and [tune_settings()] their fits, among the workers of your
#' `future::plan()`: local processes, a cluster, or the jobs of a scheduler such
#' as Slurm. On one machine, threads are quicker and need no copy of the table.
#'
#' * The result is identical to that of one machine after the same [set.seed()].
#' * Each worker gets one share of the work, and the table once. It must have
#'   room for the table, and the same version of coppice.
#' * `threads` is the number on each worker. By default it is what
#'   [parallelly::availableCores()] reports there, which is 1 on the workers of
#'   future's `multisession`, `multicore` and `cluster` plans. So give `threads`
#'   if each worker has a machine to itself.
#' * If a worker dies, the call ends with an error of class
#'   `coppice_error_worker`. There is never a partial result.
#'
#' @examplesIf requireNamespace("future", quietly = TRUE)
#' # For two other machines, first run
#' # future::plan("cluster", workers = c("first", "second"))
#' random_forest(ozone ~ ., ozone, distribute = TRUE, threads = 2)
#' @name coppice-distributed
NULL
