# A table with every type of column, gaps, and names and labels that need
# quoting.
awkward_table <- function(seed, response, n = 300L) {
  withr::local_seed(seed)
  labels <- c("it's", "a,b", "", "NA", "\"q\"", "caf\u00e9", "'); --", "A", "a")
  signal <- stats::rnorm(n)
  near <- function() signal + stats::rnorm(n)
  table <- data.frame(
    `my "x"` = near() / 3, score = round(near()), flag = near() > 0,
    label = factor(labels[1 + floor(2 * near()) %% 9]),
    grade = cut(near(), 4L, c("w", "x", "y", "z"), ordered_result = TRUE),
    day = as.Date("2020-01-01") + round(9 * near()),
    time = as.POSIXct("2020-01-01", tz = "UTC") + round(999 * near()),
    wait = as.difftime(near(), units = "mins"), check.names = FALSE
  )
  for (j in seq_along(table)) table[sample(n, n / 6), j] <- NA
  table$y <- switch(response, number = signal,
                    "two classes" = cut(signal, 2L, labels[1:2]),
                    classes = cut(signal, 3L, labels[1:3]))
  table
}

# New rows: some blank, some with an unseen level, and some exactly on each cut
# and on the doubles next to it.
awkward_rows <- function(fit, seed, has_inf = TRUE) {
  rows <- awkward_table(seed + 1000L, "number", 900L)
  rows$label <- replace(as.character(rows$label), 1:40, "unseen")
  rows[41:50, ] <- NA
  for (j in 1:2) {
    cuts <- c(0.5, cuts_of(fit, j))
    near <- c(cuts, cpp_adjacent(cuts, TRUE), cpp_adjacent(cuts, FALSE),
              if (has_inf) c(-Inf, Inf))
    if (!has_inf) near <- near[abs(near) < .Machine$double.xmax]
    rows[301:900, j] <- withr::with_seed(j, sample(near, 600L, TRUE))
  }
  rows
}

# The values of a predictor at which any model changes its answer.
cuts_of <- function(fit, j) {
  if (inherits(fit, "coppice_forest")) {
    return(unlist(lapply(seq_len(fit$ntree), function(index) {
      cuts_of(forest_tree(fit, index), j)
    })))
  }
  if (inherits(fit, "coppice_tree")) {
    nodes <- node_table(fit)
    return(nodes$cuts[rep(nodes$variable, nodes$n_cuts) == j])
  }
  parts <- c(fit[["faces"]], list(fit[["rules"]]))
  unlist(lapply(parts, function(part) part$cut[part$variable == j]))
}

# Trees that between them route rows in every way.
awkward_trees <- function(seed) {
  withr::local_seed(seed)
  numbers <- awkward_table(seed, "number")
  classes <- awkward_table(seed, "classes")
  list(
    cart(y ~ ., numbers, cp = 0.002, minsplit = 6, usesurrogate = seed %% 3),
    cart(y ~ ., classes, cp = 0, minsplit = 6, maxsurrogate = seed %% 2 * 5),
    cart(y ~ ., classes, cp = 1), c45(y ~ ., classes),
    chaid(y ~ ., numbers, alpha = 0.5, minsplit = 10, minbucket = 3),
    reptree(y ~ ., numbers), random_tree(y ~ ., numbers, maxdepth = 4),
    stump(y ~ ., classes)
  )
}

predict_quietly <- function(...) {
  unname(suppressWarnings(predict(...), classes = "coppice_warning_levels"))
}
