# The figures by which predictions are judged, and their standard errors.
#
# A figure is a list of its `value` and a function that gives each row's `influence`: the derivative
# of the value with respect to that row's weight. Such a figure is computed from all the rows at
# once, so it stays true where the mean of the figures of small folds would not.

new_measure <- function(label, figure, lower_is_better = TRUE) {
  list(label = label, figure = figure, lower_is_better = lower_is_better)
}

known_measure <- function(name) {
  switch(name,
    rmse = new_measure("RMSE", rmse_figure),
    mse = new_measure("mean squared error", mse_figure),
    mae = new_measure("MAE", mae_figure),
    r_squared = new_measure("R-squared", r_squared_figure, FALSE),
    deviance = new_measure("mean deviance", deviance_figure),
    pinball = new_measure("pinball loss", function(x) mean_figure(x$pinball, x)),
    concordance = new_measure("concordance", concordance_figure, FALSE),
    brier = new_measure("Brier score", function(x) {
      if (is.factor(x$observed)) brier_figure(x) else censored_brier_figure(x)
    }),
    log_loss = new_measure("log loss", log_loss_figure),
    accuracy = new_measure("accuracy", accuracy_figure, FALSE),
    balanced_accuracy = new_measure("class-averaged accuracy", balanced_accuracy_figure, FALSE),
    kappa = new_measure("kappa", kappa_figure, FALSE),
    auc = new_measure("AUC", auc_figure, FALSE),
    pr_auc = new_measure("precision-recall AUC", pr_auc_figure, FALSE)
  )
}

# The labels that print() gives to figures, and to the few other numbers that it lists with them.
measure_labels <- function(names) {
  others <- c(optimistic_error = "Optimistic error", pessimistic_error = "Pessimistic error",
              leaves = "Leaves")
  capitalise(vapply(names, function(name) known_measure(name)$label %||% others[[name]], ""))
}

# The measure that a user's `measure =` asks for, with its `name` and a function to `compute` its
# value from predictions.
check_measure <- function(measure, outcome, name = "measure") {
  if (is.function(measure)) {
    found <- c(name = "loss", new_measure("loss", own_figure(measure, outcome)))
  } else {
    choices <- union(outcome$measures, outcome$loss)
    measure <- check_choice(measure %||% choices[1L], choices, name)
    found <- c(name = measure, known_measure(measure))
  }
  found$compute <- function(predictions) figure_value(found$figure(predictions))
  found
}

# A user's function takes either the result of assess(), or the predictions themselves.
own_figure <- function(loss, outcome) {
  wanted <- names(formals(args(loss)))
  value <- function(predictions) {
    if (length(wanted) == 1L) {
      return(loss(assess_predictions(predictions, outcome)))
    }
    if (!is.null(predictions$weights) && !"weights" %in% wanted) {
      abort_argument("measure", "must have an argument `weights`, since these rows have weights ",
                     "or counts.")
    }
    extras <- list(prob = predictions$prob, weights = prediction_weights(predictions))
    do.call(loss, c(list(predictions$observed, predictions$predicted),
                    extras[names(extras) %in% wanted]))
  }
  function(predictions) {
    found <- value(predictions)
    if (!is.numeric(found) || length(found) != 1L) {
      abort_argument("measure", "must give one number.")
    }
    list(value = unname(found), influence = function() jackknife_influence(value, predictions))
  }
}

# Without a formula for the influence, blocks of rows are left out in turn, and the rows of a block
# share its effect. The blocks are scaled so that standard_error() gives the jackknife's.
jackknife_influence <- function(value, predictions, most_blocks = 20L) {
  weights <- prediction_weights(predictions)
  units <- prediction_units(predictions)
  n_blocks <- min(most_blocks, max(units))
  if (n_blocks < 2L || !is.null(predictions$counts)) {
    return(NA * weights)
  }
  block <- (units - 1L) %% n_blocks + 1L
  values <- vapply(seq_len(n_blocks), function(b) {
    value(take_predictions(predictions, block != b))
  }, 0)
  effects <- (mean(values) - values) * sqrt((n_blocks - 1) / n_blocks)
  sizes <- sqrt(sum_by(sum_by(weights, units, max(units))^2, block[!duplicated(units)], n_blocks))
  (effects / sizes)[block]
}

take_predictions <- function(predictions, kept) lapply(predictions, take_values, kept)

# A figure that the rows cannot give, such as the AUC of one class, is NA.
figure_value <- function(figure) if (is.nan(figure$value)) NA_real_ else figure$value

# Every figure of an outcome.
outcome_figures <- function(predictions, outcome) {
  predictions <- outcome$prepare(predictions)
  lapply(stats::setNames(nm = outcome$measures), function(x) known_measure(x)$figure(predictions))
}

measure_predictions <- function(predictions, outcome) {
  vapply(outcome_figures(predictions, outcome), figure_value, 0)
}

# A list of the figures, and of the tables behind them.
assess_predictions <- function(predictions, outcome) {
  predictions <- outcome$prepare(predictions)
  c(as.list(measure_predictions(predictions, outcome)), outcome$tables(predictions))
}

prediction_weights <- function(predictions) {
  predictions$weights %||% rep(1, NROW(predictions$observed))
}

# A number for each prediction. Those that share one are not independent: they are of one `group`.
prediction_units <- function(predictions) {
  group <- predictions$group
  if (is.null(group)) seq_len(NROW(predictions$observed)) else match(group, unique(group))
}

average <- function(x, predictions) stats::weighted.mean(x, prediction_weights(predictions))

# The figure that is the mean of a value for each row.
mean_figure <- function(x, predictions) {
  value <- average(x, predictions)
  list(value = value, influence = function() (x - value) / sum(prediction_weights(predictions)))
}

# How much a figure would vary between samples of rows, by the delta method.
standard_error <- function(influence, predictions) {
  weights <- prediction_weights(predictions)
  effects <- replace(weights * influence, weights == 0, 0)
  if (is.null(predictions$group)) {
    counts <- (predictions$counts %||% 1) * (weights > 0)
    n <- sum(counts)
    variance <- sum(effects^2 / pmax(counts, 1))
  } else {
    n <- length(unique(predictions$group[weights > 0]))
    variance <- sum(rowsum(effects, predictions$group)^2)
  }
  if (n > 1 && !is.na(variance)) sqrt(variance * n / (n - 1)) else NA_real_
}
