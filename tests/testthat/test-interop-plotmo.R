skip_if_not_installed("plotmo")

# plotmo has no result but its picture, so this records each curve as plotmo is about to draw it.
drawn_curves <- function(fit, ..., frame = parent.frame()) {
  local_null_device()
  curves <- list()
  record <- function(values) {
    curves[[length(curves) + 1L]] <<- unname(c(values))
    values
  }
  do.call(plotmo::plotmo, list(fit, ..., inverse.func = record, trace = -1), envir = frame)
  curves
}

has_curve <- function(curves, values) {
  any(vapply(curves, function(curve) isTRUE(all.equal(curve, unname(values))), NA))
}

# plotmo collects the garbage after each call, which is slow, so one kind of response must do.
for (model in contract_models) {
  response <- utils::tail(model$responses, 1L)
  test_that(paste0("plotmo draws the predictions of ", model$name, "()"), {
    data <- contract_table(response)
    fit <- model$fit(y ~ ., data)
    curves <- drawn_curves(fit, nresponse = 1L, degree1 = "x", degree2 = FALSE, ngrid1 = 5L)
    grid <- data.frame(x = seq(1.25, 60.25, length.out = 5L), g = "a", z = stats::median(data$z))
    expect_true(has_curve(curves, as.matrix(scores(fit, grid))[, 1L]))
  })
}

test_that("plotmo varies the table's own columns, on the fitted rows", {
  days <- airquality
  fit <- boosted_trees(Ozone ~ poly(Wind, 2) + log(Solar.R), days, subset = Month > 6,
                       na.action = na.exclude, ntree = 9)
  local_null_device()
  x <- plotmo::plotmo(fit, trace = -1)
  expect_equal(x, na.omit(days[days$Month > 6, ])[c("Wind", "Solar.R")], ignore_attr = TRUE)
})

test_that("plotmo passes arguments on to predict(), and takes a table that is named afterwards", {
  days <- ozone
  fit <- do.call(boosted_trees, list(ozone ~ wind, days, ntree = 9))
  fit$call$data <- quote(days)
  grid <- data.frame(wind = seq(min(days$wind), max(days$wind), length.out = 5L))
  expect_true(has_curve(drawn_curves(fit, ngrid1 = 5L, predict.ntree = 2),
                        predict(fit, grid, ntree = 2)))
})

test_that("plotmo draws a forest's intervals", {
  days <- ozone
  fit <- withr::with_seed(1, random_forest(ozone ~ wind, days, ntree = 30))
  curves <- drawn_curves(fit, level = 0.8, ngrid1 = 5L)
  grid <- data.frame(wind = seq(min(days$wind), max(days$wind), length.out = 5L))
  bounds <- predict(fit, grid, type = "interval", level = 0.8)
  expect_true(has_curve(curves, bounds[, "lower"]) && has_curve(curves, bounds[, "upper"]))
})

test_that("plotres measures a class's residual from its probability", {
  local_null_device()
  fit <- cart(Species ~ ., iris)
  found <- plotmo::plotres(fit, nresponse = "virginica", which = 3L)
  expect_equal(c(found$y), (iris$Species == "virginica") - predict(fit, iris)[, "virginica"],
               ignore_attr = TRUE)
})
