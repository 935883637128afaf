test_that("a partition has its edges on the cuts, and predict()'s values", {
  local_null_device()
  fit <- cart(CLASS ~ ., hurricanes_sim)
  cells <- plot_partition(fit)
  expect_equal(cells$x[which(diff(cells$z[, 1L]) != 0) + 1L], 23.5)
  expect_equal(cells$y[which(diff(cells$z[nrow(cells$z), ]) != 0) + 1L],
               c(17.35, 19.85))

  fit <- cart(ozone ~ ., ozone)
  cells <- plot_partition(fit, variables = c("wind", "temperature"))
  grid <- expand.grid(wind = cells$x[-1L] - 1e-9,
                      temperature = cells$y[-1L] - 1e-9,
                      radiation = median(ozone$radiation))
  expect_equal(c(cells$z), unname(predict(fit, grid)))
  expect_match(drawn(plot_partition(fit))$text, "typical", all = FALSE)
  expect_error(plot_partition(fit, variables = "wind"), "two of")
})

test_that("errors by size are those of the smaller trees", {
  local_null_device()
  odd <- seq(1, 111, 2)
  fit <- cart(ozone ~ ., ozone[odd, ], minsplit = 4, cp = 0)
  errors <- plot_errors(fit, ozone[-odd, ])
  expect_equal(errors$leaves, unname(fit$cptable[, "nsplit"]) + 1)
  expect_equal(errors$training^2 / errors$training[1L]^2,
               unname(fit$cptable[, "rel error"]))
  expect_equal(errors$test[1L],
               sqrt(mean((ozone$ozone[-odd] - mean(ozone$ozone[odd]))^2)))

  errors <- plot_errors(c45(Species ~ ., iris), iris[1:50, ])
  expect_equal(errors$training[1:3], c(100, 50, 6) / 150)
})

test_that("impurity curves pass through the known values", {
  local_null_device()
  curves <- plot_impurity()
  expect_equal(unlist(curves[curves$share == 0.25, -1L], use.names = FALSE),
               c(0.8112781, 0.375, 0.25), tolerance = 1e-6)
  expect_equal(unname(sapply(plot_impurity(scaled = TRUE), max)), rep(1, 4))
})

test_that("an alternating tree's marked values sum to the row's score", {
  fit <- adtree(y ~ ., awkward_table(1, "two classes"))
  rows <- awkward_table(2, "number", 12L)
  local_null_device()
  sums <- vapply(1:12, function(i) sum(plot_path(fit, rows[i, ])$value), 0)
  expect_equal(sums, predict(fit, rows, type = "score"))
})

test_that("a path shows the row's answers, and what stood in for them", {
  fit <- cart(ozone ~ ., ozone)
  row <- data.frame(radiation = 250, temperature = NA, wind = 5)
  picture <- drawn(path <- plot_path(fit, row))
  expect_identical(path$node, c(1L, 3L, 7L, unname(predict(fit, row, "node"))))
  answers <- c("temperature missing", "surrogate: wind < 6.6", "(the row has 5)", "wind = 5")
  expect_true(all(answers %in% picture$text))
  expect_error(plot_path(fit, ozone), "one row")

  large <- cart(ozone ~ ., ozone, minsplit = 2, cp = 0)
  expect_match(drawn(plot_path(large, ozone[1L, ]))$text, "^Dashed",
               all = FALSE)
})

test_that("the key to curves is above the panel, where it hides none", {
  picture <- drawn({
    plot_impurity()
    top <- 72 * graphics::grconvertY(1.04, "user", "inches")
  })
  is_key <- trimws(picture$text) %in% c("Entropy", "Gini", "Misclassification")
  expect_identical(picture$y[is_key] > top, rep(TRUE, 3L))
})

test_that("a misspelt argument is an error, and not another picture", {
  local_null_device()
  fit <- cart(ozone ~ ., ozone)
  expect_error(plot_partition(fit, newdata = ozone[1:9, ]), "newdata",
               class = "coppice_error")
  expect_error(plot_errors(fit, ozone, train = ozone), "train",
               class = "coppice_error")
  expect_error(plot_impurity(colour = "red"), "colour", class = "coppice_error")
})

test_that("a surrogate on a factor lists the levels on the row's side", {
  table <- data.frame(x = 1:40, g = rep(c("a", "b", "c", "d"), each = 10L),
                      y = rep(0:1, each = 20L))
  text <- drawn(plot_path(cart(y ~ ., table), data.frame(x = NA, g = "d")))$text
  expect_true(all(c("surrogate: g in {c, d}", "(the row has d)") %in% text))
})
