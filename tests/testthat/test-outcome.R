# Rates and survival times, which the tools know only through their outcomes.

claims <- withr::with_seed(1, {
  table <- data.frame(age = stats::runif(400L), noise = stats::runif(400L),
                      years = stats::runif(400L, 0.5, 3), w = stats::runif(400L))
  transform(table, count = stats::rpois(400L, years * ifelse(age > 0.5, 3, 0.5)))
})

poisson_deviance <- function(count, expected, weights = rep(1, length(count))) {
  sum(stats::poisson()$dev.resids(count, expected, weights)) / sum(weights)
}

test_that("rates are judged by glm()'s deviance, however the exposure is given", {
  new <- claims[201:400, ]
  for (formula in c(cbind(years, count) ~ age + noise, count ~ age + noise + offset(log(years)))) {
    fit <- cart(formula, claims[1:200, ], weights = w, method = "poisson")
    expect_equal(assess(fit)$deviance * sum(claims$w[1:200]),
                 sum(fit$frame$dev[fit$frame$var == "<leaf>"]))
    expect_equal(assess(fit, new)$deviance,
                 poisson_deviance(new$count, predict(fit, new) * new$years, new$w))
  }
  expect_output(print(assess(fit)), "Mean deviance")
})

test_that("held-out deviance is that of rpart fitted by hand", {
  skip_if_not_installed("rpart")
  formula <- cbind(years, count) ~ age + noise
  result <- withr::with_seed(1, cross_validate(cart(formula, claims), folds = 4))
  fold <- with(result$predictions, fold[order(row)])
  expected <- vapply(1:4, function(k) {
    test <- claims[fold == k, ]
    rates <- predict(rpart::rpart(formula, claims[fold != k, ]), test)
    poisson_deviance(test$count, rates * test$years)
  }, 0)
  expect_equal(result$folds$deviance, expected)
  expect_equal(assess(result)$deviance, mean(expected))

  ranks <- withr::with_seed(1, rank_models(root = cart(formula, claims, cp = 1),
                                           tree = cart(formula, claims)))
  expect_identical(ranks$model, c("tree", "root"))
  expect_identical(names(ranks)[2L], "deviance")
  expect_identical(variable_importance(cart(formula, claims), claims)$variable[1L], "age")
})

peer_concordance <- function(times, risk, weights = NULL) {
  survival::concordancefit(times, risk, weights = weights, reverse = TRUE)$concordance
}

test_that("concordance is that of survival, with ties, weights and late entry", {
  skip_if_not_installed("survival")
  withr::local_seed(1)
  for (trial in 1:20) {
    n <- 40L
    start <- sample(0:4, n, TRUE)
    time <- start + sample(5L, n, TRUE)
    status <- stats::rbinom(n, 1L, 0.6)
    times <- if (trial %% 2L == 0L) survival::Surv(time, status) else
      survival::Surv(start, time, status)
    predictions <- list(observed = read_survival(list(response = times)),
                        predicted = sample(6L, n, TRUE) + 0, weights = stats::runif(n))
    expect_equal(concordance_figure(predictions)$value,
                 peer_concordance(times, predictions$predicted, predictions$weights))
  }
})

test_that("a survival tree is assessed, validated and ranked by its concordance", {
  lung <- package_table("lung", "survival")
  formula <- survival::Surv(time, status) ~ age + sex + ph.ecog
  times <- survival::Surv(lung$time, lung$status)
  fit <- cart(formula, lung)
  expect_equal(assess(fit)$concordance, peer_concordance(times, predict(fit, lung)))
  expect_output(print(assess(fit)), "Concordance")
  # Alone, a status of 1 would be read as an event.
  expect_identical(assess(fit, lung[lung$status == 1, ])$concordance, NA_real_)

  result <- withr::with_seed(1, cross_validate(fit, folds = 3))
  expected <- vapply(split(result$predictions$row, result$predictions$fold), function(test) {
    peer_concordance(times[test], predict(cart(formula, lung[-test, ]), lung[test, ]))
  }, 0, USE.NAMES = FALSE)
  expect_equal(result$folds$concordance, expected)

  ranks <- withr::with_seed(1, rank_models(root = cart(formula, lung, cp = 1), tree = fit))
  expect_identical(ranks$model, c("tree", "root"))
  expect_identical(ranks$concordance[2L], 0.5)
  expect_match(printed(variable_importance(fit)), "Fall in concordance")
  expect_error(compare_leaves(fit), "model of survival times")
})

test_that("assess() of a validation has the form that it has for a model", {
  fit <- cart(Species ~ ., iris)
  result <- withr::with_seed(1, cross_validate(fit, repeats = 2))
  figures <- assess(result)
  held <- result$predictions
  expect_named(figures, c(names(assess(fit, iris[-1L, ])), "se"))
  expect_identical(figures$n, 150L)
  expect_equal(figures$accuracy, mean(held$observed == held$predicted))
  expect_equal(figures$log_loss,
               -mean(log(pmax(held$prob[cbind(1:300, held$observed)], 1e-15))))
  expect_output(print(figures), "a model that was fitted without it")
  expect_error(assess(result, iris), "brings its own")

  result <- withr::with_seed(1, cross_validate(cart(mpg ~ wt, mtcars), folds = Inf))
  expect_equal(assess(result)$rmse, with(result$predictions, sqrt(mean((observed - predicted)^2))))
})

test_that("every outcome has every part", {
  for (kind in c("classes", "rates", "survival")) {
    expect_setequal(names(outcome_of(list(schema = list(outcome = kind)))), names(numbers_outcome))
  }
})
