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

  n_placed <- lengths(schema$levels) * (schema$types == "factor") *
    (length(models$positions) > 0L)
  for (j in unique(variable[is_factor])) {
    labels <- quote_labels(schema$levels[[j]])
    codes <- seq_along(labels)
    if (n_placed[j] > 0L) {
      codes <- models$positions[first_rows(n_placed)[j] + codes - 1L]
    }
    own <- which(variable == j)
    key <- complex(real = models$lower[own], imaginary = models$upper[own])
    names[own] <- vapply(own[!duplicated(key)], function(term) {
      is_in <- codes >= models$lower[term] & codes <= models$upper[term]
      format_levels(schema$names[j], labels[which(is_in)], plain_signs)
    }, "")[match(key, unique(key))]
  }
  names
}

# The models as users know them, with lines through 0 and not their `lower`: the
# `node` and `term` of each coefficient, and a column of `values` for each
# output.
model_coefficients <- function(fit) {
  models <- leaf_models(fit)
  n_models <- length(models$node)
  width <- max(1L, length(models$classes))
  owner <- c(seq_len(n_models), rep(seq_len(n_models), models$n_terms))
  values <- matrix(c(models$intercepts, models$coefficients), ncol = width,
                   byrow = TRUE)
  origin <- c(numeric(n_models), ifelse(models$is_line == 1L, models$lower, 0))
  values[seq_len(n_models), ] <- values[seq_len(n_models), ] -
    rowsum(values * origin, owner)
  colnames(values) <- fit$schema$classes[models$classes] %||% "estimate"
  rows <- order(owner)
  list(node = models$node[owner[rows]],
       term = c(rep("(Intercept)", n_models),
                term_names(models, fit$schema))[rows],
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
#' A model sums its coefficients, each times its term: a predictor, or a
#' condition that counts as 1 or 0. For classes there is a sum for each class,
#' and the probabilities are in proportion to their exponentials. So with two
#' classes `lmt()` gives the first only zeros, and the second the log odds. The
#' coefficients of `nbtree()` are the logarithms of each class's probability and
#' of each condition's probability within the class; `print()` shows the
#' probabilities themselves.
#'
#' @param x,object A model tree.
#' @param digits Significant digits.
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
  models <- model_coefficients(x)
  leaves <- which(nodes$n_splits == 0L)
  for (leaf in utils::head(leaves, max_models)) {
    own <- which(models$node == leaf)
    values <- models$values[own, , drop = FALSE]
    writeLines(c("", paste0("Model ", nodes$id[leaf], ":"), paste0(
      "  ", format_model(x, models$term[own], values, digits)
    )))
  }
  if (length(leaves) > max_models) {
    writeLines(c("", paste0("See coef() for ", count_of(
      length(leaves) - max_models, "more model"
    ), ".")))
  }
  invisible(x)
}

# Lines of text: an equation for a number, and a table for classes.
format_model <- function(fit, terms, values, digits) {
  if (is.null(fit$schema$classes)) {
    pieces <- equation_pieces(fit, terms, values, digits)
    line <- flow(nchar(pieces, "width"), getOption("width") - 6L, 1L)
    lines <- vapply(split(pieces, line), paste, "", collapse = " ")
    return(paste0(ifelse(seq_along(lines) > 1L, "  ", ""), lines))
  }
  classes <- quote_labels(colnames(values))
  if (inherits(fit, "coppice_nbtree")) {
    values <- exp(values)
    terms[1L] <- "(Prior)"
  } else if (length(classes) == 2L) {
    values <- values[, 2L, drop = FALSE]
    classes <- paste("log odds of", classes[2L])
  }
  cells <- matrix(sprintf("%.*g", as.integer(digits), values), nrow(values),
                  dimnames = list(terms, classes))
  utils::capture.output(print(cells, quote = FALSE, right = TRUE))
}

equation_pieces <- function(fit, terms, values, digits) {
  is_plain <- terms %in% fit$schema$names
  terms[!is_plain] <- paste0("[", terms[!is_plain], "]")
  size <- format_sizes(abs(values), digits)
  c(paste0(term_label(fit$schema$response), " = ", if (values[1L] < 0) "-",
           size[1L]),
    paste(ifelse(values < 0, "-", "+"), size, "*", terms)[-1L])
}

# Writes each number with `digits` significant digits, but in full if it has a few more than that
# before the point. Unlike format(), it writes 100000 and 0.0001 without an exponent.
format_sizes <- function(x, digits) {
  is_whole <- signif(x, digits) >= 10^digits & x < 1e9
  ifelse(is_whole, sprintf("%.0f", x), sprintf("%.*g", as.integer(digits), x))
}

#' @export
leaf_labels.coppice_model_tree <- function(fit, nodes, digits) {
  paste0("model ", nodes$id, " (", format_weights(nodes$weight), ")")
}

most_drawn_terms <- 3L

# The model's number and, if it is a short equation, the equation.
#' @export
leaf_text.coppice_model_tree <- function(fit, nodes, digits) {
  text <- paste("Model", nodes$id)
  is_inner <- nodes$n_splits > 0L
  text[is_inner] <- leaf_text.default(fit, nodes, digits)[is_inner]
  if (!is.null(fit$schema$classes)) {
    return(text)
  }
  models <- model_coefficients(fit)
  rows <- split(seq_along(models$node), factor(models$node, seq_along(text)))
  for (leaf in which(!is_inner & lengths(rows) <= most_drawn_terms + 1L)) {
    own <- rows[[leaf]]
    pieces <- equation_pieces(fit, models$term[own], models$values[own], digits)
    text[leaf] <- paste(c(text[leaf], wrap_text(pieces, 30L)), collapse = "\n")
  }
  text
}
