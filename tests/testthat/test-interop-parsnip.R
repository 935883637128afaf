withr::local_envvar(TZ = "UTC") # or loading asks the system, which may warn
skip_if_not_installed("parsnip")
withr::local_seed(1) # tune 2.0 fails if no random number has been drawn yet

engines <- list(
  list(spec = parsnip::decision_tree(tree_depth = 3, min_n = 6,
                                     cost_complexity = 0.001),
       own = function(...) cart(..., maxdepth = 3, minsplit = 6, cp = 0.001)),
  list(spec = parsnip::rand_forest(mtry = 2, trees = 20, min_n = 9),
       own = function(...) random_forest(..., mtry = 2, ntree = 20, nodesize = 9)),
  list(spec = parsnip::mars(num_terms = 5, prod_degree = 2, prune_method = "none"),
       own = function(...) mars_splines(..., nprune = 5, degree = 2, pmethod = "none")),
  list(spec = parsnip::boost_tree(mtry = 2, trees = 20, min_n = 9, tree_depth = 2,
                                  learn_rate = 0.2, sample_size = 0.7),
       own = function(...) {
         boosted_trees(..., mtry = 2, ntree = 20, minbucket = 9, maxdepth = 2,
                       learning_rate = 0.2, subsample = 0.7)
       }),
  list(spec = parsnip::decision_tree(tree_depth = 2, min_n = 60), engine = "coppice_inference",
       own = function(formula, data, w) {
         inference_tree(formula, data, w / sum(w), maxdepth = 2, minsplit = 60)
       }),
  list(spec = parsnip::decision_tree(tree_depth = 1, min_n = 1, cost_complexity = 0.01),
       engine = "coppice_optimal",
       own = function(...) optimal_tree(..., maxdepth = 1, minbucket = 1, cp = 0.01))
)

in_mode <- function(spec, mode, engine = "coppice", ...) {
  parsnip::set_mode(parsnip::set_engine(spec, engine, ...), mode)
}

seeded_fit <- function(...) withr::with_seed(1, parsnip::fit(...))

test_that("each engine is our own fit, with weights, factors and gaps", {
  w <- rep(c(1, 5), 150L)
  for (engine in engines) {
    for (mode in c("regression", "classification")) {
      table <- awkward_table(1L, if (mode == "regression") "number" else "classes")
      table <- table[c("score", "label", "grade", "y")]
      if (is.factor(table$y)) levels(table$y) <- c("low", "mid", "high")
      spec <- in_mode(engine$spec, mode, engine$engine %||% "coppice")
      fit <- withr::with_seed(1, parsnip::fit(
        spec, y ~ ., table, case_weights = parsnip::importance_weights(w)
      ))
      own <- withr::with_seed(1, engine$own(y ~ ., table, w))
      if (mode == "regression") {
        expect_equal(predict(fit, table)$.pred, scores(own, table))
      } else {
        prob <- predict(fit, table, type = "prob")
        expect_named(prob, paste0(".pred_", levels(table$y)))
        expect_equal(as.matrix(prob), scores(own, table), ignore_attr = TRUE)
        expect_equal(predict(fit, table)$.pred_class,
                     unname(predict(own, table, type = "class")))
      }
      expect_identical(nrow(predict(fit, table[1L, ])), 1L)
    }
  }
})

test_that("fit_xy() and the engine's own arguments work", {
  spec <- parsnip::set_engine(parsnip::decision_tree("classification"),
                              "coppice", maxleaves = 2)
  fit <- parsnip::fit_xy(spec, iris[1:4], iris$Species)
  expect_identical(sum(tree_nodes(fit$fit)$is_leaf), 2L)
})

test_that("tune_grid() gives the figures of the rpart engine", {
  skip_if_not_installed("tune")
  table <- cbind(ozone, w = parsnip::importance_weights(rep(1:3, 37L)))
  folds <- withr::with_seed(1, rsample::vfold_cv(table, 2L))
  figures <- function(engine) {
    spec <- parsnip::decision_tree("regression", engine, tree_depth = tune::tune())
    flow <- workflows::add_case_weights(workflows::workflow(ozone ~ ., spec), w)
    tuned <- tune::tune_grid(flow, folds, grid = data.frame(tree_depth = 1:2))
    tune::collect_metrics(tuned)$mean
  }
  expect_length(unique(ours <- figures("coppice")), 4L)
  expect_equal(ours, figures("rpart"))
})

