#' Cross-validate any model
#'
#' Fits the model again, with the same settings, on part of the rows, and judges
#' it on the rest. The folds follow [set.seed()].
#'
#' A pruned [cart()] tree is pruned at the same `cp` in every fold; if that was
#' chosen on these rows, the figures are a little optimistic. A level that a
#' fold's training rows lack is treated as missing, without a warning.
#'
#' A row is held out whole, whatever its weight. If the weights are counts of cases, repeat each
#' row that often instead, or the figures will be far too poor.
#'
#' @inheritParams assess
#' @param data The rows to divide, all of them, whatever `subset` the model had.
#'   By default its training rows, found again through its call.
#' @param folds The number of folds, for `"kfold"`. With as many as there are
#'   rows, or `Inf`, each row is left out in turn.
#' @param repeats How many times to divide the rows: by default once, or 25
#'   times for the bootstrap.
#' @param method `"kfold"` tests on each fold in turn. `"split"` tests on one
#'   random part. `"bootstrap"` fits to a sample drawn with replacement and
#'   tests on the rows that it missed, which errs on the pessimistic side.
#' @param test_share The share of rows to test on, for `"split"`.
#' @param stratify Whether every part has about the same share of each class, or
#'   of each quartile of a number. Groups are not stratified.
#' @param groups A label for each row, which may be a column of `data`. Rows
#'   with one label are never on both sides. By default a forest's own `groups`.
#' @param distribute Whether to share the folds among the workers of your
#'   `future::plan()`: see [coppice-distributed].
#' @return A list:
#'
#'   * `summary`: for each figure of [assess()], its `mean` and `sd` over the
#'     folds, and its value on all held-out predictions `pooled`. Prefer that
#'     when folds are small.
#'   * `folds`: the figures of each fold.
#'   * `predictions`: each held-out `row`, its `fold`, and what was `observed`
#'     and `predicted`.
#'   * `confusion`: for classes, summed over the folds.
#'   * `splits`: for a single tree, the share of the folds' trees that `used`
#'     each variable and that had it at the `root`, and the lowest and highest
#'     of its topmost cuts.
#' @seealso [rank_models()]
#' @examples
#' set.seed(1)
#' fit <- cart(CLASS ~ ., hurricanes_sim)
#' cross_validate(fit)
#' cross_validate(fit, method = "bootstrap", repeats = 10)$summary
#'
#' # Predict each month from the others.
#' cross_validate(cart(Ozone ~ . - Month, airquality), groups = Month)
#' @export
cross_validate <- function(fit, data = NULL, folds = 10L, repeats = NULL,
                           method = "kfold", test_share = 1 / 3,
                           stratify = TRUE, groups = NULL, weights = NULL,
                           distribute = FALSE, threads = NULL) {
  check_model(fit)
  scheme <- fold_scheme(method, folds, repeats, test_share, stratify,
                        names(match.call()))
  validate(list(fit), data, substitute(weights), substitute(groups), scheme,
           distribute, threads, parent.frame())[[1L]]
}

most_repeats <- 10000L

fold_scheme <- function(method, folds, repeats, test_share, stratify, given) {
  method <- check_choice(method, c("kfold", "split", "bootstrap"))
  unused <- c(folds = method != "kfold", test_share = method != "split")
  for (name in intersect(names(which(unused)), given)) {
    abort_argument(name, "does not apply to `method = \"", method, "\"`.")
  }
  if (check_number(test_share, 0, 1) %in% 0:1) {
    abort_argument("test_share", "must be between 0 and 1.")
  }
  repeats <- repeats %||% if (method == "bootstrap") 25L else 1L
  list(method = method, folds = check_count(folds, min = 2),
       repeats = check_count(repeats, 1, most_repeats), test_share = test_share,
       stratify = check_flag(stratify))
}

# Validates several models on the same folds. The first says what the rows are.
validate <- function(fits, data, weights, groups, scheme, distribute, threads,
                     caller) {
  run <- if (check_distribute(distribute)) distribute_folds else run_folds
  schema <- fits[[1L]]$schema
  rows <- judged_rows(fits[[1L]], data, weights, caller)
  table <- attr(rows, "table")
  attr(rows, "table") <- NULL
  if (is.null(rows$weights) && !is.null(fits[[1L]]$call[["weights"]])) {
    abort_argument("weights",
                   "are needed for `data`, since the model has them.")
  }
  groups <- groups %||% fitted_groups(fits)
  groups <- for_kept_rows(evaluate_argument(groups, table, list(caller)), rows, nrow(table))
  rows$groups <- check_row_labels(groups, nrow(rows$data), "groups")
  rows <- with_response(rows, schema)
  observed <- observed_response(schema, rows$data)
  recipes <- lapply(fits, function(fit) {
    read_quietly(fit$schema, rows$data[0L, , drop = FALSE])
    if (is.factor(observed)) fit$schema$classes <- levels(observed)
    refit_recipe(fit, table, caller)
  })
  folds <- draw_folds(scheme, observed, rows$groups)
  lapply(run(recipes, rows, folds, threads), new_validation, folds, rows,
         describe_scheme(scheme, folds, rows))
}

