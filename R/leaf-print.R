# Listing and printing the models in a tree's leaves.

# What each term is called: its predictor, or the condition under which it is 1.
term_names <- function(models, schema, digits = 7L) {
  variable <- models$variable
  names <- schema$names[variable]
  is_factor <- lengths(schema$levels)[variable] > 0L
  bins <- which(models$is_line == 0L & !is_factor)
  finite <- function(x, open) replace(x, x == open, NA)
  upper <- cpp_adjacent(finite(models$upper[bins], Inf), above = TRUE)
  lower <- finite(models$lower[bins], -Inf)
  # A bin's edges keep no margin, so they are shown to 15 digits.
  names[bins] <- format_conditions(list(
    variable = variable[bins], lower = lower, upper = upper, levels = list(),
    margin = 1e-14 * pmax(abs(lower), abs(upper), na.rm = TRUE)
  ), schema, digits)

  for (j in unique(variable[is_factor])) {
    labels <- quote_levels(schema$levels[[j]])
    codes <- level_places(models, schema, j)
    own <- which(variable == j)
    # Many leaves have the same term, so each distinct pair of bounds is written only once.
    key <- complex(real = models$lower[own], imaginary = models$upper[own])
    names[own] <- vapply(own[!duplicated(key)], function(term) {
      is_in <- codes >= models$lower[term] & codes <= models$upper[term]
      format_levels(schema$names[j], labels[which(is_in)], plain_signs)
    }, "")[match(key, unique(key))]
  }
  names
}

# The models as users know them, with lines through the `origins` of their variables and not through
# their `lower`. For each coefficient there is its `node`, its `term`, the `variable` of a line or
# else NA, and a row of `values` with a column for each output.
model_coefficients <- function(fit, origins = numeric(length(fit$schema$names))) {
  models <- leaf_models(fit)
  n_models <- length(models$node)
  width <- max(1L, length(models$classes))
  owner <- c(seq_len(n_models), rep(seq_len(n_models), models$n_terms))
  values <- matrix(c(models$intercepts, models$coefficients), ncol = width,
                   byrow = TRUE)
  variable <- replace(models$variable, models$is_line == 0L, NA)
  shift <- c(numeric(n_models), ifelse(is.na(variable), 0, models$lower - origins[variable]))
  values[seq_len(n_models), ] <- values[seq_len(n_models), ] -
    rowsum(values * shift, owner)
  colnames(values) <- fit$schema$classes[models$classes] %||% "estimate"
  rows <- order(owner)
  list(node = models$node[owner[rows]],
       term = c(rep("(Intercept)", n_models), term_names(models, scored_schema(fit)))[rows],
       variable = c(rep(NA, n_models), variable)[rows],
       values = values[rows, , drop = FALSE])
}

#' The models in a tree's leaves
#'
#' The trees of [m5()], [cart_lines()], [lmt()] and [nbtree()] have the class
#' `coppice_model_tree`. `print()` shows the tree and then each leaf's model,
#' and `coef()` gives the models as data. `predict()`, `summary()` and `plot()`
#' are those of other trees. In [tree_nodes()] and in plots, a node's mean or
#' classes describe its training rows, and are not what its model predicts.
#'
#' A model sums its coefficients, each times its term: a predictor, or a condition that counts as 1
#' or 0. For classes there is a sum for each class, and the probabilities are in proportion to their
#' exponentials. With two classes, the first class's coefficients in `lmt()` are all zero, so the
#' second's sum is its log odds. The coefficients of `nbtree()` are the logarithms of each class's
#' probability and of each condition's probability within the class; `print()` shows the
#' probabilities themselves.
#'
#' A printed model, worked by hand, gives what `predict()` gives. To keep its
#' numbers short, a predictor that lies far from zero is measured from a round
#' value, as in `(lat - 48.1)`. A date enters as `days(day - 2020-01-01)`, and a
#' date-time likewise in seconds. `coef()` has every digit, and so measures
#' numbers from zero, and dates and date-times from the start of 1970 in UTC.
#' For `score(name)` and `group(name)`, see [many-levels].
#'
#' @param x,object A model tree.
#' @param digits Significant digits. A coefficient gets more if the result needs
#'   them to be right to that many digits of the response's range.
#' @param max_models The most models to print.
#' @param ... Ignored by `print()`, and must be empty for `coef()`.
#' @return `coef()` gives a data frame of `node` (as in [tree_nodes()]), `term`,
#'   for classes `class`, and `estimate`. It has the inner nodes too if a row
#'   can stop there.
#' @examples
#' fit <- m5(mpg ~ wt + hp + factor(cyl), mtcars)
#' fit
#' coef(fit)
#' @name model-trees
NULL

#' @rdname model-trees
#' @export
coef.coppice_model_tree <- function(object, ...) {
  check_dots_empty(...)
  models <- model_coefficients(object)
  classes <- object$schema$classes
  width <- ncol(models$values)
  new_data_frame(c(
    list(node = rep(node_table(object)$id[models$node], each = width),
         term = rep(models$term, each = width)),
    if (!is.null(classes)) {
      list(class = as_classes(rep(object$models$classes, length(models$term)),
                              classes))
    },
    list(estimate = c(t(models$values)))
  ))
}

#' @rdname model-trees
#' @export
print.coppice_model_tree <- function(x, digits = 4L, max_models = 20L, ...) {
  max_models <- check_count(max_models)
  print.coppice_tree(x, digits)
  nodes <- node_table(x)
  leaves <- which(nodes$n_splits == 0L)
  shown <- utils::head(leaves, max_models)
  models <- shown_models(x, shown, digits)
  for (i in seq_along(shown)) {
    writeLines(c("", paste0("Model ", nodes$id[shown[i]], ":"),
                 paste0("  ", format_model(x, models[[i]]))))
  }
  if (length(leaves) > max_models) {
    writeLines(c("", paste0("See coef() for ", count_of(
      length(leaves) - max_models, "more model"
    ), ".")))
  }
  notes <- describe_terms(x, digits)
  if (length(notes) > 0L) writeLines(c("", notes))
  invisible(x)
}

#' @export
leaf_labels.coppice_model_tree <- function(fit, nodes, digits) {
  paste0("model ", nodes$id, " (", format_weights(nodes$weight), ")")
}

most_drawn_terms <- 6L

# The model's number and, if it is a short equation, the equation.
#' @export
leaf_text.coppice_model_tree <- function(fit, nodes, digits) {
  text <- paste("Model", nodes$id)
  is_inner <- nodes$n_splits > 0L
  text[is_inner] <- leaf_text.default(fit, nodes, digits)[is_inner]
  if (!is.null(fit$schema$classes)) {
    return(text)
  }
  models <- leaf_models(fit)
  short <- intersect(which(!is_inner), models$node[models$n_terms <= most_drawn_terms])
  equations <- vapply(shown_models(fit, short, digits), function(model) {
    wrap_terms(equation_pieces(fit, model))
  }, "")
  text[short] <- paste(text[short], equations, sep = "\n")
  text
}
