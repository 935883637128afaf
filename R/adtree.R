#' Alternating decision trees
#'
#' An alternating tree tells two classes apart by adding up the points of many small rules, as a
#' scoring sheet does. It is built by boosting, one rule at a time, and yet can be drawn and read as
#' one tree (Freund and Mason, 1999). [coppice-glossary] defines the terms.
#'
#' A *splitter node* asks a question and has two *prediction nodes* below it, each with a value. A
#' prediction node may have any number of splitters, and a row goes down all of them. Its score is
#' the sum of the values that it reaches. A positive score means the second of the two classes,
#' whose probability is `plogis(2 * score)`. A missing value stops a path, so that neither the rule
#' nor those below it add anything.
#'
#' Each iteration tries every question under every prediction node, and adds the one rule that
#' lowers the exponential loss most. A question compares a number or an ordered factor with a cut,
#' or asks whether another factor has one given level. As in Weka, a value is half the log of the
#' ratio of the classes' weights with 1 added to each, and a test that wins again in the same place
#' adds to its rule's values. Boosting ends early if no test gains. For identifiers and factors of
#' 16 or more levels, see [many-levels].
#'
#' @inheritParams cart
#' @param weights Case weights, which may be a column of `data`. Only their
#'   ratios matter.
#' @param ... Must be empty.
#' @param iterations The number of iterations, up to 10,000, or `"cv"` for the
#'   fewest with the least cross-validated error.
#' @param max_iterations,xval With `iterations = "cv"`, the most iterations to
#'   try, and the number of folds.
#' @return A list of class `coppice_adtree`, with:
#'
#'   * `root`: the value of the root.
#'   * `iterations`: the number of iterations, as you gave it or as cross-validation chose it.
#'   * `cv_error`: with `"cv"`, the error rate after 0, 1, 2, ... iterations.
#'
#'   `coef()` lists its prediction nodes.
#' @references Freund, Y. and Mason, L. (1999). The alternating decision tree
#'   learning algorithm. *Proceedings of the 16th International Conference on
#'   Machine Learning*, 124-133.
#' @seealso [predict.coppice_adtree()], [print.coppice_adtree()]
#' @examples
#' fit <- adtree(factor(am) ~ ., mtcars, iterations = 4)
#' fit
#' plot(fit)
#' predict(fit, mtcars[1:3, ], type = "contributions")
#'
#' set.seed(1)
#' adtree(Ozone > 60 ~ ., airquality, iterations = "cv")$iterations
#' @export
adtree <- function(formula, data = NULL, weights = NULL, subset = NULL, na.action = NULL, ...,
                   counts = NULL, iterations = 10L, max_iterations = 50L, xval = 10L,
                   threads = NULL) {
  check_dots_empty(...)
  iterations <- check_iterations(iterations, "cv")
  if (iterations != "cv" && !(missing(max_iterations) && missing(xval))) {
    abort_argument("iterations", "must be \"cv\" if `max_iterations` or ",
                   "`xval` is given.")
  }
  max_iterations <- check_count(max_iterations, max = most_iterations)
  xval <- check_count(xval, min = 2)
  execution <- new_execution(threads, "Boosting")
  request <- new_request("adtree", match.call())
  rows <- read_rows(request, only_classes)
  y <- rows$y
  pair <- class_pair(rows)
  sign <- as_classes(1L + (unclass(y) == pair[2L]), c("negative", "positive"))
  control <- stratified_folds(rows, if (iterations == "cv") xval else 0L)
  control$iterations <- if (iterations == "cv") max_iterations else iterations
  control$way <- core_scan_way()

  fit_with_level_scores(rows, execution = execution, function(rows) {
    fields <- cpp_adtree(core_rows(rows), core_response(sign), control, execution)
    if (control$n_folds == 0L) fields$cv_error <- NULL
    if (length(fields$rules$parent) == 0L) {
      fields$no_rule <- why_no_rule(rows, sign, control, execution)
    }
    if (is.null(rows$counts)) fields$n <- as.integer(fields$n)
    fields$pair <- pair
    fields$y <- y
    fields$counts <- rows$counts
    fields$level_scores <- rows$level_scores
    fit <- new_model(fields, rows, request, "coppice_adtree")
    fit$scores <- adtree_scores(fit, rows$table, execution)
    fit
  })
}

