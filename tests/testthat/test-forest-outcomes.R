# Simulated counts, whose rate rises with `x`.
count_table <- function(n, seed = 1L, rate = 1) {
  withr::local_seed(seed)
  table <- data.frame(x = stats::runif(n), z = stats::runif(n), years = stats::runif(n, 0.2, 3))
  table$claims <- stats::rpois(n, rate * table$years * exp(2 * table$x - 1))
  table
}

one_tree <- function(formula, table, ...) {
  random_forest(formula, table, ntree = 1, mtry = 2, replace = FALSE, sampsize = nrow(table), ...)
}

test_that("a Poisson forest splits as cart() does, and reads the exposure of new rows", {
  table <- count_table(400L)
  formula <- claims ~ x + z + offset(log(years))
  fit <- one_tree(formula, table, method = "poisson", maxdepth = 2, nodesize = 1)
  tree <- cart(formula, table, method = "poisson", maxdepth = 2, minsplit = 2, cp = 0, xval = 0,
               parms = list(shrink = 0))
  expect_equal(predict(fit, table), unname(predict(tree, table)) * table$years, tolerance = 0.01)
  expect_equal(predict(fit, transform(table, years = 2 * years)), 2 * predict(fit, table))
  paired <- one_tree(cbind(years, claims) ~ x + z, table, method = "poisson", maxdepth = 2,
                     nodesize = 1)
  expect_equal(predict(paired, table) * table$years, predict(fit, table))
  expect_error(predict(fit, table[1:2]), "years")
  expect_error(random_forest(formula, table), "method = \"poisson\"")
  expect_error(random_forest(-claims ~ x, table, method = "poisson"), "negative count")
})

test_that("a Poisson forest finds the rate, also of rare events, and every tool agrees", {
  for (rate in c(0.05, 3)) {
    table <- count_table(4000L, rate = rate)
    fit <- withr::with_seed(1, random_forest(claims ~ . + offset(log(years)), table, ntree = 50,
                                             method = "poisson"))
    new <- count_table(1000L, 2L, rate)
    truth <- rate * new$years * exp(2 * new$x - 1)
    expect_lt(mean(abs(log(predict(fit, new) / truth))), 0.3)
  }
  expected <- fitted(fit)
  deviances <- stats::poisson()$dev.resids(table$claims, expected, 1)
  expect_equal(c(fit$oob_error, assess(fit)$deviance), rep(mean(deviances), 2L))
  expect_equal(residuals(fit), table$claims - expected)
  expect_equal(generics::augment(fit, newdata = new)$.fitted, predict(fit, new))
  expect_equal(rowMeans(predict(fit, new, "trees")), predict(fit, new))
  expect_equal(assess(fit, new)$rmse, sqrt(mean((new$claims - predict(fit, new))^2)))
  expect_identical(variable_importance(fit)$variable[1L], "x")
  expect_equal(partial_dependence(fit, new, "x", grid = list(x = 0.5))$prediction,
               mean(predict(fit, transform(new, x = 0.5))))
  expect_lt(assess(cross_validate(fit, folds = 2))$deviance, 1.3)
  small <- random_forest(claims ~ x + offset(z), table[1:100, ], ntree = 2, method = "poisson")
  expect_equal(run_sql(small, new), predict(small, new))
})

test_that("several responses share the split that is best for their standardised errors", {
  table <- mixed_table(1, 150L)[c("smooth", "tied", "y")]
  table$other <- 1000 * (table$tied > 4) + withr::with_seed(1, stats::rnorm(150L, sd = 500))
  y <- cbind(table$y, table$other)
  fit <- one_tree(cbind(y, other) ~ ., table, maxdepth = 1)
  error <- function(side) sum(stats::residuals(stats::lm(scale(y) ~ side))^2)
  each_cut <- function(x) vapply(sort(x)[-1L], function(cut) error(x < cut), 0)
  all <- unlist(lapply(table[1:2], each_cut))
  side <- c(predict(fit, table, "node"))
  expect_equal(error(side), min(all))
  expect_equal(predict(fit, table), cbind(y = ave(table$y, side), other = ave(table$other, side)))
})

test_that("several responses are found alike in every way, and in any units", {
  table <- mixed_table(2, 2000L, missing = 0.1, n_levels = 15L)
  table$other <- rev(table$y) + (table$coarse > 0.5 & !is.na(table$coarse))
  fits <- with_each_scan_way(random_forest(cbind(y, other) ~ ., table, ntree = 2))
  for (fit in fits[-1L]) expect_identical(fit$trees, fits[[1L]]$trees)
  scaled <- withr::with_seed(1, random_forest(cbind(y, 1024 * other) ~ ., table, ntree = 2))
  expect_identical(scaled$trees$nodes, fits[[1L]]$trees$nodes)
  expect_identical(colnames(predict(scaled, table[1L, ])), c("y", "1024 * other"))
})

