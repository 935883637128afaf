# Faults that random cases have found.

test_that("a pruned node is a leaf in every way", {
  nodes <- node_table(prune(cart(mpg ~ ., mtcars, minsplit = 4, xval = 0), cp = 0.1))
  expect_identical(unique(nodes$default_branch[nodes$n_splits == 0L]), 0L)
  expect_identical(sum(tree_nodes(cart_lines(mpg ~ ., mtcars, maxleaves = 2))$is_leaf), 2L)
})

test_that("a class with next to no weight can have a prior", {
  table <- contract_table("two classes")
  w <- ifelse(table$y == "low", 1, 1e-320)
  fits <- list(cart(y ~ ., table, w, parms = list(prior = c(0.5, 0.5))),
               random_forest(y ~ ., table, w, ntree = 5, classwt = c(1, 1)))
  for (fit in fits) expect_equal(scores(fit, table)[, "low"], rep(1, 60L))
})

test_that("weights too small to multiply are refused", {
  table <- data.frame(x = 1, exposure = 1e-5, count = 0)
  expect_error(cart(cbind(exposure, count) ~ x, table, 1e-320), "too small to use")
})

test_that("a response whose squares are denormal gives a sound tree", {
  fit <- cart(I(mpg * 1e-160) ~ wt, mtcars)
  expect_true(all(is.finite(fit$frame$complexity)))
  expect_equal(predict(fit, mtcars) * 1e160, predict(cart(mpg ~ wt, mtcars), mtcars))
})

test_that("names and functions that do not suit an argument are refused", {
  for (name in list("a", "", NA_character_, character())) {
    expect_error(c45(Species ~ ., iris, na.action = name), "`na.action`", class = "coppice_error")
  }
  expect_identical(nobs(cart(Ozone ~ ., airquality, na.action = "na.omit")), 111L)
  expect_no_warning(expect_error(prim_boxes(mpg ~ ., mtcars, support = identity), "`support`"))
  expect_error(cart(mpg ~ ., mtcars[1L, ], identity, subset = 1L), "`weights` must be numbers")
  expect_error(manual_tree(Species ~ ., iris, finish = identity), "`finish` must be a method")
  expect_error(manual_tree(Species ~ ., iris, splits = list("1" = identity)), "`split` must")
})

test_that("a wild size in a model is refused before anything is made of it", {
  for (part in c("parent", "depth", "n_splits", "n_cuts")) {
    tree <- c45(Species ~ ., iris)
    tree$nodes[[part]][2L] <- 1e6L
    expect_error(tree_rules(tree), "`nodes` is not valid")
  }
  tree <- m5(mpg ~ ., mtcars)
  tree$models$n_terms[1L] <- tree$training$own[1L] <- 1e6L
  expect_error(coef(tree), "`models` is not valid")
  expect_error(fitted(tree), "`training` is not valid")
  forest <- random_forest(mpg ~ ., mtcars, ntree = 2)
  forest$sampling$sizes <- 1e6L
  expect_error(in_bag_counts(forest), "`sampling` is not valid")
})

test_that("a root with a parent, and wild indices of nodes, are refused", {
  sound <- reptree(Species ~ ., iris)
  tree <- sound
  tree$nodes$parent[1L] <- 1L
  expect_error(tree_rules(tree), "`nodes` is not valid")
  tree <- sound
  tree$nodes$default_branch[1L] <- 2e9L
  expect_error(tree_rules(tree), "`nodes` is not valid")
  tree <- sound
  tree$nodes$takes_missing[2L] <- 2e9L
  expect_error(tree_nodes(tree), "`nodes` is not valid")
  tree <- m5(mpg ~ ., mtcars)
  tree$models$node[1L] <- 2e9L
  expect_error(coef(tree), "`models` is not valid")
})

test_that("damage that the core finds has our class", {
  tree <- c45(Species ~ ., iris)
  tree$nodes$cuts[1L] <- NA
  expect_error(predict(tree, iris), "`cuts` is not valid", class = "coppice_error_model")
})

