# Prints growth_steps().

impurity_names <- c(gain = "entropy", gain_ratio = "entropy", gini = "Gini",
                    accuracy = "error", chisq = "chi-square",
                    variance = "variance", deviance = "deviance")

#' @rdname growth_steps
#' @export
print.coppice_steps <- function(x, long = FALSE, depth = Inf, max_rows = 20,
                                digits = 3, ...) {
  check_dots_empty(...)
  style <- list(long = check_flag(long), max_rows = check_count(max_rows),
                digits = check_count(digits, max = 15))
  nodes <- x$nodes
  shown <- order(nodes$depth)[sort(nodes$depth) <= check_count(depth)]
  by_node <- function(node) split(seq_along(node), factor(node, nodes$node))
  parts <- list(
    candidates = by_node(x$candidates$node), rows = by_node(x$rows$node),
    children = by_node(nodes$parent),
    branches = split(seq_len(nrow(x$branches)), x$branches$candidate)
  )
  starts_level <- !duplicated(nodes$depth[shown])
  writeLines(c(
    paste0(x$title, ": splits are compared by ", x$decider, " (",
           if (x$decider == "p_value") "adjusted" else
             impurity_names[[x$criterion]], ")"),
    if (x$is_partial) "Only the rows that the tree was grown on are counted."
  ))
  for (i in seq_along(shown)) {
    writeLines(c(
      if (starts_level[i]) c("", paste("== Depth", nodes$depth[shown[i]], "==")),
      "", trace_node(x, shown[i], parts, style)
    ))
  }
  invisible(x)
}

trace_node <- function(steps, at, parts, style) {
  nodes <- steps$nodes
  candidates <- parts$candidates[[at]]
  body <- c(
    if (style$long) trace_rows(steps, parts$rows[[at]], style$max_rows),
    if (style$long) {
      unlist(lapply(candidates, trace_sums, steps, parts$branches, style$digits))
    },
    trace_candidates(steps, candidates, style$digits),
    trace_no_gain(steps, candidates),
    trace_outcome(nodes, at, parts$children[[at]])
  )
  c(paste0("Node ", nodes$node[at], " (",
           if (at == 1L) "root" else nodes$condition[at], "): ",
           describe_counts(nodes$weight[at], nodes$counts[at, ],
                           colnames(nodes$counts))),
    paste0(ifelse(nzchar(body), "  ", ""), body))
}

# id3() splits a mixed node even if nothing is gained by it.
trace_no_gain <- function(steps, rows) {
  candidates <- steps$candidates
  if (isTRUE(steps$splits_without_gain) && any(candidates$chosen[rows]) &&
        all(candidates$gain[rows] < 1e-10)) {
    c("No split gains anything alone, but one may make room for a split below it.",
      "The node is mixed, so the first variable that can divide it is taken.")
  }
}

describe_counts <- function(weight, counts, classes) {
  paste0(format_weights(weight), if (weight == 1) " row" else " rows",
         if (!is.null(classes)) {
           paste0(", ", quote_labels(classes), " ", format_weights(counts),
                  collapse = "")
         })
}

trace_outcome <- function(nodes, at, children) {
  stop <- nodes$stop[at]
  predictions <- function(rows) {
    value <- nodes$prediction[rows]
    if (is.factor(value)) quote_labels(as.character(value)) else
      vapply(value, format, "")
  }
  if (nodes$is_leaf[at]) {
    return(paste0("Leaf ", predictions(at), ": ", stop_phrases[[stop]], "."))
  }
  c(paste0("Split on ", nodes$variable[at],
           if (!is.na(stop)) paste0(" (", stop_phrases[[stop]], ")"), ":"),
    paste0("  ", nodes$condition[children], " -> node ", nodes$node[children],
           ifelse(nodes$is_leaf[children],
                  paste0(", ", predictions(children)), "")))
}

trace_candidates <- function(steps, rows, digits) {
  if (length(rows) == 0L) {
    return(NULL)
  }
  candidates <- steps$candidates[rows, ]
  scores <- c("impurity", "gain", if (any(candidates$penalty > 0)) "penalty",
              if (steps$decider == "gain_ratio") "split_info", steps$decider)
  scores <- Filter(function(x) !all(is.na(x)), candidates[unique(scores)])
  columns <- Map(function(name, x) {
    text <- if (name == "p_value") sprintf("%.*g", digits, x) else
      format_score(x, digits)
    format(c(name, text), justify = "right")
  }, names(scores), scores)
  mark <- ifelse(candidates$chosen, "*", ifelse(candidates$eligible, " ", "-"))
  split <- candidates$split
  is_long <- nchar(split) > 36L
  split[is_long] <- paste0(substr(split[is_long], 1L, 33L), "...")
  c(do.call(paste, c(list(c(" ", mark), format(c("", candidates$variable))),
                     unname(columns), list(c(" split", paste0(" ", split))))),
    if (any(mark == "-")) "(- was not eligible)")
}

# Small variances need significant digits, where entropies need decimal places.
format_score <- function(x, digits) {
  is_small <- !is.na(x) & x != 0 & abs(x) < 10^-digits
  ifelse(is_small, sprintf("%.2g", x), sprintf("%.*f", digits, x))
}

