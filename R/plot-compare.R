# Plots that compare models, or the settings of one.

#' @rdname rank_models
#' @export
plot.coppice_ranking <- function(x, ...) {
  plot_chart(ranking_chart(x), list(...))
  invisible(x)
}

ranking_chart <- function(x) {
  by_fold <- attr(x, "by_fold")[x$model]
  if (length(by_fold) == 0L || is.null(x[["std_error"]])) {
    abort_argument("x", "must have all the columns from `rank_models()`.")
  }
  values <- x[[2L]]
  rows <- rev(seq_along(values))
  # Each fold has its own height, so that equal figures do not hide each other.
  heights <- outer(seq(0.04, 0.28, length.out = length(by_fold[[1L]])), rows, `+`)
  panel <- new_panel(
    new_axis(attr(x, "label")), row_axis(x$model),
    grid_mark(rows[-1L] + 0.5), guide_mark("vline", values[1L]),
    new_mark("point", unlist(by_fold), heights, col = "grey60", cex = 0.6),
    error_bars(values, rows - 0.14, x$std_error, 1L),
    new_mark("point", values, rows - 0.14, series = 1L, cex = 1.3)
  )
  new_chart(list(panel), as.data.frame(x),
            note = "Grey points are single folds. Bars are one standard error each way.")
}

#' @rdname tune_settings
#' @export
plot.coppice_tuning <- function(x, ...) {
  plot_chart(tuning_chart(x), list(...))
  invisible(x)
}

tuning_chart <- function(x) {
  n_settings <- length(x) - 3L
  if (!identical(names(x)[n_settings + 2:3], c("std_error", "is_best")) || nrow(x) == 0L) {
    abort_argument("x", "must have rows, and all the columns from `tune_settings()`.")
  }
  table <- as.data.frame(x)
  settings <- table[seq_len(n_settings)]
  axis <- new_axis(attr(x, "label") %||% names(x)[n_settings + 1L])
  along <- setting_to_draw_along(settings)
  chart <- if (is.na(along)) {
    trial_list_chart(table, settings, table[[n_settings + 1L]], axis)
  } else {
    trial_curves_chart(table, settings[order(seq_along(settings) != along)],
                       table[[n_settings + 1L]], axis)
  }
  chart$note <- paste(c(if (any(x$is_best)) "The best is ringed.",
                        "Bars are one standard error each way.", chart$note), collapse = " ")
  chart
}

# Trials make curves if one setting is a number with several values, and at most one other has a
# few. Gives the place of the first, or NA.
setting_to_draw_along <- function(settings) {
  if (!length(settings) %in% 1:2 || !all(vapply(settings, is.atomic, NA)) || anyNA(settings)) {
    return(NA)
  }
  n_values <- vapply(settings, function(values) length(unique(values)), 0L)
  is_number <- vapply(settings, function(values) is.numeric(values) && all(is.finite(values)), NA)
  along <- which.max(n_values * is_number)
  if (is_number[along] && n_values[along] >= 3L && all(n_values[-along] <= 6L)) along else NA
}

trial_curves_chart <- function(table, settings, values, axis) {
  at <- settings[[1L]]
  series <- factor(if (length(settings) > 1L) settings[[2L]] else rep(1L, length(at)))
  is_log <- min(at) > 0 && max(at) / min(at) >= 20
  x <- new_axis(names(settings)[1L], is_log = is_log, is_whole = are_whole(at))
  # The curves are moved a little apart, so that their bars do not hide each other.
  shift <- 0.012 * (as.integer(series) - (nlevels(series) + 1) / 2)
  at <- if (is_log) at * (max(at) / min(at))^shift else at + diff(range(at)) * shift
  rising <- order(at)
  panel <- new_panel(
    x, axis,
    new_mark("segment", at, values - table$std_error, xend = at, yend = values + table$std_error,
             series = series, lwd = 1),
    new_mark("line", at[rising], values[rising], series = series[rising]),
    new_mark("point", at, values, series = series),
    best_mark(at[table$is_best], values[table$is_best])
  )
  new_chart(list(panel), table, series_key(if (length(settings) > 1L) levels(series),
                                           c("line", "point"), names(settings)[2L]))
}

most_drawn_trials <- 24L

trial_list_chart <- function(table, settings, values, axis) {
  gaps <- abs(values - c(values[table$is_best], 0)[1L])
  shown <- sort(utils::head(order(gaps), most_drawn_trials))
  values <- values[shown]
  rows <- rev(seq_along(shown))
  is_best <- table$is_best[shown]
  panel <- new_panel(
    axis, row_axis(trial_labels(settings[shown, , drop = FALSE])),
    grid_mark(rows), guide_mark("vline", values[is_best]),
    error_bars(values, rows, table$std_error[shown], 1L),
    new_mark("point", values, rows, series = 1L), best_mark(values[is_best], rows[is_best])
  )
  new_chart(list(panel), table[shown, ], note = if (length(shown) < nrow(table)) {
    paste("These are the best", length(shown), "of", nrow(table), "trials.")
  })
}

trial_labels <- function(settings) {
  vapply(seq_len(nrow(settings)), function(i) {
    values <- Filter(function(x) !identical(is.na(x), TRUE), lapply(settings, `[[`, i))
    shown <- vapply(values, function(x) toString(format(x), width = 20L), "")
    if (length(values) == 0L) "as fitted" else paste(names(values), shown, collapse = ", ")
  }, "")
}
