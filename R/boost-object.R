# Besides what ?boosted_trees lists, a boosted model has:
#   trees        as src/ensemble/packed.h lays them out, in the order of their `round`, each with
#                the `output` that it adds to. Their values include the learning rate and their
#                weight.
#   base         what each output starts from
#   control      its `loss`, as complete_loss() gives it, and all else that more rounds would need
#   held_out     how many folds were each held out of a run, or "validation", or NULL
#   n_added      the rounds that add_trees() has put on top of those that the data chose, if any
#   y, offset    of the training rows
#   sums         those rows' sums of leaves, with a column for each output that has trees
#   baseline     for survival times, what baseline_hazard() gives for those rows
#   incomplete   the predictors that had missing values

boosted_fields <- function(run, recipes, mixture, control, n_runs) {
  fits <- run$recipes
  loss <- control$loss
  # Even a model that has learnt nothing has trees, so that every tool can read it.
  used <- if (any(mixture$weights > 0)) which(mixture$weights > 0) else 1L
  trees <- gather_parts(lapply(used, function(i) {
    replace(fits[[i]]$trees, "leaf_values",
            list(fits[[i]]$trees$leaf_values * (mixture$weights[i] / n_runs)))
  }))
  if (is.unsorted(trees$round)) trees <- take_trees(trees, order(trees$round))
  curves <- lapply(seq_along(fits), function(i) learning_curve(fits[[i]], i, loss))
  best_losses <- vapply(fits, function(fit) fit$held_out_losses[fit$n_rounds], 0)
  list(
    trees = trees, ntree = max(trees$round), base = boosted_base(run, loss), control = control,
    recipes = new_data_frame(c(gather_parts(recipes), list(
      ntree = gather(fits, "n_rounds"), held_out_loss = shown_losses(best_losses, loss),
      weight = mixture$weights
    ))),
    curve = new_data_frame(gather_parts(curves)), held_out_loss = shown_losses(mixture$loss, loss)
  )
}

# A class without training rows starts from this score, whose probability is exactly zero.
score_of_absent_class <- -1000

boosted_base <- function(run, loss) {
  base <- rep(if (is.null(loss$classes)) 0 else score_of_absent_class, loss$width)
  base[loss$classes] <- 0
  if (length(loss$classes) != 1L) base[loss$outputs] <- run$centre + run$start
  base
}

learning_curve <- function(fit, recipe, loss, first_round = 0L) {
  rounds <- seq_along(fit$fitted_losses)
  list(recipe = rep(recipe, length(rounds)), round = first_round + rounds,
       training_loss = shown_losses(fit$fitted_losses, loss),
       held_out_loss = shown_losses(fit$held_out_losses[rounds], loss))
}

with_baseline <- function(fit, rows) {
  if (fit$control$loss$name == "cox") {
    fit$baseline <- baseline_hazard(rows$y, case_weights(rows), training_scores(fit))
  }
  fit
}

check_boosted <- function(fit, name = deparse(substitute(fit))) {
  fit <- check_model(fit, "coppice_boosted", "a model from `boosted_trees()`", name)
  if (!isTRUE(fit$control$loss$name %in% names(boost_losses))) abort_damaged("control")
  fit
}

loss_label <- function(fit) boost_losses[[fit$control$loss$name]]$label

#' @export
as_ensemble.coppice_boosted <- function(fit) {
  loss <- check_boosted(fit)$control$loss
  link <- boost_losses[[loss$name]]$link
  if (link == "sort" && isTRUE(loss$width == 1L)) link <- "identity"
  list(trees = fit$trees, sparse = FALSE, width = loss$width, classifies = loss$name == "log",
       base = fit$base, scale = 1, link = link)
}

#' @export
kept_rows.coppice_boosted <- function(fit) {
  list(response = kept_response(fit), offset = fit[["offset"]])
}

# A validation table is not kept. If it cut `ntree` short, a refit runs for as many rounds. Without
# `ntree`, a refit chooses its rounds on folds.
#' @export
refit_recipe.coppice_boosted <- function(fit, caller) {
  recipe <- NextMethod()
  if (!fit$control$chooses_rounds) recipe$settings$ntree <- fit$ntree
  if (!is.null(fit[["n_added"]])) {
    recipe$finish <- list(name = "with_more_rounds", settings = list(ntree = fit$n_added))
  }
  recipe
}

#' @export
own_importance.coppice_boosted <- function(fit) {
  compute <- function(execution) {
    gains <- impurity_gains(as_ensemble(fit), fit$schema, execution)
    100 * gains / max(sum(gains), .Machine$double.xmin)
  }
  list(type = "impurity", measure = "Percentage of the variance of the trees' values",
       compute = compute)
}

#' @export
model_parts.coppice_boosted <- function(fit) fit$curve

#' @export
model_figures.coppice_boosted <- function(fit) {
  list(loss = fit$control$loss$name, ntree = fit$ntree, held_out_loss = fit$held_out_loss)
}

#' @export
with_more_trees.coppice_boosted <- function(fit, ntree, data, caller, threads) {
  with_more_rounds(fit, model_rows(fit, data, caller, in_order = TRUE), ntree, threads)
}

# Goes on from the whole model, on all of its rows, with the recipe that has the most weight.
with_more_rounds <- function(fit, rows, ntree, threads = NULL) {
  ntree <- check_count(ntree, 1, most_rounds - fit$ntree)
  execution <- new_execution(threads, "Boosting")
  used <- rows_that_count(rows)
  loss <- fit$control$loss
  best <- which.max(fit$recipes$weight)
  earlier <- list(first_round = fit$ntree, sums = fit$sums[row_weights(rows) > 0, , drop = FALSE])
  more <- run_boosting(boost_training(used, loss), fit$control, list(as.list(fit$recipes[best, ])),
                       no_folds, ntree, execution, earlier)$recipes[[1L]]

  fit$trees <- gather_parts(list(fit$trees, more$trees))
  fit$sums <- leaf_sums(fit$trees, loss, rows$table, execution)
  is_replaced <- fit$curve$recipe == best & fit$curve$round > fit$ntree
  fit$curve <- new_data_frame(gather_parts(list(fit$curve[!is_replaced, ],
                                                learning_curve(more, best, loss, fit$ntree))))
  fit$ntree <- fit$recipes$ntree[best] <- fit$ntree + ntree
  fit$held_out_loss <- fit$recipes$held_out_loss[best] <- NA_real_
  if (fit$control$chooses_rounds) {
    fit$n_added <- sum(fit[["n_added"]], ntree)
  } else {
    fit$call$ntree <- fit$ntree
  }
  with_baseline(fit, rows)
}

# A tree's values are what it adds to a score, whatever the model predicts.
#' @export
as_member_tree.coppice_boosted <- function(fit, tree, index, response) {
  output <- fit$trees$output[index]
  tree$nodes$value <- tree$nodes$outputs[, output]
  tree$title <- paste0("Tree ", index, " of a boosted model, from round ", fit$trees$round[index],
                       ": what it adds to the ", score_names(as_ensemble(fit), fit$schema)[output])
  as_tree_of_scores(tree)
}
