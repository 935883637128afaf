# Each row's fold.
fold_of <- function(validation) {
  with(validation$predictions, fold[order(row)])
}

test_that("held-out predictions are those of rpart fitted by hand", {
  skip_if_not_installed("rpart")
  withr::local_seed(1)
  table <- transform(ozone, w = runif(111))
  result <- cross_validate(cart(ozone ~ . - w, table, weights = w, cp = 0.02))
  fold <- fold_of(result)
  errors <- vapply(1:10, function(k) {
    peer <- rpart::rpart(ozone ~ . - w, table[fold != k, ], w, cp = 0.02)
    test <- table[fold == k, ]
    sqrt(weighted.mean((test$ozone - predict(peer, test))^2, test$w))
  }, 0)
  expect_equal(result$folds$rmse, errors)
  pooled <- sqrt(weighted.mean(errors^2, tapply(table$w, fold, sum)))
  expect_equal(unlist(result$summary["rmse", -2L]),
               c(mean = pooled, sd = sd(errors), pooled = pooled))
})

test_that("folds are stratified, repeated and grouped", {
  withr::local_seed(1)
  fit <- cart(Species ~ ., iris)
  held <- cross_validate(fit, folds = 5, repeats = 2)$predictions
  expect_true(all(table(held$fold, held$observed) == 10))
  expect_true(all(table(held$row) == 2))
  expect_false(identical(held$row[1:150], held$row[151:300]))

  plot <- rep(1:15, 10)
  fold <- fold_of(cross_validate(fit, iris, folds = 4, groups = plot))
  expect_equal(nrow(unique(cbind(plot, fold))), 15)
  expect_setequal(fold, 1:4)
  expect_equal(cross_validate(fit, iris[1:6 * 25, ], folds = Inf)$folds$n,
               rep(1, 6))
})

test_that("a split and the bootstrap test only on rows left out", {
  withr::local_seed(1)
  split <- cross_validate(cart(Species ~ ., iris), method = "split",
                          test_share = 0.2)
  expect_equal(c(table(split$predictions$observed), use.names = FALSE),
               c(10, 10, 10))
  # A full tree repeats any row that it has seen, and so would score well.
  noise <- data.frame(x = runif(300), y = sample(c("a", "b"), 300, TRUE))
  full <- cart(y ~ x, noise, cp = 0, minsplit = 2, maxdepth = Inf)
  result <- cross_validate(full, method = "bootstrap")
  expect_equal(mean(result$folds$n) / 300, exp(-1), tolerance = 0.05)
  expect_lt(result$summary["accuracy", "mean"], 0.6)
})

test_that("the stability of splits is counted", {
  withr::local_seed(1)
  table <- data.frame(x = rep(1:2, 50), z = runif(100))
  table$y <- 10 * table$x
  result <- cross_validate(cart(y ~ ., table))
  expect_equal(result$splits, data.frame(variable = "x", used = 1, root = 1,
                                         lowest_cut = 1.5, highest_cut = 1.5))
  expect_output(print(result), "Splits of the 10 trees")
  expect_null(cross_validate(cart(y ~ z, table, cp = 1))$splits)
})

test_that("a model is refitted as it was made", {
  withr::local_seed(1)
  leaves <- function(fit, ...) cross_validate(fit, ...)$folds$leaves
  expect_equal(leaves(prune(cart(ozone ~ ., ozone), cp = 0.3)), rep(2, 10))

  with_prior <- function(prior) {
    cart(CLASS ~ ., hurricanes_sim, parms = list(prior = prior))
  }
  prior <- c(0.5, 0.5)
  expect_equal(leaves(with_prior(c(1, 0))), rep(1, 10))

  leaky <- cbind(ozone, copy = ozone$ozone)
  used <- cross_validate(cart(ozone ~ ., ozone), leaky)$splits$variable
  expect_false("copy" %in% used)
})

test_that("a forest is refitted with its groups and its added trees", {
  withr::local_seed(1)
  chicks <- as.data.frame(ChickWeight)
  forest <- random_forest(weight ~ Time, chicks, groups = Chick, ntree = 3)
  fold <- fold_of(cross_validate(forest, folds = 5))
  expect_equal(nrow(unique(cbind(chicks$Chick, fold))), 50)

  validated <- function(fit) {
    force(fit)
    withr::with_seed(1, cross_validate(fit))$folds
  }
  expect_identical(validated(add_trees(forest, 4)),
                   validated(update(forest, ntree = 7)))
})