trace_rows <- function(steps, rows, max_rows) {
  listed <- steps$rows[utils::head(rows, max_rows), ]
  if (nrow(listed) == 0L) {
    return(NULL)
  }
  table <- steps$data[match(listed$row, steps$data_rows), , drop = FALSE]
  if (any(listed$weight != 1)) table[["(weight)"]] <- round(listed$weight, 3L)
  n_more <- length(rows) - nrow(listed)
  c(utils::capture.output(print(table)),
    if (n_more > 0L) paste("... and", count_of(n_more, "more row")), "")
}

# One candidate's arithmetic, as it would be done by hand.
trace_sums <- function(row, steps, branches_of, digits) {
  criterion <- steps$criterion
  if (criterion == "deviance") {
    return(NULL)
  }
  candidate <- steps$candidates[row, ]
  branches <- steps$branches[branches_of[[as.character(row)]], ]
  branches <- branches[branches$weight > 0, ]
  total <- if (!is.null(branches$counts)) colSums(branches$counts)
  show <- function(x) format_score(x, digits)
  equation <- function(counts, weight, impurity) {
    sums <- if (is.null(total)) {
      paste0("sum of squares / weight = ", show(impurity * weight), "/",
             format_weights(weight))
    } else {
      impurity_sums(counts, criterion, total)
    }
    paste(impurity_names[[criterion]], "=", sums, "=", show(impurity))
  }
  each <- unlist(lapply(seq_len(nrow(branches)), function(i) {
    counts <- branches$counts[i, ]
    c(paste0(branches$condition[i], ": ",
             describe_counts(branches$weight[i], counts, names(total)),
             if (is.null(total)) paste(", mean", show(branches$mean[i]))),
      paste(" ", equation(counts, branches$weight[i], branches$impurity[i])))
  }))
  lines <- if (criterion == "chisq") {
    c(each, paste("gain =", paste(show(branches$impurity), collapse = " + "),
                  "=", show(candidate$gain)))
  } else {
    c(paste("before:", equation(total, sum(branches$weight), candidate$before)),
      each, gain_sums(candidate, branches, show))
  }
  decision <- switch(steps$decider,
    gain_ratio = ratio_sums(candidate, branches$weight, show),
    p_value = test_sums(candidate, branches$weight, total, show, isTRUE(steps$is_weighted))
  )
  c(candidate$variable, paste0("  ", c(lines, decision)), "")
}

fractions <- function(parts, whole = sum(parts)) {
  paste0(format_weights(parts), "/", format_weights(whole))
}

impurity_sums <- function(counts, criterion, total = NULL) {
  shares <- fractions(counts[counts > 0])
  switch(criterion_measures[[criterion]],
    entropy = paste0("- ", shares, " log2(", shares, ")", collapse = " "),
    gini = paste0("1", paste0(" - (", shares, ")^2", collapse = "")),
    misclassification = paste("1 -", fractions(max(counts), sum(counts))),
    chi_square = {
      expected <- format_weights(total * sum(counts) / sum(total))
      terms <- paste0("(", format_weights(counts), " - ", expected, ")^2/",
                      expected)
      paste(terms[total > 0], collapse = " + ")
    }
  )
}

gain_sums <- function(candidate, branches, show) {
  known <- sum(branches$weight)
  fall <- paste(show(candidate$before), "-", show(candidate$impurity))
  if (candidate$known < 1) {
    fall <- paste0(fractions(known, known / candidate$known), " * (", fall, ")")
  }
  c(paste("after =", paste(fractions(branches$weight), "*",
                           show(branches$impurity), collapse = " + "),
          "=", show(candidate$impurity)),
    paste("gain =", fall, "=", show(candidate$gain)))
}

# Rows that were not scored count as one more branch.
ratio_sums <- function(candidate, weights, show) {
  unknown <- sum(weights) * (1 / candidate$known - 1)
  gain <- show(candidate$gain)
  if (candidate$penalty > 0) {
    gain <- paste0("(", gain, " - ", show(candidate$penalty), ")")
  }
  c(paste("split_info =", impurity_sums(c(weights, unknown), "gain"), "=",
          show(candidate$split_info)),
    paste("gain_ratio =", gain, "/", show(candidate$split_info), "=",
          show(candidate$gain_ratio)))
}

# CHAID's test. `total` has the weight of each class, and is NULL for numbers.
test_sums <- function(candidate, weights, total, show, is_weighted) {
  between <- length(weights) - 1L
  within <- sum(weights) - length(weights)
  test <- if (is_weighted) {
    "with each branch scaled to its effective size"
  } else if (is.null(total)) {
    f <- (candidate$gain / between) / (candidate$impurity / within)
    paste0("F = (", show(candidate$gain), "/", between, ") / (",
           show(candidate$impurity), "/", format_weights(within), ") = ",
           show(f))
  } else {
    paste("chi-square =", show(candidate$gain), "with df =",
          between * (sum(total > 0) - 1L))
  }
  c(sprintf("%s, p = %.3g", test, candidate$p_unadjusted),
    sprintf("p_value = min(1, %.15g * %.3g) = %.3g", candidate$groupings,
            candidate$p_unadjusted, candidate$p_value))
}
