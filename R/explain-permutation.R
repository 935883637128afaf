# Permutation importance, in the form that importance_table() takes.

# NULL unless `fit` is a forest and `data` its training rows.
out_of_bag_importance <- function(fit, data, given, caller, execution) {
  if (!inherits(fit, "coppice_forest")) {
    return(NULL)
  }
  check_forest(fit)
  table <- if (is.null(data) || isTRUE(fit$unsupervised)) {
    training_table(fit, data, caller)
  } else {
    own_rows(fit, data)
  }
  if (is.null(table)) {
    return(NULL)
  }
  unused <- names(which(given[c("repeats", "weights")]))
  if (length(unused) > 0L) {
    abort_argument(unused[1L], "is not used on a forest's out-of-bag rows.")
  }
  check_some_out_of_bag(fit)
  found <- cpp_permutation_importance(as_ensemble(fit), training_set(fit, table),
                                      execution)
  c(found, measure = paste("Rise in out-of-bag", error_name(fit)))
}

check_some_out_of_bag <- function(forest) {
  if (!isTRUE(any(forest$oob_times > 0L))) {
    abort("No row of this forest was ever out of bag. Give new rows as `data`.",
          class = "coppice_error_model")
  }
}

shuffled_importance <- function(fit, rows, repeats, execution) {
  schema <- fit$schema
  source <- if (is_own_table(fit, rows$data)) "training" else "new"
  # A row without weight must not lend its values to the others.
  if (any(rows$weights == 0)) rows <- take_rows(rows, which(rows$weights > 0))
  rows <- with_response(rows, schema)
  table <- read_newdata(schema, rows$data, "data")$table
  observed <- observed_response(schema, rows$data)
  losses <- row_losses(fit, rows$data, observed, without_progress(execution))
  before <- losses(table)
  summarise <- rise_summariser(observed, rows$weights, length(schema$classes))

  summaries <- rep(list(summarise(0 * before)), length(schema$names))
  used <- used_predictors(fit)
  for (i in seq_along(used)) {
    column <- table$columns[[used[i]]]
    shuffled <- table
    rises <- 0
    for (round in seq_len(repeats)) {
      shuffled$columns[[used[i]]] <- column[sample.int(table$n_rows)]
      rises <- rises + (losses(shuffled) - before)
    }
    summaries[[used[i]]] <- summarise(rises / repeats)
    report_progress(execution, i, length(used))
  }
  gather <- function(part) {
    as.double(do.call(rbind, lapply(summaries, `[[`, part)))
  }
  list(means = gather("means"), standard_errors = gather("standard_errors"),
       measure = paste("Rise in", error_name(fit), "on", source, "data"))
}

# A function that gives the loss of each row of a table.
row_losses <- function(fit, data, observed, execution) {
  function(table) {
    if (is.factor(observed)) {
      classify_table(fit, table, execution) != as.integer(observed)
    } else {
      scores <- c(score_table(fit, table, execution))
      (with_exposure(scores, fit, data) - observed)^2
    }
  }
}

# A function that averages the rows' rises: all of them, and then each class's.
rise_summariser <- function(observed, weights, n_classes) {
  rows <- seq_along(observed)
  weights <- weights %||% rep(1, length(rows))
  groups <- c(list(rows),
              if (n_classes > 0L) split(rows, observed)[seq_len(n_classes)])
  function(rises) {
    figures <- vapply(groups, function(group) {
      shares <- proportions(weights[group])
      n <- sum(shares > 0)
      mean <- stats::weighted.mean(rises[group], shares)
      c(mean, sqrt(sum((shares * (rises[group] - mean))^2) * n / (n - 1)))
    }, numeric(2L))
    list(means = figures[1L, ],
         standard_errors = figures[2L, ] + 0 * figures[1L, ])
  }
}

# On a wide table, a tree leaves most predictors alone.
used_predictors <- function(fit) {
  all <- seq_along(fit$schema$names)
  if (inherits(fit, "coppice_tree") && !has_leaf_models(fit)) {
    intersect(all, node_table(fit)$variable)
  } else {
    all
  }
}