test_that("every tool works on several responses", {
  withr::local_seed(1)
  fit <- random_forest(cbind(mpg, qsec) ~ ., mtcars, ntree = 60)
  y <- as.matrix(mtcars[c("mpg", "qsec")], rownames.force = FALSE)
  expect_identical(fit$schema$names, setdiff(names(mtcars), colnames(y)))
  expect_equal(residuals(fit), y - fitted(fit))
  r_squared <- 1 - colMeans(residuals(fit)^2) / colMeans(scale(y, scale = FALSE)^2)
  expect_equal(assess(fit)$by_response$r_squared, unname(r_squared))
  expect_equal(assess(fit)$r_squared, mean(r_squared))
  expect_output(print(fit), "mean R-squared")
  expect_gt(assess(cross_validate(fit, folds = 4))$r_squared, 0.4)
  expect_gt(variable_importance(fit)$importance[1L], 0)
  shap <- shap_values(fit, mtcars)$qsec
  expect_equal(unname(rowSums(shap)) + attr(shap, "baseline"), predict(fit, mtcars)[, "qsec"])
  dependence <- partial_dependence(fit, mtcars, "wt", grid = list(wt = 3:4))
  expect_equal(dependence$prediction[c(1L, 3L)],
               unname(colMeans(predict(fit, transform(mtcars, wt = 3)))))
  expect_true(all(colnames(y) %in% drawn(plot(dependence))$text))
  by_tree <- vapply(1:60, function(i) {
    predict(forest_tree(fit, i, response = "qsec"), mtcars[1L, ])
  }, 0)
  expect_equal(mean(by_tree), unname(predict(fit, mtcars[1L, ])[, "qsec"]))
  expect_equal(generics::augment(fit)$.resid_mpg, residuals(fit)[, "mpg"])
  expect_error(random_forest(cbind(Sepal.Length, Species) ~ ., iris), "`Species` holds classes")
  skip_if_not_installed("RSQLite")
  expect_named(to_sql(fit), colnames(y))
})

test_that("random cuts are uniform between a node's extremes", {
  table <- data.frame(x = c(0:98 / 100, 10), y = 1:100)
  fit <- withr::with_seed(1, random_forest(y ~ x, table, ntree = 300, maxdepth = 1, cuts = "random",
                                           replace = FALSE, sampsize = 100))
  grid <- data.frame(x = 0:1000 / 100)
  cuts <- colSums(predict(fit, grid, "node") == 2L) / 100
  expect_gt(suppressWarnings(stats::ks.test(cuts, "punif", 0, 10))$p.value, 0.01)
})

test_that("random cuts send the training rows to the leaves that were grown from them", {
  for (n_classes in c(0L, 4L)) {
    table <- mixed_table(1, 300L, n_classes, missing = 0.1, n_levels = 8L)
    table$smooth[1:4] <- c(Inf, -Inf)
    table$row <- 1:300
    grow <- function() {
      withr::with_seed(1, random_forest(y ~ ., table, ntree = 3, mtry = 6, nodesize = 1,
                                        cuts = "random", replace = FALSE, sampsize = 300))
    }
    expect_equal(predict(grow(), table), table$y)
    expect_identical(with_scan_way("sort", grow())$trees, grow()$trees)
  }
})

test_that("a monotone forest never moves the wrong way, across any cut", {
  for (case in 1:6) {
    table <- mixed_table(case, 300L, c(0L, 2L, 0L)[case %% 3L + 1L], missing = 0.1)
    is_rate <- case %% 3L == 2L
    if (is_rate) table$y <- round(exp(table$y / 2))
    fit <- withr::with_seed(case, random_forest(
      y ~ ., table, ntree = 10, nodesize = 1, method = if (is_rate) "poisson",
      cuts = if (case > 3L) "random" else "best", monotone = c(smooth = 1, coarse = -1)
    ))
    for (name in c("smooth", "coarse")) {
      values <- sort(c(-Inf, unique(table[[name]]), Inf), decreasing = name == "coarse")
      swept <- table[rep(1:25, each = length(values)), ]
      swept[[name]] <- values
      found <- as.matrix(scores(fit, swept))
      steps <- diff(matrix(found[, ncol(found)], length(values)))
      expect_gte(min(steps), 0)
      if (name == "smooth") expect_gt(max(steps), 0)
    }
  }
  expect_error(random_forest(Species ~ ., iris, monotone = c(Sepal.Length = 1)), "two classes")
})

test_that("a monotone forest follows the part of a curve that goes the right way", {
  table <- data.frame(x = -60:40, y = (-60:40)^2)
  fit <- withr::with_seed(1, random_forest(y ~ x, transform(table, y = y * (1 + 2 * (x > 0))),
                                           monotone = c(x = 1), ntree = 20))
  expect_gt(diff(predict(fit, data.frame(x = c(0, 40)))), 2000)
})

