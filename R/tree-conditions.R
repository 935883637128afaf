# What the primary split above each node asks of a row, as vectors over nodes:
#   variable      NA at the root
#   lower, upper  lower <= x < upper, with NA for an open end
#   margin        see node_table()
#   levels        for a factor, a list of the codes that can reach the node
branch_conditions <- function(nodes, schema) {
  split <- c(NA, primary_splits(nodes)[nodes$parent])
  n_bins <- bin_counts(nodes, schema)
  # Every bin of the parent's split is paired with every child, and the pairs
  # in which the bin leads to the child are kept.
  child <- rep(seq_along(split)[-1L], n_bins[split[-1L]])
  bin <- sequence(n_bins[split[-1L]])
  leads <- nodes$branches[first_rows(n_bins)[split[child]] + bin - 1L] ==
    nodes$branch[child]
  child <- child[leads]
  bin <- bin[leads]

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
    levels = vector("list", length(split))
  )
  by_levels <- n_cuts[child] == 0L
  conditions$levels[unique(child[by_levels])] <-
    split(bin[by_levels], child[by_levels])
  keep_reachable_levels(conditions, nodes$parent)
}

# An ordered split gives a side to every level, even those turned away above.
keep_reachable_levels <- function(conditions, parent) {
  variable <- conditions$variable
  for (node in which(lengths(conditions$levels) > 1L)) {
    above <- parent[node]
    while (above > 1L && variable[above] != variable[node]) {
      above <- parent[above]
    }
    if (above > 1L) {
      own <- conditions$levels[[node]]
      conditions$levels[[node]] <- own[own %in% conditions$levels[[above]]]
    }
  }
  conditions
}

plain_signs <- c(below = " < ", from = " >= ", equal = " = ", among = " in ",
                 separator = ", ", open = "{", close = "}")
rpart_signs <- c(below = "< ", from = ">=", equal = "=", among = "=",
                 separator = ",", open = "", close = "")

format_conditions <- function(conditions, schema, digits = 7L,
                              signs = plain_signs) {
  variable <- conditions$variable
  name <- schema$names[variable]
  show <- function(cuts) {
    format_cuts(cuts, conditions$margin, variable, schema, digits)
  }
  lower <- show(conditions$lower)
  upper <- show(conditions$upper)
  text <- ifelse(is.na(lower), paste0(name, signs[["below"]], upper),
                 paste0(name, signs[["from"]], lower))
  is_range <- !is.na(lower) & !is.na(upper)
  text[is_range] <- paste0(lower, " <= ", name, " < ", upper)[is_range]

  is_logical <- schema$types[variable] %in% "logical" &
    identical(signs, plain_signs)
  text[is_logical] <- paste0(name, " = ", is.na(upper))[is_logical]

  for (j in unique(variable[lengths(conditions$levels) > 0L])) {
    labels <- quote_labels(schema$levels[[j]])
    rows <- which(variable == j & lengths(conditions$levels) > 0L)
    text[rows] <- vapply(conditions$levels[rows], function(codes) {
      format_levels(schema$names[j], labels[codes], signs)
    }, "")
  }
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
format_cuts <- function(cuts, margin, variable, schema, digits) {
  text <- rep(NA_character_, length(cuts))
  pending <- which(!is.na(cuts))
  for (shown in seq(min(digits, 17L), 17L)) {
    text[pending] <- sprintf("%.*g", shown, cuts[pending])
    is_close <- is_within(as.double(text[pending]), cuts[pending],
                          margin[pending])
    pending <- pending[!is_close]
  }
  is_timed <- schema$types[variable] %in% c("date", "datetime", "difftime")
  for (j in unique(variable[is_timed])) {
    rows <- which(variable == j & is.finite(cuts))
    text[rows] <- switch(schema$types[j],
      date = format_instants(cuts[rows] * 86400, margin[rows] * 86400, "UTC",
                             by_day = TRUE),
      datetime = format_instants(cuts[rows], margin[rows], schema$units[[j]]),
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

format_instants <- function(seconds, margin, zone, by_day = FALSE) {
  show <- function(x, format) format(.POSIXct(x, zone), format)
  text <- show(seconds, "%Y-%m-%d %H:%M:%OS6")
  rounded_up <- function(step, format, text) {
    rounded <- ceiling(seconds / step) * step
    ifelse(is_within(rounded, seconds, margin, may_reach_above = TRUE),
           show(rounded, format), text)
  }
  text <- rounded_up(1, "%Y-%m-%d %H:%M:%S", text)
  if (by_day) rounded_up(86400, "%Y-%m-%d", text) else text
}
