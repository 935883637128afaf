# For each row of `found`, what predict() gives with the predictors set so.
predicted_dependence <- function(found, fit, data, variables) {
  vapply(seq_len(nrow(found)), function(i) {
    rows <- if (is.null(found[["row"]])) data else data[found$row[i], ]
    rows[variables] <- found[rep(i, nrow(rows)), variables]
    values <- as.matrix(scores(fit, rows))
    mean(values[, as.integer(found[["class"]][i] %||% 1L)])
  }, 0)
}

expect_dependence <- function(fit, data, variables, ..., grid = 4L) {
  found <- partial_dependence(fit, data, variables, ..., grid = grid)
  expect_equal(found$prediction,
               predicted_dependence(found, fit, data, variables))
  invisible(found)
}

test_that("dependence is the mean of predict(), for every kind of model", {
  numbers <- table_to_explain()
  classes <- table_to_explain(classes = 3L)
  two <- table_to_explain(classes = 2L)
  fits <- list(
    small_forest(numbers), small_forest(classes, nodesize = 9),
    small_forest(classes, classwt = c(1, 2, 9)), cart(y ~ ., numbers),
    c45(y ~ ., classes), m5(y ~ ., numbers), mars_splines(y ~ ., two),
    adtree(y ~ ., two), prim_boxes(y ~ ., numbers, xval = 0)
  )
  for (fit in fits) {
    for (variables in list("a", c("g", "a"))) {
      expect_dependence(fit, numbers, variables)
      expect_dependence(fit, numbers[1:3, ], variables, individual = TRUE)
    }
  }
})

test_that("a forest's dependence holds for many levels, and on a cut", {
  table <- withr::with_seed(1, data.frame(g = factor(sample(70L, 400L, TRUE)),
                                          x = sample(0:4 * 2, 400L, TRUE)))
  table$y <- as.integer(table$g) %% 5 * table$x
  fit <- small_forest(table)
  expect_dependence(fit, table, "g")
  expect_dependence(fit, table, "x", grid = list(x = c(-Inf, 0:8, Inf)))
})

test_that("dependence agrees with the pdp package", {
  skip_if_not_installed("pdp")
  fit <- small_forest(data.frame(ozone[-1L], y = ozone$ozone))
  found <- partial_dependence(fit, ozone, "wind", grid = 9)
  peer <- pdp::partial(fit, "wind", train = ozone, grid.resolution = 9,
                       pred.fun = \(object, newdata) {
                         mean(predict(object, newdata))
                       })
  expect_equal(found$wind, peer$wind)
  expect_equal(found$prediction, peer$yhat)
})

test_that("neither threads nor chunks of rows change the result", {
  table <- table_to_explain(700L, 3L)
  fit <- small_forest(table, ntree = 20L)
  for (individual in c(FALSE, TRUE)) {
    run <- function(threads) {
      partial_dependence(fit, variables = "a", individual = individual,
                         threads = threads)
    }
    expect_identical(run(1), run(2))
  }
  numbers <- table_to_explain(700L)
  fit <- cart(y ~ ., numbers)
  fine <- partial_dependence(fit, numbers, "a", grid = list(a = 0:2000 / 2000))
  coarse <- expect_dependence(fit, numbers, "a", grid = list(a = 0:2 / 2))
  expect_equal(fine$prediction[c(1L, 1001L, 2001L)], coarse$prediction)
})

test_that("dependence is a weighted mean", {
  table <- data.frame(a = rep(0:1, 50L), b = rep(0:1, each = 50L))
  table <- transform(table, y = a * b, w = ifelse(b == 1, 1, 99))
  outside <- table$w + 1e-12
  for (fit in list(cart(y ~ a + b, table, weights = w), cart(y ~ a + b, table, weights = outside),
                   mars_splines(y ~ a + b, table, weights = w, degree = 2, thresh = 0))) {
    expect_equal(partial_dependence(fit, variables = "a")$prediction, c(0, 0.01))
    expect_equal(partial_dependence(fit, table, "a")$prediction, c(0, 0.01))
    expect_equal(partial_dependence(fit, table, "a", weights = b)$prediction, c(0, 1))
  }
  curves <- partial_dependence(fit, table, "a", individual = TRUE)
  expect_equal(c(dependence_parts(curves)$means), c(0, 0.01))
})

