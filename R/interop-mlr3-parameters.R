# The hyperparameters of the learners for mlr3. A setting means the same in every fitting function
# that has it, so its domain is given once, and each learner takes those among its own arguments.

# A list that holds one value under each of several names.
under_names <- function(value, ...) lapply(stats::setNames(nm = c(...)), \(name) value)

# Each is the name of a function of paradox, and then its arguments. A fitting function still checks
# any narrower range of its own.
setting_domains <- function() {
  whole <- function(lower, upper = Inf, ...) {
    list("p_int", lower = lower, upper = upper, special_vals = list(...))
  }
  number <- function(lower, upper = Inf) list("p_dbl", lower = lower, upper = upper)
  choice <- function(levels) list("p_fct", levels = levels)
  c(
    under_names(whole(0L), "minsplit", "minbucket", "maxcompete", "maxsurrogate", "max_iterations",
                "xval", "minspan", "endspan", "nfold"),
    under_names(whole(1L), "ntree", "mtry", "nodesize", "window", "degree", "nk", "nprune",
                "maxboxes", "threads"),
    under_names(whole(2L), "bins", "folds"),
    under_names(whole(1L, Inf, Inf), "maxnodes", "maxleaves"),
    under_names(number(0, 1), "cp", "minshare", "learning_rate", "subsample", "alpha",
                "alpha_merge", "alpha_resplit", "minvariance", "saving", "thresh"),
    under_names(number(0, 0.5), "confidence", "trim", "peel", "paste"),
    under_names(number(0), "l2", "delta", "time_limit", "smoothing", "penalty", "se"),
    under_names(list("p_lgl"), "replace", "prune", "raise", "binary", "simplify", "split_missing"),
    under_names(list("p_uty"), "parms", "cost", "monotone", "sampsize", "classwt", "validation",
                "support", "relevance"),
    list(maxdepth = whole(0L, Inf, Inf), iterations = whole(0L, Inf, "cv", "aic"),
         usesurrogate = whole(0L, 2L), surrogatestyle = whole(0L, 1L), power = number(1, 2),
         method = choice(c("anova", "poisson")), cuts = choice(c("best", "random")),
         loss = choice(without(names(boost_losses), c("log", "cox", "quantile"))),
         criterion = choice(without(names(criterion_measures), "variance")),
         pmethod = choice(mars_pmethods), direction = choice(c("high", "low")))
  )
}

# The settings that mean nothing for a type of task.
unused_settings <- list(classif = c("method", "loss", "delta", "power"),
                        regr = c("classwt", "criterion"))

# A function's arguments with their defaults, and those that it hands on to cart_control().
fitter_arguments <- function(fitter) {
  control <- as.list(formals(cart_control))
  c(as.list(formals(fitter)),
    switch(fitter, cart = control, cart_lines = control[names(control) != "xval"]))
}

learner_parameters <- function(fitter, task) {
  domains <- setting_domains()
  defaults <- fitter_arguments(fitter)
  names <- without(intersect(names(defaults), names(domains)), unused_settings[[task]])
  parameters <- do.call(paradox::ps, lapply(stats::setNames(nm = names), function(name) {
    domain <- domains[[name]]
    # An argument without a default has the empty name in its place.
    is_required <- is.name(defaults[[name]]) && !nzchar(defaults[[name]])
    domain$tags <- c("train", if (name == "threads") c("predict", "threads"),
                     if (is_required) "required")
    if (!is_required && is.atomic(defaults[[name]])) domain$default <- defaults[[name]]
    do.call(domain[[1L]], domain[-1L], envir = asNamespace("paradox"))
  }))
  # mlr3 runs fits side by side and does its own resampling.
  parameters$values <- c(list(threads = 1L), if (fitter == "cart") list(xval = 0L))
  parameters
}
