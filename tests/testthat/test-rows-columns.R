# Columns from other packages count for what they mean, in every model.

# The same model from a table as it is given, and as it is meant.
expect_same_model <- function(model, given, meant) {
  fit <- model$fit(y ~ ., given)
  plain <- model$fit(y ~ ., meant)
  testthat::expect_equal(scores(fit, given), scores(plain, meant))
  testthat::expect_equal(scores(fit, given[7L, ]), scores(plain, meant[7L, ]))
  testthat::expect_equal(assess(fit, given), assess(plain, meant))
  invisible(fit)
}

test_each_model("integer64 and one-column matrices are numbers", function(model, response) {
  skip_if_not_installed("bit64")
  meant <- transform(contract_table(response), x = replace(1e10 * (round(x) - 30), 3L, NA))
  given <- meant
  given$x <- bit64::as.integer64(meant$x)
  given$z <- matrix(meant$z)
  if (response == "number") {
    meant$y <- meant$y - 15
    given$y <- bit64::as.integer64(meant$y)
  }
  expect_same_model(model, given, meant)
})

test_each_model("labelled columns are categories or numbers", function(model, response) {
  skip_if_not_installed("haven")
  meant <- contract_table(response)
  meant[1:2, "x"] <- meant[4L, "g"] <- meant[5L, "y"] <- NA
  coded <- function(x) {
    haven::labelled_spss(replace(as.double(x), is.na(x), 99), na_values = 99,
                         c(stats::setNames(seq_along(levels(x)), levels(x)), refused = 99))
  }
  given <- meant
  given$x <- haven::labelled_spss(replace(meant$x, 1:2, c(-9, -8)), c(seventh = meant$x[7L]),
                                  na_range = c(-9, -1))
  given$g <- coded(meant$g)
  given$y <- coded(meant$y)
  expect_same_model(model, given, meant)
})

test_each_model("units are converted to those that were fitted", function(model, response) {
  skip_if_not_installed("units")
  meant <- contract_table(response)
  given <- meant
  given$x <- units::set_units(meant$x * 1, "km")
  fit <- expect_same_model(model, given, meant)
  given$x <- units::set_units(meant$x * 1000 + 1, "m")
  expect_equal(scores(fit, given), scores(fit, transform(meant, x = x + 0.001)))
  given$x <- units::set_units(meant$x, "kg")
  expect_error(predict(fit, given), "`x` is not in the units")
})

test_each_model("NA may be a level", function(model, response) {
  meant <- contract_table(response)
  meant$g <- factor(meant$g, c("a", "c", "b"))
  given <- transform(meant, g = addNA(factor(g, c("a", "c"))))
  fit <- expect_same_model(model, given, meant)
  for (form in c(as.character, function(g) factor(as.character(g)))) {
    expect_equal(expect_silent(scores(fit, transform(given, g = form(g)))), scores(fit, given))
  }
})

test_each_model("columns without names must agree in number", function(model, response) {
  numbers <- unname(as.matrix(contract_table(response)[c("x", "z", "y")]))
  fit <- model$fit(V3 ~ ., numbers)
  expect_equal(predict(fit, numbers[, 1:2]), predict(fit, numbers))
  expect_error(predict(fit, cbind(1:60, numbers)), "has 4 columns, but the model was fitted on 3")
}, responses = "number")

test_that("`x` without names must keep its width", {
  x <- unname(as.matrix(mtcars[5:6]))
  forest <- random_forest(x, mtcars$mpg, ntree = 3)
  expect_length(predict(forest, x), 32L)
  expect_error(predict(forest, cbind(1:32, x)), "has 3 columns, but the model was fitted on 2")
})

test_that("such columns are read in a process that has not loaded their packages", {
  lapply(c("bit64", "haven", "units"), skip_if_not_installed)
  table <- data.frame(x = bit64::as.integer64(c(-3:-1, 1:4)), w = bit64::as.integer64(rep(2, 7L)),
                      g = haven::labelled_spss(c(1, 2, 1, 2, 1, 9, 2), c(a = 1, b = 2), 9),
                      km = units::set_units(7:1, "km"), y = bit64::as.integer64(c(-3:2, NA) * 2))
  file <- withr::local_tempfile()
  saveRDS(table, file)
  found <- callr::r(function(file) {
    table <- readRDS(file)
    fit <- coppice::cart(y ~ . + I(x / 2), table, weights = w, subset = -1, minsplit = 2)
    list(frame = c(model.frame(fit)), loaded = loadedNamespaces())
  }, list(file))
  expect_false(any(c("bit64", "haven", "units") %in% found$loaded))
  expect_equal(lapply(found$frame, function(x) as.vector(unclass(x))), list(
    y = -2:2 * 2, x = c(-2, -1, 1:3), g = c(2, 1, 2, 1, NA), km = 6:2,
    `I(x/2)` = c(-2, -1, 1:3) / 2, `(weights)` = rep(2, 5L)
  ))
})

test_that("ifelse() of numbers is a term of one row, although it gives logicals for blank rows", {
  fit <- cart(ozone ~ ifelse(temperature > 80, wind, 0), ozone)
  expect_equal(unname(predict(fit, ozone)), unname(predict(fit)))
})
