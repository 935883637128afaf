# Models that data-raw/saved-models.R saved with earlier builds.
saved_sets <- lapply(Sys.glob(test_path("fixtures", "models-format-*.rds")), readRDS)

test_that("every kind of model has been saved", {
  names <- unlist(lapply(saved_sets, function(set) sub("[(].*", "", names(set$models))))
  expect_identical(setdiff(vapply(contract_models, `[[`, "", "name"), names), character())
})

for (set in saved_sets) {
  for (name in names(set$models)) {
    test_that(paste("a saved", name, "predicts as it did"), {
      saved <- set$models[[name]]
      expect_equal(scores(saved$fit, set$rows), saved$scores, tolerance = 1e-12)
      expect_equal(predict(saved$fit, set$rows), saved$predicted, tolerance = 1e-12)
      expect_output(print(summary(saved$fit)))
      expect_length(fitted(saved$fit), nobs(saved$fit))
    })
  }
}
