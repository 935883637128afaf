#' Multivariate adaptive regression splines
#'
#' Fits a regression whose lines may bend (Friedman, 1991). It finds the bends much as a tree finds
#' its cuts, but its predictions have no steps. Its terms are *hinges*, `h(x - t) = max(0, x - t)`,
#' which are flat on one side of the *knot* `t` and slope on the other, and products of hinges.
#' [coppice-glossary] defines the terms.
#'
#' A forward pass adds two mirrored hinges at a time, choosing the predictor and the knot that lower
#' the squared error most. They may be multiplied by an earlier term, their *parent*. A backward
#' pass then drops terms one at a time. The size that is kept is the one with the least *GCV*
#' (generalised cross-validation), which is the training error with a charge for each term and knot.
#'
#' @section Predictors:
#' * An unordered factor enters through indicators of single levels, and an
#'   ordered one through hinges on the numbers of its levels. For identifiers and
#'   factors of 16 or more levels, see [many-levels].
#' * Differences of dates are in days, and those of date-times in seconds.
#' * A missing value is replaced by the predictor's weighted median or, for an
#'   unordered factor, its heaviest level. The indicator `is.na(x)` is a
#'   candidate too, so rows that lack `x` can get a level of their own.
#' * Infinite values are an error.
#'
#' @section Classes:
#' The terms are chosen by least squares on the indicators of the classes. Their
#' coefficients then come from a logistic or multinomial regression. It has a
#' weak ridge, a normal prior with standard deviation 10 on the coefficient of
#' each standardised term, which keeps the fit finite when the terms separate
#' the classes. Beyond a million rows, the ridge grows in step with them.
#'
#' @section Compared with earth:
#' The arguments mean what they do in `earth::earth()`, but the models are not
#' identical. Every parent is searched at every step, `nk` counts only the terms
#' that are really added, and spans count only the rows where the parent is not
#' zero. Spans and `penalty` cannot be negative.
#'
#' @inheritParams cart
#' @param weights Case weights, which may be a column of `data`. Only their
#'   ratios matter, and rows of weight 0 are ignored.
#' @param degree The most predictors in one term. 1 gives an additive model.
#' @param nk The most terms that the forward pass makes, with the intercept. By
#'   default one more than twice the predictors, but from 21 to 201.
#' @param penalty How many parameters GCV counts for each knot. More gives a smaller model.
#' @param nprune The most terms in the final model, with the intercept.
#' @param thresh The forward pass stops when a step would raise R-squared by
#'   less than this, or when R-squared is within this of 1.
#' @param minspan,endspan The fewest rows between one knot and the next, and the fewest beyond the
#'   outermost knots. The second is doubled in products. With 0, they follow from the size of the
#'   table by Friedman's rules.
#' @param pmethod How the number of terms is chosen: `"backward"` by GCV, `"cv"` by cross-validating
#'   both passes, or `"none"` to keep all that `nprune` allows. By default `"cv"` if `nfold` is
#'   given.
#' @param nfold The number of folds, by default 10 for `"cv"` and otherwise 0.
#' @param ... Must be empty.
#' @return A list of class `coppice_mars`, with:
#'
#'   * `selection`: a row for the best submodel of each size, with its residual
#'     sum of squares `rss`, its `gcv`, and R-squared from the training rows
#'     (`rsq`), from GCV (`grsq`) and from the folds (`cvrsq`). Weights are
#'     scaled to a mean of 1.
#'   * `variable.importance`: for each predictor in the model, the fall in
#'     R-squared when its terms are dropped and the others fitted again.
#'   * `stopped`: why the forward pass ended.
#' @references Friedman, J. H. (1991). Multivariate adaptive regression splines.
#'   *The Annals of Statistics*, 19, 1-67.
#' @seealso [predict.coppice_mars()], [plot.coppice_mars()]
#' @examples
#' fit <- mars_splines(Ozone ~ ., airquality, degree = 2)
#' fit
#' summary(fit)
#'
#' mars_splines(Species ~ ., iris, nprune = 4)
#' @export
mars_splines <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL,
                         degree = 1, nk = NULL, penalty = if (degree > 1) 3 else 2, nprune = NULL,
                         thresh = 0.001, minspan = 0, endspan = 0, pmethod = NULL, nfold = NULL,
                         ..., counts = NULL, threads = NULL) {
  check_dots_empty(...)
  control <- c(list(
    degree = check_count(degree, min = 1),
    nk = if (is.null(nk)) 0L else check_count(nk, min = 1),
    penalty = check_number(penalty, min = 0, max = 1e6),
    nprune = check_count(nprune %||% Inf, min = 1, name = "nprune"),
    thresh = check_number(thresh, min = 0, max = 1),
    minspan = check_count(minspan), endspan = check_count(endspan)
  ), mars_pruning(pmethod, nfold))
  execution <- new_execution(threads, "Adding terms")
  request <- new_request("mars_splines", match.call())
  rows <- read_rows(request)
  check_finite_predictors(rows$table, rows$schema)
  settings <- mars_settings(control, rows)

  fit_with_level_scores(rows, execution = execution, function(rows) {
    fields <- c(fit_mars_terms(rows, settings, execution), list(control = control))
    if (length(fields$pieces$term) == 0L) fields$no_term <- why_no_term(fields, rows)
    fit <- new_model(fields, rows, request, "coppice_mars")
    fit$scores <- score_table(fit, rows$table, execution)
    fit
  })
}

