#' Draw a tree
#'
#' `plot()` draws the whole tree. Each inner node, in a round box, names the predictor that it asks
#' about, and its branches carry the answers. Smaller values always go to the left. Each leaf, in a
#' square box, shows its prediction and its training rows. The number on top of a box is the one
#' that `print()`, [tree_nodes()] and `predict(type = "node")` give that node.
#'
#' The type is as large as will fit. A tree that would need type under 6 points is cut at a depth,
#' and deeper where there is room, with a note of what is hidden. Before it is cut, a multiway tree
#' gives one box to sibling leaves of one class, and a model tree leaves out its equations. The
#' inner nodes also give up their numbers and bars, if the whole tree then fits.
#'
#' With ggplot2 installed, `ggplot2::autoplot()` gives the same picture as a ggplot. It takes the
#' same arguments by name.
#'
#' For labels outside Latin-1, use `cairo_pdf()` in place of `pdf()`.
#'
#' @section What a node shows:
#' `show` chooses among these parts:
#'
#' * `"number"` is the node's number.
#' * `"prediction"` is what a leaf predicts: a class, a mean, a mean for each of several responses,
#'   or a risk. In a model tree it is the leaf's model, with its equation if that is short.
#' * `"count"` is the number of training rows. For classes it is the count of each, in the order of
#'   the key. With more than four classes it is that of the predicted class, out of all. A leaf that
#'   no training row reached says "no rows".
#' * `"percent"` is the node's share of all the training rows, by weight. It is not shown by
#'   default.
#' * `"chart"` is a small picture of the response. For classes, every node has a bar of their
#'   probabilities among its rows. For numbers, a leaf has a histogram; these share
#'   their bins, and count rows without their weights. For survival times it has its Kaplan-Meier
#'   curve, the share of its rows that survived past each time. For several responses it has a
#'   column for each mean. Histograms and curves need a tree that keeps its response, as [cart()]
#'   does by default.
#' * `"p_value"` is the p-value of the test that chose a split, in a tree such as
#'   [inference_tree()].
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
#' @param show The parts of a node to draw: see "What a node shows".
#' @param col Colours: one for each class or response, in order or by name, or one for a tree of
#'   numbers. The usual ones can be told apart by colour-blind readers.
#' @param all Whether inner nodes show all that leaves do, and not only their question.
#' @param use.n Whether to show counts of rows. `FALSE` takes `"count"` out of `show`.
#' @param digits Significant digits. Numbers get more if they need them.
#' @param cex The size of the text, relative to `par("cex")`. It is made smaller if the tree would
#'   not fit.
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
#' plot(cart(CLASS ~ ., hurricanes_sim), show = c("prediction", "percent"),
#'      col = c("purple", "darkgreen"), cex = 1.3)
#'
#' # As in a script for rpart.
#' plot(fit, uniform = FALSE, branch = 0.4)
#' text(fit, use.n = TRUE, digits = 2)
#' @export
plot.coppice_tree <- function(x, uniform = TRUE, branch = 1, compress = TRUE, nspace = NULL,
                              margin = 0, minbranch = 0.3, branch.col = "grey45", branch.lty = 1,
                              branch.lwd = 1, ...,
                              show = c("number", "prediction", "count", "chart", "p_value"),
                              col = NULL, maxdepth = NULL, all = FALSE, use.n = TRUE, digits = 3L,
                              cex = 1, main = NULL, sub = NULL) {
  x <- check_tree(x)
  check_graphical_dots(...)
  look <- tree_look(uniform, minbranch, branch.col, branch.lty, branch.lwd, all, use.n, digits,
                    show, col)
  style <- diagram_style(maxdepth, cex, branch, compress, margin, !is.null(sub))
  centres <- plot_diagram(tree_diagram(x, look), style, main = main, sub = sub, ...)
  remember_plot(look, style, centres)
}

node_parts <- c("number", "prediction", "count", "percent", "chart", "p_value")

tree_look <- function(uniform = TRUE, minbranch = 0.3, branch.col = "grey45", branch.lty = 1,
                      branch.lwd = 1, all = FALSE, use.n = TRUE, digits = 3L,
                      show = setdiff(node_parts, "percent"), col = NULL) {
  show <- vapply(show, check_choice, "", node_parts, "show")
  list(uniform = check_flag(uniform), minbranch = check_number(minbranch, 0, 1e6),
       branch.col = branch.col, branch.lty = branch.lty, branch.lwd = branch.lwd,
       all = check_flag(all), digits = check_count(digits, 1, 22), splits = TRUE, minlength = 0L,
       show = parts_with_count(show, check_flag(use.n) && "count" %in% show),
       col = if (!is.null(col)) check_colours(col))
}

# The parts in their usual order, so that text() can tell whether it would change anything.
parts_with_count <- function(show, is_counted) {
  intersect(node_parts, c(setdiff(show, "count"), if (is_counted) "count"))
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
  if (!is.null(use.n)) look$show <- parts_with_count(look$show, check_flag(use.n))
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
