# Besides what ?random_forest lists, a forest has:
#   trees        as src/ensemble/packed.h lays them out, all end to end, with each
#                tree's sizes, `seeds` and `numbers`, and the `class_ratios`
#   y, offset, weights, counts   of the rows that trees are drawn from
#   oob_scores   those rows' out-of-bag numbers or probabilities, with any offset
#   event_times  for survival times, those at which the leaves' curves may fall
#   calibration  for classes, what tune_settings() has found: see forest-calibration.R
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
  check_forest_offset(rows)
  fields <- list(
    y = own_copy(drawn_from$y), unsupervised = unsupervised, seed = rows[["seed"]] %||% draw_seed(),
    incomplete = incomplete_columns(drop_rows(rows, which(rows$counts == 0))$table)
  )
  for (name in c("offset", "weights", "counts")) fields[[name]] <- own_copy(drawn_from[[name]])
  if (rows$schema$outcome == "survival") {
    fields$event_times <- event_times(rows$y, case_weights(rows))
  }
  if (keep_data) {
    fields$table <- table_rows(rows$table, seq_len(rows$table$n_rows))
    fields$labels <- lapply(rows[intersect(c("groups", "strata"), names(rows))], own_copy)
  }
  new_model(fields, rows, request, "coppice_forest")
}

# The number of rows that trees are drawn from, when they are written out.
n_drawn_from <- function(fit) sum(fit[["counts"]] %||% NROW(fit$y))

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

# The trees that the core is to grow. Each draws from the random stream of its seed and its number.
wanted_trees <- function(seed, numbers, class_ratios) {
  list(seeds = rep(seed, length(numbers)), numbers = numbers,
       class_ratios = class_ratios)
}

# What the glue's read_forest_data() takes, given the user's rows.
training_set <- function(fit, table) {
  if (fit$unsupervised) table <- with_synthetic_values(table, fit)
  if (!is.numeric(unclass(fit$y)) || is.matrix(fit$y) == forest_kind(fit)$is_by_tree) {
    abort_damaged("y")
  }
  c(forest_kind(fit)$core(fit),
    list(outcome = match(fit$schema$outcome, names(forest_kinds)) - 1L, table = table,
         weights = fit[["weights"]], sampling = core_sampling(fit)))
}

core_forest_control <- function(fit) {
  control <- fit$control
  control$monotone <- control$monotone %||% integer(length(fit$schema$names))
  c(control, list(has_random_cuts = identical(control$cuts, "random"),
                  most_untested_levels = most_untested_levels, way = core_scan_way()))
}

grow_forest <- function(fit, training, wanted, execution) {
  n_trees <- length(wanted$numbers)
  check_forest_size(fit, n_trees)
  grown <- cpp_grow_forest(training, wanted, core_forest_control(fit), early_stages(fit, n_trees),
                           execution)
  fit$trees <- c(wanted, grown$trees)
  with_out_of_bag(fit, grown$out_of_bag)
}

check_forest_size <- function(fit, n_trees) {
  check_fits_in_memory(
    as.double(NROW(fit$y)) * (8 * length(output_names(fit$schema)) + n_trees / 8),
    paste("The out-of-bag votes of", count_of(n_trees, "tree"), "on",
          count_of(NROW(fit$y), "row"))
  )
}

#' @export
kept_rows.coppice_forest <- function(fit) {
  c(list(columns = fit[["table"]]$columns,
         response = if (!isTRUE(fit$unsupervised)) kept_response(fit),
         offset = fit[["offset"]], weights = fit[["weights"]][seq_len(fit$n_rows)],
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

# The forest's rows if `data` holds them in their order, and otherwise NULL.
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
