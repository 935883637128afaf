# Reads CSV files, and Patera's format, which is CSV under a line of counts. data.table::fread()
# finds the separator and the start of the table, and splits the cells.

read_csv <- function(lines, numbers, na, sep, dec, skip) {
  for (package in c("data.table", "utf8")) {
    if (!requireNamespace(package, quietly = TRUE)) {
      abort("`read_training_set()` needs the package ", package, ".")
    }
  }
  lines <- lines[seq_along(lines) > (skip %||% 0L) & cumsum(has_value(lines)) > 0L]
  # Excel names the separator in a first line such as sep=;
  if (grepl("^sep=[,;\t|]", lines[1L])) {
    sep <- substr(lines[1L], 5L, 5L)
    lines <- lines[-1L]
  }
  if (length(lines) < 2L) abort_data("The file holds no table.")
  lines <- without_title_above_size(lines)
  declared <- declared_size(lines[1L])
  has_class <- length(declared) > 0L
  cells <- split_cells(if (has_class) lines[-1L] else lines, sep, starts_at_names = !is.null(skip))
  if (has_class) check_declared_size(declared, c(length(cells[[1L]]) - 1L, length(cells)))

  names <- clean_cells(vapply(cells, `[`, "", 1L))
  if (!has_class && is.null(skip)) check_is_header(names)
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

has_value <- function(lines) grepl("[^ \t,;|]", lines, perl = TRUE, useBytes = TRUE)

# The numbers of rows and columns, if this is the line of Patera's format that has them.
declared_size <- function(line) {
  counts <- "^[\"[:space:]]*([0-9]+)[\",;|[:space:]]+([0-9]+)[\",;|[:space:]]*$"
  as.double(regmatches(line, regexec(counts, line))[[1L]][-1L])
}

without_title_above_size <- function(lines) {
  filled <- utils::head(which(has_value(utils::head(lines, 9L))), 3L)
  is_title <- length(filled) == 3L && !grepl("[,;\t|] *[^ \t,;|]", lines[1L]) &&
    length(declared_size(lines[1L])) == 0L && length(declared_size(lines[filled[2L]])) > 0L &&
    grepl("[[:alpha:]]", lines[filled[3L]])
  if (!is_title) {
    return(lines)
  }
  report_title(lines[1L])
  lines[filled[2L]:length(lines)]
}

report_title <- function(title) {
  if (length(title) > 0L) message("Left out the title ", excerpt(title), ".")
}

check_is_header <- function(names) {
  if (mean(is_number_text(names)) > 0.5) {
    abort_data("The line of names, ", excerpt(toString(names)), ", looks like a row. If it does ",
               "have the names, set `skip` to the number of lines above it.")
  }
}

# The text of each column, with its name first.
split_cells <- function(lines, sep, starts_at_names) {
  advice <- "Its rows must all have the same number of values. Check `sep` and `skip`."
  lines <- sub("^ +$", "", lines, perl = TRUE)
  # Given a title or labels of several words, fread() might take spaces for the separator.
  if (sep == "auto" && !grepl(" ", trimws(lines[1L])) && !any(grepl("[,;\t|]", lines))) sep <- ","
  first <- if (sep == "auto") match(TRUE, grepl("[,;\t|]", utils::head(lines, 9L)), 1L) else 1L
  # As one string, the text keeps its encoding in any locale.
  cells <- unname(as.list(or_unreadable(data.table::fread(
    text = paste(c(lines[first:length(lines)], ""), collapse = "\n"), sep = sep, header = FALSE,
    na.strings = NULL, colClasses = "character", blank.lines.skip = TRUE, encoding = "UTF-8",
    showProgress = FALSE
  ), advice)))

  # fread() does not say which lines it passed over at the top, and they must not be rows.
  lines <- lines[grepl("[^ \t]", lines, perl = TRUE, useBytes = TRUE)]
  broken <- unlist(lapply(cells, grep, pattern = "\n", fixed = TRUE, value = TRUE))
  n_continued <- sum(lengths(strsplit(broken, "\n\\s*")) - 1L)
  title <- lines[seq_len(max(length(lines) - length(cells[[1L]]) - n_continued, 0L))]
  header <- completed_header(title[length(title)], cells, starts_at_names)
  if (!is.null(header)) {
    return(split_cells(replace(lines, length(title), header), sep, FALSE))
  }
  if (length(title) > 1L && grepl("[,;\t|]", title[1L]) || any(grepl("^\"", broken))) {
    abort_data("Cannot read the file from ", excerpt(c(title, broken)[1L]), " on. ", advice)
  }
  if (sep == "auto" && any(vapply(cells, all_have_separators, NA))) {
    abort_data("Cannot tell what separates the values in ", excerpt(lines[1L]), ". Set `sep`.")
  }

  without_padding(cells, title)
}

# The name is tested first, which spares most columns the search.
all_have_separators <- function(column) {
  grepl("[;\t|]", column[1L]) && all(grepl("[;\t|]", column))
}

# fread() passes over a line of names that is one short. That is so if only the rows end in a
# separator, or if they start with their own names, as write.table() saves them. This gives such a
# `line` with the empty name put in, and NULL for any other.
completed_header <- function(line, cells, is_known_header) {
  bare <- gsub("\"[^\"]*\"", "", line)
  separators <- unlist(regmatches(bare, gregexpr("[,;\t|]", bare)))
  if (length(unique(separators)) != 1L || length(separators) != length(cells) - 2L) {
    NULL
  } else if (!any(nzchar(cells[[length(cells)]]))) {
    paste0(line, separators[1L])
  } else if (is_known_header || nchar(bare) == length(separators)) {
    paste0(separators[1L], line)
  }
}

# A spreadsheet pads the table, and its title too, with empty cells.
without_padding <- function(cells, title) {
  is_filled <- lapply(cells, nzchar)
  is_used <- Reduce(`|`, is_filled)
  is_title <- is_used & cumsum(Reduce(`|`, is_filled[-1L], !any(unlist(is_filled[-1L])))) == 0L
  title <- c(title, cells[[1L]][is_title])
  report_title(title)
  if (!any(is_used)) abort_data("The file holds no table.")
  lapply(cells[vapply(is_filled, any, NA)], `[`, is_used & !is_title)
}

check_declared_size <- function(declared, found) {
  if (any(declared != found)) {
    describe <- function(size) paste(count_of(size[1L], "row"), "and", count_of(size[2L], "column"))
    abort_data("The first line declares ", describe(declared), ", but under a line of names the ",
               "file has ", describe(found), ".")
  }
}
