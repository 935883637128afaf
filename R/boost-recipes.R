# The settings with which boosted_trees() runs. A recipe is one set of them.

# For a given number of rounds.
plain_recipe <- function(n_predictors) {
  list(learning_rate = 0.1, maxnodes = 31L, maxdepth = .Machine$integer.max, minbucket = 5,
       mtry = max(n_predictors, 1L), subsample = 1, l2 = 1, cuts = "best")
}

# Every node pays for every bin, even an empty one. Where predictors are many, bins therefore hold
# at least five rows each.
usual_bins <- function(rows) {
  as.integer(min(255, max(32, n_cases(rows) / 5, 25500 / length(rows$schema$names))))
}

# Beyond this many rows, one tenth of them is enough to choose the rounds by.
most_rows_for_folds <- 1e5

# The recipes that are tried when the data decide. They are unlike each other, because no one recipe
# suits every table and a mixture is usually better than any. The settings were chosen on the
# `tuning_tables` of bench/boost-tables.R.
usual_recipes <- function(n_cases, n_predictors, least_rows) {
  # A long table supports larger trees, and would need very many small ones.
  growth <- min(max(1, sqrt(n_cases / 20000)), 8)
  recipe <- function(leaves, share, minbucket, ...) {
    utils::modifyList(plain_recipe(n_predictors), list(
      maxnodes = as.integer(leaves * growth),
      mtry = max(1L, as.integer(ceiling(share * n_predictors))),
      minbucket = max(minbucket, least_rows), ...
    ))
  }
  list(
    recipe(16, 0.3, learning_rate = 0.06, minbucket = 3, subsample = 0.8, cuts = "best"),
    recipe(32, 1, learning_rate = 0.08, minbucket = 1, subsample = 0.6, cuts = "random"),
    recipe(4, 0.5, learning_rate = 0.15, minbucket = 3, subsample = 0.8, cuts = "random")
  )
}

# A run whose held-out loss is still falling ends here.
most_chosen_rounds <- function(recipes) {
  min(most_rounds, ceiling(max(2000, 100 / min(gather(recipes, "learning_rate")))))
}

# `given` are the user's settings, which hold in every recipe.
choose_recipes <- function(rows, given, control) {
  n_predictors <- length(rows$schema$names)
  recipes <- if (control$chooses_rounds) {
    least_rows <- boost_losses[[control$loss$name]]$least_rows(control$loss$parameters)
    usual_recipes(n_cases(rows), n_predictors, least_rows)
  } else {
    list(plain_recipe(n_predictors))
  }
  unique(lapply(recipes, utils::modifyList, given))
}

# What the glue's read_settings() takes.
core_recipe <- function(recipe, control) {
  recipe$l2 <- recipe$l2 * control$loss$l2_unit
  c(recipe, list(has_random_cuts = recipe$cuts == "random", monotone = control$monotone))
}
