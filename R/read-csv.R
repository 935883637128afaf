# Reads CSV files, and Patera's format, which is CSV under a line of counts. data.table::fread()
# finds the separator and splits the cells. It drops lines that do not fit its guess without a
# word, so the checks here account for every line.

read_csv <- function(lines, numbers, na, sep, dec, skip) {
  for (package in c("data.table", "utf8")) {
    if (!requireNamespace(package, quietly = TRUE)) {
      abort("`read_training_set()` needs the package ", package, ".")
    }
  }
  # Excel names the separator in a first line such as sep=;
  named_sep <- captures(lines[1L], "^\"?sep=([,;\t|])")
  if (sep == "auto") sep <- named_sep %||% sep
  lines <- drop_empty_rows(lines[seq_along(lines) > (skip %||% length(named_sep))])
  if (length(lines) < 2L) abort_data("The file holds no table.")

  counts <- "^[\"[:space:]]*([0-9]+)[\",;|[:space:]]+([0-9]+)[\",;|[:space:]]*$"
  declared <- if (is.null(skip)) as.double(captures(lines[1L], counts))
  has_class <- length(declared) > 0L
  cells <- if (has_class) {
    declared_cells(lines[-1L], sep, declared)
  } else {
    plain_cells(lines, sep, may_have_title = is.null(skip))
  }

  names <- clean_cells(vapply(cells, `[`, "", 1L))
  columns <- stats::setNames(lapply(cells, `[`, -1L), names)
  # write.csv() saves the rows' names as a first column without a name.
  row_names <- if (!has_class && names[1L] == "" && !anyDuplicated(columns[[1L]])) columns[[1L]]
  if (!is.null(row_names)) columns <- columns[-1L]
  check_column_names(names(columns))
  may_be_numbers <- numbers & seq_along(columns) <= length(columns) - has_class
  table <- new_data_frame(read_columns(columns, may_be_numbers, na, dec))
  if (any(row_names != seq_along(row_names))) row.names(table) <- row_names
  table
}

# What the groups of `pattern` match in a line, or NULL.
captures <- function(line, pattern) {
  found <- regmatches(line, regexec(pattern, line))[[1L]]
  if (length(found) > 0L) found[-1L]
}

count_in <- function(text, character) {
  nchar(text, "bytes") - nchar(gsub(character, "", text, fixed = TRUE), "bytes")
}

drop_empty_rows <- function(lines) {
  is_empty <- grepl("^[\\h,;|]*+$", lines, perl = TRUE)
  if (!any(is_empty)) {
    return(lines)
  }
  # An empty line inside a quoted cell stays. The mark in 5" disk opens no cell.
  is_odd <- count_in(lines, "\"") %% 2L == 1L
  has_open_cell <- any(grepl("(^|[,;\t|]) *\"", lines[is_odd]))
  lines[!is_empty | (has_open_cell & cumsum(is_odd) %% 2L == 1L)]
}

# A list of `cells`, with the text of each column, and the lines that fread() `passed_over`.
split_cells <- function(lines, sep, is_one_column) {
  # fread() would split a single column at its spaces, so it gets a separator that no text has.
  if (is_one_column) {
    lines <- sub("[,;\t|]+$", "", lines)
    sep <- "\037"
  }
  # As one string, the text keeps its encoding in any locale.
  text <- paste(c(lines, ""), collapse = "\n")
  cells <- or_unreadable(data.table::fread(
    text = text, sep = sep, header = FALSE, na.strings = NULL, colClasses = "character",
    blank.lines.skip = TRUE, encoding = "UTF-8", data.table = FALSE, showProgress = FALSE
  ), "Its rows must all have the same number of values, and close their quotes.")
  cells <- unname(as.list(cells))
  broken <- unlist(lapply(cells, grep, pattern = "\n", fixed = TRUE, value = TRUE))
  unclosed <- broken[count_in(broken, "\"") %% 2L == 1L]
  if (length(unclosed) > 0L) abort_data("A quote is never closed: ", excerpt(unclosed[1L]), ".")
  # A row takes one line, and one more for each line break in its cells. Blank lines do not count.
  lines <- grep("[^ \t]", lines, perl = TRUE, value = TRUE)
  n_continued <- sum(count_in(replace_bytes("\n[ \t\n]*\n", "\n", broken), "\n"))
  n_passed <- length(lines) - length(cells[[1L]]) - n_continued
  list(cells = drop_padding(cells), passed_over = lines[seq_len(max(n_passed, 0L))])
}

