# A chart says what a plot with axes shows, and draws nothing. Each result is turned into a chart
# once, and then plot-base.R draws it for plot(), or plot-ggplot.R for autoplot().

#   panels  a list of what new_panel() gives
#   table   the data frame from which the marks were made
#   key     what series_key() gives, for the marks that have a `series`
#   shades  what shade_key() gives, for the marks that have a `shade`
#   note    a sentence or two for the foot
new_chart <- function(panels, table, key = series_key(), shades = NULL, note = NULL) {
  list(panels = panels, table = table, key = key, shades = shades,
       note = if (length(note) > 0L) paste(note, collapse = " "))
}

# `...` are marks, which are drawn in order. A NULL among them is skipped.
new_panel <- function(x, y, ..., title = NULL, asp = NA) {
  marks <- Filter(function(mark) NROW(mark$data) > 0L, list(...))
  list(x = x, y = y, marks = marks, title = title, asp = asp)
}

#   covers    values that the axis must reach, besides those of the marks
#   levels    for an axis of labels, their places, named
#   opposite  for a vertical axis of labels, more text for each, to stand at the right
#   like      a date or date-time, if the values are such
#   is_whole  whether only whole numbers get a tick
#   is_tight  whether the axis ends exactly where the marks do
new_axis <- function(label, covers = NULL, levels = NULL, opposite = NULL, like = NULL,
                     is_log = FALSE, is_whole = FALSE, is_tight = FALSE) {
  as.list(environment())
}

# An axis with a line for each label, from the top down.
row_axis <- function(labels, label = NULL, ...) {
  new_axis(label, levels = stats::setNames(rev(seq_along(labels)), labels), ...)
}

# An axis for the values of a column, as column_places() gives them.
column_axis <- function(column, label, ...) {
  levels <- if (is.logical(column)) {
    c("FALSE" = 0L, "TRUE" = 1L)
  } else if (is.factor(column)) {
    stats::setNames(seq_len(nlevels(column)), quote_labels(levels(column)))
  }
  new_axis(label, levels = levels, like = if (inherits(column, c("Date", "POSIXct"))) column[0L],
           ...)
}

predictor_axis <- function(schema, j, ...) {
  column_axis(decode_predictor(numeric(), j, schema), schema$names[j], ...)
}

# Where a column's values lie on its axis. Rows with the same level are jittered by multiples of an
# irrational number, so that no random numbers are drawn. Each `turn` has another such number, or
# the rows would fall on one line when both axes are jittered.
column_places <- function(column, is_listed = is.factor(column) || is.logical(column), turn = 1L) {
  places <- as.double(unclass(column))
  if (is_listed) places + 0.7 * ((seq_along(places) * sqrt(turn + 0.37)) %% 1 - 0.5) else places
}

# Marks of one `kind`: "point", "line", "polygon", "text", "segment", "box" (an outline), "tile"
# (filled), "hline" or "vline". Segments, boxes and tiles run to `xend` and `yend`. A line or
# polygon joins the rows of a `group`. The colour is that of a `series` of the key, or that of a
# `shade`, or else `col`. `...` may also have `lty`, `lwd`, `pch`, `cex` and the `strength` of the
# colour.
new_mark <- function(kind, x = NULL, y = NULL, ..., xend = NULL, yend = NULL, series = NULL,
                     group = series, shade = NULL, label = NULL) {
  columns <- list(x = x, y = y, xend = xend, yend = yend, series = series, group = group,
                  shade = shade)
  columns <- lapply(Filter(Negate(is.null), columns), as.double)
  columns$label <- label
  n <- if (all(lengths(columns) > 0L)) max(lengths(columns)) else 0L
  list(kind = kind, data = new_data_frame(lapply(columns, rep_len, n)),
       style = utils::modifyList(list(lwd = 2, cex = 1, strength = 1), list(...)))
}

# A dotted line to compare with.
guide_mark <- function(kind, ...) new_mark(kind, ..., col = "grey40", lty = 3L, lwd = 1)

# Pale lines that lead the eye from labels to their marks.
grid_mark <- function(y) new_mark("hline", y = y, col = "grey90", lwd = 1, is_grid = TRUE)

# A curve that keeps each height until the next `x`. Each `group` must lie in one run of rows.
step_mark <- function(x, y, series, group = series, ...) {
  group <- rep_len(as.integer(group), length(x))
  is_continued <- c(group[-1L] == group[-length(group)], FALSE)
  own <- rep(seq_along(x), 1L + is_continued)
  new_mark("line", x[own + duplicated(own)], y[own], series = rep_len(series, length(x))[own],
           group = group[own], ...)
}

# Points are smaller the more there are. With `weights`, their areas follow those.
point_sizes <- function(n, weights = NULL) {
  size <- min(0.9, max(0.3, 2.2 * n^-0.2))
  if (length(unique(weights)) > 1L) size * pmax(0.4, 2 * sqrt(weights / max(weights))) else size
}

# Without `labels` there is one series, and no key is drawn. Series differ in their lines or
# symbols as well as in colour, so that they can be told apart in grey. `shows` is what the key
# draws for each: "line", "point" or "tile".
series_key <- function(labels = NULL, shows = "line", title = NULL,
                       col = class_colours(max(1L, length(labels))), lty = c(1L, 2L, 4L, 5L, 6L),
                       pch = c(16L, 17L, 15L, 18L, 1L, 2L, 0L)) {
  n <- max(1L, length(labels))
  list(labels = if (n <= most_keyed_classes) labels, shows = shows, title = title,
       col = rep_len(col, n), lty = rep_len(lty, n), pch = rep_len(pch, n))
}

