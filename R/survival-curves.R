#' Survival curves, risks and medians
#'
#' [cart()], [inference_tree()], [random_forest()] and [boosted_trees()] take a response of survival
#' times, `Surv(time, status) ~ .`, in which `status` says whether each row's event was seen or its
#' time is *censored*. `survival_curves()` gives each row's chance of surviving past each time, as a
#' table that `plot()` draws.
#'
#' @section Types of prediction:
#' `predict()` has three types for such a model:
#'
#' * `"risk"` is a number that rises with the hazard, so a *higher* risk means an *earlier* event.
#'   It is a ratio, so compare it between the rows of one model: see below for each model's scale.
#'   It is the default, except for `cart()`, whose default is the same number under rpart's name.
#' * `"survival"` is a matrix with a row for each row, and a column for each of `times`.
#' * `"median"` is the time at which the curve falls to one half. If the curve is still above that
#'   after the last event, the median is not reached: it is `NA`, and a message says so.
#'
#' A curve is a step function. It is 1 before the first event, falls at the very time of each, and
#' stays level after the last.
#'
#' @section How each model finds them:
#' * A tree gives the Kaplan-Meier curve of the training rows in the leaf. Its risk is the leaf's
#'   rate of events, on a time scale where that of all the rows is 1.
#' * A forest gives the mean of its leaves' Kaplan-Meier curves. A leaf's risk is the number of
#'   events that the training rows would be expected to have at its hazard, over the number that
#'   they had.
#' * A boosted model assumes proportional hazards: a row's cumulative hazard is its risk times
#'   Breslow's estimate of a baseline.
#'
#' @param fit A model of survival times.
#' @param newdata The rows whose curves are wanted: see [coppice-input]. Their names label them.
#' @param times The times at which curves are read, in any order. By default they are all the times
#'   at which a training row had its event.
#' @param x What `survival_curves()` returned.
#' @param ... For `plot()`, titles, limits and colours: see [coppice-plots].
#' @inheritParams cart
#' @return A data frame with each `row`'s name, a `time`, and the `survival` from then on.
#' @seealso [assess()] for the concordance and the Brier score, and `vignette("survival")`
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' set.seed(1)
#' veterans <- survival::veteran
#' forest <- random_forest(survival::Surv(time, status) ~ ., veterans, threads = 2)
#' patients <- veterans[c(1, 18, 70), ]
#' plot(survival_curves(forest, patients))
#' predict(forest, patients, type = "survival", times = c(30, 90, 365))
#' predict(forest, patients, type = "median")
#' @export
survival_curves <- function(fit, newdata, times = NULL, threads = NULL, ...) {
  check_dots_empty(...)
  fit <- check_model(fit)
  check_is_survival(fit, "fit")
  if (missing(newdata) || is.null(newdata)) {
    abort_argument("newdata", "is missing. Give a row for each curve that you want.")
  }
  rows <- read_newdata(fit$schema, newdata)
  curves <- curves_of(fit, rows, new_execution(threads, "Predicting"))
  times <- sort(unique(check_times(times %||% c(min(curves$times, 0), curves$times))))
  survival <- predict_from_curves(curves, "survival", times)
  labels <- make.unique(row_labels(rows))
  table <- new_data_frame(list(row = factor(rep(labels, each = length(times)), labels),
                               time = rep(times, length(labels)), survival = c(t(survival))))
  `class<-`(table, c("coppice_curves", class(table)))
}

# `name` is the argument that needs such a model.
check_is_survival <- function(fit, name) {
  if (!"survival" %in% outcome_of(fit)$types) {
    abort_argument(name, "needs a model of survival times, and this is one of ",
                   outcome_of(fit)$noun, ".")
  }
}

most_labelled_curves <- 8L

#' @rdname survival_curves
#' @export
plot.coppice_curves <- function(x, ...) {
  plot_chart(curves_chart(x), list(...))
  invisible(x)
}

curves_chart <- function(x) {
  if (!all(c("row", "time", "survival") %in% names(x)) || nrow(x) == 0L) {
    abort_argument("x", "must have rows, with `row`, `time` and `survival`.")
  }
  table <- as.data.frame(x)[order(x$row, x$time), ]
  row <- factor(table$row)
  is_labelled <- nlevels(row) <= most_labelled_curves
  panel <- new_panel(
    new_axis("Time"), new_axis("Chance of surviving", 0:1), guide_mark("hline", y = 0.5),
    if (is_labelled) {
      step_mark(table$time, table$survival, row)
    } else {
      step_mark(table$time, table$survival, 1L, row, lwd = 1, strength = 0.5)
    },
    # A curve that was read at one time has no step to draw.
    if (!anyDuplicated(row)) {
      new_mark("point", table$time, table$survival, series = if (is_labelled) row else 1L)
    }
  )
  key <- if (is_labelled) series_key(levels(row), title = "Row") else series_key()
  new_chart(list(panel), table, key, note = c(
    if (!is_labelled) paste0("There is a curve for each of ", count_of(nlevels(row), "row"), "."),
    "A curve meets the dotted line at its median time."
  ))
}
