#' Plot a cp table
#'
#' Draws the cross-validated error of each pruned subtree, with a bar of one
#' standard error each way. Each subtree is labelled with the geometric mean of
#' the range of cp in which it is best. The filled point is the subtree that
#' `prune(x, rule = "1se")` takes.
#'
#' @param x A tree from [cart()] or `rpart::rpart()`.
#' @param minline Whether to draw a line one standard error above the least
#'   error.
#' @param lty,col The type and colour of that line.
#' @param upper What the top axis counts: `"size"` (leaves), `"splits"` or
#'   `"none"`.
#' @param ... Arguments of [plot.default()], such as `main` and `ylim`.
#' @return The cp table, invisibly.
#' @examples
#' set.seed(1)
#' plotcp(cart(Ozone ~ ., airquality))
#' @export
plotcp <- function(x, minline = TRUE, lty = 3, col = 1, upper = "size", ...) {
  check_has_cptable(x)
  check_flag(minline)
  upper <- check_choice(upper, c("size", "splits", "none"))
  table <- x$cptable
  if (!"xerror" %in% colnames(table)) {
    abort_argument("x", "has no cross-validated errors: it was grown with ",
                   "`xval = 0`.")
  }
  step <- seq_len(nrow(table))
  error <- table[, "xerror"]
  low <- error - table[, "xstd"]
  high <- error + table[, "xstd"]
  dots <- list(...)
  frame <- list(x = range(step), y = range(low, high, finite = TRUE), type = "n", las = 1L,
                xaxt = "n", xlab = "cp", ylab = "Cross-validated relative error")
  do.call(graphics::plot.default, utils::modifyList(frame, dots[names(dots) != "main"]),
          quote = TRUE)
  cp <- sqrt(table[, "CP"] * c(Inf, table[-length(step), "CP"]))
  axis_style <- dots[names(dots) %in% c("las", "cex.axis", "col.axis")]
  add_axis <- function(side, labels) {
    do.call(graphics::axis, c(list(side, step, labels), axis_style))
  }
  add_axis(1L, c("Inf", signif(cp[-1L], 2L)))
  if (upper != "none") {
    add_axis(3L, table[, "nsplit"] + (upper == "size"))
    # A title takes the place of the axis's name.
    if (is.null(dots[["main"]])) {
      graphics::mtext(if (upper == "size") "Leaves" else "Splits", 3L, 2.4,
                      cex = graphics::par("cex"))
    }
  }
  if (!is.null(dots[["main"]])) {
    graphics::title(dots[["main"]], line = if (upper != "none") 2.6 else NA)
  }
  if (minline) {
    graphics::abline(h = high[which.min(error)], lty = lty, col = col)
  }
  colour <- class_colours(1L)
  graphics::segments(step, low, step, high, col = colour)
  is_chosen <- step == choose_step(table, "1se")
  graphics::lines(step, error, type = "o", pch = 21L, col = colour,
                  bg = c("white", colour)[1L + is_chosen])
  invisible(table)
}
