# From a single tree's node table to a diagram.

# What each node would say as a leaf: its first line is bold. A tree with models
# in its leaves has a method of its own.
leaf_text <- function(fit, nodes, digits) UseMethod("leaf_text")

#' @export
leaf_text.default <- function(fit, nodes, digits) {
  predicted <- node_predictions(nodes, fit$schema)
  if (is.factor(predicted)) {
    quote_labels(as.character(predicted))
  } else if (is.matrix(predicted)) {
    paste0("\n", join_responses(predicted, digits, " = ", "\n"))
  } else {
    format_apart(predicted, digits)
  }
}

# For each row of a matrix of `means`, each response's name, the `verb` and its mean.
join_responses <- function(means, digits, verb, separator) {
  parts <- lapply(colnames(means), function(name) {
    paste0(name, verb, format_apart(means[, name], digits))
  })
  do.call(paste, c(parts, sep = separator))
}

# With `digits` digits, or more if the numbers differ only in later ones.
format_apart <- function(x, digits) {
  spread <- diff(as.double(range(x)))
  if (spread > 0) {
    digits <- min(15, digits + max(0, floor(log10(max(abs(x)) / spread))))
  }
  is_plain <- x == 0 | abs(x) >= 1e-4 & abs(x) < 1e15
  # Trailing zeros, so that 21.0 stands beside 12.2.
  zeros <- if (any(x != round(x))) "#" else ""
  plain <- formatC(x, digits, width = 1L, format = "fg", flag = zeros)
  ifelse(is_plain, sub("[.]$", "", plain),
         sprintf("%.*g", as.integer(digits), x))
}

# `look` has the checked arguments of plot() and text().
tree_diagram <- function(fit, look) {
  nodes <- node_table(fit)
  conditions <- branch_conditions(nodes, fit$schema)
  labels <- if (look$splits) branch_labels(conditions, fit$schema, look) else ""
  nodes$side <- branch_sides(conditions, fit$schema)
  nodes$tag <- format(nodes$id, trim = TRUE, scientific = FALSE)
  diagram <- nodes_diagram(fit, nodes, labels, look)
  if (has_leaf_models(fit)) {
    diagram$brief <- nodes_diagram(fit, nodes, labels, c(look, list(is_brief = TRUE)))
    if (!identical(diagram$brief$nodes, diagram$nodes)) {
      diagram$brief$note <- c(diagram$note, "print() gives the equations.")
    }
  } else if (look$splits && !is.null(nodes$prob)) {
    diagram$brief <- merged_diagram(fit, nodes, labels, look)
  }
  diagram
}

# Where each branch's values start. A cart() tree lists first whichever side has the lower mean, but
# it is drawn with the smaller values on the left, and with missing ones last.
branch_sides <- function(conditions, schema) {
  start <- replace(conditions$lower, is.na(conditions$lower), -Inf)
  is_ordered <- schema$types[conditions$variable] %in% "ordered" & lengths(conditions$levels) > 0L
  start[is_ordered] <- vapply(conditions$levels[is_ordered], min, 0)
  replace(start, conditions$only_missing, Inf)
}

# A smaller diagram, in which the leaves under one split of a factor share a box if they predict the
# same class. It is NULL if no leaves would share one.
merged_diagram <- function(fit, nodes, labels, look) {
  split <- c(NA, primary_splits(nodes)[nodes$parent])
  can_merge <- nodes$n_splits == 0L & nodes$n_cuts[split] %in% 0L &
    tabulate(nodes$parent)[c(NA, nodes$parent[-1L])] > 2L
  key <- ifelse(can_merge, paste(nodes$parent, nodes$value), seq_along(split))
  first <- match(key, key)
  is_kept <- first == seq_along(first)
  if (all(is_kept)) {
    return(NULL)
  }
  # A tiny weight is added, so that merged leaves that have no rows still get probabilities.
  weight <- nodes$weight + 1e-12 * nodes$weight[1L]
  nodes$prob[is_kept, ] <- rowsum(nodes$prob * weight, first) /
    c(rowsum(weight, first))
  nodes$counts[is_kept, ] <- rowsum(nodes$counts, first)
  nodes$n[is_kept] <- rowsum(nodes$n, first)
  nodes$weight[is_kept] <- rowsum(nodes$weight, first)
  nodes$tag[is_kept] <- vapply(split(nodes$tag, first), function(tags) {
    if (length(tags) > 3L) paste0(tags[1L], ", ", tags[2L], ", ...") else toString(tags)
  }, "")
  labels[is_kept] <- lapply(split(labels, first), unlist)
  diagram <- keep_nodes(nodes_diagram(fit, nodes, labels, look), is_kept)
  diagram$note <- "Sibling leaves of one class share a box."
  diagram
}

