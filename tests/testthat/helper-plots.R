# Runs `code` on a PDF device and reads back what it drew: the number of
# `pages`, and each piece of `text` with its size and its left end, in points.
drawn <- function(code, width = 7, height = 5) {
  file <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(file, code, width = width, height = height, compress = FALSE,
                  useKerning = FALSE)
  lines <- iconv(readLines(file, warn = FALSE), "ISO-8859-1", "UTF-8")
  parts <- utils::strcapture(
    "Tf (\\S+) \\S+ \\S+ \\S+ (\\S+) (\\S+) Tm \\((.*)\\) Tj$",
    grep(" Tj$", lines, value = TRUE),
    data.frame(size = 0, x = 0, y = 0, text = "")
  )
  parts$text <- gsub("\\\\(.)", "\\1", parts$text)
  c(parts, pages = sum(grepl("/Type /Page ", lines, fixed = TRUE)))
}

# Expects every box and branch label to be inside the room and clear of the
# rest.
expect_tidy_layout <- function(fit, room = c(6.9, 4.3), look = tree_look(),
                               style = diagram_style()) {
  local_null_device()
  graphics::plot.new()
  scene <- fit_diagram(tree_diagram(fit, look), style, room)
  at <- scene$places
  size <- scene$sizes
  half <- c(size$width, size$label_width[-1L]) / 2
  x <- c(at$x, at$x[-1L])
  top <- c(at$top, at$label_top[-1L])
  bottom <- top + c(size$height, size$label_height[-1L])
  meets <- abs(outer(x, x, `-`)) < outer(half, half, `+`) &
    outer(top, bottom, `<`) & outer(bottom, top, `>`)
  testthat::expect_false(any(meets[upper.tri(meets)]))
  testthat::expect_gte(min(x - half, top), -1e-6)
  testthat::expect_lte(max(x + half - room[1L], bottom - room[2L]), 1e-6)
  invisible(scene)
}
