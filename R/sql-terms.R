# SQL for the models that sum terms, and for PRIM's boxes.

# A number for each value of a factor or a logical, and one for all others.
sql_lookup <- function(j, numbers, otherwise, schema, language) {
  values <- listed_values(schema, j)
  distinct <- setdiff(numbers, otherwise)
  tests <- vapply(distinct, function(x) {
    language$among(j, values[numbers == x])
  }, "")
  sql_case(tests, sql_number(distinct), sql_number(otherwise))
}

# What is asked of a model that has one score for numbers. For classes, it has the logarithm of the
# probability, up to a constant, of each of those that are `present`.
sql_outcome <- function(scores, present, schema, dialect, wants_prob) {
  if (is.null(schema$classes)) {
    scores
  } else if (wants_prob) {
    replace(rep(sql_zero, length(schema$classes)), present, sql_softmax(scores, dialect))
  } else {
    sql_best(dialect$quote_text(schema$classes[present]), scores, dialect)
  }
}

#' @export
write_sql.coppice_model_tree <- function(fit, dialect, wants_prob) {
  nodes <- node_table(fit)
  models <- leaf_models(fit)
  schema <- fit$schema
  language <- sql_language(fit$schema, c(nodes$variable, models$variable), dialect)
  routes <- sql_routes(nodes, schema, language)
  terms <- vapply(seq_along(models$variable), sql_leaf_term, "", models, fit, language)
  n_models <- length(models$node)
  owner <- c(seq_len(n_models), rep(seq_len(n_models), models$n_terms))
  width <- max(1L, length(models$classes))
  scores <- vapply(seq_len(width), function(k) {
    of_output <- function(x) matrix(x, width)[k, ]
    parts <- c(sql_number(of_output(models$intercepts)),
               sql_times(of_output(models$coefficients), terms))
    sums <- vapply(split(parts, owner), sql_sum, "")
    cpp_sql_tree(routes, replace(rep("NULL", length(nodes$id)), models$node, sums))
  }, "")
  sql_outcome(scores, models$classes, schema, dialect, wants_prob)
}

# The terms are as leaf-model.R describes them.
sql_leaf_term <- function(term, models, fit, language) {
  schema <- fit$schema
  j <- models$variable[term]
  lower <- models$lower[term]
  upper <- models$upper[term]
  is_line <- models$is_line[term] == 1L
  value_at <- function(x) {
    value <- if (is_line) x - lower else as.double(x >= lower & x <= upper)
    replace(value, is.na(x), 0)
  }
  if_missing <- value_at(models$fill[j])
  if (is_listed(schema)[j]) {
    places <- scores_by_variable(fit)[[j]] %||% level_places(models, scored_schema(fit), j)
    places[is.na(places)] <- models$fill[j]
    return(sql_lookup(j, value_at(places), if_missing, schema, language))
  }
  if (is_line) {
    return(paste0("COALESCE(", language$value(j), " - ", sql_number(lower),
                  ", ", sql_number(if_missing), ")"))
  }
  bounds <- c(if (lower > -Inf) language$compare(j, ">=", lower),
              if (upper < Inf) language$compare(j, "<=", upper))
  sql_case(c(language$is_missing(j), all_of(bounds, language)),
           sql_number(c(if_missing, 1)), sql_zero)
}

#' @export
write_sql.coppice_mars <- function(fit, dialect, wants_prob) {
  pieces <- check_mars(fit)$pieces
  schema <- fit$schema
  language <- sql_language(fit$schema, pieces$variable, dialect)
  factors <- vapply(seq_along(pieces$term), function(i) {
    sql_piece(pieces$variable[i], mars_shapes[pieces$shape[i]], pieces$knot[i],
              fit, language)
  }, "")
  terms <- vapply(split(factors, pieces$term), paste, "", collapse = " * ")
  coefficients <- matrix(fit$coefficients, length(terms) + 1L)
  present <- which(coefficients[1L, ] > -Inf)
  scores <- vapply(present, function(k) {
    sql_sum(c(sql_number(coefficients[1L, k]),
              sql_times(coefficients[-1L, k], terms)))
  }, "")
  sql_outcome(scores, present, schema, dialect, wants_prob)
}

sql_piece <- function(j, shape, knot, fit, language) {
  value_at <- function(x) {
    switch(shape, above = pmax(x - knot, 0), below = pmax(knot - x, 0),
           linear = x - knot, level = as.double(x == knot), missing = 0 * x)
  }
  if_missing <- if (shape == "missing") 1 else value_at(fit$fill[j])
  values <- listed_values(fit$schema, j)
  if (!is.null(values)) {
    codes <- scores_by_variable(fit)[[j]] %||% listed_codes(values)
    numbers <- replace(value_at(codes), is.na(codes), if_missing)
    return(sql_lookup(j, numbers, if_missing, fit$schema, language))
  }
  if (shape == "missing") {
    return(sql_case(language$is_missing(j), sql_one, sql_zero))
  }
  ends <- c(language$value(j), sql_number(knot))
  gap <- paste(if (shape == "below") rev(ends) else ends, collapse = " - ")
  is_hinge <- shape != "linear"
  sql_case(c(language$is_missing(j), if (is_hinge) paste(gap, "< 0")),
           c(sql_number(if_missing), if (is_hinge) sql_zero), gap)
}

#' @export
write_sql.coppice_adtree <- function(fit, dialect, wants_prob) {
  rules <- check_adtree(fit)$rules
  schema <- fit$schema
  language <- sql_language(fit$schema, rules$variable, dialect)
  # For each prediction node but the root, the tests that lead to it.
  reaches <- character()
  terms <- sql_number(fit$root)
  for (r in seq_along(rules$parent)) {
    j <- rules$variable[r]
    tests <- if (schema$types[j] == "factor") {
      scores <- scores_by_variable(fit)[[j]]
      sides <- 1L + if (is.null(scores)) {
        seq_along(schema$levels[[j]]) != rules$cut[r]
      } else {
        replace(scores >= rules$cut[r], is.na(scores), -1L)
      }
      split_tests(j, NULL, sides, 2L, FALSE, schema, language)
    } else {
      split_tests(j, rules$cut[r], 1:2, 2L, FALSE, schema, language)
    }
    tests[is.na(tests)] <- "0 = 1"
    if (rules$parent[r] > 0L) {
      tests <- paste(reaches[rules$parent[r]], "AND", tests)
    }
    reaches[2L * r - 1:0] <- tests
    terms[r + 1L] <- sql_case(tests, sql_number(c(rules$yes[r], rules$no[r])),
                              sql_zero)
  }
  # The score is half the log odds. A lone class stands on both sides of the pair.
  present <- unique(fit$pair)
  scores <- c(sql_zero, sql_bracket(sql_times(2, sql_sum(terms))))[seq_along(present)]
  sql_outcome(scores, present, schema, dialect, wants_prob)
}

#' @export
write_sql.coppice_prim <- function(fit, dialect, wants_prob) {
  language <- sql_language(fit$schema, box_variables(check_prim(fit)), dialect)
  tests <- box_tests(fit, language)
  by_box <- function(results) sql_case(tests, results[seq_along(tests)], results[length(results)])
  classes <- fit$schema$classes
  scores <- box_scores(fit, fit$boxes$box)
  if (is.null(classes) || wants_prob) {
    unname(apply(as.matrix(scores), 2L, function(values) by_box(sql_number(values))))
  } else {
    by_box(dialect$quote_text(classes)[most_probable(scores)])
  }
}
