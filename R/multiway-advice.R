# What to tell the user of a multiway tree that has no split. Advice is tried before it is given, on
# a tree of depth 1, so it costs about what the root did.

root_advice <- function(rows, request, settings, stop) {
  if (stop == "pure") {
    return(NULL)
  }
  # The tree did have a split, which only this setting took away.
  if (stop == "pruned" && settings$pruning == "error_based") {
    return("`prune = FALSE` gives a split.")
  }
  splits_with <- function(changes, rows) {
    splits_root(request$name, replace(request$settings, names(changes), changes), rows)
  }
  changes <- list()
  for (step in looser_settings(request$name, settings, stop)) {
    changes[names(step)] <- step
    if (splits_with(changes, rows)) {
      return(paste0("`", paste(names(changes), "=", changes, collapse = ", "), "` gives a split."))
    }
  }
  if (stop == "collapsed" && is.null(case_weights(rows)) && splits_with(list(), balanced(rows))) {
    y <- term_label(rows$schema$response)
    return(c("To give every class the same total weight, and so get a split, use",
             paste0("`weights = 1 / ave(seq_along(", y, "), ", y, ", FUN = length)`.")))
  }
  other_method_advice(rows, request$name)
}

splits_root <- function(name, settings, rows) {
  settings$maxdepth <- if (name != "stump") 1
  length(with_preserved_seed(fit_rows(name, rows, settings))$nodes$id) > 1L
}

# For when no setting of the method `name` gives a split.
other_method_advice <- function(rows, name) {
  if (name != "stump" && splits_root("stump", list(), rows)) {
    "`stump()` gives the best single split all the same."
  } else if (is.factor(rows$y) && splits_root("id3", list(), rows)) {
    "No predictor gains anything alone. `id3()` gives a split all the same."
  } else {
    "No predictor gains anything, so no setting gives a split."
  }
}

# The changes to try, each on top of those before it.
looser_settings <- function(name, settings, stop) {
  has_limits <- settings$minbucket > 1 || settings$minsplit > 2
  steps <- list(
    if (settings$maxdepth == 0) list(maxdepth = 1),
    if (stop == "minsplit") list(minsplit = 2),
    if (settings$pruning == "reduced_error") list(prune = FALSE),
    if (!is.null(settings$chaid)) list(alpha = 1),
    if (has_limits && stop != "collapsed") {
      list(minsplit = 2, minbucket = min(settings$minbucket, 1))
    },
    if (settings$pruning == "error_based" && stop != "collapsed") list(prune = FALSE)
  )
  arguments <- names(formals(get(name, topenv())))
  Filter(length, lapply(steps, function(step) step[names(step) %in% arguments]))
}

balanced <- function(rows) {
  rows$weights <- 1 / tabulate(rows$y)[rows$y]
  rows
}
