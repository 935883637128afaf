# Draws the README's picture with the installed package.
library(coppice)
grDevices::png("man/figures/README-tree.png", width = 7, height = 4.4,
               units = "in", res = 150)
graphics::par(mar = c(0, 0, 0, 0))
plot(cart(ozone ~ ., ozone))
invisible(grDevices::dev.off())
