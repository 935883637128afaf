# Colours that colour-blind readers can tell apart: Okabe and Ito's while they
# last, and then viridis, which varies in lightness.
class_colours <- function(n) {
  if (n <= 9L) okabe_ito[seq_len(n)] else grDevices::hcl.colors(n, "viridis")
}

okabe_ito <- unname(grDevices::palette.colors(9L))[c(6L, 2L, 4L, 8L, 3L, 7L, 5L, 9L, 1L)]

# Mixed with white, since not every device has transparency.
tint <- function(colours, strength) {
  full <- t(grDevices::col2rgb(colours)) / 255
  grDevices::rgb(1 - (1 - full) * strength)
}

# From pale for the least number to deeper for the greatest.
number_tints <- function(x, limits = range(x), deepest = 0.42) {
  share <- if (diff(limits) > 0) (x - limits[1L]) / diff(limits) else 0 * x
  tint(rep(class_colours(1L), length(x)), 0.04 + (deepest - 0.04) * share)
}
