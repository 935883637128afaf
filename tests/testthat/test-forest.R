test_that("the defaults are Breiman's", {
  numbers <- random_forest(mpg ~ ., mtcars)
  expect_identical(c(numbers$ntree, numbers$mtry, numbers$control$nodesize),
                   c(500L, 3L, 5L))
  classes <- random_forest(Species ~ ., iris, ntree = 1)
  expect_identical(c(classes$mtry, classes$control$nodesize), c(2L, 1L))
})

test_that("x and y give the formula's forest", {
  grow <- function(...) withr::with_seed(1, random_forest(..., ntree = 20))$trees
  expected <- grow(Species ~ ., iris)
  expect_identical(grow(x = iris[1:4], y = iris$Species), expected)
  expect_identical(grow(as.matrix(iris[1:4]), iris$Species), expected)
  expect_error(grow(Species ~ ., iris, x = iris), "one pair or the other")
})

test_that("out-of-bag results are those of the trees that did not see a row", {
  withr::local_seed(1)
  table <- mixed_table(1, 200L, missing = 0.1)
  weights <- stats::runif(200L)
  fit <- random_forest(y ~ ., table, weights, ntree = 8)
  by_tree <- predict(fit, table, type = "trees")
  expect_equal(predict(fit, table), rowMeans(by_tree))
  by_tree[in_bag_counts(fit) > 0L] <- NA
  errors <- vapply(1:8, function(n_trees) {
    scores <- rowMeans(by_tree[, seq_len(n_trees), drop = FALSE], na.rm = TRUE)
    stats::weighted.mean((table$y - scores)^2, weights, na.rm = TRUE)
  }, 0)
  expect_equal(fit$oob_errors, errors)
  expect_equal(fit$oob_error, errors[8L])
  expect_equal(predict(fit), rowMeans(by_tree, na.rm = TRUE))
  expect_identical(fit$n_never_oob, sum(rowSums(!is.na(by_tree)) == 0L))
  expect_output(print(fit), paste(fit$n_never_oob, "rows were never out of bag"))
})

test_that("classes, probabilities and the confusion matrix agree", {
  fit <- withr::with_seed(1, random_forest(Species ~ ., iris, ntree = 51, mtry = 4))
  votes <- apply(predict(fit, iris, type = "trees"), 1L, function(labels) {
    proportions(table(factor(labels, levels(iris$Species))))
  })
  expect_equal(unname(predict(fit, iris, type = "prob")), unname(t(votes)))
  expect_equal(c(fit$confusion[, 1:3]), c(table(iris$Species, predict(fit))))
  expect_equal(fit$oob_error, mean(predict(fit) != iris$Species))
})

test_that("rows are drawn as asked", {
  withr::local_seed(1)
  rare <- iris[c(1:60, 101:130), ]
  bags <- function(...) {
    in_bag_counts(random_forest(Species ~ ., rare, ntree = 200, ...))
  }
  by_class <- function(counts) c(unique(t(rowsum(counts, rare$Species))))
  expect_equal(mean(bags() == 0L), (1 - 1 / 90)^90, tolerance = 0.03)
  without <- bags(replace = FALSE)
  expect_identical(c(max(without), unique(colSums(without))), c(1, 57))
  expect_identical(unique(colSums(bags(sampsize = 20))), 20)
  expect_identical(by_class(bags(sampsize = c(5, 6, 7))), 5:7)
  expect_identical(by_class(bags(sampsize = "balanced")), rep(10L, 3L))
  expect_identical(by_class(bags(strata = rare$Species)), c(50L, 10L, 30L))
  expect_error(bags(sampsize = c(5, 11, 7), replace = FALSE), "versicolor")
})

test_that("groups keep the out-of-bag error honest", {
  withr::local_seed(1)
  # Each subject is measured ten times, and the predictor says nothing of `y`.
  subject <- gl(80L, 10L)
  table <- data.frame(x = stats::rnorm(80L)[subject], y = stats::rnorm(80L)[subject])
  naive <- random_forest(y ~ x, table, ntree = 50)
  honest <- random_forest(y ~ x, table, ntree = 50, groups = subject)
  expect_lt(naive$oob_error, 0.1 * stats::var(table$y))
  expect_gt(honest$oob_error, 0.9 * stats::var(table$y))
  counts <- in_bag_counts(honest)
  expect_identical(counts, counts[match(subject, subject), ])
})

test_that("class weights shift the predicted classes", {
  withr::local_seed(1)
  draw <- function(n) {
    y <- factor(stats::runif(n) < 0.1)
    data.frame(a = stats::rnorm(n) + (y == TRUE), b = stats::rnorm(n), y)
  }
  training <- draw(1500L)
  new <- draw(3000L)
  recall <- function(...) {
    fit <- random_forest(y ~ ., training, ntree = 100, ...)
    mean(predict(fit, new)[new$y == TRUE] == TRUE)
  }
  expect_lt(recall(), 0.2)
  expect_gt(recall(classwt = c(1, 1)), 0.5)
  expect_gt(recall(sampsize = "balanced"), 0.4)
})

