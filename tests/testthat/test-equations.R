# Printed models are read as R code here, and must give what predict() gives.

as_code <- function(text) {
  text <- gsub("([0-9]{4}-[0-9-]{5}( [0-9:.]{8,})?)", "instant('\\1')", text)
  text <- gsub("\\[([a-z]+) in \\{([^}]*)\\}\\]", "among(\\1, '\\2')", text)
  gsub("[[(]([a-z]+) = ([a-z]+)[])]", "among(\\1, '\\2')", text)
}

# The value of an expression in each row. Dates count in days, and date-times in seconds.
work_by_hand <- function(text, table) {
  tools <- list(
    h = function(u) pmax(u, 0), days = identity, seconds = identity,
    among = function(x, labels) x %in% strsplit(labels, ", ")[[1L]],
    instant = function(x) {
      as.double(as.POSIXct(x, "UTC")) / if (is.null(table$time)) 86400 else 1
    }
  )
  columns <- lapply(table, function(x) if (is.factor(x)) x else as.double(x))
  rep_len(eval(str2lang(as_code(text)), c(columns, tools)), nrow(table))
}

# The lines that follow `heading`, up to the next empty one.
lines_below <- function(fit, heading) {
  lines <- c(utils::capture.output(print(fit)), "")
  lines <- lines[-seq_len(grep(heading, lines)[1L])]
  lines[seq_len(match("", lines) - 1L)]
}

# Simulated: a bent line in one predictor of an awkward kind, and a factor.
awkward_lines <- function() {
  withr::local_seed(1)
  u <- stats::runif(300L)
  g <- factor(sample(c("p", "q", "r"), 300L, TRUE))
  y <- 12.3456 * u + 31.7 * pmax(u - 0.6, 0) + 3.21 * (g == "q") + stats::rnorm(300L, sd = 0.3)
  list(
    data.frame(lat = 48.1 + u / 10, g, y),
    data.frame(depth = -1e7 - u, g, y = y / 1e6),
    data.frame(x = u, g, y = y + 1e9),
    data.frame(skewed = exp(12 * u), g, y),
    data.frame(day = as.Date("2021-03-04") + round(200 * u), g, y),
    data.frame(time = as.POSIXct("2021-03-04 05:06:07", "UTC") + round(7200 * u), g, y)
  )
}

expect_near_enough <- function(by_hand, predicted, spread) {
  testthat::expect_lt(max(abs(by_hand - predicted)), 2e-3 * spread)
}

test_that("a leaf's equation gives what predict() gives", {
  for (table in awkward_lines()) {
    for (fit in list(m5(y ~ ., table), cart_lines(y ~ ., table))) {
      rules <- tree_rules(fit)
      labels <- leaf_text(fit, node_table(fit), 4L)
      for (i in seq_len(min(nrow(rules), 20L))) {
        node <- rules$node[i]
        rows <- table[predict(fit, type = "node") == node, ]
        in_print <- paste(lines_below(fit, paste0("^Model ", node, ":")), collapse = " ")
        in_plot <- grep(paste0("^Model ", node, "\n"), labels, value = TRUE)
        for (text in c(in_print, rules$model[i], gsub("\n", " ", in_plot))) {
          expect_near_enough(work_by_hand(sub("^.*?y = ", "", text), rows), predict(fit, rows),
                             diff(range(table$y)))
        }
      }
    }
  }
})

test_that("a predictor far from zero is measured from a round value", {
  table <- data.frame(lat = seq(48.1, 48.2, length.out = 60L), day = as.Date("2020-01-01") + 0:59)
  table$y <- 10 + 123.456 * (table$lat - 48.1)
  expect_match(printed(m5(y ~ lat, table)), "y = 10 + 123.5 * (lat - 48.1)", fixed = TRUE)
  expect_match(printed(m5(y ~ day, table)), "y = 10 + 0.2092 * days(day - 2020-01-01)",
               fixed = TRUE)
})

test_that("print() says what stands for a missing value", {
  table <- data.frame(x = c(1:40, NA), y = c(2 * 1:40, 41))
  expect_match(printed(m5(y ~ x, table)), "A missing x is taken as 20.5.", fixed = TRUE)
})

test_that("MARS's equation gives what predict() gives", {
  for (table in awkward_lines()) {
    fit <- mars_splines(y ~ ., table, degree = 2)
    expect_near_enough(work_by_hand(paste(lines_below(fit, "^y =$"), collapse = " "), table),
                       fitted(fit), diff(range(table$y)))
  }
})

test_that("the printed log odds of lmt() and MARS give their probabilities", {
  for (table in awkward_lines()) {
    table$y <- factor(rank(table$y) + withr::with_seed(1, stats::rnorm(300L, sd = 60)) > 150)
    fit <- lmt(y ~ ., table, maxdepth = 0, iterations = 30)
    lines <- lines_below(fit, "log odds of TRUE")
    terms <- sub("^ *(.*?) +[^ ]+$", "(\\1)", sub("(Intercept)", "1", lines, fixed = TRUE))
    sum <- paste(sub(".* ", "", lines), "*", terms, collapse = " + ")
    expect_near_enough(stats::plogis(work_by_hand(sum, table)), scores(fit, table)[, 2L], 0.5)

    fit <- mars_splines(y ~ ., table)
    sum <- paste(lines_below(fit, "^log odds"), collapse = " ")
    expect_near_enough(stats::plogis(work_by_hand(sum, table)), scores(fit, table)[, 2L], 0.5)
  }
})

test_that("the printed rules of an alternating tree give its scores", {
  for (table in awkward_lines()) {
    table$y <- factor(rank(table$y) + withr::with_seed(1, stats::rnorm(300L, sd = 60)) > 150)
    fit <- adtree(y ~ . - g, table)
    lines <- utils::capture.output(print(fit))
    lines <- grep("\\[[-+][0-9.]+\\]$", lines, value = TRUE)
    depth <- nchar(gsub("[^|]", "", lines))
    reached <- list(TRUE)
    score <- 0
    for (i in seq_along(lines)) {
      test <- if (i == 1L) "TRUE" else sub("^[| ]*\\([0-9]+\\) (.*)  \\[.*", "\\1", lines[i])
      reached[[depth[i] + 2L]] <- reached[[depth[i] + 1L]] & work_by_hand(test, table)
      score <- score + reached[[depth[i] + 2L]] * as.double(gsub(".*\\[|\\]", "", lines[i]))
    }
    expect_near_enough(score, predict(fit, type = "score"), 2)
  }
})

test_that("PRIM's printed bounds and means give what predict() gives", {
  for (table in awkward_lines()) {
    fit <- withr::with_seed(1, prim_boxes(y ~ . - g, table, maxboxes = 1))
    bounds <- sub("^ *if ", "", lines_below(fit, "^Box 1"))
    bounds <- sub("^(.*) <= (.*) < ", "\\1 <= \\2 & \\2 < ", bounds)
    lines <- grep(": mean", utils::capture.output(print(fit)), value = TRUE)
    means <- as.double(sub(".*mean ([^,]*),.*", "\\1", lines))
    by_hand <- means[2L - work_by_hand(bounds, table)]
    expect_near_enough(by_hand, fitted(fit), 3 * diff(range(table$y)))
  }
})
