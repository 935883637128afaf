# A model keeps no table, so it knows its rows again by a fingerprint.

# What a model keeps about its rows:
#   fingerprint   from fingerprint()
#   n_source      the number of rows in the user's table
#   number        where the fitted rows stand there, unless they are all of it in order
#   terms         for the weights, groups and strata that come from columns: see rows-vectors.R
#   vectors       the values of those that do not
describe_origin <- function(rows) {
  terms <- rows$vector_terms[lengths(rows$vector_terms) > 0L]
  vectors <- rows[without(intersect(row_vector_names, names(rows)), names(terms))]
  # The labels of groups are often identifiers, and only which rows share one matters.
  if (!is.null(vectors$groups)) vectors$groups <- as.integer(vectors$groups)
  n_source <- rows$source$n_rows
  list(fingerprint = fingerprint(rows, names(terms)), n_source = n_source,
       number = if (!is_every_row(rows$number, n_source)) rows$number,
       terms = terms, vectors = lapply(vectors, own_copy))
}

# Each row's predictors, response and offset are hashed together. The rows' hashes are combined once
# without regard to their order, as `set`, and once with it, as `order`. `columns` has a hash for
# each column, which tells where two tables differ. Each of the named `vectors` is hashed with the
# rows that it belongs to, and apart from the others, since not every tool needs them all.
fingerprint <- function(rows, vectors) {
  as_numbers <- function(x) if (is.factor(x)) cpp_hash_labels(enc2utf8(levels(x)))[x] else x
  found <- cpp_fingerprint(rows$table[["matrix"]], c(rows$table$columns, outcome_columns(rows)),
                           lapply(rows[vectors], as_numbers), rows$table$n_rows)
  names(found$vectors) <- vectors
  found
}

outcome_columns <- function(rows) {
  y <- rows$y
  c(if (is.matrix(y)) matrix_columns(y, "") else if (!is.null(y)) list(y),
    if (!is.null(rows$offset)) list(as.double(rows$offset)))
}

# Says whether rows with the fingerprint `found` hold the same values, and are in the same order.
# `difference` is NULL if they are the very same, and otherwise says how they are not.
compare_fingerprints <- function(found, known, schema) {
  is_same <- identical(found$set, known$set)
  in_order <- identical(found$order, known$order)
  vectors <- names(found$vectors)
  changed <- vectors[found$vectors != known$vectors[vectors]]
  difference <- if (!is_same) {
    describe_changed_columns(found$columns != known$columns[seq_along(found$columns)], schema)
  } else if (length(changed) > 0L) {
    paste("its", changed[1L], "have changed")
  } else if (!in_order) {
    "its rows are in another order"
  }
  list(is_same = is_same, in_order = in_order, has_same_vectors = length(changed) == 0L,
       difference = difference)
}

describe_changed_columns <- function(is_changed, schema) {
  if (all(is_changed, na.rm = TRUE) || !any(is_changed, na.rm = TRUE)) {
    return("its values have changed")
  }
  labels <- schema$names[seq_along(is_changed)]
  labels[is.na(labels)] <- term_label(schema$response)
  if (length(schema$offsets) > 0L) labels[length(labels)] <- "(offset)"
  paste("the values in", enumerate(unique(labels[which(is_changed)])), "have changed")
}
