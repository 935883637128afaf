# The defaults of boosted_trees(), its arguments, its matrices, and the tools on it.

# Simulated: `y` has a signal of variance 1.3 in `a` and `b`, and noise of variance 1.
signal_table <- function(n, seed) {
  withr::local_seed(seed)
  table <- data.frame(a = stats::rnorm(n), b = stats::runif(n), c = stats::rnorm(n))
  table$y <- table$a + 2 * table$b + stats::rnorm(n)
  table
}

test_that("on pure noise it predicts nearly a constant", {
  for (seed in 1:3) {
    withr::local_seed(seed)
    table <- data.frame(matrix(stats::rnorm(5000L), 500L), y = stats::rnorm(500L))
    new <- data.frame(matrix(stats::rnorm(5000L), 500L))
    expect_lt(stats::sd(predict(boosted_trees(y ~ ., table), new)), 0.15)
    expect_lt(stats::sd(predict(boosted_trees(y > 0 ~ ., table), new, "prob")[, 1L]), 0.075)
  }
})

test_that("with no settings it beats a forest on real tables", {
  boston <- package_table("Boston", "MASS")
  withr::local_seed(1)
  figure <- function(fit) assess(withr::with_seed(2, cross_validate(fit, boston, folds = 3)))$rmse
  expect_lt(figure(boosted_trees(medv ~ ., boston)),
            figure(random_forest(medv ~ ., boston, ntree = 100)))
})

test_that("an identifier, or many levels that say nothing, cost next to nothing", {
  table <- signal_table(1000L, 1L)
  new <- signal_table(4000L, 2L)
  withr::local_seed(3)
  figure <- function(fit) without_level_warnings(assess(fit, new))$r_squared
  for (ntree in list(NULL, 50L)) {
    plain <- figure(boosted_trees(y ~ a + b + c, table, ntree = ntree))
    for (n_levels in c(50L, 300L, 1000L)) {
      table$id <- factor(sample(rep_len(seq_len(n_levels), 1000L)))
      new$id <- factor(sample(n_levels, 4000L, TRUE))
      expect_gt(figure(boosted_trees(y ~ ., table, ntree = ntree)), plain - 0.03)
    }
  }
})

test_that("many levels that do say something are used", {
  withr::local_seed(1)
  for (n_levels in c(100L, 500L)) {
    effects <- stats::rnorm(n_levels, sd = 1.5)
    with_levels <- function(table) {
      level <- sample(n_levels, nrow(table), TRUE)
      transform(table, g = factor(level), y = y + effects[level])
    }
    fit <- boosted_trees(y ~ ., with_levels(signal_table(4000L, 1L)))
    # Without the levels it would be 1.8, and with their true effects 1.
    expect_lt(without_level_warnings(assess(fit, with_levels(signal_table(2000L, 2L))))$rmse, 1.2)
  }
})

test_that("the defaults survive trivial and awkward tables", {
  local_null_device()
  for (response in c("number", "two classes", "classes")) {
    table <- contract_table(response)
    for (data in list(table[1L, ], table[1:2, ], table[1:7, ], transform(table, y = y[1L]),
                      transform(table, x = NA, g = "a", z = 0), table["y"])) {
      fit <- withr::with_seed(1, boosted_trees(y ~ ., data))
      expect_true(all(is.finite(scores(fit, data))))
      expect_output(print(summary(fit)), "Boosted trees")
      expect_no_error(plot(fit))
    }
  }
  table <- boost_table()
  plain <- predict(boost_case("squared", table), table)
  for (unit in c(2^-300, 2^150)) {
    expect_equal(predict(boost_case("squared", transform(table, y = y * unit)), table) / unit,
                 plain)
  }
  zeros <- boost_case("poisson", transform(table, y = 0))
  expect_equal(predict(zeros, table), numeric(nrow(table)))
})

test_that("a given setting holds in every recipe", {
  fit <- boost_case("squared", boost_table(), maxnodes = 2, cuts = "best", learning_rate = 0.2)
  expect_identical(unique(fit$recipes[c("maxnodes", "cuts", "learning_rate")]),
                   data.frame(maxnodes = 2L, cuts = "best", learning_rate = 0.2))
  expect_identical(max(fit$trees$n_leaves), 2L)
})

