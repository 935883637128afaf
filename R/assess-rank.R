#' Compare models on the same folds
#'
#' Cross-validates several models of one response on the same folds, and ranks
#' them. `plot()` shows each fold's figure, with the mean and one standard
#' deviation each way.
#'
#' @param ... Models, or one list of them. Their names label the result. For
#'   `plot()`, arguments of [plot.default()].
#' @inheritParams cross_validate
#' @param data The rows to divide. By default the training rows that the models have in common.
#'   Each is then fitted on the columns of its own table.
#' @param by The figure of [assess()] to rank by: by default `"accuracy"`, `"rmse"`,
#'   `"deviance"` or `"concordance"`, as suits the response.
#' @param x The result of `rank_models()`.
#' @return A data frame with a row for each `model`, the best first. It has the
#'   mean over the folds of `by`, its `sd`, how far it is `behind` the best, the
#'   standard error `se` of that gap, and the means of the other figures. A gap
#'   of under two standard errors may well be chance. Since folds share training
#'   rows, `se` has the correction of Nadeau and Bengio (2003).
#'
#'   The attribute `validations` holds each model's [cross_validate()] result.
#' @references Nadeau, C. and Bengio, Y. (2003). Inference for the
#'   generalization error. *Machine Learning* 52, 239-281.
#' @examples
#' set.seed(1)
#' ranks <- rank_models(
#'   stump = cart(ozone ~ ., ozone, maxdepth = 1),
#'   default = cart(ozone ~ ., ozone),
#'   large = cart(ozone ~ ., ozone, minsplit = 4, cp = 0)
#' )
#' ranks
#' plot(ranks)
#' @export
rank_models <- function(..., data = NULL, by = NULL, folds = 10L,
                        repeats = NULL,
                        method = "kfold", test_share = 1 / 3, stratify = TRUE,
                        groups = NULL, weights = NULL, distribute = FALSE,
                        threads = NULL) {
  fits <- name_models(list(...), as.list(substitute(list(...)))[-1L])
  scheme <- fold_scheme(method, folds, repeats, test_share, stratify,
                        names(match.call()))
  check_comparable(fits)
  choices <- outcome_of(fits[[1L]])$measures
  by <- check_choice(by %||% choices[1L], choices, "by")
  validations <- validate(fits, data, substitute(weights), substitute(groups),
                          scheme, distribute, threads, parent.frame())
  new_ranking(stats::setNames(validations, names(fits)), by, choices)
}

# A model without a name takes that of its variable, or else of its method.
name_models <- function(fits, expressions) {
  if (length(fits) == 1L && is.list(fits[[1L]]) && !is.object(fits[[1L]])) {
    fits <- expressions <- fits[[1L]]
  }
  if (length(fits) == 0L) abort_argument("...", "must hold some models.")
  labels <- names(fits) %||% character(length(fits))
  for (i in seq_along(fits)) {
    fits[[i]] <- check_model(fits[[i]], name = if (nzchar(labels[i])) labels[i] else "...",
                             what = "a coppice model. Give the table as `data =`")
    if (!nzchar(labels[i])) {
      is_variable <- is.name(expressions[[i]])
      labels[i] <- as.character(
        if (is_variable) expressions[[i]] else fits[[i]]$origin$name
      )
    }
  }
  stats::setNames(fits, make.unique(labels, sep = " "))
}

check_comparable <- function(fits) {
  if (length(unique(lapply(fits, function(fit) fit$schema[c("response", "outcome")]))) > 1L) {
    abort_argument("...", "must be models of the same response, and all read it alike: as ",
                   "classes, say, or as numbers.")
  }
}

new_ranking <- function(validations, by, measures) {
  column <- function(name, statistic) {
    vapply(validations, function(v) v$summary[name, statistic], 0,
           USE.NAMES = FALSE)
  }
  means <- column(by, "mean")
  if (anyNA(means)) {
    abort_argument("by", "cannot be \"", by, "\": no fold is large enough.")
  }
  ranks <- order(if (by %in% lower_is_better) means else -means)
  best <- validations[[ranks[1L]]]
  gap_error <- function(validation) {
    gaps <- stats::na.omit(validation$folds[[by]] - best$folds[[by]])
    n_test <- mean(best$folds$n)
    stats::sd(gaps) * sqrt(1 / length(gaps) + n_test / (best$n - n_test))
  }
  table <- data.frame(
    model = names(validations), mean = means, sd = column(by, "sd"),
    behind = abs(means - means[ranks[1L]]),
    se = vapply(validations, gap_error, 0, USE.NAMES = FALSE)
  )
  names(table)[2L] <- by
  others <- c(setdiff(measures, by), "leaves")
  table[others] <- lapply(others, column, "mean")
  structure(table[ranks, ], row.names = seq_along(ranks),
            validations = validations[ranks],
            class = c("coppice_ranking", "data.frame"))
}

#' @export
print.coppice_ranking <- function(x, digits = 3L, ...) {
  writeLines(as.character(attr(x, "validations")[[1L]]$description))
  # The other figures would not fit on a line.
  is_shown <- seq_along(x) <= 5L | names(x) == "leaves" |
    is.null(attr(x, "validations"))
  print(as.data.frame(x)[is_shown], digits = digits, ...)
  if (!all(is_shown)) cat("Also:", toString(names(x)[!is_shown]), "\n")
  invisible(x)
}

#' @rdname rank_models
#' @export
plot.coppice_ranking <- function(x, ...) {
  by <- names(x)[2L]
  values <- lapply(attr(x, "validations")[x$model], function(v) v$folds[[by]])
  if (length(values) == 0L) {
    abort_argument("x", "must have all the columns from `rank_models()`.")
  }
  row <- rev(seq_along(values))
  labels <- wrap_text(x$model, 24L)
  margins <- graphics::par("mai")
  margins[2L] <- max(graphics::strwidth(labels, "inches")) + 0.4
  before <- graphics::par(mai = margins)
  on.exit(graphics::par(before))
  low <- x[[by]] - x$sd
  high <- x[[by]] + x$sd
  plot_frame(c(unlist(values), low, high), c(0.5, length(row) + 0.5), list(...),
             yaxt = "n", xlab = measure_names[[by]], ylab = "")
  graphics::axis(2L, row, labels, las = 1L, tick = FALSE)
  graphics::abline(v = x[[by]][1L], lty = 3L, col = "grey45")
  # Each fold has its own height, so that equal figures do not hide each other.
  heights <- outer(seq(0.12, 0.36, length.out = length(values[[1L]])), row, `+`)
  graphics::points(unlist(values), heights - 0.1, pch = 16L, cex = 0.6,
                   col = "grey60")
  colour <- class_colours(1L)
  graphics::segments(low, row - 0.12, high, col = colour, lwd = 2)
  graphics::points(x[[by]], row - 0.12, pch = 16L, cex = 1.3, col = colour)
  invisible(x)
}
