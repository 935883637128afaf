#' Plot a MARS model
#'
#' `"effects"` has a panel for each predictor that has a term to itself, and for
#' each pair that shares a term, the most important first. Each shows the
#' prediction as those predictors vary, with the others held at their medians or
#' heaviest levels. For classes it shows probabilities, except that pairs show
#' the predicted class if there are more than two.
#'
#' `"selection"` draws R-squared against the number of terms, with a line at the
#' size that was chosen.
#'
#' @param x A model from [mars_splines()].
#' @param which `"effects"` or `"selection"`.
#' @param variables The names of the predictors whose effects to draw. By
#'   default, all.
#' @param most The most panels.
#' @param ... Arguments of [plot.default()], such as `main`.
#' @return `x`, invisibly.
#' @examples
#' fit <- mars_splines(Ozone ~ ., airquality, degree = 2)
#' plot(fit)
#' plot(fit, "selection")
#' @export
plot.coppice_mars <- function(x, which = "effects", variables = NULL, most = 9L,
                              ...) {
  x <- check_mars(x)
  check_graphical_dots(...)
  which <- check_choice(which, c("effects", "selection"))
  effects <- utils::head(mars_effects(x, variables), check_count(most, min = 1))
  if (which == "selection" || length(effects) == 0L) {
    plot_selection(x, list(...))
    return(invisible(x))
  }
  old <- arrange_panels(length(effects))
  on.exit(graphics::par(old))
  grids <- lapply(effects, effect_grid, x)
  limits <- range(lapply(grids[lengths(effects) == 1L], `[[`, "scores"),
                  if (!is.null(x$schema$classes)) 0:1 else mean(x$scores))
  for (grid in grids) {
    if (length(grid$variables) == 1L) {
      plot_effect(grid, x, limits, list(...))
    } else {
      plot_joint_effect(grid, x, list(...))
    }
  }
  invisible(x)
}

# The predictors of each panel.
mars_effects <- function(fit, variables) {
  names <- fit$schema$names
  sets <- lapply(split(fit$pieces$variable, fit$pieces$term), function(set) {
    if (length(set) > 2L) {
      utils::combn(sort(set), 2L, simplify = FALSE)
    } else {
      list(sort(set))
    }
  })
  sets <- unique(unlist(sets, recursive = FALSE, use.names = FALSE))
  if (!is.null(variables)) {
    wanted <- match_predictors(variables, fit)
    sets <- union(as.list(wanted), Filter(function(s) all(s %in% wanted), sets))
  }
  rank <- match(names, names(fit$variable.importance))
  sets[order(vapply(sets, function(set) max(rank[set]), 0), lengths(sets))]
}

# The model's scores over a grid of one or two predictors.
effect_grid <- function(variables, fit) {
  schema <- fit$schema
  is_factor <- lengths(schema$levels) > 0L
  axes <- lapply(variables, function(j) {
    if (is_factor[j]) {
      return(seq_along(schema$levels[[j]]))
    }
    if (schema$types[j] == "logical") {
      return(0:1)
    }
    knots <- fit$pieces$knot[fit$pieces$variable == j]
    steps <- seq(fit$low[j], fit$high[j], length.out = 60L)
    sort(unique(c(steps, knots[knots > fit$low[j] & knots < fit$high[j]])))
  })
  n_rows <- prod(lengths(axes))
  # Predictors in no term share one column, however many they are.
  columns <- rep(list(rep(NA_integer_, n_rows)), length(schema$names))
  used <- unique(fit$pieces$variable)
  columns[used] <- lapply(used, function(j) {
    codes <- scores_by_variable(fit)[[j]] %||% seq_along(schema$levels[[j]])
    rep(if (is_factor[j]) unname(which.min(abs(codes - fit$fill[j]))) else fit$fill[j], n_rows)
  })
  columns[variables] <- expand.grid(axes)
  scores <- score_table(fit, new_table(columns, schema, n_rows),
                        new_execution(1L, "Predicting"))
  list(variables = variables, axes = axes, scores = as.matrix(scores))
}

plot_effect <- function(grid, fit, limits, arguments) {
  j <- grid$variables
  at <- grid$axes[[1L]]
  classes <- fit$schema$classes
  shown <- if (length(classes) == 2L) 2L else seq_len(ncol(grid$scores))
  is_discrete <- !is.null(axis_labels(fit$schema, j))
  plot_frame(range(at) + is_discrete * c(-0.5, 0.5), limits, arguments,
             xaxt = "n", yaxt = "n", xlab = fit$schema$names[j],
             ylab = score_label(fit, shown))
  graphics::axis(2L)
  predictor_axis(1L, fit$schema, j)
  colours <- class_colours(length(shown))
  graphics::matlines(at, grid$scores[, shown, drop = FALSE], col = colours,
                     type = if (is_discrete) "p" else "l", lty = 1L, lwd = 2,
                     pch = 19L)
  if (length(shown) > 1L) top_legend(classes, col = colours, lwd = 2)
}

plot_selection <- function(fit, arguments) {
  selection <- fit$selection
  curves <- c(rsq = "Training", grsq = "GCV", cvrsq = "Cross-validation")
  curves <- curves[names(curves) %in% names(selection)]
  values <- as.matrix(selection[names(curves)])
  # An overfitted model can score without limit below zero.
  plot_frame(selection$terms, c(0, pmax(values, 0)), arguments, xlab = "Terms",
             ylab = "R-squared")
  graphics::abline(v = max(1L, fit$pieces$term), lty = 3L)
  colours <- class_colours(length(curves))
  symbols <- c(1L, 19L, 17L)[seq_along(curves)]
  graphics::matlines(selection$terms, values, type = "o", lty = 1L,
                     col = colours, pch = symbols)
  graphics::legend("bottomright", curves, col = colours, pch = symbols,
                   lty = 1L, bg = "white", box.col = "white", inset = 0.01)
}
