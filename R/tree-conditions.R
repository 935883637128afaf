# What the primary split above each node asks of a row, as vectors over nodes:
#   variable      NA at the root
#   lower, upper  lower <= x < upper, with NA for an open end
#   margin        see node_table()
#   levels        for a factor, a list of the codes that can reach the node
#   inclusive     whether to show them as lower < x <= upper: see shown_cuts()
#   missing       whether a missing value takes the branch too
#   only_missing  whether nothing else does
branch_conditions <- function(nodes, schema) {
  takes_missing <- nodes$takes_missing %||% logical(length(nodes$parent))
  nodes$cuts <- nodes$written_cuts %||% nodes$cuts
  found <- cpp_branch_conditions(nodes, empty_table(schema), takes_missing)
  c(found[c("variable", "lower", "upper", "levels")], list(
    margin = nodes$margin[found$split],
    inclusive = found$split %in% which(as.logical(nodes$inclusive)),
    missing = takes_missing, only_missing = takes_missing & !found$has_bins
  ))
}

# For each of the rows `at` of the node table, the levels of its `variable` that can reach it, or
# NULL if no split above it has narrowed them.
reachable_levels <- function(nodes, at, variable, schema) {
  levels <- vector("list", length(at))
  open <- which(lengths(schema$levels)[variable] > 0L)
  if (length(open) == 0L) {
    return(levels)
  }
  conditions <- branch_conditions(nodes, schema)
  while (length(open) > 0L) {
    is_found <- (conditions$variable[at[open]] == variable[open]) %in% TRUE
    levels[open[is_found]] <- conditions$levels[at[open[is_found]]]
    at[open] <- nodes$parent[at[open]]
    open <- open[!is_found & at[open] > 0L]
  }
  levels
}

# The numbers to write for cuts: the threshold t itself, where x <= t is meant.
shown_cuts <- function(cuts, inclusive) {
  rows <- which(inclusive & !is.na(cuts))
  replace(cuts, rows, cpp_adjacent(cuts[rows], above = FALSE))
}

plain_signs <- c(below = " < ", from = " >= ", equal = " = ", among = " in ",
                 separator = ", ", open = "{", close = "}")
rpart_signs <- c(below = "< ", from = ">=", equal = "=", among = "=",
                 separator = ",", open = "", close = "")

format_conditions <- function(conditions, schema, digits = 7L,
                              signs = plain_signs) {
  variable <- conditions$variable
  name <- schema$names[variable]
  inclusive <- conditions$inclusive %||% logical(length(variable))
  has_lower <- !is.na(conditions$lower)
  has_upper <- !is.na(conditions$upper)
  cuts <- format_cuts(replace(conditions$upper, has_lower, conditions$lower[has_lower]),
                      conditions$margin, variable, schema, digits, inclusive)
  if (identical(signs, plain_signs)) cuts <- without_exponents(cuts)
  sign <- c(signs[["below"]], " <= ", signs[["from"]], " > ")
  text <- paste0(name, sign[1L + inclusive + 2L * has_lower], cuts)
  if (any(has_lower & has_upper)) {
    rows <- which(has_lower & has_upper)
    # A rule's two cuts come from different splits.
    upper_inclusive <- (conditions[["upper_inclusive"]] %||% inclusive)[rows]
    upper <- format_cuts(conditions$upper[rows],
                         (conditions[["upper_margin"]] %||% conditions$margin)[rows],
                         variable[rows], schema, digits, upper_inclusive)
    if (identical(signs, plain_signs)) upper <- without_exponents(upper)
    text[rows] <- paste0(cuts[rows], c(" <= ", " < ")[1L + inclusive[rows]], name[rows],
                         sign[1L + upper_inclusive], upper)
  }
  rows <- which(schema$types[variable] == "logical" & identical(signs, plain_signs))
  text[rows] <- paste0(name[rows], " = ", !has_upper[rows])
  rows <- which(!has_lower & !has_upper)
  text[rows] <- paste(name[rows], "is not missing")
  rows <- which(lengths(conditions$levels) > 0L)
  if (length(rows) > 0L) {
    codes <- conditions$levels[rows]
    text[rows] <- format_levels(name[rows], level_labels(variable[rows], codes, schema), signs,
                                lengths(codes))
  }
  if (any(conditions$missing)) {
    text[conditions$missing] <- paste(text[conditions$missing], "or missing")
    text[conditions$only_missing] <- paste(name[conditions$only_missing], "is missing")
  }
  text[is.na(variable)] <- NA
  text
}

