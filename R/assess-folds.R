# Dealing rows into folds, and fitting models on them.

# A list of folds, each with its `round` (which repeat), its `test` rows, its
# `train` rows unless they are all the others, and a `seed`.
draw_folds <- function(scheme, observed, groups) {
  # Groups are dealt whole; without them each row is one.
  unit <- if (is.null(groups)) seq_along(observed) else match(groups, groups)
  units <- unique(unit)
  if (length(units) < 2L) {
    abort_data("At least two ", if (is.null(groups)) "rows" else "groups",
               " are needed.")
  }
  is_stratified <- scheme$stratify && is.null(groups)
  strata <- if (is_stratified) as_strata(observed) else integer(length(units))
  rows_of <- function(chosen) {
    rep(seq_along(unit), tabulate(chosen, length(unit))[unit])
  }
  draw <- switch(scheme$method, kfold = draw_kfold, split = draw_split,
                 bootstrap = draw_bootstrap)
  folds <- lapply(seq_len(scheme$repeats), function(round) {
    lapply(draw(units, strata, scheme), function(fold) {
      c(lapply(fold, rows_of), list(round = round, seed = draw_seed()))
    })
  })
  unlist(folds, recursive = FALSE)
}

# Numbers are stratified by their quartiles.
as_strata <- function(observed) {
  if (is.factor(observed)) {
    return(as.integer(observed))
  }
  findInterval(observed, stats::quantile(observed, 1:3 / 4))
}

shuffle_within <- function(units, strata) {
  units[order(strata, sample.int(length(units)))]
}

draw_kfold <- function(units, strata, scheme) {
  fold <- rep_len(seq_len(min(scheme$folds, length(units))), length(units))
  lapply(unname(split(shuffle_within(units, strata), fold)), function(test) {
    list(test = test)
  })
}

# Evenly spaced through the strata, from a random start.
draw_split <- function(units, strata, scheme) {
  n <- length(units)
  n_test <- min(max(1, round(scheme$test_share * n)), n - 1)
  places <- 1 + floor((seq_len(n_test) - stats::runif(1L)) * n / n_test)
  list(list(test = shuffle_within(units, strata)[places]))
}

draw_bootstrap <- function(units, strata, scheme) {
  by_stratum <- if (anyDuplicated(strata)) split(units, strata) else list(units)
  repeat {
    train <- unlist(lapply(by_stratum, function(own) {
      own[sample.int(length(own), replace = TRUE)]
    }), use.names = FALSE)
    if (anyDuplicated(train)) {
      return(list(list(test = setdiff(units, train), train = train)))
    }
  }
}

# All that is needed to fit a model again on other rows of `data`, as plain
# values that can be sent to another process.
refit_recipe <- function(fit, data, caller) {
  if (inherits(fit, "coppice_forest_tree")) {
    abort_argument("fit", "is one tree of a forest, and cannot be fitted alone.")
  }
  if (!is.character(fit$origin$name)) abort_damaged("origin")
  settings <- call_settings(fit$call)
  recipe <- list(name = fit$origin$name, schema = fit$schema,
                 columns = intersect(names(data),
                                     formula_variables(fit$schema)))
  if (inherits(fit, "coppice_cart")) {
    settings <- settings[names(settings) %in% c("na.action", "parms", "cost")]
    settings$method <- fit$method
    settings$control <- utils::modifyList(fit$control, list(xval = 0L))
    if ("pruned" %in% fit$growth$stop) recipe$cp <- min(fit$cptable[, "CP"])
  }
  # Trees may have been added since the call.
  if (inherits(fit, "coppice_forest")) settings$ntree <- fit$ntree
  recipe$settings <- Map(recall_setting, settings, names(settings),
                         MoreArgs = list(fit$origin$constants, data, caller))
  recipe
}

# The settings that have a value for each row.
row_settings <- c("strata", "groups", "xval")

recall_setting <- function(expression, name, constants, data, caller) {
  known <- c(if (name %in% row_settings) data, constants)
  tryCatch(eval(expression, known, caller), error = function(e) {
    abort("The model cannot be fitted again, because its `", name, "`, `",
          term_label(expression), "`, cannot be found from here.",
          class = "coppice_error_model")
  })
}

refit <- function(recipe, rows, train, threads) {
  settings <- recipe$settings
  for (name in intersect(row_settings, names(settings))) {
    if (length(settings[[name]]) == nrow(rows$data)) {
      settings[[name]] <- settings[[name]][train]
    }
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
    if (interactive()) execution$progress(i - 1L, length(folds))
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
