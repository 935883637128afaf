hinge <- function(x) pmax(0, x)

# Simulated: curves, a product, a factor and a predictor with holes.
mars_table <- function(n, seed = 1) {
  withr::local_seed(seed)
  table <- data.frame(a = stats::runif(n), b = stats::rnorm(n),
                      c = stats::rexp(n), g = gl(4L, 1L, n, letters[1:4]))
  table$y <- sin(5 * table$a) + table$a * abs(table$b) + (table$g == "b") +
    sqrt(table$c) + stats::rnorm(n, sd = 0.3)
  table$c[sample(n, n %/% 8L)] <- NA
  table
}

weighted_rss <- function(basis, y, w) {
  sum(w * stats::lm.wfit(basis, y, w)$residuals^2)
}

# The residual sum of squares after each step of a forward pass that refits
# every pair of hinges at every knot.
reference_forward <- function(x, y, w, degree, n_steps) {
  basis <- matrix(1, length(y))
  uses <- list(integer())
  path <- NULL
  for (step in seq_len(n_steps)) {
    best <- list(rss = Inf)
    for (m in which(lengths(uses) < degree)) {
      for (j in setdiff(seq_along(x), uses[[m]])) {
        values <- sort(x[[j]][basis[, m] > 0])
        spare <- if (m == 1L) 1L else 2L
        inner <- utils::head(utils::tail(values, -spare), -spare)
        for (knot in c(values[1L], inner)) {
          pair <- basis[, m] * cbind(hinge(x[[j]] - knot), hinge(knot - x[[j]]))
          rss <- weighted_rss(cbind(basis, pair), y, w)
          if (rss < best$rss - 1e-9) {
            best <- list(rss = rss, pair = pair, uses = c(uses[[m]], j))
          }
        }
      }
    }
    wider <- cbind(basis, best$pair)
    independent <- qr(wider)
    n_new <- independent$rank - ncol(basis)
    basis <- wider[, independent$pivot[seq_len(independent$rank)]]
    uses <- c(uses, rep(list(best$uses), n_new))
    path <- rbind(path, c(terms = ncol(basis), rss = best$rss))
  }
  path
}

test_that("planted hinges are recovered exactly", {
  table <- expand.grid(a = 0:20, b = 0:10, noise = 1:2)
  table$y <- 3 + 2 * hinge(table$a - 12) - 4 * hinge(3 - table$b)
  fit <- mars_splines(y ~ ., table, minspan = 1, thresh = 0)
  expect_mapequal(as.list(coef(fit)),
                  list("(Intercept)" = 3, "h(a - 12)" = 2, "h(3 - b)" = -4))

  table$y <- 5 * hinge(table$a - 12) + hinge(table$a - 12) * hinge(table$b - 4)
  fit <- mars_splines(y ~ ., table, degree = 2, minspan = 1, thresh = 0)
  expect_equal(coef(fit), c("(Intercept)" = 0, "h(a - 12)" = 5,
                            "h(a - 12) * h(b - 4)" = 1))
})

test_that("planted hinges are found in noise", {
  withr::local_seed(1)
  table <- data.frame(matrix(stats::runif(10000), ncol = 5L))
  truth <- 8 * hinge(table$X1 - 0.6) - 6 * hinge(0.3 - table$X2)
  table$y <- truth + stats::rnorm(2000, sd = 0.1)
  fit <- mars_splines(y ~ ., table)
  expect_named(fit$variable.importance, c("X1", "X2"))
  expect_equal(unique(fit$pieces$knot), c(0.6, 0.3), tolerance = 0.02)
  expect_lt(mean((fitted(fit) - truth)^2), 1e-3)
})

test_that("the forward pass is that of refitting at every knot", {
  for (seed in 1:4) {
    table <- mars_table(40L, seed)[c("a", "b", "y")]
    w <- if (seed > 2L) rep(c(0.5, 1.5), 20L) else rep(1, 40L)
    degree <- 1L + seed %% 2L
    path <- reference_forward(table[1:2], table$y, w, degree, 5L)
    for (step in 1:5) {
      fit <- mars_splines(y ~ ., table, w, degree = degree, thresh = 0,
                          nk = path[step, "terms"], minspan = 1, endspan = 1,
                          pmethod = "none")
      expect_equal(sum(w * residuals(fit)^2), path[[step, "rss"]])
    }
  }
})

