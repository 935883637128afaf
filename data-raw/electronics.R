# The AllElectronics table, which is the weather table under other names.

load("data/weather.rda")
renamed <- function(x, ...) `levels<-`(x, c(...))

electronics <- data.frame(
  age = renamed(weather$outlook, "<=30", "31..40", ">40"),
  income = renamed(weather$temperature, "high", "medium", "low"),
  student = renamed(weather$humidity, "no", "yes"),
  credit_rating = renamed(weather$windy, "fair", "excellent"),
  buys_computer = weather$play
)
save(electronics, file = "data/electronics.rda", compress = "xz")
