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

test_that("a grid never repeats a value", {
  for (n in 1:12) {
    for (search in c("grid", "random")) {
      mtry <- caret_model("random_forest")$grid(mtcars[-1L], NULL, n, search)$mtry
      expect_length(intersect(mtry, 1:10), min(n, 10L))
    }
  }
  expect_error(caret_model("c45"), "`name`")
})
