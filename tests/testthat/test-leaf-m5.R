# Backward elimination with lm().
drop_weak_terms <- function(table, terms) {
  repeat {
    model <- stats::lm(stats::reformulate(c("1", terms), "y"), table)
    f <- summary(model)$coefficients[-1L, "t value"]^2
    if (all(f >= 2)) {
      return(model)
    }
    terms <- terms[-which.min(f)]
  }
}

best_deviation_cut <- function(table) {
  spread <- function(y) sqrt(length(y) * sum((y - mean(y))^2))
  n <- nrow(table)
  sizes <- seq(max(2L, n %/% 5L), n - max(2L, n %/% 5L))
  cuts <- do.call(rbind, lapply(setdiff(names(table), "y"), function(name) {
    x <- sort(table[[name]])
    y <- table$y[order(table[[name]])]
    data.frame(name, at = (x[sizes] + x[sizes + 1L]) / 2, left = vapply(
      sizes, function(k) spread(y[1:k]) + spread(y[-(1:k)]), 0
    ))
  }))
  cuts[which.min(round(cuts$left, 9L)), ]
}

# Wang and Witten's algorithm, node by node, for distinct numbers.
m5_by_hand <- function(table, minsplit) {
  n <- nrow(table)
  if (n < minsplit) {
    model <- stats::lm(y ~ 1, table)
    return(list(predict = function(rows) predict(model, rows), n = n,
                error = stats::deviance(model), size = 1))
  }
  cut <- best_deviation_cut(table)
  is_low <- function(rows) rows[[cut$name]] < cut$at
  low <- m5_by_hand(table[is_low(table), ], minsplit)
  high <- m5_by_hand(table[!is_low(table), ], minsplit)
  terms <- sort(unique(c(cut$name, low$terms, high$terms)))
  model <- drop_weak_terms(table, terms)
  leaf <- list(predict = function(rows) predict(model, rows),
               error = stats::deviance(model), size = model$rank)
  subtree <- list(predict = function(rows) {
    smooth <- function(child) {
      (child$n * child$predict(rows) + 15 * leaf$predict(rows)) / (child$n + 15)
    }
    ifelse(is_low(rows), smooth(low), smooth(high))
  }, error = low$error + high$error, size = low$size + high$size + 1)
  expected <- function(x) sqrt(x$error) * (n + x$size) / (n - x$size)
  c(if (expected(leaf) <= expected(subtree)) leaf else subtree,
    list(n = n, terms = terms))
}

# Simulated: two planes that meet at a = 0.5, and a predictor that is noise.
bent_table <- function(n, seed = 1L) {
  withr::local_seed(seed)
  table <- data.frame(a = stats::runif(n), b = stats::runif(n),
                      c = stats::runif(n))
  table$y <- with(table, ifelse(a < 0.5, 4 * b, 6 - 3 * b)) +
    stats::rnorm(n, sd = 0.5)
  table
}

test_that("growing, dropping, pruning and smoothing follow the paper", {
  for (seed in 1:4) {
    table <- transform(bent_table(150L, seed), y = y + sin(9 * c) + sin(9 * a))
    rows <- bent_table(200L, seed + 10L)
    fit <- m5(y ~ ., table, minsplit = 12)
    expect_gt(summary(fit)$n_leaves, 1)
    expect_equal(predict(fit, rows),
                 unname(m5_by_hand(table, 12L)$predict(rows)))
  }
})

test_that("an unsmoothed leaf is weighted least squares on its terms", {
  table <- bent_table(1500L)
  table$w <- withr::with_seed(2, stats::runif(1500L, 0.2, 3))
  fit <- m5(y ~ a + b + c, table, weights = w, smoothing = 0, minbucket = 20)
  models <- split(coef(fit), ~node)
  expect_true("b" %in% coef(fit)$term)
  for (model in models) {
    rows <- table[predict(fit, type = "node") == model$node[1L], ]
    formula <- stats::reformulate(c("1", model$term[-1L]), "y")
    expect_equal(model$estimate, unname(coef(lm(formula, rows, weights = w))))
  }
})

test_that("a factor's terms are cuts in the order of its levels' means", {
  table <- bent_table(400L)
  table$g <- factor(rep_len(c("p", "q", "r"), 400L))
  table$y <- 5 * table$b + c(3, 0, 1)[table$g]
  model <- coef(m5(y ~ ., table))
  expect_identical(model$term, c("(Intercept)", "b", "g in {p, r}", "g = p"))
  expect_equal(model$estimate, c(0, 5, 1, 2))
})

