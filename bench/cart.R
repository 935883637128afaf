# cart() beside rpart(). Run from the repository's root: Rscript bench/cart.R
source("bench/common.R")
use_packages("rpart")

large <- list(
  "Friedman 1" = function() friedman(1e5),
  "Friedman 1, two classes" = function() friedman(1e5, classes = 2L),
  "Friedman 1, ten classes" = function() friedman(5e4, classes = 10L),
  "Friedman 1, 10% missing" = function() with_missing(friedman(5e4), 0.1),
  "Friedman 1, factors" = function() with_factors(friedman(5e4), 12L),
  "Friedman 1, 8 values" = function() with_few_values(friedman(2e5), 8L),
  "Friedman 1, a million rows" = function() friedman(1e6, 5L),
  LetterRecognition = function() {
    real_table("LetterRecognition", "mlbench", "lettr")
  },
  Shuttle = function() real_table("Shuttle", "mlbench", "Class"),
  diamonds = function() real_table("diamonds", "ggplot2", "price")
)
mostly_missing <- lapply(large[c("LetterRecognition", "Shuttle", "diamonds")], function(make) {
  function() with_missing(make(), 0.6)
})
mostly_missing$"Friedman 1" <- function() with_missing(friedman(5e4), 0.6)
small <- list(
  ozone = function() real_table("environmental", "lattice", "ozone"),
  kyphosis = function() real_table("kyphosis", "rpart", "Kyphosis"),
  cu.summary = function() real_table("cu.summary", "rpart", "Price"),
  Boston = function() real_table("Boston", "MASS", "medv")
)

time_fits <- function(table, ...) {
  times <- time_side_by_side(
    rpart = function() rpart::rpart(y ~ ., table, ...),
    two = function() cart(y ~ ., table, ..., threads = 2),
    one = function() cart(y ~ ., table, ..., threads = 1),
    budget = 1
  )
  list(rpart = times[["rpart"]], "cart, 2 threads" = times[["two"]],
       "cart, 1 thread" = times[["one"]],
       "ratio, 2 threads" = times[["rpart"]] / times[["two"]],
       "ratio, 1 thread" = times[["rpart"]] / times[["one"]])
}

time_predictions <- function(table) {
  theirs <- rpart::rpart(y ~ ., table, xval = 0)
  ours <- cart(y ~ ., table, xval = 0)
  times <- time_side_by_side(
    rpart = function() predict(theirs, table),
    cart = function() predict(ours, table, threads = 2),
    budget = 0.3
  )
  c(times, ratio = times[["rpart"]] / times[["cart"]])
}

measure_memory <- function(table) {
  peaks <- c(
    rpart = peak_megabytes(function(t) rpart::rpart(y ~ ., t), table),
    cart = peak_megabytes(function(t) coppice::cart(y ~ ., t, threads = 2), table)
  )
  c(peaks, ratio = peaks[["rpart"]] / peaks[["cart"]])
}

write_report(
  "cart", "cart() beside rpart()", "rpart",
  report_section("The default call", measure_each(large, time_fits),
                 "Seconds, with a formula, ten folds and surrogates."),
  report_section("With cp = 1e-4",
                 measure_each(large, function(t) time_fits(t, cp = 1e-4)),
                 "Seconds."),
  report_section("With 60% of the values missing", measure_each(mostly_missing, time_fits),
                 "Seconds for the default call. The values are removed at random."),
  report_section("Small tables", measure_each(small, time_fits),
                 "Seconds for the default call."),
  report_section("Prediction", measure_each(large, time_predictions),
                 "Seconds to predict every row with the default tree."),
  report_section("Peak memory", measure_each(large[c(1L, 4L, 9L, 10L)],
                                             measure_memory),
                 "Megabytes beyond the table, for the default call.")
)
