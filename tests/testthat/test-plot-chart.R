test_that("with long labels, no text is clipped or covered, and par() is left alone", {
  kept <- c("mar", "mfrow", "cex", "xpd", "las")
  for (arguments in results_to_draw()) {
    expect_clear_text({
      before <- par(kept)
      do.call(plot, arguments)
      expect_identical(par(kept), before)
    })
  }
  table <- long_iris()
  expect_clear_text(plot_partition(cart(y ~ ., table), variables = c("soil", names(table)[3L])))
})

test_that("the check of text finds what is clipped or covered", {
  expect_failure(expect_clear_text(plot(1, xlab = strrep("long ", 40L))))
  expect_failure(expect_clear_text({
    plot(1)
    text(1, 1, c("one", "two"))
  }))
})

test_that("a chart of several panels takes one figure of the user's layout", {
  fit <- mars_splines(Ozone ~ ., airquality)
  picture <- drawn({
    par(mfrow = c(1L, 2L))
    plot(fit)
    plot(fit, main = "Second")
  })
  expect_identical(picture$pages, 1L)
  expect_identical(picture$x[picture$text == "Temp"] > 3.5 * 72, c(FALSE, TRUE))
})

test_that("what the user adds lands where the axes say", {
  picture <- drawn({
    plot_impurity()
    text(0.4, 0.2, "0.4", adj = c(0.5, 0), cex = 0.85)
  })
  across <- picture$x[picture$text == "0.4"]
  expect_equal(across[3L], across[1L], tolerance = 1e-3)
})

test_that("titles, limits and colours are the user's to choose, and text stays text", {
  result <- assess(cart(Species ~ ., iris))
  text <- drawn(plot(result, main = "a[1]^2", xlab = "%s (\\)", ylim = c(0.9, 1)))$text
  expect_true(all(c("a[1]^2", "%s (\\)", "0.92") %in% text))
  chart <- assessment_chart(result, "calibration", NULL, NULL)
  colours <- c(virginica = "red", setosa = "blue", versicolor = "black")
  expect_identical(finish_chart(chart, list(col = colours))$key$col, c("blue", "black", "red"))
  expect_error(plot(result, xlim = 1), "`xlim` must be two finite numbers")
  expect_error(plot(result, col = "reed"), "`col` must be colours")
})

test_that("long names break at their joints, and lose their middle last", {
  expect_identical(fold_text("sepal_length.mean value", 13L), "sepal_length.\nmean value")
  expect_identical(fold_text("PetalWidthMean", 10L), "PetalWidth\nMean")
  expect_identical(fold_text(paste0("the same start for plot ", 1:2), 14L, 1L),
                   paste0("the sa...lot ", 1:2))
  expect_identical(wrap_text(c("x >= 1234567 or missing", "a\n\nb c d e f"), 6L, FALSE),
                   c("x\n>= 1234567\nor\nmissing", "a\n\nb c d\ne f"))
  expect_identical(fold_text(c("", "1.5"), 8L), c("", "1.5"))
})

test_that("a grid of settings is drawn as curves, and any other plan as a list", {
  fit <- cart(ozone ~ ., ozone)
  grid <- withr::with_seed(1, tune_settings(fit, cp = c(0.01, 0.1), minbucket = c(3, 9, 20)))$tuning
  expect_true(all(c("minbucket", "cp", "0.1") %in% drawn(plot(grid))$text))
  marks <- tuning_chart(grid)$panels[[1L]]$marks
  expect_equal(marks[[length(marks)]]$data$y, min(grid$rmse))
  expect_true("cp 0.1, minbucket 3" %in% drawn(plot(grid[grid$minbucket < 20, ]))$text)
})

test_that("MARS effects are predictions, with a point on each knot", {
  table <- data.frame(x = 0:100, z = sin(0:100))
  table$y <- 2 * pmax(table$x - 40, 0) + table$z
  fit <- mars_splines(y ~ ., table)
  chart <- mars_chart(fit, "effects", "x", 9L)
  rows <- data.frame(x = chart$table$value, z = median(table$z))
  expect_equal(chart$table$prediction, unname(predict(fit, rows)))
  knots <- chart$panels[[1L]]$marks[[2L]]$data$x
  expect_lt(min(abs(knots - 40)), 3)
})

test_that("a PRIM box is drawn around exactly its rows", {
  table <- expand.grid(a = 1:20, b = 1:20)
  table$y <- as.double(table$a > 12 & table$b > 4 & table$b < 15)
  fit <- withr::with_seed(1, prim_boxes(y ~ ., table))
  box <- prim_chart(fit, table, c("a", "b"), 1L)$panels[[1L]]$marks[[2L]]$data
  is_inside <- with(table, a > box$x & a < box$xend & b > box$y & b < box$yend)
  expect_identical(is_inside, table$y == 1)
})