# One more iteration, without folds, shows whether other settings would give a rule.
why_no_rule <- function(rows, sign, control, execution) {
  trial <- c(core_folds(rows, 0L), list(iterations = 1L, way = control$way))
  rules <- cpp_adtree(core_rows(rows), core_response(sign), trial, execution)$rules
  why_nothing_to_fit(rows) %||% if (length(rules$parent) == 0L) {
    "no test on one predictor lowers the loss."
  } else if (control$iterations == 0L) {
    "no iteration was allowed. `iterations = 10` gives some."
  } else {
    "none lowered the cross-validated error. `iterations = 10` gives some all the same."
  }
}

adtree_scores <- function(fit, table, execution, by_rule = FALSE) {
  cpp_adtree_scores(fit, scored_table(table, fit), by_rule, execution)
}

# The classes of negative and of positive scores. A lone class is both.
class_pair <- function(rows) {
  y <- rows$y
  present <- present_classes(y, case_weights(rows))
  if (length(present) > 2L) {
    abort_response(rows, "has ", length(present), " classes, but an ",
                   "alternating tree tells only two apart.")
  }
  if (nlevels(y) == 2L) 1:2 else range(present)
}

check_adtree <- function(fit) {
  fit <- check_model(fit, "coppice_adtree", "a tree from `adtree()`", "object")
  if (length(fit$pair) != 2L || !is.numeric(fit$pair) ||
        !all(fit$pair %in% seq_along(fit$schema$classes))) {
    abort_damaged("pair")
  }
  fit
}

score_probabilities <- function(scores, fit) {
  prob <- matrix(0, length(scores), length(fit$schema$classes))
  prob[, fit$pair[1L]] <- stats::plogis(-2 * scores)
  prob[, fit$pair[2L]] <- prob[, fit$pair[2L]] + stats::plogis(2 * scores)
  prob
}

#' @export
score_table.coppice_adtree <- function(fit, table, execution) {
  scores <- adtree_scores(check_adtree(fit), table, execution)
  score_probabilities(scores, fit)
}

#' Predictions of an alternating tree
#'
#' @param object A tree from [adtree()].
#' @param newdata The rows to predict: see [coppice-input]. By default, the
#'   training rows.
#' @param type One of:
#'   * `"class"`: a factor. The default.
#'   * `"prob"`: a matrix of class probabilities.
#'   * `"score"`: the sum of the values that the row reaches.
#'   * `"contributions"`: a matrix with a column for the root and for each rule,
#'     whose rows sum to the scores. It needs `newdata`.
#' @inheritParams adtree
#' @return A value, or a row of a matrix, for each row of the data. `fitted()`
#'   gives the training rows' classes, and `residuals()` 1 where they are wrong
#'   and 0 elsewhere.
#' @examples
#' fit <- adtree(factor(am) ~ ., mtcars, iterations = 4)
#' predict(fit, mtcars[1:3, ], type = "score")
#' predict(fit, mtcars[1:3, ], type = "contributions")
#' @export
predict.coppice_adtree <- function(object, newdata = NULL, type = NULL, ...,
                                   threads = NULL) {
  check_dots_empty(...)
  object <- check_adtree(object)
  type <- check_prediction_type(type, object, c("score", "contributions"))
  shape <- function(scores) {
    if (type == "score") {
      return(scores)
    }
    shape_prediction(score_probabilities(scores, object), object, type)
  }
  if (is.null(newdata)) {
    if (type == "contributions") {
      abort_argument("newdata", "is needed for `type = \"contributions\"`, since the model ",
                     "keeps only the total score of each training row.")
    }
    return(stats::naresid(object$na.action, shape(object$scores)))
  }
  table <- read_newdata(object$schema, newdata)$table
  execution <- new_execution(threads, "Predicting")
  if (type == "contributions") {
    rule_contributions(object, table, execution)
  } else {
    shape(adtree_scores(object, table, execution))
  }
}

rule_contributions <- function(fit, table, execution) {
  n_rules <- length(fit$rules$parent)
  check_fits_in_memory(16 * table$n_rows * (n_rules + 1), paste(
    "The contributions of", count_of(n_rules, "rule"), "to", count_of(table$n_rows, "row")
  ))
  parts <- adtree_scores(fit, table, execution, by_rule = TRUE)
  names <- sprintf("(%d) %s", seq_len(n_rules), rule_conditions(fit)[1L, ])
  matrix(parts, ncol = n_rules + 1L, dimnames = list(NULL, c("(root)", names)))
}

#' @rdname predict.coppice_adtree
#' @export
fitted.coppice_adtree <- function(object, ...) {
  check_dots_empty(...)
  predict(object)
}

#' @rdname predict.coppice_adtree
#' @export
residuals.coppice_adtree <- function(object, ...) {
  check_dots_empty(...)
  plain_residuals(check_adtree(object))
}
