is_class_response <- function(response) {
  is.factor(response) || is.character(response) || is.logical(response)
}

abort_response <- function(input, ...) {
  abort_data("The response `", term_label(input$schema$response), "` ", ...)
}

single_response <- function(input) {
  response <- input$response
  if (inherits(response, "POSIXlt")) response <- as.POSIXct(response)
  if (!is.atomic(response) || is.complex(response) || NCOL(response) != 1L) {
    abort_response(input, "must be one column of numbers or classes.")
  }
  response
}

# A factor that keeps every declared class.
class_response <- function(input) {
  response <- single_response(input)
  if (is.numeric(response)) check_magnitude(response, input)
  if (is.logical(response)) response <- factor(response, c(FALSE, TRUE))
  if (is.character(response)) response <- enc2utf8(response)
  response <- as.factor(response)
  structure(as.integer(response), levels = enc2utf8(levels(response)),
            class = "factor")
}

number_response <- function(input) {
  response <- single_response(input)
  if (is.factor(response) || is.character(response)) {
    abort_response(input, "holds classes, but this model needs numbers.")
  }
  check_magnitude(as.double(response), input)
}

# A factor or numbers, whichever the user gave.
any_response <- function(input) {
  if (is_class_response(input$response)) {
    class_response(input)
  } else {
    number_response(input)
  }
}

check_magnitude <- function(values, input) {
  if (max(-min(values), max(values)) > largest_magnitude) {
    abort_response(input, "has a value that is infinite or beyond ",
                   largest_magnitude, ".")
  }
  values
}

# A tree holds a probability for each node and class, and a loss matrix one for each pair.
most_classes <- 5000L

check_class_count <- function(y, input) {
  if (nlevels(y) > most_classes) {
    abort_response(input, "has ", count_of(nlevels(y), "class", "classes"),
                   ", and the limit is ", most_classes, ".")
  }
  y
}

# A copy, since data.table changes columns in place.
own_response <- function(input) any_response(input)[seq_along(input$rows)]

# Which of the declared classes have any weight.
present_classes <- function(y, weights) {
  which(tabulate(if (is.null(weights)) y else y[weights > 0], nlevels(y)) > 0L)
}

class_totals <- function(y, weights) sum_by(weights, as.integer(y), nlevels(y))
