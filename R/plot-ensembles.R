# Charts of the errors that a forest or a boosted model records as it is fitted.

# A panel of out-of-bag errors. `type` is read as in plot.default(), but any line is a plain one.
oob_panel <- function(x_axis, name, sizes, errors, type, ...) {
  type <- check_choice(type, c("l", "p", "b", "o", "c", "s", "S", "h", "n"))
  has_points <- type %in% c("p", "b", "o") || length(sizes) == 1L
  new_panel(x_axis, new_axis(paste("Out-of-bag", name)),
            if (!type %in% c("p", "n")) new_mark("line", sizes, errors, series = 1L),
            if (has_points) new_mark("point", sizes, errors, series = 1L), ...)
}

forest_chart <- function(fit, type = "l") {
  fit <- check_forest(fit)
  check_has_out_of_bag(fit)
  table <- data.frame(trees = seq_along(fit$oob_errors), error = fit$oob_errors)
  known <- table[!is.na(table$error), ]
  panel <- oob_panel(new_axis("Number of trees", is_whole = TRUE), outcome_of(fit)$loss_name,
                     known$trees, known$error, type)
  new_chart(list(panel), table)
}

mtry_chart <- function(x, type = "b") {
  table <- x$errors
  errors <- table[[x[["measure"]] %||% "oob_error"]]
  is_best <- table$mtry == x$mtry
  axis <- new_axis("mtry", covers = table$mtry, is_log = TRUE, is_whole = TRUE)
  panel <- oob_panel(axis, tuned_measure_label(x), table$mtry, errors, type,
                     best_mark(table$mtry[is_best], errors[is_best]))
  new_chart(list(panel), table, note = paste0("The best, ", x$mtry, ", is ringed."))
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
  labels <- if (nrow(recipes) > 1L) {
    sprintf("%.0f leaves, %s cuts (weight %.2f)", recipes$maxnodes, recipes$cuts, recipes$weight)
  }
  new_chart(list(panel), curve, series_key(labels, lty = 1L, pch = 16L), note = c(
    "Dashed: on the training rows.", if (!is.null(fit[["held_out"]])) "Solid: on held-out rows."
  ))
}
