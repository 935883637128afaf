#' Plot PRIM's trajectory or boxes
#'
#' PRIM finds a box by *peeling*: it starts with all the rows, and takes away a thin slice at each
#' step. A box's *support* is the share of the rows that are left in it.
#'
#' Without `data`, `plot()` draws the *trajectory* of that peeling, which is the mean response in
#' the box against its support. The mean of the training rows improves at every step, partly by
#' chance. The cross-validated mean, with a band of one standard error each way, shows how much of
#' the gain holds for new rows. The chosen step is ringed. To take another, give its support to
#' [prim_boxes()].
#'
#' With `data`, it draws the boxes over the rows, on two predictors. Darker points have a higher
#' response. A box with a dashed outline also limits predictors that are not drawn, so not every
#' point inside the outline is in the box.
#'
#' @param x A model from [prim_boxes()].
#' @param data Rows with the predictors and the response.
#' @param variables The names of two predictors. By default, the first two that
#'   the boxes bound.
#' @param box The numbers of the boxes to draw. By default the first box's
#'   trajectory, or all the boxes.
#' @param ... Titles, limits and colours: see [coppice-plots].
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- prim_boxes(Ozone ~ ., airquality)
#' plot(fit)
#' plot(fit, airquality, c("Temp", "Wind"))
#' @export
plot.coppice_prim <- function(x, data = NULL, variables = NULL, box = NULL, ...) {
  plot_chart(prim_chart(x, data, variables, box), list(...))
  invisible(check_prim(x))
}

prim_chart <- function(x, data, variables, box) {
  x <- check_prim(x)
  known <- if (is.null(data)) unique(x$trajectory$box) else seq_along(x$faces)
  if (!is.null(box) && (length(box) == 0L || !all(box %in% known))) {
    abort_argument("box", "must be among the model's box numbers.")
  }
  if (!is.null(data)) {
    return(boxes_chart(x, data, variables, unique(as.integer(box %||% known))))
  }
  if (!is.null(variables)) abort_argument("variables", "needs `data`.")
  check_panel_count(length(box), "box")
  trajectory_chart(x, as.integer(box %||% 1L))
}

trajectory_chart <- function(fit, boxes) {
  table <- fit$trajectory[fit$trajectory$box %in% boxes, ]
  is_validated <- !all(is.na(table$cv_mean))
  panels <- lapply(boxes, function(box) {
    path <- table[table$box == box, ]
    held <- path[!is.na(path$cv_mean), ]
    chosen <- path[path$chosen, ]
    new_panel(
      new_axis("Support (share of the rows in the box)", is_log = TRUE),
      new_axis(capitalise(describe_target(fit))),
      title = if (!identical(boxes, 1L)) paste("Box", box),
      new_mark("polygon", c(held$support, rev(held$support)),
               c(held$cv_mean - held$se, rev(held$cv_mean + held$se)), series = 2L, strength = 0.2),
      guide_mark("vline", chosen$support),
      new_mark("line", held$support, held$cv_mean, series = 2L),
      new_mark("line", path$support, path$mean, series = 1L),
      new_mark("point", path$support, path$mean, series = 1L, cex = 0.6),
      best_mark(chosen$support, chosen$mean)
    )
  })
  key <- series_key(c("Training", if (is_validated) "Cross-validation"))
  new_chart(panels, table, key, note = c(
    "Peeling runs from right to left.", if (any(table$chosen)) "The chosen step is ringed.",
    if (is_validated) "The band is one standard error each way."
  ))
}