# Spreadsheets pad a table with empty rows and columns.
drop_padding <- function(cells) {
  is_filled <- lapply(cells, nzchar)
  rows <- which(Reduce(`|`, is_filled))
  if (length(rows) == 0L) abort_data("The file holds no table.")
  lapply(cells[vapply(is_filled, any, NA)], `[`, rows)
}

declared_cells <- function(lines, sep, declared) {
  is_one_column <- declared[2L] == 1 && is.na(first_with_two_values(lines, sep))
  split <- split_cells(lines, sep, is_one_column)
  found <- c(length(split$cells[[1L]]) - 1L, length(split$cells))
  if (any(declared != found)) {
    describe <- function(size) paste(count_of(size[1L], "row"), "and", count_of(size[2L], "column"))
    if (length(split$passed_over) > 0L) abort_uneven(split$passed_over)
    abort_data("The first line declares ", describe(declared), ", but under a line of names the ",
               "file has ", describe(found), ".")
  }
  split$cells
}

plain_cells <- function(lines, sep, may_have_title) {
  first <- first_with_two_values(lines, sep)
  is_one_column <- is.na(first)
  n_title <- if (may_have_title && !is_one_column) first - 1L else 0L
  split <- split_cells(lines[seq_along(lines) > n_title], sep, is_one_column)
  # One line can be a title with a comma in it. More could be the names and a short row.
  if (length(split$passed_over) > may_have_title) abort_uneven(split$passed_over)
  title <- c(lines[seq_len(n_title)], split$passed_over)
  line_of_names <- lines[length(title) + 1L]
  top <- lapply(split$cells, utils::head, 100L)
  if (length(top[[1L]]) < 2L) {
    abort_data("The file has no row with the same number of values as its line of names.")
  }
  if (sep == "auto") check_separator(top, line_of_names, is_one_column)
  if (may_have_title) check_line_of_names(top, line_of_names)
  if (length(title) > 0L) message("Left out the title ", excerpt(title), ".")
  split$cells
}

# The lines above this one are a title. fread() cannot tell, once a spreadsheet has padded them to
# the width of the table.
first_with_two_values <- function(lines, sep) {
  marks <- if (sep == "auto") ",;\t|" else sep
  unquoted <- replace_bytes("\"[^\"]*\"", "x", paste(utils::head(lines, 100L), collapse = "\n"))
  top <- strsplit(unquoted, "\n", fixed = TRUE)[[1L]]
  match(TRUE, grepl(sprintf("[%s] *[^%s ]", marks, marks), top))
}

abort_uneven <- function(lines) {
  abort_data("The lines ", excerpt(lines), " do not all have the same number of values as the ",
             "rows under them. If they are a title, set `skip`.")
}

# A wrong separator leaves the right one in every cell of a column, or splits a line at its spaces.
check_separator <- function(cells, line_of_names, is_one_column) {
  marks <- if (is_one_column) " " else "[;\t|]"
  is_unsplit <- any(vapply(cells, function(x) all(grepl(marks, x)), NA))
  names <- vapply(cells, `[`, "", 1L)
  is_at_spaces <- paste(names, collapse = " ") == replace_bytes(" +", " ", line_of_names)
  if (is_unsplit || (is_at_spaces && !is_one_column)) {
    abort_data("Cannot tell what separates the values in ", excerpt(line_of_names), ". Set `sep`. ",
               "For a single column, that is `sep = \";\"`.")
  }
}

# In a file without names, the first row would be taken for them and lost.
check_line_of_names <- function(cells, line) {
  is_like_rest <- vapply(cells, function(x) is_number_text(x[1L]) || x[1L] %in% x[-1L], NA)
  is_word_over_numbers <- vapply(cells, function(x) {
    grepl("^[[:alpha:]]", x[1L]) && x[1L] != "NA" && all(is_number_text(x[-1L]))
  }, NA)
  if (mean(is_like_rest) > 0.5 && !any(is_word_over_numbers)) {
    abort_data("The line ", excerpt(line), " looks like a row, and needs a line above it with a ",
               "name for each value. If it has the names, set `skip` to the number of lines ",
               "above it. If it is one number with a decimal comma, set `sep = \";\"`.")
  }
}
