# Quinlan's (1986) fourteen Saturday mornings.

in_order <- function(levels, codes) factor(levels[codes], levels)

weather <- data.frame(
  outlook = in_order(c("sunny", "overcast", "rainy"),
                     c(1, 1, 2, 3, 3, 3, 2, 1, 1, 3, 1, 2, 2, 3)),
  temperature = in_order(c("hot", "mild", "cool"),
                         c(1, 1, 1, 2, 3, 3, 3, 2, 3, 2, 2, 2, 1, 2)),
  humidity = in_order(c("high", "normal"),
                      c(1, 1, 1, 1, 2, 2, 2, 1, 2, 2, 2, 1, 2, 1)),
  windy = in_order(c("no", "yes"), c(1, 2, 1, 1, 1, 2, 2, 1, 1, 1, 2, 2, 1, 2)),
  play = in_order(c("no", "yes"), c(1, 1, 2, 2, 2, 1, 2, 1, 2, 2, 2, 2, 2, 1))
)
save(weather, file = "data/weather.rda", compress = "xz")