test_that("rare classes and levels in text columns pass quietly", {
  table <- data.frame(g = c("rare", rep(c("a", "b"), 20)))
  table$y <- toupper(table$g)
  fit <- cart(y ~ g, table, parms = list(loss = 1 - diag(3)))
  result <- expect_silent(withr::with_seed(1, cross_validate(fit)))
  expect_equal(result$summary["accuracy", "pooled"], 40 / 41)
})

test_that("bad arguments are named", {
  fit <- cart(ozone ~ ., ozone)
  expect_error(cross_validate(fit, folds = 1), "`folds`")
  expect_error(cross_validate(fit, method = "boot", folds = 5), "not apply")
  expect_error(cross_validate(fit, groups = 1:3), "`groups`")
  expect_error(cross_validate(fit, groups = rep(1, 111)), "two groups")
  expect_error(cross_validate(fit, ozone[-4L]), "no column `wind`")
  expect_error(rank_models(fit, cart(wind ~ ., ozone)), "same response")
  expect_error(rank_models(fit, fit, by = "auc"), "`by`")
  expect_error(rank_models(fit, fit, fold = 3), "`fold`")
})

test_that("models are ranked on the same folds", {
  root <- cart(ozone ~ ., ozone, cp = 1)
  fit <- cart(ozone ~ ., ozone)
  ranks <- withr::with_seed(1, rank_models(root, tree = fit, measure = "mae"))
  alone <- lapply(list(fit, root), function(model) {
    withr::with_seed(1, cross_validate(model))$predictions
  })
  expect_identical(ranks$model, c("tree", "root"))
  errors <- lapply(alone, function(held) abs(held$observed - held$predicted))
  expect_equal(ranks$mae, vapply(errors, mean, 0))
  expect_equal(ranks$std_error, vapply(errors, sd, 0) / sqrt(111))
  gaps <- errors[[2L]] - errors[[1L]]
  expect_equal(ranks$behind, c(0, mean(gaps)))
  expect_equal(ranks$se, c(0, sd(gaps) / sqrt(11.1) * sqrt(1 / 10 + 1 / 9)))
  expect_identical(rank_models(list(root, fit), by = "r_squared")$model,
                   c("cart 1", "cart"))
  expect_output(print(ranks), "10-fold")
  expect_true(all(c("tree", "root", "MAE") %in% drawn(plot(ranks))$text))
})

test_each_model("it can be assessed and validated", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  figures <- assess(fit, table)
  expect_identical(figures$source, "training")
  run <- function(threads) {
    withr::with_seed(1,
                     cross_validate(fit, table, folds = 3, threads = threads))
  }
  result <- run(1)
  expect_identical(run(2), result)
  if (response == "number") {
    expect_equal(figures$mae, mean(abs(table$y - predict(fit, table))))
    expect_gt(result$summary["r_squared", "pooled"], 0.4)
  } else {
    expect_equal(figures$accuracy,
                 mean(table$y == predict(fit, table, type = "class")))
    expect_gt(result$summary["accuracy", "pooled"], 0.6)
  }
})

test_that("a forest's groups are kept apart wherever it stands among the models", {
  tree <- cart(weight ~ Time, ChickWeight)
  forest <- random_forest(weight ~ Time, ChickWeight, groups = Chick, ntree = 2)
  held <- attr(rank_models(tree, forest, folds = 2), "validations")$forest$predictions
  expect_true(all(rowSums(table(ChickWeight$Chick[held$row], held$fold) > 0) == 1))
  expect_error(rank_models(forest, update(forest, groups = Diet)), "own differ")
})

test_that("a tree that rpart has cut back is not validated at its full size", {
  skip_if_not_installed("rpart")
  fit <- cart(ozone ~ ., ozone)
  figures <- function(tree) withr::with_seed(1, cross_validate(tree, folds = 3)$summary)
  expect_identical(figures(rpart::prune.rpart(fit, 0.1)), figures(prune(fit, 0.1)))
  expect_error(cross_validate(rpart::snip.rpart(fit, 2:3)), "snipped by hand")
})

test_that("a rule prunes each fold's tree by that fold's own rows", {
  withr::local_seed(1)
  fit <- prune(cart(ozone ~ ., ozone, cp = 0, minsplit = 4), rule = "min")
  rows <- model_rows(fit, ozone, environment())
  again <- withr::with_seed(2, refit(refit_recipe(fit), take_rows(rows, 1:60), 1L))
  direct <- withr::with_seed(2, cart(ozone ~ ., ozone[1:60, ], cp = 0, minsplit = 4))
  expect_equal(again$cptable, prune(direct, rule = "min")$cptable)
  expect_identical(refit_recipe(prune(fit, cp = 0.3))$finish$settings, list(cp = 0.3))
})