test_that("bad arguments are named", {
  table <- boost_table()
  bad <- list(ntree = 0, ntree = 1e10, learning_rate = 0, learning_rate = 2, maxnodes = 1e10,
              maxdepth = -1, minbucket = NA, mtry = 9, subsample = 0, l2 = -1, bins = 256,
              cuts = "all", loss = "hinge", quantiles = 1, delta = 1, power = 1.5, monotone = 1,
              monotone = c(a = 2), monotone = c(none = 1), monotone = c(g = 1), validation = 3,
              validation = table[0L, ], groups = rep(1, nrow(table)))
  for (i in seq_along(bad)) {
    expect_error(do.call(boosted_trees, c(list(y ~ ., table), bad[i])),
                 paste0("`", names(bad)[i], "`"),
                 class = "coppice_error")
  }
  expect_error(boosted_trees(y ~ ., table, loss = "gamma"), "above zero")
  expect_error(boosted_trees(y ~ ., table, loss = "poisson"), "negative")
  expect_error(boosted_trees(y ~ ., table, loss = "log"), "needs classes")
  expect_error(boosted_trees(y ~ b + offset(a), table), "offset has a value that is missing")
  expect_error(boosted_trees(y ~ ., table, validation = table[1:4]), "no column `y`")
  three <- boost_table("three", missing = 0)
  expect_error(boosted_trees(y ~ ., three, loss = "squared"), "needs numbers")
  expect_error(boosted_trees(y ~ ., three, monotone = c(a = 1)), "two classes")
  expect_error(boosted_trees(y ~ b + offset(a), three), "two classes")
  expect_error(predict(boosted_trees(y ~ ., table, ntree = 2), table, ntree = 3), "`ntree`")
})

# Matrices --------------------------------------------------------------------

# Simulated. Its columns range from almost empty to half full, and hold negative and missing values.
sparse_example <- function(n = 600L, p = 30L) {
  withr::local_seed(1)
  density <- rep(1 / (2:(p + 1)), each = n)
  x <- matrix(round(stats::rnorm(n * p), 1L) * (stats::runif(n * p) < density),
              n, dimnames = list(NULL, paste0("v", seq_len(p))))
  y <- x[, 1L] + 3 * abs(x[, 12L]) + 3 * x[, 20L] + stats::rnorm(n, sd = 0.2)
  x[sample(n * p, 100L)] <- NA
  list(dense = x, sparse = Matrix::Matrix(x, sparse = TRUE), y = y)
}

test_that("a sparse matrix gives the dense one's model, in which zero is a number", {
  skip_if_not_installed("Matrix")
  example <- sparse_example()
  y <- replace(example$y, 1:5, NA)
  w <- rep_len(0:3, 600L) / 2
  for (ntree in list(20L, NULL)) {
    dense <- withr::with_seed(1, boosted_trees(example$dense, y, w, ntree = ntree))
    sparse <- withr::with_seed(1, boosted_trees(example$sparse, y, w, ntree = ntree))
    parts <- c("trees", "sums", "curve", "incomplete", "na.action")
    expect_identical(sparse[parts], dense[parts])
    expect_identical(sparse$origin$fingerprint, dense$origin$fingerprint)
  }
  expected <- predict(dense, example$dense)
  expect_identical(predict(sparse, example$sparse), expected)
  expect_identical(predict(sparse, as.data.frame(example$dense)), expected)
  expect_identical(predict(sparse, methods::as(example$sparse[, 30:1], "TsparseMatrix")), expected)
  expect_length(predict(sparse, example$sparse[0L, ]), 0L)
  expect_error(predict(sparse, example$sparse[, -2L]), "no column `v2`")
  expect_equal(assess(sparse), assess(dense))
  expect_equal(partial_dependence(sparse, variables = "v12"),
               partial_dependence(dense, variables = "v12"))

  stopped <- lapply(example[c("dense", "sparse")], function(x) {
    boosted_trees(x[1:400, ], example$y[1:400], ntree = 300,
                  validation = list(x = x[401:600, ], y = example$y[401:600]))$curve
  })
  expect_identical(stopped$sparse, stopped$dense)
})

test_that("boosting never makes a sparse matrix dense, and a tool does so within the limit", {
  skip_if_not_installed("Matrix")
  example <- sparse_example()
  fit <- boosted_trees(example$sparse, example$y, ntree = 3)
  expect_identical(shap_values(fit, example$sparse), shap_values(fit, example$dense))
  withr::local_options(coppice.max_bytes = 1e5)
  expect_error(shap_values(fit, example$sparse), "Making the sparse matrix",
               class = "coppice_error_size")
  expect_length(predict(boosted_trees(example$sparse, example$y, ntree = 3), example$sparse), 600L)
})

test_that("a large dense matrix is read in place, and gives the data frame's model", {
  x <- withr::with_seed(1, matrix(stats::runif(1e5), ncol = 50L))
  y <- factor(x[, 1L] + x[, 2L] > 1)
  from_matrix <- boosted_trees(x, y, ntree = 3)
  from_frame <- boosted_trees(as.data.frame(x), y, ntree = 3)
  expect_identical(from_matrix$trees, from_frame$trees)
  expect_equal(from_matrix$schema, from_frame$schema)
  expect_identical(predict(from_matrix, x, "prob"), predict(from_frame, as.data.frame(x), "prob"))
  expect_equal(assess(from_matrix), assess(from_frame))
  expect_length(boosted_trees(x, x[, 7L], ntree = 1)$schema$names, 49L)
})

# Tools -----------------------------------------------------------------------

