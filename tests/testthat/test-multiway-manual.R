test_that("splits one at a time give the tree of splits all at once", {
  whole <- manual_tree(play ~ ., weather,
                       splits = list("1" = ~ outlook, "2" = ~ humidity))
  stepped <- manual_tree(play ~ ., weather) |>
    split_node(1, ~ outlook) |>
    split_node(2, ~ humidity)
  expect_identical(tree_nodes(stepped), tree_nodes(whole))
  expect_identical(tree_nodes(whole)$node, c(1L, 2L, 5L, 6L, 3L, 4L))
  expect_identical(tree_nodes(update(stepped)), tree_nodes(whole))
})

test_that("the first child has the rows for which the test holds", {
  table <- multiway_table(100L, 1)
  table$day <- as.Date("2020-01-01") + table$b
  table$flag <- table$a > 0
  limit <- 4
  tests <- list(~ b < 4, ~ b <= limit, ~ b > 4, ~ b >= 4, ~ g == "b", ~ o <= "2",
                ~ g %in% c("a", "e"), ~ day > as.Date("2020-01-03"),
                ~ flag == TRUE, ~ flag == FALSE)
  for (test in tests) {
    fit <- manual_tree(y ~ ., table, splits = list("1" = test))
    expect_identical(predict(fit, table, type = "node") == 2L,
                     eval(test[[2L]], table))
  }
})

test_that("a bare number is cut where it gains most", {
  fit <- manual_tree(mpg ~ ., mtcars, splits = list("1" = ~ hp))
  expect_identical(tree_nodes(fit), tree_nodes(stump(mpg ~ hp, mtcars)))
})

test_that("a method finishes a branch as it would grow on those rows", {
  table <- multiway_table(400L, 2)
  start <- manual_tree(y ~ ., table, splits = list("1" = ~ h == "u"))
  is_first <- table$h == "u"
  methods <- list(id3, c45, chaid, function(...) cart(..., xval = 0))
  for (method in methods) {
    fit <- split_node(start, 2, method)
    own <- table[is_first, ]
    expect_equal(scores(fit, own), scores(method(y ~ ., own), own))
    expect_identical(predict(fit, type = "node") == 3L, !is_first)
  }
  finished <- manual_tree(y ~ ., table, finish = c45)
  expect_identical(tree_shape(finished), tree_shape(c45(y ~ ., table)))
})

test_that("a new split replaces what lay below, and NULL makes a leaf", {
  fit <- manual_tree(play ~ ., weather, finish = id3)
  expect_identical(split_variables(split_node(fit, 1, ~ windy)), "windy")
  expect_identical(split_variables(split_node(fit, 2, NULL)),
                   c("outlook", "windy"))
})

test_that("rows that lack a variable are shared among the children", {
  days <- weather
  days$windy[1:2] <- NA
  fit <- manual_tree(play ~ ., days, splits = list("1" = ~ windy))
  expect_equal(growth_steps(fit)$nodes$weight, c(14, 14 * c(7, 5) / 12))
})

test_that("a split that cannot be made says why", {
  fit <- manual_tree(Species ~ ., cbind(iris, g = gl(2, 75), same = 1))
  fails <- function(split, message, node = 1) {
    expect_error(split_node(fit, node, split), message, class = "coppice_error")
  }
  fails(~ g, "2 is not in the tree", node = 2)
  fails(~ height < 2, "`height`, which is not a predictor")
  fails(~ same, "cannot divide the rows of node 1")
  fails(~ g == "3", "not a level of `g`")
  fails(~ g < "2", "must test the factor")
  fails(~ g %in% 1:2, "on one side")
  fails(~ Petal.Width == 1, "must compare")
  fails(~ Petal.Width < "wide", "Petal.Width")
  fails("g", "must be a formula")
  fails(function(...) random_forest(..., ntree = 2), "a single tree")
  expect_error(manual_tree(play ~ ., weather, splits = list(~ windy)), "named")
  expect_error(split_node(id3(play ~ ., weather), 1, ~ windy), "manual_tree")
  expect_error(split_node(fit, 1, ~ g, iris[1:9, ]), class = "coppice_error")
})

test_that("a split may test two variables", {
  fit <- manual_tree(Species ~ ., iris, splits = list(
    "1" = ~ Petal.Length < 3 & Sepal.Width > 2, "3" = ~ Petal.Length + 3 * Petal.Width <= 10
  ))
  expected <- with(iris, ifelse(Petal.Length < 3 & Sepal.Width > 2, 2L,
                                ifelse(Petal.Length + 3 * Petal.Width <= 10, 4L, 5L)))
  expect_identical(predict(fit, iris[1:4], type = "node"), expected)
  expect_gt(assess(cross_validate(fit, folds = 3))$accuracy, 0.9)
  expect_identical(nrow(tree_nodes(split_node(fit, 2, ~ Petal.Length + 3 * Petal.Width < 2))), 7L)
  expect_error(split_node(fit, 2, ~ Petal.Length - Petal.Width < 1), "not a predictor")
  own <- manual_tree(mpg ~ log(hp / wt), mtcars, splits = list("1" = ~ log(hp / wt) < 4))
  expect_identical(own$schema$names, "log(hp/wt)")
})
