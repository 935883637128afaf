# What the primary split above each node asks of a row, as vectors over nodes:
#   variable      NA at the root
#   lower, upper  lower <= x < upper, with NA for an open end
#   margin        see node_table()
#   levels        for a factor, a list of the codes that can reach the node
#   inclusive     whether to show them as lower < x <= upper: see shown_cuts()
#   missing       whether a missing value takes the branch too
#   only_missing  whether nothing else does
branch_conditions <- function(nodes, schema) {
  primary <- primary_splits(nodes)
  split <- c(NA, primary[nodes$parent])
  n_bins <- bin_counts(nodes, schema)
  # Each bin of each primary split, with the child that it leads to.
  inner <- which(!is.na(primary))
  parent <- rep(inner, n_bins[primary[inner]])
  bin <- sequence(n_bins[primary[inner]])
  branch <- nodes$branches[first_rows(n_bins)[primary[parent]] + bin - 1L]
  child <- child_rows(nodes, parent[branch > 0L], branch[branch > 0L])
  bin <- bin[branch > 0L]
  takes_missing <- nodes$takes_missing %||% logical(length(split))

  n_cuts <- nodes$n_cuts[split]
  cut_after <- function(bins) {
    is_inside <- bins >= 1L & bins <= n_cuts
    nodes$cuts[ifelse(is_inside, first_rows(nodes$n_cuts)[split] + bins - 1L,
                      NA_integer_)]
  }
  conditions <- list(
    variable = nodes$variable[split],
    lower = cut_after(bin[match(seq_along(split), child)] - 1L),
    upper = cut_after(rev(bin)[match(seq_along(split), rev(child))]),
    margin = nodes$margin[split],
    levels = vector("list", length(split)),
    inclusive = split %in% which(as.logical(nodes$inclusive)),
    missing = takes_missing,
    only_missing = takes_missing & tabulate(child, length(split)) == 0L
  )
  by_levels <- n_cuts[child] == 0L
  if (!any(by_levels)) {
    return(conditions)
  }
  conditions$levels[sort(unique(child[by_levels]))] <-
    split(bin[by_levels], child[by_levels])
  keep_reachable_levels(conditions, nodes$parent)
}

# An ordered split gives a side to every level, even those turned away above.
keep_reachable_levels <- function(conditions, parent) {
  variable <- conditions$variable
  for (node in which(lengths(conditions$levels) > 1L)) {
    above <- parent[node]
    while (above > 1L && !variable[above] %in% variable[node]) {
      above <- parent[above]
    }
    if (above > 1L && !conditions$missing[above]) {
      own <- conditions$levels[[node]]
      conditions$levels[[node]] <- own[own %in% conditions$levels[[above]]]
    }
  }
  conditions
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
  cuts <- format_cuts(c(conditions$lower, conditions$upper), rep(conditions$margin, 2L),
                      rep(variable, 2L), schema, digits, rep(inclusive, 2L))
  lower <- cuts[seq_along(variable)]
  upper <- cuts[-seq_along(variable)]
  below <- c(signs[["below"]], " <= ")[1L + inclusive]
  from <- c(signs[["from"]], " > ")[1L + inclusive]
  has_lower <- !is.na(lower)
  text <- paste0(name, replace(below, has_lower, from[has_lower]),
                 replace(upper, has_lower, lower[has_lower]))
  rows <- which(has_lower & !is.na(upper))
  text[rows] <- paste0(lower[rows], c(" <= ", " < ")[1L + inclusive[rows]], name[rows],
                       below[rows], upper[rows])

  rows <- which(schema$types[variable] == "logical" & identical(signs, plain_signs))
  text[rows] <- paste0(name[rows], " = ", is.na(upper[rows]))
  rows <- which(!has_lower & is.na(upper))
  text[rows] <- paste(name[rows], "is not missing")

  for (j in unique(variable[lengths(conditions$levels) > 0L])) {
    labels <- quote_labels(schema$levels[[j]])
    rows <- which(variable == j & lengths(conditions$levels) > 0L)
    text[rows] <- vapply(conditions$levels[rows], function(codes) {
      format_levels(schema$names[j], labels[codes], signs)
    }, "")
  }
  text[conditions$missing] <- paste(text[conditions$missing], "or missing")
  text[conditions$only_missing] <- paste(name[conditions$only_missing],
                                         "is missing")
  text[is.na(variable)] <- NA
  text
}

format_levels <- function(name, labels, signs) {
  if (length(labels) == 1L) {
    return(paste0(name, signs[["equal"]], labels))
  }
  paste0(name, signs[["among"]], signs[["open"]],
         paste(labels, collapse = signs[["separator"]]), signs[["close"]])
}

# Quotes the labels that would be lost or misread in a list.
quote_labels <- function(labels) {
  is_unclear <- grepl("^$|^ | $|^\"|[,[:cntrl:]]", labels)
  labels[is_unclear] <- encodeString(labels[is_unclear], quote = "\"")
  labels[is.na(labels)] <- "<NA>"
  labels
}

# Cuts in their variable's own terms, with more than `digits` digits where fewer
# would put a training value on the wrong side.
format_cuts <- function(cuts, margin, variable, schema, digits,
                        inclusive = logical(length(cuts))) {
  cuts <- shown_cuts(cuts, inclusive)
  text <- rep(NA_character_, length(cuts))
  pending <- which(!is.na(cuts))
  for (shown in seq(min(digits, 17L), 17L)) {
    text[pending] <- sprintf("%.*g", shown, cuts[pending])
    # A threshold may be a training value, so it is only ever rounded up.
    low <- pending[inclusive[pending]]
    low <- low[as.double(text[low]) < cuts[low]]
    step <- 10^(floor(log10(abs(cuts[low]))) + 1 - shown)
    text[low] <- sprintf("%.*g", shown, as.double(text[low]) + step)
    value <- as.double(text[pending])
    is_close <- is_within(value, cuts[pending], margin[pending]) &
      (!inclusive[pending] | value >= cuts[pending])
    pending <- pending[!is_close]
    if (length(pending) == 0L) break
  }
  is_timed <- schema$types[variable] %in% c("date", "datetime", "difftime")
  for (j in unique(variable[is_timed])) {
    rows <- which(variable == j & is.finite(cuts))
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

# A shown cut may equal the least value above the true one, but not the greatest
# below it. The slack allows for the rounding of the margin itself.
is_within <- function(shown, cut, margin, may_reach_above = FALSE) {
  shown == cut | abs(shown - cut) < margin * (1 - 1e-6) |
    may_reach_above & shown > cut & shown - cut <= margin
}

format_instants <- function(seconds, margin, zone, by_day = FALSE,
                            inclusive = FALSE) {
  show <- function(x, format) format(.POSIXct(x, zone), format)
  text <- show(seconds, "%Y-%m-%d %H:%M:%OS6")
  rounded_up <- function(step, format, text) {
    rounded <- ceiling(seconds / step) * step
    ifelse(is_within(rounded, seconds, margin, may_reach_above = !inclusive),
           show(rounded, format), text)
  }
  text <- rounded_up(1, "%Y-%m-%d %H:%M:%S", text)
  if (by_day) rounded_up(86400, "%Y-%m-%d", text) else text
}
