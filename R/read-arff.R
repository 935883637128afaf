# Reads Weka's ARFF files. No library reads them rightly without Java: foreign takes " ?" for a
# label and loses the declared levels, farff turns an undeclared label into a missing value, and
# mlr3oml does so too and changes names. Nor can a CSV reader split the rows, which mix two kinds
# of quotes with comments and braces. So one regular expression splits the whole file.

is_arff <- function(lines) {
  first <- lines[match(FALSE, grepl("^\\s*+(%|$)", lines, perl = TRUE))]
  grepl("^\\s*@(relation|attribute)\\b", first, ignore.case = TRUE)
}

read_arff <- function(lines) {
  tokens <- arff_tokens(lines)
  line <- which(lengths(tokens) > 0L)
  data_line <- grep("^\\s*+@data\\b", lines, ignore.case = TRUE, perl = TRUE)[1L]
  if (is.na(data_line)) abort_data("The ARFF file has no line `@data`.")
  if (length(tokens[[data_line]]) > 1L) abort_line(data_line, "must have `@data` alone.")
  header <- line[line < data_line]
  header <- header[!grepl("^\\s*@relation\\b", lines[header], ignore.case = TRUE)]
  attributes <- Map(arff_attribute, tokens[header], header)
  if (length(attributes) == 0L) abort_data("The ARFF file declares no attribute.")
  names <- check_column_names(vapply(attributes, `[[`, "", "name"))
  line <- line[line > data_line]
  cells <- arff_cells(tokens[line], line, vapply(attributes, `[[`, "", "omitted"))
  columns <- lapply(seq_along(names), function(j) arff_column(cells[j, ], attributes[[j]], line))
  new_data_frame(stats::setNames(columns, names))
}

abort_line <- function(line, ...) abort_data("Line ", line, " ", ...)

# Each line's quoted values, braces and words. As in Weka, commas count as spaces.
arff_tokens <- function(lines) {
  token <- r"-('(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|[{}'"]|[^ \t,{}%]++)-"
  pattern <- sprintf("[ \t,]*+(?:(%s)[ \t,]*+(?:%%.*)?|%%.*|$)", token)
  spaced <- replace_bytes("^\n", "", replace_bytes(pattern, "\\1\n", lines))
  unclosed <- grep("(?m)^['\"]$", spaced, perl = TRUE, useBytes = TRUE)
  if (length(unclosed) > 0L) abort_line(unclosed[1L], "has a quote that is never closed.")
  strsplit(spaced, "\n", fixed = TRUE)
}

arff_unquote <- function(tokens) {
  quoted <- which(startsWith(tokens, "'") | startsWith(tokens, "\""))
  text <- substr(tokens[quoted], 2L, nchar(tokens[quoted]) - 1L)
  # (*SKIP) steps over an escaped backslash, so that a letter after it stays a letter.
  controls <- c(n = "\n", r = "\r", t = "\t")
  for (letter in names(controls)) {
    text <- replace_bytes(paste0(r"(\\\\(*SKIP)(*FAIL)|\\)", letter), controls[[letter]], text)
  }
  replace(tokens, quoted, replace_bytes(r"(\\(.))", "\\1", text))
}

# A list of the attribute's `name`, a function to `convert` its text, which gives NA for what is
# not `wanted`, and the token that a sparse row has `omitted`.
arff_attribute <- function(tokens, line) {
  if (length(tokens) < 3L || tolower(tokens[1L]) != "@attribute") {
    abort_line(line, "must have `@attribute`, a name and a type.")
  }
  name <- arff_unquote(tokens[2L])
  rest <- tokens[-(1:3)]
  type <- switch(
    tolower(tokens[3L]),
    numeric = , real = , integer = list(
      convert = function(text) suppressWarnings(as.double(text)), wanted = "a number", omitted = "0"
    ),
    string = list(convert = identity, wanted = "text", omitted = NA_character_),
    date = arff_date(arff_unquote(c(rest, "yyyy-MM-dd'T'HH:mm:ss")[1L]), line),
    "{" = arff_nominal(rest, line),
    abort_line(line, "gives `", name, "` the type ", excerpt(tokens[3L]), ", which cannot be read.")
  )
  c(list(name = name), type)
}

