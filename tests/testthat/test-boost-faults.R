# What goes wrong for the users of other boosters, and must not here.

sweep_across <- function(fit, table, variable) {
  values <- sort(unique(table[[variable]]))
  rows <- table[rep(1:25, each = length(values)), ]
  rows[[variable]] <- values
  found <- boosted_scores(fit, rows)[, fit$control$loss$outputs, drop = FALSE]
  diff(matrix(found, length(values)))
}

test_each_loss("a monotone constraint holds, in one run and in averaged folds", function(name) {
  table <- boost_table(name)
  free <- boost_case(name, table, ntree = 30, minbucket = 2)
  expect_lt(min(sweep_across(free, table, "a")), 0)
  monotone <- c(a = 1, noise = -1)
  for (fit in list(boost_case(name, table, ntree = 30, minbucket = 2, monotone = monotone),
                   boost_case(name, table, learning_rate = 0.3, monotone = monotone))) {
    rises <- sweep_across(fit, table, "a")
    expect_gte(min(rises), 0)
    expect_gt(max(rises), 0)
    expect_lte(max(sweep_across(fit, table, "noise")), 0)
  }
}, setdiff(names(boost_cases), "three"))

test_that("several quantiles come from one fit, never cross, and hold their shares", {
  table <- boost_table(n = 1500L)
  new <- boost_table(n = 3000L, seed = 2L)
  close <- boosted_trees(y ~ ., table, quantiles = c(0.52, 0.48, 0.5), ntree = 40)
  expect_true(any(apply(link_scores(close, new), 1L, is.unsorted)))
  expect_false(any(apply(predict(close, new), 1L, is.unsorted)))
  expect_identical(colnames(predict(close, new[1L, ])), c("48%", "50%", "52%"))

  fit <- boost_case("quantile", table)
  expect_lt(max(abs(colMeans(new$y <= predict(fit, new)) - c(0.2, 0.5, 0.9))), 0.05)
  figures <- assess(fit, new)
  expect_equal(figures$pinball, mean(textbook_loss("quantile", new$y, predict(fit, new))) / 3)
  expect_equal(figures$coverage$at_or_below, unname(colMeans(new$y <= predict(fit, new))))
  expect_null(dim(predict(boosted_trees(y ~ ., table, quantiles = 0.9, ntree = 2), new)))
})

test_each_loss("an offset is read from new data and from held-out folds", function(name) {
  table <- boost_table(name)
  table$shift <- withr::with_seed(5, stats::rnorm(nrow(table)))
  fit <- boost_case(name, table, formula = y ~ a + g + offset(shift), ntree = 5)
  moved <- transform(table, shift = shift + 1, y = NULL)
  expect_equal(link_scores(fit, moved), link_scores(fit, table) + 1)
  expect_error(predict(fit, table[c("a", "g")]), "no column `shift`")
  expect_equal(fitted(fit), predict(fit, table))

  link <- link_scores(fit, table)
  expected <- switch(name, two = stats::plogis(link), poisson = , gamma = , tweedie = exp(link),
                     quantile = t(apply(link, 1L, sort)), link)
  expect_equal(boosted_scores(fit, table)[, fit$control$loss$outputs, drop = FALSE], expected)
  judged <- function(x) if (name == "two") x$prob[, 2L] else x$predicted
  point <- function(fit, rows) boosted_scores(fit, rows)[, min(2L, fit$control$loss$width)]
  errors <- (if (name == "two") table$y == "yes" else table$y) - point(fit, table)
  figures <- assess(fit, table)
  expect_equal(figures$mae %||% figures$log_loss,
               if (name == "two") -mean(log(1 - abs(errors))) else mean(abs(errors)))
  expect_equal(generics::augment(fit, newdata = table[names(table) != "y"])$.fitted,
               if (name == "two") predict(fit, table) else point(fit, table))

  held_out <- withr::with_seed(1, cross_validate(fit, table, folds = 2))$predictions
  first <- held_out[held_out$fold == 1L, ]
  other <- boost_case(name, table[-first$row, ], formula = y ~ a + g + offset(shift), ntree = 5)
  expect_equal(unname(judged(first)), point(other, table[first$row, ]))
}, setdiff(names(boost_cases), "three"))