test_that("tune can choose the values to try", {
  skip_if_not_installed("tune")
  spec <- parsnip::mars("regression", "coppice", num_terms = tune::tune(),
                        prune_method = tune::tune())
  folds <- withr::with_seed(1, rsample::vfold_cv(ozone, 2L))
  tuned <- withr::with_seed(1, tune::tune_grid(spec, ozone ~ ., folds, grid = 3))
  figures <- tune::collect_metrics(tuned)
  expect_setequal(figures$prune_method, c("backward", "cv", "none"))
  expect_true(all(figures$n == 2L))
})

test_that("frequency weights are counts, and a column called weights is a predictor", {
  table <- transform(ozone, weights = wind, wind = NULL)
  n <- rep(1:3, 37L)
  fit <- parsnip::fit(parsnip::decision_tree("regression", "coppice"), ozone ~ ., table,
                      case_weights = parsnip::frequency_weights(n))
  expect_equal(nobs(fit$fit), sum(n))
  expect_equal(predict(fit, table)$.pred, scores(cart(ozone ~ ., table[rep(1:111, n), ]), table))
})

test_that("too large an mtry is lowered, and an argument without a counterpart is refused", {
  for (model in list(parsnip::rand_forest, parsnip::boost_tree)) {
    spec <- model("regression", "coppice", mtry = 9, trees = 3)
    expect_warning(fit <- parsnip::fit(spec, ozone ~ ., ozone), "3 predictors")
    expect_identical(fit$fit$origin$settings$mtry, 3L)
  }
  expect_error(parsnip::fit(parsnip::boost_tree("regression", "coppice", stop_iter = 5),
                            ozone ~ ., ozone), "`stop_iter` has no counterpart")
  expect_error(parsnip_fit(ozone ~ ., ozone, fitter = "c45"), "`fitter`")
  expect_error(parsnip_fit(ozone ~ ., ozone), "`fitter`")
  expect_equal(coef(parsnip_mars(ozone ~ ., ozone, degree = 2)),
               coef(mars_splines(ozone ~ ., ozone, degree = 2)))
})

test_that("a forest gives its intervals and quantiles", {
  fit <- seeded_fit(parsnip::rand_forest("regression", "coppice", trees = 50), ozone ~ ., ozone)
  own <- withr::with_seed(1, random_forest(ozone ~ ., ozone, ntree = 50))
  days <- ozone[1:4, ]
  bounds <- predict(fit, days, type = "pred_int", level = 0.8)
  expect_named(bounds, c(".pred_lower", ".pred_upper"))
  expect_equal(as.matrix(bounds), predict(own, days, type = "interval", level = 0.8)[, -1L],
               ignore_attr = TRUE)
  bounds <- predict(fit, days, type = "conf_int", level = 0.9, std_error = TRUE)
  expect_equal(bounds$.std_error, predict(own, days, type = "se"))
  expect_equal(bounds$.pred_upper, predict(own, days) + 1.644854 * bounds$.std_error,
               tolerance = 1e-6)
  expect_equal(rowMeans(bounds[1:2]), predict(own, days))
  found <- predict(fit, days, type = "quantile", quantile_levels = c(0.2, 0.7))
  expect_equal(as.matrix(found$.pred_quantile),
               predict(own, days, type = "quantile", quantiles = c(0.2, 0.7)), ignore_attr = TRUE)
})

test_that("several responses get a column each", {
  fit <- parsnip::fit(parsnip::rand_forest("regression", "coppice", trees = 9),
                      cbind(mpg, qsec) ~ ., mtcars)
  expect_equal(predict(fit, mtcars)$.pred_qsec, unname(predict(fit$fit, mtcars)[, "qsec"]))
})

