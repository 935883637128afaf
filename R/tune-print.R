# The table of what tune_settings() tried, and how it is shown.

tuning_table <- function(trials, figures, best, measure) {
  names <- unique(unlist(lapply(trials, names)))
  columns <- lapply(stats::setNames(nm = names), function(name) {
    values <- lapply(trials, function(trial) trial[[name]] %||% NA)
    is_single <- all(lengths(values) == 1L & vapply(values, is.atomic, NA))
    if (is_single) unlist(values, use.names = FALSE) else I(values)
  })
  columns[[measure$name]] <- gather(figures, "value")
  columns[c("std_error", "is_best")] <-
    list(gather(figures, "std_error"), seq_along(trials) == best)
  structure(new_data_frame(columns), label = capitalise(paste(figures[[1L]]$source, measure$label)),
            oob_errors = gather(figures, "oob_error"), class = c("coppice_tuning", "data.frame"))
}

#' @export
print.coppice_tuning <- function(x, digits = 4L, ...) {
  writeLines(as.character(attr(x, "label")))
  print(as.data.frame(x), digits = digits, ...)
  invisible(x)
}

most_drawn_trials <- 30L

#' @rdname tune_settings
#' @export
plot.coppice_tuning <- function(x, ...) {
  check_graphical_dots(...)
  n_settings <- length(x) - 3L
  if (!identical(names(x)[n_settings + 2:3], c("std_error", "is_best")) || nrow(x) == 0L) {
    abort_argument("x", "must have rows, and all the columns from `tune_settings()`.")
  }
  values <- x[[n_settings + 1L]]
  gaps <- abs(values - c(values[x$is_best], 0)[1L])
  shown <- sort(utils::head(order(gaps), most_drawn_trials))
  values <- values[shown]
  low <- values - x$std_error[shown]
  high <- values + x$std_error[shown]

  before <- graphics::par("mai")
  on.exit(graphics::par(mai = before))
  labelled_frame(c(values, low, high), trial_labels(x[shown, seq_len(n_settings), drop = FALSE]),
                 list(...), xlab = attr(x, "label") %||% names(x)[n_settings + 1L])
  heights <- rev(seq_along(shown))
  graphics::abline(h = heights, col = "grey90")
  graphics::abline(v = values[x$is_best[shown]], lty = 3L, col = "grey45")
  colours <- class_colours(2L)[1L + x$is_best[shown]]
  graphics::segments(low, heights, high, col = colours, lwd = 2)
  graphics::points(values, heights, pch = ifelse(x$is_best[shown], 18L, 16L), col = colours,
                   cex = ifelse(x$is_best[shown], 1.8, 1))
  graphics::box()
  invisible(x)
}

trial_labels <- function(settings) {
  vapply(seq_len(nrow(settings)), function(i) {
    values <- Filter(function(x) !identical(is.na(x), TRUE), lapply(settings, `[[`, i))
    shown <- vapply(values, function(x) toString(format(x), width = 20L), "")
    if (length(values) == 0L) "as fitted" else paste(names(values), shown, collapse = ", ")
  }, "")
}
