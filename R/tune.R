#' Choose a model's settings
#'
#' Fits a model again with other settings, judges each on rows that it has not seen, and returns the
#' model with the best. A forest is judged out of bag, with the same bags each time. Any other model
#' is cross-validated, on the same folds each time.
#'
#' The best of several figures is a little optimistic. [cross_validate()] of a tuned model gives one
#' that is not, since it tunes the model again in each fold.
#'
#' @section What is tried by default:
#' | Model | Settings |
#' | --- | --- |
#' | [random_forest()] | `mtry`, `cuts` and `nodesize`, one after another, with 100 trees at most |
#' | [boosted_trees()] | `maxnodes` and, if it was given `ntree`, `learning_rate` |
#' | [cart()] | `cp` and `minbucket` |
#' | [c45()], [relevance_tree()] | `confidence` and `minbucket` |
#' | [chaid()], [inference_tree()] | `alpha` and `minbucket` |
#' | [optimal_tree()] | `cp`, and `maxdepth` up to the model's own |
#' | [id3()], [random_tree()], [reptree()], [stump()] | `minbucket` |
#' | [m5()] | `smoothing` and `minbucket` |
#' | [lmt()], [nbtree()], [cart_lines()] | `maxdepth` |
#' | [adtree()] | `iterations` |
#' | [mars_splines()] | `degree` and `penalty` |
#' | [prim_boxes()] | `peel` and `se` |
#'
#' The model's own settings are tried too, and come first. Among ties, the first wins. Where a
#' trial sets only one of `cart()`'s `minsplit` and `minbucket`, the other follows from it. A
#' boosted model does not keep its `validation` table, so it is tuned and fitted again without it.
#'
#' @section Calibration:
#' A forest's shares of votes are usually too cautious, and yet a share of 0 claims too much. So its
#' probabilities are calibrated: a small number is added to each share, each is raised to a power,
#' and they are scaled to sum to 1 again. The two numbers are those with the least out-of-bag log
#' loss. The predicted classes do not change, and [shap_values()] still divide the shares of votes.
#' A calibrated forest gives no standard errors: for those, use `calibrate = FALSE`.
#'
#' @param fit Any model.
#' @param ... Values to try, by the name of the fitting function's argument, as in
#'   `minbucket = c(5, 20)`. Every combination is tried. Values that are not single numbers or words
#'   go in a list. For `plot()`, titles, limits and colours: see [coppice-plots].
#' @param data The training rows. By default they are found again through the model's call.
#' @param measure What to choose by: a figure of [assess()] by its name, or a function. By default
#'   it is the one by which [rank_models()] ranks.
#' @param folds The number of folds, for any model but a forest. By default it is 5.
#' @param calibrate Whether to calibrate the probabilities of a forest of classes.
#' @param distribute Whether to share the work among the workers of your `future::plan()`: see
#'   [coppice-distributed].
#' @param x The `tuning` of a tuned model.
#' @inheritParams cart
#' @return The same kind of model, fitted on all of its rows with the best settings. Its `tuning` is
#'   a data frame with a row for each trial: the settings, the measure, its `std_error`, and whether
#'   it `is_best`. A setting is `NA` where the model's own was left as it was. `plot()` draws it,
#'   with one standard error each way.
#' @examples
#' set.seed(1)
#' forest <- tune_settings(random_forest(ozone ~ ., ozone, threads = 2), threads = 2)
#' forest$tuning
#' plot(forest$tuning)
#'
#' tree <- tune_settings(cart(Species ~ ., iris), maxdepth = 1:3, measure = "accuracy")
#' tree$tuning
#' @export
tune_settings <- function(fit, ..., data = NULL, measure = NULL, folds = NULL, calibrate = TRUE,
                          distribute = FALSE, threads = NULL) {
  plan <- list(values = check_values_to_try(list(...)), measure = measure,
               folds = if (!is.null(folds)) check_count(folds, 2),
               calibrate = check_flag(calibrate))
  tune_model(check_model(fit), plan, data, parent.frame(), check_distribute(distribute), threads)
}

check_values_to_try <- function(values) {
  names <- names(values) %||% character(length(values))
  if (!all(nzchar(names)) || anyDuplicated(names)) {
    abort_argument("...", "must name each setting once, as in `minbucket = c(5, 20)`. ",
                   "Give a table as `data =`.")
  }
  for (name in names) {
    if (name %in% c(not_settings, "na.action", "validation", "method")) {
      abort_argument(name, "says which rows are fitted, or how, and is no setting to try.")
    }
    if (length(values[[name]]) == 0L || !is.vector(values[[name]])) {
      abort_argument(name, "must be a vector or a list of the values to try.")
    }
  }
  if (prod(lengths(values)) > most_trials) {
    abort_argument("...", "has ", count_of(prod(lengths(values)), "combination"),
                   " of values, and the limit is ", format(most_trials, big.mark = ","), ".")
  }
  values
}

