#' Print a MARS model
#'
#' `print()` shows the model as an equation or, for three or more classes, as a
#' table of log odds. `summary()` adds the importance of the predictors and why
#' the forward pass stopped.
#'
#' @param x,object A model from [mars_splines()], or its summary.
#' @param digits Significant digits. A coefficient or a knot gets more if the
#'   equation needs them to be right to that many digits of the response's range.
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
  error <- equation_tolerance(x, digits) / term_reaches(x)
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
    print(format_sizes(coefficients, digits, error), quote = FALSE, right = TRUE)
  } else {
    left <- if (is.null(classes)) {
      term_label(x$schema$response)
    } else {
      paste("log odds of", present[2L], "against", present[1L])
    }
    writeLines(c(paste(left, "="), format_sum(coefficients, digits, error)))
  }
  writeLines(c("", describe_empty("other term", x[["no_term"]]), describe_notation(x, digits),
               describe_mars_fit(x, n_terms)))
  invisible(x)
}

format_sum <- function(coefficients, digits, error) {
  signs <- ifelse(coefficients < 0, "-", "+")
  if (signs[1L] == "+") signs[1L] <- " "
  sizes <- c(format_sizes(abs(coefficients), digits, error))
  products <- c("", sprintf(" * %s", rownames(coefficients)[-1L]))
  paste0("  ", signs, " ", format(sizes, justify = "right"), products)
}

# The greatest value of each piece within the range of the training rows.
piece_reaches <- function(fit) {
  pieces <- fit$pieces
  shape <- mars_shapes[pieces$shape]
  ifelse(shape %in% c("level", "missing"), 1,
         ifelse(shape == "below", pieces$knot - fit$low[pieces$variable],
                fit$high[pieces$variable] - pieces$knot))
}

term_reaches <- function(fit) {
  c(1, vapply(split(piece_reaches(fit), fit$pieces$term), prod, 0, USE.NAMES = FALSE))
}

# How far each piece's knot may be rounded, given the steepest slope that it can have.
knot_margins <- function(fit, digits) {
  pieces <- fit$pieces
  reaches <- term_reaches(fit)
  sizes <- apply(abs(matrix(fit$coefficients, length(reaches))), 1L, max) * reaches
  pmin(equation_tolerance(fit, digits) * piece_reaches(fit) / sizes[pieces$term],
       (fit$high - fit$low)[pieces$variable] * 10^-digits, na.rm = TRUE)
}

format_terms <- function(fit, digits) {
  pieces <- split(format_pieces(fit, digits), fit$pieces$term)
  c("(Intercept)", vapply(pieces, paste, "", collapse = " * ", USE.NAMES = FALSE))
}

format_pieces <- function(fit, digits) {
  pieces <- fit$pieces
  schema <- scored_schema(fit)
  name <- schema$names[pieces$variable]
  shape <- mars_shapes[pieces$shape]
  knot <- format_knots(pieces$knot, knot_margins(fit, digits), pieces$variable, schema, digits)
  shifted <- ifelse(lengths(schema$levels)[pieces$variable] > 0L, paste(name, "-", knot),
                    format_differences(pieces$variable, knot, schema))
  is_bare <- shifted == name
  forms <- cbind(
    above = sprintf("h(%s)", shifted),
    below = sprintf("h(%s - %s)", knot, name),
    linear = ifelse(is_bare, name, sprintf("(%s)", shifted)),
    level = sprintf("(%s = %s)", name, knot),
    missing = sprintf("is.na(%s)", name)
  )
  forms[cbind(seq_along(shape), match(shape, colnames(forms)))]
}

# Values of predictors in their own terms, each to within its `margin`.
format_knots <- function(values, margin, variable, schema, digits) {
  text <- format_cuts(values, margin, variable, schema, digits)
  for (i in which(lengths(schema$levels)[variable] > 0L & values >= 1)) {
    text[i] <- quote_labels(schema$levels[[variable[i]]][values[i]])
  }
  text
}

describe_notation <- function(fit, digits) {
  schema <- scored_schema(fit)
  variable <- fit$pieces$variable
  used <- sort(unique(variable))
  filled <- used[fit$has_missing[used]]
  margins <- knot_margins(fit, digits)
  margins <- vapply(filled, function(j) min(margins[variable == j]), 0)
  units <- time_units(used, schema)
  c(
    if (any(mars_shapes[fit$pieces$shape] %in% c("above", "below"))) {
      "h(u) is max(0, u)."
    },
    if (any(schema$types[used] == "ordered")) {
      "An ordered level stands for its number."
    },
    sprintf("Differences in %s are in %s.", schema$names[used], units)[nzchar(units)],
    sprintf("A missing %s is taken as %s.", schema$names[filled],
            format_knots(fit$fill[filled], margins, filled, schema, digits)),
    describe_level_scores(fit, used)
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
