# The pictures of an assessment of numbers or of survival times. Each takes the assessment and its
# predictions.

# A chart with a panel for each response. tabulate(predictions) gives a response's table, and
# draw(table, predictions, title) its panel.
response_chart <- function(predictions, tabulate, draw, note = NULL) {
  if (!is.matrix(predictions$observed)) {
    table <- tabulate(predictions)
    return(new_chart(list(draw(table, predictions, NULL)), table, note = note))
  }
  responses <- by_response(predictions)
  tables <- lapply(responses, tabulate)
  shown <- utils::head(seq_along(tables), most_panels)
  new_chart(unname(Map(draw, tables[shown], responses[shown], names(responses)[shown])),
            stack_tables(tables, "response", names(responses)),
            note = c(note, sprintf("%s responses.", describe_most(most_panels, length(tables)))))
}

residual_table <- function(predictions) {
  data.frame(observed = predictions$observed, predicted = predictions$predicted,
             residual = number_residuals(predictions), row.names = NULL)
}

row_points <- function(x, y, predictions) {
  new_mark("point", x, y, series = 1L, strength = 0.6,
           cex = point_sizes(length(x), predictions$weights))
}

residuals_chart <- function(x, predictions) {
  response_chart(predictions, residual_table, function(table, predictions, title) {
    means <- number_calibration(predictions)
    new_panel(
      new_axis("Predicted"), new_axis("Residual (observed - predicted)"), title = title,
      row_points(table$predicted, table$residual, predictions), guide_mark("hline", y = 0),
      if (nrow(means) > 1L) {
        new_mark("line", means$predicted, means$observed - means$predicted, col = okabe_ito[6L])
      }
    )
  }, "The solid line joins the mean residuals of groups of rows.")
}

observed_chart <- function(x, predictions) {
  response_chart(predictions, residual_table, function(table, predictions, title) {
    new_panel(new_axis("Predicted"), new_axis("Observed"), title = title,
              row_points(table$predicted, table$observed, predictions),
              diagonal_mark(c(table$predicted, table$observed)))
  })
}

number_calibration_chart <- function(x, predictions) {
  if (!is.null(x[["coverage"]])) {
    return(coverage_chart(x$coverage))
  }
  response_chart(predictions, number_calibration, function(table, predictions, title) {
    calibration_panel(table, c("Mean predicted", "Mean observed"), title = title)
  }, calibration_note)
}

coverage_chart <- function(coverage) {
  table <- data.frame(predicted = as.double(sub("%", "", coverage$quantile, fixed = TRUE)) / 100,
                      observed = coverage$at_or_below)
  labels <- c("Quantile", "Share of rows at or below it")
  new_chart(list(calibration_panel(cbind(table, n = 1), labels, 0:1)), table)
}

risk_groups_chart <- function(x, predictions) {
  table <- risk_group_curves(predictions)
  panel <- new_panel(new_axis("Time"), new_axis("Share surviving", 0:1),
                     step_mark(table$time, table$survival, table$group))
  new_chart(list(panel), table, series_key(levels(table$group)),
            note = "The curves are observed, in rows grouped by their predicted risk.")
}

survival_calibration_chart <- function(x, predictions, time) {
  times <- as.double(colnames(predictions[["survival"]]))
  if (length(times) == 0L) abort_argument("x", "holds no predicted chances of surviving.")
  column <- (length(times) + 1L) %/% 2L
  if (!is.null(time)) {
    if (!is_number(time) || time < 0.99 * min(times) || time > 1.01 * max(times)) {
      abort_argument("time", "must be one number within the times that were assessed, from ",
                     signif(min(times), 4L), " to ", signif(max(times), 4L),
                     ". `assess(times =)` can choose others.")
    }
    column <- which.min(abs(times - time))
  }
  table <- survival_calibration(predictions, column)
  labels <- c(paste("Predicted chance of surviving past", format(times[column], digits = 4L)),
              "Share that survived")
  new_chart(list(calibration_panel(table, labels, 0:1)), table, note = calibration_note)
}

brier_chart <- function(x, predictions) {
  table <- x[["by_time"]] %||%
    abort_argument("which", "cannot be \"brier\": start-stop times have no Brier score.")
  panel <- new_panel(new_axis("Time"), new_axis("Brier score", 0),
                     new_mark("line", table$time, table$brier, series = 1L),
                     new_mark("point", table$time, table$brier, series = 1L, cex = 0.7))
  new_chart(list(panel), table)
}
