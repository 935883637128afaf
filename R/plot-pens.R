# A pen draws the four shapes of which a diagram is made, at places given in inches. One uses base
# graphics, and the other grid, on which ggplot2 is built.

to_x <- function(inches) graphics::grconvertX(inches, "inches")
to_y <- function(inches) graphics::grconvertY(inches, "inches")

base_pen <- list(
  lines = function(x, y, col, lty, lwd) {
    graphics::lines(to_x(x), to_y(y), col = col, lty = lty, lwd = lwd, xpd = TRUE)
  },
  polygon = function(x, y, fill, col, lty, lwd) {
    graphics::polygon(to_x(x), to_y(y), col = fill, border = col, lty = lty, lwd = lwd, xpd = TRUE)
  },
  rect = function(left, bottom, right, top, fill, col = NA) {
    graphics::rect(to_x(left), to_y(bottom), to_x(right), to_y(top), col = fill, border = col,
                   xpd = TRUE)
  },
  text = function(text, x, baseline, adj, type, font, col) {
    graphics::text(to_x(x), to_y(baseline), text, adj = c(adj, 0), cex = type$cex, font = font,
                   col = col, xpd = TRUE)
  }
)

grid_pen <- list(
  lines = function(x, y, col, lty, lwd) {
    grid::grid.lines(x, y, "inches", gp = grid::gpar(col = col, lty = lty, lwd = lwd))
  },
  polygon = function(x, y, fill, col, lty, lwd) {
    grid::grid.polygon(x, y, default.units = "inches",
                       gp = grid::gpar(fill = fill, col = col, lty = lty, lwd = lwd))
  },
  rect = function(left, bottom, right, top, fill, col = NA) {
    grid::grid.rect(left, bottom, right - left, top - bottom, just = c(0, 0),
                    default.units = "inches", gp = grid::gpar(fill = fill, col = col))
  },
  text = function(text, x, baseline, adj, type, font, col) {
    grid::grid.text(text, x, baseline, hjust = adj, vjust = 0, default.units = "inches",
                    gp = grid::gpar(fontsize = type$points, fontface = font, col = col))
  }
)
