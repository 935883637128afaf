test_each_model("tune_settings() gives the same kind of model", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  if (model$name == "manual_tree") {
    return(expect_error(tune_settings(fit, data = table), "must give the values to try"))
  }
  folds <- if (model$name != "random_forest") 2
  tuned <- withr::with_seed(1, tune_settings(fit, data = table, folds = folds))
  expect_identical(class(tuned), class(fit))
  figures <- tuned$tuning[[length(tuned$tuning) - 2L]]
  expect_gt(length(figures), 2L)
  expect_identical(which(tuned$tuning$is_best), which.min(figures))
  expect_identical(assess(tuned, table)$source, "training")
  expect_gt(nchar(printed(tuned)), 0L)
  expect_true("as fitted" %in% drawn(plot(tuned$tuning))$text || is.null(folds))
})

test_that("each trial has the figure of cross_validate() on the same folds", {
  fit <- cart(ozone ~ ., ozone, xval = 0)
  tuned <- withr::with_seed(1, tune_settings(fit, maxdepth = 1:2, cp = c(0, 0.2), measure = "mae"))
  expected <- mapply(function(maxdepth, cp) {
    other <- cart(ozone ~ ., ozone, xval = 0, maxdepth = maxdepth, cp = cp)
    withr::with_seed(1, assess(cross_validate(other, folds = 5)))$mae
  }, tuned$tuning$maxdepth, tuned$tuning$cp)
  expect_equal(tuned$tuning$mae, expected)
  expect_identical(nrow(tuned$tuning), 4L)
  expect_equal(update(tuned)$frame, tuned$frame)
  with_control <- tune_settings(cart(ozone ~ ., ozone, control = list(cp = 0.5)), cp = 0.01)
  expect_equal(update(with_control)$frame, with_control$frame)
  expect_true("xerror" %in% colnames(with_control$cptable))
})

test_that("a forest is tuned out of bag, on its own bags", {
  grow <- function(...) withr::with_seed(1, random_forest(ozone ~ ., ozone, ntree = 40, ...))
  fit <- withr::with_seed(1, random_forest(ozone ~ ., ozone, ntree = 40, minsplit = 3))
  tuned <- tune_settings(fit, nodesize = c(2, 30), cuts = c("best", "random"))
  expected <- mapply(function(nodesize, cuts) grow(nodesize = nodesize, cuts = cuts)$oob_error,
                     tuned$tuning$nodesize, tuned$tuning$cuts)
  expect_equal(tuned$tuning$rmse^2, expected)
  expect_equal(tuned$oob_error, min(expected))
  expect_identical(withr::with_seed(1, update(tuned))$trees, tuned$trees)
  by_own <- tune_settings(grow(), mtry = 1:3, measure = function(x) -x$rmse)
  expect_equal(by_own$oob_error, max(by_own$tuning$loss^2))
  expect_error(tune_settings(grow(), folds = 3), "judged out of bag")
})

test_that("a forest's own plan finds that one strong predictor wants a large mtry", {
  withr::local_seed(1)
  table <- data.frame(matrix(stats::runif(3000L), 200L))
  table$y <- 10 * table$X1
  fit <- random_forest(y ~ ., table, ntree = 120, keep_data = TRUE)
  rm(table)
  tuned <- tune_settings(fit)
  expect_identical(c(tuned$mtry, tuned$ntree), c(15L, 120L))
  expect_lt(tuned$oob_error, fit$oob_error / 5)
  expect_identical(variable_importance(tuned)$variable[1L], "X1")
})