fit_mars_terms <- function(rows, settings, execution) {
  y <- own_copy(rows$y)
  input <- list(table = rows$scored_table, weights = relative_weights(rows), counts = rows$counts)
  input$targets <- if (is.factor(y)) class_indicators(y, input$weights) else y
  fields <- mars_components(cpp_mars(input, settings, execution), rows)
  if (!all(is.finite(fields$coefficients))) {
    abort_data("A coefficient is too large to hold. Rescale the predictors.")
  }
  if (is.factor(y)) fields$coefficients <- log_odds(fields, y, input, execution)
  fields$y <- y
  fields$spread <- response_range(rows)
  fields$level_scores <- rows$level_scores
  fields
}

why_no_term <- function(fields, rows) {
  control <- fields$control
  why_nothing_to_fit(rows) %||% if (control$nk == 1L || control$nprune == 1L) {
    paste0("`", if (control$nk == 1L) "nk" else "nprune", " = 1` allows only the intercept.")
  } else if (nrow(fields$selection) > 1L) {
    paste0("none improved ", if (control$pmethod == "cv") "the cross-validated error" else "GCV",
           ". `pmethod = \"none\"` keeps the terms all the same.")
  } else if (fields$stopped == mars_stops[2L]) {
    paste("the best would raise R-squared by less than `thresh`.",
          "`thresh = 0, pmethod = \"none\"` keeps it all the same.")
  } else {
    "none lowers the squared error."
  }
}

# In the order of the core's enumerations.
mars_pmethods <- c("backward", "cv", "none")
mars_shapes <- c("above", "below", "linear", "level", "missing")
mars_stops <- c("it reached `nk` terms", "a step gained less than `thresh`",
                "R-squared came within `thresh` of 1", "no term helped",
                "GCV had grown far worse than that of the mean")

mars_pruning <- function(pmethod, nfold) {
  nfold <- check_count(nfold %||% (10L * identical(pmethod, "cv")),
                       name = "nfold")
  pmethod <- check_choice(pmethod %||% if (nfold > 0L) "cv" else "backward",
                          mars_pmethods, "pmethod")
  if (nfold == 1L || nfold == 0L && pmethod == "cv") {
    abort_argument("nfold", "must be 2 or more to cross-validate.")
  }
  list(pmethod = pmethod, nfold = nfold)
}

mars_settings <- function(control, rows) {
  control$criterion <- match(control$pmethod, mars_pmethods) - 1L
  control <- c(control, core_folds(rows, control$nfold))
  # Tests lower this to show that the knot searches' memory changes nothing.
  control$cache_bytes <- getOption("coppice.mars_cache", 2^30)
  control
}

# With two classes, one indicator says as much as both.
class_indicators <- function(y, weights) {
  present <- present_classes(y, weights)
  if (length(present) == 2L) present <- present[2L]
  outer(as.integer(y), present, `==`) + 0
}

# Coefficients with a column for each class: zeros for the first class that
# occurs, and an intercept of -Inf for those that do not.
log_odds <- function(fields, y, input, execution) {
  present <- present_classes(y, input$weights)
  odds <- matrix(0, max(1L, fields$pieces$term), nlevels(y))
  odds[1L, -present] <- -Inf
  if (length(present) > 1L) {
    # Rows of the other classes have no weight, so any label will do for them.
    classes <- list(labels = match(as.integer(y), present, nomatch = 1L),
                    n_classes = length(present))
    odds[, present] <- cpp_mars_logistic(fields, input, classes, execution)
  }
  odds
}

mars_components <- function(grown, rows) {
  # GCV is infinite for one row, and nothing is explained of a constant.
  explained <- function(x) {
    if (x[1L] > 0 && x[1L] < Inf) 1 - x / x[1L] else numeric(length(x))
  }
  rss <- grown$rss
  selection <- list(terms = seq_along(rss), rss = rss, gcv = grown$gcv,
                    rsq = explained(rss), grsq = explained(grown$gcv))
  if (length(grown$held_out) > 0L) selection$cvrsq <- explained(grown$held_out)
  used <- sort(unique(grown$pieces$variable))
  importance <- stats::setNames(grown$importance[used] / rss[1L],
                                rows$schema$names[used])
  c(grown[c("pieces", "coefficients", "fill", "low", "high")], list(
    selection = new_data_frame(selection),
    variable.importance = importance[order(-importance)],
    stopped = mars_stops[grown$stop],
    has_missing = vapply(rows$scored_table$columns, function(x) anyNA(take_weighted(x, rows)), NA,
                         USE.NAMES = FALSE)
  ))
}
