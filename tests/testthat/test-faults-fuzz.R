# A few of the cases that tools/fuzz.R runs by the thousand.
expect_no_faults <- function(outcomes, least_fitted) {
  testthat::expect_identical(outcomes[startsWith(outcomes, "fault")], outcomes[0L])
  testthat::expect_gt(mean(outcomes == "fitted"), least_fitted)
}

for (i in seq_along(contract_models)) {
  model <- contract_models[[i]]
  test_that(paste0(model$name, "() fits or refuses random tables and arguments"), {
    expect_no_faults(c(fuzz_outcomes(model, 100L * i + 1:30, share_used = 0.03),
                       fuzz_outcomes(model, 100L * i + 31:33, n_damaged = 10L)), 0.3)
  })
}

test_each_variant("fits or refuses random tables and arguments", function(model, response) {
  skip_on_cran()
  expect_no_faults(c(fuzz_outcomes(model, 1:20, share_used = 0.03),
                     fuzz_outcomes(model, 21:24, n_damaged = 10L)), 0.2)
})
