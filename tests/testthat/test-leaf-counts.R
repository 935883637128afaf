# Counts in model trees, alternating trees, MARS and PRIM, against the table written out.

# Simulated, with gaps, a factor of many levels, and counts `k` that include zeros.
counted_table <- function(response, seed, n = 150L) {
  withr::local_seed(seed)
  table <- data.frame(a = stats::runif(n), b = stats::runif(n), g = gl(3L, 1L, n),
                      zip = factor(sample(20L, n, TRUE)), w = stats::runif(n, 0.5, 2),
                      k = sample(c(0, 1, 1, 1, 2, 3, 12), n, TRUE))
  signal <- with(table, ifelse(a < 0.5, 4 * b, 5 - 3 * b) + (g == "2") + stats::rnorm(20L)[zip]) +
    stats::rnorm(n, sd = 0.7)
  table$y <- if (response == 1L) signal else cut(rank(signal), response)
  table$b[sample(n, 10L)] <- NA
  table
}

written_out <- function(table) table[rep(seq_len(nrow(table)), table$k), ]

# Each has a method, the number of classes (1 for numbers) and settings that leave nothing to
# chance.
certain_fits <- list(
  list("m5", 1L), list("m5", 1L, minsplit = 40, minbucket = 15), list("cart_lines", 1L),
  list("lmt", 2L, iterations = 20, prune = FALSE),
  list("lmt", 3L, iterations = "aic", prune = FALSE),
  list("nbtree", 2L), list("nbtree", 3L, minbucket = 20), list("adtree", 2L),
  list("mars_splines", 1L, degree = 2), list("mars_splines", 1L, minspan = 3, endspan = 20),
  list("mars_splines", 3L), list("prim_boxes", 1L, xval = 0),
  list("prim_boxes", 2L, xval = 0, minbucket = 30)
)

fit_case <- function(case, formula, table, ...) {
  do.call(case[[1L]], c(list(formula, table), case[-1:-2], ...))
}

for (case in certain_fits) {
  title <- paste0(case[[1L]], "(", toString(names(case)[-1:-2]), ") on ", case[[2L]], ": ")

  test_that(paste0(title, "counts give the model of the table written out"), {
    for (formula in c(y ~ a + b + g, y ~ a + b + g + zip)) {
      for (weights in list(NULL, list(weights = quote(w)))) {
        table <- counted_table(case[[2L]], 1L + length(weights))
        short <- fit_case(case, formula, table, weights, counts = quote(k))
        long <- fit_case(case, formula, written_out(table), weights)
        expect_equal(scores(short, table), scores(long, table), tolerance = 1e-5)
        # Logistic fits are iterated, which can carry rounding error into the last digit shown.
        is_iterated <- case[[1L]] %in% c("lmt", "mars_splines") && case[[2L]] > 1L
        if (!is_iterated) expect_identical(printed(short), printed(long))
        for (part in c("selection", "trajectory", "boxes", "pruning")) {
          expect_equal(short[[part]], long[[part]])
        }
        expect_equal(short[["n"]] %||% short[["nodes"]]$n, long[["n"]] %||% long[["nodes"]]$n)
      }
    }
  })

  test_that(paste0(title, "the scale of the weights changes nothing"), {
    table <- counted_table(case[[2L]], 3L)
    fit <- fit_case(case, y ~ a + b + g + zip, table, weights = quote(w))
    scaled <- fit_case(case, y ~ a + b + g + zip, table, weights = quote(w * 4096))
    expect_equal(scores(scaled, table), scores(fit, table))
    if (case[[1L]] != "cart_lines") expect_identical(printed(scaled), printed(fit))
  })
}

test_that("counts in the billions are fitted, with folds, and their sizes shown", {
  cases <- list(list("m5", 1L), list("lmt", 2L), list("lmt", 3L, iterations = "aic"),
                list("nbtree", 2L), list("adtree", 2L, iterations = "cv"),
                list("mars_splines", 1L, nfold = 5), list("mars_splines", 2L),
                list("mars_splines", 3L), list("prim_boxes", 1L))
  for (case in cases) {
    table <- counted_table(case[[2L]], 4L)
    for (times in c(1e6, 1e12)) {
      table$many <- times * table$k
      fit <- withr::with_seed(1, fit_case(case, y ~ a + b + g, table, counts = quote(many)))
      expect_match(printed(fit), sprintf("n = %.0f", sum(table$many)), fixed = TRUE)
      size <- c(fit[["n"]], fit[["nodes"]]$n, fit[["trajectory"]]$n, nobs(fit))[1L]
      expect_equal(size, sum(table$many))
      long <- written_out(table)
      if (is.factor(table$y)) {
        expect_gt(mean(predict(fit, long) == long$y), 0.7)
      } else {
        expect_gt(stats::cor(predict(fit, long), long$y), 0.5)
      }
    }
  }
})

test_that("inner folds divide a row's count as they would its copies", {
  # The folds of the short table are recorded, and then given to the copies of its rows.
  expect_same_with_folds <- function(case, figures) {
    table <- counted_table(case[[2L]], 5L)
    held_out <- withr::with_seed(1, deal_counts(table$k, 4L))
    original <- core_folds
    withr::defer(utils::assignInNamespace("core_folds", original, "coppice"))
    utils::assignInNamespace("core_folds", ns = "coppice", function(rows, xval, strata = NULL) {
      if (is.null(rows$counts)) {
        list(folds = rep(rep(1:4, nrow(table)), t(held_out)), n_folds = 4L)
      } else {
        list(folds = integer(), n_folds = 4L, held_out = held_out)
      }
    })
    short <- fit_case(case, y ~ a + b + g, table, counts = quote(k))
    long <- fit_case(case, y ~ a + b + g, written_out(table))
    expect_gt(length(unlist(short[[figures]])), 0L)
    expect_equal(short[[figures]], long[[figures]])
    expect_equal(scores(short, table), scores(long, table))
  }
  expect_same_with_folds(list("lmt", 2L), "pruning")
  expect_same_with_folds(list("adtree", 2L, iterations = "cv"), "cv_error")
  expect_same_with_folds(list("mars_splines", 1L, nfold = 4), "selection")
  expect_same_with_folds(list("prim_boxes", 1L), "trajectory")
})
