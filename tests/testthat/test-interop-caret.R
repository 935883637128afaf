withr::local_envvar(TZ = "UTC") # or loading asks the system, which may warn
skip_if_not_installed("caret")

folds <- withr::with_seed(1, caret::createFolds(1:111, 3L, returnTrain = TRUE))
train <- function(x, y, method, ..., probs = FALSE) {
  control <- caret::trainControl("cv", index = folds, classProbs = probs)
  withr::with_seed(1, caret::train(x, y, method, ..., trControl = control))
}

test_that("tuning a tree gives the figures of caret's rpart", {
  x <- ozone[names(ozone) != "ozone"]
  grid <- data.frame(cp = c(0.001, 0.05, 0.2))
  w <- rep(1:3, 37L)
  ours <- train(x, ozone$ozone, caret_model("cart"), weights = w,
                tuneGrid = grid)
  peer <- train(x, ozone$ozone, "rpart", weights = w, tuneGrid = grid)
  expect_equal(ours$results, peer$results)
  expect_equal(predict(ours, x), unname(predict(peer, x)))
})

test_that("both models tune on their own grids, with factors and gaps", {
  x <- awkward_table(1L, "number", 111L)[1:5]
  y <- factor(ifelse(awkward_table(1L, "number", 111L)$y > 0, "up", "down"))
  tree <- train(x, y, caret_model("cart"), minsplit = 4, probs = TRUE)
  forest <- train(x, y, caret_model("random_forest"), ntree = 30, probs = TRUE)
  expect_equal(forest$results$mtry, c(1, 2, 5))
  expect_identical(forest$finalModel$ntree, 30L)
  for (tuned in list(tree, forest)) {
    expect_identical(nrow(tuned$results), 3L)
    expect_setequal(rownames(caret::varImp(tuned)$importance), names(x))
    expect_gt(max(tuned$results$Accuracy), 0.6)
    expect_equal(as.matrix(predict(tuned, x, type = "prob")),
                 predict(tuned$finalModel, x, type = "prob"),
                 ignore_attr = TRUE)
  }
})

test_that("a tree takes a control list, as caret's rpart does", {
  x <- ozone[names(ozone) != "ozone"]
  grid <- data.frame(cp = c(0.001, 0.1))
  peer <- train(x, ozone$ozone, "rpart", tuneGrid = grid,
                control = rpart::rpart.control(minsplit = 6, maxdepth = 4))
  for (control in list(cart_control, rpart::rpart.control, list)) {
    ours <- train(x, ozone$ozone, caret_model("cart"), tuneGrid = grid,
                  control = control(minsplit = 6, maxdepth = 4))
    expect_equal(ours$results, peer$results)
  }
})

test_that("one boosted fit gives the figures of every shorter one", {
  x <- ozone[names(ozone) != "ozone"]
  grid <- expand.grid(ntree = c(4, 30, 12), maxnodes = c(2, 5), learning_rate = 0.2, minbucket = 3)
  expect_identical(caret_model("boosted_trees")$loop(grid)$loop$ntree, c(30, 30))
  results <- train(x, ozone$ozone, caret_model("boosted_trees"), tuneGrid = grid, l2 = 9)$results
  expect_identical(nrow(results), 6L)
  expect_equal(results$RMSE, mapply(function(ntree, maxnodes) {
    mean(vapply(folds, function(rows) {
      fit <- boosted_trees(ozone ~ ., ozone[rows, ], ntree = ntree, maxnodes = maxnodes,
                           learning_rate = 0.2, minbucket = 3, l2 = 9)
      assess(fit, ozone[-rows, ])$rmse
    }, 0))
  }, results$ntree, results$maxnodes))
})

test_that("boosting and the newer trees tune on their own grids, with whole weights", {
  flowers <- iris[c(1:37, 51:87, 101:137), ]
  sizes <- c(boosted_trees = 4L, inference_tree = 2L, optimal_tree = 2L)
  for (name in names(sizes)) {
    tuned <- train(flowers[1:4], flowers$Species, caret_model(name), weights = rep(1:3, 37L),
                   tuneLength = 2L, probs = TRUE)
    expect_identical(nrow(tuned$results), sizes[[name]])
    expect_gt(max(tuned$results$Accuracy), 0.85)
    expect_identical(tuned$finalModel$origin$name, name)
    expect_equal(tuned$finalModel$origin$settings[names(tuned$bestTune)], as.list(tuned$bestTune))
    expect_match(rownames(caret::varImp(tuned)$importance)[1L], "Petal")
    random <- caret_model(name)$grid(flowers[1:4], flowers$Species, 2L, "random")
    expect_identical(dim(random), c(2L, ncol(tuned$bestTune)))
  }
})

test_that("a forest is tuned out of bag", {
  out_of_bag <- function(x, y) {
    control <- caret::trainControl("oob", seeds = list(c(7L, 7L), 7L))
    tuned <- caret::train(x, y, caret_model("random_forest"), trControl = control, ntree = 30,
                          tuneGrid = data.frame(mtry = c(1, 3)))
    own <- withr::with_seed(7, assess(random_forest(x, y, ntree = 30, mtry = 3)))
    list(caret = tuned$results[tuned$results$mtry == 3, ], own = own)
  }
  found <- out_of_bag(mtcars[-1L], mtcars$mpg)
  expect_equal(c(found$caret$RMSE, found$caret$MAE), c(found$own$rmse, found$own$mae))
  found <- out_of_bag(iris[1:4], iris$Species)
  expect_equal(c(found$caret$Accuracy, found$caret$Kappa), c(found$own$accuracy, found$own$kappa))
})

test_that("a grid never repeats a value", {
  for (n in 1:12) {
    for (search in c("grid", "random")) {
      mtry <- caret_model("random_forest")$grid(mtcars[-1L], NULL, n, search)$mtry
      expect_length(intersect(mtry, 1:10), min(n, 10L))
    }
  }
  expect_error(caret_model("c45"), "`name`")
})
