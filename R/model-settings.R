# Settings that forests and boosting share.

check_cuts <- function(cuts) check_choice(cuts, c("best", "random"))

# A direction for each predictor: 1, -1, or 0 for none.
check_monotone <- function(monotone, schema) {
  directions <- integer(length(schema$names))
  if (length(monotone) == 0L) {
    return(directions)
  }
  places <- match(names(monotone), schema$names)
  if (!is.numeric(monotone) || !all(monotone %in% -1:1) || length(places) == 0L ||
        anyDuplicated(names(monotone))) {
    abort_argument("monotone", "must give 1 or -1 by name, as in `c(price = -1, income = 1)`.")
  }
  if (anyNA(places)) {
    abort_argument("monotone", "names ", enumerate(names(monotone)[is.na(places)]),
                   ", but the predictors are ", enumerate(schema$names), ".")
  }
  is_unordered <- monotone != 0 & schema$types[places] == "factor"
  if (any(is_unordered)) {
    abort_argument("monotone", "names ", enumerate(names(monotone)[is_unordered]),
                   ", whose levels have no order. Make it an ordered factor.")
  }
  replace(directions, places, as.integer(monotone))
}
