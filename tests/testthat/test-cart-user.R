# Squared error, summed over the columns of `y`.
squares_method <- list(
  init = function(y, offset, parms, wt) {
    list(y = if (is.null(offset)) y else y - offset, parms = NULL, numresp = NCOL(y),
         numy = NCOL(y), summary = function(yval, dev, wt, ylevel, digits) paste("  risk", dev),
         print = function(yval, ylevel, digits, nsmall) paste0("<", as.matrix(yval)[, 1L], ">"))
  },
  eval = function(y, wt, parms) {
    means <- colSums(as.matrix(y) * wt) / sum(wt)
    list(label = means, deviance = sum(wt * sweep(as.matrix(y), 2L, means)^2))
  },
  split = function(y, wt, x, parms, continuous) {
    sums <- wt * sweep(as.matrix(y), 2L, colSums(as.matrix(y) * wt) / sum(wt))
    groups <- rowsum(cbind(wt, sums), if (continuous) seq_along(x) else x)
    ranking <- if (continuous) seq_along(x) else order(groups[, 2L] / groups[, 1L])
    left <- apply(groups[ranking, ], 2L, cumsum)[-length(ranking), , drop = FALSE]
    goodness <- rowSums(left[, -1L, drop = FALSE]^2) * sum(wt) / left[, 1L] / (sum(wt) - left[, 1L])
    list(goodness = goodness,
         direction = if (continuous) sign(rowSums(left[, -1L, drop = FALSE])) else
           as.double(rownames(groups))[ranking])
  }
)

# Simulated, with no ties.
user_table <- function(seed, n = 120L) {
  withr::local_seed(seed)
  table <- data.frame(a = stats::runif(n), b = stats::rnorm(n), g = gl(5L, 1L, n),
                      o = sample(gl(4L, n / 4L, ordered = TRUE)), w = stats::runif(n, 0.5, 2))
  table$y <- with(table, 3 * (a > 0.5) + (g %in% c(2, 4)) + as.integer(o) / 2 + stats::rnorm(n))
  table$z <- with(table, 2 * b + stats::rnorm(n))
  table
}

test_that("the user's functions give rpart's tree", {
  skip_if_not_installed("rpart")
  for (seed in 1:6) {
    table <- user_table(seed)
    table$a[seq_len(5L * (seed %% 3L))] <- NA
    formulas <- c(y ~ a + b + g + o, cbind(y, z) ~ a + b + g + o, y ~ a + z + g + o + offset(b))
    fits <- fit_both(formulas[[seed %% 3L + 1L]], table, weights = table$w, cp = 0.003,
                     method = squares_method, minsplit = 15, cost = (1:4)^(seed == 3L))
    expect_gt(nrow(fits$ours$frame), 6L)
    expect_length(setdiff(compare_trees(fits), harmless_findings), 0L)
    expect_equal(fits$ours$cptable, fits$theirs$cptable)
    expect_identical(fits$ours$where, fits$theirs$where)
    expect_equal(predict(fits$ours, table, "matrix"), predict(fits$theirs, table, "matrix"))
  }
})

test_that("the user's descriptions are printed, and held-out predictions are rpart's", {
  skip_if_not_installed("rpart")
  table <- user_table(1L)
  fits <- fit_both(cbind(y, z) ~ a + b + g, table, method = squares_method)
  expect_output(print(fits$ours), paste0("<", mean(table$y), ">"), fixed = TRUE)
  expect_output(summary(fits$ours), "  risk ")
  folds <- rep_len(1:4, nrow(table))
  expected <- rpart::xpred.rpart(fits$theirs, folds, return.all = TRUE)
  expect_equal(predict_by_cp(fits$ours, folds, type = "matrix", data = table), expected,
               ignore_attr = TRUE)
  expect_equal(rpart::xpred.rpart(fits$ours, folds, return.all = TRUE), expected)
  expect_error(assess(fits$ours, table), "only its own split functions")
})

test_that("a user's tree of numbers works with the tools, and keeps no data", {
  table <- user_table(2L)
  fit <- cart(y ~ a + b, table, method = squares_method, threads = 2)
  usual <- cart(y ~ a + b, table, xval = 0)
  figures <- function(fit) assess(withr::with_seed(1, cross_validate(fit, table, folds = 3)))$rmse
  expect_equal(figures(fit), figures(usual))
  expect_equal(residuals(fit), residuals(usual), ignore_attr = TRUE)
  expect_identical(tree_rules(fit)$rule, tree_rules(usual)$rule)
  expect_false(exists("wt", environment(fit$functions$summary)))

  table$n <- rep(0:3, 30L)
  expect_equal(cart(y ~ a + b, table, counts = n, method = squares_method)$frame,
               cart(y ~ a + b, table[rep(1:120, table$n), ], method = squares_method)$frame)
})

test_that("a user's classes are predicted and drawn by name", {
  method <- modifyList(squares_method, list(
    init = function(y, offset, parms, wt) {
      list(y = as.integer(y), numresp = 1, numy = 1, ylevels = levels(y),
           text = function(yval, dev, wt, ylevel, digits, n, use.n) toupper(ylevel[yval]))
    },
    eval = function(y, wt, parms) {
      list(label = which.max(tabulate(y)), deviance = length(y) - max(tabulate(y)))
    }
  ))
  fit <- cart(Species ~ Petal.Width, iris, method = method)
  expect_identical(predict(fit, iris, type = "class"),
                   predict(cart(Species ~ Petal.Width, iris), iris, type = "class"))
  expect_true("VIRGINICA" %in% drawn(plot(fit))$text)
})

