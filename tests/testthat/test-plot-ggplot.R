skip_if_not_installed("ggplot2", "3.4.0")

test_that("every result has a ggplot, whose text is clear with long labels", {
  for (arguments in results_to_draw()) {
    expect_silent(expect_clear_text(print(do.call(ggplot2::autoplot, arguments))))
  }
})

test_that("a ggplot draws the table that plot() returns", {
  local_null_device()
  result <- assess(cart(Species ~ ., iris))
  picture <- ggplot2::autoplot(result, classes = c("virginica", "setosa"), col = c("red", "blue"))
  table <- plot(result, classes = c("virginica", "setosa"))
  expect_identical(picture$data, table)
  line <- ggplot2::layer_data(picture, 2L)
  expect_equal(line$x, table$false_positive_rate)
  expect_equal(line$y, table$true_positive_rate)
  expect_identical(line$colour, c("red", "blue")[table$class])
  expect_error(ggplot2::autoplot(result, "residuals"), "does not suit")
  expect_error(ggplot2::autoplot(result, colour = "red"), "`colour`")
})

test_that("each panel of a ggplot has its own kind of axis", {
  table <- data.frame(day = as.Date("2020-01-01") + 20 * 1:60, g = c("low", "high"))
  table$y <- 1:60 + 30 * (table$g == "high")
  text <- drawn(print(ggplot2::autoplot(mars_splines(y ~ ., table))))$text
  expect_true(all(c("2022", "low", "high", "day", "g") %in% text))

  boxes <- withr::with_seed(1, prim_boxes(Sepal.Length ~ ., iris))
  line <- ggplot2::layer_data(ggplot2::autoplot(boxes, box = 1:2), 4L)
  expect_equal(10^line$x, boxes$trajectory$support[boxes$trajectory$box == 1L])
})

test_that("a tree's ggplot says what its plot says", {
  fit <- inference_tree(Species ~ ., iris)
  expect_setequal(drawn(print(ggplot2::autoplot(fit, show = c("p_value", "percent"))))$text,
                  drawn(plot(fit, show = c("p_value", "percent")))$text)
  expect_error(ggplot2::autoplot(fit, max_depth = 2), "`max_depth`")
  alternating <- adtree(factor(am) ~ wt + hp, mtcars, iterations = 2)
  expect_setequal(drawn(print(ggplot2::autoplot(alternating)))$text, drawn(plot(alternating))$text)
})

test_that("the ggplots of ensembles draw the errors that they recorded", {
  withr::local_seed(1)
  local_null_device()
  heights <- function(x, layer = 1L) ggplot2::layer_data(ggplot2::autoplot(x), layer)$y
  forest <- random_forest(ozone ~ ., ozone, ntree = 10)
  expect_equal(heights(forest), forest$oob_errors)
  tuned <- tune_mtry(forest)
  expect_equal(heights(tuned), tuned$errors$oob_error)
  boosted <- boosted_trees(ozone ~ ., ozone, ntree = 5)
  expect_equal(heights(boosted), boosted$curve$training_loss)

  skip_if_not_installed("survival")
  fit <- cart(survival::Surv(time, status) ~ karno, survival::veteran)
  curves <- survival_curves(fit, survival::veteran[1L, ], times = c(10, 50))
  expect_equal(heights(curves, 2L), curves$survival[c(1L, 1L, 2L)])
})
