withr::local_envvar(TZ = "UTC") # or loading asks the system, which may warn
skip_if_not_installed("parsnip")

engines <- list(
  list(spec = parsnip::decision_tree(tree_depth = 3, min_n = 6,
                                     cost_complexity = 0.001),
       own = function(...) cart(..., maxdepth = 3, minsplit = 6, cp = 0.001)),
  list(spec = parsnip::rand_forest(mtry = 2, trees = 20, min_n = 9),
       own = function(...) random_forest(..., mtry = 2, ntree = 20, nodesize = 9)),
  list(spec = parsnip::mars(num_terms = 5, prod_degree = 2, prune_method = "none"),
       own = function(...) mars_splines(..., nprune = 5, degree = 2, pmethod = "none"))
)

test_that("each engine is our own fit, with weights, factors and gaps", {
  w <- rep(c(1, 5), 150L)
  for (engine in engines) {
    for (mode in c("regression", "classification")) {
      table <- awkward_table(1L, if (mode == "regression") "number" else "classes")
      table <- table[c("score", "label", "grade", "y")]
      if (is.factor(table$y)) levels(table$y) <- c("low", "mid", "high")
      spec <- parsnip::set_engine(parsnip::set_mode(engine$spec, mode), "coppice")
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

test_that("the engine is registered once, whichever package is loaded first", {
  register_engines()
  expect_identical(sum(parsnip::show_engines("mars")$engine == "coppice"), 2L)
  expect_true(in_new_process(function() {
    loadNamespace("parsnip")
    loadNamespace("coppice")
    "coppice" %in% parsnip::show_engines("rand_forest")$engine
  }))
})