test_that("plots cope with an axis of one point, and refuse one of infinite length", {
  local_null_device()
  table <- transform(contract_table("number"), level = 0)
  fit <- cart(y ~ ., table)
  expect_no_error(plot(partial_dependence(fit, table, c("x", "level"), grid = 3L)))
  table$z <- sign(table$z - 0.5) * .Machine$double.xmax
  expect_error(plot(partial_dependence(fit, table, "z", grid = 3L)), "too wide a range")
  table$z <- .Machine$double.xmax
  expect_error(plot(partial_dependence(fit, table, "z", grid = 3L)), "too wide a range")
  expect_error(plot_impurity(xlim = c(-1e308, 1e308)), "too wide a range")
  table$z <- seq_len(60L) * 1e-312
  expect_silent(plot(partial_dependence(fit, table, "z", grid = 3L)))
})

test_that("a forest checks `keep_data` whether or not it is given a sparse matrix", {
  expect_error(random_forest(mpg ~ ., mtcars, keep_data = NA), "`keep_data` must be TRUE or FALSE")
})

test_that("a stored column of survival times needs no survival package", {
  skip_if_not_installed("survival")
  table <- with(survival::lung, data.frame(age, sex, y = survival::Surv(time, status)))
  run <- function(table) {
    set.seed(1)
    forest <- coppice::random_forest(y ~ age, table, subset = sex == 1, ntree = 5)
    boosted <- coppice::boosted_trees(y ~ age, table, ntree = 5)
    list(forest$oob_error, coppice::cross_validate(boosted, folds = 2)$summary)
  }
  expect_equal(in_new_process(run, table), run(table))
})

test_that("a boosted split of missing values from the rest stays within its column's bins", {
  for (seed in 1:5) {
    withr::local_seed(seed)
    x <- matrix(stats::runif(30000L), 3000L)
    x[stats::runif(30000L) < 0.9] <- NA
    table <- data.frame(x, y = stats::rnorm(3000L) + rowSums(is.na(x)))
    fit <- boosted_trees(y ~ ., table, ntree = 40, maxnodes = 64, minbucket = 1)
    # The fitted values come from the bins, and the predictions from the cuts.
    expect_equal(predict(fit, table), fitted(fit))
  }
})

test_that("MARS fits classes whose counts are too unequal for the loss to show the last gains", {
  table <- data.frame(x = c("a", "b", "c"), y = factor(c("yes", "yes", "no")), n = c(1e12, 1e12, 1))
  fit <- mars_splines(y ~ x, table, counts = n, nprune = 2, thresh = 0)
  expect_equal(predict(fit, table, "prob")[1:2, "yes"], c(1, 1), ignore_attr = TRUE)
})

test_that("a response of raw bytes is refused", {
  table <- data.frame(x = 1:10, y = as.raw(1:10 > 5L))
  expect_error(c45(y ~ x, table), "must be one column of numbers or classes")
  expect_error(cart(y ~ x, table), "must be one column of numbers or classes")
})

test_that("a factor is left out if one row has nearly all the weight of each of its levels", {
  withr::local_seed(11)
  table <- data.frame(x = factor(sample.int(20L, 40L, TRUE)), y = gl(4L, 1L, 40L))
  expect_silent(fit <- nbtree(y ~ x, table, weights = 10^stats::runif(40L, -30, 30)))
  expect_length(fit$level_scores$x, 0L)
})

test_that("Huber's loss copes with a round that draws only negligible rows", {
  withr::local_seed(1)
  fit <- boosted_trees(mpg ~ wt, mtcars, weights = c(1e30, rep(1, 31L)), loss = "huber",
                       ntree = 10, subsample = 0.5, l2 = 0)
  expect_equal(predict(fit, mtcars[1L, ]), mtcars$mpg[1L], ignore_attr = TRUE)
})

test_that("a tree is drawn whose response has a wider range than integers can hold", {
  withr::local_pdf(NULL)
  table <- data.frame(x = 1:40, y = rep(c(-1L, 1L), each = 20L) * .Machine$integer.max)
  expect_silent(plot(cart(y ~ x, table, method = users_means, xval = 0)))
})
