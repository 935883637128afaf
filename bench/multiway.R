# The multiway trees beside Weka's and C50's. WEKA_JAR must name Weka's jar.

source("bench/common.R")
source("tests/testthat/helper-weka.R")
use_packages("C50", "foreign", "testthat")
options(coppice.threads = 2L)

# Weka wants the response last.
mlbench_table <- function(name, response) {
  function() {
    table <- real_table(name, "mlbench", response)
    table[order(names(table) == "y")]
  }
}

classes <- list(
  LetterRecognition = mlbench_table("LetterRecognition", "lettr"),
  Satellite = mlbench_table("Satellite", "classes"),
  DNA = mlbench_table("DNA", "Class"),
  Shuttle = mlbench_table("Shuttle", "Class"),
  "Friedman 1, two classes" = function() friedman(100000L, classes = 2L),
  "Friedman 1, 10% missing" = function() {
    with_missing(friedman(20000L, classes = 2L), 0.1)
  },
  "Friedman 1, half factors" = function() {
    with_factors(friedman(30000L, classes = 3L), 8L)
  }
)
numbers <- list("Friedman 1, numbers" = function() friedman(100000L))
# Weka's Id3 takes only factors.
factors <- list(
  DNA = classes$DNA,
  "LetterRecognition, as factors" = function() {
    change_predictors(classes$LetterRecognition(), factor)
  }
)

fit_on <- function(method, table, threads) {
  function() {
    set.seed(1)
    method(y ~ ., table, threads = threads)
  }
}

beside_c45 <- function(table) {
  x <- table[names(table) != "y"]
  fits <- new.env()
  fit <- time_side_by_side(
    ours = function() fits$ours <- c45(y ~ ., table),
    alone = fit_on(c45, table, 1L),
    c50 = function() fits$c50 <- C50::C5.0(x, table$y), budget = 1
  )
  some <- utils::head(x, 20000L)
  score <- time_side_by_side(
    ours = function() stats::predict(fits$ours, some),
    c50 = function() stats::predict(fits$c50, some), budget = 0.25
  )
  j48 <- weka_build_seconds("J48", table)
  list(coppice = fit[["ours"]], "one thread" = fit[["alone"]], J48 = j48,
       C5.0 = fit[["c50"]], "ratio (J48)" = j48 / fit[["ours"]],
       "ratio (C5.0)" = fit[["c50"]] / fit[["ours"]],
       "ratio (C5.0, predict)" = score[["c50"]] / score[["ours"]])
}

beside_weka <- function(title, method, classifier, tables) {
  measure <- function(table) {
    fit <- time_side_by_side(ours = fit_on(method, table, 2L),
                             alone = fit_on(method, table, 1L), budget = 0.5)
    weka <- weka_build_seconds(classifier, table)
    list(coppice = fit[["ours"]], "one thread" = fit[["alone"]], Weka = weka,
         ratio = weka / fit[["ours"]])
  }
  report_section(paste0("`", title, "()` and ", classifier),
                 measure_each(tables, measure))
}

growth <- function(table) {
  methods <- list(c45 = c45, reptree = reptree, id3 = id3, chaid = chaid)
  do.call(time_side_by_side, c(lapply(methods, fit_on, table, 2L), budget = 0.5))
}
sizes <- lapply(c(small = 20000L, "ten times" = 200000L), function(n) {
  function() friedman(n, classes = 2L)
})

write_report(
  "multiway", "Multiway trees", "C50",
  report_section(
    "`c45()`, J48 and C5.0", measure_each(classes, beside_c45),
    paste("Seconds to fit with each program's defaults. Each ratio is the peer's",
          "time over coppice's on two threads; the peers have one. Weka's time is",
          "its own figure for building the model once, which leaves out starting",
          "Java and reading the file, but not Java's compiling as it runs.",
          "Prediction is of 20,000 rows at most. Friedman 1 is simulated.")
  ),
  beside_weka("reptree", reptree, "REPTree", c(classes, numbers)),
  beside_weka("id3", id3, "Id3", factors),
  beside_weka("random_tree", random_tree, "RandomTree", classes[c(1L, 4L, 7L)]),
  beside_weka("stump", stump, "DecisionStump", classes[c(1L, 4L, 7L)]),
  report_section(
    "Growth with the rows", measure_each(sizes, growth),
    "Seconds to fit two-class Friedman 1. `chaid()` is timed beside no peer."
  )
)
