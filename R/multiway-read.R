#' Read a training set from a text file
#'
#' Reads the format of Patera's (2008) program. The first line has the numbers
#' of rows and of columns, the second the columns' names, and each of the others
#' one row, with commas between its values and its class last. This needs the
#' data.table package.
#'
#' For Weka's ARFF files, use `foreign::read.arff()`.
#'
#' @param file The path of the file.
#' @param numbers Whether a predictor that holds only numbers becomes numeric.
#'   Patera's program takes every value for a label.
#' @param na The values that mean "missing".
#' @param sep,dec What stands between values, and the decimal mark.
#' @param encoding The file's encoding, as [file()] takes it: `"CP1250"`, say.
#' @return A data frame. The class, and each column of labels, is a factor with
#'   its levels in the order in which they appear.
#' @examplesIf requireNamespace("data.table", quietly = TRUE)
#' file <- tempfile()
#' writeLines(c("3 2", "sky,play", "sun,no", "cloud,yes", "rain,yes"), file)
#' read_training_set(file)
#' @export
read_training_set <- function(file, numbers = TRUE, na = c("", "?", "NA"),
                              sep = "auto", dec = ".", encoding = "UTF-8-BOM") {
  check_flag(numbers)
  if (!is.character(na)) abort_argument("na", "must be text.")
  dec <- check_choice(dec, c(".", ","))
  if (!requireNamespace("data.table", quietly = TRUE)) {
    abort("`read_training_set()` needs the package data.table.")
  }
  lines <- read_text(file, encoding)
  declared <- read_counts(lines[1L])
  cells <- or_unreadable(data.table::fread(
    text = c(lines[-1L], ""), sep = sep, header = FALSE, na.strings = NULL,
    colClasses = "character", blank.lines.skip = TRUE, encoding = "UTF-8",
    data.table = FALSE
  ), "Its rows must all have the same number of values.")
  # Spreadsheets pad a table with empty rows and columns.
  is_filled <- cells != ""
  cells <- cells[rowSums(is_filled) > 0L, colSums(is_filled) > 0L, drop = FALSE]
  check_counts(declared, dim(cells) - 1:0)

  names <- unlist(cells[1L, ], use.names = FALSE)
  if (anyDuplicated(names) || !all(nzchar(names))) {
    abort_data("The line of names must have a different one for each column.")
  }
  columns <- Map(read_column, cells[-1L, , drop = FALSE], names,
                 numbers & seq_along(names) < length(names), list(na), dec)
  new_data_frame(stats::setNames(columns, names))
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
    abort_data("Cannot read the file. ", advice, " (", problems[1L], ")")
  }
  result
}

read_text <- function(file, encoding) {
  if (!is.character(file) || length(file) != 1L ||
        !utils::file_test("-f", file)) {
    abort_argument("file", "must be the path of a file that exists.")
  }
  advice <- "Check `encoding`."
  connection <- or_unreadable(file(file, encoding = encoding), advice)
  on.exit(close(connection))
  lines <- or_unreadable(
    scan(connection, "", sep = "\n", quote = "", na.strings = character(),
         quiet = TRUE),
    advice
  )
  enc2utf8(lines[grepl("[^[:space:]]", lines)])
}

read_counts <- function(line) {
  pattern <- "^[\"[:space:]]*([0-9]+)[\",;|[:space:]]+([0-9]+)[\",;|[:space:]]*$"
  counts <- regmatches(line, regexec(pattern, line))[[1L]]
  if (length(counts) == 0L) {
    abort_data("The first line must have the numbers of rows and columns, such ",
               "as \"14 5\", but is ", enumerate(strtrim(line, 40L), "\""), ".")
  }
  as.double(counts[-1L])
}

check_counts <- function(declared, found) {
  if (any(declared != found)) {
    describe <- function(size) {
      paste(count_of(size[1L], "row"), "and", count_of(size[2L], "column"))
    }
    abort_data("The first line declares ", describe(declared), ", but under a ",
               "line of names the file has ", describe(pmax(found, 0)), ".")
  }
}

read_column <- function(text, name, may_be_numbers, na, dec) {
  text <- trimws(text, whitespace = "[\\h\\v]")
  text[text %in% na] <- NA
  as_numbers <- function(dec) utils::type.convert(text, NULL, TRUE, dec)
  if (may_be_numbers) {
    values <- as_numbers(dec)
    if (is.numeric(values)) {
      return(values)
    }
    if (is.numeric(as_numbers(setdiff(c(".", ","), dec)))) {
      abort_data("Column `", name, "` has numbers whose decimal mark is not \"",
                 dec, "\". Set `dec`, or `numbers = FALSE`.")
    }
  }
  factor(text, unique(text[!is.na(text)]))
}
