# prim_boxes() beside the prim package.

source("bench/common.R")
use_packages("prim")
options(coppice.threads = 2L)

# prim takes only numbers.
numbers_of <- function(name, package, response) {
  function() Filter(is.numeric, real_table(name, package, response))
}

# Both peel 5% at a time down to 5% of the rows, paste 1%, and seek high means.
time_boxes <- function(table) {
  x <- as.matrix(table[names(table) != "y"])
  ours <- function(...) {
    set.seed(1)
    prim_boxes(y ~ ., table, minbucket = nrow(table) / 20, ...)
  }
  fits <- new.env()
  fit <- time_side_by_side(
    ours = function() fits$ours <- ours(),
    plain = function() ours(xval = 0),
    peer = function() fits$peer <- prim::prim.box(x, table$y, threshold.type = 1),
    budget = 1
  )
  score <- time_side_by_side(
    ours = function() stats::predict(fits$ours, table, type = "box"),
    peer = function() stats::predict(fits$peer, x), budget = 0.25
  )
  list(coppice = fit[["ours"]], prim = fit[["peer"]],
       "ratio (fit)" = fit[["peer"]] / fit[["ours"]],
       "ratio (no folds)" = fit[["peer"]] / fit[["plain"]],
       "ratio (predict)" = score[["peer"]] / score[["ours"]])
}

tables <- list(
  ozone = numbers_of("ozone", "coppice", "ozone"),
  Boston = numbers_of("BostonHousing", "mlbench", "medv"),
  concrete = numbers_of("concrete", "modeldata", "compressive_strength"),
  "Friedman 1" = function() friedman(5000L, 10L),
  "Friedman 1, larger" = function() friedman(50000L, 10L),
  diamonds = numbers_of("diamonds", "ggplot2", "price")
)

write_report("prim", "PRIM", "prim", report_section(
  "Fitting and prediction", measure_each(tables, time_boxes),
  paste("Seconds to fit. Each ratio is prim's time over coppice's. coppice has two",
        "threads and chooses each box by ten-fold cross-validation, except under",
        "\"no folds\". prim has one thread and does not cross-validate, so the",
        "two do not find the same boxes. Friedman 1 is simulated.")
))
