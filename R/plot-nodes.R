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
  spread <- diff(range(x))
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
  labels <- if (look$splits) branch_labels(nodes, fit$schema, look) else ""
  diagram <- nodes_diagram(fit, nodes, labels, look)
  if (look$splits && !is.null(nodes$prob) && !has_leaf_models(fit)) {
    diagram$brief <- merged_diagram(fit, nodes, labels, look)
  }
  diagram
}

# With one box for all the leaves of a split by levels that predict one class.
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
  # The slack lets leaves without rows keep their probabilities.
  weight <- nodes$weight + 1e-12 * nodes$weight[1L]
  nodes$prob[is_kept, ] <- rowsum(nodes$prob * weight, first) /
    c(rowsum(weight, first))
  nodes$counts[is_kept, ] <- rowsum(nodes$counts, first)
  nodes$n[is_kept] <- rowsum(nodes$n, first)
  labels[is_kept] <- lapply(split(labels, first), unlist)
  diagram <- keep_nodes(nodes_diagram(fit, nodes, labels, look), is_kept)
  diagram$note <- "Sibling leaves of one class share a box."
  diagram
}

nodes_diagram <- function(fit, nodes, labels, look) {
  schema <- fit$schema
  text <- leaf_text(fit, nodes, look$digits)
  headline <- sub("\n.*", "", text)
  counts <- if (look$use.n) count_text(nodes) else ""
  paint <- if (is.null(nodes$prob)) {
    paint_numbers(fit, nodes)
  } else {
    paint_classes(nodes, schema$classes)
  }
  leaves <- diagram_nodes(
    nodes$parent, headline, join_lines(sub("^[^\n]*\n?", "", text), counts),
    labels, fill = paint$fill, has_chart = !is.null(paint$chart),
    drop = if (look$uniform) 1 else error_drops(fit, nodes, look$minbranch),
    ink = look$ink %||% "grey10", branch_col = look$branch.col,
    branch_lty = look$branch.lty, branch_lwd = look$branch.lwd
  )
  questions <- leaves
  variable <- schema$names[nodes$variable[primary_splits(nodes)]]
  questions$title[] <- if (look$splits) variable else ""
  questions$detail[] <- join_lines(p_value_labels(nodes),
                                   if (look$all) join_lines(headline, counts) else "")
  questions$is_round <- TRUE
  questions$has_chart <- FALSE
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
  show <- format_counts
  rows <- paste("n =", show(nodes$n))
  n_classes <- NCOL(nodes$counts)
  if (n_classes <= 1L) {
    rows
  } else if (n_classes <= most_counted_classes) {
    cells <- matrix(show(nodes$counts), ncol = n_classes)
    apply(cells, 1L, paste, collapse = " / ")
  } else {
    own <- nodes$counts[cbind(seq_along(rows), nodes$value)]
    paste(show(own), "of", show(rowSums(nodes$counts)))
  }
}

# The conditions without their variable, which the box above them names.
branch_labels <- function(nodes, schema, look) {
  conditions <- branch_conditions(nodes, schema)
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

most_keyed_classes <- 30L

paint_classes <- function(nodes, classes) {
  colours <- class_colours(length(classes))
  list(
    fill = tint(colours[nodes$value], 0.16),
    chart = list(height = 0.8, draw = class_bar(nodes$prob, colours)),
    key = if (length(classes) <= most_keyed_classes) {
      stats::setNames(colours, quote_labels(classes))
    }
  )
}

class_bar <- function(shares, colours) {
  force(shares)
  force(colours)
  function(node, left, bottom, right, top) {
    is_there <- shares[node, ] > 0
    edges <- left + (right - left) * cumsum(c(0, shares[node, is_there]))
    draw_rect(edges[-length(edges)], bottom, edges[-1L], top,
              col = colours[is_there], border = NA)
  }
}

# Histograms need the training response, which only some trees keep.
paint_numbers <- function(fit, nodes) {
  paint <- list(fill = number_tints(nodes$value))
  y <- fit[["training"]]$y %||% fit[["y"]]
  ends <- fit[["training"]]$ends %||% fit[["where"]]
  if (!is.vector(y, "numeric") || length(y) != length(ends) ||
        min(y) == max(y)) {
    return(paint)
  }
  n_bins <- 12L
  n_nodes <- length(nodes$parent)
  bin <- pmin(n_bins, 1L + floor((y - min(y)) / diff(range(y)) * n_bins))
  counts <- matrix(tabulate(ends + n_nodes * (bin - 1L), n_nodes * n_bins),
                   n_nodes)
  counts[] <- apply(counts, 2L, sum_up, nodes$parent)
  limits <- format_apart(range(y), 3L)
  c(paint, list(
    chart = list(height = 1.5, draw = histogram(counts)),
    note = paste0(if (n_nodes == 1L) "Histogram of " else "Histograms of ",
                  wrap_text(term_label(fit$schema$response), Inf), " from ",
                  limits[1L], " to ", limits[2L], ".")
  ))
}

histogram <- function(counts) {
  force(counts)
  function(node, left, bottom, right, top) {
    edges <- seq(left, right, length.out = ncol(counts) + 1L)
    bins <- which(counts[node, ] > 0)
    heights <- (top - bottom) * counts[node, bins] / max(counts[node, ], 1)
    graphics::lines(to_x(c(left, right)), to_y(c(bottom, bottom)), lwd = 0.5,
                    col = "grey35", xpd = TRUE)
    if (length(bins) > 0L) {
      draw_rect(edges[bins], bottom, edges[bins + 1L], bottom + heights,
                col = "#004C77", border = NA)
    }
  }
}