test_that("calibration lowers the held-out log loss, and changes no class", {
  table <- mixed_table(1, 1500L, 3L)
  table$y <- factor(cut(table$smooth + table$tied / 3, c(-Inf, 0.5, 1.5, Inf), 1:3), 1:4)
  fit <- withr::with_seed(1, random_forest(y ~ ., table[1:500, ], ntree = 100, mtry = 1))
  tuned <- tune_settings(fit, mtry = 1)
  new <- table[-(1:500), ]
  expect_identical(tuned$trees, fit$trees)
  expect_identical(predict(tuned, new), predict(fit, new))
  expect_lt(assess(tuned, new)$log_loss, 0.7 * assess(fit, new)$log_loss)
  by_hand <- function(shares) {
    powers <- (shares[, 1:3] + tuned$calibration$floor)^tuned$calibration$power
    cbind(proportions(powers, 1L), "4" = 0)
  }
  expect_equal(predict(tuned, new, "prob"), by_hand(predict(fit, new, "prob")))
  expect_equal(predict(tuned, type = "prob"), by_hand(predict(fit, type = "prob")))
  expect_equal(predict(add_trees(tuned, 5), type = "prob"),
               by_hand(predict(add_trees(fit, 5), type = "prob")))
  expect_equal(c(shap_values(tuned, new[1:2, ])[[2L]]), c(shap_values(fit, new[1:2, ])[[2L]]))
  expect_equal(variable_importance(tuned), variable_importance(fit))
  expect_null(tune_settings(fit, mtry = 1, calibrate = FALSE)$calibration)
  expect_sql_predicts(tune_settings(update(fit, ntree = 5), mtry = 1), new[1:50, ])
})

test_that("a tuned model is tuned again in each fold", {
  counting <- function(x) {
    options(coppice.test_calls = getOption("coppice.test_calls") + 1)
    x$rmse
  }
  withr::local_options(coppice.test_calls = 0)
  tuned <- tune_settings(cart(ozone ~ ., ozone), maxdepth = 1:2, measure = counting)
  once <- getOption("coppice.test_calls")
  cross_validate(tuned, folds = 3)
  expect_identical(getOption("coppice.test_calls"), 4 * once)
})

test_that("survival models are tuned by either figure", {
  table <- survival_table()
  fit <- withr::with_seed(1, random_forest(survival_formula, table, ntree = 30))
  tuned <- tune_settings(fit, nodesize = c(10, 300), measure = "brier")
  expect_identical(tuned$tuning$is_best, c(TRUE, FALSE))
  expect_equal(tuned$tuning$brier[1L], assess(tuned)$brier)
  expect_equal(max(tune_settings(fit)$tuning$concordance), assess(tune_settings(fit))$concordance)
})

test_that("tuning on a future plan gives the same model", {
  skip_if_not_installed("future")
  before <- future::plan("sequential")
  withr::defer(future::plan(before))
  for (fit in list(random_forest(Species ~ ., iris, ntree = 20), c45(Species ~ ., iris))) {
    tuned <- lapply(c(FALSE, TRUE), function(distribute) {
      withr::with_seed(1, tune_settings(fit, distribute = distribute))
    })
    expect_identical(tuned[[2L]]$tuning, tuned[[1L]]$tuning)
  }
})

test_that("values that cannot be tried are refused by name", {
  fit <- cart(ozone ~ ., ozone)
  expect_error(tune_settings(fit, ozone), "Give a table as `data =`")
  expect_error(tune_settings(fit, max_depth = 1:2), "max_depth")
  expect_error(tune_settings(fit, maxdepth = -1), "`maxdepth` must")
  expect_error(tune_settings(fit, weights = 1:2), "no setting to try")
  expect_error(tune_settings(fit, cp = 1:200, minsplit = 1:200), "40,000 combinations")
  expect_error(tune_settings(fit, measure = "auc"), "`measure` must be one of")
  expect_error(tune_settings(fit, data = ozone[-1L, ]), "not what the model was fitted on")
})

test_that("the call of a tuned model fits that model", {
  tree <- tune_settings(cart(mpg ~ ., mtcars, minsplit = 20), minbucket = 1:2)
  expect_identical(update(tree)$frame, tree$frame)
  forest <- tune_settings(random_forest(mpg ~ ., mtcars, minsplit = 20, ntree = 5), nodesize = 2:3)
  expect_identical(update(forest)$control$nodesize, forest$control$nodesize)
  held_out <- ozone[81:111, ]
  boosted <- boosted_trees(ozone ~ ., ozone[1:80, ], ntree = 500, validation = held_out)
  tuned <- tune_settings(boosted, maxnodes = c(2, 4), folds = 2)
  expect_lt(boosted$ntree, 500L)
  expect_equal(predict(update(tuned), held_out), predict(tuned, held_out))
  expect_error(tune_settings(forest, method = "poisson"), "no setting to try")
})
