# Classes: see outcome.R. `y` is a factor, and a model's scores are a matrix of probabilities with a
# column for each of `schema$classes`.

holds_classes <- function(response) {
  is.factor(response) || is.character(response) || is.logical(response)
}

# The outcome of methods that take only classes. A few whole numbers that recur, such as 0 and 1,
# may be codes for classes. Any other numbers are a measurement.
only_classes <- function(rows) {
  if (!holds_classes(rows$response)) {
    values <- unique(read_numbers(rows)[row_counts(rows) > 0])
    most <- min(most_class_codes, max(2, n_cases(rows) / 2))
    if (!are_whole(values) || length(values) > most) {
      abort_response(rows, "holds numbers, but this model needs classes. If the numbers stand ",
                     "for classes, make it a factor.")
    }
  }
  "classes"
}

most_class_codes <- 10L

# A training response keeps every class that it declares. Any other has the model's classes first,
# and then those that the model has never seen.
read_classes <- function(rows) {
  response <- single_response(rows)
  classes <- rows$schema$classes
  if (is.null(classes)) {
    if (is.logical(response)) response <- factor(response, c(FALSE, TRUE))
    response <- as.factor(if (is.character(response)) enc2utf8(response) else response)
    return(as_classes(response, enc2utf8(levels(response))))
  }
  if (identical(levels(response), classes)) {
    return(as_classes(response, classes))
  }
  labels <- as.character(response)
  factor(labels, union(classes, labels[!is.na(labels)]), exclude = NULL)
}

check_classes <- function(rows) {
  if (is.numeric(rows$response)) check_magnitude(rows$response, rows)
}

as_classes <- function(codes, classes) {
  structure(as.integer(codes), levels = classes, class = "factor")
}

# Probabilities that are closer than this differ only by rounding, and the first of them wins.
tie_margin <- 1e-11

most_probable <- function(probabilities) cpp_first_greatest(probabilities, tie_margin)

# A tree holds a probability for each node and class, and a loss matrix one for each pair.
most_classes <- 5000L

check_class_count <- function(rows) {
  if (nlevels(rows$y) > most_classes) {
    abort_response(rows, "has ", count_of(nlevels(rows$y), "class", "classes"),
                   ", and the limit is ", most_classes, ".")
  }
  rows
}

# Which of the declared classes have any weight.
present_classes <- function(y, weights) {
  which(tabulate(if (is.null(weights)) y else y[weights > 0], nlevels(y)) > 0L)
}

class_totals <- function(y, weights) sum_by(weights, as.integer(y), nlevels(y))

class_columns <- function(scores, codes, rows) {
  classes <- rows$schema$classes
  c(list(.fitted = as_classes(codes, classes)),
    stats::setNames(matrix_columns(scores, ""), paste0(".prob_", classes)))
}

predict_classes <- function(scores, codes, rows) {
  classes <- levels(rows$y)
  prob <- cbind(scores, matrix(0, nrow(scores), length(classes) - ncol(scores)))
  list(observed = rows$y, predicted = as_classes(codes, classes),
       prob = `dimnames<-`(prob, list(NULL, classes)))
}

class_residuals <- function(predictions) {
  as.double(as.integer(predictions$observed) != as.integer(predictions$predicted))
}

classes_outcome <- list(
  noun = "classes", task = "classification",
  read = read_classes,
  check = check_classes,
  describe = function(rows) NULL,
  strata = function(rows) as.integer(rows$y),
  values = function(rows) rows$y,
  types = c("class", "prob"),
  point = function(scores, codes, schema) as_classes(codes, schema$classes),
  columns = class_columns,
  predictions = predict_classes,
  details = function(fit, rows, execution) NULL,
  residuals = class_residuals,
  measures = c("brier", "log_loss", "accuracy", "balanced_accuracy", "kappa", "auc", "pr_auc"),
  loss = "brier",
  tables = class_tables,
  prepare = prepare_classes,
  loss_name = "error rate",
  mean_loss = function(predictions) average(class_residuals(predictions), predictions),
  error = function(figures) 1 - figures[["accuracy"]], error_name = "Error rate",
  plain_figure = function(loss) list(accuracy = 1 - loss),
  test_groups = function(...) test_classes(...),
  impurity_name = "Gini impurity",
  format = function(values, classes, digits) quote_labels(classes)[values],
  describe_loss = function(loss, predictions, show) paste0(show(100 * loss), "%")
)
