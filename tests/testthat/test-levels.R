# Simulated: two numbers and the `effects` of `zip` set the response, and `id` says nothing.
postcode_table <- function(n, effects, response) {
  table <- data.frame(a = stats::runif(n), b = stats::runif(n), c = stats::runif(n),
                      zip = factor(sample(length(effects), n, TRUE), seq_along(effects)),
                      id = sprintf("c%07d", sample(1e7, n)))
  table$effect <- effects[table$zip]
  signal <- 4 * table$a + 3 * (table$b > 0.5) + table$effect
  table$y <- if (response == "number") {
    signal + stats::rnorm(n, sd = 0.8)
  } else {
    factor(stats::runif(n) < stats::plogis(signal - 3.5))
  }
  table
}

# Held-out R-squared, or the area under the ROC curve.
held_out_figure <- function(fit, table) {
  predicted <- suppressWarnings(scores(fit, table), classes = "coppice_warning_levels")
  if (!is.factor(table$y)) {
    return(1 - mean((predicted - table$y)^2) / stats::var(table$y))
  }
  is_true <- table$y == "TRUE"
  (mean(rank(predicted[, 2L])[is_true]) - (sum(is_true) + 1) / 2) / sum(!is_true)
}

scoring_methods <- list(
  c("m5", "number"), c("cart_lines", "number"), c("mars_splines", "number"),
  c("prim_boxes", "number"), c("mars_splines", "classes"), c("lmt", "classes"),
  c("nbtree", "classes"), c("adtree", "classes")
)

fit_on <- function(method, predictors, table, ...) {
  formula <- stats::reformulate(c("a", "b", "c", predictors), "y")
  withr::with_seed(1, do.call(method[1L], list(formula, table, ...)))
}

for (method in scoring_methods) {
  title <- paste0(method[1L], "() on ", method[2L], ": ")

  test_that(paste0(title, "an identifier or many levels of noise cost next to nothing"), {
    withr::local_seed(1)
    for (size in list(c(100, 20), c(300, 1000), c(1000, 200), c(2000, 20))) {
      training <- postcode_table(size[1L], numeric(size[2L]), method[2L])
      test <- postcode_table(1000L, numeric(size[2L]), method[2L])
      noisy <- fit_on(method, c("zip", "id"), training)
      clean <- fit_on(method, NULL, training)
      expect_lt(held_out_figure(clean, test) - held_out_figure(noisy, test),
                if (method[2L] == "number") 0.03 else 0.01)
      expect_match(printed(noisy), "Left out for having many levels[^.]*id[.]")
    }
  })

  test_that(paste0(title, "a useful factor of 300 levels is used, in SQL and rules too"), {
    withr::local_seed(2)
    effects <- stats::rnorm(300L, sd = 2)
    training <- postcode_table(3000L, effects, method[2L])
    test <- postcode_table(3000L, effects, method[2L])
    fit <- fit_on(method, "zip", training)
    none <- held_out_figure(fit_on(method, NULL, training), test)
    known <- held_out_figure(fit_on(method, "effect", training), test)
    expect_gt((held_out_figure(fit, test) - none) / (known - none), 0.7)
    expect_equal(unname(predict(fit, training)), unname(fitted(fit)))

    test$zip[1:20] <- NA
    if (inherits(fit, c("coppice_tree", "coppice_prim"))) {
      n_rows <- function(code) sum(eval(str2lang(code), training) & rep(TRUE, nrow(training)))
      rules <- tree_rules(fit)
      expect_equal(unname(vapply(rules$expression, n_rows, 0L)), rules$n)
    }
    expect_gt(length(drawn(plot(fit), 30, 30)$text), 0L)
    expect_sql_predicts(fit, test[1:200, ])
  })
}

test_that("scores are the effects of a mixed model", {
  skip_if_not_installed("nlme")
  withr::local_seed(1)
  table <- data.frame(g = gl(100L, 4L))
  table$y <- stats::rnorm(100L)[table$g] + stats::rnorm(400L)
  expect_equal(unname(m5(y ~ g, table)$level_scores$g),
               nlme::ranef(nlme::lme(y ~ 1, table, ~ 1 | g))[levels(table$g), 1L], tolerance = 0.01)
})

test_that("a weak factor's effects are shrunk, though its rows are fitted on", {
  withr::local_seed(1)
  table <- data.frame(g = gl(2000L, 2L))
  effects <- stats::rnorm(2000L, sd = 0.6)
  table$y <- effects[table$g] + stats::rnorm(4000L)
  for (fit in list(m5(y ~ g, table), mars_splines(y ~ g, table))) {
    # The levels' own means would have an error of 0.5, and ignoring them one of 0.36.
    expect_lt(mean((fitted(fit) - effects[table$g])^2), 0.25)
  }
})

test_that("levels are grouped for more than two classes", {
  withr::local_seed(1)
  favourite <- rep_len(1:4, 200L)
  draw <- function(n) {
    table <- data.frame(x = stats::runif(n), g = factor(sample(200L, n, TRUE), 1:200))
    table$y <- factor(ifelse(stats::runif(n) < 0.7, favourite[table$g], sample(4L, n, TRUE)))
    table
  }
  training <- draw(2000L)
  test <- draw(2000L)
  for (method in list(lmt, nbtree, mars_splines)) {
    fit <- method(y ~ ., training)
    # The favourite class is right for 0.775 of the rows.
    expect_gt(mean(predict(fit, test) == test$y), 0.72)
    expect_match(printed(fit), "group(g) is ", fixed = TRUE)
    expect_sql_predicts(fit, test[1:200, ])
  }
})

test_that("damaged scores are an error", {
  fit <- m5(y ~ g, data.frame(g = gl(20L, 5L), y = rep(1:20, each = 5L)))
  expect_equal(fitted(fit), rep(1:20, each = 5L), tolerance = 1e-3)
  fit$level_scores$g <- 1:3
  expect_error(predict(fit, data.frame(g = "1")), "level_scores", class = "coppice_error_model")
})
