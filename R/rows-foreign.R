# Columns from databases, SPSS and Stata, whose stored numbers are not what they mean. None of this
# needs the packages that made them, since a table read back with readRDS() does not load those.

# bit64's integers become doubles, and the values that SPSS calls missing become NA. A labelled
# column stays labelled, so that a term such as haven::as_factor(x) still works.
plain_column <- function(x) {
  if (inherits(x, "integer64")) {
    return(structure(cpp_read_integer64(unclass(x)), dim = dim(x), dimnames = dimnames(x)))
  }
  if (!inherits(x, "haven_labelled_spss")) {
    return(x)
  }
  values <- unclass(x)
  range <- attr(x, "na_range")
  values[values %in% attr(x, "na_values")] <- NA
  if (!is.null(range)) values[which(values >= range[1L] & values <= range[2L])] <- NA
  `oldClass<-`(values, oldClass(x))
}

plain_columns <- function(columns) {
  classed <- which(vapply(columns, is.object, NA, USE.NAMES = FALSE))
  if (length(classed) > 0L) columns[classed] <- lapply(columns[classed], plain_column)
  columns
}

is_labelled <- function(x) inherits(x, "haven_labelled")

# A labelled column holds categories if every value has a label. Labels on a few values only, as at
# the two ends of a scale, leave it a measurement.
holds_categories <- function(x) {
  values <- c(unclass(x))
  is.character(values) || !all(is.na(values)) && all(values[!is.na(values)] %in% attr(x, "labels"))
}

# A factor of the labels, or the bare numbers. A value without a label stands for itself.
without_labels <- function(x, as_factor = holds_categories(x)) {
  if (!is_labelled(x)) {
    return(x)
  }
  values <- as.vector(unclass(x))
  if (!as_factor) {
    return(values)
  }
  labels <- attr(x, "labels")
  labels <- labels[!is.na(unclass(plain_column(`attributes<-`(unname(labels), attributes(x)))))]
  codes <- sort(unique(c(unname(labels), values)))
  text <- as.character(names(labels))[match(codes, labels)]
  factor(values, codes, enc2utf8(ifelse(is.na(text), as.character(codes), text)))
}

# The units of each column that is from the units package.
column_units <- function(columns) {
  lapply(Filter(function(x) inherits(x, "units"), columns), attr, "units")
}

# Converts columns to the units that the model was fitted in. Bare numbers are taken to be in those.
with_fitted_units <- function(columns, fitted) {
  found <- column_units(columns[intersect(names(fitted), names(columns))])
  for (name in Filter(function(x) !identical(found[[x]], fitted[[x]]), names(found))) {
    columns[[name]] <- tryCatch(
      units::set_units(columns[[name]], fitted[[name]], mode = "standard"),
      error = function(e) {
        abort_data("Column `", name, "` is not in the units that the model was fitted in, and ",
                   "cannot be converted: ", conditionMessage(e))
      }
    )
  }
  columns
}
