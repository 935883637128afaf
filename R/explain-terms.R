# Setting a variable in every row, together with the terms that are computed from it.

# The variables of the table that each of a model's terms reads.
term_variables <- function(schema) {
  variables <- as.list(schema$labels)
  is_computed <- lengths(schema$calls) > 0L
  variables[is_computed] <- lapply(schema$calls[is_computed], function(call) {
    intersect(all.vars(call), schema$call_variables)
  })
  variables
}

# The place among the model's terms of the one that gives the predictor of this name.
term_of_predictor <- function(name, schema) term_of(match(name, schema$names), schema)$place

# A term cannot be set alone if another shares its variable, since no row could have such values.
check_moved_variables <- function(variables, schema) {
  known <- union(schema$names, schema$call_variables)
  if (!is.character(variables) || !all(variables %in% known)) {
    abort_argument("variables", "must name predictors, which are ", enumerate(known), ".")
  }
  reads <- term_variables(schema)
  for (name in without(variables, c(schema$call_variables, unlist(reads)))) {
    own <- intersect(reads[[term_of_predictor(name, schema)]], schema$call_variables)
    is_whole_term <- name %in% schema$labels
    if (length(own) > 0L && (!is_whole_term || sum(unlist(reads) %in% own) > length(own))) {
      abort_argument("variables", "has `", name, "`, which cannot move without the other terms ",
                     "of ", enumerate(own), ". Name that variable instead.")
    }
  }
}

# What is needed to set some `variables` in these rows:
#   columns, schema   their present values, and what kind each is
#   variables         where each stands among the predictors, or NA if it only feeds terms
#   terms, inputs     the terms that must be computed again, and the columns that they read. Both
#                     are NULL if there are none.
#   keeps_values      whether each may take only values that occur, because a term makes it a factor
moved_columns <- function(rows, variables) {
  schema <- rows$schema
  places <- match(variables, schema$names)
  if (!any(variables %in% schema$call_variables)) {
    return(list(columns = rows$table$columns[places], schema = predictor_schema(schema, places),
                variables = places, keeps_values = logical(length(places))))
  }
  reads <- term_variables(schema)
  terms <- which(lengths(schema$calls) > 0L & vapply(reads, function(x) any(x %in% variables), NA))
  wanted <- unique(unlist(reads[terms]))
  available <- source_of(rows)
  if (!all(wanted %in% names(available))) abort_no_column(without(wanted, names(available)))
  inputs <- lapply(available[wanted], take_values, if (is.null(rows$source)) TRUE else rows$number)

  columns <- stats::setNames(rows$table$columns[places], variables)
  columns[is.na(places)] <- inputs[variables[is.na(places)]]
  own <- describe_predictors(
    list(table = list(columns = spread_matrices(columns)), schema = list())
  )
  if (length(own$schema$names) != length(variables)) {
    abort_argument("variables", "must each be one column, and not a matrix.")
  }
  is_factor <- schema$labels[terms] %in% schema$names[lengths(schema$levels) > 0L]
  list(columns = own$table$columns, variables = places, terms = terms, inputs = inputs,
       schema = c(own$schema, predictor_schema(schema, 0L)[c("response", "classes")]),
       keeps_values = variables %in% unlist(reads[terms[is_factor]]))
}

# A `table` of the rows numbered `own`, with the `moved` variables set to `values`, as the core
# reads those.
with_moved_values <- function(table, own, values, moved, schema) {
  is_predictor <- !is.na(moved$variables)
  table$columns[moved$variables[is_predictor]] <- values[is_predictor]
  if (is.null(moved$terms)) {
    return(table)
  }
  inputs <- lapply(moved$inputs, take_values, own)
  for (j in which(moved$schema$names %in% names(inputs))) {
    name <- moved$schema$names[j]
    inputs[[name]] <- in_form_of(decode_predictor(values[[j]], j, moved$schema), inputs[[name]])
  }
  columns <- spread_matrices(evaluate_terms(schema$labels[moved$terms], schema$calls[moved$terms],
                                            inputs, environment(schema$formula), FALSE))
  places <- match(names(columns), schema$names)
  table$columns[places] <- conform_columns(columns, predictor_schema(schema, places))
  table
}

# A term may need its variable as the user's table has it: as text, say, or with its units.
in_form_of <- function(values, original) {
  if (is.character(original)) {
    as.character(values)
  } else if (inherits(original, "units")) {
    `attributes<-`(values, attributes(original)[c("units", "class")])
  } else {
    values
  }
}
