#' @rdname print.coppice_cart
#' @export
summary.coppice_cart <- function(object, cp = 0, digits = getOption("digits"),
                                 file = NULL, ...) {
  check_dots_empty(...)
  digits <- check_count(digits, 1, 22)
  nodes <- describe_cart_nodes(object, check_number(cp), digits)
  shares <- round(100 * proportions(as.double(object$variable.importance)))
  names(shares) <- names(object$variable.importance)
  writeLines(c(
    "Call:", deparse(object$call, 70L),
    paste0("  ", describe_cart_rows(object)), "",
    utils::capture.output(print(object$cptable, digits = digits)),
    if (any(shares > 0)) {
      c("", "Variable importance",
        utils::capture.output(print(shares[shares > 0])))
    },
    nodes, ""
  ), file %||% stdout())
  invisible(object)
}

# The lines about the nodes, in the order of their numbers.
describe_cart_nodes <- function(fit, cp, digits) {
  nodes <- node_table(fit)
  frame <- fit$frame
  is_split <- nodes$n_splits > 0L & frame$complexity > cp
  headings <- paste0(
    "\nNode number ", nodes$id, ": ", format_whole(nodes$n), " observations",
    ifelse(is_split, sprintf(",    complexity param=%.*g", digits,
                             frame$complexity), ""),
    "\n", describe_node_fit(fit, nodes, digits), " ",
    ifelse(is_split, describe_children(nodes), "")
  )
  split_nodes <- split_roles(fit)$node
  lines <- c(headings, describe_splits(fit, digits))
  node <- c(seq_along(headings), split_nodes)
  is_shown <- c(TRUE, is_split[nodes$parent], is_split[split_nodes])
  lines[is_shown][order(nodes$id[node[is_shown]])]
}

describe_node_fit <- function(fit, nodes, digits) {
  frame <- fit$frame
  show <- function(x) sprintf("%.*g", digits, x)
  if (fit$method == "user") {
    return(ask_user_text(fit, "summary", frame$dev, frame$wt, attr(fit, "ylevels"), digits) %||%
             paste0("  yval=", show(frame$yval), ", deviance=", show(frame$dev)))
  }
  if (fit$method %in% squared_error_methods) {
    means <- paste_rows(show(nodes[["means"]] %||% nodes$value), length(nodes$id))
    return(paste0("  mean=", means, ", MSE=", show(frame$dev / frame$wt)))
  }
  if (fit$method != "class") {
    return(paste0("  events=", show(frame$yval2[, 2L]), ",  estimated rate=",
                  show(frame$yval), " , mean deviance=",
                  show(frame$dev / frame$wt)))
  }
  share <- frame$yval2[, ncol(frame$yval2)]
  n_nodes <- length(share)
  counts <- sprintf(if (are_whole(nodes$counts)) "%5.16g" else "%5.7g", nodes$counts)
  paste0(
    "  predicted class=", format(quote_labels(fit$schema$classes)[frame$yval]),
    "  expected loss=", show(frame$dev / (share * frame$wt[1L])),
    "  P(node) =", show(share),
    "\n    class counts: ", paste_rows(counts, n_nodes),
    "\n   probabilities: ", paste_rows(sprintf("%5.3f", nodes$prob), n_nodes)
  )
}

describe_children <- function(nodes) {
  child <- function(branch) {
    match(seq_along(nodes$id), nodes$parent * (nodes$branch == branch))
  }
  left <- child(1L)
  right <- child(2L)
  n_stopped <- nodes$n - nodes$n[left] - nodes$n[right]
  paste0("\n  left son=", nodes$id[left], " (", format_whole(nodes$n[left]), " obs)",
         " right son=", nodes$id[right], " (", format_whole(nodes$n[right]), " obs)",
         ifelse(n_stopped > 0L, paste0(", ", format_whole(n_stopped), " stop here"), ""))
}

# A line for each row of `splits`.
describe_splits <- function(fit, digits) {
  splits <- fit[["splits"]]
  if (NROW(splits) == 0L) {
    return(character())
  }
  roles <- split_roles(fit)
  heading <- ifelse(roles$is_primary, "  Primary splits:\n", "")
  heading[diff(c(FALSE, roles$is_surrogate)) > 0] <- "  Surrogate splits:\n"
  scores <- ifelse(
    roles$is_surrogate,
    sprintf("agree=%.3f, adj=%.3f, (%.0f split)", splits[, "improve"],
            splits[, "adj"], splits[, "count"]),
    sprintf("improve=%.*g, (%.0f missing)", digits, splits[, "improve"],
            fit$frame$n[roles$node] - splits[, "count"])
  )
  paste0(heading, "      ", align(rownames(splits)), " ",
         align(describe_directions(fit, digits)), " ", scores)
}

# Pads text to one width, but lets a few very long pieces stick out.
align <- function(text, widest = 30L) {
  width <- nchar(text, "width")
  paste0(text, strrep(" ", pmax(0L, max(0L, width[width <= widest]) - width)))
}

describe_directions <- function(fit, digits) {
  splits <- cart_nodes(fit, competitors = TRUE, surrogates = TRUE)
  by_cut <- splits$n_cuts > 0L
  n_bins <- bin_counts(splits, fit$schema)
  cuts <- format_cuts(splits$cuts, splits$margin[by_cut],
                      splits$variable[by_cut], fit$schema, digits)
  low_side <- c("left, ", "right,")[splits$branches[first_rows(n_bins)[by_cut]]]
  sides <- paste(c("-", "L", "R")[splits$branches + 1L], collapse = "")
  text <- paste0("splits as  ",
                 substring(sides, first_rows(n_bins), cumsum(n_bins)), ",")
  text[by_cut] <- paste("<", align(cuts), "to the", low_side)
  text
}