boxes_chart <- function(fit, data, variables, boxes) {
  schema <- fit$schema
  bounded <- unlist(lapply(fit$faces[boxes], `[[`, "variable"))
  pair <- choose_pair(variables, bounded, schema)
  table <- rows_under_boxes(fit, data, pair)
  sides <- lapply(pair, predictor_axis, schema = schema)
  at <- Map(column_places, table[1:2], turn = 1:2)
  conditions <- lapply(fit$faces[boxes], box_conditions, schema)
  outlines <- lapply(seq_along(boxes), function(i) {
    box_outline(conditions[[i]], i, pair, Map(drawn_range, at, sides, (i - 1) / length(boxes)))
  })
  is_whole <- vapply(conditions, function(own) all(own$variable %in% pair), NA)
  is_share <- !is.null(fit$target_class)
  # The highest are drawn last, since they are what the boxes are usually meant to hold.
  rising <- order(table[[3L]])
  panel <- do.call(new_panel, c(sides, list(
    new_mark("point", at[[1L]][rising], at[[2L]][rising], shade = table[[3L]][rising], pch = 21L,
             outline = "grey45", cex = 1.15 * point_sizes(nrow(table)))
  ), rev(outlines)))
  labels <- sprintf("Box %d: %s %s", boxes, if (is_share) "share" else "mean",
                    as.character(signif(fit$boxes$mean[boxes], 3L)))
  # Warm colours and black come first, since they stand out against the points' shades.
  colours <- rep_len(okabe_ito[c(6L, 9L, 4L, 2L, 3L, 8L)], max(1L, boxes))
  key <- if (length(boxes) == 0L) series_key() else
    series_key(labels, lty = 2L - is_whole, col = colours[boxes])
  shades <- shade_key(sub("^(mean|share) of ", "", describe_target(fit)),
                      c(table[[3L]], if (is_share) 0:1), if (is_share) c("no", "yes"))
  new_chart(list(panel), table, key, shades, note = c(
    if (length(boxes) == 0L) "The model has no box.",
    if (!all(is_whole)) "A dashed box also limits predictors that are not drawn."
  ))
}

# The `pair` of predictors and the response as a number, for the rows that have all three.
rows_under_boxes <- function(fit, data, pair) {
  rows <- with_response(read_newdata(fit$schema, data, "data"))
  if (is.null(rows$response)) abort_no_response(rows)
  y <- with_outcome(rows)$y
  if (is.factor(y)) y <- as.double(as.integer(y) == fit$target_class)
  table <- shown_predictors(rows)[pair]
  table[[make.unique(c(names(table), "response"))[3L]]] <- y
  is_drawn <- Reduce(`&`, lapply(table, function(column) is.finite(unclass(column))))
  if (!any(is_drawn)) {
    abort_argument("data", "has no row with both ", enumerate(fit$schema$names[pair]),
                   ", and a response.")
  }
  table[is_drawn, ]
}

# Where the open sides of a box are drawn, which is a little beyond the points. Later boxes go a
# `share` further out, so that their outlines do not hide each other.
drawn_range <- function(places, axis, share) {
  if (is.null(axis$levels)) {
    grDevices::extendrange(places, f = 0.02 + 0.04 * share)
  } else {
    range(axis$levels) + c(-1, 1) * (0.39 + 0.1 * share)
  }
}

box_outline <- function(conditions, series, pair, ranges) {
  spans <- lapply(1:2, function(side) {
    span <- box_spans(conditions, match(pair[side], conditions$variable), ranges[[side]])
    span[span[, 1L] <= span[, 2L], , drop = FALSE]
  })
  cell <- expand.grid(lapply(spans, function(span) seq_len(nrow(span))))
  x <- spans[[1L]][cell[[1L]], , drop = FALSE]
  y <- spans[[2L]][cell[[2L]], , drop = FALSE]
  new_mark("box", x[, 1L], y[, 1L], xend = x[, 2L], yend = y[, 2L], series = series)
}

# The stretches of an axis that condition `i` admits, as rows of a matrix.
box_spans <- function(conditions, i, ends) {
  if (is.na(i)) {
    return(rbind(ends))
  }
  if (!conditions$takes_observed[i]) {
    return(matrix(0, 0L, 2L))
  }
  levels <- conditions$levels[[i]]
  if (length(levels) > 0L) {
    reach <- ends[2L] %% 1
    return(cbind(setdiff(levels, levels + 1L) - reach, setdiff(levels, levels - 1L) + reach))
  }
  cbind(max(ends[1L], conditions$lower[i], na.rm = TRUE),
        min(ends[2L], conditions$upper[i], na.rm = TRUE))
}
