#' Read a table from a CSV or ARFF file
#'
#' Reads a CSV file, one of Weka's ARFF files, or the format of Patera's (2008)
#' program. The file's contents tell which it is. A file that could mean two
#' things is refused, with the argument that settles it. All but ARFF files need
#' the packages data.table and utf8. No line may be longer than 10 MB.
#'
#' @section CSV files:
#' The first line has the names of the columns. Commas, semicolons, tabs or bars separate the
#' values, and a value in double quotes may hold any of them, or a line break. Empty rows and
#' columns are left out, and so is a title above the names, with a message. A title with as many
#' separators as a row cannot be told from the names, and needs `skip`. A first column without a
#' name holds the names of the rows, as [write.csv()] and [write.table()] save them.
#'
#' A column of numbers becomes numeric, even if it is the last, so write `factor(y) ~ .` for classes
#' that are coded as numbers. A column of codes is read as a factor. Codes are recognised by a whole
#' number with a leading zero, such as the postcode 01234, or with more than 15 digits.
#'
#' There is a warning for a column that has text among its numbers, and for
#' labels that differ only in case, in width or by a final full stop.
#'
#' @section Patera's format:
#' This is a CSV file with one more line at the top, which has the numbers of
#' rows and of columns. The last column is the class, and is always labels.
#'
#' @section ARFF files:
#' The file declares each column's type, so `numbers`, `na`, `sep`, `dec` and
#' `skip` do not apply. A nominal attribute becomes a factor with the declared
#' levels in their order, a string becomes text, and a date becomes a date-time
#' in UTC. Sparse rows, row weights, relational attributes and
#' dates with parts other than `yyyy`, `MM`, `dd`, `HH`, `mm` and `ss` are refused.
#'
#' @param file The path of the file.
#' @param numbers Whether a column that holds only numbers becomes numeric.
#'   Patera's program takes every value for a label.
#' @param na The values that mean "missing".
#' @param sep What stands between values: `","`, `";"`, `"\t"`, `"|"` or `" "`.
#' @param dec The decimal mark, `"."` or `","`. By default it is the one that the
#'   file's numbers have.
#' @param encoding The file's encoding, as [iconv()] names it: `"CP1250"`, say. The
#'   default reads UTF-8, and UTF-16 with a byte-order mark.
#' @param skip The number of lines above the names, for a file that leaves it in
#'   doubt.
#' @return A data frame. Outside ARFF files, a column of labels is a factor with
#'   its levels in the order in which they appear.
#' @examplesIf requireNamespace("data.table") && requireNamespace("utf8")
#' file <- tempfile()
#' writeLines(c("sky,heat,play", "sun,29.5,no", "rain,12.5,yes"), file)
#' read_training_set(file)
#'
#' # Patera's format, and Weka's.
#' writeLines(c("3 2", "sky,play", "sun,no", "cloud,yes", "rain,yes"), file)
#' read_training_set(file)
#' writeLines(c("@relation days", "@attribute sky {sun, rain}",
#'              "@attribute heat real", "@data", "rain, 12.5", "sun, ?"), file)
#' read_training_set(file)
#' @export
read_training_set <- function(file, numbers = TRUE, na = c("", "?", "NA"), sep = "auto",
                              dec = "auto", encoding = "UTF-8-BOM", skip = NULL) {
  check_flag(numbers)
  if (!is.character(na)) abort_argument("na", "must be text.")
  sep <- check_choice(sep, c("auto", ",", ";", "\t", "|", " "))
  dec <- check_choice(dec, c("auto", ".", ","))
  if (!is.null(skip)) skip <- check_count(skip)
  lines <- read_file_lines(file, encoding)
  if (!is_arff(lines)) {
    return(read_csv(lines, numbers, na, sep, dec, skip))
  }
  unused <- setdiff(names(match.call()), c("", "file", "encoding"))
  if (length(unused) > 0L) abort_argument(unused[1L], "does not apply to an ARFF file.")
  read_arff(lines)
}

# A file's lines, in UTF-8.
read_file_lines <- function(file, encoding) {
  if (!is.character(file) || length(file) != 1L || !utils::file_test("-f", file)) {
    abort_argument("file", "must be the path of a file that exists.")
  }
  advice <- "It must be plain text, in the encoding that `encoding` names, such as \"CP1252\"."
  bytes <- read_bytes(file, advice)
  if (paste(utils::head(bytes, 2L), collapse = "") %in% c("fffe", "feff")) encoding <- "UTF-16"
  encoding <- sub("-BOM$|^native.enc$", "", encoding, ignore.case = TRUE)
  text <- or_unreadable(iconv(list(bytes), encoding, "UTF-8"), advice)
  if (is.na(text)) abort_data("Cannot read the file. ", advice)
  text <- sub("^\ufeff", "", text, perl = TRUE, useBytes = TRUE)
  if (!nzchar(text)) abort_data("The file holds no table.")
  lines <- strsplit(replace_bytes("\r\n?", "\n", text), "\n", fixed = TRUE, useBytes = TRUE)[[1L]]
  check_line_lengths(`Encoding<-`(lines, "UTF-8"))
}

# A line of this many bytes is no row of a table, and searching it would take minutes.
longest_line_bytes <- 1e7

check_line_lengths <- function(lines) {
  long <- match(TRUE, nchar(lines, "bytes") >= longest_line_bytes)
  if (!is.na(long)) {
    abort_data("Line ", long, " is longer than ", longest_line_bytes / 1e6, " MB, which is too ",
               "long for a row of a table.")
  }
  lines
}

# gzfile() reads plain files too. The size of a compressed one is known only as it is read.
read_bytes <- function(file, advice) {
  connection <- or_unreadable(gzfile(file, "rb"), advice)
  on.exit(close(connection))
  bytes <- raw()
  repeat {
    size <- max(length(bytes), file.size(file))
    # R keeps each cell as a string of its own, which takes about ten times its size in the file.
    check_fits_in_memory(10 * size, "Reading the file")
    more <- or_unreadable(readBin(connection, "raw", size + 1), advice)
    bytes <- if (length(bytes) == 0L) more else c(bytes, more)
    if (length(more) <= size) {
      return(bytes)
    }
  }
}

# The libraries warn, and go on with part of a file, where we must stop.
or_unreadable <- function(reading, advice) {
  problems <- character()
  result <- tryCatch(
    withCallingHandlers(reading, warning = function(w) {
      problems <<- c(problems, conditionMessage(w))
      invokeRestart("muffleWarning")
    }),
    error = function(e) problems <<- c(problems, conditionMessage(e))
  )
  if (length(problems) > 0L) {
    # A library's message may quote the whole file.
    abort_data("Cannot read the file. ", advice, " (", substr(problems[1L], 1L, 300L), ")")
  }
  result
}

# By characters, gsub() is slow on a long line with accents, and can overflow R's stack.
replace_bytes <- function(pattern, replacement, text) {
  `Encoding<-`(gsub(pattern, replacement, text, perl = TRUE, useBytes = TRUE), "UTF-8")
}

# Quotes the start of a line or a cell for a message.
excerpt <- function(text) enumerate(sub("\n.*", "", substr(text, 1L, 60L)), "\"", most = 3L)

check_column_names <- function(names) {
  if (!all(nzchar(names))) {
    abort_data("Column ", match("", names), " has no name.")
  }
  if (anyDuplicated(names)) {
    abort_data("Two columns have the name ", enumerate(names[anyDuplicated(names)]), ".")
  }
  names
}
