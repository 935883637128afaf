# What all models share. A model is a plain list of class "coppice_model".

model_format <- 2L

# Adds to a method's own `fields` what every model has. `origin` is what tools need in order to fit
# it again: the function's `name`, its `settings`, and all that describe_origin() lists.
new_model <- function(fields, rows, request, class) {
  fields$call <- portable_call(request$call, request$name)
  fields$origin <- c(list(name = request$name), rows$origin)
  if (!is.null(rows$origin)) fields$origin$settings <- portable_settings(request$settings, rows)
  fields$schema <- rows$schema
  fields$n_rows <- rows$table$n_rows
  if (!is.null(rows$counts)) fields$n_cases <- n_cases(rows)
  fields$na.action <- rows$na.action
  fields$format_version <- model_format
  class(fields) <- c(class, "coppice_model")
  fields
}

# Gives the model in the current format, so its result must be used in place of `fit`.
check_model <- function(fit, class = "coppice_model", what = "a coppice model",
                        name = deparse(substitute(fit))) {
  if (!inherits(fit, class) || !is.list(fit)) {
    abort_argument(name, "must be ", what, ".")
  }
  parts <- unclass(fit)
  if (!is_number(parts$format_version)) abort_damaged("format_version")
  if (parts$format_version > model_format) {
    abort("This model was saved in format ", parts$format_version, " by a newer version of ",
          "coppice. This one reads formats up to ", model_format, ": update the package.",
          class = "coppice_error_model")
  }
  check_common_parts(parts)
  if (parts$format_version < model_format) migrate_format_1(fit) else fit
}

# The parts of a model that must be lists, if it has them. Their contents are checked on use.
listed_parts <- c("boxes", "control", "faces", "growth", "models", "nodes", "origin", "pieces",
                  "rules", "sampling", "settings", "training", "trees")

check_common_parts <- function(parts) {
  for (name in listed_parts) {
    if (!is.list(parts[[name]]) && !is.null(parts[[name]])) abort_damaged(name)
  }
  if (!is.call(parts[["call"]]) && !is.null(parts[["call"]])) abort_damaged("call")
  if (!is_number(parts[["n_rows"]] %||% 0)) abort_damaged("n_rows")
  if (!is_sound_schema(parts[["schema"]])) abort_damaged("schema")
}

is_sound_schema <- function(schema) {
  is.list(schema) && is.character(schema$types) && is.list(schema$levels) &&
    length(schema$types) == length(schema$names) && length(schema$levels) == length(schema$names)
}

# Every model scores an encoded table: a number for each row or, for classes, a
# matrix of probabilities. Tools that work on any model need nothing else.
score_table <- function(fit, table, execution) UseMethod("score_table")

# The class that the model gives each row, as an index into its classes.
classify_table <- function(fit, table, execution) UseMethod("classify_table")

#' @export
classify_table.default <- function(fit, table, execution) {
  most_probable(score_table(fit, table, execution))
}

# The `type` of a prediction: one of the usual ones, or of the model's `extras`.
check_prediction_type <- function(type, fit, extras = NULL) {
  usual <- outcome_of(fit)$types
  if (is.null(type) || identical(type, "response")) {
    return(usual[1L])
  }
  check_wants_numbers(type, fit)
  check_choice(type, c(usual, extras))
}

# Classes coded 0 and 1 are easily fitted as numbers by mistake.
check_wants_numbers <- function(type, fit) {
  outcome <- outcome_of(fit)
  if (isTRUE(type %in% without(classes_outcome$types, outcome$types))) {
    abort_argument("type", "cannot be \"", type, "\": the model was fitted on ", outcome$noun,
                   ". For classes, make the response a factor.")
  }
}

# Shapes what score_table() gave into a prediction of one of the usual types.
shape_prediction <- function(scores, fit, type) {
  classes <- fit$schema$classes
  switch(type,
    response = if (is.matrix(scores)) `colnames<-`(scores, output_names(fit$schema)) else scores,
    risk = scores,
    class = as_classes(most_probable(scores), classes),
    prob = `dimnames<-`(scores, list(NULL, classes))
  )
}

# For models that keep their response as `y`.
plain_residuals <- function(fit) {
  outcome_of(fit)$residuals(list(observed = stats::naresid(fit$na.action, fit[["y"]]),
                                 predicted = predict(fit)))
}

# "n = 60 (57 rows dropped for missing values)", for print methods.
describe_rows <- function(fit) {
  n_dropped <- length(fit$na.action)
  paste0("n = ", format(nobs(fit), scientific = FALSE), if (n_dropped > 0L) {
    paste0(" (", count_of(n_dropped, "row"), " dropped for missing values)")
  })
}

#' Methods that every model has
#'
#' `nobs()` is the number of rows that were fitted, or the sum of their `counts`. `formula()` is the
#' formula as it was given, and `update()` fits the model again with changes.
#' `model.frame()` gives the fitted rows: see "A model's rows" in [coppice-input].
#'
#' A model keeps its call but not its data. If the data was passed by value, as
#' [do.call()] does, give `data` again to `update()`.
#'
#' @param object,x,formula A model.
#' @param data The table that it was fitted on, if that cannot be found from here.
#' @param formula. A change to the formula, in which `.` is what stood there.
#' @param evaluate Whether to fit the model, or only return the new call.
#' @param ... For `update()`, arguments to change; `NULL` removes one.
#' @return `nobs()` gives a number, and `formula()` a formula. `update()` gives the new model, or
#'   its call. `model.frame()` gives a data frame of the response, the predictors and any
#'   `(offset)`, `(weights)` and `(counts)`.
#' @examples
#' fit <- cart(Species ~ ., iris)
#' nobs(fit)
#' update(fit, . ~ . - Petal.Length, maxdepth = 1)
#' @name coppice-model
NULL

#' @rdname coppice-model
#' @importFrom stats nobs
#' @export
nobs.coppice_model <- function(object, ...) object[["n_cases"]] %||% object$n_rows

#' @rdname coppice-model
#' @importFrom stats formula
#' @export
formula.coppice_model <- function(x, ...) x$schema$formula

#' @rdname coppice-model
#' @importFrom stats model.frame
#' @export
model.frame.coppice_model <- function(formula, data = NULL, ...) {
  check_dots_empty(...)
  fit <- check_model(formula)
  frame <- rows_frame(model_rows(fit, data, parent.frame(), in_order = TRUE))
  structure(frame, terms = fit[["terms"]], na.action = fit[["na.action"]])
}

#' @rdname coppice-model
#' @importFrom stats update
#' @export
update.coppice_model <- function(object, formula., ..., evaluate = TRUE) {
  call <- check_model(object)$call
  if (!missing(formula.)) {
    call$formula <- update_formula(formula(object),
                                   check_formula(formula., parent.frame()))
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (length(changes) > sum(nzchar(names(changes)))) {
    abort_argument("...", "must hold only named arguments.")
  }
  arguments <- as.list(call)
  arguments[names(changes)] <- changes
  call <- as.call(arguments[!vapply(arguments, is.null, NA)])
  if (check_flag(evaluate)) eval(call, parent.frame()) else call
}

# update.formula() refuses an old formula that itself has a dot.
update_formula <- function(old, new) {
  fill <- function(side, with) do.call(substitute, list(side, list(. = with)))
  response <- if (length(old) == 3L) old[[2L]]
  if (length(new) == 3L) response <- fill(new[[2L]], response)
  as.call(c(as.name("~"), response,
            fill(new[[length(new)]], old[[length(old)]])))
}
