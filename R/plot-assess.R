#' Plot how accurate a model is
#'
#' `plot()` draws the predictions that [assess()] judged, or the held-out predictions of
#' [cross_validate()]. `which` chooses the picture. Those on offer depend on the response, and the
#' first of each list below is the default for an assessment. Weights and counts are taken into
#' account throughout.
#'
#' @section Classes:
#' A model gives each row a probability of a class. Imagine predicting that class whenever its
#' probability is at least some *threshold*. The *sensitivity*, also called the recall or the true
#' positive rate, is then the share of the rows of that class that are found. The *specificity* is
#' the share of the other rows that are rightly passed over, and the *false positive rate* is the
#' share that are not. The *precision* is the share of the predictions of that class that are right.
#'
#' * `"roc"` draws the true against the false positive rate, for every threshold. A good model
#'   reaches towards the top left corner, and guessing follows the diagonal. The area under this ROC
#'   curve is the AUC. For a cross-validation it is the mean of the folds' curves, so that its area
#'   is still the AUC that is printed.
#' * `"precision_recall"` draws the precision against the recall. It says more than the ROC curve
#'   when the class is rare. Guessing gives a precision equal to the class's share of the rows.
#' * `"calibration"` groups the rows by their probability, and draws the share of each group that is
#'   of the class against its mean probability. If the probabilities can be taken at their word, the
#'   points lie near the diagonal. The groups are the ranges of the assessment's `calibration`,
#'   joined where they have fewer than about 15 rows.
#' * `"threshold"` draws the sensitivity, specificity, precision and accuracy against the threshold,
#'   to help you choose one.
#' * `"confusion"` counts the rows by their observed and predicted classes. The diagonal holds the
#'   right predictions.
#'
#' @section Numbers, rates, quantiles and several responses:
#' * `"residuals"` draws each row's *residual*, the observed value less the predicted one, against
#'   the prediction. A line joins the mean residuals of groups of rows with like predictions. It
#'   stays near zero unless the model is wrong in a regular way.
#' * `"observed"` draws each observed value against its prediction.
#' * `"calibration"` draws the mean observed value of each such group against its mean prediction.
#'   For quantiles, it draws the share of the rows that are at or below each predicted quantile.
#'
#' For rates, the values are counts of events. Several responses get a panel each.
#'
#' @section Survival times:
#' * `"risk_groups"` divides the rows into thirds by their predicted risk, and draws the share of
#'   each third that survived past each time (its Kaplan-Meier curve). A good model holds the curves
#'   far apart.
#' * `"calibration"` groups the rows by their predicted chance of surviving past one `time`, and
#'   draws the share that did survive against it.
#' * `"brier"` draws the Brier score, the mean squared error of those chances, against time.
#'
#' @section Cross-validation:
#' The default here is `"folds"`, which draws one figure for each fold. A line marks the figure for
#' all the folds together, within a band of one standard error each way.
#'
#' @param x The result of [assess()] or of [cross_validate()].
#' @param which The name of a picture: see below.
#' @param classes The names of the classes to draw, each against all the others. By default they
#'   are all drawn, but of two classes only the rarer is (the second, on a tie).
#' @param time For the calibration of survival times. The nearest of the assessment's `times` is
#'   used, and the axes name it. By default it is the middle one.
#' @param measure For `"folds"`, the figure to draw: a name from [assess()], or a function. By
#'   default it is the one by which [rank_models()] ranks.
#' @param ... Titles, limits and colours: see [coppice-plots].
#' @return Invisibly, a data frame of what was drawn.
#' @seealso [coppice-plots] for the same pictures in ggplot2.
#' @examples
#' odd <- seq(1, 209, by = 2)
#' fit <- cart(CLASS ~ ., hurricanes_sim[odd, ])
#' result <- assess(fit, hurricanes_sim[-odd, ])
#' plot(result)
#' plot(result, which = "confusion")
#'
#' # The numbers behind a picture.
#' curve <- plot(result, which = "threshold")
#' curve
#'
#' set.seed(1)
#' held_out <- cross_validate(cart(ozone ~ ., ozone))
#' plot(held_out)
#' plot(held_out, which = "residuals")
#' @export
plot.coppice_assessment <- function(x, which = NULL, classes = NULL, time = NULL, ...) {
  plot_chart(assessment_chart(x, which, classes, time), list(...))
}

#' @rdname plot.coppice_assessment
#' @export
plot.coppice_validation <- function(x, which = "folds", measure = NULL, classes = NULL,
                                    time = NULL, ...) {
  plot_chart(validation_chart(x, which, measure, classes, time), list(...))
}

