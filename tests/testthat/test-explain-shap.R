as_list <- function(values) if (is.list(values)) values else list(values)

expect_shapley <- function(fit, rows, trees = list(fit)) {
  values <- as_list(shap_values(fit, rows))
  table <- read_newdata(fit$schema, rows)$table
  tables <- lapply(trees, node_table)
  for (i in seq_len(nrow(rows))) {
    row <- vapply(table$columns, function(x) as.double(unclass(x)[i]), 0)
    game <- function(known) {
      Reduce(`+`, lapply(tables, function(nodes) {
        expected_outputs(nodes, fit$schema, row, known,
                         as.matrix(nodes$prob %||% nodes$value))
      })) / length(trees)
    }
    expect_equal(unname(sapply(values, function(x) x[i, ])),
                 unname(shapley_values(game, length(row))), tolerance = 1e-6)
  }
  expect_equal(unname(vapply(values, attr, 0, "baseline")),
               unname(game(integer())), tolerance = 1e-6)
}

expect_sums_to_prediction <- function(fit, rows) {
  totals <- sapply(as_list(shap_values(fit, rows)), function(x) {
    attr(x, "baseline") + rowSums(x)
  })
  expect_equal(c(totals), c(scores(fit, rows)), tolerance = 1e-11)
}

# One complete row, and some that lack more and more.
gappy_rows <- function(classes = 0L) {
  rows <- table_to_explain(4L, classes, missing = 0, seed = 2L)
  rows$a[2:4] <- rows$twin[3:4] <- rows$g[3:4] <- NA
  rows$b[4L] <- rows$noise[4L] <- NA
  rows
}

test_that("CART's values are Shapley values, however gaps are routed", {
  for (use in 0:2) {
    fit <- cart(y ~ ., table_to_explain(), cp = 0.004, usesurrogate = use, xval = 0)
    expect_shapley(fit, gappy_rows())
    expect_equal(attr(shap_values(fit, gappy_rows()), "baseline"),
                 mean(fitted(fit)))
  }
  expect_shapley(cart(y ~ ., table_to_explain(classes = 3L), xval = 0), gappy_rows())
})

test_that("multiway trees give Shapley values, fractional rows included", {
  expect_shapley(c45(y ~ ., table_to_explain(100L, 3L)), gappy_rows())
  expect_shapley(chaid(y ~ ., table_to_explain(400L)), gappy_rows())
  expect_shapley(id3(y ~ factor(b) + g, table_to_explain(40L, 2L)), gappy_rows())
})

test_that("forests give Shapley values, for numbers and classes", {
  for (classes in c(0L, 2L, 3L)) {
    fit <- small_forest(table_to_explain(50L, classes), ntree = 2L)
    expect_shapley(fit, gappy_rows()[c(1L, 3L), ],
                   lapply(1:2, forest_tree, fit = fit))
  }
})

test_that("a path of many different predictors is integrated exactly", {
  # Only a row of all ones scores 1, so by symmetry each gets an equal part.
  p <- 12L
  table <- expand.grid(rep(list(0:1), p))
  table$y <- as.double(rowSums(table) == p)
  fit <- cart(y ~ ., table, cp = 0, minsplit = 2, xval = 0, maxsurrogate = 0)
  expect_equal(c(shap_values(fit, table[2^p, ])), rep((1 - 2^-p) / p, p),
               tolerance = 1e-13)
})

test_that("values sum to the prediction", {
  rows <- table_to_explain(37L, missing = 0.3, seed = 3L)
  numbers <- table_to_explain(1000L)
  classes <- table_to_explain(1000L, 4L)
  two <- table_to_explain(300L, 2L)
  fits <- list(
    small_forest(numbers, weights = rep(c(0.01, 5), 500L)),
    small_forest(classes), small_forest(classes, classwt = c(9, 1, 2, 5)),
    small_forest(two, classwt = c(1, 9), nodesize = 20),
    forest_tree(small_forest(classes, classwt = c(9, 1, 2, 5)), 1L),
    cart(y ~ ., numbers, cp = 0, minsplit = 2, xval = 0),
    cart(y ~ ., two, parms = list(prior = c(0.1, 0.9)), xval = 0),
    c45(y ~ ., classes), reptree(y ~ ., numbers), stump(y ~ ., classes),
    withr::with_seed(1, random_tree(y ~ ., numbers))
  )
  for (fit in fits) expect_sums_to_prediction(fit, rows)

  wide <- withr::with_seed(1, data.frame(
    matrix(stats::rnorm(500 * 60), 500), g = factor(sample(100L, 500L, TRUE))
  ))
  wide$y <- as.integer(wide$g) %% 7 + wide$X1
  expect_sums_to_prediction(small_forest(wide), wide[1:20, ])
})

