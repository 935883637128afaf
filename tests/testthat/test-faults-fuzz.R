# A few of the cases that tools/fuzz.R runs by the thousand.
for (i in seq_along(contract_models)) {
  model <- contract_models[[i]]
  test_that(paste0(model$name, "() fits or refuses random tables and arguments"), {
    outcomes <- c(fuzz_outcomes(model, 100L * i + 1:30, share_used = 0.03),
                  fuzz_outcomes(model, 100L * i + 31:33, n_damaged = 10L))
    expect_identical(outcomes[startsWith(outcomes, "fault")], outcomes[0L])
    expect_gt(mean(outcomes == "fitted"), 0.4)
  })
}
