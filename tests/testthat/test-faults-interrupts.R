# test-input-contract.R interrupts each model's plain fit, and test-explain-safety.R the tools.
skip_on_cran()
skip_on_os("windows")
skip_if_not_installed("callr")

session <- callr::r_session$new()
withr::defer(session$kill())

# The function must still be at work after a moment, and must then stop when it is told to.
expect_interruptible <- function(name, arguments) {
  started <- withr::local_tempfile()
  session$call(function(name, arguments, started) {
    fun <- getExportedValue("coppice", name)
    file.create(started)
    tryCatch(class(do.call(fun, arguments)), interrupt = function(e) "interrupted")
  }, list(name, arguments, started))
  while (!file.exists(started) && session$poll_process(20) == "timeout") next
  testthat::expect_identical(session$poll_process(400), "timeout")
  session$interrupt()
  testthat::expect_identical(session$poll_process(10000), "ready")
  testthat::expect_identical(session$read()$result, "interrupted")
}

noisy_table <- function(response, n = 50000L) {
  withr::local_seed(1)
  `$<-`(data.frame(x = stats::runif(n), matrix(stats::runif(4L * n), n)), "y",
        variant_table(response, n)$y)
}

for (model in Filter(function(model) !is.null(model$slow), model_variants)) {
  test_that(paste0(model$label, ": a fit can be interrupted"), {
    table <- noisy_table(model$responses[1L])
    rows <- if (model$is_sparse) list(x = as_sparse_x(table), y = table$y) else list(y ~ ., table)
    expect_interruptible(model$name, c(rows, utils::modifyList(model$settings, model$slow)))
  })
}

test_that("tuning can be interrupted, and does not just go on to its next trial", {
  table <- noisy_table("number", 20000L)
  forest <- random_forest(y ~ ., table, ntree = 10)
  expect_interruptible("tune_settings", list(forest, data = table, nodesize = 1:500))
  tree <- inference_tree(y ~ ., table, alpha = 1)
  expect_interruptible("tune_settings", list(tree, data = table, minbucket = 1:500))
})