test_that("both ensembles do quantile regression", {
  for (levels in list(0.3, c(0.1, 0.9))) {
    quantiles <- function(spec) {
      spec <- parsnip::set_mode(spec, "quantile regression", quantile_levels = levels)
      as.matrix(predict(seeded_fit(spec, ozone ~ ., ozone), ozone)$.pred_quantile)
    }
    boosted <- boosted_trees(ozone ~ ., ozone, ntree = 20, quantiles = levels)
    expect_equal(quantiles(parsnip::boost_tree(engine = "coppice", trees = 20)),
                 as.matrix(predict(boosted, ozone)), ignore_attr = TRUE)
    forest <- withr::with_seed(1, random_forest(ozone ~ ., ozone, ntree = 20))
    expect_equal(quantiles(parsnip::rand_forest(engine = "coppice", trees = 20)),
                 predict(forest, ozone, type = "quantile", quantiles = levels), ignore_attr = TRUE)
  }
})

# The rows that multi_predict() gives for one number of trees, as predict() would lay them out.
after_rounds <- function(found, trees) {
  lines <- do.call(rbind, found$.pred)
  as.data.frame(lines[lines$trees == trees, -1L])
}

test_that("multi_predict() gives what shorter runs would", {
  cases <- list(list("regression", "numeric", ozone ~ ., ozone),
                list("classification", "class", Species ~ ., iris),
                list("classification", "prob", Species ~ ., iris))
  for (case in cases) {
    fit <- function(trees) {
      parsnip::fit(parsnip::boost_tree(case[[1L]], "coppice", trees = !!trees), case[[3L]],
                   case[[4L]])
    }
    found <- parsnip::multi_predict(fit(20), case[[4L]], type = case[[2L]], trees = c(20, 1))
    expect_identical(nrow(found), nrow(case[[4L]]))
    expect_equal(found$.pred[[2L]]$trees, c(1, 20))
    for (trees in c(1, 20)) {
      expect_equal(after_rounds(found, trees),
                   as.data.frame(predict(fit(trees), case[[4L]], type = case[[2L]])))
    }
  }
  expect_identical(parsnip::multi_predict_args(fit(2)), "trees")
  expect_error(parsnip::multi_predict(fit(2), iris, trees = 3), "`trees`")
})

test_that("tune gets from one boosted fit the figures of separate ones", {
  skip_if_not_installed("tune")
  folds <- withr::with_seed(1, rsample::vfold_cv(ozone, 2L))
  spec <- in_mode(parsnip::boost_tree(trees = tune::tune()), "regression", l2 = tune::tune())
  tuned <- tune::tune_grid(spec, ozone ~ ., folds, grid = expand.grid(trees = c(3, 30), l2 = 50))
  figures <- subset(tune::collect_metrics(tuned), .metric == "rmse")
  expect_equal(figures$mean[order(figures$trees)], vapply(c(3, 30), function(ntree) {
    mean(vapply(folds$splits, function(split) {
      fit <- boosted_trees(ozone ~ ., rsample::analysis(split), ntree = ntree, l2 = 50)
      assess(fit, rsample::assessment(split))$rmse
    }, 0))
  }, 0))
})

test_that("every setting with a dials parameter can be fitted at both ends of its range", {
  skip_if_not_installed("tune")
  for (entry in parsnip_engines()) {
    is_main <- names(entry$dials) %in% names(entry$arguments)
    spec_of <- function(values) {
      spec <- do.call(getExportedValue("parsnip", entry$model), values[is_main])
      if ("trees" %in% names(spec$args)) spec <- parsnip::set_args(spec, trees = 3)
      do.call(in_mode, c(list(spec, "regression", entry$engine), values[!is_main]))
    }
    set <- parsnip::extract_parameter_set_dials(spec_of(lapply(entry$dials, \(x) tune::tune())))
    expect_setequal(set$id, names(entry$dials))
    ends <- stats::setNames(lapply(set$object, dials::value_seq, 2L), set$id)[names(entry$dials)]
    for (end in 1:2) {
      values <- lapply(ends, `[`, end)
      expect_no_warning(fit <- parsnip::fit(spec_of(values), ozone ~ ., ozone))
      expect_equal(as.list(fit$fit$call)[names(values)[!is_main]], values[!is_main])
    }
  }
})