arff_nominal <- function(tokens, line) {
  if (!identical(match("}", tokens), length(tokens))) {
    abort_line(line, "must end with the brace that closes its labels.")
  }
  levels <- arff_unquote(tokens[-length(tokens)])
  if (anyDuplicated(levels)) {
    abort_line(line, "declares the label ", excerpt(levels[anyDuplicated(levels)]), " twice.")
  }
  list(convert = function(text) factor(text, levels), wanted = "a declared label",
       omitted = tokens[1L])
}

# `pattern` is written as Java's SimpleDateFormat takes it.
arff_date <- function(pattern, line) {
  codes <- c(yyyy = "%Y", MM = "%m", dd = "%d", HH = "%H", mm = "%M", ss = "%S")
  parts <- regmatches(pattern, gregexpr("'[^']*'|([A-Za-z])\\1*|.", pattern, perl = TRUE))[[1L]]
  is_field <- grepl("^[A-Za-z]", parts)
  if (!all(parts[is_field] %in% names(codes))) {
    abort_line(line, "has the date format ", excerpt(pattern), ", but only ",
               enumerate(names(codes)), " can be read.")
  }
  # strptime() fills in what a format lacks from today's date, and ignores text after its end. So
  # the text gets Java's defaults in front, and a closing mark.
  format <- paste(ifelse(is_field, codes[parts], gsub("'", "", parts)), collapse = "")
  convert <- function(text) {
    as.POSIXct(sprintf("1970-01-01 %s;", text), "UTC", format = paste0("%Y-%m-%d ", format, ";"))
  }
  list(convert = convert, wanted = paste("a date of the form", pattern), omitted = NA_character_)
}

# The rows' tokens as a matrix, with a row for each attribute.
arff_cells <- function(rows, line, omitted) {
  refuse <- function(is_wrong, ...) if (any(is_wrong)) abort_line(line[which(is_wrong)[1L]], ...)
  check_fits_in_memory(16 * length(rows) * length(omitted), "The table")
  sizes <- lengths(rows)
  tokens <- as.character(unlist(rows))
  row <- rep(seq_along(rows), sizes)
  position <- sequence(sizes)
  in_rows <- function(is_found) seq_along(rows) %in% row[is_found]
  refuse(in_rows(tokens == "{" & position > 1L), "has a row weight in braces, which cannot be ",
         "read. Make the weights an attribute, and fit with `weights`.")
  is_sparse <- tokens[position == 1L] == "{"
  refuse(!is_sparse & sizes != length(omitted), "must have ", count_of(length(omitted), "value"),
         ", one for each attribute.")

  cells <- matrix(rep(omitted, length(rows)), length(omitted))
  cells[, !is_sparse] <- tokens[!is_sparse[row]]
  # A sparse row is "{", pairs of an index from 0 and a value, and "}".
  at <- which(is_sparse[row] & position %% 2L == 0L & position < sizes[row])
  index <- match(tokens[at], seq_along(omitted) - 1L)
  cell <- (row[at] - 1) * length(omitted) + index
  is_open <- is_sparse & (sizes %% 2L == 1L | tokens[cumsum(sizes)] != "}")
  refuse(is_open | in_rows(at[is.na(index) | duplicated(cell)]), "is a sparse row, which must ",
         "have pairs of an index from 0 to ", length(omitted) - 1L, " and a value, in braces.")
  cells[cell] <- tokens[at + 1L]
  refuse(colSums(is.na(cells)) > 0, "is a sparse row that leaves out a string or a date.")
  cells
}

arff_column <- function(tokens, attribute, line) {
  is_missing <- tokens == "?"
  values <- attribute$convert(replace(arff_unquote(tokens), is_missing, NA))
  wrong <- match(TRUE, is.na(values) & !is_missing)
  if (!is.na(wrong)) {
    abort_line(line[wrong], "has ", excerpt(tokens[wrong]), " for `", attribute$name,
               "`, which is not ", attribute$wanted, ".")
  }
  values
}
