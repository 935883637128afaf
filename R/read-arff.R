# Reads Weka's ARFF files, whose values scan() splits. The readers on CRAN that need no Java lose
# the declared levels, or take " ?" for a label, or an undeclared label for a missing value.

is_arff <- function(lines) {
  first <- grep("^\\s*+[^%]", lines, perl = TRUE, useBytes = TRUE)[1L]
  grepl("^\\s*+@(relation|attribute)\\b", lines[first], ignore.case = TRUE, perl = TRUE,
        useBytes = TRUE)
}

read_arff <- function(lines) {
  data_line <- grep("^\\s*+@data\\b", lines, ignore.case = TRUE, perl = TRUE)[1L]
  if (is.na(data_line)) abort_data("The ARFF file has no line `@data`.")
  header <- grep("^\\s*@attribute\\b", lines[seq_len(data_line)], ignore.case = TRUE, value = TRUE)
  if (length(header) == 0L) abort_data("The ARFF file declares no attribute.")
  attributes <- lapply(header, arff_attribute)
  names <- check_column_names(vapply(attributes, `[[`, "", "name"))

  rows <- lines[-seq_len(data_line)]
  if (any(grepl("^\\s*+[{]|,\\s*+[{][0-9.]++[}]\\s*+$", rows, perl = TRUE))) {
    abort_data("The ARFF file has sparse rows or row weights, in braces, which cannot be read.")
  }
  cells <- scan_arff(rows, rep(list(""), length(names)), multi.line = FALSE, na.strings = "?")
  # scan() takes a line with the values of two rows for two rows.
  if (length(cells[[1L]]) > sum(grepl("^\\s*+[^%\\s]", rows, perl = TRUE))) {
    abort_data("Cannot read the file. ", arff_advice)
  }
  new_data_frame(stats::setNames(Map(arff_column, cells, attributes), names))
}

arff_advice <-
  "Under `@data`, each line must have a value for each attribute, and close its quotes."

# ARFF puts a backslash before a quote within quotes, where scan() wants the quote doubled.
scan_arff <- function(text, what = "", na.strings = character(), ...) {
  text <- replace_bytes(r"(\\\\(*SKIP)(*FAIL)|\\')", "''", text)
  text <- replace_bytes(r"(\\\\(*SKIP)(*FAIL)|\\")", "\\\\042", text)
  or_unreadable(
    scan(text = text, what = what, sep = ",", quote = "'\"", na.strings = na.strings, quiet = TRUE,
         strip.white = TRUE, comment.char = "%", allowEscapes = TRUE, encoding = "UTF-8", ...),
    arff_advice
  )
}

# A list of the attribute's `name`, and a function to `convert` its text, which gives NA for what is
# not `wanted`.
arff_attribute <- function(line) {
  pattern <- r"-((?i)@attribute\s+('(?:[^'\\]|\\.)*'|"[^"]*"|[^\s{]+)\s*(\w+|[{])\s*(.*))-"
  parts <- regmatches(line, regexec(pattern, line, perl = TRUE))[[1L]]
  if (length(parts) == 0L) abort_data("The line ", excerpt(line), " needs a name and a type.")
  name <- scan_arff(parts[2L])
  type <- switch(
    tolower(parts[3L]),
    numeric = , real = , integer = list(
      convert = function(text) suppressWarnings(as.double(text)), wanted = "a number"
    ),
    string = list(convert = identity, wanted = "text"),
    date = arff_date(c(scan_arff(parts[4L]), "yyyy-MM-ddTHH:mm:ss")[1L]),
    "{" = {
      levels <- unique(scan_arff(sub("[}]\\s*(%.*)?$", "", parts[4L], perl = TRUE)))
      list(convert = function(text) factor(text, levels), wanted = "a declared label")
    },
    abort_data("`", name, "` has the type ", excerpt(parts[3L]), ", which cannot be read.")
  )
  c(list(name = name), type)
}

# `pattern` is written as Java takes it. strptime() fills in what a format lacks from today's date,
# and ignores text after its end, so the text gets Java's defaults in front and a closing mark.
arff_date <- function(pattern) {
  codes <- c(yyyy = "%Y", MM = "%m", dd = "%d", HH = "%H", mm = "%M", ss = "%S", "'" = "")
  format <- Reduce(function(text, part) gsub(part, codes[[part]], text), names(codes), pattern)
  convert <- function(text) {
    as.POSIXct(sprintf("1970-01-01 %s;", text), "UTC", format = paste0("%Y-%m-%d ", format, ";"))
  }
  list(convert = convert, wanted = paste("a date that can be read by the pattern", pattern))
}

arff_column <- function(text, attribute) {
  values <- attribute$convert(text)
  wrong <- match(TRUE, is.na(values) & !is.na(text))
  if (!is.na(wrong)) {
    abort_data("Row ", wrong, " has ", excerpt(text[wrong]), " for `", attribute$name,
               "`, which is not ", attribute$wanted, ".")
  }
  values
}