test_that("a sparse matrix gives the forest of the dense one", {
  withr::local_seed(1)
  x <- cbind(Matrix::rsparsematrix(600L, 30L, 0.02), Matrix::rsparsematrix(600L, 4L, 0.3), 0)
  x@x[c(3L, 40L)] <- c(NA, 0)
  colnames(x) <- paste0("x", 1:35)
  signal <- Matrix::rowSums(x[, -1L] > 0, na.rm = TRUE) + stats::rnorm(600L)
  cases <- list(
    list(y = signal), list(y = cut(signal, 4L)), list(y = signal, weights = rep(1:2, 300L)),
    list(y = signal, cuts = "random"), list(y = cbind(a = signal, b = rev(signal))),
    list(y = survival::Surv(exp(signal), rep(0:1, 300L)))
  )
  for (case in cases) {
    fits <- lapply(list(x, as.matrix(x)), function(x) {
      withr::with_seed(1, do.call(random_forest, c(list(x = x, ntree = 8), case)))
    })
    parts <- c("trees", "oob_scores", "oob_errors")
    expect_identical(unclass(fits[[1L]])[parts], unclass(fits[[2L]])[parts])
    expect_identical(predict(fits[[1L]], x), predict(fits[[2L]], as.matrix(x)))
    expect_identical(predict(fits[[1L]], x[1:3, ]), predict(fits[[2L]], as.matrix(x[1:3, ])))
  }
})

test_that("a sparse matrix is not made dense", {
  withr::local_options(coppice.max_bytes = 1e7)
  x <- withr::with_seed(1, Matrix::rsparsematrix(5000L, 20000L, nnz = 1e4))
  x[, 1L] <- rep(0:1, 2500L)
  fit <- random_forest(x, gl(2L, 1L, 5000L), ntree = 2, mtry = 20000)
  expect_identical(predict(fit, x), gl(2L, 1L, 5000L))
})

test_that("standard errors are near the spread of predictions between training sets", {
  withr::local_seed(1)
  new <- data.frame(x = 2:8 / 10, z = 0.5, w = 0.5)
  for (is_class in c(FALSE, TRUE)) {
    runs <- replicate(20L, {
      table <- data.frame(x = stats::runif(200L), z = stats::runif(200L), w = stats::runif(200L))
      table$y <- 2 * table$x + stats::rnorm(200L, sd = 0.1 + table$x)
      if (is_class) table$y <- table$y > 1
      fit <- random_forest(y ~ ., table, ntree = 100)
      cbind(as.matrix(scores(fit, new))[, 1L], as.matrix(predict(fit, new, "se"))[, 1L])
    })
    ratios <- rowMeans(runs[, 2L, ]) / apply(runs[, 1L, ], 1L, stats::sd)
    expect_equal(mean(ratios), 1, tolerance = 0.25)
    expect_true(all(ratios > 0.6 & ratios < 1.6))
  }
})

test_that("standard errors fall with counts and not with copies in a group", {
  withr::local_seed(1)
  table <- data.frame(x = 1, y = stats::rnorm(100L), n = 4, id = 1:100)
  error <- function(table, ...) {
    predict(random_forest(y ~ x, table, ...), table[1L, ], "se", data = table)
  }
  usual <- stats::sd(table$y) / 10
  expect_equal(error(table), usual, tolerance = 0.05)
  expect_equal(error(table, counts = n), usual / 2, tolerance = 0.05)
  expect_equal(error(table[rep(1:100, 4L), ], groups = id), usual, tolerance = 0.05)
})

test_that("p-values of importance hold their level on noise, and find a signal", {
  withr::local_seed(1)
  draw <- function(strength) {
    common <- stats::rnorm(60L)
    table <- data.frame(a = common + stats::rnorm(60L, sd = 0.3), b = common, g = gl(8L, 1L, 60L),
                        flag = gl(2L, 30L), signal = stats::rnorm(60L))
    table$y <- strength * table$signal + stats::rnorm(60L)
    found <- variable_importance(random_forest(y ~ ., table, ntree = 15), table, p_values = 19)
    found$p_value[match(names(table)[1:5], found$variable)]
  }
  on_noise <- replicate(50L, draw(0))
  expect_lt(mean(on_noise <= 0.05), 0.09)
  expect_equal(mean(on_noise), 0.525, tolerance = 0.12)
  with_signal <- replicate(10L, draw(2))
  expect_true(all(with_signal[5L, ] == 0.05))
  expect_lt(mean(with_signal[-5L, ] <= 0.05), 0.15)
  expect_error(variable_importance(cart(mpg ~ ., mtcars), p_values = TRUE), "need a forest")
  expect_error(variable_importance(random_forest(mpg ~ ., mtcars, groups = cyl), p_values = TRUE),
               "`groups` or `counts`")
})

test_that("rare classes get larger leaves by default, and a given size holds", {
  table <- data.frame(x = 1:400, y = gl(2L, 1L, 400L), rare = 1:400 %% 20L == 0L)
  size <- function(...) random_forest(..., ntree = 1)$control$nodesize
  expect_equal(c(size(y ~ x, table), size(rare ~ x, table), size(rare ~ x, table, nodesize = 1)),
               c(1, 10, 1))
})

test_that("a forest of several responses has out-of-bag proximities", {
  fit <- random_forest(cbind(mpg, qsec) ~ ., mtcars, ntree = 1, nodesize = 100)
  is_out <- !is.na(predict(fit)[, 1L])
  near <- unclass(proximity(fit))
  expect_true(all(near[is_out, is_out] == 1))
  expect_equal(sum(near[!is_out, ]), sum(!is_out))
})
