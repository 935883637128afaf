# What the modelling frameworks share: how they are told of coppice, and how a model is fitted and
# read on their behalf.

# Loading one of these takes seconds, so coppice waits until the user does.
framework_hooks <- function() list(parsnip = register_engines, mlr3 = register_learners)

.onLoad <- function(libname, pkgname) {
  hooks <- framework_hooks()
  for (package in names(hooks)) {
    setHook(packageEvent(package, "onLoad"), hooks[[package]])
    if (isNamespaceLoaded(package)) hooks[[package]]()
  }
}

# A hook that outlived the namespace would register functions that can no longer run.
.onUnload <- function(libpath) {
  hooks <- framework_hooks()
  for (package in names(hooks)) {
    event <- packageEvent(package, "onLoad")
    setHook(event, Filter(function(hook) !identical(hook, hooks[[package]]), getHook(event)),
            "replace")
  }
}

# Calls the fitting function `name`. Everything goes by value, so that no column of the table can be
# mistaken for an argument. A framework's `weights` are relative even if they are whole numbers.
# They get hardhat's class for that, or some methods would stop to ask whether they are counts.
fit_for_framework <- function(name, arguments, weights = NULL) {
  if (!is.null(weights)) {
    arguments$weights <- structure(as.double(weights), class = "hardhat_importance_weights")
  }
  do.call(name, arguments, envir = topenv())
}

predicts_classes <- function(fit) "prob" %in% outcome_of(check_model(fit))$types

# A number or a class for each row. Without a `type`, cart() would give probabilities.
point_predictions <- function(fit, newdata, ...) {
  unname(predict(fit, newdata, type = if (predicts_classes(fit)) "class", ...))
}

# Numbers, or a matrix with a named column for each class or output.
numeric_predictions <- function(fit, newdata, ...) {
  values <- predict(fit, newdata, type = if (predicts_classes(fit)) "prob", ...)
  if (is.matrix(values)) `rownames<-`(values, NULL) else unname(values)
}

# A model that another package fitted cannot find its rows through its call, so unless told
# otherwise it gives the measure that needs none.
importance_without_rows <- function(fit, ...) {
  if (...length() == 0L) {
    return(variable_importance(fit, type = own_importance(check_model(fit))$type))
  }
  variable_importance(fit, ...)
}

# A boosted model that predicts new rows as if it had stopped after `ntree` rounds, so that one fit
# serves a whole grid. Survival curves need a new baseline, and so the training `rows`.
first_rounds <- function(fit, ntree, rows = NULL) {
  fit$trees <- trees_up_to_round(fit$trees, ntree)
  if (!is.null(rows)) {
    risks <- offset_scores(as_ensemble(fit), rows, new_execution(NULL, "Predicting"))
    fit$baseline <- baseline_hazard(rows$y, case_weights(rows), risks)
  }
  fit
}