nodes_diagram <- function(fit, nodes, labels, look) {
  schema <- fit$schema
  shows <- function(part, text) if (part %in% look$show) text else ""
  text <- shows("prediction", leaf_text(fit, nodes, look$digits))
  headline <- sub("\n.*", "", text)
  further <- if (is.null(look[["is_brief"]])) sub("^[^\n]*\n?", "", text) else ""
  is_empty <- nodes$n == 0 | nodes$weight == 0
  sizes <- join_lines(shows("count", replace(count_text(nodes), nodes$n == 0, "no rows")),
                      shows("percent", percent_text(nodes)))
  paint <- paint_nodes(fit, nodes, look)
  leaves <- diagram_nodes(
    nodes$parent, headline, join_lines(further, sizes), labels, shows("number", nodes$tag),
    nodes$side, fill = replace(paint$fill, is_empty, "white"),
    has_chart = !is.null(paint$chart) & !is_empty,
    drop = if (look$uniform) 1 else error_drops(fit, nodes, look$minbranch),
    ink = look$ink %||% "grey10", branch_col = look$branch.col,
    branch_lty = look$branch.lty, branch_lwd = look$branch.lwd
  )
  questions <- leaves
  variable <- schema$names[nodes$variable[primary_splits(nodes)]]
  questions$title[] <- if (look$splits) variable else ""
  questions$detail[] <- join_lines(shows("p_value", p_value_labels(nodes)),
                                   if (look$all) join_lines(headline, leaves$detail) else "")
  questions$is_round <- TRUE
  # A bar of classes is thin enough for every node, but the other charts are tall.
  questions$has_chart <- leaves$has_chart & (look$all || !is.null(nodes$prob))
  if (!look$all) questions$fill <- "white"

  shown <- leaves
  shown[nodes$n_splits > 0L, ] <- questions[nodes$n_splits > 0L, ]
  note <- c(paint$note, if (nrow(shown) == 1L) "The tree has no splits.")
  new_diagram(shown, leaves, paint$chart, paint$key, note)
}

join_lines <- function(first, second) {
  paste0(first, ifelse(nzchar(first) & nzchar(second), "\n", ""), second)
}

most_counted_classes <- 4L

format_counts <- function(x) {
  formatC(ifelse(x < 1, signif(x, 2L), round(x, 1L)), 15L, width = 1L, "fg")
}

count_text <- function(nodes) {
  rows <- paste("n =", format_counts(nodes$n))
  n_classes <- NCOL(nodes$counts)
  if (n_classes <= 1L) {
    rows
  } else if (n_classes <= most_counted_classes) {
    cells <- matrix(format_counts(nodes$counts), ncol = n_classes)
    apply(cells, 1L, paste, collapse = " / ")
  } else {
    own <- nodes$counts[cbind(seq_along(rows), nodes$value)]
    paste(format_counts(own), "of", format_counts(rowSums(nodes$counts)))
  }
}

# Each node's share of the weight of all the rows.
percent_text <- function(nodes) {
  percent <- 100 * nodes$weight / nodes$weight[1L]
  paste0(ifelse(percent > 0 & percent < 0.5, "under 1", round(percent)), "%")
}

# The conditions without their variable, which the box above them names.
branch_labels <- function(conditions, schema, look) {
  schema <- shorten_levels(schema, look$minlength)
  schema$names[] <- "x"
  text <- format_conditions(conditions, schema, max(look$digits, 4L))
  # A range takes a line for each end.
  is_range <- !is.na(conditions$lower) & !is.na(conditions$upper) &
    lengths(conditions$levels) == 0L
  text[is_range] <- sub("^(.*) <(=?) x ", "x >\\2 \\1\n", text[is_range])
  labels <- as.list(c("", sub("^x (= |is )?", "", text[-1L])))
  listed <- which(lengths(conditions$levels) > 1L)
  codes <- conditions$levels[listed]
  labels[listed] <- split(level_labels(conditions$variable[listed], codes, schema),
                          rep(seq_along(codes), lengths(codes)))
  also_missing <- intersect(listed, which(conditions$missing))
  labels[also_missing] <- lapply(labels[also_missing], function(items) {
    c("missing", items)
  })
  labels
}

# How much error each split saves, but at least `least` of the mean.
error_drops <- function(fit, nodes, least) {
  error <- node_risks(fit, nodes)
  if (length(error) <= 1L) {
    return(1)
  }
  saved <- own_share(error, nodes)
  pmax(saved, least * mean(saved[nodes$n_splits > 0L]), 0)
}
