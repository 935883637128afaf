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

test_that("equal class weights find a rare class where leaves would be pure", {
  withr::local_seed(1)
  draw <- function(n) {
    y <- factor(stats::runif(n) < 0.05)
    data.frame(x = stats::rnorm(n) + 1.5 * (y == TRUE), y)
  }
  new <- draw(4000L)
  balanced <- function(...) {
    mean(vapply(1:4, function(i) {
      assess(random_forest(y ~ x, draw(1500L), ntree = 30, ...), new)$balanced_accuracy
    }, 0))
  }
  expect_lt(balanced(), 0.62)
  # No rule can do better than pnorm(0.75), which is 0.77.
  expect_gt(balanced(classwt = c(1, 1)), 0.7)
  nodesize <- function(...) random_forest(..., ntree = 1)$control$nodesize
  expect_identical(nodesize(Species ~ ., iris, classwt = c(1, 1, 1)), 1L)
  expect_identical(nodesize(y ~ x, new, classwt = 1:2, nodesize = 2), 2L)
})

test_that("a forest without a split says why, and the advice works", {
  withr::local_seed(1)
  said <- function(...) paste(utils::capture.output(random_forest(..., ntree = 5)), collapse = " ")
  few <- mtcars[1:5, ]
  expect_match(said(mpg ~ ., few), "No tree has a split. A bag holds 5 rows.*set `nodesize` below")
  expect_no_match(said(mpg ~ ., few, nodesize = 4), "No tree")
  expect_match(said(mpg ~ ., mtcars, minbucket = 16, maxdepth = 0), "`maxdepth`.*`minbucket`")
  expect_match(said(mpg ~ ., mtcars, maxnodes = 1, sampsize = 1), "`maxnodes`.*`sampsize`")
  expect_match(said(mpg ~ 1, mtcars), "no predictor")
  expect_match(said(Species ~ ., iris[1:50, ]), "The response has only one value")
  expect_match(said(mpg ~ name, cbind(mtcars, name = rownames(mtcars))), "merge its levels")
})

test_that("a tree's cuts are short, and divide every training row as the tree does", {
  withr::local_seed(1)
  table <- cbind(iris[1:4], fine = stats::runif(150L))
  fit <- random_forest(Sepal.Width ~ ., table, ntree = 10)
  for (index in 1:10) {
    tree <- forest_tree(fit, index)
    nodes <- tree_nodes(tree)
    expect_match(nodes$condition[-1L], "(th [<>=]+ \\d(\\.\\d\\d?)?|fine [<>=]+ 0\\.\\d{1,10})$")
    reached <- list(rep(TRUE, 150L))
    ends <- integer(150L)
    for (i in seq_len(nrow(nodes))[-1L]) {
      reached[[i]] <- reached[[match(nodes$parent[i], nodes$node)]] &
        eval(str2lang(nodes$condition[i]), table)
      ends[reached[[i]]] <- nodes$node[i]
    }
    expect_equal(ends, unname(predict(tree, table, type = "node")))
  }
  rm(table)
  expect_no_match(grep("Length", tree_nodes(forest_tree(fit, 1))$condition, value = TRUE), "\\d{3}")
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
  expect_true("Tried" %in% drawn(plot(tuned, type = "o", xlab = "Tried", col = "red"))$text)
})

test_that("tune_mtry() chooses by the measure", {
  fit <- withr::with_seed(1, random_forest(CLASS ~ ., hurricanes_sim, ntree = 30))
  tuned <- tune_mtry(fit)
  expect_named(tuned$errors, c("mtry", "oob_error", "brier"))
  expect_equal(min(tuned$errors$brier), assess(tuned$forest)$brier)
  expect_output(print(tuned), "best out-of-bag Brier score")
  by_auc <- tune_mtry(fit, measure = "auc")
  expect_equal(max(by_auc$errors$auc), assess(by_auc$forest)$auc)
  own <- tune_mtry(fit, measure = function(observed, predicted) mean(observed != predicted))
  expect_equal(own$errors$loss, own$errors$oob_error)
  expect_error(tune_mtry(fit, measure = "rmse"), "`measure` must be one of")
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
