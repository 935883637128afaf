#' Trees with your own split functions
#'
#' [cart()] can grow a tree by a rule of your own. Give it a list of three functions,
#' `method = list(init = , eval = , split = )`, written as for rpart. The tree is the one that rpart
#' grows from them.
#'
#' @section The functions:
#' `init(y, offset, parms, wt)` is called once, and without `parms` if you gave none. It checks the
#' response, and returns a list:
#'
#' * `y`: the response as numbers, which the other two functions get. It may be a matrix.
#' * `parms`: whatever they are to get as `parms`.
#' * `numresp`: how many numbers describe a node, and `numy`: how many columns `y` has.
#' * If you wish, `summary(yval, dev, wt, ylevel, digits)`, which describes nodes for `summary()`,
#'   `print(yval, ylevel, digits, nsmall)` for `print()`, and
#'   `text(yval, dev, wt, ylevel, digits, n, use.n)` for `plot()`.
#' * For classes, their names as `ylevels`. If a label starts with the number of a class,
#'   `predict(type = "class")` then gives its name.
#'
#' `eval(y, wt, parms)` describes the rows of one node. It returns a list of the `label`, which is
#' `numresp` numbers of which the first is the prediction, and the `deviance`, which is the risk by
#' which the tree is pruned.
#'
#' `split(y, wt, x, parms, continuous)` scores the splits of one predictor in one node. It returns a
#' list of their `goodness`, where more is better and 0 is no split, and their `direction`.
#'
#' * If `continuous` is `TRUE`, the rows are in the order of `x`, and there is a cut after each row
#'   but the last. Its `direction` is -1 if the rows below it go left, and 1 if they go right.
#' * If it is `FALSE`, `x` has the codes of a factor's levels. `direction` is then the codes that
#'   are present, in an order of your choice. The first goodness is that of sending the first level
#'   left, the second that of sending the first two, and so on. As in rpart, only the right side of
#'   such a split is held to `minbucket`.
#'
#' @section What to expect:
#' Nearly all of the time goes in your functions, which R calls one at a time, so `threads` has no
#' effect. The cp table has no cross-validated errors, since the functions give no loss for a new
#' row. Get held-out predictions from [predict_by_cp()], and judge them yourself.
#'
#' If the response is one column of numbers, [assess()] and the other tools take the first number of
#' a label as a prediction of it. They refuse any other response.
#'
#' @examples
#' # Medians and absolute errors in place of means and squared errors, for numeric predictors.
#' spread <- function(y) sum(abs(y - median(y)))
#' robust <- list(
#'   init = function(y, offset, parms, wt) list(y = y, parms = NULL, numresp = 1, numy = 1),
#'   eval = function(y, wt, parms) list(label = median(y), deviance = spread(y)),
#'   split = function(y, wt, x, parms, continuous) {
#'     after <- sapply(seq_len(length(y) - 1), function(i) spread(y[1:i]) + spread(y[-(1:i)]))
#'     list(goodness = spread(y) - after, direction = rep(-1, length(after)))
#'   }
#' )
#' cart(ozone ~ ., ozone, method = robust)
#' @name cart-user-methods
NULL

user_functions <- c("init", "eval", "split")

user_outcome <- function(response) {
  is_number <- is.numeric(response) && NCOL(response) == 1L && !inherits(response, "Surv")
  if (is_number) "numbers" else "opaque"
}

user_response <- function(rows, parms, method) {
  for (name in user_functions) {
    if (!is.function(method[[name]])) abort_argument("method", "lacks the function `", name, "`.")
  }
  weights <- row_weights(rows)
  start <- if (is.null(parms)) {
    method$init(rows$response, rows$offset, wt = weights)
  } else {
    method$init(rows$response, rows$offset, parms, weights)
  }
  y <- user_numbers(start, rows$table$n_rows)
  n_outputs <- check_count(start$numresp, 1, 1e6, "numresp")
  y_of <- if (is.matrix(y)) function(own) y[own, , drop = FALSE] else function(own) y[own]
  columns <- lapply(rows$table$columns, as.double)
  core <- list(
    n_outputs = n_outputs,
    evaluate = function(own, weights) {
      check_user_node(method$eval(y_of(own), weights, start$parms), n_outputs)
    },
    split = function(variable, own, weights) {
      x <- columns[[variable]][own]
      is_cut <- !rows$table$nominal[variable]
      check_user_scores(method$split(y_of(own), weights, x, start$parms, is_cut), x, is_cut)
    }
  )
  functions <- c(Filter(is.function, start[c("summary", "print", "text")]), method[user_functions])
  list(core = core, y = start$y, parms = start$parms, ylevels = start$ylevels,
       functions = portable_settings(list(method = functions), rows)$method)
}

# The `y` that init() gave, as a plain vector or matrix.
user_numbers <- function(start, n_rows) {
  y <- if (is.list(start)) unclass(start[["y"]])
  if (!is.numeric(y) && !is.logical(y) || NROW(y) != n_rows || !isTRUE(NCOL(y) == start$numy)) {
    abort_user("init", "`y`, which is numbers with a row for each row and `numy` columns")
  }
  if (NCOL(y) == 1L) as.double(y) else matrix(as.double(y), n_rows)
}

check_user_node <- function(node, n_outputs) {
  numbers <- if (is.list(node) && length(node$deviance) == 1L) c(node$deviance, node$label)
  if (!is.numeric(numbers) || length(numbers) != 1L + n_outputs || !all(is.finite(numbers[1:2]))) {
    abort_user("eval", "one finite `deviance`, and a `label` of `numresp` numbers")
  }
  as.double(numbers)
}

check_user_scores <- function(scores, x, is_cut) {
  goodness <- if (is.list(scores)) scores$goodness
  direction <- if (is.list(scores)) scores$direction
  is_sound <- is.numeric(goodness) && is.numeric(direction) && if (is_cut) {
    length(goodness) == length(x) - 1L && length(direction) == length(goodness)
  } else {
    length(direction) == length(goodness) + 1L && !anyDuplicated(direction) &&
      setequal(direction, x)
  }
  if (!is_sound) {
    abort_user("split", if (is_cut) {
      "a `goodness` and a `direction` for each row but the last"
    } else {
      "each code in `x` once as `direction`, and one `goodness` fewer"
    })
  }
  list(goodness = as.double(goodness), direction = as.double(direction))
}

abort_user <- function(name, what) {
  abort("The method's `", name, "` function must return a list with ", what, ".",
        class = "coppice_error_argument")
}

# What one of the user's functions says of each node, or NULL if there is no such function.
ask_user_text <- function(fit, name, ...) {
  describe <- if (fit$method == "user") fit[["functions"]][[name]]
  if (is.function(describe)) as.character(describe(fit$frame$yval2 %||% fit$frame$yval, ...))
}

#' @export
leaf_text.coppice_cart <- function(fit, nodes, digits) {
  frame <- fit$frame
  ask_user_text(fit, "text", frame$dev, frame$wt, attr(fit, "ylevels"), digits, frame$n, FALSE) %||%
    NextMethod()
}
