#' Read a training set from a text file
#'
#' Reads the format of Patera's (2008) program. The first line has the numbers
#' of rows and of columns, the second the columns' names, and each of the others
#' one row, with commas between its values and its class last. This needs the
#' packages data.table and utf8.
#'
#' Labels that differ only in case, in width or by a final full stop are kept
#' apart, with a warning.
#'
#' @section ARFF files:
#' Read Weka's files with `foreign::read.arff()`, whose tables fit as they come.
#' It refuses the type `integer`, so change that to `numeric` in the file. It
#' also takes a `?` with a space before it for a label, and not as missing.
#'
#' @param file The path of the file.
#' @param numbers Whether a predictor that holds only numbers becomes numeric.
#'   Patera's program takes every value for a label. A predictor that is mostly
#'   numbers stays labels, with a warning.
#' @param na The values that mean "missing".
#' @param sep,dec What stands between values, and the decimal mark.
#' @param encoding The file's encoding, as [file()] takes it: `"CP1250"`, say.
#' @return A data frame. The class, and each column of labels, is a factor with
#'   its levels in the order in which they appear.
#' @examplesIf requireNamespace("data.table") && requireNamespace("utf8")
#' file <- tempfile()
#' writeLines(c("3 2", "sky,play", "sun,no", "cloud,yes", "rain,yes"), file)
#' read_training_set(file)
#' @export
read_training_set <- function(file, numbers = TRUE, na = c("", "?", "NA"),
                              sep = "auto", dec = ".", encoding = "UTF-8-BOM") {
  check_flag(numbers)
  if (!is.character(na)) abort_argument("na", "must be text.")
  sep <- check_choice(sep, c("auto", ",", ";", "\t", "|", " "))
  dec <- check_choice(dec, c(".", ","))
  for (package in c("data.table", "utf8")) {
    if (!requireNamespace(package, quietly = TRUE)) {
      abort("`read_training_set()` needs the package ", package, ".")
    }
  }
  lines <- read_text(file, encoding)
  if (length(lines) < 2L) abort_data("The file holds no table.")
  declared <- read_counts(lines[1L])
  # As one string, the text keeps its encoding in any locale.
  text <- paste0(lines[-1L], "\n", collapse = "")
  cells <- or_unreadable(data.table::fread(
    text = text, sep = sep, header = FALSE, na.strings = NULL,
    colClasses = "character", blank.lines.skip = TRUE, encoding = "UTF-8",
    data.table = FALSE
  ), "Its rows must all have the same number of values.")
  # Spreadsheets pad a table with empty rows and columns.
  is_filled <- lapply(cells, nzchar)
  rows <- which(Reduce(`|`, is_filled))
  cells <- lapply(unclass(cells)[vapply(is_filled, any, NA)], `[`, rows)
  check_declared_size(declared, c(length(rows) - 1L, length(cells)))

  names <- clean_cells(vapply(cells, `[`, "", 1L, USE.NAMES = FALSE))
  if (anyDuplicated(names) || !all(nzchar(names))) {
    abort_data("The line of names must have a different one for each column.")
  }
  columns <- Map(read_column, lapply(cells, `[`, -1L), names,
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
  lines[grepl("[^[:space:]]", lines)]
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

check_declared_size <- function(declared, found) {
  if (any(declared != found)) {
    describe <- function(size) {
      paste(count_of(size[1L], "row"), "and", count_of(size[2L], "column"))
    }
    abort_data("The first line declares ", describe(declared), ", but under a ",
               "line of names the file has ", describe(pmax(found, 0)), ".")
  }
}

read_column <- function(text, name, may_be_numbers, na, dec) {
  as_numbers <- function() {
    values <- if (may_be_numbers) utils::type.convert(text, na, as.is = TRUE, dec = dec)
    if (is.numeric(values)) values
  }
  # Cleaning is slow, and most columns of numbers need none, unless a code in `na` slipped through.
  values <- as_numbers()
  codes <- suppressWarnings(as.double(chartr(dec, ".", na)))
  if (!is.null(values) && !any(values %in% codes[!is.na(codes)])) {
    return(values)
  }
  text <- clean_cells(text)
  text[text %in% na] <- NA
  values <- as_numbers()
  if (is.null(values) && may_be_numbers) check_stray_text(text, name, dec)
  values %||% factor(text, check_spellings(unique(text[!is.na(text)]), name))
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

# One stray cell must not quietly turn a measurement into labels. It is no
# error, since "2", "4" and "more" are fair labels.
check_stray_text <- function(text, name, dec) {
  is_numeric <- !is.na(suppressWarnings(as.double(chartr(",", ".", text))))
  stray <- which(!is_numeric & !is.na(text))
  if (length(stray) == 0L && any(is_numeric)) {
    abort_data("Column `", name, "` has numbers whose decimal mark is not \"",
               dec, "\". Set `dec`, or `numbers = FALSE`. If the mark is for thousands, remove it.")
  }
  if (sum(is_numeric) > length(stray)) {
    warn("Column `", name, "` is read as labels, because row ", stray[1L],
         " has \"", text[stray[1L]], "\" among its numbers. Correct that, add ",
         "it to `na`, or set `numbers = FALSE`.")
  }
}
