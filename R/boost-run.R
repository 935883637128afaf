# Runs the core, and makes one ensemble of what its recipes and folds have grown.

# The fields of a boosted model: see boost-object.R.
boost_rows <- function(rows, validation, control, given, ntree, execution) {
  # A row without weight must have no part in the bins, the folds or the random draws.
  used <- rows_that_count(rows)
  control$bins <- control$bins %||% usual_bins(used)
  recipes <- choose_recipes(used, given, control)
  training <- boost_training(used, control$loss)
  folds <- no_folds
  if (!is.null(validation)) {
    held_out <- boost_training(rows_that_count(validation), control$loss)
    training <- append_validation(training, held_out)
    folds$validation <- training$validation
  } else if (control$chooses_rounds) {
    folds <- boost_folds(used)
  }
  holds_out <- folds$n_folds > 0L || !is.null(validation)
  # A single row has nothing to hold out, and nothing to learn.
  if (!holds_out) recipes <- recipes[1L]
  n_rounds <- ntree %||% if (holds_out) most_chosen_rounds(recipes) else 1L
  run <- run_boosting(training, control, recipes, folds, n_rounds, execution)

  mixture <- if (holds_out) {
    mix_recipes(run, training, folds, control$loss)
  } else {
    list(weights = 1, loss = NA_real_)
  }
  run$start <- run$start + mixture$shifts %||% 0
  fields <- boosted_fields(run, recipes, mixture, control, max(1L, folds$n_run))
  fields$held_out <- if (!is.null(validation)) "validation" else if (holds_out) folds$n_run
  fields$incomplete <- incomplete_columns(rows$table)
  fields$sums <- if (is.null(validation) && used$table$n_rows == rows$table$n_rows) {
    mixed_sums(run$recipes, mixture$weights)
  } else {
    leaf_sums(fields$trees, control$loss, rows$table, execution)
  }
  fields
}

# The training rows' sums of leaves, averaged over each recipe's runs and weighted over the recipes.
mixed_sums <- function(fits, weights) {
  Reduce(`+`, Map(function(fit, weight) {
    Reduce(`+`, fit$sums) * (weight / length(fit$sums))
  }, fits, weights))
}

# What the glue's read_response() takes. The weights average 1, so that `l2` means the same on any
# scale of them.
boost_training <- function(rows, loss) {
  weights <- rows$weights
  if (!is.null(weights)) {
    weights <- weights / max(weights)
    weights <- weights / stats::weighted.mean(weights, row_counts(rows))
  }
  c(loss_response(loss, rows), list(table = rows$table, weights = weights, counts = rows$counts))
}

# Each recipe's trees are given their `output` and `round`. `earlier` has the `first_round` and
# `sums` of a run that is to go on.
run_boosting <- function(training, control, recipes, folds, n_rounds, execution,
                         earlier = list(first_round = 0L)) {
  outputs <- control$loss$outputs
  n_runs <- max(1L, folds$n_run)
  check_boosting_size(training$table$n_rows, length(outputs), length(recipes) * n_runs,
                      if (folds$n_folds == 0L && is.null(folds$validation)) n_rounds else 1)
  plan <- c(control[c("loss", "bins", "seed")], folds, earlier,
            list(recipes = lapply(recipes, core_recipe, control), most_rounds = n_rounds))
  run <- cpp_boost(training, plan, execution)
  run$recipes <- lapply(run$recipes, function(fit) {
    rounds <- earlier$first_round + seq_along(fit$fitted_losses)
    fit$trees$output <- rep(outputs, length(rounds) * n_runs)
    fit$trees$round <- rep(rep(rounds, each = length(outputs)), n_runs)
    cut_at_round(fit, rounds[fit$n_rounds], control$loss, training$table, execution)
  })
  run
}

# Drops the trees after the `last` round, and takes them out of each run's `sums`. They are few, so
# that is much quicker than to add up the others again.
cut_at_round <- function(fit, last, loss, table, execution) {
  is_late <- fit$trees$round > last
  if (!any(is_late)) {
    return(fit)
  }
  late <- matrix(which(is_late), ncol = length(fit$sums))
  for (i in seq_along(fit$sums)) {
    fit$sums[[i]] <- fit$sums[[i]] -
      leaf_sums(take_trees(fit$trees, late[, i]), loss, table, without_progress(execution))
  }
  fit$trees <- take_trees(fit$trees, which(!is_late))
  fit
}

check_boosting_size <- function(n_rows, width, n_runs, n_rounds) {
  check_fits_in_memory(
    as.double(width) * n_runs * (16 * (n_rows + 256) + 300 * n_rounds),
    paste("Boosting", count_of(width, "score"), "for each of", count_of(n_rows, "row"))
  )
}

# The sum of the leaves that each row reaches, with a column for each output that has trees.
leaf_sums <- function(trees, loss, table, execution) {
  trees$output <- match(trees$output, loss$outputs)
  width <- length(loss$outputs)
  ensemble <- list(trees = trees, sparse = FALSE, width = width, classifies = TRUE,
                   base = numeric(width), scale = 1, link = "identity")
  cpp_predict(ensemble, table, execution)
}
