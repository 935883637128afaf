# How tune_settings() tunes a forest: out of bag, with the forest's own seed and so its own bags.

# The search needs only to rank its trials, which this many trees can do.
most_trial_trees <- 100L

#' @export
trial_judge.coppice_forest <- function(fit, recipe, rows, plan, distribute, execution) {
  check_has_out_of_bag(fit)
  if (!is.null(plan$folds)) abort_argument("folds", "is not used: a forest is judged out of bag.")
  rows$seed <- fit$seed
  rows$source <- NULL
  if (length(plan$values) == 0L) recipe$settings$ntree <- min(fit$ntree, most_trial_trees)
  function(trials, measure, n_before) {
    recipes <- lapply(trials, change_settings, fit = fit, recipe = recipe)
    shared <- list(rows = rows, measure = plan$measure, calibrate = plan$calibrate)
    if (distribute) {
      return(do.call(c, run_on_workers("judge_forests", recipes, shared, execution$asked)))
    }
    n_trials <- if (length(plan$values) == 0L) most_forest_trials else length(trials)
    lapply(seq_along(recipes), function(i) {
      report_progress(execution, n_before + i - 1L, n_trials)
      judge_forests(recipes[i], shared, execution$threads)[[1L]]
    })
  }
}

judge_forests <- function(recipes, shared, threads) {
  lapply(recipes, function(recipe) {
    fit <- refit(recipe, shared$rows, threads)
    if (is.na(fit$oob_error)) abort_argument("fit", "has no out-of-bag rows.")
    if (shared$calibrate && is.factor(fit$y)) fit <- with_calibration(fit, 0.01)
    measure <- check_measure(shared$measure, outcome_of(fit))
    get_rows <- if (measure$name != outcome_of(fit)$loss) function() shared$rows
    predictions <- out_of_bag_predictions(fit, get_rows, list(threads = threads))
    c(trial_figure(predictions, measure, "out-of-bag"), oob_error = fit$oob_error)
  })
}

#' @export
fit_best.coppice_forest <- function(fit, recipe, rows, plan, execution) {
  rows$seed <- fit$seed
  recipe$settings$keep_data <- !is.null(fit[["table"]])
  tuned <- NextMethod()
  if (plan$calibrate && is.factor(tuned$y)) with_calibration(tuned) else tuned
}

# `nodesize` and `minsplit` set the same limit.
#' @export
change_settings.coppice_forest <- function(fit, recipe, settings) {
  if (any(same_limit %in% names(settings))) recipe$settings[same_limit] <- NULL
  NextMethod()
}

#' @export
call_with_settings.coppice_forest <- function(fit, call, settings) {
  if (any(same_limit %in% names(settings))) call <- call[!names(call) %in% same_limit]
  call_with_settings.default(fit, call, settings)
}

same_limit <- c("nodesize", "minsplit")

most_forest_trials <- 10L

# First `mtry` and `cuts`, and then `nodesize`. A setting goes on moving for as long as that helps.
# `mtry` stays within a few times the forest's own, because the time to grow it does too.
#' @export
next_trials.coppice_forest <- function(fit, trials, best) {
  most_mtry <- min(max(length(fit$schema$names), 1L), 4L * fit$mtry)
  own <- list(mtry = fit$mtry, cuts = fit$control$cuts %||% "best",
              nodesize = as.double(fit$control$nodesize))
  vary <- function(trial, mtry = 1, nodesize = 1, cuts = trial$cuts) {
    list(mtry = as.integer(min(max(round(mtry * trial$mtry), 1), most_mtry)), cuts = cuts,
         nodesize = max(round(nodesize * trial$nodesize), 1))
  }
  more <- if (length(trials) == 0L) {
    list(own, vary(own, 2), vary(own, 0.5),
         vary(own, 2, cuts = without(c("best", "random"), own$cuts)))
  } else {
    leader <- trials[[best]]
    list(vary(leader, nodesize = if (leader$nodesize < 3) 8 else 3),
         if (leader$nodesize <= own$nodesize) vary(leader, nodesize = 0.2),
         if (leader$mtry > own$mtry) vary(leader, 2))
  }
  more <- unique(c(trials, Filter(length, more)))
  more[seq_along(more) > length(trials) & seq_along(more) <= most_forest_trials]
}
