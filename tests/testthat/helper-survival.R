# Simulated times with ties, whose hazard rises with `x` and with `g`. `z` is noise.
survival_table <- function(n = 200L, seed = 1L, digits = 1L) {
  withr::local_seed(seed)
  table <- data.frame(x = stats::rnorm(n), g = gl(3L, 1L, n), z = stats::runif(n))
  event <- stats::rexp(n, exp(table$x + (table$g == 2L)) / 5)
  censored <- stats::rexp(n, 1 / 10)
  cbind(table, time = round(pmin(event, censored), digits) + 10^-digits,
        status = as.integer(event <= censored))
}

survival_formula <- survival::Surv(time, status) ~ .

survival_models <- list(
  cart = function(data, ..., formula = survival_formula) cart(formula, data, ...),
  inference_tree = function(data, ..., formula = survival_formula) {
    inference_tree(formula, data, ...)
  },
  random_forest = function(data, ..., formula = survival_formula) {
    random_forest(formula, data, ntree = 40, ...)
  },
  boosted_trees = function(data, ..., formula = survival_formula) {
    boosted_trees(formula, data, ntree = 30, maxnodes = 4, ...)
  }
)

test_each_survival_model <- function(description, check, names = base::names(survival_models)) {
  for (name in names) {
    testthat::test_that(paste0(name, "() of survival times: ", description), {
      withr::local_seed(1)
      check(survival_models[[name]])
    })
  }
}

# The survival package's Kaplan-Meier curve of some rows, at ascending `times`.
reference_curve <- function(rows, times, weights = rep(1, nrow(rows))) {
  curve <- survival::survfit(survival::Surv(rows$time, rows$status) ~ 1, weights = weights)
  summary(curve, times = times, extend = TRUE)$surv
}
