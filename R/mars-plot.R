#' Plot a MARS model
#'
#' `"effects"` shows how the prediction changes with each predictor, while the others are held at
#' their medians or commonest levels. A MARS model is made of straight pieces, and a point marks
#' each *knot*, where the slope changes. There is a panel for each predictor that has a term to
#' itself, and a shaded map for each pair that shares a term. The most important come first. For
#' classes the panels show probabilities, except that a map shows the predicted class if there are
#' more than two. A model that is only an intercept has no effects, so its selection is drawn.
#'
#' `"selection"` shows how the number of terms was chosen. R-squared, the share of the response's
#' variance that is explained, always rises with more terms on the training rows. Generalised
#' cross-validation (GCV) charges for each term, and so stops rising. A line marks the chosen size.
#'
#' @param x A model from [mars_splines()].
#' @param which `"effects"` or `"selection"`.
#' @param variables The names of the predictors whose effects to draw. By
#'   default, all.
#' @param most The most panels.
#' @param ... Titles, limits and colours: see [coppice-plots].
#' @return `x`, invisibly.
#' @examples
#' fit <- mars_splines(Ozone ~ ., airquality, degree = 2)
#' plot(fit)
#' plot(fit, "selection")
#' @export
plot.coppice_mars <- function(x, which = "effects", variables = NULL, most = 9L, ...) {
  plot_chart(mars_chart(x, which, variables, most), list(...))
  invisible(check_mars(x))
}

mars_chart <- function(x, which, variables, most) {
  x <- check_mars(x)
  which <- check_choice(which, c("effects", "selection"))
  most <- check_count(most, min = 1)
  effects <- mars_effects(x, variables)
  if (which == "selection" || length(effects) == 0L) {
    return(selection_chart(x))
  }
  effects_chart(x, lapply(utils::head(effects, most), effect_grid, x),
                sprintf("%s effects.", describe_most(most, length(effects))))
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
    wanted <- match(variables, names)
    if (!is.character(variables) || anyNA(wanted)) {
      abort_argument("variables", "must name predictors, which are ", enumerate(names), ".")
    }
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

effects_chart <- function(fit, grids, note) {
  classes <- fit$schema$classes
  shown <- if (length(classes) == 2L) 2L else seq_len(max(1L, length(classes)))
  label <- switch(min(length(classes), 3L) + 1L, term_label(fit$schema$response), "Probability",
                  paste("Probability of", classes[2L]), "Probability")
  is_map <- vapply(grids, function(grid) length(grid$variables) == 2L, NA)
  scores <- lapply(grids, function(grid) grid$scores[, shown, drop = FALSE])
  # The curves share their axis, so that the effects can be compared.
  y <- new_axis(label, c(unlist(scores[!is_map]), if (!is.null(classes)) 0:1))
  is_shaded <- length(shown) == 1L
  panels <- Map(function(grid, scores, is_map) {
    if (!is_map) {
      return(effect_panel(fit, grid, scores, y))
    }
    map_panel(fit$schema, grid$variables, grid$axes, shade = if (is_shaded) scores,
              series = if (!is_shaded) most_probable(scores))
  }, grids, scores, is_map)
  key <- series_key(if (!is_shaded) quote_labels(classes), if (all(is_map)) "tile" else "line")
  new_chart(panels, effects_table(fit, grids, shown), key,
            if (is_shaded && any(is_map)) map_shades(label, unlist(scores[is_map])),
            c(if (length(fit$schema$names) > 1L) "Other predictors are held at typical values.",
              note))
}

# A product of two hinges can run wild in a corner that holds no rows. So that it does not take all
# the shades, those end at the 2nd and 98th percentiles.
map_shades <- function(label, values) {
  ends <- stats::quantile(values, c(0.02, 0.98), names = FALSE)
  if (diff(ends) > diff(range(values)) / 2 || diff(ends) == 0) {
    return(shade_key(label, values))
  }
  shade_key(label, ends, paste(format_apart(ends, 3L), c("or less", "or more")))
}

# A row for each point of each grid, and for each class that is shown.
effects_table <- function(fit, grids, shown) {
  do.call(rbind, lapply(grids, function(grid) {
    points <- c(expand.grid(grid$axes), NA_real_)
    names <- fit$schema$names[grid$variables]
    table <- data.frame(variable = names[1L], value = points[[1L]], second_variable = names[2L],
                        second_value = points[[2L]], prediction = c(grid$scores[, shown]))
    table$class <- rep(fit$schema$classes[shown], each = nrow(grid$scores))
    table
  }))
}

effect_panel <- function(fit, grid, scores, y) {
  at <- grid$axes[[1L]]
  x <- predictor_axis(fit$schema, grid$variables)
  if (!is.null(x$levels)) {
    return(new_panel(x, y, new_mark("point", at, scores, series = col(scores), cex = 1.2)))
  }
  is_knot <- at %in% fit$pieces$knot[fit$pieces$variable == grid$variables] &
    at > min(at) & at < max(at)
  new_panel(x, y, new_mark("line", at, scores, series = col(scores)),
            new_mark("point", at[is_knot], scores[is_knot, ], series = col(scores)[is_knot, ]))
}

selection_chart <- function(fit) {
  table <- fit$selection
  curves <- c(rsq = "Training", grsq = "GCV", cvrsq = "Cross-validation")
  curves <- curves[names(curves) %in% names(table)]
  # An overfitted model can score without limit below zero, which would flatten all the rest.
  values <- as.matrix(table[names(curves)])
  is_low <- (values < -0.25) %in% TRUE
  values[is_low] <- NA
  chosen <- max(1L, fit$pieces$term)
  panel <- new_panel(
    new_axis("Number of terms", is_whole = TRUE), new_axis("R-squared", 0),
    guide_mark("vline", chosen),
    new_mark("line", table$terms, values, series = col(values), lwd = 1.5),
    new_mark("point", table$terms, values, series = col(values), cex = 0.8)
  )
  new_chart(list(panel), table, series_key(unname(curves), c("line", "point")), note = c(
    paste0("The dotted line marks the chosen model, of ", count_of(chosen, "term"), "."),
    if (any(is_low)) "Values below -0.25 are left out."
  ))
}