test_that("class weights leave an unused predictor at zero", {
  table <- cbind(table_to_explain(classes = 3L), constant = 1)
  values <- shap_values(small_forest(table, classwt = c(5, 1, 2)), table[1:5, ])
  expect_identical(unname(values$A[, "constant"]), rep(0, 5L))
  expect_lt(max(abs(values$A + values$B + values$C)), 1e-14)
})

test_that("values agree with the treeshap package", {
  skip_if_not_installed("treeshap")
  skip_if_not_installed("data.table")
  fit <- small_forest(data.frame(ozone[-1L], y = ozone$ozone), ntree = 1L)
  nodes <- node_table(forest_tree(fit, 1L))
  split <- primary_splits(nodes)
  child <- function(branch) {
    ifelse(is.na(split), NA, child_rows(nodes, seq_along(split), branch))
  }
  model <- data.frame(
    Tree = 0L, Node = seq_along(split) - 1L,
    Feature = fit$schema$names[nodes$variable[split]],
    Decision.type = factor(ifelse(is.na(split), NA, "<"), c("<=", "<")),
    Split = nodes$cuts[split], Yes = child(1L), No = child(2L),
    Missing = NA_integer_, Prediction = ifelse(is.na(split), nodes$value, NA),
    Cover = nodes$weight
  )
  unified <- structure(
    list(model = model, data = ozone[-1L], feature_names = names(ozone)[-1L]),
    class = "model_unified", missing_support = FALSE, model = "ranger"
  )
  rows <- ozone[-1L] + 0.001
  peer <- treeshap::treeshap(unified, rows, verbose = FALSE)$shaps
  expect_equal(c(shap_values(fit, rows)), unlist(peer, use.names = FALSE))
})

test_that("neither the threads nor the other rows change a row's values", {
  table <- table_to_explain(classes = 3L)
  fit <- small_forest(table, ntree = 20L)
  all <- shap_values(fit, table, threads = 1)
  expect_identical(shap_values(fit, table, threads = 2), all)
  expect_identical(shap_values(fit, table[77L, ])$B[1L, ], all$B[77L, ])
})

test_that("results are named, and trivial cases have their shape", {
  fit <- cart(mpg ~ wt + log(hp), mtcars)
  expect_identical(dimnames(shap_values(fit, mtcars[2:3, ])),
                   list(rownames(mtcars)[2:3], c("wt", "log(hp)")))
  expect_identical(dim(shap_values(fit, mtcars[0L, ])), c(0L, 2L))
  weighted <- small_forest(table_to_explain(classes = 2L), classwt = c(1, 3))
  expect_identical(dim(shap_values(weighted, gappy_rows()[0L, ])$B), c(0L, 5L))
  root <- shap_values(cart(mpg ~ wt, mtcars, cp = 1), mtcars)
  expect_true(all(root == 0))
  expect_equal(attr(root, "baseline"), mean(mtcars$mpg))
})

test_that("what cannot be explained is refused", {
  expect_error(shap_values(mars_splines(mpg ~ ., mtcars), mtcars),
               "a tree, a forest or a boosted model")
  expect_error(shap_values(m5(mpg ~ ., mtcars), mtcars), "models in its leaves")
  fit <- cart(mpg ~ ., mtcars)
  expect_error(shap_values(fit), "`newdata` is missing")
  withr::local_options(coppice.max_bytes = 100)
  expect_error(shap_values(fit, mtcars), class = "coppice_error_size")
})
