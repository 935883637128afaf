# Every path that shares work among threads, on tables large enough that it does.
# `tools/sanitize thread` runs this file.
skip_on_cran()

threaded_table <- function(response, n = 9000L) {
  withr::local_seed(4)
  table <- variant_table(response, n)
  table$y <- take_values(table$y, c(sample(n, 900L), 901:n))
  table$x[sample(n, 90L)] <- NA
  cbind(table, matrix(round(stats::rnorm(4L * n), 2L), n, dimnames = list(NULL, paste0("v", 1:4))))
}

expect_same_on_threads <- function(run) {
  on_threads <- function(threads) {
    withr::local_options(coppice.threads = threads)
    withr::with_seed(1, run())
  }
  testthat::expect_identical(on_threads(3L), on_threads(1L))
}

test_each_model("fits and tools agree on any threads", function(model, response) {
  table <- threaded_table(response)
  many_rows <- table[rep(seq_len(nrow(table)), 6L), ]
  lighter <- switch(model$name, lmt = list(iterations = 3, maxdepth = 2, xval = 2),
                    nbtree = list(maxdepth = 2), mars_splines = list(nfold = 2))
  expect_same_on_threads(function() {
    fit <- do.call(model$fit, c(list(y ~ ., table), lighter))
    has_shap <- inherits(fit, c("coppice_tree", "coppice_forest", "coppice_boosted")) &&
      !inherits(fit, "coppice_model_tree")
    list(scores(fit, many_rows), variable_importance(fit, table[-1L, ], repeats = 1),
         partial_dependence(fit, table, "z", grid = 3)$prediction,
         if (has_shap) shap_values(fit, table[1:200, ]))
  })
})

test_each_variant("fits and predictions agree on any threads", function(model, response) {
  table <- threaded_table(response, if (model$label == "cart_user") 1000L else 9000L)
  rows <- as_newdata(model, table)
  expect_same_on_threads(function() {
    fit <- model$fit(y ~ ., table)
    list(scores(fit, rows), fitted(fit),
         if (response == "survival") predict(fit, rows, "survival", times = c(0.5, 1)))
  })
})

test_that("a forest's own tools agree on any threads", {
  for (response in c("number", "two classes", "classes")) {
    table <- threaded_table(response, 3000L)
    expect_same_on_threads(function() {
      fit <- add_trees(random_forest(y ~ ., table, ntree = 20), 10)
      list(fit$oob_errors, variable_importance(fit), variable_importance(fit, type = "impurity"),
           c(proximity(fit, table[1:2000, ])), predict(fit, table, "node"),
           partial_dependence(fit, table, "z", grid = 3, individual = TRUE)$prediction,
           if (response == "number") predict(fit, table, "interval"),
           if (response == "number") predict(fit, table[1:500, ], "se"))
    })
  }
})

test_that("boosting agrees on any threads, however they share a round", {
  long <- threaded_table("number", 45000L)
  wide <- threaded_table("two classes", 3000L)
  wide <- cbind(wide, matrix(sin(seq_len(90000L)), 3000L))
  expect_same_on_threads(function() {
    list(boosted_trees(y ~ ., long, ntree = 3, subsample = 0.8)$trees,
         boosted_trees(y ~ ., wide, ntree = 3)$trees,
         boosted_trees(y ~ ., long[1:300, ], learning_rate = 1)$trees)
  })
})

test_that("folds, tuning and imputation agree on any threads", {
  table <- threaded_table("classes")
  expect_same_on_threads(function() {
    list(cross_validate(cart(y ~ ., table), folds = 2)$predictions,
         tune_settings(random_forest(y ~ ., table, ntree = 6), mtry = 2:3)$tuning,
         impute_missing(table, NULL, rounds = 1, ntree = 6))
  })
})

test_that("the cores are counted once in a process, and again in a forked worker", {
  skip_on_os("windows")
  n_asked <- 0L
  parent <- Sys.getpid()
  count_cores <- function() {
    n_asked <<- n_asked + 1L
    if (Sys.getpid() == parent) 8L else 3L
  }
  # A new value of `mc.cores` has the cores counted again, both now and once it is restored.
  withr::local_options(coppice.threads = NULL, mc.cores = 77L,
                       parallelly.availableCores.methods = "custom",
                       parallelly.availableCores.custom = count_cores)
  threads <- function(...) new_execution(NULL, "")$threads
  expect_identical(c(threads(), threads(), n_asked), c(8L, 8L, 1L))
  expect_identical(parallel::mclapply(1:2, threads, mc.cores = 2L), list(3L, 3L))
})