test_that("a workflow's model knows the name of its response", {
  skip_if_not_installed("tune")
  for (engine in engines) {
    spec <- in_mode(engine$spec, "regression", engine$engine %||% "coppice")
    fit <- parsnip::extract_fit_engine(seeded_fit(workflows::workflow(ozone ~ ., spec), ozone))
    expect_identical(formula(fit)[[2L]], quote(ozone))
    expect_no_match(paste(printed(fit), printed(summary(fit))), "..y", fixed = TRUE)
    # So the user's own table is recognised as the training rows.
    expect_identical(judged_rows(fit, ozone, globalenv())$relation, "training")
  }
  spec <- parsnip::decision_tree("regression", "coppice")
  fit <- parsnip::fit(workflows::workflow(log(ozone) ~ ., spec), ozone)
  expect_match(printed(tree_rules(parsnip::extract_fit_engine(fit))), "log(ozone)", fixed = TRUE)
  expect_identical(formula(parsnip::fit_xy(spec, data.frame(y = 1:30), 30:1 / 2)$fit)[[2L]],
                   quote(y.1))
  y_var <- "wrong"
  expect_identical(formula(parsnip::fit(spec, ozone ~ ., ozone)$fit)[[2L]], quote(ozone))
})

patients <- with(survival::veteran, data.frame(followed = survival::Surv(time, status), karno, age,
                                               celltype))

test_that("censored regression gives our curves, and the area under them", {
  skip_if_not_installed("prodlim")
  times <- c(200, 100 / 3)
  for (engine in engines[c(1L, 2L, 4L, 5L)]) {
    spec <- in_mode(engine$spec, "censored regression", engine$engine %||% "coppice")
    fit <- seeded_fit(spec, followed ~ ., patients)
    own <- withr::with_seed(1, engine$own(followed ~ ., patients, rep(1, 137L)))
    found <- predict(fit, patients[1:3, ], type = "survival", eval_time = times)$.pred
    expect_identical(found[[3L]]$.eval_time, times)
    expect_equal(t(sapply(found, `[[`, ".pred_survival")),
                 predict(own, patients[1:3, ], type = "survival", times = times),
                 ignore_attr = TRUE)
    # The times are whole days, so the area is a sum over the days before the last death.
    daily <- predict(own, patients[1:3, ], type = "survival", times = 0:998)
    expect_equal(predict(fit, patients[1:3, ])$.pred_time, unname(rowSums(daily)))
  }
})

test_that("a boosted Cox model has a linear predictor, and curves after any round", {
  skip_if_not_installed("prodlim")
  fit <- function(trees) {
    parsnip::fit(parsnip::boost_tree("censored regression", "coppice", trees = !!trees),
                 followed ~ ., patients, case_weights = parsnip::frequency_weights(1:137 %% 3))
  }
  long <- fit(20)
  risk <- predict(long$fit, patients)
  expect_equal(predict(long, patients, type = "linear_pred")$.pred_linear_pred, -log(risk))
  expect_equal(predict(long, patients, type = "linear_pred", increasing = FALSE)[[1L]], log(risk))
  found <- parsnip::multi_predict(long, patients, type = "survival", trees = c(4, 20),
                                  eval_time = c(50, 200))
  short <- predict(fit(4), patients, type = "survival", eval_time = c(50, 200))
  expect_equal(after_rounds(found, 4), as.data.frame(do.call(rbind, short$.pred)))
})

test_that("tune scores censored regression in a workflow", {
  skip_if_not_installed("tune")
  skip_if_not_installed("censored")
  spec <- parsnip::boost_tree("censored regression", "coppice", trees = tune::tune())
  folds <- withr::with_seed(1, rsample::vfold_cv(patients, 2L))
  tuned <- tune::tune_grid(spec, followed ~ ., folds, grid = data.frame(trees = c(1, 10)),
                           eval_time = 100)
  brier <- tune::collect_metrics(tuned)
  expect_lt(brier$mean[brier$trees == 10], brier$mean[brier$trees == 1])
  flow <- workflows::workflow(followed ~ ., parsnip::set_args(spec, trees = 2))
  expect_identical(formula(parsnip::extract_fit_engine(parsnip::fit(flow, patients)))[[2L]],
                   quote(followed))
})

test_that("the engine is registered once, whichever package is loaded first", {
  register_engines()
  expect_identical(sum(parsnip::show_engines("mars")$engine == "coppice"), 2L)
  expect_true(in_new_process(function() {
    loadNamespace("parsnip")
    loadNamespace("coppice")
    "coppice" %in% parsnip::show_engines("rand_forest")$engine
  }))
})
