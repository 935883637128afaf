# A model's conditions as tests in another language: R for rules, and SQL.
#
# A language has the words `and`, `or` and `true`, the code for each `column`,
# and functions of the variable `j`:
#   compare(j, sign, cuts)  such as "x < 5"; vectorised over the cuts
#   is_missing(j), is_known(j)   for numbers
#   among(j, values)        whether it is one of some labels or logicals
#   among_each(j, groups)   such a test for each of a list of them
#   outside(j, values)      the opposite of among(), which is true of a missing value

# For each split, a test for each of its node's branches, or NA if no value
# takes the branch. A test is true or false of any value that is not missing.
branch_tests <- function(nodes, schema, language) {
  n_splits <- length(nodes$variable)
  inclusive <- as.logical(nodes$inclusive %||% logical(n_splits))
  n_branches <- rep(tabulate(nodes$parent, length(nodes$parent)),
                    nodes$n_splits)
  n_bins <- bin_counts(nodes, schema)
  first_cut <- first_rows(nodes$n_cuts)
  first_bin <- first_rows(n_bins)
  tests <- vector("list", n_splits)

  # Forests have many thousands of plain cuts, which are written all at once.
  low <- nodes$branches[first_bin]
  is_plain <- nodes$n_cuts == 1L & n_branches == 2L & !inclusive &
    !is_listed(schema)[nodes$variable] &
    low * nodes$branches[first_bin + 1L] == 2L
  for (own in split(which(is_plain), nodes$variable[is_plain])) {
    side <- function(sign) {
      language$compare(nodes$variable[own[1L]], sign,
                       nodes$cuts[first_cut[own]])
    }
    sides <- rbind(side("<"), side(">="))
    sides[, low[own] == 2L] <- sides[2:1, low[own] == 2L]
    # A ready factor spares split() from making a label for each column.
    tests[own] <- split(sides, as_classes(col(sides), character(length(own))))
  }
  tests[!is_plain] <- lapply(which(!is_plain), function(i) {
    split_tests(nodes$variable[i],
                nodes$cuts[first_cut[i] - 1L + seq_len(nodes$n_cuts[i])],
                nodes$branches[first_bin[i] - 1L + seq_len(n_bins[i])],
                n_branches[i], inclusive[i], schema, language)
  })
  tests
}

split_tests <- function(j, cuts, branches, n_branches, inclusive, schema,
                        language) {
  tests <- rep(NA_character_, n_branches)
  values <- listed_values(schema, j)
  if (!is.null(values)) {
    if (length(cuts) > 0L) {
      branches <- branches[findInterval(listed_codes(values), cuts) + 1L]
    }
    groups <- split(values[branches > 0L], branches[branches > 0L])
    return(replace(tests, as.integer(names(groups)), language$among_each(j, unname(groups))))
  }
  if (inclusive) cuts <- cpp_adjacent(cuts, above = FALSE)
  from <- language$compare(j, if (inclusive) ">" else ">=", cuts)
  below <- language$compare(j, if (inclusive) "<=" else "<", cuts)
  last <- length(cuts)
  bins <- c(below[1L],
            if (last > 1L) paste(from[-last], language$and, below[-1L]),
            from[last])
  if (!anyDuplicated(branches)) {
    return(replace(tests, branches, bins[branches > 0L]))
  }
  for (branch in setdiff(branches, 0L)) {
    tests[branch] <- any_of(bins[branches == branch], language)
  }
  tests
}

# The values of a factor or a logical; NULL for numbers.
listed_values <- function(schema, j) {
  if (schema$types[j] == "logical") c(FALSE, TRUE) else schema$levels[[j]]
}

is_listed <- function(schema) {
  schema$types %in% c("factor", "ordered", "logical")
}

# The numbers by which the core knows those values.
listed_codes <- function(values) seq_along(values) - is.logical(values)

# For each of PRIM's boxes, a test of whether it holds a row.
box_tests <- function(fit, language) {
  vapply(fit$faces, function(faces) {
    box <- box_conditions(faces, fit$schema)
    all_of(unlist(lapply(seq_along(box$variable), function(i) {
      face_tests(lapply(box, `[[`, i), fit$schema, language)
    })), language)
  }, "")
}

# What a box asks of one predictor, as tests that must all hold.
face_tests <- function(face, schema, language) {
  j <- face$variable
  values <- listed_values(schema, j)
  if (!is.null(values)) {
    codes <- listed_codes(values)
    is_in <- face$takes_observed & codes %in% (face$levels %||% codes) &
      codes >= max(face$lower, -Inf, na.rm = TRUE) &
      codes < min(face$upper, Inf, na.rm = TRUE)
    if (face$takes_missing) {
      return(language$outside(j, values[!is_in]))
    }
    return(language$among(j, values[is_in]))
  }
  if (!face$takes_observed) {
    return(language$is_missing(j))
  }
  bounds <- c(if (!is.na(face$lower)) language$compare(j, ">=", face$lower),
              if (!is.na(face$upper)) language$compare(j, "<", face$upper))
  if (!face$takes_missing) {
    return(c(language$is_known(j), bounds))
  }
  any_of(c(language$is_missing(j), all_of(bounds, language)), language)
}

all_of <- function(tests, language) {
  if (length(tests) == 0L) {
    return(language$true)
  }
  paste(tests, collapse = paste0(" ", language$and, " "))
}

any_of <- function(tests, language) {
  if (length(tests) == 1L) {
    return(tests)
  }
  paste0("(", paste(tests, collapse = paste0(" ", language$or, " ")), ")")
}

# The rows of the node table's splits that belong to a node, for each node.
splits_by_node <- function(nodes) {
  nodes_in_order <- seq_along(nodes$n_splits)
  split(seq_along(nodes$variable),
        factor(rep(nodes_in_order, nodes$n_splits), nodes_in_order))
}
