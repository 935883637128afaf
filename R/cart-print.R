#' Print a `cart()` tree
#'
#' `print()` lists the nodes, and `printcp()` the sequence of pruned subtrees.
#' `summary()` adds the importance of the variables, and each node's competing
#' and surrogate splits.
#'
#' `print()` says if `maxdepth` stopped the tree's growth. For a tree with no
#' split it says why, and gives settings that were found to split these data. A
#' split that needs looser settings may be only noise, so judge it by
#' cross-validation.
#'
#' @section The cp table:
#' Each row is the best subtree from its `CP` up to that of the row above.
#' `nsplit` counts its splits. `rel error` is its risk on the training rows,
#' `xerror` its cross-validated risk and `xstd` the standard error of that, all
#' as shares of the root's risk.
#'
#' @param x,object A tree from [cart()]. `printcp()` takes rpart's trees too.
#' @param minlength How to show factor levels: 0 in full, 1 as letters, and more
#'   abbreviated to that length.
#' @param spaces The indentation of each level.
#' @param cp Leave out the splits whose complexity is at most this.
#' @param digits Significant digits. A cut gets more if it needs them.
#' @param nsmall The least number of decimals of a probability.
#' @param file A file to write the summary to, in place of the console.
#' @param ... Ignored by `print()`, and must be empty for `summary()`.
#' @return The tree or, for `printcp()`, its cp table, invisibly.
#' @examples
#' set.seed(1)
#' fit <- cart(Species ~ ., iris)
#' fit
#' printcp(fit)
#' summary(fit, cp = 0.45)
#' @export
print.coppice_cart <- function(x, minlength = 0L, spaces = 2L, cp = NULL,
                               digits = getOption("digits"),
                               nsmall = min(20, digits), ...) {
  digits <- check_count(digits, 1, 22)
  fit <- if (is.null(cp)) x else prune.coppice_cart(x, cp)
  nodes <- node_table(fit)
  conditions <- format_conditions(
    branch_conditions(nodes, fit$schema),
    shorten_levels(fit$schema, check_count(minlength)), digits, rpart_signs
  )
  indent <- strrep(" ", check_count(spaces, max = 20) *
                     pmin(nodes$depth, deepest_indent))
  is_class <- fit$method == "class"
  writeLines(c(
    describe_cart_rows(fit), "",
    paste0("node), split, n, ",
           switch(fit$method, class = "loss, yval, (yprob)", "deviance, yval",
                  mrt = paste0("deviance, (", paste(fit$schema$responses, collapse = " "), ")"))),
    "      * denotes terminal node", "",
    paste0(indent, sprintf("%*d", nchar(max(nodes$id)), nodes$id), ") ",
           c("root", conditions[-1L]), " ", format_whole(nodes$n), " ",
           format_risks(fit$frame$dev, is_class, digits), " ",
           ask_user_text(fit, "print", attr(fit, "ylevels"), digits, nsmall) %||%
             format_node_values(nodes, fit$schema, digits, nsmall),
           c("  ", " *")[1L + (nodes$n_splits == 0L)]),
    explain_stops(fit, nodes)
  ))
  invisible(x)
}

# Deeper nodes are indented no further, or the output would grow with the square of the depth.
deepest_indent <- 100L

format_numbers <- function(x, digits) format(signif(x, digits), digits = digits)

# Numbers of misclassified rows are shown in full, however large counts have made them.
format_risks <- function(risks, is_class, digits) {
  is_large <- is_class && max(risks) >= 1e7 && max(risks) <= most_cases && are_whole(risks)
  if (is_large) format(risks, scientific = FALSE) else format_numbers(risks, digits)
}

level_letters <- c(letters, LETTERS)

shorten_levels <- function(schema, minlength, ...) {
  shorten <- function(levels) {
    if (minlength == 1L && length(levels) <= length(level_letters)) {
      level_letters[seq_along(levels)]
    } else {
      abbreviate(levels, minlength, named = FALSE, ...)
    }
  }
  if (minlength > 0L) schema$levels <- lapply(schema$levels, shorten)
  schema
}

format_node_values <- function(nodes, schema, digits, nsmall) {
  if (!is.null(nodes[["means"]])) {
    means <- apply(nodes$means, 2L, format_numbers, digits)
    return(paste0("(", paste_rows(means, length(nodes$id)), ")"))
  }
  if (is.null(nodes$prob)) {
    return(format_numbers(nodes$value, digits))
  }
  shares <- if (ncol(nodes$prob) < 5L) {
    format(nodes$prob, digits = digits, nsmall = check_count(nsmall, max = 20))
  } else {
    sprintf("%.2g", nodes$prob)
  }
  paste0(quote_labels(schema$classes)[nodes$value], " (",
         paste_rows(shares, nrow(nodes$prob)), ")")
}

paste_rows <- function(cells, n_rows) {
  cpp_paste_runs(t(matrix(cells, n_rows)), rep(length(cells) %/% n_rows, n_rows), " ")
}

describe_cart_rows <- function(fit) {
  if (length(fit$na.action) == 0L) {
    return(paste("n=", format_whole(fit$frame$n[1L]), ""))
  }
  paste0("n=", format_whole(fit$frame$n[1L]), " (", stats::naprint(fit$na.action), ")")
}

cart_titles <- c(anova = "Regression tree:", class = "Classification tree:",
                 poisson = "Rates regression tree:",
                 exp = "Survival regression tree:", mrt = "Multivariate regression tree:")

#' @rdname print.coppice_cart
#' @export
printcp <- function(x, digits = getOption("digits") - 2L) {
  check_has_cptable(x)
  digits <- check_count(digits, 1, 22)
  root <- lapply(unclass(x$frame)[c("dev", "n")], `[`, 1L)
  writeLines(c("", cart_titles[names(cart_titles) == x$method], deparse(x$call, 70L), "",
               "Variables actually used in tree construction:"))
  used <- without(unique(as.character(x$frame$var)), leaf_marker)
  print.default(used[order(used)], quote = FALSE)
  writeLines(c(
    "",
    paste0("Root node error: ", format(root$dev, digits = digits), "/", format_whole(root$n),
           " = ", format(root$dev / root$n, digits = digits)),
    "", describe_cart_rows(x), ""
  ))
  print.default(x$cptable, digits = digits)
  invisible(x$cptable)
}

check_has_cptable <- function(x) {
  if (!inherits(x, c("coppice_cart", "rpart")) || !is.matrix(x$cptable)) {
    abort_argument("x", "must be a tree from `cart()` or `rpart()`.")
  }
}