test_each_model("a variable moves every term that uses it", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ x + log(x) + poly(z, 2) + I(x * z) + I(g == "b"), table)
  for (variables in list("x", "g", c("z", "x"))) expect_dependence(fit, table, variables)
  expect_dependence(fit, table[1:2, ], "z", individual = TRUE)
  expect_error(partial_dependence(fit, table, "log(x)"), "other terms of `x`")
  expect_error(partial_dependence(fit, table, "poly(z, 2)1"), "other terms of `z`")
})

test_that("only the points that are shown are scored", {
  table <- transform(mtcars, hp = as.double(hp), day = as.Date("2020-01-01") + qsec)
  fit <- m5(mpg ~ factor(hp) + log(wt) + day, table)
  for (name in c("hp", "day")) expect_dependence(fit, table, name, grid = 5L)
  n_scored <- 0
  count <- function(table) n_scored <<- n_scored + table$n_rows
  suppressMessages(trace("score_table", bquote(.(count)(table)), print = FALSE, where = m5))
  on.exit(suppressMessages(untrace("score_table", where = m5)))
  found <- partial_dependence(fit, table, c("hp", "log(wt)"), grid = 3)
  expect_equal(n_scored, 32 * nrow(found))
})

test_that("the grid keeps each predictor's type", {
  table <- data.frame(
    date = as.Date("2020-01-01") + 0:59, flag = c(TRUE, FALSE), count = 1:60,
    time = as.POSIXct("2020-01-01", tz = "Asia/Tokyo") + 3600 * 0:59,
    wait = as.difftime(60:1 / 2, units = "mins"), text = c("b", "a", "it's"),
    rank = factor(c("lo", "hi"), c("lo", "mid", "hi"), ordered = TRUE),
    y = sqrt(1:60)
  )
  fit <- small_forest(table)
  for (name in names(table)[1:7]) {
    found <- expect_dependence(fit, table, name, grid = 7L)
    if (!name %in% c("text", "count")) {
      expect_identical(class(found[[name]]), class(table[[name]]))
    }
    expect_identical(drawn(plot(found))$pages, 1L)
  }
  expect_identical(partial_dependence(fit, table, "count", grid = 3)$count,
                   c(1, 30, 60))
  found <- partial_dependence(fit, table, c("text", "date"), grid = list(
    text = "it's", date = as.Date("2021-01-01")
  ))
  expect_identical(format(found$date), "2021-01-01")
  expect_identical(as.character(found$text), "it's")
})

test_that("a predictor may share a name with a column of the result", {
  table <- data.frame(class = iris$Petal.Width, y = iris$Species)
  found <- partial_dependence(cart(y ~ class, table), variables = "class")
  expect_named(found, c("class", "class.1", "prediction"))
  expect_true("setosa" %in% drawn(plot(found))$text)
})

test_that("bad requests are refused", {
  table <- table_to_explain()
  fit <- small_forest(table)
  refuses <- function(message, ...) {
    expect_error(partial_dependence(fit, ...), message, class = "coppice_error")
  }
  refuses("one predictor, or two", table)
  refuses("one predictor, or two", table, c("a", "a"))
  refuses("must name predictors", table, "y")
  refuses("no rows", table[0L, ], "a")
  refuses("no finite value", transform(table, a = NA), "a")
  refuses("has not seen", table, "g", grid = list(g = "z"))
  refuses("named by", table, "a", grid = list(b = 1))
  refuses("holds text", table, "a", grid = list(a = "1"))
  refuses("GB", table, c("a", "b"), grid = list(a = 1:1e5, b = 1:1e5))
})

test_that("plots show the classes that are asked for", {
  table <- table_to_explain(classes = 3L)
  fit <- small_forest(table)
  curves <- partial_dependence(fit, table, "a", individual = TRUE, grid = 5)
  expect_length(grep("^Probability of", drawn(plot(curves))$text), 3L)
  map <- partial_dependence(fit, table, c("a", "g"))
  expect_match(grep("^Prob", drawn(plot(map, "C"))$text, value = TRUE), "of C")
  expect_error(plot(map, "D"), "among the model's classes")
  expect_error(plot(map[1:5, ]), "must be whole")
})

test_that("a column of a matrix is not taken for a term whose label starts its name", {
  table <- data.frame(y = mtcars$mpg, p = mtcars$hp, z = mtcars$wt)
  fit <- cart(y ~ p + poly(z, 2), table, xval = 0)
  expect_error(partial_dependence(fit, table, "poly(z, 2)1"), "other terms of `z`")
})