# Folds that ignored one model's groups would flatter every model.
fitted_groups <- function(fits) {
  groups <- unique(Filter(Negate(is.null), lapply(fits, function(fit) fit$call[["groups"]])))
  if (length(groups) > 1L) abort_argument("groups", "must be given, since the models' own differ.")
  if (length(groups) == 1L) groups[[1L]]
}

describe_scheme <- function(scheme, folds, rows) {
  paste0(
    switch(scheme$method,
      kfold = paste0(length(folds) / scheme$repeats, "-fold cross-validation"),
      split = paste0("A ", round(100 * scheme$test_share), "% test split"),
      bootstrap = "The bootstrap"
    ),
    " of ", count_of(nrow(rows$data),
                     if (is.null(rows$weights)) "row" else "weighted row"),
    if (!is.null(rows$groups)) {
      paste(" in", count_of(length(unique(rows$groups)), "group"))
    } else if (scheme$stratify) {
      ", stratified"
    },
    if (scheme$repeats > 1L) paste(",", scheme$repeats, "times")
  )
}

new_validation <- function(results, folds, rows, description) {
  gather <- function(items, name, bind = c) {
    do.call(bind, lapply(items, `[[`, name))
  }
  outcomes <- lapply(results, `[[`, "outcome")
  pooled <- list(observed = gather(outcomes, "observed"),
                 predicted = gather(outcomes, "predicted"),
                 prob = gather(outcomes, "prob", rbind),
                 weights = gather(outcomes, "weights"))
  figures <- gather(results, "figures", rbind)
  n_test <- lengths(lapply(folds, `[[`, "test"))
  structure(class = "coppice_validation", list(
    description = description, n = nrow(rows$data),
    summary = data.frame(mean = colMeans(figures, na.rm = TRUE),
                         sd = apply(figures, 2L, stats::sd, na.rm = TRUE),
                         pooled = unname(measure(pooled)[colnames(figures)])),
    folds = data.frame(fold = seq_along(folds), round = gather(folds, "round"),
                       n = n_test, figures),
    predictions = data.frame(row = rows$number[gather(folds, "test")],
                             fold = rep(seq_along(folds), n_test),
                             pooled[c("observed", "predicted")]),
    confusion = if (is.factor(pooled$observed)) confusion_matrix(pooled),
    splits = split_stability(gather(results, "splits", rbind), length(folds))
  ))
}

split_stability <- function(splits, n_folds) {
  if (NROW(splits) == 0L) {
    return(NULL)
  }
  variable <- factor(splits$variable, unique(splits$variable))
  by_variable <- function(x, summary) as.vector(tapply(x, variable, summary))
  table <- data.frame(
    variable = levels(variable), used = tabulate(variable) / n_folds,
    root = by_variable(splits$is_root, sum) / n_folds,
    lowest_cut = by_variable(splits$cut, min),
    highest_cut = by_variable(splits$cut, max)
  )
  `row.names<-`(table[order(-table$root, -table$used), ], NULL)
}

#' @export
print.coppice_validation <- function(x, digits = 3L, ...) {
  cat(x$description, "\n\n", sep = "")
  figures <- as.matrix(x$summary)
  cells <- t(apply(figures, 1L, function(row) {
    ifelse(is.na(row), "", vapply(row, format, "", digits = digits))
  }))
  rownames(cells) <- measure_names[rownames(figures)]
  print(cells, quote = FALSE, right = TRUE)
  if (!is.null(x$splits) && nrow(x$folds) > 1L) {
    cat("\nSplits of the", nrow(x$folds), "trees:\n")
    splits <- utils::head(x$splits, 10L)
    print(replace(format(splits, digits = digits + 1L), is.na(splits), ""),
          row.names = FALSE)
    if (nrow(x$splits) > 10L) cat("and", nrow(x$splits) - 10L, "more\n")
  }
  invisible(x)
}
