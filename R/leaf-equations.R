# Writing the model in a leaf as an equation or a table. equations.R says how digits are chosen.

# For each variable, the value from which its lines are measured (`at`), the `term` that says so,
# and the `reach`: how far from it the training rows lie.
line_origins <- function(fit) {
  models <- leaf_models(fit)
  schema <- scored_schema(fit)
  variable <- seq_along(schema$names)
  # A model that was saved without ranges knows only the typical value of each line.
  typical <- replace(numeric(length(variable)), models$variable, abs(models$lower))
  low <- models[["low"]] %||% -typical
  high <- models$high %||% typical
  if (!is.double(c(low, high)) || any(lengths(list(low, high)) != length(variable))) {
    abort_damaged("models")
  }
  step <- 10^floor(log10(pmax(high - low, 0)))
  is_far <- step > 0 & pmin(abs(low), abs(high)) > 10 * (high - low)
  text <- sprintf("%.15g", ifelse(is_far %in% TRUE, round(low / step) * step, 0))
  at <- as.double(text)
  for (j in which(schema$types %in% c("date", "datetime"))) {
    at[j] <- floor(low[j])
    text[j] <- format_cuts(at[j], 0.5, j, schema, 15L)
  }
  term <- format_differences(variable, text, schema)
  unit <- time_units(variable, schema)
  list(at = at, reach = pmax(abs(low - at), abs(high - at)),
       term = ifelse(text == "0" & unit == "", term, paste0(unit, "(", term, ")")))
}

# For each of the `nodes`, its model: the `terms` as text, whether each `is_line`, a matrix of
# `values` with a column for each output, and the `digits` and `error` for format_sizes().
shown_models <- function(fit, nodes, digits) {
  origins <- line_origins(fit)
  models <- model_coefficients(fit, origins$at)
  is_line <- !is.na(models$variable)
  terms <- ifelse(is_line, origins$term[models$variable], models$term)
  error <- equation_tolerance(fit, digits) / ifelse(is_line, origins$reach[models$variable], 1)
  lapply(unname(split(seq_along(terms), factor(models$node, nodes))), function(own) {
    list(terms = terms[own], is_line = is_line[own], values = models$values[own, , drop = FALSE],
         digits = digits, error = error[own])
  })
}

# Lines of text for one of shown_models().
format_model <- function(fit, model) UseMethod("format_model")

# An equation for a number, and a table for classes.
#' @export
format_model.coppice_model_tree <- function(fit, model) {
  if (is.null(fit$schema$classes)) {
    pieces <- equation_pieces(fit, model)
    line <- flow(nchar(pieces, "width"), getOption("width") - 6L, 1L)
    lines <- vapply(split(pieces, line), paste, "", collapse = " ")
    return(paste0(ifelse(seq_along(lines) > 1L, "  ", ""), lines))
  }
  cells <- format_sizes(model$values, model$digits, model$error)
  classes <- quote_labels(colnames(model$values))
  if (length(classes) == 2L) {
    return(table_lines(cells[, 2L], model$terms, paste("log odds of", classes[2L])))
  }
  table_lines(cells, model$terms, classes)
}

# The coefficients of naive Bayes are logarithms, and the probabilities are easier to read.
#' @export
format_model.coppice_nbtree <- function(fit, model) {
  table_lines(format_sizes(exp(model$values), model$digits), replace(model$terms, 1L, "(Prior)"),
              quote_labels(colnames(model$values)))
}

table_lines <- function(cells, terms, headings) {
  table <- matrix(cells, length(terms), dimnames = list(terms, headings))
  utils::capture.output(print(table, quote = FALSE, right = TRUE))
}

equation_pieces <- function(fit, model) {
  terms <- ifelse(model$is_line, model$terms, paste0("[", model$terms, "]"))
  numbers <- c(format_sizes(model$values, model$digits, model$error))
  signs <- ifelse(startsWith(numbers, "-"), "-", "+")
  c(paste(term_label(fit$schema$response), "=", numbers[1L]),
    paste(signs, sub("^-", "", numbers), "*", terms)[-1L])
}

# What else one must know to work the models by hand.
describe_terms <- function(fit, digits) {
  models <- leaf_models(fit)
  schema <- scored_schema(fit)
  used <- sort(unique(models$variable))
  slopes <- abs(matrix(models$coefficients, ncol = length(models$variable)))
  fills <- vapply(used[which(as.logical(models$has_missing)[used])], function(j) {
    if (is.na(models$fill[j])) {
      return(paste0("Where ", schema$names[j], " is missing, ", if (length(models$classes) > 0L) {
        "its terms are skipped."
      } else {
        "a line on it gives the mean of the rows that it was fitted to."
      }))
    }
    margin <- equation_tolerance(fit, digits) / max(slopes[, models$variable == j])
    value <- if (length(schema$levels[[j]]) > 0L) {
      quote_labels(schema$levels[[j]][match(models$fill[j], level_places(models, schema, j))])
    } else {
      format_cuts(models$fill[j], margin, j, schema, digits)
    }
    paste0("A missing ", schema$names[j], " is taken as ", value, ".")
  }, "")
  c(fills, describe_level_scores(fit, used))
}
