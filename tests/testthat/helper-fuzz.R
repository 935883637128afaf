# Runs the cases of helper-fuzz-cases.R, for test-faults-fuzz.R and tools/fuzz.R.

# Calls that suit the model must work. The others must be refused with a classed error.
fuzz_uses <- list(
  print = function(fit, table) print(fit),
  summary = function(fit, table) print(summary(fit)),
  plot = function(fit, table) plot(fit),
  fitted = function(fit, table) stopifnot(NROW(fitted(fit)) == NROW(residuals(fit))),
  tidy = function(fit, table) list(glance(fit), augment(fit, newdata = table), tidy(fit)),
  nodes = function(fit, table) tree_nodes(fit),
  rules = function(fit, table) print(tree_rules(fit)),
  sql = function(fit, table) stopifnot(nzchar(to_sql(fit), keepNA = TRUE)),
  steps = function(fit, table) print(growth_steps(fit, table)),
  assess = function(fit, table) print(assess(fit, table)),
  validate = function(fit, table) print(cross_validate(fit, table, folds = 2L)),
  importance = function(fit, table) print(variable_importance(fit)),
  permutation = function(fit, table) plot(variable_importance(fit, table, repeats = 1L)),
  dependence = function(fit, table) {
    variables <- unique(draw_from(c(fit$schema$names, "x"), one_of(1L, 2L)))
    plot(partial_dependence(fit, table, variables, grid = 3L, individual = chance(0.3)))
  },
  shap = function(fit, table) stopifnot(is.finite(unlist(shap_values(fit, table)))),
  curves = function(fit, table) {
    curves <- predict(fit, table, "survival", times = c(0, 1, 1e300))
    stopifnot(curves >= 0, curves <= 1 + 1e-9, length(predict(fit, table, "median")) == nrow(table))
  },
  tune = function(fit, table) {
    folds <- if (!inherits(fit, "coppice_forest")) 2L
    print(tune_settings(fit, data = table, folds = folds))
  },
  own = function(fit, table) {
    switch(fit$origin$name,
      cart = print(prune(fit, cp = stats::runif(1L)^3)),
      random_forest = one_of(
        outlier_scores(proximity(fit, table)), print(forest_tree(fit, 1L)), in_bag_counts(fit),
        predict(fit, table, "interval", data = table), predict(fit, table, "trees"),
        predict(fit, table, "se", data = table),
        join_forests(fit, add_trees(fit, 2L, table)), impute_missing(table, NULL, ntree = 3L)
      ),
      boosted_trees = one_of(predict(fit, table, "link", ntree = 1L), print(forest_tree(fit, 1L)),
                             print(add_trees(fit, 2L, table))),
      adtree = predict(fit, table, "contributions"),
      mars_splines = , m5 = , lmt = , cart_lines = coef(fit),
      predict(fit, table, "node")
    )
  }
)

check_fuzz_scores <- function(fit, rows) {
  predicted <- scores(fit, rows)
  classes <- fit$schema$classes
  stopifnot(NROW(predicted) == nrow(rows), is.finite(predicted))
  if (!is.null(classes)) {
    stopifnot(identical(colnames(predicted), classes), predicted >= 0,
              abs(rowSums(predicted) - 1) < 1e-9, !anyNA(predict(fit, rows, type = "class")))
  }
}

# New rows from the old: each column is drawn apart from the others, with more gaps.
fuzz_rows <- function(table) {
  n <- one_of(0L, 1L, 17L)
  columns <- lapply(table, function(x) {
    rows <- draw_from(c(seq_len(NROW(x)), NA), n)
    take_values(x, rows)
  })
  structure(columns, class = "data.frame", row.names = .set_row_names(n))
}

