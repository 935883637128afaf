# A model keeps its call and not its rows. These find the rows again.

#' @rdname coppice-model
#' @importFrom stats model.frame
#' @export
model.frame.coppice_model <- function(formula, data = NULL, ...) {
  check_dots_empty(...)
  fit <- check_model(formula)
  if (is.null(data) && !is.null(fit[["model"]])) {
    return(fit[["model"]])
  }
  frame <- weighted_frame(reread_input(fit, data, parent.frame()))
  structure(frame, terms = fit[["terms"]], na.action = fit[["na.action"]])
}

# What read_input() gave when the model was fitted.
reread_input <- function(fit, data, caller) {
  call <- fit$call
  data <- without_later_columns(data %||% recall_table(fit, caller), fit$schema)
  input <- read_input(formula(fit), data, call$weights, call$subset,
                      eval(call$na.action, caller), caller, needs_response = FALSE,
                      takes_offset = TRUE, drops_blank_rows = inherits(fit, "coppice_cart"))
  if (!has_checksum(fit, input$table, input$response)) abort_other_data()
  check_same_weights(fit, input$weights)
  input
}

# A `.` must not take in columns that were added after the fit, such as its predictions.
without_later_columns <- function(data, schema) {
  if (!is.data.frame(data) || !"." %in% all.vars(schema$formula)) {
    return(data)
  }
  as.data.frame(data)[names(data) %in% formula_variables(schema)]
}

abort_other_data <- function() abort_argument("data", "is not what the model was fitted on.")

# A forest may have been given `x` and `y` in place of `data`.
recall_table <- function(fit, caller) {
  if (!is.null(fit$call[["formula"]]) || is.null(fit$call[["x"]])) {
    return(recall(fit, "data", caller))
  }
  source_from_xy(recall(fit, "x", caller), recall(fit, "y", caller))$data
}

recall <- function(fit, argument, caller, columns = NULL) {
  value <- tryCatch(eval(fit$call[[argument]], columns, caller),
                    error = identity)
  # A table called `data` or `df` that is gone leaves a function in its place.
  if (inherits(value, "error") || is.function(value)) {
    wanted <- if (argument == "weights") "weights" else "data"
    abort_argument(wanted, "is needed: the model's `", argument, "`, `",
                   term_label(fit$call[[argument]]), "`, cannot be found.")
  }
  value
}

# Only a name is looked up, since a call might be slow or draw random numbers.
try_recall <- function(fit, caller) {
  name <- fit$call[["data"]]
  if (is.name(name)) get0(as.character(name), caller)
}

# Only the predictors, which may be loose variables.
recall_predictors <- function(fit, caller) {
  schema <- fit$schema
  wanted <- c(schema$labels[lengths(schema$calls) == 0L], schema$call_variables)
  recall(fit, "data", caller) %||% recall(fit, "x", caller) %||%
    mget(wanted[vapply(wanted, exists, NA, caller)], caller, inherits = TRUE)
}