test_that("an exposure may be an offset or a part of the response", {
  table <- boost_table("poisson")
  table$years <- rep_len(c(0.5, 1, 4), nrow(table))
  counts <- boosted_trees(y ~ a + offset(log(years)), table, loss = "poisson", ntree = 5)
  rates <- boosted_trees(cbind(years, y) ~ a, table, loss = "poisson", ntree = 5)
  expect_equal(predict(counts, table), predict(rates, table) * table$years)
  expect_equal(residuals(counts), table$y - fitted(counts))
  expect_equal(residuals(rates), residuals(counts))
  expect_equal(assess(rates)$deviance, counts$curve$training_loss[5L])
})

test_each_loss("a model is cut at its best round, which counts from 1", function(name) {
  table <- boost_table(name)
  new <- boost_table(name, seed = 2L)
  fit <- boost_case(name, table, ntree = 500, learning_rate = 0.3, validation = new)
  expect_lt(nrow(fit$curve), 500L)
  long <- boost_case(name, table, ntree = nrow(fit$curve), learning_rate = 0.3)
  losses <- vapply(fit$curve$round, function(k) {
    mean(textbook_loss(name, new$y, link_scores(long, new, ntree = k)))
  }, 0)
  expect_equal(fit$curve$held_out_loss, shown_losses(losses, fit$control$loss))
  expect_identical(fit$ntree, which.min(losses))
  expect_equal(fit$held_out_loss, min(fit$curve$held_out_loss))
  expect_length(fit$trees$n_leaves, fit$ntree * length(fit$control$loss$outputs))
  saved <- unserialize(serialize(fit, NULL))
  expect_equal(link_scores(saved, new), link_scores(long, new, ntree = fit$ntree))
  expect_equal(link_scores(saved, new, ntree = 1), link_scores(boost_case(
    name, table, ntree = 1, learning_rate = 0.3
  ), new))
  expect_null(fit$origin$settings$validation)
}, c("squared", "poisson", "two", "three"))

test_that("held-out rows are drawn at random, by class and by group", {
  table <- data.frame(x = 1:200, y = factor(rep(c("common", "rare"), c(190L, 10L))),
                      pair = rep(1:100, each = 2L))
  folds_of <- function(seed, ...) {
    rows <- model_rows(boosted_trees(y ~ x, table, ntree = 1, ...), table, environment())
    withr::with_seed(seed, boost_folds(rows)$folds)
  }
  expect_equal(c(table(folds_of(1), table$y)), rep(c(38, 2), each = 5L))
  expect_false(identical(folds_of(1), folds_of(2)))
  by_pair <- folds_of(1, groups = pair)
  expect_identical(by_pair[c(TRUE, FALSE)], by_pair[c(FALSE, TRUE)])
  expect_equal(c(table(by_pair, table$y)), rep(c(38, 2), each = 5L))
})

test_that("with groups, copies of a row do not vouch for each other", {
  withr::local_seed(1)
  table <- data.frame(x = stats::runif(80L), z = stats::runif(80L), y = stats::rnorm(80L),
                      id = 1:80)
  table <- table[rep(1:80, 4L), ]
  expect_lt(boosted_trees(y ~ x + z, table)$held_out_loss, 0.5 * stats::var(table$y))
  expect_gt(boosted_trees(y ~ x + z, table, groups = id)$held_out_loss, 0.9 * stats::var(table$y))
})

test_each_loss("the scale of the weights changes nothing, and weight 0 is no row", function(name) {
  table <- boost_table(name)
  w <- withr::with_seed(3, stats::rexp(nrow(table)))
  fit <- function(data, w) {
    fit <- boost_case(name, data, weights = w, l2 = 5, bins = 10, learning_rate = 0.4)
    boosted_scores(fit, table)
  }
  expected <- fit(table, w)
  expect_equal(fit(table, w * 1e-7), expected)
  strays <- transform(boost_table(name, 60L, seed = 2L), a = a * 100)
  expect_identical(fit(rbind(strays, table), c(numeric(60L), w)), expected)
})

