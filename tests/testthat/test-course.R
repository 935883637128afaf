# Figures that the vignettes quote without computing them.

test_that("six rules get 17.2% of the heart patients wrong, on Weka's folds", {
  heart <- reference_table("heart-cleveland.arff")
  # Weka lists held-out rows fold by fold, each with the column that is asked
  # for. Its folds depend only on the classes.
  lines <- run_weka("DecisionStump", data.frame(row = 1:303, y = heart$num),
                    output = c("-p", "1"))
  listed <- utils::strcapture("^ *([0-9]+) .*[(]([0-9]+)[)] *$",
                              grep("^ *[0-9]+ ", lines, value = TRUE),
                              data.frame(place = 0L, row = 0L))
  fold <- cumsum(listed$place == 1L)[order(listed$row)]
  expect_setequal(fold, 1:10)

  fit <- adtree(num ~ ., heart, iterations = 6)
  held_out <- cross_validate(fit, groups = fold)$summary["accuracy", "pooled"]
  expect_equal(round(1 - held_out, 3L), 0.172)
  expect_equal(1 - held_out, weka_cv_error("ADTree", heart, c("-B", "6")))

  others <- withr::with_seed(1, cross_validate(fit, repeats = 10))
  expect_equal(round(1 - others$summary["accuracy", "pooled"], 3L), 0.198)
})

test_that("three rounds of boosting give the residuals that are worked by hand", {
  flats <- data.frame(area = c(30, 40, 50, 60, 70, 80), rent = c(4, 6, 8, 16, 18, 32))
  fit <- boosted_trees(rent ~ area, flats, ntree = 3, learning_rate = 0.5, maxnodes = 2,
                       minbucket = 1, l2 = 0)
  left <- function(k) flats$rent - predict(fit, flats, ntree = k)
  expect_equal(left(1), c(-8.2, -6.2, -4.2, 3.8, 5.8, 9), tolerance = 1e-6)
  expect_equal(left(2), c(-5.1, -3.1, -1.1, 0.7, 2.7, 5.9), tolerance = 1e-6)
  expect_equal(left(2) - left(3), rep(c(-1.55, 1.55), each = 3L), tolerance = 1e-6)
})
