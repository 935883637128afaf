# adtree(), m5(), lmt() and nbtree() beside Weka, and m5() beside Cubist.
# WEKA_JAR names Weka's jar.

source("bench/common.R")
source("tests/testthat/helper-weka.R")
use_packages("Cubist", "foreign", "testthat")
options(coppice.threads = 2L)

fit_with <- function(method, table, ...) {
  function() {
    set.seed(1)
    method(y ~ ., table, ...)
  }
}

beside_weka <- function(title, method, classifier, tables) {
  report_section(title, measure_each(tables, function(table) {
    ours <- time_side_by_side(two = fit_with(method, table),
                              one = fit_with(method, table, threads = 1L),
                              budget = 0.5)
    weka <- weka_build_seconds(classifier, table)
    list(coppice = ours[["two"]], Weka = weka, ratio = weka / ours[["two"]],
         "ratio (one thread)" = weka / ours[["one"]])
  }))
}

beside_cubist <- function(table) {
  x <- table[names(table) != "y"]
  seconds <- time_side_by_side(
    coppice = fit_with(m5, table),
    Cubist = function() Cubist::cubist(x, table$y), budget = 0.5
  )
  c(seconds, ratio = seconds[["Cubist"]] / seconds[["coppice"]])
}

growth <- function(method, n, classes) {
  seconds <- time_side_by_side(
    small = fit_with(match.fun(method), friedman(n, classes = classes)),
    large = fit_with(match.fun(method), friedman(10L * n, classes = classes)),
    budget = 20
  )
  data.frame(method, rows = n, seconds = seconds[["small"]],
             "with ten times the rows" = seconds[["large"]],
             growth = seconds[["large"]] / seconds[["small"]],
             check.names = FALSE)
}

numbers <- list(
  Boston = function() real_table("BostonHousing", "mlbench", "medv"),
  "Friedman 1" = function() friedman(20000L)
)

classes <- function(n) {
  list(diabetes = function() weka_table("diabetes"),
       "credit-g" = function() weka_table("credit-g"),
       "Friedman 1, two classes" = function() friedman(n, classes = 2L))
}

glass <- list(glass = function() weka_table("glass"))

write_report(
  "model-trees", "Alternating trees and model trees", "Cubist",
  strwrap(width = 100L, paste(
    "Seconds to fit, with each program's defaults. Each ratio is the peer's",
    "time over coppice's, which has two threads. Weka's time is its own figure",
    "for building the model, in a new Java process: it leaves out starting",
    "Java and reading the table, but not Java's warming up, which weighs on",
    "small tables. Friedman 1 is simulated.",
    "[Accuracy](model-trees-accuracy.md) is measured apart."
  )), "",
  beside_weka("adtree() and ADTree", adtree, "ADTree", classes(20000L)),
  beside_weka("m5() and M5P", m5, "M5P", numbers),
  report_section("m5() and Cubist", measure_each(numbers, beside_cubist)),
  beside_weka("lmt() and LMT", lmt, "LMT", c(glass, classes(5000L))),
  beside_weka("nbtree() and NBTree", nbtree, "NBTree",
              c(glass, classes(5000L))),
  report_section("Growth on Friedman 1", rbind(
    growth("adtree", 20000L, 2L), growth("m5", 20000L, 0L),
    growth("lmt", 5000L, 2L), growth("nbtree", 5000L, 2L)
  ))
)
