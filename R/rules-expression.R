# R code that is TRUE for just the rows that end at a node, and is never NA.

r_language <- function(schema, variables) {
  column <- character(length(schema$names))
  column[variables] <- vapply(variables, r_column, "", schema)
  among <- function(j, values) paste(column[j], "%in%", deparse1(values))
  list(
    and = "&", or = "|", true = "TRUE", column = column,
    compare = function(j, sign, cuts) paste(column[j], sign, r_number(cuts)),
    is_missing = function(j) paste0("is.na(", column[j], ")"),
    is_known = function(j) paste0("!is.na(", column[j], ")"),
    among = among,
    among_each = function(j, groups) vapply(groups, among, "", j = j),
    outside = function(j, values) paste0("!(", among(j, values), ")")
  )
}

# Code for a predictor as the tree reads it.
r_column <- function(j, schema) {
  term <- term_of(j, schema)
  code <- term$call %||% as.name(term$label)
  if (is.call(code) && !grepl("^[[:alpha:].]", deparse1(code[[1L]]))) {
    code <- call("(", code)
  }
  text <- deparse1(code, backtick = TRUE, control = c("digits17", "niceNames"))
  part <- term$part
  if (nzchar(part)) {
    text <- paste0(text, "[, ",
                   if (grepl("^[0-9]+$", part)) part else deparse1(part), "]")
  }
  switch(schema$types[j],
    date = ,
    datetime = paste0("as.numeric(", text, ")"),
    difftime = paste0("as.numeric(", text, ", \"", schema$units[[j]], "\")"),
    text
  )
}

# The shortest text that R reads back as the same number.
r_number <- function(x) {
  text <- sprintf("%.15g", x)
  for (format in c("%.17g", "%a")) {
    is_off <- as.double(text) != x
    text[is_off] <- sprintf(format, x[is_off])
  }
  text
}

# `ends` are rows of the node table. At an inner one, the rows that stop there.
rule_expressions <- function(nodes, schema, ends) {
  language <- r_language(schema, unique(nodes$variable))
  tests <- branch_tests(nodes, schema, language)
  splits <- splits_by_node(nodes)
  takes <- function(node, branch) {
    code <- as.character(nodes$default_branch[node] == branch)
    for (split in rev(splits[[node]])) {
      code <- r_fall_back(tests[[split]], branch, nodes$variable[split], code,
                          schema, language)
    }
    code
  }
  path <- character(length(nodes$parent))
  join <- function(node, step) {
    if (node == 1L) step else paste(path[node], "&", step)
  }
  for (node in seq_along(path)[-1L]) {
    above <- nodes$parent[node]
    path[node] <- join(above, takes(above, nodes$branch[node]))
  }
  vapply(ends, function(node) {
    if (nodes$n_splits[node] > 0L) {
      join(node, takes(node, 0L))
    } else if (node == 1L) {
      "TRUE"
    } else {
      path[node]
    }
  }, "")
}

# Whether a split sends a row down `branch`, or cannot place it and `otherwise`.
r_fall_back <- function(tests, branch, j, otherwise, schema, language) {
  test <- if (branch > 0L && !is.na(tests[branch])) tests[branch] else "FALSE"
  column <- language$column[j]
  if (is.null(listed_values(schema, j))) {
    return(switch(otherwise,
      "FALSE" = paste0("!is.na(", column, ") & ", test),
      "TRUE" = paste0("(is.na(", column, ") | ", test, ")"),
      paste0("ifelse(is.na(", column, "), ", otherwise, ", ", test, ")")
    ))
  }
  if (otherwise == "FALSE") {
    return(test)
  }
  others <- tests[!is.na(tests) & seq_along(tests) != branch]
  if (length(others) == 0L) others <- "FALSE"
  is_free <- paste0("!(", paste(others, collapse = " | "), ")")
  if (otherwise == "TRUE") {
    return(is_free)
  }
  paste0("(", test, " | ", is_free, " & ", otherwise, ")")
}
