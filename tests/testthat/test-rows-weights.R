# "Weights and counts" in ?`coppice-input`, for every model and tool.

# A noisy table, so that sizes and tests decide where a model stops, with a count `n` for each row.
counted_table <- function(response) {
  withr::local_seed(3)
  table <- contract_table(response)
  noisy <- sample(60L, 15L)
  table$y[noisy] <- sample(table$y, 15L)
  table$n <- as.double(sample(0:5, 60L, TRUE))
  table
}

written_out <- function(table) table[rep(seq_len(nrow(table)), table$n), names(table) != "n"]

# The methods whose default fits draw random numbers that shape the model.
random_models <- c("random_forest", "lmt", "manual_tree", "reptree", "prim_boxes")

test_each_model("the scale of the weights changes nothing", function(model, response) {
  table <- transform(counted_table(response), w = n + 0.37, n = NULL)
  fit <- model$fit(y ~ x + g + z, table, weights = w)
  for (factor in c(2^-20, 2^20 + 2^-20)) {
    scaled <- model$fit(y ~ x + g + z, transform(table, w = w * factor), weights = w)
    expect_equal(scores(scaled, table), scores(fit, table), tolerance = 1e-6)
    figures <- c(outcome_of(fit)$measures, "pessimistic_error")
    expect_equal(assess(scaled, transform(table, w = w * factor))[figures],
                 assess(fit, table)[figures], tolerance = 1e-6)
  }
})

test_each_model("counts are repeated rows", function(model, response) {
  table <- counted_table(response)
  long <- written_out(table)
  fit <- model$fit(y ~ ., table, counts = n)
  expect_identical(fit$schema$names, c("x", "g", "z"))
  expect_equal(nobs(fit), nrow(long))
  expect_length(fitted(fit), 60L)
  if (!model$name %in% random_models) {
    # The logistic fit of MARS stops when it is this close to its optimum.
    expect_equal(scores(fit, table), scores(model$fit(y ~ ., long), table),
                 tolerance = if (model$name == "mars_splines") 1e-4 else 1e-6)
  }
  figures <- c("n", outcome_of(fit)$measures, "confusion", "calibration")
  expect_equal(assess(fit, table)[figures], assess(fit, long)[figures])
  expect_equal(partial_dependence(fit, table, "x"), partial_dependence(fit, long, "x"))
})

test_each_model("a table, its Freq and frequency weights are counts", function(model, response) {
  skip_if_not_installed("hardhat")
  cells <- stats::xtabs(n ~ g + y, counted_table(response))
  frame <- as.data.frame(cells)
  expected <- scores(model$fit(y ~ g, frame, counts = Freq), frame)
  fits <- list(model$fit(y ~ ., cells), model$fit(y ~ ., cells, weights = Freq),
               model$fit(y ~ g, frame, weights = hardhat::frequency_weights(Freq)))
  if (model$name != "cart") fits <- c(fits, list(model$fit(y ~ ., frame, weights = Freq)))
  for (fit in fits) {
    expect_equal(scores(fit, frame), expected)
    expect_equal(nobs(fit), sum(cells))
  }
}, responses = c("two classes", "classes"))

test_each_model("a table may stand for billions of rows", function(model, response) {
  table <- transform(counted_table(response), n = n * 1e8)
  fit <- model$fit(y ~ g + I(x > 30), table, counts = n)
  expect_match(printed(fit), ".")
  result <- withr::with_seed(1, cross_validate(fit, table, folds = 2))
  expect_equal(sum(result$predictions$counts), sum(table$n))
  # With so many rows there is no overfitting.
  name <- outcome_of(fit)$measures[1L]
  expect_equal(assess(result)[[name]], assess(fit, table)[[name]], tolerance = 0.1)
})

test_that("held-out figures with counts are those of the table written out", {
  withr::local_seed(1)
  table <- counted_table("number")
  short <- cart(y ~ ., table, counts = n, minsplit = 8, xval = 0)
  long <- cart(y ~ ., written_out(table), minsplit = 8, xval = 0)
  figures <- function(fit, ...) unlist(cross_validate(fit, ...)$summary["mae", c("mean", "se")])
  expect_equal(figures(short, folds = Inf), figures(long, folds = Inf))
  for (method in c("kfold", "split", "bootstrap")) {
    repeats <- if (method == "kfold") 5L else 50L
    expect_equal(figures(short, method = method, repeats = repeats),
                 figures(long, method = method, repeats = repeats), tolerance = 0.1)
  }
  expect_equal(compare_leaves(short), compare_leaves(long))
  importance <- function(fit) sum(replicate(8L, variable_importance(fit)$importance[1L]))
  expect_equal(importance(short), importance(long), tolerance = 0.15)
})

test_that("a tool takes counts of its own", {
  cells <- as.data.frame(Titanic)
  people <- cells[rep(1:32, cells$Freq), 1:4]
  fit <- cart(Survived ~ ., people)
  expected <- assess(fit)[c("n", "brier", "confusion")]
  expect_equal(assess(fit, Titanic)[names(expected)], expected)
  expect_equal(assess(fit, cells, counts = Freq)[names(expected)], expected)
  expect_equal(assess(fit, cells, weights = Freq)[names(expected)], expected)
  expect_equal(rank_models(fit, fit, data = Titanic)$brier, rep(expected$brier, 2L),
               tolerance = 0.03)
})

test_that("bad counts are refused", {
  for (n in list(-1, NA, 0.5, Inf, 0)) {
    expect_error(cart(mpg ~ wt, mtcars, counts = rep(n, 32L)), "`counts` (must|are all)")
  }
})

test_that("whole weights are ambiguous where the evidence matters", {
  table <- transform(weather, w = 1:14)
  for (method in c(chaid, c45)) {
    expect_error(method(play ~ ., table, weights = w), "`counts = w`.*`weights = w / sum[(]w[)]`")
    expect_s3_class(method(play ~ ., table, weights = w / sum(w)), "coppice_tree")
  }
})
