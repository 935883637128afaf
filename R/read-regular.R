# A quick way to read a regular CSV file. The general way, text_columns(), spends most of its time
# making an R string of each line and each number. Here one search of the whole text shows that some
# columns hold only plain numbers, and fread() converts those. The table is the same, except that a
# number with a far-off exponent, such as 1e-40, may differ in its last bit.
#
# A file is regular if it has no title, one kind of separator, no separator inside a value, and no
# row that is empty, short or long.

# This leaves out codes, and whole numbers that may be too large for an integer.
plain_number_pattern <- "-?+(?:0|[1-9][0-9]{0,8}+)(?:[.][0-9]{1,20}+)?+(?:[eE][-+]?+[0-9]{1,2}+)?+"
plain_label_pattern <- "\"[^\",;\t|\n]*+\"|[^\",;\t|\n]*+"

# The pattern for a wider row would be too large to compile.
most_regular_columns <- 2000L

# As text_columns(), but plain numbers are converted already. It is NULL if the file is not regular,
# or has no column of such numbers.
regular_columns <- function(text, sep, na) {
  # The last of these lines may be cut short.
  lines <- utils::head(utils::head(text_lines(substr(text, 1L, 1e5)), -1L), 100L)
  declared <- declared_size(lines[1L])
  has_class <- length(declared) > 0L
  top <- top_cells(lines[seq_along(lines) > has_class], sep)
  if (is.null(top) || any(is_number_text(na))) {
    return(NULL)
  }
  na <- intersect(na, c("", "?", "NA"))
  number <- paste(c(plain_number_pattern, sprintf("\\Q%s\\E", na)), collapse = "|")
  # The first rows say which columns to try. The class and the rows' names are always text.
  is_plain <- nzchar(top$names) & seq_along(top$names) <= length(top$names) - has_class &
    apply(top$rows, 2L, function(x) all(matches_whole(x, number)) && !all(x %in% na))
  n_above <- 1L + has_class
  first_row <- sum(nchar(lines[seq_len(n_above)], "bytes") + 1L) + 1L
  if (!any(is_plain) || any(irregular_lines(text, top$sep, is_plain, number) >= first_row)) {
    return(NULL)
  }
  read <- function(is_wanted, ...) {
    if (any(is_wanted)) fread_columns(text, top$sep, ..., skip = n_above, select = which(is_wanted))
  }
  columns <- c(read(is_plain, na.strings = na, colClasses = NULL, dec = ".", logical01 = FALSE),
               read(!is_plain))
  # The numbers came first, so the columns are put back in the file's order.
  list(columns = stats::setNames(columns[order(order(!is_plain))], top$names), declared = declared)
}

# The `sep`, the `names` and a matrix of the `rows` in the first lines of a table, or NULL if those
# are not regular. Only the first column may lack a name.
top_cells <- function(lines, sep) {
  found <- Filter(function(mark) grepl(mark, lines[1L], fixed = TRUE), c(",", ";", "\t", "|"))
  if (length(lines) < 2L || length(found) != 1L || !sep %in% c("auto", found)) {
    return(NULL)
  }
  cells <- strsplit(paste0(lines, found), found, fixed = TRUE)
  if (any(lengths(cells) != lengths(cells)[1L]) || lengths(cells)[1L] > most_regular_columns) {
    return(NULL)
  }
  cells <- do.call(rbind, cells)
  is_filled <- array(grepl("[^\" ]", cells), dim(cells))
  names <- cells[1L, ]
  if (all(matches_whole(names, plain_label_pattern), is_filled[1L, -1L], any(is_filled[, 1L]))) {
    list(sep = found, names = trimws(gsub("\"", "", names)), rows = cells[-1L, , drop = FALSE])
  }
}

# The byte at which each line starts that is empty, or does not have a `number` in each column that
# `is_plain` and a label in every other. The first line is not looked at.
irregular_lines <- function(text, sep, is_plain, number) {
  row <- paste(ifelse(is_plain, "(?&number)", "(?&label)"), collapse = paste0("[", sep, "]"))
  pattern <- paste0("\n(?!\\z|(?![\" ,;\t|]*+$)", row, "$)",
                    "(?(DEFINE)(?<number>", number, ")(?<label>", plain_label_pattern, "))")
  gregexpr(paste0("(?m)", pattern), text, perl = TRUE, useBytes = TRUE)[[1L]] + 1L
}
