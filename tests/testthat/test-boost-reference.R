# boosted_trees() beside things that are independent of it.

test_each_loss("the loss and its derivatives are the textbook's", function(name) {
  table <- boost_table(name, 300L)
  loss <- boost_case(name, table, ntree = 1)$control$loss
  score <- withr::with_seed(2, matrix(stats::rnorm(300L * length(loss$outputs)), 300L))
  values <- if (is.factor(table$y)) as.integer(table$y) - 1 else as.double(table$y)
  found <- cpp_boost_loss(loss, list(values = values, scores = score))
  expect_equal(found$losses, textbook_loss(name, table$y, score), tolerance = 1e-10)
  for (k in seq_len(ncol(score))) {
    expected <- numerical_derivatives(name, table$y, score, k)
    expect_equal(found$gradients[, k], expected$gradient, tolerance = 1e-6)
    expect_equal(found$hessians[, k], expected$hessian, tolerance = 1e-5)
  }
})

test_each_loss("the start has the least loss of any constant", function(name) {
  table <- boost_table(name)
  table$w <- seq(0.2, 3, length.out = nrow(table))
  table$shift <- if (name == "three") 0 else sin(seq_len(nrow(table)))
  formula <- if (name == "three") y ~ a else y ~ a + offset(shift)
  fit <- boost_case(name, table, formula = formula, weights = w, ntree = 1)
  start <- fit$base[fit$control$loss$outputs]
  total <- function(start) {
    sum(table$w * textbook_loss(name, table$y, outer(table$shift, start, `+`)))
  }
  for (k in seq_along(start)) {
    for (step in c(-1e-3, 1e-3)) {
      expect_gt(total(start + step * (seq_along(start) == k)), total(start))
    }
  }
}, setdiff(names(boost_cases), "huber"))

test_each_loss("the trees are those of a brute-force booster", function(name) {
  table <- boost_table(name)
  # Uneven weights leave no two splits with the same gain.
  w <- withr::with_seed(3, stats::runif(nrow(table), 0.5, 1.5))
  for (l2 in c(0.5, 4)) {
    fit <- boost_case(name, table, weights = w, ntree = 3, learning_rate = 0.2, maxnodes = 5,
                      minbucket = 1, l2 = l2)
    start <- fit$base[fit$control$loss$outputs]
    expected <- brute_force_scores(name, table, matrix(start, nrow(table), length(start), TRUE),
                                   w / mean(w), 3, 0.2, 5, 1, l2 * fit$control$loss$l2_unit)
    expect_equal(link_scores(fit, table), expected, tolerance = 1e-5)
    expect_equal(fit$curve$training_loss[3L], tolerance = 1e-5, shown_losses(
      stats::weighted.mean(textbook_loss(name, table$y, expected), w), fit$control$loss
    ))
  }
})

test_that("limits on size give the brute-force booster's trees", {
  table <- boost_table(n = 250L)[c("a", "b", "noise", "y")]
  fit <- boosted_trees(y ~ ., table, ntree = 4, learning_rate = 0.5, maxnodes = Inf, minbucket = 12,
                       l2 = 0)
  expected <- brute_force_scores("squared", table, matrix(mean(table$y), 250L), rep(1, 250L), 4,
                                 0.5, Inf, 12, 0)
  expect_equal(link_scores(fit, table), expected, tolerance = 1e-5)
  expect_equal(min(tree_nodes(forest_tree(fit, 1))$n), 12)
  shallow <- boosted_trees(y ~ ., table, ntree = 1, maxdepth = 6, minbucket = 1, l2 = 0)
  expect_equal(max(tree_nodes(forest_tree(shallow, 1))$depth), 6)
  expect_gt(shallow$trees$n_leaves, 31L)
})

test_each_loss("predictions are LightGBM's where the bins are exact", function(name) {
  skip_if_not_installed("lightgbm")
  table <- boost_table(name, 2000L)[c("a", "b", "noise", "y")]
  x <- as.matrix(table[1:3])
  settings <- list(
    objective = switch(name, squared = "regression", two = "binary", three = "multiclass", name),
    num_class = if (name == "three") 3L else 1L, learning_rate = 0.2, num_leaves = 6L,
    lambda_l2 = 2, min_data_in_leaf = 1L, min_data_in_bin = 1L, num_threads = 1L, verbose = -1L
  )
  label <- if (is.factor(table$y)) as.integer(table$y) - 1L else table$y
  peer <- lightgbm::lgb.train(settings, lightgbm::lgb.Dataset(x, label = label), 8L)
  fit <- boost_case(name, table, ntree = 8, learning_rate = 0.2, maxnodes = 6, minbucket = 1,
                    l2 = 2)
  found <- boosted_scores(fit, table)[, fit$control$loss$outputs]
  expect_equal(found, predict(peer, x), tolerance = 1e-5)
}, c("squared", "gamma", "two", "three"))

test_that("every width of vectors gives the same model and predictions", {
  withr::defer(cpp_limit_vectors(2L))
  table <- boost_table("three", 700L)
  table$many <- factor(withr::with_seed(1, sample(80L, 700L, TRUE)) + 80L * as.integer(table$y))
  in_use <- integer()
  runs <- lapply(2:0, function(width) {
    in_use <<- c(in_use, cpp_limit_vectors(width))
    boosted_scores(boost_case("three", table, ntree = 4, maxnodes = 8, subsample = 0.7), table)
  })
  expect_identical(in_use, pmin(2:0, in_use[1L]))
  expect_equal(runs[[2L]], runs[[1L]], tolerance = 1e-6)
  expect_equal(runs[[3L]], runs[[1L]], tolerance = 1e-6)
})

test_that("the rows reach the same leaves in fitting, in a batch and alone", {
  n <- 3000L
  table <- boost_table(n = n)
  level <- withr::with_seed(1, sample(400L, n, TRUE))
  table <- transform(table, wide = factor(level), mid = factor(level %% 100L), flag = level > 200L,
                     fine = sin(seq_len(n)), y = y + level %% 3L + (level %% 100L > 70L))
  for (cuts in c("best", "random")) {
    fit <- boost_case("squared", table, ntree = 12, subsample = 0.5, mtry = 4, cuts = cuts)
    used <- variable_importance(fit, type = "impurity")
    expect_true(all(fit$schema$names[c(3L, 5L, 6L)] %in% used$variable[used$importance > 0]))
    expect_identical(predict(fit, table), fitted(fit))
    expect_identical(predict(fit, table[1:9, ]), fitted(fit)[1:9])
  }
})

test_that("bins hold equal numbers of rows, and rare values keep theirs", {
  n <- 40000L
  table <- withr::with_seed(1, data.frame(x = stats::rexp(n), rare = seq_len(n) == 777L))
  table$y <- rank(table$x)
  fit <- boosted_trees(y ~ x, table, ntree = 1, bins = 8, learning_rate = 1)
  expect_equal(as.vector(table(fitted(fit))) / n, rep(1 / 8, 8L), tolerance = 0.05)
  table$y <- 5 * table$rare
  fit <- boosted_trees(y ~ rare, table, ntree = 1, learning_rate = 1, minbucket = 1, l2 = 0)
  expect_equal(fitted(fit), table$y, tolerance = 1e-4)
})
