# Turns the text of a CSV file's columns into numbers or labels. fread() cannot be left to do
# this, because it would take 1,234 for a fraction and round a long identifier.

read_columns <- function(columns, may_be_numbers, na, dec) {
  mark_missing <- function(text) replace(text, data.table::`%chin%`(text, na), NA)
  columns <- lapply(columns, mark_missing)
  is_numeric <- may_be_numbers
  is_numeric[may_be_numbers] <- vapply(columns[may_be_numbers], holds_numbers, NA)
  # Cleaning is slow, and a column that is already all numbers needs none.
  columns[!is_numeric] <- lapply(columns[!is_numeric], function(x) mark_missing(clean_cells(x)))
  again <- may_be_numbers & !is_numeric
  is_numeric[again] <- vapply(columns[again], holds_numbers, NA)
  dec <- decimal_mark(columns[is_numeric], dec)
  Map(function(text, name, is_numeric, may_be_numbers) {
    if (is_numeric) {
      return(utils::type.convert(text, as.is = TRUE, dec = dec))
    }
    column <- factor(text, check_spellings(unique(text[!is.na(text)]), name))
    if (may_be_numbers) check_stray_text(column, name)
    column
  }, columns, names(columns), is_numeric, may_be_numbers)
}

number_pattern <- "[-+]?(?:(?:[0-9]++[.,]?[0-9]*+|[.,][0-9]++)(?:[eE][-+]?[0-9]++)?|[Ii]nf)|NaN|nan"

# As a number, a postcode would lose its leading zero, and a long identifier its last digits.
code_pattern <- "0[0-9]++|[-+]?[0-9]{16,}+"

matches_whole <- function(text, pattern, unless = "(?!)") {
  grepl(sprintf("^(?!(?:%s)\\z)(?:%s)\\z", unless, pattern), text, perl = TRUE, useBytes = TRUE)
}

is_number_text <- function(text) matches_whole(text, number_pattern)

holds_numbers <- function(text) {
  text <- text[!is.na(text)]
  length(text) > 0L && is_number_text(text[1L]) &&
    all(matches_whole(text, number_pattern, unless = code_pattern))
}

# A file has one decimal mark. The other, or a comma that always has three digits after it, may
# be marking thousands.
decimal_mark <- function(columns, dec) {
  having <- function(mark) {
    found <- lapply(columns, grep, pattern = mark, fixed = TRUE, value = TRUE)
    found[lengths(found) > 0L]
  }
  commas <- having(",")
  if (dec == "auto") {
    dec <- if (length(commas) > 0L) "," else "."
    if (dec == "," && all(matches_whole(unlist(commas), "[-+]?[1-9][0-9]{0,2},[0-9]{3}"))) {
      abort_data("Column `", names(commas)[1L], "` has ", excerpt(commas[[1L]][1L]), ", whose ",
                 "comma may mark decimals or thousands. Set `dec = \",\"`, or remove the commas.")
    }
  }
  others <- if (dec == ",") having(".") else commas
  if (length(others) > 0L) {
    abort_data("Column `", names(others)[1L], "` has numbers whose decimal mark is not \"", dec,
               "\", such as ", excerpt(others[[1L]][1L]), ". Give all numbers the same mark and ",
               "none for thousands, or set `numbers = FALSE`.")
  }
  dec
}

# An accent may be stored apart from its letter, and fread() leaves a quotation mark doubled.
clean_cells <- function(text) {
  distinct <- unique(text)
  clean <- utf8::utf8_normalize(trimws(distinct, whitespace = "[\\h\\v]"))
  gsub("\"\"", "\"", clean, fixed = TRUE)[match(text, distinct)]
}

check_spellings <- function(labels, name) {
  plain <- utf8::utf8_normalize(labels, map_case = TRUE, map_compat = TRUE)
  plain <- sub("[.]$", "", plain)
  if (anyDuplicated(plain)) {
    alike <- labels[plain == plain[anyDuplicated(plain)]]
    warn("Column `", name, "` has the labels ", enumerate(alike, "\""),
         ", which are read as different.")
  }
  labels
}

# A stray cell, a mark for thousands or a unit must not quietly turn a measurement into labels.
# It is no error, since "2", "4" and "more" are fair labels.
check_stray_text <- function(column, name) {
  labels <- levels(column)
  bare <- gsub("[\\p{Sc}%]|(?<=[0-9])[\\h,.'](?=[0-9]{3}\\b)", "", labels, perl = TRUE)
  stray <- match(FALSE, is_number_text(labels)[column])
  if (!is.na(stray) && mean(is_number_text(trimws(bare))[column], na.rm = TRUE) > 0.5) {
    warn("Column `", name, "` is read as labels, because row ", stray, " has ",
         excerpt(labels[column[stray]]), ", which is not a plain number. Correct that, add it to ",
         "`na`, or set `numbers = FALSE`.")
  }
}
