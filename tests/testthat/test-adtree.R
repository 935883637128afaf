# Freund and Mason's algorithm, test by test. Returns each row's score.
boost_by_brute_force <- function(x, is_positive, weights, iterations) {
  sign <- ifelse(is_positive, 1, -1)
  tests <- unlist(lapply(x, function(column) {
    lapply(sort(unique(column)), function(value) {
      if (is.numeric(column) || is.ordered(column)) column < value else
        column == value
    })
  }), recursive = FALSE)
  score <- numeric(nrow(x))
  class_weights <- function(rows) {
    boosted <- weights * exp(-sign * score)
    c(sum(boosted[rows & is_positive]), sum(boosted[rows & !is_positive])) + 1
  }
  value <- function(rows) rows * -diff(log(class_weights(rows))) / 2
  nodes <- list(rep(TRUE, nrow(x)))
  score <- value(nodes[[1L]])
  for (i in seq_len(iterations)) {
    rules <- unlist(lapply(nodes, function(node) {
      lapply(tests, function(t) list(node & t %in% TRUE, node & t %in% FALSE))
    }), recursive = FALSE)
    rules <- Filter(function(rule) any(rule[[1L]]) && any(rule[[2L]]), rules)
    z <- vapply(rules, function(rule) {
      2 * sqrt(prod(class_weights(rule[[1L]]))) +
        2 * sqrt(prod(class_weights(rule[[2L]]))) +
        sum(class_weights(!rule[[1L]] & !rule[[2L]]))
    }, 0)
    best <- rules[[which.min(z)]]
    score <- score + value(best[[1L]]) + value(best[[2L]])
    nodes <- c(nodes, best)
  }
  score
}

stepped_table <- function(n, seed) {
  withr::with_seed(seed, {
    table <- data.frame(
      a = stats::rnorm(n), b = sample(8L, n, TRUE),
      g = factor(sample(letters[1:4], n, TRUE)),
      o = ordered(sample(5L, n, TRUE))
    )
    signal <- table$a * (table$g == "b") + (table$o > 2) - table$b / 8
    table[] <- lapply(table, function(x) replace(x, sample(n, n / 10), NA))
    cbind(table, y = factor(signal + stats::rnorm(n) / 2 > 0))
  })
}

test_that("the heart-disease tree is the one in the course", {
  heart <- reference_table("heart-cleveland.arff")
  fit <- adtree(num ~ ., heart, iterations = 6)
  nodes <- coef(fit)
  firsts <- nodes[match(1:6, nodes$rule), ]
  expect_identical(firsts$condition, c(
    "thal = normal", "ca < 0.5", "cp = asympt", "oldpeak < 2.35",
    "thalach < 160.5", "chol < 272"
  ))
  expect_identical(nodes$condition[firsts$parent],
                   c(NA, NA, NA, NA, "ca < 0.5", "ca < 0.5"))
  expect_equal(round(nodes$value, 3L), c(
    -0.089, -0.545, 0.622, -0.427, 0.259, -0.691, -0.258, 0.583, 0.629, 0.497,
    -0.433, -0.132, 1.091
  ))
  expect_equal(sum(residuals(fit) == 0), 257)
})

test_that("the rules and values are Weka's", {
  for (table in list(weka_table("diabetes"), weka_table("credit-g"))) {
    lines <- run_weka("ADTree", table, c("-B", "15"))
    lines <- grep("^(\\|.*)?: -?[0-9.]+$", lines, value = TRUE)
    nodes <- coef(adtree(y ~ ., table, iterations = 15))
    variables <- sub(".*\\([0-9]+\\)(\\S+) .*", "\\1", lines[-1L])
    expect_identical(nodes$variable[-1L], variables)
    expect_equal(round(nodes$value, 3L), as.double(sub(".*: ", "", lines)))
  }
})

test_that("the search is exhaustive, with weights and missing values", {
  for (seed in 1:4) {
    table <- stepped_table(120L, seed)
    w <- withr::with_seed(seed, stats::rexp(120L))
    expected <- boost_by_brute_force(table[1:4], table$y == "TRUE", w / mean(w),
                                     6L)
    fit <- adtree(y ~ ., table, weights = w, iterations = 6)
    expect_equal(predict(fit, table, type = "score"), expected)
  }
})