test_that("90% intervals cover about 90%", {
  withr::local_seed(1)
  for (seed in 1:2) {
    table <- mixed_table(seed, 3000L, missing = 0.1 * (seed - 1L))
    table$y <- table$y * seed^table$y
    fit <- random_forest(y ~ ., table[1:1000, ], ntree = 200, keep_data = TRUE)
    new <- table[-(1:1000), ]
    bounds <- predict(fit, new, type = "interval")
    covered <- mean(new$y >= bounds[, "lower"] & new$y <= bounds[, "upper"])
    expect_lt(abs(covered - 0.9), 0.03)
  }
})

test_that("raw quantiles are those of the rows that share a leaf", {
  table <- mixed_table(1, 120L)
  fit <- withr::with_seed(1, random_forest(y ~ ., table[1:100, ], ntree = 7))
  leaves <- predict(fit, table, type = "node")
  levels <- c(0.1013, 0.5017, 0.8021)
  expected <- t(vapply(101:120, function(row) {
    shares <- in_bag_counts(fit) * (leaves[1:100, ] == rep(leaves[row, ], each = 100L))
    weights <- rowMeans(proportions(shares, 2L))[order(table$y[1:100])]
    sort(table$y[1:100])[findInterval(levels, cumsum(weights)) + 1L]
  }, levels))
  found <- predict(fit, table[101:120, ], type = "quantile", quantiles = levels,
                   calibrate = FALSE)
  expect_equal(unname(found), expected)
})

test_that("a tree taken out predicts as it did in the forest", {
  for (n_classes in c(0L, 3L)) {
    table <- mixed_table(2, 400L, n_classes, missing = 0.1, n_levels = 70L)
    fit <- withr::with_seed(1, random_forest(y ~ ., table, ntree = 3))
    tree <- forest_tree(fit, 2)
    expect_equal(as.vector(predict(tree, table)),
                 predict(fit, table, type = "trees")[, 2L])
    expect_equal(unname(predict(tree, table, type = "node")),
                 predict(fit, table, type = "node")[, 2L])
    expect_identical(tree_nodes(tree)$n[1L], 400L)
  }
})

test_that("trees can be added, and forests joined", {
  grow <- function(seed, ntree, rows = iris) {
    withr::with_seed(seed, random_forest(Species ~ ., rows, ntree = ntree,
                                         keep_data = TRUE))
  }
  parts <- c("trees", "oob_errors", "confusion", "ntree")
  expect_equal(add_trees(grow(1, 10), 20)[parts], grow(1, 30)[parts])
  prob <- function(fit) predict(fit, iris, type = "prob")
  joined <- join_forests(grow(1, 10), grow(2, 30))
  expect_equal(prob(joined), (prob(grow(1, 10)) + 3 * prob(grow(2, 30))) / 4)
  expect_identical(joined$oob_times, grow(1, 10)$oob_times + grow(2, 30)$oob_times)
  apart <- join_forests(grow(1, 10), grow(2, 10, iris[-1L, ]))
  expect_identical(apart$oob_error, NA_real_)
  expect_error(predict(apart), "joined from different")
  expect_error(join_forests(joined, random_forest(mpg ~ ., mtcars)), "same")
})

test_that("changed training data is noticed", {
  cars <- mtcars
  fit <- random_forest(mpg ~ ., cars, ntree = 5)
  cars$wt[3L] <- 9
  expect_error(add_trees(fit, 5), "the values in `wt` have changed")
  expect_identical(add_trees(fit, 5, data = mtcars)$ntree, 10L)
})

test_that("tune_mtry() finds that one strong predictor wants a large mtry", {
  withr::local_seed(1)
  table <- data.frame(matrix(stats::runif(3000L), 200L))
  table$y <- 10 * table$X1
  tuned <- tune_mtry(random_forest(y ~ ., table, ntree = 50))
  expect_identical(tuned$mtry, 15L)
  expect_identical(tuned$forest$oob_error, min(tuned$errors$oob_error))
  local_null_device()
  expect_invisible(plot(tuned))
})

test_that("a result that cannot fit is refused with its size", {
  withr::local_options(coppice.max_bytes = 1e5)
  expect_error(random_forest(mpg ~ ., mtcars, ntree = 1e6), "0.004 GB",
               class = "coppice_error_size")
})

test_that("arguments are taken in the forms that scripts give them", {
  trees <- function(...) {
    set.seed(1)
    random_forest(iris[1:4], ..., ntree = 3)$trees
  }
  expect_identical(trees(iris[5], nodesize = 150 / 40, maxnodes = NULL),
                   trees(iris$Species, nodesize = 3))
})

test_that("update() keeps the trees that were added", {
  expect_identical(update(add_trees(random_forest(mpg ~ ., mtcars, ntree = 3), 2))$ntree, 5L)
})
