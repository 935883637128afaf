test_that("each variable's split is the best that brute force finds", {
  criteria <- c("squares", "gini", "information", "misclassification")
  for (seed in 1:24) {
    criterion <- criteria[seed %% 4L + 1L]
    n_classes <- if (criterion == "squares") 0L else 2L + seed %% 3L
    # Ordering the levels is exact only if any subset is large enough.
    minbucket <- if (n_classes > 2L) 6L else 1L
    table <- mixed_table(seed, 90L, n_classes, missing = 0.1 * (seed > 12L))
    weights <- withr::with_seed(seed, stats::runif(90L, 0.5, 2))
    fit <- cart(y ~ ., table, weights, cp = -1, xval = 0, maxdepth = 1,
                minsplit = 2, minbucket = minbucket, maxsurrogate = 0,
                parms = if (n_classes > 0L) list(split = criterion))
    found <- fit$splits[, "improve"] * if (n_classes > 0L) 1 else fit$frame$dev[1L]
    expected <- vapply(table[1:5], best_gain, 0, table$y, weights, criterion,
                       minbucket)
    expected <- sort(expected[expected > 1e-9], decreasing = TRUE)
    expect_equal(found[names(expected)], expected, label = paste("seed", seed))
  }
})

test_that("every way of scanning gives one tree", {
  splits <- c("gini", "information", "misclassification")
  for (seed in 1:8) {
    n_classes <- c(0L, 2L, 3L, 7L)[seed %% 4L + 1L]
    table <- mixed_table(seed, 3000L, n_classes, missing = 0.05 * (seed > 4L))
    parms <- if (n_classes > 0L) list(split = splits[seed %% 3L + 1L])
    fits <- with_each_scan_way(
      cart(y ~ ., table, cp = 0.001, xval = 3, parms = parms)
    )
    for (fit in fits[-1L]) expect_equal(fit, fits[[1L]])
  }
  fits <- with_each_scan_way(
    cart(cbind(tied, round(exp(y))) ~ ., mixed_table(9, 3000L), cp = 0.002)
  )
  for (fit in fits[-1L]) expect_equal(fit, fits[[1L]])
})

test_that("scaling the weights, or a monotone change of x, moves no row", {
  table <- mixed_table(1, 400L, 3L, missing = 0.1)
  fit <- cart(y ~ ., table, xval = 0)
  expect_gt(nrow(fit$frame), 5L)
  expect_identical(cart(y ~ ., table, rep(3, 400L), xval = 0)$where, fit$where)
  complete <- stats::na.omit(table)
  expect_identical(
    cart(y ~ ., transform(complete, skewed = log(skewed)), xval = 0)$where,
    cart(y ~ ., complete, xval = 0)$where
  )
})

test_that("the number of threads changes nothing", {
  table <- mixed_table(2, 20000L, missing = 0.05)
  fits <- lapply(c(1L, 2L, 5L), function(threads) {
    withr::with_seed(1, cart(y ~ ., table, cp = 0.001, threads = threads))
  })
  expect_identical(fits[[2L]], fits[[1L]])
  expect_identical(fits[[3L]], fits[[1L]])
})

test_that("cross-validated errors are those of trees fitted to each fold", {
  table <- mixed_table(3, 300L, missing = 0.1)
  folds <- rep_len(1:5, 300L)
  fit <- cart(y ~ ., table, xval = folds)
  cp <- fit$cptable[, "CP"]
  thresholds <- sqrt(cp * c(100 * cp[1L], cp[-length(cp)]))
  errors <- vapply(1:5, function(fold) {
    held_out <- table[folds == fold, ]
    part <- cart(y ~ ., table[folds != fold, ], xval = 0, cp = 0.001)
    scale <- 0.8 * fit$frame$dev[1L] / part$frame$dev[1L]
    vapply(thresholds, function(threshold) {
      sum((held_out$y - predict(prune(part, threshold * scale), held_out))^2)
    }, 0)
  }, cp)
  expect_equal(rowSums(errors) / fit$frame$dev[1L], fit$cptable[, "xerror"])
})