test_that("a function that fails, or gives the wrong thing, is named", {
  fit_with <- function(...) {
    cart(y ~ a + g, user_table(1L), method = modifyList(squares_method, list(...)))
  }
  expect_error(fit_with(eval = NULL), "lacks the function `eval`")
  expect_error(fit_with(init = function(y, ...) list(y = y[-1L], numy = 1)), "`init` function must")
  expect_error(fit_with(eval = function(...) list(label = 1, deviance = NA)), "`eval` function")
  expect_error(fit_with(split = function(...) list(goodness = 1, direction = 1)), "but the last")
  expect_error(fit_with(split = function(y, wt, x, parms, continuous) {
    scores <- squares_method$split(y, wt, x, parms, continuous)
    replace(scores, "direction", list(scores$direction + 1))
  }), "each code")
  expect_error(fit_with(split = function(...) stop("my own error")), "my own error")
})

test_that("several responses give the tree of their summed squared errors", {
  skip_if_not_installed("rpart")
  table <- user_table(4L)
  folds <- rep_len(1:5, nrow(table))
  fit <- cart(cbind(y, z) ~ a + b + o, table, weights = w, method = "mrt", xval = folds)
  theirs <- rpart::rpart(cbind(y, z) ~ a + b + o, table, weights = w, method = squares_method)
  columns <- c("var", "n", "dev", "yval2")
  expect_equal(fit$frame[columns], theirs$frame[columns])
  expect_equal(fit$variable.importance, theirs$variable.importance)
  expect_equal(fit$cptable[, 1:3], theirs$cptable)

  held_out <- predict_by_cp(fit, folds)
  expect_equal(held_out, rpart::xpred.rpart(theirs, folds, return.all = TRUE), ignore_attr = TRUE)
  errors <- apply(held_out, 2L, function(means) sum(table$w * (table[c("y", "z")] - means)^2))
  expect_equal(fit$cptable[, "xerror"], errors / fit$frame$dev[1L], ignore_attr = TRUE)
})

test_that("several responses get the best of all subsets of levels, and may be scaled", {
  table <- withr::with_seed(1, data.frame(g = gl(6L, 10L), y = matrix(stats::rnorm(180L), 60L)))
  y <- as.matrix(table[-1L])
  risks <- vapply(1:31, function(set) {
    is_left <- set %/% 2^(as.integer(table$g) - 1L) %% 2
    sum(stats::lm(y ~ is_left)$residuals^2)
  }, 0)
  fit <- cart(cbind(y.1, y.2, y.3) ~ g, table, maxdepth = 1, cp = 0)
  expect_equal(sum(residuals(fit)^2), min(risks))

  scaled <- cart(cbind(mpg, hp) ~ wt + qsec, mtcars, method = "mrt", parms = list(scale = TRUE),
                 minsplit = 6)
  by_hand <- cart(scale(cbind(mpg, hp)) ~ wt + qsec, mtcars, method = "mrt", minsplit = 6)
  expect_identical(scaled$where, by_hand$where)
  expect_equal(predict(scaled)[, "hp"], stats::ave(mtcars$hp, scaled$where), ignore_attr = TRUE)
})

test_that("every tool works on a tree of several responses", {
  fit <- cart(cbind(mpg, qsec) ~ wt + hp, mtcars, method = "mrt", minsplit = 10)
  predicted <- predict(fit, mtcars)
  expect_identical(colnames(predicted), c("mpg", "qsec"))
  expect_equal(assess(fit)$by_response$rmse, unname(sqrt(colMeans(residuals(fit)^2))))
  expect_gt(assess(withr::with_seed(1, cross_validate(fit, folds = 4)))$r_squared, 0)
  expect_equal(tree_nodes(prune(fit, cp = 1))$prediction[1L, ], colMeans(mtcars[c("mpg", "qsec")]))
  expect_output(print(fit), "deviance, (mpg qsec)", fixed = TRUE)
  expect_output(summary(fit, digits = 3), "mean=20.1 17.8,")
  expect_output(print(tree_rules(fit)), "mpg is about .* and qsec is about")
  expect_match(drawn(plot(fit))$text, "qsec = ", all = FALSE)
  dependence <- partial_dependence(fit, mtcars, "wt", grid = list(wt = 3))
  expect_equal(dependence$prediction, unname(colMeans(predict(fit, transform(mtcars, wt = 3)))))
  skip_if_not_installed("partykit")
  expect_equal(predict(partykit::as.party(fit), mtcars), predicted, ignore_attr = TRUE)
})

test_that("a tree can split on whether a value is missing", {
  table <- user_table(5L)
  table$a[table$z > 1] <- NA
  table$g[1:3] <- NA
  fit <- cart(z ~ a + g, table, split_missing = TRUE, cost = c(g = 2, a = 1), xval = 0)
  by_hand <- cart(z ~ a + g + is.na(a) + is.na(g), table, cost = c(1, 2, 1, 2), xval = 0)
  expect_identical(fit$frame$var[1L], "is.na(a)")
  expect_identical(fit[c("frame", "splits")], by_hand[c("frame", "splits")])
  expect_equal(predict(fit, table), predict(by_hand, table))
  expect_gt(assess(cross_validate(fit, folds = 3))$r_squared, 0.4)
  expect_false("is.na(a)" %in% cart(z ~ a + g, table)$frame$var)
})
