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
