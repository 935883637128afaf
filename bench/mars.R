# mars_splines() beside earth: time to fit and to predict, and held-out error.

source("bench/common.R")
use_packages("earth")
library(earth) # it looks for its own contrasts on the search path
options(coppice.threads = 2L)

# earth takes no missing values, and no levels that it has not seen.
complete_table <- function(name, package, response, drop = NULL) {
  function() {
    table <- real_table(name, package, response)
    table <- stats::na.omit(table[!names(table) %in% drop])
    is_text <- vapply(table, is.character, NA)
    droplevels(change_predictors(table, factor, is_text))
  }
}

fit_earth <- function(table, degree, w = NULL) {
  glm <- if (is.factor(table$y)) list(family = stats::binomial)
  # Its logistic fits warn of separation.
  suppressWarnings(
    earth::earth(y ~ ., table, weights = w, degree = degree, glm = glm)
  )
}

time_models <- function(degree, is_weighted = FALSE) {
  function(table) {
    set.seed(1)
    w <- if (is_weighted) stats::runif(nrow(table), 0.5, 2)
    fits <- new.env()
    fit <- time_side_by_side(
      ours = function() fits$ours <- mars_splines(y ~ ., table, w, degree = degree),
      peer = function() fits$peer <- fit_earth(table, degree, w),
      budget = 0.5
    )
    score <- time_side_by_side(
      ours = function() stats::predict(fits$ours, table),
      peer = function() stats::predict(fits$peer, table), budget = 0.25
    )
    list(coppice = fit[["ours"]], earth = fit[["peer"]],
         "ratio (fit)" = fit[["peer"]] / fit[["ours"]],
         "ratio (predict)" = score[["peer"]] / score[["ours"]])
  }
}

# Mean squared error or error rate, over three rounds of the same five folds.
held_out_error <- function(table, fit) {
  set.seed(1)
  losses <- replicate(3L, {
    folds <- sample(rep_len(1:5, nrow(table)))
    unlist(lapply(1:5, function(k) {
      model <- fit(table[folds != k, ])
      test <- table[folds == k, ]
      if (is.factor(test$y)) {
        as.character(stats::predict(model, test, type = "class")) != test$y
      } else {
        (c(stats::predict(model, test)) - test$y)^2
      }
    }))
  })
  mean(losses)
}

compare_errors <- function(degree) {
  function(table) {
    ours <- held_out_error(table, function(rows) {
      mars_splines(y ~ ., rows, degree = degree)
    })
    peer <- held_out_error(table, function(rows) fit_earth(rows, degree))
    list(coppice = ours, earth = peer, "ratio (%)" = 100 * ours / peer)
  }
}

timed <- list(
  ozone = complete_table("ozone", "coppice", "ozone"),
  Boston = complete_table("BostonHousing", "mlbench", "medv"),
  "Friedman 1" = function() friedman(20000L),
  "Friedman 1, larger" = function() friedman(50000L),
  "Friedman 1, two classes" = function() friedman(20000L, classes = 2L),
  diamonds = complete_table("diamonds", "ggplot2", "price"),
  Satellite = complete_table("Satellite", "mlbench", "classes")
)
timed_with_weights <- c(timed[1:2],
                        "Friedman 1" = function() friedman(500L, 10L))

judged <- list(
  airquality = complete_table("airquality", "datasets", "Ozone"),
  biomass = complete_table("biomass", "modeldata", "HHV", c("sample", "dataset")),
  Boston = timed$Boston,
  concrete = complete_table("concrete", "modeldata", "compressive_strength"),
  mpg = complete_table("mpg", "ggplot2", "hwy", c("model", "cty")),
  ozone1 = complete_table("ozone1", "earth", "O3"),
  penguins = complete_table("penguins", "modeldata", "body_mass_g"),
  quakes = complete_table("quakes", "datasets", "mag"),
  Sacramento = complete_table("Sacramento", "modeldata", "price", c("city", "zip")),
  Pima = complete_table("Pima.te", "MASS", "type"),
  Glass = complete_table("Glass", "mlbench", "Type"),
  "Friedman 1" = function() friedman(1000L, 10L),
  cars = complete_table("Cars93", "MASS", "MPG.city",
                        c("Manufacturer", "Model", "Make", "MPG.highway")),
  cpus = complete_table("cpus", "MASS", "perf", c("name", "estperf")),
  crabs = complete_table("crabs", "MASS", "BD", "index"),
  swiss = complete_table("swiss", "datasets", "Fertility"),
  credit = complete_table("credit_data", "modeldata", "Status"),
  Vehicle = complete_table("Vehicle", "mlbench", "Class")
)

seconds <- "Seconds to fit. Each ratio is earth's time over coppice's."
errors <- paste(
  "Mean squared error or error rate in three rounds of five folds, with default",
  "settings. The ratio is coppice's error as a percentage of earth's. The rules",
  "for the fewest rows beyond a knot were settled on the tables down to",
  "Friedman 1, which is simulated, and not on the last six."
)
write_report(
  "mars", "MARS", "earth",
  report_section("Degree 2", measure_each(timed, time_models(2L)), paste(
    seconds, "coppice has two threads, and earth can use only one."
  )),
  report_section("Degree 1", measure_each(timed, time_models(1L)), seconds),
  report_section(
    "Degree 2, with weights",
    measure_each(timed_with_weights, time_models(2L, is_weighted = TRUE)),
    paste(seconds, "With weights earth refits at every knot, so these tables",
          "are small.")
  ),
  report_section("Held-out error, degree 1",
                 measure_each(judged, compare_errors(1L)), errors),
  report_section("Held-out error, degree 2",
                 measure_each(judged, compare_errors(2L)))
)
