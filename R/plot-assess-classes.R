# The pictures of an assessment of classes. Each takes the assessment and its predictions.

# The numbers of the classes to draw. A curve needs some rows of its class, and some of another.
drawn_classes <- function(predictions, classes) {
  known <- levels(predictions$observed)
  totals <- class_totals(predictions$observed, predictions$weights)
  present <- which(totals > 0)
  if (length(present) < 2L) {
    abort_data("The rows are all of one class, and this plot needs two. ",
               "`which = \"confusion\"` can draw them.")
  }
  if (is.null(classes)) {
    return(if (length(present) == 2L) rev(present)[which.min(rev(totals[present]))] else present)
  }
  chosen <- unique(match(as.character(classes), known))
  if (length(chosen) == 0L || !all(chosen %in% present)) {
    abort_argument("classes", "must be among the observed classes, which are ",
                   enumerate(known[present], "\""), ".")
  }
  chosen
}

# What curve(predictions, k) gives for each of the classes `shown`, in one table.
class_curves <- function(predictions, shown, curve) {
  stack_tables(lapply(shown, curve, predictions = predictions), "class",
               levels(predictions$observed)[shown])
}

# Each of several classes has the colour that it has in a tree. A label ends with the class's area.
class_key <- function(predictions, shown, areas = NULL, area_name = NULL, shows = "line") {
  classes <- levels(predictions$observed)
  labels <- quote_labels(classes[shown])
  has_area <- !is.na(areas[shown])
  labels[has_area] <- sprintf("%s (%s %.3f)", labels, area_name, areas[shown])[has_area]
  series_key(labels, shows,
             col = class_colours(length(classes))[if (length(shown) > 1L) shown else 1L])
}

roc_chart <- function(x, predictions, classes) {
  shown <- drawn_classes(predictions, classes)
  table <- class_curves(predictions, shown, roc_curve)
  panel <- new_panel(
    new_axis("False positive rate (1 - specificity)"), new_axis("True positive rate (sensitivity)"),
    diagonal_mark(),
    new_mark("line", table$false_positive_rate, table$true_positive_rate, series = table$class)
  )
  new_chart(list(panel), table, class_key(predictions, shown, x$by_class$auc, "AUC"),
            note = if (anyNA(table$threshold)) "This is the mean of the folds' curves.")
}

precision_recall_chart <- function(x, predictions, classes) {
  shown <- drawn_classes(predictions, classes)
  table <- class_curves(predictions, shown, precision_recall_curve)
  # Each precision is drawn level from the previous recall, so the area is the average precision.
  before <- replace(c(0, table$recall[-nrow(table)]), !duplicated(table$class), 0)
  panel <- new_panel(
    new_axis("Recall (sensitivity)", 0:1), new_axis("Precision", 0:1),
    new_mark("hline", y = proportions(x$by_class$n)[shown], series = seq_along(shown), lty = 3L,
             lwd = 1),
    new_mark("line", rbind(before, table$recall), rep(table$precision, each = 2L),
             series = rep(table$class, each = 2L))
  )
  new_chart(list(panel), table, class_key(predictions, shown, x$by_class$pr_auc, "area"),
            note = "A thin dotted line is the precision of guessing.")
}

class_calibration_chart <- function(x, predictions, classes) {
  shown <- drawn_classes(predictions, classes)
  table <- class_curves(predictions, shown, class_calibration)
  panel <- calibration_panel(table, c("Predicted probability", "Observed share"), 0:1, table$class)
  new_chart(list(panel), table, class_key(predictions, shown, shows = c("line", "point")),
            note = calibration_note)
}

threshold_chart <- function(x, predictions, classes) {
  shown <- drawn_classes(predictions, classes)
  check_panel_count(length(shown), "classes")
  table <- class_curves(predictions, shown, threshold_curve)
  figures <- c("sensitivity", "specificity", "precision", "accuracy")
  shares <- proportions(x$by_class$n)[shown]
  panels <- Map(function(own, label, share) {
    # Above the highest probability the class is never predicted, and so has no precision.
    heights <- rbind(c(0, 1, NA, 1 - share), as.matrix(own[figures]))
    heights <- rbind(heights, heights[nrow(heights), ])
    at <- c(1, own$threshold, 0)
    is_used <- c(at[2L] < 1, rep(TRUE, nrow(own) + 1L))
    new_panel(
      new_axis("Threshold of probability", 0:1), new_axis("Share of rows", 0:1), title = label,
      step_mark(rep(at[is_used], 4L), heights[is_used, ], rep(1:4, each = sum(is_used)))
    )
  }, split(table, as.integer(table$class)), quote_labels(levels(table$class)), shares)
  new_chart(unname(panels), table, series_key(capitalise(figures)))
}

confusion_chart <- function(x, predictions) {
  counts <- unclass(x$confusion)
  is_used <- rowSums(counts) + colSums(counts) > 0
  counts <- counts[is_used, is_used, drop = FALSE]
  classes <- rownames(counts)
  table <- data.frame(observed = as_classes(row(counts), classes),
                      predicted = as_classes(col(counts), classes), n = c(counts),
                      share = c(counts / pmax(rowSums(counts), 1e-300)))
  across <- c(col(counts))
  up <- length(classes) + 1L - c(row(counts))
  panel <- new_panel(
    column_axis(table$predicted, "Predicted class"),
    row_axis(quote_labels(classes), "Observed class"),
    new_mark("tile", across - 0.5, up - 0.5, xend = across + 0.5, yend = up + 0.5,
             shade = table$share, outline = "white"),
    new_mark("text", across, up, label = format_counts(table$n),
             col = ifelse(table$share > 0.65, "white", "grey10"))
  )
  blues <- tint(rep(class_colours(1L), 2L), c(0.04, 1))
  new_chart(list(panel), table,
            shades = shade_key("Share of the observed class", 0:1, c("0%", "100%"), blues))
}
