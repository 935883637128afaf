selected_by <- function(rules, data) {
  vapply(rules$expression, function(code) {
    rep_len(eval(str2lang(code), data), nrow(data))
  }, logical(nrow(data)), USE.NAMES = FALSE)
}

test_that("the hurricane rules are the published leaves, simplified", {
  rules <- tree_rules(cart(CLASS ~ ., hurricanes_sim))
  expect_identical(rules$rule, c(
    "LATHUR >= 23.5 and LATDEPR >= 19.85", "LATHUR >= 23.5 and LATDEPR < 17.35",
    "LATHUR >= 23.5 and 17.35 <= LATDEPR < 19.85", "LATHUR < 23.5"
  ))
  expect_equal(rules$support, c(79, 26, 15, 89) / 209)
  expect_equal(rules$accuracy, c(77 / 79, 20 / 26, 12 / 15, 80 / 89))
  expect_output(print(rules[4L, ]), paste0(
    "If LATHUR < 23.5,\n  then CLASS is TROP (node 3: 89 rows, 42.6% of all, ",
    "89.9% right)."
  ), fixed = TRUE)
  expect_output(print(rules[c("node", "n")]), "node +n")
})

test_that("rules for numbers give each leaf's mean and RMSE", {
  for (fit in list(cart(ozone ~ ., ozone), chaid(ozone ~ ., ozone))) {
    rules <- tree_rules(fit)
    leaves <- apply(selected_by(rules, ozone), 2L, function(x) ozone$ozone[x])
    expect_equal(rules$prediction, vapply(leaves, mean, 0))
    expect_equal(rules$rmse,
                 vapply(leaves, function(y) sqrt(mean((y - mean(y))^2)), 0))
  }
  expect_output(print(tree_rules(cart(ozone ~ ., ozone, cp = 1))),
                "Always, ozone is about 42.1")
})

test_that("each expression selects exactly the rows of its node", {
  for (seed in 1:3) {
    for (fit in awkward_trees(seed)) {
      rows <- awkward_rows(fit, seed)
      rules <- tree_rules(fit)
      node <- predict_quietly(fit, rows, type = "node")
      expect_identical(selected_by(rules, rows), outer(node, rules$node, `==`))
      expect_equal(sum(rules$support), 1)
    }
  }
})

test_each_model("its rules select their rows, or are refused", \(model, response) {
  table <- awkward_table(4, response)
  fit <- model$fit(y ~ ., table)
  if (!inherits(fit, c("coppice_tree", "coppice_prim"))) {
    return(expect_error(tree_rules(fit), "single tree or PRIM"))
  }
  rules <- tree_rules(fit)
  rows <- awkward_rows(fit, 4)
  place <- predict_quietly(fit, rows, type = names(rules)[1L])
  expect_identical(selected_by(rules, rows), outer(place, rules[[1L]], `==`))
  expect_equal(sum(rules$support), 1)
  expect_output(print(rules), "of all")

  # With no missing value, each row's error belongs to one rule.
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  rules <- tree_rules(fit)
  loss <- rules[["rmse"]]^2
  if (response != "number") loss <- 1 - rules$accuracy
  if (model$name != "reptree") {
    expect_equal(sum(loss * rules$n, na.rm = TRUE), sum(residuals(fit)^2))
  }
})

test_that("boxes and leaf models read as sentences", {
  table <- data.frame(x = 1:100, y = abs(1:100 - 50))
  expect_output(print(tree_rules(cart_lines(y ~ x, table, maxdepth = 1))),
                "then y = -50 + 1 * x", fixed = TRUE)
  boxes <- withr::with_seed(1, prim_boxes(y ~ x, table, maxboxes = 2))
  expect_output(print(tree_rules(boxes)), "^If .*Else if .*Otherwise, y is")
  expect_error(tree_rules(random_forest(y ~ x, table, ntree = 1)),
               "forest_tree")
})

test_that("rows that stop at an inner node have a rule", {
  rules <- tree_rules(cart(Temp ~ Ozone + Day, airquality, usesurrogate = 0))
  expect_identical(rules$rule[1L], "Ozone is missing")
  expect_equal(rules$n[1L], 37)
})

test_that("expressions compute the formula's terms", {
  fit <- cart(ozone ~ log(wind) + poly(temperature, 2) + scale(radiation),
              ozone, cp = 0)
  rules <- tree_rules(fit)
  rows <- ozone[1:30, ]
  node <- unname(predict(fit, rows, type = "node"))
  expect_identical(selected_by(rules, rows), outer(node, rules$node, `==`))
})

test_that("a rule reads a matrix's column even if another column's name starts like it", {
  table <- data.frame(y = mtcars$mpg, ma = mtcars$qsec)
  table$m <- cbind(ab = mtcars$wt, cd = mtcars$drat)
  fit <- cart(y ~ ma + m, table, xval = 0)
  rules <- tree_rules(fit)
  for (i in seq_len(nrow(rules))) {
    expect_identical(eval(str2lang(rules$expression[i]), table),
                     unname(predict(fit, type = "node")) == rules$node[i])
  }
})