test_that("a missing value counts as the mean or the commonest level", {
  table <- bent_table(300L)
  table$g <- factor(ifelse(table$y > 4, "high", "low"))
  table[1:30, c("a", "g")] <- NA
  filled <- table
  filled$a[1:30] <- mean(table$a, na.rm = TRUE)
  filled$g[1:30] <- names(which.max(table(table$g)))
  expect_equal(predict(m5(y ~ ., table), table), fitted(m5(y ~ ., filled)))
})

test_that("collinear and constant terms are left out", {
  table <- bent_table(300L)
  rows <- bent_table(100L, 2L)
  padded <- function(x) transform(x, twice = 2 * b + 1, constant = 7)
  expect_equal(predict(m5(y ~ ., padded(table)), padded(rows)),
               predict(m5(y ~ ., table), rows))

  summed <- function(x) transform(x, sum = a + b, near = b + 1e-12 * c)
  for (prune in c(TRUE, FALSE)) {
    fit <- m5(y ~ ., summed(table), prune = prune, smoothing = 0)
    expect_lt(max(abs(coef(fit)$estimate)), 1e3)
    expect_lt(mean((predict(fit, summed(rows)) - rows$y)^2), var(rows$y) / 2)
  }
})

test_that("rounding error gets no slope", {
  table <- data.frame(x = rep(c(0.3, 0.1 + 0.2, 5), c(5L, 5L, 10L)),
                      y = rep(c(1, 2, 9), c(5L, 5L, 10L)))
  expect_equal(predict(cart_lines(y ~ x, table), data.frame(x = 2)), 1.5)
  fit <- m5(y ~ x, table[1:10, ], smoothing = 0)
  expect_equal(predict(fit, data.frame(x = c(0, 2))), c(1, 2))
})

test_that("predictors' units and offsets change nothing", {
  table <- bent_table(200L)
  moved <- transform(table, a = a * 1e-30, b = b + 1e6, c = c * 1e30)
  expect_equal(fitted(m5(y ~ ., moved)), fitted(m5(y ~ ., table)),
               tolerance = 1e-6)
})

test_that("more predictors than rows give a sensible model", {
  withr::local_seed(1)
  table <- data.frame(matrix(stats::rnorm(30000L), 100L))
  table$y <- 3 * table$X1 + stats::rnorm(100L)
  predicted <- predict(m5(y ~ ., table[1:50, ]), table[51:100, ])
  expect_gt(stats::cor(predicted, table$y[51:100]), 0.7)
})

test_that("m5() is the same for every way of scanning", {
  table <- transform(bent_table(3000L), c = round(20 * c))
  expected <- coef(m5(y ~ ., table))
  for (way in c("table", "sort", "bound")) {
    expect_equal(coef(with_scan_way(way, m5(y ~ ., table))), expected)
  }
})

test_that("m5() is as accurate as Weka's M5P", {
  expect_as_good_as_weka("m5", c("airquality", "Servo"))
})

test_that("cart_lines() puts lm()'s line in each of cart()'s leaves", {
  table <- bent_table(300L)
  table$b[1:20] <- NA
  table$w <- withr::with_seed(2, stats::runif(300L))
  fit <- cart_lines(y ~ a + b + c, table, weights = w)
  tree <- cart(y ~ a + b + c, table, weights = w)
  nodes <- tree_nodes(tree)
  expect_equal(tree_nodes(fit), nodes)
  expect_setequal(coef(fit)$node, nodes$node[nodes$is_leaf])
  for (leaf in which(nodes$is_leaf)) {
    rows <- table[predict(tree, type = "node") == nodes$node[leaf], ]
    variable <- nodes$variable[match(nodes$parent[leaf], nodes$node)]
    line <- lm(stats::reformulate(variable, "y"), rows, weights = w)
    expect_equal(subset(coef(fit), node == nodes$node[leaf])$estimate,
                 unname(coef(line)))
    expected <- unname(predict(line, rows))
    expected[is.na(expected)] <- weighted.mean(fitted(line), weights(line))
    expect_equal(predict(fit, rows), expected)
  }
})

test_that("a leaf without a varying number above it keeps its mean", {
  table <- transform(bent_table(200L), a = as.double(a < 0.5), b = b < 0.5,
                     c = factor(c < 0.5))
  expect_equal(fitted(cart_lines(y ~ ., table)),
               unname(predict(cart(y ~ ., table))))
  expect_error(cart_lines(y ~ ., table, xval = 5), "`xval`")
})
