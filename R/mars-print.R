#' Print a MARS model
#'
#' `print()` shows the model as an equation or, for three or more classes, as a
#' table of log odds. `summary()` adds the importance of the predictors and why
#' the forward pass stopped.
#'
#' @param x,object A model from [mars_splines()], or its summary.
#' @param digits The significant digits of coefficients. Knots have more where
#'   they need them.
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly. A summary holds the `model` and its
#'   `importance`.
#' @examples
#' summary(mars_splines(Volume ~ ., trees))
#' @export
print.coppice_mars <- function(x, digits = 4L, ...) {
  digits <- check_count(digits, 1, 22)
  coefficients <- coefficient_table(check_mars(x), digits)
  n_terms <- nrow(coefficients)
  cat("MARS with ", count_of(n_terms, "term"), ", ", describe_rows(x), "\n\n",
      sep = "")
  classes <- x$schema$classes
  present <- if (!is.null(classes)) {
    quote_labels(classes[x$coefficients[1L, ] > -Inf])
  }
  if (length(present) == 1L) {
    cat("Every row is ", present, ".\n", sep = "")
  } else if (length(present) > 2L) {
    cat("Log odds against ", present[1L], ":\n", sep = "")
    print(coefficients, digits = digits)
  } else {
    left <- if (is.null(classes)) {
      term_label(x$schema$response)
    } else {
      paste("log odds of", present[2L], "against", present[1L])
    }
    writeLines(c(paste(left, "="), format_sum(coefficients, digits)))
  }
  writeLines(c("", describe_notation(x, digits), describe_mars_fit(x, n_terms)))
  invisible(x)
}

format_sum <- function(coefficients, digits) {
  signs <- ifelse(coefficients < 0, "-", "+")
  if (signs[1L] == "+") signs[1L] <- " "
  sizes <- vapply(abs(coefficients), format, "", digits = digits)
  products <- c("", sprintf(" * %s", rownames(coefficients)[-1L]))
  paste0("  ", signs, " ", format(sizes, justify = "right"), products)
}

format_terms <- function(fit, digits) {
  pieces <- split(format_pieces(fit, digits), fit$pieces$term)
  c("(Intercept)", vapply(pieces, paste, "", collapse = " * ", USE.NAMES = FALSE))
}

format_pieces <- function(fit, digits) {
  pieces <- fit$pieces
  name <- fit$schema$names[pieces$variable]
  shape <- mars_shapes[pieces$shape]
  show <- function(x) format_knots(x, pieces$variable, fit, digits)
  knot <- show(pieces$knot)
  is_plain <- fit$schema$types[pieces$variable] %in% number_types
  shifted <- ifelse(is_plain & pieces$knot < 0,
                    paste(name, "+", show(abs(pieces$knot))),
                    paste(name, "-", knot))
  is_bare <- is_plain & pieces$knot == 0
  shifted[is_bare] <- name[is_bare]
  forms <- cbind(
    above = sprintf("h(%s)", shifted),
    below = sprintf("h(%s - %s)", knot, name),
    linear = ifelse(is_bare, name, sprintf("(%s)", shifted)),
    level = sprintf("(%s = %s)", name, knot),
    missing = sprintf("is.na(%s)", name)
  )
  forms[cbind(seq_along(shape), match(shape, colnames(forms)))]
}

# Values of predictors in their own terms, to `digits` places of their range.
format_knots <- function(values, variable, fit, digits) {
  margin <- (fit$high - fit$low)[variable] * 10^-digits
  text <- format_cuts(values, margin, variable, fit$schema, digits)
  for (i in which(lengths(fit$schema$levels)[variable] > 0L & values >= 1)) {
    text[i] <- quote_labels(fit$schema$levels[[variable[i]]][values[i]])
  }
  text
}

describe_notation <- function(fit, digits) {
  used <- sort(unique(fit$pieces$variable))
  filled <- used[fit$has_missing[used]]
  c(
    if (any(mars_shapes[fit$pieces$shape] %in% c("above", "below"))) {
      "h(u) is max(0, u)."
    },
    if (any(fit$schema$types[used] == "ordered")) {
      "An ordered level stands for its number."
    },
    sprintf("A missing %s is taken as %s.", fit$schema$names[filled],
            format_knots(fit$fill[filled], filled, fit, digits))
  )
}

describe_mars_fit <- function(fit, n_terms) {
  chosen <- fit$selection[n_terms, ]
  paste0(
    "R-squared", if (!is.null(fit$schema$classes)) " of the class indicators",
    sprintf(": %.3f in training, %.3f by GCV", chosen$rsq, chosen$grsq),
    sprintf(", %.3f by cross-validation", chosen$cvrsq)
  )
}

#' @rdname print.coppice_mars
#' @export
summary.coppice_mars <- function(object, ...) {
  importance <- check_mars(object)$variable.importance
  structure(list(model = object, importance = importance),
            class = "summary.coppice_mars")
}

#' @rdname print.coppice_mars
#' @export
print.summary.coppice_mars <- function(x, digits = 4L, ...) {
  print(x$model, digits = digits)
  cat("\nThe forward pass stopped at ",
      count_of(nrow(x$model$selection), "term"), " because ", x$model$stopped,
      ".\n", sep = "")
  if (length(x$importance) > 0L) {
    cat("\nFall in R-squared without each predictor:\n")
    print(round(x$importance, digits))
  }
  invisible(x)
}
