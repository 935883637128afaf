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

# The line on which each item falls, when lines are filled in turn.
flow <- function(widths, room, gap) {
  line <- integer(length(widths))
  used <- Inf
  current <- 0L
  for (i in seq_along(widths)) {
    used <- used + gap + widths[i]
    if (i == 1L || used > room) {
      current <- current + 1L
      used <- widths[i]
    }
    line[i] <- current
  }
  line
}

# As many lines as flow() takes, but of like lengths.
even_flow <- function(widths, room, gap) {
  lines <- lapply(room * 10:20 / 20, flow, widths = widths, gap = gap)
  lines[[which.min(vapply(lines, max, 0L))]]
}

# One text, broken where `line` says.
fill_lines <- function(words, width, line = flow(nchar(words, "width"), width, 1L)) {
  breaks <- c(" ", "\n")[1L + (line[-1L] > line[-length(line)])]
  paste0(words, c(breaks, ""), collapse = "")
}

longest_label <- 60L

# Breaks long lines at spaces, and cuts very long ones short.
wrap_text <- function(text, width) {
  text <- as.character(text)
  is_long <- nchar(text, "width") > min(width, longest_label)
  text[is_long] <- vapply(split_lines(text[is_long]), function(lines) {
    is_cut <- nchar(lines, "width") > longest_label
    lines[is_cut] <- paste0(strtrim(lines[is_cut], longest_label - 3L), "...")
    # A sign stays with the value after it.
    words <- strsplit(lines, "(?<![<>=]) ", perl = TRUE)
    paste(vapply(words[lengths(words) > 0L], fill_lines, "", width), collapse = "\n")
  }, "")
  text
}

# The labels of branches, each of which is text or a list of items.
wrap_labels <- function(labels, width, most_lines) {
  is_list <- lengths(labels) != 1L
  text <- character(length(labels))
  text[!is_list] <- wrap_text(unlist(labels[!is_list]), width)
  text[is_list] <- vapply(labels[is_list], wrap_items, "", width, most_lines)
  text
}

# A list such as "a, b, c" on a few lines, with a count of what is left out.
wrap_items <- function(items, width, most_lines) {
  n_items <- length(items)
  items <- items[seq_len(min(n_items, width * most_lines))]
  if (any(nchar(items, "width") > longest_label)) items <- wrap_text(items, Inf)
  items <- paste0(items, c("", ",")[1L + (seq_along(items) < n_items)])
  line <- flow(nchar(items, "width"), width, 1L)
  if (max(line) <= most_lines) {
    return(fill_lines(items, width, line))
  }
  items <- items[line < most_lines]
  fill_lines(c(items, paste0("+", n_items - length(items), " more")), width)
}
