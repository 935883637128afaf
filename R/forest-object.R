# Besides what ?random_forest lists, a forest has:
#   trees        as src/ensemble/packed.h lays them out, all end to end, with each
#                tree's sizes, `seeds` and `numbers`, and the `class_ratios`
#   y, weights, counts   of the rows that trees are drawn from
#   oob_scores   those rows' out-of-bag numbers or probabilities
#   table, labels   with `keep_data`, their predictors, and their groups and strata
#   incomplete   the predictors that had missing values
#   seed, control, sampling   from which more trees can be grown
# A forest joined from different data has only the trees.

new_forest <- function(rows, request, keep_data) {
  unsupervised <- is.null(rows$y)
  drawn_from <- rows
  if (unsupervised) {
    if (length(rows$schema$names) == 0L) abort_argument("formula", "names no variable.")
    rows$schema[c("outcome", "classes")] <- list("classes", real_and_synthetic)
    drawn_from <- with_synthetic_rows(rows)
  }
  absent <- which(rows$counts == 0)
  fields <- list(
    y = own_copy(drawn_from$y), unsupervised = unsupervised, seed = draw_seed(),
    incomplete = which(vapply(rows$table$columns, function(x) {
      anyNA(if (length(absent) > 0L) unclass(x)[-absent] else unclass(x))
    }, NA, USE.NAMES = FALSE))
  )
  fields$weights <- own_copy(drawn_from$weights)
  fields$counts <- own_copy(drawn_from$counts)
  if (keep_data) {
    fields$table <- table_rows(rows$table, seq_len(rows$table$n_rows))
    fields$labels <- lapply(rows[intersect(c("groups", "strata"), names(rows))], own_copy)
  }
  new_model(fields, rows, request, "coppice_forest")
}

# The number of rows that trees are drawn from, when they are written out.
n_drawn_from <- function(fit) sum(fit[["counts"]] %||% length(fit$y))

# What case_weights() gives for the rows that trees are drawn from.
forest_weights <- function(fit) {
  case_weights(list(weights = fit[["weights"]], counts = fit[["counts"]]))
}

check_forest <- function(fit, name = deparse(substitute(fit))) {
  fit <- check_model(fit, "coppice_forest", "a forest from `random_forest()`", name)
  if (length(fit$trees$class_ratios) != length(fit$schema$classes)) {
    abort_damaged("trees")
  }
  fit
}

wanted_trees <- function(seed, numbers, class_ratios) {
  list(seeds = rep(seed, length(numbers)), numbers = numbers,
       class_ratios = class_ratios)
}

# What the glue's read_forest_data() takes, given the user's rows.
training_set <- function(fit, table) {
  if (fit$unsupervised) table <- with_synthetic_values(table, fit)
  list(table = table, values = core_response(fit$y)$values,
       weights = fit[["weights"]], sampling = core_sampling(fit))
}

core_forest_control <- function(control) {
  c(control, list(most_untested_levels = most_untested_levels, way = core_scan_way()))
}

grow_forest <- function(fit, training, wanted, execution) {
  check_forest_size(fit, length(wanted$numbers))
  grown <- cpp_grow_forest(training, wanted, core_forest_control(fit$control), execution)
  fit$trees <- c(wanted, grown$trees)
  with_out_of_bag(fit, grown$out_of_bag)
}

check_forest_size <- function(fit, n_trees) {
  check_fits_in_memory(
    as.double(length(fit$y)) * (8 * length(fit$schema$classes) + n_trees / 8),
    paste("The out-of-bag votes of", count_of(n_trees, "tree"), "on",
          count_of(length(fit$y), "row"))
  )
}

with_out_of_bag <- function(fit, out_of_bag) {
  fit$ntree <- length(fit$trees$numbers)
  fit$mtry <- fit$control$mtry
  scores <- out_of_bag$scores
  scores[out_of_bag$n_votes == 0L, ] <- NA
  fit$oob_scores <- if (is.factor(fit$y)) scores else c(scores)
  fit$oob_times <- out_of_bag$n_votes
  is_never_out <- out_of_bag$n_votes == 0L
  fit$n_never_oob <- sum(fit[["counts"]][is_never_out] %||% is_never_out)

  predictions <- oob_predictions(fit, rows_judged_out_of_bag(fit))
  error <- average(outcome_of(fit)$residuals(predictions)^2, predictions)
  fit$oob_error <- if (is.nan(error)) NA_real_ else error
  # The running sums may differ from the direct one in their last digits.
  fit$oob_errors <- replace(out_of_bag$errors, fit$ntree, fit$oob_error)
  fit$oob_errors[is.nan(fit$oob_errors)] <- NA
  if (is.factor(fit$y)) fit$confusion <- oob_confusion(predictions)
  fit
}