test_each_loss("counts give the model of the table written out", function(name) {
  table <- boost_table(name, 80L)
  n <- withr::with_seed(3, stats::rpois(80L, 2))
  short <- boost_case(name, table, counts = n, ntree = 8, minbucket = 7, bins = 12)
  long <- boost_case(name, table[rep(1:80, n), ], ntree = 8, minbucket = 7, bins = 12)
  expect_equal(boosted_scores(short, table), boosted_scores(long, table))
  expect_identical(short$trees[c("nodes", "leaf_weights")], long$trees[c("nodes", "leaf_weights")])
  expect_equal(short$curve, long$curve)
})

test_that("huge counts cost nothing, and are dealt into folds and bags", {
  table <- data.frame(x = rep(1:3, 2L), y = factor(rep(c("no", "yes"), each = 3L)),
                      n = c(9, 5, 2, 1, 5, 8) * 1e12)
  fit <- withr::with_seed(1, boosted_trees(y ~ x, table, counts = n))
  expect_equal(predict(fit, table[1:3, ], "prob")[, "yes"], c(0.1, 0.5, 0.8), tolerance = 0.01)
  bagged <- withr::with_seed(1, boosted_trees(y ~ x, table, counts = n, ntree = 1, subsample = 0.3))
  expect_equal(forest_tree(bagged, 1)$nodes$weight[1L], 0.3 * sum(table$n), tolerance = 1e-4)
})

test_that("a missing value that a split never met goes to the heavier side", {
  blank <- data.frame(x = NA)
  for (n_low in c(20L, 80L)) {
    is_low <- 1:100 <= n_low
    heavier <- if (n_low > 50L) 1L else 100L
    for (x in list(1:100, factor(ifelse(is_low, "a", c("b", "c"))))) {
      for (y in list(as.double(is_low), factor(is_low))) {
        table <- data.frame(x, y)
        fit <- boosted_trees(y ~ x, table, ntree = 10, maxnodes = 2)
        expect_equal(scores(fit, blank), scores(fit, table[heavier, ]))
        weighted <- boosted_trees(y ~ x, table, ifelse(is_low == (n_low > 50L), 0.1, 1), ntree = 10,
                                  maxnodes = 2)
        expect_equal(scores(weighted, blank), scores(weighted, table[101L - heavier, ]))
      }
    }
  }
})

test_that("one seed gives an identical model on any number of threads", {
  skip_on_cran()
  wide <- withr::with_seed(1,
                           data.frame(matrix(stats::runif(30000L), 600L), y = stats::rnorm(600L)))
  long <- boost_table("two", 45000L)
  long$w <- seq(0.1, 2, length.out = nrow(long))
  three <- boost_table("three")
  fits <- list(
    function(threads) boosted_trees(y ~ ., wide, ntree = 200, maxnodes = 6, threads = threads),
    function(threads) {
      boosted_trees(y ~ ., long, w, ntree = 200, maxnodes = 6, subsample = 0.7, mtry = 2,
                    threads = threads)
    },
    function(threads) boosted_trees(y ~ ., three, ntree = 200, cuts = "random", threads = threads),
    function(threads) boosted_trees(y ~ ., three, threads = threads)
  )
  for (fit in fits) {
    runs <- lapply(c(1L, 2L, 5L), function(threads) withr::with_seed(1, fit(threads)))
    expect_identical(runs[[2L]], runs[[1L]])
    expect_identical(runs[[3L]], runs[[1L]])
  }
})