# A scale of `colours` from the least of `values` to the greatest, whose ends have `labels`.
shade_key <- function(title, values, labels = NULL, colours = shade_colours) {
  limits <- range(values, finite = TRUE)
  list(title = title, limits = limits, labels = labels %||% format_apart(limits, 3L),
       colours = colours)
}

# The chart with a user's graphical `arguments` applied, and with the `limits` of its axes settled.
finish_chart <- function(chart, arguments) {
  do.call(check_graphical_dots, arguments, quote = TRUE)
  given <- function(names) arguments[intersect(names, names(arguments))]
  chart[names(given(c("main", "sub")))] <- given(c("main", "sub"))
  if (!is.null(arguments[["col"]])) check_colours(arguments[["col"]])
  for (name in names(Filter(length, given(c("col", "lty", "pch"))))) {
    chart$key[[name]] <- recycle_by_name(arguments[[name]], chart$key$labels, name,
                                         length(chart$key$col))
  }
  chart$panels <- lapply(chart$panels, function(panel) {
    panel$marks <- lapply(panel$marks, function(mark) {
      if (!is.null(mark$data$series) || !is.null(mark$data$shade)) {
        mark$style <- utils::modifyList(mark$style, given(c("lwd", "cex")))
      }
      mark
    })
    panel$asp <- arguments[["asp"]] %||% panel$asp
    for (side in c("x", "y")) panel[[side]] <- finish_axis(panel, side, arguments)
    panel
  })
  chart
}

finish_axis <- function(panel, side, arguments) {
  axis <- panel[[side]]
  axis$label <- arguments[[paste0(side, "lab")]] %||% axis$label
  if (!is.null(arguments[["log"]])) {
    axis$is_log <- grepl(side, arguments[["log"]]) && is.null(axis$levels)
  }
  name <- paste0(side, "lim")
  asked <- arguments[[name]]
  if (!is.null(asked) && !is_range(unclass(asked), axis$is_log)) {
    abort_argument(name, "must be two finite numbers", if (axis$is_log) " above zero", ".")
  }
  values <- c(axis$covers, unlist(lapply(panel$marks, function(mark) {
    c(mark$data[[side]], mark$data[[paste0(side, "end")]])
  })))
  axis$limits <- if (is.null(asked) && length(axis$levels) > 0L) {
    range(axis$levels) + c(-0.5, 0.5)
  } else {
    padded_limits(as.double(asked %||% finite_range(values, axis$is_log)), axis)
  }
  axis
}

is_range <- function(x, is_log) {
  is.numeric(x) && length(x) == 2L && all(is.finite(x) & (x > 0 | !is_log))
}

finite_range <- function(values, is_log) {
  values <- values[is.finite(values) & (values > 0 | !is_log)]
  if (length(values) == 0L) c(1, 1) else range(values)
}

padded_limits <- function(limits, axis) {
  if (axis$is_log) limits <- log10(limits)
  width <- diff(limits)
  limits <- limits + c(-1, 1) * if (abs(width) <= max(1e-13 * abs(limits), 1e-300)) {
    max(0.5, 0.1 * abs(limits))
  } else {
    0.04 * width * !axis$is_tight
  }
  if (axis$is_log) limits <- 10^limits
  if (!is.finite(1.1 * diff(limits))) abort_data("The values span too wide a range to draw.")
  limits
}

# The places of an axis's ticks, about `n` of them, named by their labels.
axis_ticks <- function(axis, n = 5L) {
  limits <- sort(axis$limits)
  if (!is.null(axis$levels)) {
    ticks <- axis$levels
  } else if (!is.null(axis$like)) {
    dates <- pretty(`attributes<-`(limits, attributes(unname(axis$like))), n)
    ticks <- stats::setNames(as.double(dates), date_labels(dates))
  } else {
    at <- if (axis$is_log) grDevices::axisTicks(log10(limits), TRUE, nint = n) else
      pretty(limits, n)
    if (axis$is_whole) at <- unique(round(at))
    at <- at[at >= limits[1L] & at <= limits[2L]]
    ticks <- stats::setNames(at, format(at, trim = TRUE, digits = 15L, scientific = 3L,
                                        drop0trailing = axis$is_log))
  }
  ticks <- ticks[ticks >= limits[1L] & ticks <= limits[2L]]
  # One tick would give no sense of the scale.
  if (length(ticks) < 2L && n < 6L) axis_ticks(axis, n + 1L) else ticks
}

# R's own labels are short, but those of months and days leave the year out.
date_labels <- function(dates) {
  if (all(format(dates, "%m%d%H%M%S") == "0101000000")) format(dates, "%Y") else format(dates)
}

most_panels <- 9L

# `name` is the argument that chooses what gets a panel.
check_panel_count <- function(n, name) {
  if (n > most_panels) {
    abort_argument(name, "must choose at most ", most_panels, ", since each has a panel.")
  }
}

# "The first 20 of 31", if there are more than are shown.
describe_most <- function(most, n) if (n > most) paste("The first", most, "of", n)