test_that("every way of scanning gives the same tree", {
  table <- stepped_table(3000L, 1L)
  expected <- coef(adtree(y ~ ., table, iterations = 25))
  for (way in c("table", "sort", "bound")) {
    expect_equal(coef(with_scan_way(way, adtree(y ~ ., table, iterations = 25))), expected)
  }
})

test_that("contributions sum to the score, which gives class and probability", {
  table <- stepped_table(200L, 1L)
  fit <- adtree(y ~ ., table)
  score <- predict(fit, table, type = "score")
  parts <- predict(fit, table, type = "contributions")
  expect_equal(rowSums(parts), score)
  expect_equal(predict(fit, type = "score"), score)
  expect_equal(predict(fit, table, type = "prob")[, "TRUE"], plogis(2 * score))
  expect_identical(predict(fit, table), factor(score > 0))
  for (rule in seq_along(fit$rules$variable)) {
    is_missing <- is.na(table[[fit$rules$variable[rule]]])
    expect_true(all(parts[is_missing, rule + 1L] == 0))
  }
  expect_error(predict(fit, type = "contributions"), "`newdata`")
})

test_that("cross-validated errors are those of trees fitted to the folds", {
  table <- stepped_table(90L, 2L)
  fit <- adtree(y ~ ., table, iterations = "cv", max_iterations = 12, xval = 90)
  for (n in c(0L, 3L, 12L)) {
    is_wrong <- vapply(1:90, function(i) {
      predict(adtree(y ~ ., table[-i, ], iterations = n), table[i, ]) !=
        table$y[i]
    }, NA)
    expect_equal(fit$cv_error[n + 1L], mean(is_wrong))
  }
  expect_equal(fit$iterations, which.min(fit$cv_error) - 1L)
  expect_equal(coef(fit),
               coef(adtree(y ~ ., table, iterations = fit$iterations)))
})

test_that("two classes are needed, among any number declared", {
  expect_error(adtree(Species ~ ., iris), "has 3 classes")
  fit <- adtree(Species ~ ., iris, subset = Species != "versicolor")
  expect_identical(predict(fit, iris[c(1L, 150L), ]), iris$Species[c(1L, 150L)])
  expect_equal(predict(fit, iris, type = "prob")[, "versicolor"], numeric(150L))
  for (bad in list(-1, NA, 1e10, 2.5, "best")) {
    expect_error(adtree(am ~ ., mtcars, iterations = bad), "`iterations`")
  }
  expect_error(adtree(am ~ ., mtcars, xval = 5), "must be \"cv\"")
})

test_that("splitters and prediction nodes are told apart", {
  fit <- adtree(y ~ ., stepped_table(200L, 1L), iterations = 8)
  boxes <- coppice:::adtree_diagram(fit, 3L)$nodes
  expect_equal(sum(boxes$is_round), length(fit$rules$parent))
  expect_identical(boxes$is_round, boxes$depth %% 2L == 1L)
  expect_equal(as.double(boxes$title[!boxes$is_round]),
               round(coef(fit)$value, 3L))
  expect_match(printed(fit), "\\|  \\(1\\) o < 3  \\[-0\\.[0-9]{3}\\]")
})

test_that("tree_nodes() lists both kinds of node, with their rows", {
  table <- stepped_table(200L, 1L)
  fit <- adtree(y ~ ., table, iterations = 8)
  nodes <- tree_nodes(fit)
  expect_identical(nodes$depth[-1L], nodes$depth[nodes$parent[-1L]] + 1L)
  expect_identical(is.na(nodes$prediction), !is.na(nodes$variable))
  values <- nodes[is.na(nodes$variable), ]
  expect_identical(values$prediction, coef(fit)$value)
  parts <- predict(fit, table, type = "contributions")
  reached <- vapply(values$prediction[-1L], \(value) sum(parts == value), 0)
  expect_equal(values$n, c(200, reached))
})

test_that("contributions that would not fit in memory are refused", {
  fit <- adtree(factor(am) ~ ., mtcars, iterations = 4)
  withr::local_options(coppice.max_bytes = 100)
  expect_error(predict(fit, mtcars, type = "contributions"), class = "coppice_error_size")
})
