model_trees <- function() {
  withr::local_seed(1)
  numbers <- awkward_table(1L, "number")
  classes <- awkward_table(1L, "classes")
  list(
    list(fit = m5(y ~ ., numbers, prune = FALSE, maxdepth = 2), table = numbers),
    list(fit = cart_lines(y ~ ., numbers), table = numbers),
    list(fit = lmt(y ~ ., classes, prune = FALSE), table = classes),
    list(fit = nbtree(y ~ ., classes, saving = 0), table = classes)
  )
}

# The sums of coef()'s terms, read as R code, in the nodes where the rows end.
sum_coefficients <- function(fit, table) {
  models <- coef(fit)
  code <- sub("(Intercept)", "1", models$term, fixed = TRUE)
  code <- sub("^(.*) <= (.*) < ", "\\1 <= \\2 & \\2 < ", code)
  terms <- vapply(code, function(x) {
    rep_len(as.double(eval(str2lang(x), table)), nrow(table))
  }, numeric(nrow(table)))
  terms <- terms * outer(predict(fit, table, type = "node"), models$node, `==`)
  class <- if (is.null(models$class)) 0 * models$node else models$class
  unname(t(rowsum(t(terms) * models$estimate, class)))
}

test_that("coef() holds all that predict() uses", {
  withr::local_seed(1)
  cars <- mtcars[c("mpg", "wt", "hp")]
  for (fit in list(m5(mpg ~ ., cars), cart_lines(mpg ~ ., cars))) {
    expect_equal(c(sum_coefficients(fit, cars)), fitted(fit))
  }
  flowers <- iris[-3:-4]
  for (fit in list(lmt(Species ~ ., flowers, prune = FALSE),
                   nbtree(Species ~ ., flowers, saving = 0))) {
    expect_equal(proportions(exp(sum_coefficients(fit, flowers)), 1L),
                 unname(predict(fit, type = "prob")))
  }
})

test_that("print() shows the leaves' models", {
  plane <- transform(mtcars[c("wt", "hp")], y = 2 * wt - hp / 10 - 1)
  expect_match(printed(m5(y ~ ., plane)),
               "Model 1:\n  y = -1 + 2 * wt - 0.1 * hp", fixed = TRUE)
  expect_match(printed(lmt(factor(am) ~ wt, mtcars, maxdepth = 0)),
               "log odds of 1\n  \\(Intercept\\) .*\n  wt +-")
  expect_match(printed(nbtree(play ~ windy, weather)),
               "\\(Prior\\) +0.375 +0.625")
  expect_output(print(cart_lines(ozone ~ ., ozone), max_models = 2),
                "See coef() for 5 more models.", fixed = TRUE)
})

test_that("the common tools work on every model tree", {
  for (case in model_trees()) {
    fit <- case$fit
    table <- case$table
    leaves <- subset(tree_nodes(fit), is_leaf)$node
    expect_gt(length(leaves), 1L)
    expect_true(all(leaves %in% coef(fit)$node))
    expect_match(printed(fit), paste0("Model ", leaves[1L], ":"))
    expect_match(printed(tree_rules(fit)), "then y (=|follows model) ")
    expect_match(drawn(plot(fit, maxdepth = 30), 60, 30)$text,
                 paste("Model", leaves[1L]), all = FALSE)
    expect_equal(predict(fit, table), fitted(fit))

    held_out <- withr::with_seed(1, cross_validate(fit, table, folds = 3))
    if (is.factor(table$y)) {
      expect_equal(assess(fit, table)$confusion, summary(fit)$confusion,
                   ignore_attr = TRUE)
      expect_gt(held_out$summary["accuracy", "pooled"], 0.6)
    } else {
      expect_equal(assess(fit, table)$rmse, summary(fit)$rmse)
      expect_lt(held_out$summary["rmse", "pooled"], 0.8 * stats::sd(table$y))
    }
  }
})

test_that("only the ratios of weights matter, and a row of weight 0 does not", {
  table <- transform(iris, w = rep_len(0:3, 150L))
  fits <- list(
    function(data) m5(Sepal.Length ~ . - w, data, weights = w),
    function(data) cart_lines(Sepal.Length ~ . - w, data, weights = w),
    function(data) nbtree(Species ~ . - w, data, weights = w),
    function(data) {
      lmt(Species ~ . - w, data, weights = w, iterations = 9, prune = FALSE)
    }
  )
  for (fit in fits) {
    expect_equal(scores(fit(transform(table, w = w * 1024)), table),
                 scores(fit(table[table$w > 0, ]), table))
  }
})

test_that("each coefficient of an equation has its own digits", {
  expect_identical(format_sizes(c(0, 1.23456, 9999.7, 123456.7, 1.23456e-7, 1.23456e12), 4L),
                   c("0", "1.235", "10000", "123457", "1.235e-07", "1.235e+12"))
})