test_each_loss("SHAP values are exact, and add up to the scores", function(name) {
  table <- boost_table(name)
  fit <- boost_case(name, table, ntree = 3, maxnodes = 5)
  outputs <- fit$control$loss$outputs
  shap <- shap_values(fit, table[1:6, ])
  shap <- if (is.list(shap)) shap[outputs] else list(shap)
  totals <- vapply(shap, function(x) attr(x, "baseline") + unname(rowSums(x)), numeric(6L))
  expect_equal(unname(totals), link_scores(fit, table[1:6, ]))

  row <- vapply(table[1L, 1:4], as.double, 0)
  trees <- lapply(which(fit$trees$output == outputs[1L]), function(i) forest_tree(fit, i)$nodes)
  game <- function(known) {
    sum(vapply(trees, function(nodes) {
      expected_outputs(nodes, fit$schema, row, known, as.matrix(nodes$value))
    }, 0))
  }
  expect_equal(unname(shap[[1L]][1L, ]), c(shapley_values(game, 4L)))
})

test_each_loss("partial dependence is the mean prediction", function(name) {
  table <- boost_table(name)
  fit <- boost_case(name, table, ntree = 4)
  expected <- lapply(c(0.2, 0.7), function(a) {
    colMeans(boosted_scores(fit, `[<-`(table, "a", value = a)))
  })
  found <- partial_dependence(fit, table, "a", grid = list(a = c(0.2, 0.7)))
  expect_equal(found$prediction, c(do.call(rbind, expected)))
  local_null_device()
  expect_no_error(plot(found))
  expect_no_error(plot_partition(fit, table))
})

test_each_loss("add_trees() gives the model of more rounds", function(name) {
  table <- boost_table(name)
  w <- rep_len(0:2, nrow(table)) / 2
  fit <- function(ntree) {
    boost_case(name, table, weights = w, ntree = ntree, subsample = 0.7, mtry = 2)
  }
  parts <- c("trees", "ntree", "sums", "curve", "recipes")
  expect_identical(add_trees(fit(4), 3, table)[parts], fit(7)[parts])
})

test_each_loss("with no settings, the fitted values are the predictions", function(name) {
  table <- boost_table(name)
  table$rare <- factor(seq_len(nrow(table)) %% 60L)
  fit <- boost_case(name, table)
  type <- if (is.factor(table$y)) "prob"
  expect_equal(predict(fit, type = type), predict(fit, table, type))
})

test_that("every tool works on a model with no settings", {
  table <- boost_table()
  fit <- withr::with_seed(1, boosted_trees(y ~ ., table))
  expect_output(print(fit), "on 5 folds\nHeld-out mean squared error")
  expect_match(paste(drawn(plot(fit))$text, collapse = " "), "Solid: on held-out rows")
  first <- lapply(which(fit$trees$round == 1L), function(i) predict(forest_tree(fit, i), table))
  expect_equal(predict(fit, table, ntree = 1), fit$base + unname(Reduce(`+`, first)))
  more <- add_trees(fit, 5)
  expect_identical(predict(more, table, ntree = fit$ntree), predict(fit, table))
  expect_lt(mean(residuals(more)^2), mean(residuals(fit)^2))
  expect_equal(generics::glance(fit)$ntree, max(fit$recipes$ntree[fit$recipes$weight > 0]))
  expect_named(generics::tidy(fit), c("recipe", "round", "training_loss", "held_out_loss"))

  withr::local_seed(1)
  for (type in c("impurity", "permutation")) {
    expect_identical(variable_importance(fit, type = type)$variable[3:4], c("b", "noise"))
  }
  ranks <- rank_models(stump = stump(y ~ ., table), boosted = fit, folds = 3)
  expect_identical(ranks$model[1L], "boosted")
})

test_that("a partition of several quantiles shows the one nearest the median", {
  withr::local_pdf(NULL)
  fit <- boosted_trees(mpg ~ wt + hp, mtcars, loss = "quantile", quantiles = c(0.5, 0.9, 0.95),
                       ntree = 30, minbucket = 3)
  cells <- plot_partition(fit, mtcars, variables = c("wt", "hp"))
  middles <- function(edges) edges[-1L] - diff(edges) / 2
  grid <- expand.grid(wt = middles(cells$x), hp = middles(cells$y))
  expect_equal(c(cells$z), unname(predict(fit, grid)[, 1L]))
})

test_that("a short, wide table gets fewer bins unless they are given", {
  withr::local_seed(1)
  x <- matrix(stats::runif(200L * 700L), 200L)
  grow <- function(x, ...) {
    withr::with_seed(1, predict(boosted_trees(x = x, y = x[, 1L], ntree = 2, ...), x))
  }
  expect_identical(grow(x), grow(x, bins = 40))
  expect_false(identical(grow(x), grow(x, bins = 255)))
  expect_identical(grow(x[, 1:100]), grow(x[, 1:100], bins = 255))
})