test_that("pruning, GCV and importance are those of refitting", {
  table <- mars_table(300L)
  w <- rep(c(0.5, 1.5), 150L)
  full <- mars_splines(y ~ ., table, w, degree = 2, pmethod = "none")
  basis <- model.matrix(full, table)
  rss <- weighted_rss(basis, table$y, w)
  while (ncol(basis) > 1L) {
    without <- vapply(2:ncol(basis), function(m) {
      weighted_rss(basis[, -m, drop = FALSE], table$y, w)
    }, 0)
    basis <- basis[, -(which.min(without) + 1L), drop = FALSE]
    rss <- c(min(without), rss)
  }
  expect_equal(full$selection$rss, rss)
  size <- seq_along(rss)
  gcv <- rss / 300 / (1 - (size + 3 * (size - 1) / 2) / 300)^2
  expect_equal(full$selection$gcv, gcv)

  fit <- update(full, pmethod = "backward")
  expect_length(coef(fit), which.min(gcv))
  expect_length(coef(update(fit, nprune = 4)), 4L)
  basis <- model.matrix(fit, table)
  has_b <- grepl("\\bb [-+]|- b\\)", colnames(basis))
  expect_equal(
    fit$variable.importance[["b"]],
    (weighted_rss(basis[, !has_b], table$y, w) - rss[ncol(basis)]) / rss[1L]
  )
})

test_that("coefficients are those of lm() on the basis", {
  for (seed in 1:6) {
    table <- mars_table(400L, seed)
    w <- if (seed > 3L) withr::with_seed(seed, stats::rexp(400L))
    fit <- mars_splines(y ~ ., table, w, degree = 1L + seed %% 3L, nk = 41)
    basis <- model.matrix(fit, table)
    peer <- stats::lm(table$y ~ basis - 1, weights = w)
    expect_equal(unname(coef(fit)), unname(coef(peer)))
    expect_equal(predict(fit, table), unname(fitted(peer)))
    expect_equal(residuals(fit), unname(residuals(peer)))
  }
})

test_that("a term's name computes its column", {
  table <- transform(mars_table(300L), a = round(a, 2), b = round(b, 2),
                     c = round(c, 2), y = y + 2 * is.na(c))
  fit <- mars_splines(y ~ ., table, degree = 2)
  basis <- model.matrix(fit, table)[, -1L]
  expect_true("is.na(c)" %in% colnames(basis))
  known <- transform(table, no_c = is.na(c), c = replace(c, is.na(c), fit$fill[3L]))
  code <- gsub("is.na(c)", "no_c", colnames(basis), fixed = TRUE)
  code <- gsub("g = (.)", "g == '\\1'", code)
  computed <- vapply(code, function(text) {
    as.double(eval(str2lang(text), c(known, h = hinge)))
  }, numeric(300L))
  expect_equal(unname(basis), unname(computed))
  expect_equal(fit$fill[3L], stats::quantile(table$c, 0.5, TRUE, FALSE, 1L))
})

test_that("cross-validation repeats both passes on each fold", {
  table <- mars_table(120L)[c("a", "b", "y")]
  fit <- withr::with_seed(1, mars_splines(y ~ ., table, nfold = 3))
  folds <- withr::with_seed(1, (sample.int(120L) - 1L) %% 3L)
  errors <- vapply(fit$selection$terms, function(size) {
    sum(vapply(0:2, function(k) {
      part <- mars_splines(y ~ ., table[folds != k, ], nprune = size,
                           pmethod = "none")
      sum((table$y - predict(part, table))[folds == k]^2)
    }, 0))
  }, 0)
  expect_equal(fit$selection$cvrsq, 1 - errors / errors[1L])
  expect_length(coef(fit), which.min(errors))
})

test_that("scale, rows of no weight and the cache change nothing", {
  table <- mars_table(300L)
  expected <- fitted(mars_splines(y ~ ., table, degree = 2))
  refit <- function(data, ...) {
    fitted(mars_splines(y ~ ., data, degree = 2, ...))[1:300]
  }
  expect_equal(refit(table, weights = rep(1e-200, 300L)), expected)
  expect_equal(refit(transform(table, a = a * 1e100, b = b * 1e-100)), expected)
  expect_equal(refit(transform(table, a = a + 1e6)), expected, tolerance = 1e-6)
  expect_equal(refit(rbind(table, mars_table(50L, 2)),
                     weights = rep(1:0, c(300L, 50L))), expected)
  cached <- count_paths(refit(table))
  afresh <- withr::with_options(list(coppice.mars_cache = 0), count_paths(refit(table)))
  expect_identical(afresh$value, expected)
  expect_gt(cached$mars_cached, 0)
  expect_identical(afresh$mars_cached, 0)
  expect_identical(afresh$mars_fresh, cached$mars_fresh + cached$mars_cached)
})