# The functions that make each picture for an outcome, the default first.
assessment_charts <- function(outcome) {
  if ("prob" %in% outcome$types) {
    list(roc = roc_chart, precision_recall = precision_recall_chart,
         calibration = class_calibration_chart, threshold = threshold_chart,
         confusion = confusion_chart)
  } else if ("survival" %in% outcome$types) {
    list(risk_groups = risk_groups_chart, calibration = survival_calibration_chart,
         brier = brier_chart)
  } else {
    list(residuals = residuals_chart, observed = observed_chart,
         calibration = number_calibration_chart)
  }
}

# `others` are the names of further pictures that the caller can draw.
check_picture <- function(which, outcome, others = NULL) {
  offered <- c(others, names(assessment_charts(outcome)))
  known <- lapply(list(classes_outcome, numbers_outcome, survival_outcome), assessment_charts)
  if (is.character(which) && isTRUE(which %in% setdiff(names(unlist(known)), offered))) {
    abort_argument("which", "is \"", which, "\", which does not suit a model of ", outcome$noun,
                   ". Choose among ", enumerate(offered, "\""), ".")
  }
  check_choice(which %||% offered[1L], offered, "which")
}

# Stops if an argument is `given` that the picture `which` has no use for.
check_picture_uses <- function(given, used, which) {
  unused <- setdiff(names(Filter(Negate(is.null), given)), used)
  if (length(unused) > 0L) {
    abort_argument(unused[1L], "has no use in the \"", which, "\" plot of this model.")
  }
}

assessment_chart <- function(x, which, classes, time) {
  kept <- attr(x, "judged")
  if (is.null(kept)) {
    abort_argument("x", "does not hold its predictions. Call `assess()` again to draw them.")
  }
  which <- check_picture(which, outcome_of(kept))
  make <- assessment_charts(outcome_of(kept))[[which]]
  given <- list(classes = classes, time = time)
  check_picture_uses(given, names(formals(make)), which)
  has_weight <- prediction_weights(kept$predictions) > 0
  if (!any(has_weight)) abort_argument("x", "has no rows to draw.")
  predictions <- take_predictions(kept$predictions, has_weight)
  chart <- do.call(make, c(list(x, predictions), given[names(given) %in% names(formals(make))]))
  if (x$source %in% c("training", "mixed")) {
    chart$note <- paste(c(chart$note, "The model has seen these rows, so this flatters it."),
                        collapse = " ")
  }
  chart
}

validation_chart <- function(x, which, measure, classes, time) {
  check_has_schema(x, "x")
  which <- check_picture(which, outcome_of(x), "folds")
  check_picture_uses(list(measure = measure, classes = classes, time = time),
                     if (which == "folds") "measure" else c("classes", "time"), which)
  if (which == "folds") {
    folds_chart(x, check_measure(measure, outcome_of(x)))
  } else {
    assessment_chart(assess_validation(x), which, classes, time)
  }
}

folds_chart <- function(x, measure) {
  figure <- measure$figure(as.list(x$predictions))
  overall <- figure_value(figure)
  if (is.na(overall)) {
    abort_argument("measure", "cannot be \"", measure$name, "\": these folds do not give it.")
  }
  error <- held_out_error(figure$influence(), x)
  table <- data.frame(fold = x$folds$fold, value = unname(fold_values(x, measure)),
                      overall = overall, std_error = error)
  ends <- c(0.5, nrow(table) + 0.5)
  panel <- new_panel(
    new_axis("Fold", is_whole = TRUE, is_tight = TRUE), new_axis(capitalise(measure$label)),
    new_mark("tile", ends[1L], overall - error, xend = ends[2L], yend = overall + error,
             series = 1L, strength = 0.15),
    new_mark("line", ends, overall, series = 1L),
    new_mark("point", table$fold, table$value, col = "grey25", cex = point_sizes(nrow(table)))
  )
  new_chart(list(panel), table, note = c(
    paste0("The line is the figure for all the folds, ", format(overall, digits = 3L), "."),
    if (!is.na(error)) "The band is one standard error each way."
  ))
}

# The line on which two axes agree, across the range of `values`.
diagonal_mark <- function(values = 0:1) {
  ends <- finite_range(values, FALSE)
  guide_mark("segment", ends[1L], ends[1L], xend = ends[2L], yend = ends[2L])
}

# `table` has the `predicted` and `observed` means of groups, and their weight `n`.
calibration_panel <- function(table, labels, covers = NULL, series = 1L, title = NULL) {
  new_panel(
    new_axis(labels[1L]), new_axis(labels[2L]), title = title,
    diagonal_mark(c(covers, table$predicted, table$observed)),
    new_mark("line", table$predicted, table$observed, series = series, lwd = 1.3),
    new_mark("point", table$predicted, table$observed, series = series,
             cex = 0.6 + 0.9 * sqrt(table$n / max(table$n)))
  )
}

calibration_note <- "Each point is a group of rows, and larger if it has more."
