# Seeded predictions with ties, weights and three folds.
made_up_predictions <- function(kind, n = 30L, n_classes = 3L) {
  predictions <- list(weights = stats::runif(n, 0.5, 2), fold = rep_len(1:3, n))
  if (kind == "classes") {
    classes <- letters[seq_len(n_classes)]
    prob <- proportions(matrix(sample(3L, n * n_classes, TRUE), n), 1L)
    return(c(predictions, list(observed = factor(sample(classes, n, TRUE, n_classes:1), classes),
                               predicted = as_classes(most_probable(prob), classes), prob = prob)))
  }
  predictions$predicted <- sample(6L, n, TRUE) + 0
  predictions$observed <- stats::rpois(n, predictions$predicted) + 0
  if (kind == "survival") {
    start <- sample(0:2, n, TRUE)
    predictions$observed <- cbind(start, time = start + sample(4L, n, TRUE) + 0,
                                  status = stats::rbinom(n, 1L, 0.6))
  }
  predictions
}

outcome_named <- function(kind) outcome_of(list(schema = list(outcome = kind)))

test_that("a row's influence is the derivative of the figure by its weight", {
  withr::local_seed(1)
  for (kind in c("numbers", "classes", "classes", "rates", "survival")) {
    predictions <- made_up_predictions(kind, n_classes = sample(2:3, 1L))
    figures <- outcome_figures(predictions, outcome_named(kind))
    moved <- function(i, step) {
      predictions$weights[i] <- predictions$weights[i] + step
      measure_predictions(predictions, outcome_named(kind))
    }
    slopes <- do.call(rbind, lapply(1:30, function(i) (moved(i, 1e-5) - moved(i, -1e-5)) / 2e-5))
    for (name in names(figures)) {
      expect_equal(figures[[name]]$influence(), slopes[, name], tolerance = 1e-6, label = name)
    }
  }
})

test_that("the Brier score, average precision and calibration are as defined", {
  withr::local_seed(1)
  for (n_classes in 2:3) {
    predictions <- made_up_predictions("classes", 60L, n_classes)
    found <- assess_predictions(predictions, classes_outcome)
    w <- predictions$weights
    is_class <- outer(as.integer(predictions$observed), seq_len(n_classes), `==`)
    expect_equal(found$brier, weighted.mean(rowSums((predictions$prob - is_class)^2), w) / 2)
    precisions <- vapply(seq_len(n_classes), function(k) {
      p <- predictions$prob[, k]
      at_least <- vapply(p, function(own) weighted.mean(is_class[p >= own, k], w[p >= own]), 0)
      weighted.mean(at_least, w * is_class[, k])
    }, 0)
    expect_equal(found$by_class$pr_auc, precisions)
    expect_equal(found$pr_auc, if (n_classes == 2L) precisions[2L] else mean(precisions))

    bins <- found$calibration[found$calibration$class == "b", ]
    p <- predictions$prob[, 2L]
    inside <- Map(function(from, to) p >= from & p < to, bins$from, bins$to)
    expect_equal(sum(bins$n), sum(w))
    expect_equal(bins$predicted, vapply(inside, function(own) weighted.mean(p[own], w[own]), 0))
    expect_equal(bins$observed,
                 vapply(inside, function(own) weighted.mean(is_class[, 2L], w * own), 0))
  }
})

test_that("standard errors are those of a mean, with counts and with groups", {
  withr::local_seed(1)
  x <- stats::rexp(20L)
  error_of_mae <- function(x, ...) {
    predictions <- list(observed = x, predicted = 0 * x, ...)
    standard_error(mae_figure(predictions)$influence(), predictions)
  }
  expect_equal(error_of_mae(x), sd(x) / sqrt(20))
  counts <- stats::rpois(20L, 3)
  expect_equal(error_of_mae(x, weights = counts, counts = counts), error_of_mae(rep(x, counts)))
  expect_equal(error_of_mae(rep(x, 5L), group = rep(1:20, 5L)), error_of_mae(x))
})

test_that("a cross-validated figure varies between samples as its standard error says", {
  withr::local_seed(1)
  figures <- replicate(60L, {
    table <- data.frame(x = rep(0:1, 100L))
    table$y <- factor(stats::runif(200L) < 0.15 + 0.4 * table$x)
    fit <- cart(y ~ x, table, cp = -1, xval = 0)
    as.matrix(cross_validate(fit, folds = 3, repeats = 2)$summary[c("brier", "log_loss", "auc"), ])
  })
  ratios <- rowMeans(figures[, "se", ]) / apply(figures[, "mean", ], 1L, sd)
  expect_true(all(ratios > 0.75 & ratios < 1.3))
})

test_that("figures stay true for rare classes and for folds of one row", {
  withr::local_seed(1)
  table <- data.frame(x = 1:100, y = rep(c("no", "yes"), c(96L, 4L)))
  result <- cross_validate(cart(y ~ x, table, cp = 1))
  expect_equal(result$summary[c("balanced_accuracy", "auc", "pr_auc", "kappa"), "mean"],
               c(0.5, 0.5, 0.04, 0))

  result <- cross_validate(cart(mpg ~ wt, mtcars), folds = Inf)
  errors <- with(result$predictions, observed - predicted)
  expect_equal(result$summary[c("rmse", "mae"), "mean"], c(sqrt(mean(errors^2)), mean(abs(errors))))
  expect_equal(assess(result)$se[["mae"]], sd(abs(errors)) / sqrt(32))
  expect_output(print(result), "Leave-one-out.*RMSE +[0-9.]+ +[(]standard error")
  expect_output(print(cross_validate(cart(play ~ ., weather), folds = Inf)),
                "no fold has such a pair")
})

test_that("classes are ranked by the Brier score, which sees a rise in a small risk", {
  withr::local_seed(1)
  table <- data.frame(x = stats::runif(1500L))
  table$y <- factor(stats::runif(1500L) < ifelse(table$x > 0.8, 0.3, 0.01))
  fits <- list(root = cart(y ~ x, table, cp = 1), split = cart(y ~ x, table, cp = -1, maxdepth = 1))
  ranked <- function(...) withr::with_seed(1, rank_models(fits, ...))
  expect_identical(ranked()$model, c("split", "root"))
  expect_identical(names(ranked())[2L], "brier")
  expect_identical(ranked(measure = "accuracy")$behind, c(0, 0))

  own <- ranked(measure = function(observed, predicted, prob) {
    mean((prob[, 2L] - (observed == "TRUE"))^2)
  })
  expect_equal(own$loss, ranked()$brier)
  expect_equal(own$std_error, ranked()$std_error, tolerance = 0.4)
  expect_equal(ranked(measure = function(figures) figures$brier)$loss, own$loss)
  expect_error(ranked(measure = "rmse"), "`measure` must be one of")
  expect_error(ranked(measure = function(a, b) 1, weights = x), "an argument `weights`")
})

test_that("the tests of leaves with counts are those of the table written out", {
  withr::local_seed(1)
  values <- round(stats::rnorm(30L), 1L)
  group <- factor(rep_len(1:3, 30L))
  counts <- 1 + stats::rpois(30L, 2)
  long <- rep(1:30, counts)
  expect_equal(test_numbers(values, group, counts, FALSE)[["Welch"]],
               oneway.test(values[long] ~ group[long])$p.value)
  expect_equal(test_numbers(values, group, counts, TRUE)[["Kruskal-Wallis"]],
               kruskal.test(values[long], group[long])$p.value)
  expect_equal(test_classes(factor(values > 0), group, counts)[["chi-squared"]],
               chisq.test(values[long] > 0, group[long])$p.value)
})