test_that("classes are a factor, probabilities a named matrix, and log odds name their class", {
  table <- boost_table("two")
  fit <- boosted_trees(y ~ ., table, ntree = 5)
  expect_identical(levels(predict(fit, table[1L, ])), c("no", "yes"))
  probabilities <- predict(fit, table[1L, ], type = "prob")
  expect_identical(dimnames(probabilities), list(NULL, c("no", "yes")))
  expect_equal(predict(fit, table[1L, ], type = "link"), stats::qlogis(probabilities))
  expect_identical(lapply(shap_values(fit, table[1L, ]), attr, "scale"),
                   list(no = "log odds of no", yes = "log odds of yes"))
  expect_output(print(forest_tree(fit, 1)), "log odds of yes")

  levels(table$y) <- c("no", "yes", "never")
  table$y <- factor(table$y, c("never", "no", "yes"))
  expect_equal(predict(boosted_trees(y ~ ., table, ntree = 5), table[1L, ], type = "prob"),
               cbind(never = 0, probabilities))
})

test_that("Huber's loss reaches rows that lie far from the rest", {
  withr::local_seed(1)
  table <- data.frame(x = stats::runif(600L))
  table$y <- 10000 * (table$x > 0.8) + stats::rnorm(600L)
  found <- predict(boosted_trees(y ~ x, table, loss = "huber"), data.frame(x = c(0.4, 0.9)))
  expect_lt(max(abs(found - c(0, 10000))), 100)
})

test_that("one wild response does not harm the robust losses", {
  withr::local_seed(1)
  table <- data.frame(x = stats::runif(1000L), z = stats::runif(1000L))
  truth <- 10 * table$x + 5 * sin(6 * table$z)
  table$y <- replace(truth + stats::rnorm(1000L), 7L, 999999999)
  for (loss in c("absolute", "huber")) {
    expect_lt(sqrt(mean((fitted(boosted_trees(y ~ ., table, loss = loss)) - truth)^2)), 0.4)
  }
})

test_that("a few levels that matter are found among hundreds that do not", {
  withr::local_seed(1)
  level <- sample(300L, 3000L, TRUE)
  table <- data.frame(g = factor(level), y = 3 * (level <= 3L) + stats::rnorm(3000L))
  found <- predict(boosted_trees(y ~ g, table), data.frame(g = factor(1:300)))
  expect_gt(min(found[1:3]), 1.2)
  expect_lt(max(abs(found[-(1:3)])), 0.5)
})

test_each_loss("partial dependence keeps each row's offset", function(name) {
  table <- transform(boost_table(name), shift = sin(seq_along(y)) + 1)
  fit <- boost_case(name, table, formula = y ~ . + offset(shift), ntree = 4)
  expected <- lapply(c(0.2, 0.7), function(a) {
    colMeans(boosted_scores(fit, `[<-`(table, "a", value = a)))
  })
  for (data in list(table, table[names(table) != "y"])) {
    found <- partial_dependence(fit, data, "a", grid = list(a = c(0.2, 0.7)))
    expect_equal(found$prediction, c(do.call(rbind, expected)))
  }
  expect_identical(NROW(predict(fit, table[0L, ])), 0L)
}, c("squared", "quantile", "poisson", "two"))

test_that("validation rows of a class that the data lacks are reported", {
  expect_warning(boosted_trees(Species ~ ., iris[1:100, ], validation = iris, ntree = 5),
                 "50 rows of a class that `data` lacks")
})

test_that("a refit repeats the rounds that were added", {
  table <- boost_table()
  fit <- withr::with_seed(1, boosted_trees(y ~ ., table))
  more <- add_trees(add_trees(fit, 20), 10)
  again <- withr::with_seed(1, refit(refit_recipe(more), model_rows(more, table, emptyenv()), 1L))
  expect_equal(predict(again, table), predict(more, table))
})

test_that("with no settings, quantiles have the right share of new rows below them", {
  new <- boost_table(n = 3000L, seed = 9L)
  shares <- vapply(1:4, function(seed) {
    fit <- boost_case("squared", boost_table(n = 300L, seed = seed), quantiles = c(0.1, 0.9))
    colMeans(new$y <= predict(fit, new))
  }, numeric(2L))
  expect_lt(max(abs(rowMeans(shares) - c(0.1, 0.9))), 0.025)
})
