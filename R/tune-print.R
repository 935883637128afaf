# The table of what tune_settings() tried, and how it is printed.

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
