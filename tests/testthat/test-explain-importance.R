by_name <- function(importance, column = "importance") {
  stats::setNames(importance[[column]], importance$variable)[
    order(importance$variable)
  ]
}

# Each tree's rise in out-of-bag error, averaged over every possible shuffle.
expected_rises <- function(fit, table, name, weights = 1, among = TRUE) {
  bags <- in_bag_counts(fit)
  weights <- rep_len(weights * among, nrow(table))
  loss <- function(rows, tree) {
    if (!is.factor(rows$y)) {
      return((predict(tree, rows) - rows$y)^2)
    }
    rowSums((predict(tree, rows, "prob") - diag(nlevels(rows$y))[rows$y, ])^2) / 2
  }
  vapply(seq_len(fit$ntree), function(i) {
    out <- which(bags[, i] == 0L)
    tree <- forest_tree(fit, i)
    pairs <- expand.grid(row = out, donor = out)
    shuffled <- table[pairs$row, ]
    shuffled[[name]] <- table[[name]][pairs$donor]
    stats::weighted.mean(loss(shuffled, tree), weights[pairs$row]) -
      stats::weighted.mean(loss(table[out, ], tree), weights[out])
  }, 0)
}

test_that("out-of-bag importance is what every shuffle gives on average", {
  table <- table_to_explain(150L)
  weights <- ifelse(table$y > 4, 5, 1)
  fit <- small_forest(table, ntree = 60L, weights = weights)
  found <- variable_importance(fit)
  expect_identical(found$importance, sort(found$importance, TRUE))
  for (name in c("a", "g", "noise")) {
    rises <- expected_rises(fit, table, name, weights)
    error <- by_name(found, "std_error")[[name]]
    expect_lt(abs(by_name(found)[[name]] - mean(rises)), 2.5 * error)
    expect_gt(error, 0.8 * stats::sd(rises) / sqrt(60))
  }
})

test_that("each class has the importance among its own rows", {
  table <- table_to_explain(150L, 3L)
  levels(table$y) <- c(levels(table$y), "unused")
  fit <- small_forest(table, ntree = 60L)
  found <- variable_importance(fit, by_class = TRUE)
  expect_named(found, c("class", "variable", "importance", "std_error"))
  for (class in c("A", "B")) {
    own <- found[found$class == class & found$variable == "a", ]
    rises <- expected_rises(fit, table, "a", among = table$y == class)
    expect_lt(abs(own$importance - mean(rises)), 2.5 * own$std_error)
  }
  expect_true(all(is.na(found$importance[found$class == "unused"])))
})

test_that("a predictor matters though it never makes a rare class the likeliest", {
  withr::local_seed(1)
  table <- data.frame(x = stats::runif(600L), noise = stats::runif(600L))
  table$y <- factor(stats::runif(600L) < ifelse(table$x > 0.7, 0.3, 0.01))
  fit <- random_forest(y ~ ., table, ntree = 30, mtry = 2, minbucket = 60)
  found <- variable_importance(fit)
  expect_gt(found$importance[found$variable == "x"], 0.02)
  expect_equal(by_name(found)[["x"]], mean(expected_rises(fit, table, "x")), tolerance = 0.1)
})

test_that("rows without weight lend their values to no shuffle", {
  table <- table_to_explain(150L)
  weights <- rep(0:1, 75L)
  wild <- table
  wild$a[weights == 0] <- 100
  out_of_bag <- function(data) variable_importance(small_forest(data, weights = weights))
  expect_equal(out_of_bag(wild), out_of_bag(table))

  tree <- cart(y ~ ., table_to_explain(seed = 2L), xval = 0)
  expect_equal(withr::with_seed(1, variable_importance(tree, wild, weights = weights)),
               withr::with_seed(1, variable_importance(tree, table[weights > 0, ])))
})

test_that("importance agrees with randomForest's and ranger's", {
  skip_if_not_installed("randomForest")
  skip_if_not_installed("ranger")
  withr::local_seed(1)
  for (classes in c(0L, 3L)) {
    table <- table_to_explain(300L, classes, missing = 0)[-3L]
    fit <- random_forest(y ~ ., table, ntree = 600, mtry = 2, nodesize = if (is.factor(table$y)) 1)
    ours <- variable_importance(fit)
    names <- sort(ours$variable)
    peer <- randomForest::randomForest(y ~ ., table, ntree = 600, mtry = 2,
                                       importance = TRUE)
    expect_equal(by_name(ours), tolerance = 0.08,
                 randomForest::importance(peer, 1, scale = FALSE)[names, 1L])
    errors <- as.matrix(peer$importanceSD)
    expect_equal(by_name(ours, "std_error") / errors[names, ncol(errors)],
                 rep(1, 4L), ignore_attr = TRUE, tolerance = 0.15)
    expect_equal(by_name(variable_importance(fit, type = "impurity")),
                 randomForest::importance(peer, 2)[names, 1L], tolerance = 0.05)
    peer <- ranger::ranger(y ~ ., table, mtry = 2, importance = "permutation",
                           num.threads = 1)
    expect_equal(by_name(ours), peer$variable.importance[names],
                 tolerance = 0.08)
  }
})

test_that("out-of-bag importance depends on neither threads nor R's seed", {
  table <- table_to_explain(classes = 3L)
  fit <- small_forest(table, ntree = 50L)
  expect_identical(variable_importance(fit, table, threads = 2),
                   variable_importance(fit, threads = 1))
  expect_identical(variable_importance(fit, type = "impurity", threads = 2),
                   variable_importance(fit, type = "impurity", threads = 1))
})

