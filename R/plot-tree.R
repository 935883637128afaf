#' Draw a tree
#'
#' `plot()` draws the whole picture: a question in each inner node, the answers
#' on its branches, and in each leaf the prediction, the training rows and their
#' classes or histogram. The type is as large as will fit. A tree that would
#' need type under 6 points is cut at a depth, and deeper where there is room,
#' with a note of what is hidden.
#'
#' Before it is cut, a multiway tree gives one box to sibling leaves of one
#' class.
#'
#' A leaf gives the count of each class in the order of the key or, with more
#' than four classes, that of its own class. Its bar shows the probabilities
#' that `predict()` gives. Histograms share their bins, count rows without their
#' weights, and need a tree that keeps its response, as [cart()] does by
#' default.
#'
#' For labels outside Latin-1, use `cairo_pdf()` in place of `pdf()`.
#'
#' @section Scripts written for rpart:
#' `text()` is never needed, but may follow `plot()`. If its arguments change
#' the picture, it paints over the figure and draws it again; otherwise it does
#' nothing. Of its further arguments it uses `cex` and `col`. Those that only
#' place rpart's labels, such as `fancy`, `xpd` and `nspace`, have no effect.
#'
#' @param x A single tree, such as one from [cart()].
#' @param uniform If `FALSE`, the branches below a split are longer the more
#'   error it saves.
#' @param branch The shape of branches, from 0 for a V to 1 for square
#'   shoulders.
#' @param compress Whether a subtree may reach in under its neighbour.
#' @param margin Extra space around the tree.
#' @param minbranch With `uniform = FALSE`, the least extra length of a branch,
#'   as a share of the mean.
#' @param branch.col,branch.lty,branch.lwd The colour, type and width of
#'   branches.
#' @param maxdepth The depth to draw down to, however small the type must be.
#'   `Inf` draws every node.
#' @param all Whether inner nodes show their prediction and rows too.
#' @param use.n Whether to show counts of rows.
#' @param digits Significant digits. Numbers get more if they need them.
#' @param cex The largest size of type, relative to `par("cex")`.
#' @param main,sub Titles.
#' @param splits Whether to label the splits.
#' @param minlength,pretty How to show factor levels: `minlength` is 0 for in
#'   full, 1 for letters, and more to abbreviate. `pretty = TRUE` means 4.
#' @param nspace,label,FUN,fancy,fwidth,fheight,bg Accepted for rpart's sake.
#' @param ... Graphical parameters, for the titles.
#' @return Invisibly, a list of the `x` and `y` of the nodes that were drawn, in
#'   the order of [tree_nodes()].
#' @examples
#' plot(cart(Species ~ ., iris))
#'
#' fit <- cart(Ozone ~ ., airquality)
#' plot(fit, maxdepth = 2, all = TRUE, main = "Ozone in New York")
#'
#' plot(fit, uniform = FALSE, branch = 0.4)
#' text(fit, use.n = TRUE, digits = 2)
#' @export
plot.coppice_tree <- function(x, uniform = TRUE, branch = 1, compress = TRUE,
                              nspace = NULL, margin = 0, minbranch = 0.3,
                              branch.col = "grey45", branch.lty = 1,
                              branch.lwd = 1, ..., maxdepth = NULL, all = FALSE,
                              use.n = TRUE, digits = 3L, cex = 1, main = NULL,
                              sub = NULL) {
  x <- check_tree(x)
  check_graphical_dots(...)
  look <- tree_look(uniform, minbranch, branch.col, branch.lty, branch.lwd, all,
                    use.n, digits)
  style <- diagram_style(maxdepth, cex, branch, compress, margin, !is.null(sub))
  centres <- plot_diagram(tree_diagram(x, look), style, main = main, sub = sub,
                          ...)
  remember_plot(look, style, centres)
}

tree_look <- function(uniform = TRUE, minbranch = 0.3, branch.col = "grey45",
                      branch.lty = 1, branch.lwd = 1, all = FALSE, use.n = TRUE,
                      digits = 3L) {
  list(uniform = check_flag(uniform),
       minbranch = check_number(minbranch, 0, 1e6),
       branch.col = branch.col, branch.lty = branch.lty,
       branch.lwd = branch.lwd,
       all = check_flag(all), use.n = check_flag(use.n),
       digits = check_count(digits, 1, 22), splits = TRUE, minlength = 0L)
}

# What was last drawn on each device, for text().
last_plots <- new.env()

device_key <- function() as.character(grDevices::dev.cur())

remember_plot <- function(look, style, centres) {
  last_plots[[device_key()]] <- list(look = look, style = style,
                                     centres = centres)
  invisible(centres)
}

#' @rdname plot.coppice_tree
#' @importFrom graphics text
#' @export
text.coppice_tree <- function(x, splits = TRUE, label = NULL, FUN = NULL,
                              all = NULL, pretty = NULL, digits = NULL,
                              use.n = NULL, fancy = NULL, fwidth = NULL,
                              fheight = NULL, bg = NULL, minlength = NULL,
                              ...) {
  x <- check_tree(x)
  check_graphical_dots(...)
  last <- last_plots[[device_key()]]
  if (is.null(last)) abort("Call `plot()` on the tree before `text()`.")
  look <- last$look
  look$splits <- check_flag(splits)
  if (!is.null(all)) look$all <- check_flag(all)
  if (!is.null(use.n)) look$use.n <- check_flag(use.n)
  if (!is.null(digits)) look$digits <- check_count(digits, 1, 22)
  look$minlength <- check_count(minlength %||% (4L * isTRUE(pretty)),
                                name = "minlength")
  look$ink <- list(...)[["col"]]
  style <- last$style
  style$cex <- check_number(list(...)[["cex"]] %||% style$cex, 0.05, 20, "cex")
  if (identical(look, last$look) && identical(style, last$style)) {
    return(invisible(last$centres))
  }
  remember_plot(look, style,
                add_diagram(tree_diagram(x, look), style, erases = TRUE))
}
