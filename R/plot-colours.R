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
number_tints <- function(x, colour) {
  share <- if (diff(range(x)) > 0) (x - min(x)) / diff(range(x)) else 0 * x
  tint(rep(colour, length(x)), 0.04 + 0.38 * share)
}

# So that a chart stands out against a tint of the same colour.
darken <- function(colours) grDevices::rgb(t(grDevices::col2rgb(colours)) / 255 * 2 / 3)

# From pale to dark, so that the order shows in grey too.
shade_colours <- grDevices::hcl.colors(11L, "YlGnBu", rev = TRUE)[-1L]

# For small points without an outline, on which the palest shades would be lost.
point_colours <- grDevices::hcl.colors(12L, "Plasma", rev = TRUE)[-(1:2)]

# The colour of each value on a shade_key(). A missing one is grey.
shade_of <- function(values, key) {
  share <- (values - key$limits[1L]) / max(diff(key$limits), 1e-300)
  colours <- grDevices::colorRampPalette(key$colours, space = "Lab")(101L)
  replace(colours[1L + round(100 * pmin(1, pmax(0, share)))], is.na(values), missing_colour)
}

missing_colour <- "grey65"

check_colours <- function(col) {
  is_valid <- is.atomic(col) && length(col) > 0L &&
    !inherits(try(grDevices::col2rgb(col), silent = TRUE), "try-error")
  if (!is_valid) abort_argument("col", "must be colours, such as \"orange\" or \"#0072B2\".")
  col
}

# A value for each of `labels`: by name if the values have those names, and otherwise in turn.
recycle_by_name <- function(values, labels, name, n = length(labels)) {
  if (length(labels) > 0L && any(labels %in% names(values))) {
    absent <- setdiff(labels, names(values))
    if (length(absent) > 0L) {
      abort_argument(name, "has names, but none for ", enumerate(absent, "\""), ".")
    }
    values <- values[match(labels, names(values))]
  }
  rep_len(unname(values), n)
}

# Each column of a matrix, scaled to run from 0 at its least to 1 at its greatest.
scale_to_range <- function(values) {
  ends <- apply(values, 2L, range)
  t((t(values) - ends[1L, ]) / pmax(ends[2L, ] - ends[1L, ], 1e-300))
}
