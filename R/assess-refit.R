# Fitting a model again on folds, and judging it on each.

# All that is needed to fit a model again on other rows of `data`, as plain
# values that can be sent to another process.
refit_recipe <- function(fit, data, caller) {
  if (inherits(fit, "coppice_forest_tree")) {
    abort_argument("fit", "is one tree of a forest, and cannot be fitted alone.")
  }
  if (!is.character(fit$origin$name)) abort_damaged("origin")
  settings <- call_settings(fit$call)
  recipe <- list(name = fit$origin$name, schema = fit$schema, n_rows = nrow(data),
                 columns = intersect(names(data),
                                     formula_variables(fit$schema)))
  if (inherits(fit, "coppice_cart")) {
    settings <- settings[names(settings) %in% c("na.action", "parms", "cost")]
    settings$method <- fit$method
    settings$control <- utils::modifyList(fit$control, list(xval = 0L))
    recipe$cp <- pruning_cp(fit)
  }
  # Trees may have been added since the call.
  if (inherits(fit, "coppice_forest")) settings$ntree <- fit$ntree
  recipe$settings <- Map(recall_setting, settings, names(settings),
                         MoreArgs = list(fit$origin$constants, data, caller))
  recipe
}

# NULL if the tree is as it grew. rpart's own tools leave `growth` as it was.
pruning_cp <- function(fit) {
  if (!"pruned" %in% fit$growth$stop && nrow(fit$frame) == length(fit$growth$node)) {
    return(NULL)
  }
  if (count_leaves(fit) != max(fit$cptable[, "nsplit"]) + 1L) {
    abort_argument("fit", "was snipped by hand, which cannot be repeated on other rows.")
  }
  min(fit$cptable[, "CP"])
}

# The settings that have a value for each row.
row_settings <- c("strata", "groups", "xval")

recall_setting <- function(expression, name, constants, data, caller) {
  known <- c(if (name %in% row_settings) data, constants)
  filled <- if (name %in% row_settings) expression else with_constants(expression, constants)
  tryCatch(eval(filled, known, caller), error = function(e) {
    abort("The model cannot be fitted again, because its `", name, "`, `",
          term_label(expression), "`, cannot be found from here.",
          class = "coppice_error_model")
  })
}

refit <- function(recipe, rows, train, threads) {
  settings <- recipe$settings
  for (name in intersect(row_settings, names(settings))) {
    labels <- for_kept_rows(settings[[name]], rows, recipe$n_rows)
    if (length(labels) == nrow(rows$data)) settings[[name]] <- labels[train]
  }
  data <- rows$data[train, recipe$columns, drop = FALSE]
  # A class that these rows lack must keep its place in priors and losses.
  response <- term_label(recipe$schema$response)
  if (!is.null(recipe$schema$classes) && response %in% names(data)) {
    data[[response]] <- read_new_response(recipe$schema, data)
  }
  # Through the option, since not every model has the argument.
  before <- options(coppice.threads = threads)
  on.exit(options(before))
  fit <- do.call(recipe$name, c(
    list(recipe$schema$formula, data, weights = rows$weights[train]), settings
  ), quote = TRUE)
  if (is.null(recipe$cp)) fit else prune(fit, cp = recipe$cp)
}

# The one loop over folds. Returns, for each recipe, what run_fold() gave for
# each fold. A fold depends only on these arguments, so it can run anywhere.
run_folds <- function(recipes, rows, folds, threads) {
  execution <- new_execution(threads, "Fitting folds")
  by_fold <- lapply(seq_along(folds), function(i) {
    report_progress(execution, i - 1L, length(folds))
    lapply(recipes, run_fold, rows, folds[[i]], execution$threads)
  })
  lapply(seq_along(recipes), function(i) lapply(by_fold, `[[`, i))
}

run_fold <- function(recipe, rows, fold, threads) {
  train <- fold$train %||% seq_len(nrow(rows$data))[-fold$test]
  fit <- with_seed(fold$seed, refit(recipe, rows, train, threads))
  test <- take_rows(rows, fold$test)
  outcome <- predict_rows(fit, test$data, read_quietly(fit$schema, test$data),
                          list(threads = threads, progress = NULL),
                          recipe$schema)
  outcome$weights <- test$weights
  is_tree <- inherits(fit, "coppice_tree")
  list(outcome = outcome, splits = if (is_tree) topmost_splits(fit),
       figures = c(measure(outcome), leaves = if (is_tree) count_leaves(fit)))
}

# Leaves the caller's generator as it was.
with_seed <- function(seed, code) {
  home <- globalenv()
  before <- home[[".Random.seed"]]
  if (!is.null(before)) on.exit(home[[".Random.seed"]] <- before)
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  code
}

# Each variable's split that is nearest the root, with its cut if it has one.
topmost_splits <- function(fit) {
  nodes <- node_table(fit)
  split <- primary_splits(nodes)[order(nodes$depth)]
  split <- split[!is.na(split) & !duplicated(nodes$variable[split])]
  variable <- nodes$variable[split]
  has_cut <- nodes$n_cuts[split] == 1L &
    fit$schema$types[variable] %in% c("numeric", "integer")
  cut <- nodes$cuts[first_rows(nodes$n_cuts)[split]]
  new_data_frame(list(variable = fit$schema$names[variable],
                      is_root = seq_along(split) == 1L,
                      cut = replace(cut, !has_cut, NA)))
}
