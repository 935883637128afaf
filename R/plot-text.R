# Writing, measuring and wrapping the text of plots.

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

# One value of a predictor, of any type.
format_value <- function(value, digits = 5L) {
  if (is.na(value)) {
    return("missing")
  }
  if (is.factor(value)) {
    return(quote_labels(as.character(value)))
  }
  # For a time of day, `digits` would count parts of a second.
  format(value, digits = if (inherits(value, "POSIXct")) 0L else digits)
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
fill_lines <- function(words, sizes, width, between = " ") {
  line <- flow(nchar(words, "width"), width, nchar(between), sizes)
  before <- c(between, "\n")[1L + (line > c(0L, line[-length(line)]))]
  before[sequence(sizes) == 1L] <- ""
  cpp_paste_runs(c(rbind(before, words)), 2L * sizes, "")
}

# Where a name may be broken, from the best place to the worst: after an underscore or a dot, before
# a capital, and after any character.
name_joints <- c("[ _]+|[.](?=\\pL)", "\\p{Ll}(?=\\p{Lu})", "\\X *")

# Breaks each text into lines of `width` characters at its spaces, but keeps a sign such as `<` with
# the value after it. With `breaks_names`, a word that is too long for a line is broken too.
wrap_text <- function(text, width, breaks_names = TRUE) {
  text <- paste(text)
  is_long <- nchar(text, "width") > width
  if (!any(is_long)) {
    return(text)
  }
  split_after <- function(text, pattern) {
    strsplit(gsub(paste0("(", pattern, ")"), "\\1\r", text, perl = TRUE), "\r", fixed = TRUE)
  }
  lines <- split_lines(text[is_long])
  # Each word keeps the space after it, so a line may be one longer until that is taken off.
  pieces <- split_after(paste0(unlist(lines), " "), "(?<![<>=]) +")
  owner <- rep(seq_along(pieces), lengths(pieces))
  words <- unlist(pieces)
  for (joint in if (breaks_names) name_joints) {
    is_wide <- nchar(words, "width") - endsWith(words, " ") > width
    if (!any(is_wide)) break
    pieces <- replace(as.list(words), is_wide, split_after(words[is_wide], joint))
    owner <- rep(owner, lengths(pieces))
    words <- unlist(pieces)
  }
  filled <- fill_lines(words, tabulate(owner), width + 1L, "")
  filled <- gsub(" +(?=\n|$)", "", filled, perl = TRUE)
  replace(text, is_long, cpp_paste_runs(filled, lengths(lines), "\n"))
}

# Wraps each text in at most `most_lines` lines. One that needs more loses its middle, since labels
# that start alike often differ at the end.
fold_text <- function(text, width, most_lines = 2L) {
  width <- max(5L, width)
  text <- paste(text)
  folded <- wrap_text(text, width)
  n_kept <- pmin(nchar(text), width * most_lines)
  repeat {
    long <- which(count_lines(folded) > most_lines)
    if (length(long) == 0L) {
      return(folded)
    }
    n_kept <- n_kept - 1L
    n_last <- n_kept[long] %/% 2L
    start <- substr(text[long], 1L, n_kept[long] - n_last)
    end <- substr(text[long], nchar(text[long]) - n_last + 1L, nchar(text[long]))
    folded[long] <- wrap_text(paste0(start, "...", end), width)
  }
}

longest_label <- 60L

# Takes the middle out of any label of one line that has more than `longest_label` characters.
shorten_labels <- function(text) {
  is_long <- nchar(text, "width") > longest_label & !grepl("\n", text, fixed = TRUE)
  replace(text, is_long, fold_text(text[is_long], longest_label, 1L))
}

# The titles of boxes. A name is broken only if it is longer than the middle one of `wrap_widths`.
wrap_titles <- function(titles, width) {
  wrap_text(wrap_text(shorten_labels(titles), width, FALSE), max(width, wrap_widths[2L]))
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
  text[!is_list] <- wrap_text(shorten_labels(unlist(labels[!is_list])), width, FALSE)
  if (any(is_list)) text[is_list] <- wrap_items(labels[is_list], width, most_lines)
  text
}

# Lists such as "a, b, c", each on a few lines with a count of what is left out.
wrap_items <- function(lists, width, most_lines) {
  n_items <- lengths(lists)
  n_tried <- pmin(n_items, width * most_lines)
  owner <- rep(seq_along(lists), n_tried)
  items <- shorten_labels(unlist(lists)[sequence(n_tried, first_rows(n_items))])
  items <- paste0(items, c("", ",")[1L + (sequence(n_tried) < n_items[owner])])
  line <- flow(nchar(items, "width"), width, 1L, n_tried)
  overflowing <- unique(owner[line > most_lines])
  is_shown <- line < most_lines | !owner %in% overflowing
  n_left_out <- (n_items - tabulate(owner[is_shown], length(lists)))[overflowing]
  items <- c(items[is_shown], sprintf("+%d more", n_left_out))
  owner <- c(owner[is_shown], overflowing)
  fill_lines(items[order(owner)], tabulate(owner, length(lists)), width)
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
