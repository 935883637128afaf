# Measuring and wrapping the text of plots.

width_of <- function(text, type, font = 1L) {
  graphics::strwidth(device_text(text), "inches", cex = type$cex, font = font)
}

# pdf() and postscript() have no glyphs for these signs.
device_text <- function(text) {
  if (!l10n_info()[["UTF-8"]] ||
        names(grDevices::dev.cur()) %in% c("pdf", "postscript", "xfig")) {
    return(text)
  }
  text <- gsub("(^|\\s)>= ", "\\1\u2265 ", text)
  gsub("(^|\\s)<= ", "\\1\u2264 ", text)
}

split_lines <- function(text) strsplit(text, "\n", fixed = TRUE)

count_lines <- function(text) lengths(split_lines(text))

# The line on which each item falls, when lines are filled in turn. The items may be of several
# texts, which have these `sizes`.
flow <- function(widths, room, gap, sizes = length(widths)) cpp_flow(widths, sizes, room, gap)

# As many lines as flow() takes, but of like lengths.
even_flow <- function(widths, room, gap) {
  lines <- lapply(room * 10:20 / 20, flow, widths = widths, gap = gap)
  lines[[which.min(vapply(lines, max, 0L))]]
}

# A text from each run of `sizes` words, in lines of up to `width` characters.
fill_lines <- function(words, sizes, width) {
  line <- flow(nchar(words, "width"), width, 1L, sizes)
  before <- c(" ", "\n")[1L + (line > c(0L, line[-length(line)]))]
  before[sequence(sizes) == 1L] <- ""
  cpp_paste_runs(c(rbind(before, words)), 2L * sizes, "")
}

longest_label <- 60L

# Breaks long lines at spaces, and cuts very long ones short.
wrap_text <- function(text, width) {
  text <- as.character(text)
  is_long <- nchar(text, "width") > min(width, longest_label)
  if (!any(is_long)) {
    return(text)
  }
  lines <- split_lines(text[is_long])
  owner <- rep(seq_along(lines), lengths(lines))
  lines <- unlist(lines)
  is_cut <- nchar(lines, "width") > longest_label
  lines[is_cut] <- paste0(strtrim(lines[is_cut], longest_label - 3L), "...")
  # A sign stays with the value after it.
  words <- strsplit(lines[nzchar(lines)], "(?<![<>=]) ", perl = TRUE)
  filled <- fill_lines(as.character(unlist(words)), lengths(words), width)
  text[is_long] <- cpp_paste_runs(filled, tabulate(owner[nzchar(lines)], sum(is_long)), "\n")
  text
}

# Breaks the lines that are still longer than `width`, as names without spaces may be.
break_names <- function(text, width) {
  is_long <- grepl(paste0("[^\n]{", width + 2L, "}"), text)
  replace(text, is_long, fold_text(text[is_long], width, longest_label))
}

# An equation, from its `terms`, with lines that break only between those.
wrap_terms <- function(terms, width = 22L) {
  # Three lines' width holds a term with a date and time, so only a very long name is cut short.
  fill_lines(fold_text(terms, 3L * width, 1L), length(terms), width)
}

# The labels of branches, each of which is text or a list of items.
wrap_labels <- function(labels, width, most_lines) {
  is_list <- lengths(labels) != 1L
  text <- character(length(labels))
  text[!is_list] <- wrap_text(unlist(labels[!is_list]), width)
  if (any(is_list)) text[is_list] <- wrap_items(labels[is_list], width, most_lines)
  text
}

# Lists such as "a, b, c", each on a few lines with a count of what is left out.
wrap_items <- function(lists, width, most_lines) {
  n_items <- lengths(lists)
  n_tried <- pmin(n_items, width * most_lines)
  owner <- rep(seq_along(lists), n_tried)
  items <- wrap_text(unlist(lists)[sequence(n_tried, first_rows(n_items))], Inf)
  items <- paste0(items, c("", ",")[1L + (sequence(n_tried) < n_items[owner])])
  line <- flow(nchar(items, "width"), width, 1L, n_tried)
  overflowing <- unique(owner[line > most_lines])
  is_shown <- line < most_lines | !owner %in% overflowing
  n_left_out <- (n_items - tabulate(owner[is_shown], length(lists)))[overflowing]
  items <- c(items[is_shown], sprintf("+%d more", n_left_out))
  owner <- c(owner[is_shown], overflowing)
  fill_lines(items[order(owner)], tabulate(owner, length(lists)), width)
}

# Each text in at most `most_lines` lines of `width` characters. Unlike wrap_text(), it also breaks
# within long names. A text that is still too long loses its middle, since labels that start alike
# often differ at the end.
fold_text <- function(text, width, most_lines = 2L) {
  width <- max(5L, width)
  vapply(as.character(text), function(whole) {
    lines <- break_lines(whole, width)
    n_kept <- min(nchar(whole), width * most_lines)
    while (length(lines) > most_lines) {
      n_kept <- n_kept - 1L
      ends <- substring(whole, c(1L, nchar(whole) - n_kept %/% 2L + 1L),
                        c(n_kept - n_kept %/% 2L, nchar(whole)))
      lines <- break_lines(paste(ends, collapse = "..."), width)
    }
    paste(lines, collapse = "\n")
  }, "", USE.NAMES = FALSE)
}

# Breaks after spaces, underscores and the dots in names, and within a word only if it fills a line:
# before a capital if that will do, and otherwise anywhere.
break_lines <- function(text, width) {
  if (is.na(text) || nchar(text, "width") <= width) {
    return(split_lines(text)[[1L]])
  }
  pieces <- function(text, pattern) regmatches(text, gregexpr(pattern, text, perl = TRUE))
  unlist(lapply(split_lines(text)[[1L]], function(line) {
    words <- pieces(line, ".+?([ _]+|[.](?=\\pL)|$)")[[1L]]
    for (pattern in c(".+?((?<=\\p{Ll})(?=\\p{Lu})|$)", "\\X")) {
      is_long <- nchar(trimws(words), "width") > width
      parts <- replace(as.list(words), is_long, pieces(words[is_long], pattern))
      words <- as.character(unlist(parts))
    }
    row <- flow(nchar(words, "width"), width + 1L, 0L)
    trimws(vapply(split(words, row), paste, "", collapse = ""))
  }), use.names = FALSE)
}

# Folds each text so that it is at most `room` inches wide. A formula is left as it is.
fit_text <- function(text, room, cex, most_lines = 2L, font = 1L) {
  if (is.language(text) || length(text) == 0L) {
    return(text)
  }
  vapply(as.character(text), function(whole) {
    width <- nchar(whole, "width")
    folded <- fold_text(whole, width, most_lines)
    repeat {
      excess <- graphics::strwidth(folded, "inches", cex = cex, font = font) / room
      if (excess <= 1 || width <= 5L) break
      width <- min(width - 1L, ceiling(max(nchar(split_lines(folded)[[1L]], "width")) / excess))
      folded <- fold_text(whole, width, most_lines)
    }
    folded
  }, "", USE.NAMES = FALSE)
}