rows_judged_out_of_bag <- function(fit) {
  which(fit$oob_times > 0L & (forest_weights(fit) %||% 1) > 0)
}

# What the outcome's predictions() gives for the `kept` rows, by the trees that did not see them.
oob_predictions <- function(fit, kept = seq_along(fit$y)) {
  scores <- take_values(fit$oob_scores, kept)
  c(outcome_of(fit)$predictions(scores, most_probable(scores), list(y = fit$y[kept])),
    list(weights = forest_weights(fit)[kept], counts = fit[["counts"]][kept],
         group = fit$sampling$groups[kept]))
}

oob_residuals <- function(fit) outcome_of(fit)$residuals(oob_predictions(fit))

#' @export
out_of_bag_predictions.coppice_forest <- function(fit) {
  check_has_out_of_bag(check_forest(fit))
  kept <- which(fit$oob_times > 0L & (fit[["counts"]] %||% 1) > 0)
  if (length(kept) == 0L) abort_argument("data", "is needed: no row was ever out of bag.")
  oob_predictions(fit, kept)
}

#' @export
out_of_bag_scores.coppice_forest <- function(fit, data, caller) {
  rows <- if (is.null(data) && !is.null(fit[["y"]])) {
    forest_rows(fit, NULL, caller)
  } else {
    forest_rows_among(fit, data, caller)
  }
  if (!is.null(rows)) {
    list(number = rows$number, scores = take_values(fit$oob_scores, seq_len(fit$n_rows)))
  }
}

# Weights are relative, so they are scaled to add up to the number of rows.
oob_confusion <- function(predictions) {
  n_rows <- sum(predictions$counts %||% length(predictions$observed))
  if (!is.null(predictions$weights)) {
    predictions$weights <- predictions$weights / (sum(predictions$weights) / n_rows)
  }
  counts <- unclass(confusion_matrix(predictions))
  names(dimnames(counts)) <- NULL
  cbind(counts, class.error = 1 - diag(counts) / rowSums(counts))
}

#' @export
kept_rows.coppice_forest <- function(fit) {
  c(list(columns = fit[["table"]]$columns, response = if (!isTRUE(fit$unsupervised)) fit[["y"]],
         weights = fit[["weights"]][seq_len(fit$n_rows)],
         counts = fit[["counts"]][seq_len(fit$n_rows)]),
    fit[["labels"]])
}

# Trees may have been added since the fit, and `mtry` tuned.
#' @export
refit_recipe.coppice_forest <- function(fit, caller) {
  recipe <- NextMethod()
  recipe$settings[c("ntree", "mtry")] <- list(fit$ntree, fit$mtry)
  recipe
}

# The forest's rows. Its bags go by place, so their order matters.
forest_rows <- function(fit, data, caller) {
  check_has_out_of_bag(fit)
  model_rows(fit, data, caller, in_order = TRUE)
}

# The same if `data` holds them, and otherwise NULL.
forest_rows_among <- function(fit, data, caller) {
  if (!is.null(fit[["y"]])) model_rows_among(fit, data, caller)
}

training_rows <- function(fit, data, caller) training_set(fit, forest_rows(fit, data, caller)$table)

check_has_out_of_bag <- function(fit) {
  if (is.null(fit[["y"]])) {
    abort("This needs out-of-bag rows, which a forest joined from different ",
          "data or sampling does not have.", class = "coppice_error_model")
  }
}

#' @export
out_of_bag_importance.coppice_forest <- function(fit, data, given, caller, execution) {
  rows <- if (is.null(data) || isTRUE(fit$unsupervised)) {
    forest_rows(fit, data, caller)
  } else {
    forest_rows_among(fit, data, caller)
  }
  if (is.null(rows)) {
    return(NULL)
  }
  unused <- names(which(given[c("repeats", "weights")]))
  if (length(unused) > 0L) abort_argument(unused[1L], "is not used on a forest's out-of-bag rows.")
  check_some_out_of_bag(fit)
  found <- cpp_permutation_importance(as_ensemble(fit), training_set(fit, rows$table), execution)
  c(found, measure = paste("Rise in out-of-bag", known_measure(outcome_of(fit)$loss)$label))
}

check_some_out_of_bag <- function(fit) {
  if (!isTRUE(any(fit$oob_times > 0L & (fit[["counts"]] %||% 1) > 0))) {
    abort("No row of this forest was ever out of bag. Give new rows as `data`.",
          class = "coppice_error_model")
  }
}