test_that("values keep their order at each limit on how they are ranked", {
  withr::local_seed(1)
  for (n_values in c(254:257, 1021:1025)) {
    values <- sort(stats::rnorm(n_values))
    table <- data.frame(x = sample(c(NA, rep_len(values, 20000L))))
    table$y <- (table$x %in% values[1:3]) - 2 * (table$x %in% values[n_values])
    fit <- cart(y ~ x, table, xval = 0L)
    expect_equal(sort(unname(fit$splits[, "index"])),
                 c(mean(values[3:4]), mean(values[n_values - 0:1])))
  }
})

test_that("ruling out predictors by histograms changes no tree, and spares scans", {
  for (seed in 1:12) {
    withr::local_seed(seed)
    n <- 3000L
    table <- data.frame(a = stats::runif(n), b = stats::rexp(n), few = sample(5L, n, TRUE),
                        g = sample(gl(6L, 1L, n)), many = sample(gl(60L, 1L, n)),
                        noise = matrix(stats::rnorm(3L * n), n))
    table$twin <- table$a
    signal <- with(table, 2 * (a > 0.3) + (b > 4) * 5 + (g %in% 2:3) + few / 3 + stats::rnorm(n))
    table$y <- list(signal + 1e9, factor(signal > 2), cut(rank(signal), 4L))[[seed %% 3L + 1L]]
    if (seed %% 2L == 0L) table[1:4] <- lapply(table[1:4], replace, sample(n, 600L), NA)
    arguments <- c(list(y ~ ., table, cp = 0.002, xval = 2L), list(
      list(), list(weights = stats::rexp(n) + 0.1), list(counts = sample(0:3, n, TRUE)),
      list(cost = stats::runif(9L, 0.5, 2), minbucket = 200, usesurrogate = 0)
    )[[(seed - 1L) %/% 3L + 1L]])
    runs <- lapply(c("fastest", "bound"), function(way) {
      withr::local_options(coppice.scan_way = way)
      count_paths(withr::with_seed(1, do.call(cart, arguments)))
    })
    parts <- c("frame", "splits", "csplit", "cptable", "where")
    expect_equal(runs[[1L]]$value[parts], runs[[2L]]$value[parts])
    n_scans <- vapply(runs, function(run) run$table + run$sort + run$bound, 0)
    expect_lt(n_scans[1L], n_scans[2L])
  }
})

test_that("histograms that take a long column's ranks a few at a time change no tree", {
  withr::local_seed(1)
  n <- 140000L
  table <- data.frame(matrix(stats::rnorm(5L * n), n))
  table$X2 <- table$X1 + table$X2 / 50
  table$y <- table$X1 + 20 * (rank(table$X3) == n) + stats::rnorm(n)
  table$X1[1:5000] <- NA
  runs <- lapply(c("fastest", "bound"), function(way) {
    withr::local_options(coppice.scan_way = way)
    count_paths(cart(y ~ ., table, cp = 0.001, minbucket = 1, xval = 0L))
  })
  expect_equal(runs[[1L]]$value[c("frame", "splits")], runs[[2L]]$value[c("frame", "splits")])
  expect_lt(runs[[1L]]$bound, runs[[2L]]$bound)
})

test_that("ruling out surrogates by histograms loses none", {
  for (seed in 1:6) {
    withr::local_seed(seed)
    n <- 3000L
    signal <- stats::rnorm(n)
    # Both directions, and every strength down to none.
    table <- data.frame(lapply(c(3, -3, 2, -1, 1, 0.5, -0.3, 0), \(b) b * signal + stats::rnorm(n)))
    names(table) <- letters[1:8]
    table <- transform(table, c = cut(c, 6L), d = round(d), e = factor(round(8 * e)))
    table[] <- lapply(table, function(x) replace(x, sample(n, n * seed / 15), NA))
    table$y <- signal
    fits <- lapply(c("fastest", "bound"), function(way) {
      withr::local_options(coppice.scan_way = way)
      withr::with_seed(1, cart(y ~ ., table, xval = 2L, maxsurrogate = seed,
                               weights = if (seed > 3L) stats::rexp(n) + 0.1))
    })
    expect_gt(sum(fits[[1L]]$frame$nsurrogate), 0L)
    parts <- c("frame", "splits", "csplit", "cptable", "where")
    expect_equal(fits[[1L]][parts], fits[[2L]][parts])
  }
})
