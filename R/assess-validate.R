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
#' @param fit Any model.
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
#'     when folds are small. `assess()` of the result gives the pooled figures in full.
#'   * `folds`: the figures of each fold.
#'   * `predictions`: each held-out `row`, its `fold`, and what was `observed`
#'     and `predicted`. For classes, `prob` is a matrix of the probabilities.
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
  fit <- check_model(fit)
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

# Validates several models on the same folds.
validate <- function(fits, data, weights, groups, scheme, distribute, threads,
                     caller) {
  run <- if (check_distribute(distribute)) distribute_folds else run_folds
  recipes <- lapply(fits, function(fit) refit_recipe(fit, caller))
  shared <- shared_rows(fits, data, weights, groups, caller)
  rows <- shared$rows[[1L]]
  folds <- draw_folds(scheme, rows, shared$groups)
  results <- run(Map(list, recipe = recipes, rows = shared$rows), folds, threads)
  Map(new_validation, results, shared$rows,
      MoreArgs = list(folds, describe_scheme(scheme, folds, rows, shared$groups)))
}

describe_scheme <- function(scheme, folds, rows, groups) {
  paste0(
    switch(scheme$method,
      kfold = paste0(length(folds) / scheme$repeats, "-fold cross-validation"),
      split = paste0("A ", round(100 * scheme$test_share), "% test split"),
      bootstrap = "The bootstrap"
    ),
    " of ", count_of(rows$table$n_rows,
                     if (is.null(rows$weights)) "row" else "weighted row"),
    if (!is.null(groups)) {
      paste(" in", count_of(length(unique(groups)), "group"))
    } else if (scheme$stratify) {
      ", stratified"
    },
    if (scheme$repeats > 1L) paste(",", scheme$repeats, "times")
  )
}

new_validation <- function(results, rows, folds, description) {
  gather <- function(items, name) bind_rows(lapply(items, `[[`, name))
  by_fold <- lapply(results, `[[`, "predictions")
  parts <- names(Filter(length, by_fold[[1L]]))
  n_test <- lengths(lapply(folds, `[[`, "test"))
  predictions <- new_data_frame(c(
    list(row = rows$number[gather(folds, "test")], fold = rep(seq_along(folds), n_test)),
    lapply(stats::setNames(nm = parts), gather, items = by_fold)
  ))
  pooled <- assess_predictions(as.list(predictions), outcome_of(rows))
  figures <- do.call(rbind, lapply(results, `[[`, "figures"))
  structure(class = "coppice_validation", list(
    description = description, n = rows$table$n_rows, schema = rows$schema["outcome"],
    summary = data.frame(
      mean = colMeans(figures, na.rm = TRUE), sd = apply(figures, 2L, stats::sd, na.rm = TRUE),
      pooled = unname(unlist(pooled[outcome_of(rows)$measures])[colnames(figures)])
    ),
    folds = data.frame(fold = seq_along(folds), round = gather(folds, "round"),
                       n = n_test, figures),
    predictions = predictions, confusion = pooled$confusion,
    splits = split_stability(gather(results, "splits"), length(folds))
  ))
}

# Vectors, factors, matrices or data frames, end to end.
bind_rows <- function(pieces) do.call(if (length(dim(pieces[[1L]])) == 2L) rbind else c, pieces)

assess_validation <- function(validation) {
  if (is.null(validation$schema)) {
    abort_argument("fit", "was made by coppice 0.1.0, which kept too little. Cross-validate again.")
  }
  predictions <- as.list(validation$predictions)
  new_assessment(predictions, outcome_of(validation), "held-out", length(unique(predictions$row)))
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