# NULL if `code` runs, or else the condition that stopped it. Only our own warnings pass, and
# R's about an axis too short to label.
first_trouble <- function(code) {
  pass <- function(w) {
    if (inherits(w, "coppice_warning") || grepl("pretty[(]", conditionMessage(w))) {
      invokeRestart("muffleWarning")
    }
  }
  tryCatch({
    withCallingHandlers(suppressMessages(code), warning = pass)
    NULL
  }, error = identity, warning = identity)
}

# A sound model must not be called damaged, and a fit must not give up.
is_refusal <- function(trouble) {
  inherits(trouble, "coppice_error") && !grepl("damaged|converge", conditionMessage(trouble))
}

fuzz_fault <- function(step, trouble) {
  paste0("fault in ", step, ": ", strtrim(conditionMessage(trouble), 100L),
         if (!is.null(conditionCall(trouble))) {
           paste0(" [", substr(deparse1(conditionCall(trouble)), 1L, 40L), "]")
         })
}

# Every argument is a variable, so that tools can find it again through the call.
fit_fuzz_case <- function(model, case, frame) {
  names <- stats::setNames(sprintf("given_%s", names(case$arguments)), names(case$arguments))
  list2env(c(stats::setNames(case$arguments, names), list(table = case$table)), frame)
  first <- if (case$has_formula) list(quote(y ~ .), quote(table))
  eval(as.call(c(as.name(model$name), first, lapply(names, as.name))), frame)
}

use_fuzz_fit <- function(use, fit, frame) {
  environment(use) <- frame
  use(fit, frame$table)
}

# Any result or R error will do, unless the damage has R ask for all the memory there is.
use_damaged_copy <- function(fit, frame) {
  use <- if (chance(0.7)) scores else draw_from(fuzz_uses, 1L)[[1L]]
  damaged <- fuzz_damage(fit)
  trouble <- first_trouble(suppressWarnings(use_fuzz_fit(use, damaged, frame)))
  if (!is.null(trouble) && grepl("memory", conditionMessage(trouble))) trouble
}

# Says "fitted", "refused: why" or "fault in where: what". A share of the uses is tried on the
# model, and on `n_damaged` copies of it.
fuzz_outcome <- function(model, seed, share_used = 0, n_damaged = 0L) {
  set.seed(seed)
  case <- fuzz_case(model)
  frame <- new.env()
  trouble <- first_trouble(fit <- fit_fuzz_case(model, case, frame))
  if (!is.null(trouble)) {
    return(if (is_refusal(trouble)) paste("refused:", conditionMessage(trouble)) else
      fuzz_fault("fitting", trouble))
  }
  rows <- if (chance(0.5)) case$table else fuzz_rows(case$table)
  trouble <- first_trouble(check_fuzz_scores(fit, as_newdata(model, rows)))
  # Rows that were left out of the fit may hold what the model cannot use.
  if (!is.null(trouble) && !inherits(trouble, "coppice_error_data")) {
    return(fuzz_fault("predicting", trouble))
  }
  for (i in which(stats::runif(length(fuzz_uses)) < share_used)) {
    set.seed(seed + i)
    trouble <- first_trouble(use_fuzz_fit(fuzz_uses[[i]], fit, frame))
    if (!is.null(trouble) && !is_refusal(trouble)) {
      return(fuzz_fault(names(fuzz_uses)[i], trouble))
    }
  }
  trouble <- Find(Negate(is.null), replicate(n_damaged, use_damaged_copy(fit, frame), FALSE))
  if (is.null(trouble)) "fitted" else fuzz_fault("a damaged copy", trouble)
}

# The outcomes of some seeds. `before(seed)` is called as each starts.
fuzz_outcomes <- function(model, seeds, ..., before = identity) {
  withr::local_preserve_seed()
  limit <- mem.maxVSize()
  mem.maxVSize(4000)
  withr::defer(mem.maxVSize(limit))
  withr::local_pdf(NULL)
  withr::local_output_sink(nullfile())
  vapply(stats::setNames(nm = seeds), function(seed) {
    before(seed)
    fuzz_outcome(model, seed, ...)
  }, "")
}
