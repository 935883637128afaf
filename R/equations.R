# The digits of printed equations. Worked by hand, an equation must give what predict() gives, so a
# number has more digits than were asked for wherever fewer would move the result.

# How far the rounding of one number may move the result: half a unit in the last of `digits` digits
# of the response's range. Log odds count as having a range of 1.
equation_tolerance <- function(fit, digits) {
  spread <- if (is.null(fit$schema$classes)) {
    fit[["spread"]] %||% diff(range(fit[["y"]] %||% fit$training$y))
  } else {
    1
  }
  if (!is_number(spread) || spread < 0) abort_damaged("spread")
  if (spread > 0) 10^(floor(log10(spread)) + 1 - digits) / 2 else Inf
}

# What a model keeps as its `spread`.
response_range <- function(rows) {
  if (is.numeric(rows$y)) diff(range(take_weighted(rows$y, rows)))
}

# The values of the rows that have weight.
take_weighted <- function(x, rows) {
  weights <- case_weights(rows)
  if (is.null(weights)) x else x[weights > 0]
}

# Writes each number with `digits` significant digits, or with as many as bring it within `error`.
# Unlike format(), it writes 100000 and 0.0001 without an exponent.
format_sizes <- function(x, digits, error = Inf) {
  needed <- floor(log10(abs(x))) + 1 - floor(log10(2 * error) + 1e-9)
  digits <- pmax(digits, pmin(needed, 17), na.rm = TRUE)
  is_whole <- abs(signif(x, digits)) >= 10^digits & abs(x) < 1e9
  ifelse(is_whole, sprintf("%.0f", x), sprintf("%.*g", as.integer(digits), x))
}

# `x - origin` for each of the `variable`s, given the text of each origin.
format_differences <- function(variable, origin, schema) {
  name <- schema$names[variable]
  text <- ifelse(startsWith(origin, "-") & schema$types[variable] != "date",
                 paste(name, "+", substring(origin, 2L)), paste(name, "-", origin))
  ifelse(origin == "0", name, text)
}

# The unit in which each of the `variable`s enters a sum, or "" for a plain number.
time_units <- function(variable, schema) {
  vapply(variable, function(j) {
    switch(schema$types[j], date = "days", datetime = "seconds", difftime = schema$units[[j]], "")
  }, "")
}