test_that("two classes get glm()'s fit, but for the weak ridge", {
  table <- transform(mars_table(1500L), y = y + stats::qlogis(ppoints(1500L))[
    withr::with_seed(1, sample(1500L))
  ] > 1.5)
  w <- rep(1:2, 750L)
  fit <- mars_splines(y ~ ., table, w)
  basis <- model.matrix(fit, table)
  peer <- stats::glm(table$y ~ basis - 1, stats::binomial, weights = w)
  expect_equal(predict(fit, type = "prob")[, "TRUE"], unname(fitted(peer)),
               tolerance = 1e-3)
  expect_equal(unname(coef(fit)), unname(coef(peer)), tolerance = 0.02)
})

test_that("several classes get multinom()'s fit", {
  skip_if_not_installed("nnet")
  table <- mars_table(1500L)
  noisy <- table$y + withr::with_seed(1, stats::rnorm(1500L))
  table$y <- factor(cut(noisy, c(-Inf, 0.5, 1.5, 2.5, Inf), FALSE), 0:4)
  fit <- mars_splines(y ~ ., table)
  basis <- model.matrix(fit, table)
  peer <- nnet::multinom(droplevels(table$y) ~ basis - 1, trace = FALSE,
                         reltol = 1e-12, maxit = 1000L)
  prob <- predict(fit, table, type = "prob")
  expect_equal(unname(prob), unname(cbind(0, fitted(peer))), tolerance = 0.01)
  expect_equal(rowSums(prob), rep(1, 1500L))
  expect_identical(colnames(coef(fit)), c("2", "3", "4"))

  # At the optimum the slope of the likelihood balances that of the ridge.
  slope <- crossprod(basis, outer(table$y, 1:4, `==`) - prob[, -1L])
  beta <- cbind(0, coef(fit))
  variances <- colMeans(scale(basis, scale = FALSE)^2)
  expect_lt(max(abs(slope - 0.01 * variances * (beta - rowMeans(beta)))), 0.01)
})

test_that("separable classes give finite coefficients", {
  fit <- expect_silent(mars_splines(Species ~ ., iris, degree = 2))
  expect_true(all(is.finite(coef(fit))))
  expect_lt(mean(residuals(fit)), 0.03)
  far <- transform(iris, Petal.Length = 1e6 * Petal.Length)
  expect_equal(rowSums(predict(fit, far, type = "prob")), rep(1, 150L))
})

test_that("held-out error is close to earth's", {
  skip_if_not_installed("earth")
  table <- mars_table(3000L)[c("a", "b", "g", "y")]
  error <- function(fit) mean((table$y - predict(fit, table))[-1:-500]^2)
  for (degree in 1:2) {
    expect_lt(error(mars_splines(y ~ ., table[1:500, ], degree = degree)),
              1.03 * error(earth::earth(y ~ ., table[1:500, ], degree = degree)))
  }
})

test_that("the equation shows dates and levels in their own terms", {
  table <- expand.grid(day = as.Date("2020-01-01") + 0:40, g = c("a,b", "c", "d"))
  table$y <- 2 * hinge(as.double(table$day - as.Date("2020-01-21"))) -
    3 * (table$g == "a,b") + 1
  lines <- utils::capture.output(mars_splines(y ~ ., table, minspan = 1))
  expect_identical(lines[3:6], c("y =", "    1", "  + 2 * h(day - 2020-01-21)",
                                 "  - 3 * (g = \"a,b\")"))
})

test_that("bad arguments and infinite new values are named", {
  bad <- list(degree = 0, nk = -1, penalty = NA, nprune = 0, thresh = 2,
              minspan = -1, endspan = 0.5, pmethod = "forward", nfold = 1)
  for (name in names(bad)) {
    expect_error(do.call(mars_splines, c(list(mpg ~ ., mtcars), bad[name])),
                 paste0("`", name, "`"))
  }
  fit <- mars_splines(mpg ~ wt, mtcars, nk = 1e10, degree = 1e10, nfold = 1e10)
  expect_error(predict(fit, data.frame(wt = Inf)), "infinite values in `wt`")
  expect_error(model.matrix(fit), "`data`")
})

test_that("plots name their predictors and restore the layout", {
  fit <- mars_splines(y ~ ., mars_table(300L), degree = 2)
  page <- drawn({
    plot(fit)
    expect_identical(graphics::par("mfrow"), c(1L, 1L))
  })
  expect_true(all(c("a", "b", "c", "g") %in% page$text))
  expect_identical(page$pages, 1L)
  expect_false("b" %in% drawn(plot(fit, variables = "a"))$text)
  expect_true("GCV" %in% drawn(plot(fit, "selection"))$text)
  expect_true("setosa" %in% drawn(plot(mars_splines(Species ~ ., iris)))$text)
  expect_error(plot(fit, variables = "z"), "`variables`")
})
