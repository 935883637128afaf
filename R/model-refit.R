# Fitting a model again, with its own settings, on other rows.

# All that is needed for that, as plain values that can be sent to another process: the `name` of
# the fitting function and its `settings`. If the model was changed after fitting, `finish` has the
# `name` and `settings` of a function of a model and its rows, which changes it likewise. If it was
# tuned, `tuning` has the plan, with the recipe from which that had its `start`.
refit_recipe <- function(fit, caller) UseMethod("refit_recipe")

#' @export
refit_recipe.coppice_model <- function(fit, caller) {
  origin <- fit$origin
  settings <- if (is_format_1(fit)) format_1_settings(fit, caller) else origin$settings
  if (!is.character(origin$name) || !is.list(settings)) abort_damaged("origin")
  list(name = origin$name, settings = settings, tuning = origin[["tuning"]])
}

refit <- function(recipe, rows, threads) {
  # Through the option, since not every model has the argument.
  before <- options(coppice.threads = threads)
  on.exit(options(before))
  plan <- recipe[["tuning"]]
  fit <- if (is.null(plan)) {
    fit_rows(recipe$name, rows, recipe$settings)
  } else {
    tune_rows(refit(plan$start, rows, threads), plan$start, rows, plan, FALSE, threads)
  }
  if (is.null(recipe$finish)) {
    return(fit)
  }
  do.call(recipe$finish$name, c(alist(fit, rows), recipe$finish$settings))
}

# Calls a fitting function on rows that have been read already. Such a model is for the package's
# own use: it has no fingerprint, and so cannot find its rows again.
fit_rows <- function(name, rows, settings) {
  rows$origin <- NULL
  arguments <- c(list(formula = structure(rows, class = "coppice_rows")), settings)
  call <- as.call(c(as.name(name), lapply(stats::setNames(nm = names(arguments)), as.name)))
  eval(call, arguments, topenv())
}
