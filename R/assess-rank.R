#' Compare models on the same folds
#'
#' Cross-validates several models of one response on the same folds, and ranks
#' them. `plot()` shows each fold's figure, and below them the figure for all the folds, with
#' one standard error each way.
#'
#' @param ... Models, or one list of them. Their names label the result. For
#'   `plot()`, titles, limits and colours: see [coppice-plots].
#' @inheritParams cross_validate
#' @param data The rows to divide. By default the training rows that the models have in common.
#'   Each is then fitted on the columns of its own table.
#' @param measure The figure of [assess()] to rank by, or a function: see "Choosing by one figure"
#'   there. By default it is `"brier"` for classes, `"rmse"` for numbers, `"deviance"` for rates,
#'   `"pinball"` for quantiles, `"concordance"` for survival times and `"r_squared"` for several
#'   responses.
#' @param by Another name for `measure`.
#' @param x The result of `rank_models()`.
#' @return A data frame with a row for each `model`, the best first. It has the cross-validated
#'   figure and its `std_error`, how far it is `behind` the best, the standard error `se` of that
#'   gap, the `sd` of the figure over the folds, and the other figures. A gap of under two of its
#'   standard errors may well be chance. Since folds share training rows, `se` has the correction of
#'   Nadeau and Bengio (2003).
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
rank_models <- function(..., data = NULL, measure = NULL, by = NULL, folds = 10L, repeats = NULL,
                        method = "kfold", test_share = 1 / 3, stratify = TRUE, groups = NULL,
                        weights = NULL, counts = NULL, distribute = FALSE, threads = NULL) {
  fits <- name_models(list(...), as.list(substitute(list(...)))[-1L])
  scheme <- fold_scheme(method, folds, repeats, test_share, stratify, names(match.call()))
  check_comparable(fits)
  if (!is.null(by) && !is.null(measure)) abort_argument("by", "and `measure` are one: give either.")
  measure <- check_measure(measure %||% by, outcome_of(fits[[1L]]),
                           if (is.null(by)) "measure" else "by")
  given <- list(weights = substitute(weights), counts = substitute(counts),
                groups = substitute(groups))
  validations <- validate(fits, data, given, scheme, distribute, threads, parent.frame())
  new_ranking(stats::setNames(validations, names(fits)), measure)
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
  lapply(fits, check_has_response)
  if (length(unique(lapply(fits, function(fit) fit$schema[c("response", "outcome")]))) > 1L) {
    abort_argument("...", "must be models of the same response, and all read it alike: as ",
                   "classes, say, or as numbers.")
  }
}

new_ranking <- function(validations, measure) {
  figures <- lapply(validations, function(v) measure$figure(as.list(v$predictions)))
  values <- unname(vapply(figures, figure_value, 0))
  if (anyNA(values)) {
    abort_argument("measure", "cannot be \"", measure$name,
                   "\": the folds are too small to give it.")
  }
  ranks <- order(if (measure$lower_is_better) values else -values)
  influences <- lapply(figures, function(figure) figure$influence())
  by_fold <- lapply(validations, fold_values, measure)
  table <- data.frame(
    model = names(validations), value = values,
    std_error = unlist(Map(held_out_error, influences, validations), use.names = FALSE),
    behind = abs(values - values[ranks[1L]]),
    se = unname(vapply(influences, function(influence) {
      gap_error(influence - influences[[ranks[1L]]], validations[[1L]])
    }, 0)),
    sd = unname(vapply(by_fold, stats::sd, 0, na.rm = TRUE))
  )
  names(table)[2L] <- measure$name
  for (name in c(without(outcome_of(validations[[1L]])$measures, measure$name), "leaves")) {
    table[[name]] <- unname(vapply(validations, function(v) v$summary[name, "mean"], 0))
  }
  structure(table[ranks, ], row.names = seq_along(ranks), validations = validations[ranks],
            by_fold = by_fold, label = capitalise(measure$label),
            class = c("coppice_ranking", "data.frame"))
}

fold_values <- function(validation, measure) {
  predictions <- as.list(validation$predictions)
  validation$folds[[measure$name]] %||%
    vapply(split(seq_along(predictions$fold), predictions$fold), function(rows) {
      measure$compute(take_predictions(predictions, rows))
    }, 0)
}

# Nadeau and Bengio's correction widens the error that independent folds would give.
gap_error <- function(influence, validation) {
  predictions <- as.list(validation$predictions)
  if (!is.null(predictions$group)) predictions$group <- paste(predictions$group, predictions$fold)
  n_tested <- validation$folds$n
  standard_error(influence, predictions) *
    sqrt(1 + sum(n_tested) / (validation$n - mean(n_tested)))
}

#' @export
print.coppice_ranking <- function(x, digits = 3L, ...) {
  writeLines(as.character(attr(x, "validations")[[1L]]$description))
  # The other figures would not fit on a line.
  is_shown <- seq_along(x) <= 5L | names(x) == "leaves" |
    is.null(attr(x, "validations"))
  print(as.data.frame(x)[is_shown], digits = digits, ...)
  if (!all(is_shown)) {
    writeLines(strwrap(exdent = 2L, c("`se` is the standard error of the gap behind the best.",
                                      paste("Also:", toString(names(x)[!is_shown])))))
  }
  invisible(x)
}