test_that("an unsupervised forest finds the columns that go together", {
  table <- table_to_explain(missing = 0)[1:5]
  fit <- withr::with_seed(1, random_forest(~ ., table, ntree = 100))
  expect_setequal(variable_importance(fit)$variable[1:2], c("a", "twin"))
  expect_error(variable_importance(fit, table[1:9, ]), "not what the model")
})

test_that("on new data, any model is shuffled as plain R would", {
  numbers <- table_to_explain()
  classes <- table_to_explain(classes = 2L)
  fits <- list(small_forest(numbers), mars_splines(y ~ ., numbers),
               m5(y ~ ., numbers), adtree(y ~ ., classes),
               small_forest(classes))
  for (fit in fits) {
    new <- table_to_explain(80L, length(fit$schema$classes), seed = 5L)
    loss <- function(rows) {
      if (is.factor(new$y)) (scores(fit, rows)[, 2L] - (new$y == "B"))^2 else
        (predict(fit, rows) - new$y)^2
    }
    rises <- withr::with_seed(1, sapply(names(new)[1:5], function(name) {
      rowMeans(replicate(2L, loss(replace(new, name, sample(new[[name]])))))
    })) - loss(new)
    rises <- rises[, sort(colnames(rises))]
    found <- withr::with_seed(1, variable_importance(fit, new, repeats = 2))
    expect_equal(by_name(found), colMeans(rises))
    expect_equal(by_name(found, "std_error"),
                 apply(rises, 2L, stats::sd) / sqrt(80))
    expect_match(printed(found), "on new data")
  }
  found <- withr::with_seed(1, variable_importance(fit, new, repeats = 2,
                                                   by_class = TRUE))
  expect_equal(by_name(found[found$class == "B", ]),
               colMeans(rises[new$y == "B", ]))
})

test_that("repeats that are predicted in one call give the mean of single shuffles", {
  fit <- cart(Species ~ Petal.Length, iris[c(TRUE, FALSE), ])
  importance <- function(repeats) {
    variable_importance(fit, iris[c(FALSE, TRUE), ], repeats = repeats)$importance
  }
  singly <- withr::with_seed(1, replicate(3L, importance(1L)))
  expect_gt(stats::sd(singly), 0)
  expect_equal(withr::with_seed(1, importance(3L)), mean(singly))
})

test_that("single trees and MARS also have an importance of their own", {
  fit <- cart(ozone ~ ., ozone)
  expect_equal(by_name(variable_importance(fit, type = "impurity")),
               fit$variable.importance[sort(names(ozone)[-1L])])
  fit <- mars_splines(mpg ~ ., mtcars)
  found <- by_name(variable_importance(fit, type = "terms"))
  expect_equal(found[names(fit$variable.importance)], fit$variable.importance)
  expect_equal(sum(found), sum(fit$variable.importance))

  fit <- stump(mpg ~ wt + qsec, mtcars)
  expect_equal(by_name(variable_importance(fit, type = "impurity")), c(
    qsec = 0, wt = 31 * stats::var(mtcars$mpg) - sum(residuals(fit)^2)
  ))
  # The tree is pure, so it removes all of the root's Gini impurity.
  fit <- id3(stats::reformulate(".", names(weather)[5L]), weather)
  expect_equal(sum(variable_importance(fit, type = "impurity")$importance), 2 * 9 * 5 / 14)
})

test_that("weights say both how much a row counts and how often it lends its value", {
  table <- data.frame(x = rep(0:1, 1000L), w = rep(c(9, 1), 1000L))
  table$y <- 2 * table$x
  found <- withr::with_seed(1, variable_importance(cart(y ~ x, table[1:100, ]), table, weights = w))
  expect_equal(found$importance, 4 * 2 * 0.9 * 0.1, tolerance = 0.05)
})

test_each_model("noise with many levels does not win the default importance", \(model, response) {
  withr::local_seed(1)
  data <- data.frame(town = factor(sample(40L, 300L, TRUE)), x = stats::runif(300L))
  data$y <- contract_response(2 * (data$x + stats::rnorm(300L, sd = 0.25) > 0.5), response)
  found <- variable_importance(model$fit(y ~ ., data))
  expect_identical(found$variable[1L], "x")
})

test_that("any figure can measure importance", {
  withr::local_seed(1)
  for (fit in list(cart(Species ~ ., iris), random_forest(Species ~ ., iris, ntree = 20))) {
    found <- variable_importance(fit, measure = "auc")
    expect_match(printed(found), "Fall in AUC (out of bag|on held-out folds)")
    expect_match(found$variable[1L], "Petal")
  }
  expect_error(variable_importance(forest_tree(fit, 1)), "one tree of many.*another `type`")
})

test_that("conflicting arguments are refused", {
  fit <- small_forest(table_to_explain())
  expect_error(variable_importance(fit, by_class = TRUE), "model of classes")
  expect_error(variable_importance(fit, repeats = 3), "out-of-bag rows")
  expect_error(variable_importance(fit, table_to_explain(), "impurity"), "not used")
  expect_error(variable_importance(fit, type = "terms"), "must be one of")
  expect_error(variable_importance(fit, newdata = 1), "not an argument")
  seen <- small_forest(table_to_explain(), replace = FALSE, sampsize = 200)
  expect_error(variable_importance(seen), "ever out of bag")
})

test_that("the plot names the leading predictors, and what it leaves out", {
  found <- variable_importance(small_forest(table_to_explain()))
  text <- drawn(plot(found, most = 2))$text
  expect_identical(intersect(text, found$variable), found$variable[1:2])
  expect_true("The first 2 of 5" %in% text)
  fit <- small_forest(table_to_explain(classes = 3L))
  text <- drawn(plot(variable_importance(fit, by_class = TRUE)))$text
  expect_true(all(c("A", "B", "C", "noise") %in% text))
})