most_trials <- 10000L

# The `plan` has the `values` to try, if the user gave any, the `measure`, `folds` and `calibrate`.
tune_model <- function(fit, plan, data, caller, distribute, threads) {
  recipe <- refit_recipe(fit, caller)
  recipe$tuning <- NULL
  rows <- check_label_vectors(model_rows(fit, data, caller, in_order = TRUE))
  tuned <- tune_rows(fit, recipe, rows, plan, distribute, threads)

  # A refit knows nothing of the user's call and table.
  best <- attr(tuned, "best")
  attr(tuned, "best") <- NULL
  tuned$call <- call_with_settings(fit, fit$call, best)
  tuned$origin <- fit$origin
  if (!is_format_1(fit)) {
    tuned$origin$settings <- portable_settings(change_settings(fit, recipe, best)$settings, rows)
  }
  tuned$origin$tuning <- portable_settings(c(plan, list(start = recipe)), rows)
  tuned$na.action <- fit$na.action
  tuned
}

# The refit with its `tuning`, and with the `best` settings as an attribute.
tune_rows <- function(fit, recipe, rows, plan, distribute, threads) {
  # On workers, the default number of threads is their own.
  execution <- c(new_execution(threads, "Trying settings"), list(asked = threads))
  measure <- check_measure(plan$measure, outcome_of(fit))
  judge <- trial_judge(fit, recipe, rows, plan, distribute, execution)
  direction <- if (measure$lower_is_better) 1 else -1
  trials <- figures <- list()
  best <- integer()
  repeat {
    more <- if (length(plan$values) == 0L) {
      next_trials(fit, trials, best)
    } else if (length(trials) == 0L) {
      combinations(plan$values)
    }
    if (length(more) == 0L) break
    figures <- c(figures, judge(more, measure, length(trials)))
    trials <- c(trials, more)
    best <- which.min(direction * gather(figures, "value"))
    if (length(best) == 0L) {
      abort_argument("measure", "has no value on the rows that were held out. ",
                     "Choose another, or use fewer `folds`.")
    }
  }
  tuned <- fit_best(fit, change_settings(fit, recipe, trials[[best]]), rows, plan, execution)
  tuned$tuning <- tuning_table(trials, figures, best, measure)
  `attr<-`(tuned, "best", trials[[best]])
}

# A trial is a named list of settings. This gives one for each combination of the `values`.
combinations <- function(values) {
  places <- expand.grid(lapply(values, seq_along), KEEP.OUT.ATTRS = FALSE)
  lapply(seq_len(nrow(places)), function(i) Map(function(x, place) x[[place[i]]], values, places))
}

# Gives a function of some trials, the measure and the number of trials before these. For each trial
# it gives what trial_figure() does.
trial_judge <- function(fit, recipe, rows, plan, distribute, execution) UseMethod("trial_judge")

#' @export
trial_judge.default <- function(fit, recipe, rows, plan, distribute, execution) {
  folds <- draw_folds(fold_scheme(folds = plan$folds %||% 5L), rows, rows$groups)
  function(trials, measure, n_before) {
    jobs <- lapply(trials, function(trial) {
      list(recipe = change_settings(fit, recipe, trial), rows = rows)
    })
    results <- if (distribute) {
      distribute_folds(jobs, folds, execution$asked)
    } else {
      run_folds(jobs, folds, execution$threads)
    }
    lapply(results, function(own) {
      trial_figure(held_out_predictions(own, rows, folds, rows$groups), measure, "cross-validated")
    })
  }
}

trial_figure <- function(predictions, measure, source) {
  figure <- measure$figure(predictions)
  list(value = figure_value(figure), std_error = standard_error(figure$influence(), predictions),
       source = source)
}

fit_best <- function(fit, recipe, rows, plan, execution) UseMethod("fit_best")

#' @export
fit_best.default <- function(fit, recipe, rows, plan, execution) {
  refit(recipe, rows, execution$threads)
}

# The recipe with a trial's `settings`. A setting of NULL goes back to its default.
change_settings <- function(fit, recipe, settings) UseMethod("change_settings")

#' @export
change_settings.default <- function(fit, recipe, settings) {
  recipe$settings[names(settings)] <- settings
  recipe
}

# The model's `call`, as it would be with these settings.
call_with_settings <- function(fit, call, settings) UseMethod("call_with_settings")

#' @export
call_with_settings.default <- function(fit, call, settings) {
  for (name in names(settings)) call[[name]] <- settings[[name]]
  portable_call(call, fit$origin$name)
}
