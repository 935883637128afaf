# Charts of the errors that a forest or a boosted model records as it is fitted, for autoplot().

forest_chart <- function(fit) {
  fit <- check_forest(fit)
  check_has_out_of_bag(fit)
  table <- data.frame(trees = seq_along(fit$oob_errors), error = fit$oob_errors)
  known <- table[!is.na(table$error), ]
  new_chart(list(new_panel(
    new_axis("Number of trees", is_whole = TRUE),
    new_axis(paste("Out-of-bag", outcome_of(fit)$loss_name)),
    new_mark(if (nrow(known) > 1L) "line" else "point", known$trees, known$error, series = 1L)
  )), table)
}

mtry_chart <- function(x) {
  table <- x$errors
  errors <- table[[x[["measure"]] %||% "oob_error"]]
  is_best <- table$mtry == x$mtry
  new_chart(list(new_panel(
    new_axis("mtry", is_log = TRUE, is_whole = TRUE),
    new_axis(paste("Out-of-bag", tuned_measure_label(x))),
    new_mark("line", table$mtry, errors, series = 1L),
    new_mark("point", table$mtry, errors, series = 1L),
    best_mark(table$mtry[is_best], errors[is_best])
  )), table, note = "The best is ringed.")
}

boosted_chart <- function(fit) {
  fit <- check_boosted(fit)
  curve <- fit$curve
  recipes <- fit$recipes
  kind <- if (max(curve$round) > min(curve$round)) "line" else "point"
  panel <- new_panel(
    new_axis("Round", is_whole = TRUE), new_axis(capitalise(loss_label(fit))),
    new_mark(kind, curve$round, curve$training_loss, series = curve$recipe, lty = 2L, lwd = 1.5),
    new_mark(kind, curve$round, curve$held_out_loss, series = curve$recipe),
    new_mark("point", recipes$ntree, recipes$held_out_loss, series = seq_len(nrow(recipes)))
  )
  labels <- if (nrow(recipes) > 1L) paste0(recipes$maxnodes, " leaves, ", recipes$cuts, " cuts")
  new_chart(list(panel), curve, series_key(labels, lty = 1L, pch = 16L), note = c(
    "Dashed: on the training rows.", if (!is.null(fit[["held_out"]])) "Solid: on held-out rows."
  ))
}