# A text for each of `names`, with as many of the `labels` as `sizes` says.
format_levels <- function(names, labels, signs, sizes = length(labels)) {
  is_one <- sizes == 1L
  paste0(names, c(paste0(signs[["among"]], signs[["open"]]), signs[["equal"]])[1L + is_one],
         cpp_paste_runs(labels, sizes, signs[["separator"]]), c(signs[["close"]], "")[1L + is_one])
}

# The labels, end to end, of a vector of `codes` for each of `variable`.
level_labels <- function(variable, codes, schema) {
  used <- unique(variable)
  labels <- quote_levels(as.character(unlist(schema$levels[used], use.names = FALSE)))
  before <- first_rows(lengths(schema$levels[used]))[match(variable, used)] - 1L
  labels[rep(before, lengths(codes)) + unlist(codes)]
}

# As quote_labels(), for the levels in a condition. There `age = <=30` would read as two signs.
quote_levels <- function(labels) quote_labels(labels, also = grepl("^[<>=]", labels))

# Quotes the labels that would be lost or misread in a list, and those marked in `also`.
quote_labels <- function(labels, also = FALSE) {
  is_unclear <- also | grepl("^$|^ | $|^\"|[,[:cntrl:]]", labels)
  labels[is_unclear] <- encodeString(labels[is_unclear], quote = "\"")
  labels[is.na(labels)] <- "<NA>"
  labels
}

# Cuts in their variable's own terms, with more than `digits` digits where fewer
# would put a training value on the wrong side.
format_cuts <- function(cuts, margin, variable, schema, digits,
                        inclusive = logical(length(cuts))) {
  if (any(inclusive)) cuts <- shown_cuts(cuts, inclusive)
  text <- cpp_write_cuts(cuts, as.double(margin), inclusive, digits)
  for (j in which(lengths(schema$units) > 0L | schema$types == "date")) {
    rows <- which(variable == j & is.finite(cuts))
    if (length(rows) == 0L) next
    text[rows] <- switch(schema$types[j],
      date = format_instants(cuts[rows] * 86400, margin[rows] * 86400, "UTC",
                             by_day = TRUE, inclusive[rows]),
      datetime = format_instants(cuts[rows], margin[rows], schema$units[[j]],
                                 by_day = FALSE, inclusive[rows]),
      difftime = paste(text[rows], schema$units[[j]])
    )
  }
  text
}

# 123500 is easier to read than 1.235e+05.
without_exponents <- function(text) {
  rows <- which(grepl("e+0", text, fixed = TRUE))
  rows <- rows[!grepl(" ", text[rows], fixed = TRUE)]
  replace(text, rows, sprintf("%.0f", as.double(text[rows])))
}

format_instants <- function(seconds, margin, zone, by_day = FALSE,
                            inclusive = FALSE) {
  show <- function(x, format) format(.POSIXct(x, zone), format)
  text <- show(seconds, "%Y-%m-%d %H:%M:%OS6")
  rounded_up <- function(step, format, text) {
    rounded <- ceiling(seconds / step) * step
    is_safe <- cpp_is_within_margin(rounded, seconds, as.double(margin))
    # Shown as x < cut, a cut may also equal the next training value, which stays on the high side.
    is_safe[which(!inclusive & rounded - seconds <= margin)] <- TRUE
    ifelse(is_safe, show(rounded, format), text)
  }
  text <- rounded_up(1, "%Y-%m-%d %H:%M:%S", text)
  if (by_day) rounded_up(86400, "%Y-%m-%d", text) else text
}
