skip_on_cran()
skip_if_not_installed("ranger")
skip_if_not_installed("randomForest")

accuracy_tables <- list(
  c("iris", "datasets", "Species"), c("airquality", "datasets", "Ozone"),
  c("quakes", "datasets", "mag"), c("Boston", "MASS", "medv"),
  c("fgl", "MASS", "type"), c("Pima.te", "MASS", "type"),
  c("crabs", "MASS", "sp"), c("Sonar", "mlbench", "Class"),
  c("Vehicle", "mlbench", "Class"), c("Ionosphere", "mlbench", "Class"),
  c("Soybean", "mlbench", "Class"), c("HouseVotes84", "mlbench", "Class"),
  c("Servo", "mlbench", "Class"), c("Vowel", "mlbench", "Class"),
  c("solder", "rpart", "skips")
)

# Each peer's error on half of the rows, after fitting to the other half.
held_out_errors <- function(table, seed) {
  withr::local_seed(seed)
  is_held <- sample(nrow(table)) %% 2L == 0L
  training <- table[!is_held, ]
  if (is.factor(table$y)) training$y <- droplevels(training$y)
  new <- table[is_held, ]
  ours <- random_forest(y ~ ., training, ntree = 100)
  ranger <- ranger::ranger(y ~ ., training, num.trees = 100, mtry = ours$mtry,
                           respect.unordered.factors = "order", num.threads = 1)
  breiman <- randomForest::randomForest(y ~ ., training, ntree = 100)
  predictions <- list(
    ours = predict(ours, new), randomForest = predict(breiman, new),
    ranger = predict(ranger, new, num.threads = 1)$predictions
  )
  vapply(predictions, function(predicted) {
    if (is.factor(new$y)) {
      mean(as.character(predicted) != new$y)
    } else {
      mean((predicted - new$y)^2)
    }
  }, 0)
}

test_that("held-out error is no worse than ranger's or randomForest's", {
  ratios <- vapply(accuracy_tables, function(case) {
    # randomForest takes no missing values.
    table <- stats::na.omit(package_table(case[1L], case[2L]))
    names(table)[names(table) == case[3L]] <- "y"
    errors <- vapply(1:5, held_out_errors, numeric(3L), table = table)
    means <- rowMeans(errors)
    noise <- max(apply(errors, 1L, stats::sd))
    expect_lte(means[["ours"]], min(means[-1L]) + noise, label = case[1L])
    means[["ours"]] / means[-1L]
  }, numeric(2L))
  expect_lt(max(exp(rowMeans(log(ratios)))), 1.02)
})
