test_that("Komprdova's pessimistic error: 10 errors, 20 leaves, 100 rows", {
  table <- data.frame(x = rep(1:20, each = 5))
  is_b <- table$x %% 2 == 0
  odd_ones <- 5 * (1:10)
  is_b[odd_ones] <- !is_b[odd_ones]
  table$y <- ifelse(is_b, "B", "A")
  fit <- cart(y ~ x, table, minsplit = 2, cp = 0, xval = 0)
  expect_equal(sum(tree_nodes(fit)$is_leaf), 20)
  expect_equal(assess(fit)$optimistic_error, 0.1)
  expect_equal(assess(fit)$pessimistic_error, 0.2)
})

test_that("Komprdova's lopsided classes: 0.91 overall and 0.5 by class", {
  table <- data.frame(x = 1, y = rep(c("A", "B"), c(100, 10)))
  figures <- assess(cart(y ~ x, table))
  expect_equal(round(figures$accuracy, 2), 0.91)
  expect_equal(figures$balanced_accuracy, 0.5)
  expect_equal(figures$kappa, 0)
  expect_equal(figures$auc, 0.5)
})

test_that("the hurricane tree has the published accuracy", {
  figures <- assess(cart(CLASS ~ ., hurricanes_sim))
  expect_equal(c(figures$confusion), c(97, 8, 12, 92))
  expect_equal(figures$by_class$accuracy, c(97 / 109, 92 / 100))
  expect_equal(figures$by_class$precision, c(97 / 105, 92 / 104))
  chance <- (109 * 105 + 100 * 104) / 209^2
  expect_equal(figures$kappa, (189 / 209 - chance) / (1 - chance))
  expect_output(print(figures), "209 rows of training data")
})

test_that("R-squared, RMSE and MAE are those of lm() on the leaves", {
  fit <- cart(ozone ~ ., ozone)
  line <- lm(ozone$ozone ~ factor(fit$where))
  figures <- assess(fit)
  expect_equal(figures$r_squared, summary(line)$r.squared)
  expect_equal(figures$rmse, sqrt(mean(residuals(line)^2)))
  expect_equal(figures$mae, mean(abs(residuals(line))))
})

test_that("AUC is the Mann-Whitney statistic, and log loss the likelihood", {
  fit <- cart(Species ~ Sepal.Length, iris)
  prob <- predict(fit, iris)
  auc <- vapply(levels(iris$Species), function(class) {
    own <- iris$Species == class
    wilcox.test(prob[own, class], prob[!own, class], exact = FALSE)$statistic
  }, 0) / (50 * 100)
  figures <- assess(fit, iris)
  expect_equal(figures$by_class$auc, unname(auc))
  expect_equal(figures$auc, mean(auc))
  expect_equal(figures$log_loss, -mean(log(prob[cbind(1:150, iris$Species)])))
})

test_that("weights count as repeated rows", {
  counts <- as.data.frame(Titanic)
  people <- counts[rep(1:32, counts$Freq), ]
  fit <- cart(Survived ~ Class + Sex + Age, counts, weights = Freq,
              minsplit = 2)
  figures <- c("confusion", "kappa", "auc", "log_loss")
  expected <- assess(fit, people[1:4])[figures]
  expect_equal(assess(fit)[figures], expected)
  expect_equal(assess(fit, counts)[figures], expected)
})

test_that("training data is told from new data", {
  fit <- cart(Ozone ~ ., airquality)
  source <- function(data) assess(fit, data)$source
  expect_identical(source(airquality), "training")
  expect_identical(source(airquality[153:1, 6:1]), "training")
  expect_identical(source(transform(airquality, Ozone = Ozone + 1)), "new")
  expect_equal(assess(fit)$n, 116)

  odd <- seq(1, 150, 2)
  fit <- cart(Species ~ ., iris, subset = odd)
  expect_equal(assess(fit), assess(fit, iris[odd, ]))
  expect_identical(source(iris), "mixed")
  expect_identical(source(iris[-odd, ]), "new")
  expect_null(assess(fit, iris[-odd, ])$pessimistic_error)
})

