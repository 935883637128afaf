# Permutation importance, in the form that importance_table() takes.

# NULL unless the model has out-of-bag rows, and `data` is its training table. `given` says which
# arguments the user gave.
out_of_bag_importance <- function(fit, data, given, caller, execution) {
  UseMethod("out_of_bag_importance")
}

#' @export
out_of_bag_importance.default <- function(fit, data, given, caller, execution) NULL

shuffled_importance <- function(fit, rows, repeats, execution) {
  schema <- fit$schema
  source <- if (rows$relation == "training") "training" else "new"
  # A row without weight must not lend its values to the others.
  rows <- drop_rows(rows, which(rows$weights == 0))
  table <- rows$table
  losses <- function(table) {
    row_losses(fit, replace(rows, "table", list(table)), without_progress(execution))
  }
  before <- losses(table)
  summarise <- rise_summariser(rows, length(schema$classes))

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
       measure = paste("Rise in", outcome_of(fit)$loss_name, "on", source, "data"))
}

# A function that averages the rows' rises: all of them, and then each class's.
rise_summariser <- function(rows, n_classes) {
  weights <- row_weights(rows)
  all <- seq_along(weights)
  groups <- c(list(all), if (n_classes > 0L) split(all, rows$y)[seq_len(n_classes)])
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
  nodes <- as_ensemble(fit)$nodes
  if (is.null(nodes)) all else intersect(all, nodes$variable)
}
