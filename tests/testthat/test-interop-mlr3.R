skip_if_not_installed("mlr3")

# mlr3 would otherwise report each step of its work.
logger <- lgr::get_logger("mlr3")
withr::defer(logger$set_threshold("info"))
logger$set_threshold("warn")

keys <- mlr3::mlr_learners$keys("coppice")
method_of <- function(key) mlr3_methods[[sub(".*coppice_", "", key)]]

test_settings <- list(ntree = 30L, relevance = function(counts) sum(apply(counts, 1L, max)))

new_learner <- function(key, ...) {
  learner <- mlr3::lrn(key, ...)
  learner$configure(.values = test_settings[names(test_settings) %in% learner$param_set$ids()])
}

# mlr3 installs its own tests of a learner, which expect to see its internals.
autotests <- new.env(parent = asNamespace("mlr3"))
for (file in c("helper_autotest.R", "helper_expectations.R", "helper_misc.R")) {
  source(system.file("testthat", file, package = "mlr3", mustWork = TRUE), local = autotests)
}

test_that("every method has its learners", {
  skip_if(length(chosen_models) > 0L, "COPPICE_MODELS leaves some methods out")
  tasks <- lapply(contract_models, function(model) {
    c(if ("number" %in% model$responses) "regr", if (any(model$responses != "number")) "classif")
  })
  wanted <- paste(unlist(tasks), rep(gather(contract_models, "name"), lengths(tasks)))
  found <- paste(sub("[.].*", "", keys), vapply(keys, function(key) method_of(key)$fitter, ""))
  # A manual tree's splits are the user's, and are not learnt.
  expect_setequal(found, grep("manual_tree", wanted, value = TRUE, invert = TRUE))
})

test_that("the learners pass mlr3's autotest", {
  # The autotest trains in another process. One that stays is far quicker than a new one each time.
  mirai::daemons(1L, .compute = "mlr3_encapsulation")
  withr::defer(mirai::daemons(0L, .compute = "mlr3_encapsulation"))
  withr::local_seed(1)
  # All of them take minutes, and they share their code, so by default the main three are tested.
  wanted <- Sys.getenv("COPPICE_AUTOTEST", "_(cart|forest|boost)$")
  for (key in grep(wanted, keys, value = TRUE)) {
    learner <- new_learner(key)
    autotests$expect_learner(learner, check_man = FALSE)
    # These two predict only a few values, and one task asks for a close fit to a line.
    is_coarse <- key %in% c("regr.coppice_stump", "regr.coppice_prim_boxes")
    result <- autotests$run_autotest(learner, exclude = if (is_coarse) "sanity")
    expect_true(isTRUE(result), info = if (is.list(result)) result$error)
  }
})

test_that("a learner has all the settings of its function", {
  about_rows <- c(not_settings, "na.action", "control", "quantiles")
  for (key in keys) {
    learner <- mlr3::lrn(key)
    settings <- names(fitter_arguments(method_of(key)$fitter))
    expect_setequal(without(learner$param_set$ids(), "threads"),
                    without(settings, c(about_rows, "...", unused_settings[[learner$task_type]])))
  }
  expect_error(mlr3::lrn("regr.coppice_forest", ntrees = 9), "ntrees")
  expect_error(mlr3::lrn("regr.coppice_boost", subsample = 2), "subsample")
  expect_identical(mlr3::set_threads(mlr3::lrn("regr.coppice_m5"), 2L)$param_set$values$threads, 2L)
})

test_that("a learner is our own fit, with whole weights and unseen levels", {
  for (key in keys) {
    learner <- new_learner(key)
    is_classif <- learner$task_type == "classif"
    table <- contract_table(if (is_classif) "two classes" else "number")[c("g", "x", "z", "y")]
    w <- rep(c(1, 2, 4, 4), 15L)
    # The positive class comes first in a task, so this turns the order of the classes round.
    task <- if (is_classif) {
      learner$predict_type <- "prob"
      mlr3::as_task_classif(cbind(table, w), "y", positive = "high")
    } else {
      mlr3::as_task_regr(cbind(table, w), "y")
    }
    task$set_col_roles("w", "weights_learner")
    withr::with_seed(1, learner$train(task))
    table$y <- task$truth()
    own <- withr::with_seed(1, do.call(method_of(key)$fitter, c(
      list(y ~ ., table, w / 4), learner$param_set$values
    )))
    table$g <- replace(as.character(table$g), 1:3, "new")
    found <- without_level_warnings(learner$predict_newdata(transform(table, g = factor(g))))
    expect_equal(if (is_classif) `rownames<-`(found$prob, NULL) else found$response,
                 without_level_warnings(scores(own, table)), info = key)
    expect_identical("importance" %in% learner$properties, !is.null(own_importance(own)))
    if ("importance" %in% learner$properties) expect_identical(names(learner$importance())[1L], "x")
    if ("selected_features" %in% learner$properties) {
      expect_true("x" %in% learner$selected_features())
    }
  }
})

test_that("resampling a tree gives the figures of mlr3's rpart", {
  task <- mlr3::tsk("mtcars")
  folds <- withr::with_seed(1, mlr3::rsmp("cv", folds = 3L)$instantiate(task))
  errors <- function(key) {
    mlr3::resample(task, mlr3::lrn(key, minsplit = 9L, cp = 0.02), folds)$score()$regr.mse
  }
  expect_equal(errors("regr.coppice_cart"), errors("regr.rpart"))
})

test_that("the ensembles give their quantiles, and a forest its standard errors", {
  task <- mlr3::as_task_regr(ozone, "ozone")
  for (key in c("regr.coppice_forest", "regr.coppice_boost")) {
    learner <- new_learner(key, predict_type = "quantiles")
    learner$quantiles <- c(0.2, 0.5, 0.8)
    learner$quantile_response <- 0.5
    found <- withr::with_seed(1, learner$train(task))$predict(task)
    expect_equal(found$response, unname(found$quantiles[, 2L]))
    own <- if (key == "regr.coppice_boost") {
      predict(boosted_trees(ozone ~ ., ozone, ntree = 30, quantiles = learner$quantiles), ozone)
    } else {
      predict(learner$model, ozone, type = "quantile", quantiles = learner$quantiles)
    }
    expect_equal(found$quantiles, own, ignore_attr = TRUE)
  }
  learner$quantiles <- c(0.1, 0.5, 0.9)
  expect_error(learner$predict(task), "not trained for these quantiles")
  learner$predict_type <- "response"
  expect_error(learner$predict(task), "trained for quantiles")

  forest <- new_learner("regr.coppice_forest", predict_type = "se")
  expect_error(forest$oob_error(), "has not been trained")
  forest$train(task)
  expect_equal(forest$predict(task)$se, predict(forest$model, ozone, type = "se"))
  expect_equal(forest$oob_error(), assess(forest$model)$rmse^2)
})

test_that("coppice loads no framework, and registers its learners whichever is loaded first", {
  expect_identical(in_new_process(function() {
    loadNamespace("coppice")
    loaded <- intersect(c("mlr3", "paradox", "parsnip", "R6"), loadedNamespaces())
    list(loaded, mlr3::mlr_learners$keys("coppice"))
  }), list(character(), keys))
  expect_identical(in_new_process(function() {
    loadNamespace("mlr3")
    loadNamespace("coppice")
    mlr3::mlr_learners$keys("coppice")
  }), keys)
  expect_length(in_new_process(function() {
    unloadNamespace(loadNamespace("coppice"))
    getHook(packageEvent("mlr3", "onLoad"))
  }), 0L)
})