test_that("a forest is judged out of bag unless it is given rows", {
  withr::local_seed(1)
  forest <- random_forest(Ozone ~ ., airquality, ntree = 5, weights = Day)
  expect_equal(assess(forest)$rmse^2, forest$oob_error)
  expect_equal(assess(forest)$n, 116 - forest$n_never_oob)
  expect_identical(assess(forest, airquality)$source, "training")

  forest <- random_forest(iris[1:4], iris$Species, ntree = 20)
  expect_equal(assess(forest)$accuracy, 1 - forest$oob_error)
  expect_output(print(assess(forest)), "trees that did not see it")
  expect_gt(cross_validate(forest, folds = 3)$summary["accuracy", "mean"], 0.9)
  expect_error(assess(random_forest(~., iris, ntree = 2)), "without a response")
})

test_that("a forest's tree knows the training rows, and cannot be refitted", {
  tree <- forest_tree(random_forest(Ozone ~ ., airquality, ntree = 1), 1)
  expect_identical(assess(tree)$source, "training")
  expect_identical(assess(tree, transform(airquality, Day = 1))$source, "new")
  expect_error(cross_validate(tree), "one tree of many")
})

test_that("training rows that changed or are gone are an error", {
  table <- ozone
  fit <- cart(ozone ~ ., table)
  table$wind <- table$wind + 1
  expect_error(assess(fit), "have changed")
  rm(table)
  expect_error(assess(do.call(cart, list(ozone ~ ., ozone))), "cannot be found")
  expect_error(assess(fit), "`table`, cannot be found")
  expect_error(assess(fit, ozone[-1L]), "no column `ozone`")
  expect_error(assess(lm(ozone ~ ., ozone)), "`fit` must be a coppice model")
})

test_that("variables outside the table, and unseen classes, are handled", {
  y <- iris$Species
  x <- iris$Petal.Width
  expect_equal(assess(cart(y ~ x))$accuracy, 0.96)
  two <- cart(Species ~ ., droplevels(iris[1:100, ]))
  expect_equal(assess(two, iris)$by_class$accuracy, c(1, 1, 0))
})

test_that("rates and offsets are judged on the response's own scale", {
  table <- transform(ozone, count = round(ozone), days = wind)
  for (fit in list(cart(cbind(days, count) ~ temperature, table),
                   cart(count ~ temperature + offset(days), table),
                   cart(count ~ temperature + offset(log(days)), table,
                        method = "poisson"))) {
    expect_equal(assess(fit)$mae, mean(abs(residuals(fit))))
  }
})

test_that("sibling leaves are tested as stats does it", {
  fit <- cart(ozone ~ ., ozone)
  leaf <- predict(fit, type = "node")
  pair <- list(ozone$ozone[leaf == 14], ozone$ozone[leaf == 15])
  tests <- compare_leaves(fit)
  expect_identical(tests$leaves, c("18, 19", "14, 15"))
  expect_equal(tests$p_unadjusted[2L], t.test(pair[[1L]], pair[[2L]])$p.value)
  n_cuts <- sum(lengths(lapply(ozone[leaf %in% 14:15, -1L], unique)) - 1L)
  expect_equal(tests$p_value[2L], min(1, n_cuts * tests$p_unadjusted[2L]))
  expect_equal(compare_leaves(fit, ranks = TRUE)$p_unadjusted[2L],
               kruskal.test(pair)$p.value)
  expect_equal(compare_leaves(fit, ozone[1L, ])$p_unadjusted, c(NA_real_, NA))
  expect_equal(compare_leaves(cart(CLASS ~ ., hurricanes_sim))$p_unadjusted,
               prop.test(c(20, 3), c(26, 15), correct = FALSE)$p.value)
  expect_equal(nrow(compare_leaves(cart(ozone ~ ., ozone, cp = 1))), 0)
})

test_that("on noise, p-values hold their level, also on the rows that chose the split", {
  withr::local_seed(1)
  noise <- function() data.frame(matrix(rnorm(500), 100))
  p <- replicate(40, {
    table <- noise()
    fit <- cart(X1 ~ ., table, maxdepth = 1, minbucket = 20, cp = 0, xval = 0)
    c(unlist(compare_leaves(fit)[c("p_unadjusted", "p_value")]),
      compare_leaves(fit, noise())$p_value)
  })
  expect_gt(mean(p[1L, ] < 0.05), 0.4)
  expect_lte(mean(p[2L, ] < 0.05), 0.05)
  expect_lt(mean(p[3L, ] < 0.05), 0.2)
})
