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
  check_mars(x)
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
    rep(if (is_factor[j]) as.integer(fit$fill[j]) else fit$fill[j], n_rows)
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

score_label <- function(fit, shown) {
  if (is.null(fit$schema$classes)) {
    term_label(fit$schema$response)
  } else if (length(shown) == 1L) {
    paste("Probability of", fit$schema$classes[shown])
  } else {
    "Probability"
  }
}

plot_joint_effect <- function(grid, fit, arguments) {
  names <- fit$schema$names[grid$variables]
  is_discrete <- vapply(grid$variables, function(j) {
    !is.null(axis_labels(fit$schema, j))
  }, NA)
  edges <- Map(function(at, is_discrete) {
    ends <- range(at) + is_discrete * c(-0.5, 0.5)
    c(ends[1L], at[-1L] - diff(at) / 2, ends[2L])
  }, grid$axes, is_discrete)
  plot_frame(edges[[1L]], edges[[2L]], arguments, xaxt = "n", yaxt = "n",
             xaxs = "i", yaxs = "i", xlab = names[1L], ylab = names[2L])
  n_scores <- ncol(grid$scores)
  if (n_scores > 2L) {
    z <- most_probable(grid$scores)
    key <- class_colours(n_scores)
    colours <- tint(key, 0.6)[z]
    top_legend(fit$schema$classes, col = key, pch = 15L)
  } else {
    z <- grid$scores[, n_scores]
    colours <- number_tints(z, deepest = 0.9)
    top_legend(paste(score_label(fit, n_scores), "from", signif(min(z), 3L),
                     "(pale) to", signif(max(z), 3L)))
  }
  cell <- expand.grid(lapply(grid$axes, seq_along))
  graphics::rect(edges[[1L]][cell[[1L]]], edges[[2L]][cell[[2L]]],
                 edges[[1L]][cell[[1L]] + 1L], edges[[2L]][cell[[2L]] + 1L],
                 col = colours, border = colours)
  if (n_scores <= 2L && !any(is_discrete) && all(lengths(grid$axes) > 1L) && max(z) > min(z)) {
    graphics::contour(grid$axes[[1L]], grid$axes[[2L]],
                      matrix(z, length(grid$axes[[1L]])), nlevels = 6L,
                      add = TRUE, col = "grey20")
  }
  for (side in 1:2) predictor_axis(side, fit$schema, grid$variables[side])
  graphics::box()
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
