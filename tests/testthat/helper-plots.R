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

# Expects the text that `code` draws to lie on the page, with no piece over another.
expect_clear_text <- function(code, width = 5, height = 4) {
  file <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(file, code, width = width, height = height, compress = FALSE, useKerning = FALSE)
  lines <- grep(" Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  parts <- utils::strcapture(
    "/F(\\d+) 1 Tf (\\S+) (\\S+) \\S+ \\S+ (\\S+) (\\S+) Tm \\((.*)\\) Tj$", lines,
    data.frame(font = 0L, across = 0, up = 0, x = 0, y = 0, text = "")
  )
  parts <- parts[nzchar(parts$text), ]
  size <- pmax(parts$across, parts$up)
  local_null_device()
  long <- size * 6 * unlist(Map(graphics::strwidth, gsub("\\\\(.)", "\\1", parts$text), "inches",
                                font = parts$font - 1L))
  is_upright <- parts$up > 0
  left <- parts$x - is_upright * 0.72 * size
  right <- parts$x + ifelse(is_upright, 0.15 * size, long)
  bottom <- parts$y - (!is_upright) * 0.15 * size
  top <- parts$y + ifelse(is_upright, long, 0.72 * size)
  meets <- outer(left, right, `<`) & outer(right, left, `>`) & outer(bottom, top, `<`) &
    outer(top, bottom, `>`)
  is_off <- left < 0 | bottom < 0 | right > 72 * width | top > 72 * height
  stopifnot(nrow(parts) > 0L)
  testthat::expect_identical(parts$text[is_off | rowSums(meets) > 1L], character())
}

# Iris, with names that are too long for a small figure.
long_iris <- function() {
  table <- stats::setNames(iris, c(
    "length_of_the_sepal_in_centimetres_as_measured", "Width of the sepal, in centimetres, at most",
    "petal.length.in.centimetres.measured.twice", "PetalWidthInCentimetresWithoutAnyBreaks", "y"
  ))
  levels(table$y) <- paste("Iris", levels(table$y), "from the Gaspe peninsula in Quebec")
  table$soil <- paste("a rather long name for the soil of plot", rep(1:4, c(40L, 40L, 40L, 30L)))
  table
}

# For each kind of plot, a result with long labels and the arguments that choose the picture.
results_to_draw <- function() {
  withr::local_seed(1)
  table <- long_iris()
  names <- names(table)
  tree <- cart(y ~ ., table)
  forest <- random_forest(y ~ ., table, ntree = 10)
  held_out <- cross_validate(tree, folds = 3)
  shap <- shap_values(forest, table)
  numbers <- length_of_the_sepal_in_centimetres_as_measured ~ .
  boxes <- prim_boxes(numbers, table)
  mars <- mars_splines(numbers, table, degree = 2)
  ranks <- rank_models(stats::setNames(list(tree, stump(y ~ ., table)), names[1:2]), folds = 3)
  list(
    list(held_out), list(held_out, "roc", main = strrep("A long title. ", 6L)),
    list(held_out, "precision_recall"), list(held_out, "calibration"), list(held_out, "threshold"),
    list(held_out, "confusion"), list(assess(mars)), list(ranks),
    list(tune_settings(tree, maxdepth = 1:3, folds = 2)$tuning),
    list(shap), list(shap, row = 71), list(shap, variable = "soil", colour_by = names[1L]),
    list(shap, "importance"), list(variable_importance(forest)),
    list(partial_dependence(forest, table, names[3:4], grid = 4)), list(proximity(forest)),
    list(boxes), list(boxes, table, c("soil", names[3L])), list(mars), list(mars, "selection"),
    list(tree)
  )
}
