# test-input-contract.R does the same to each model's plain fit.
skip_on_cran()

test_each_variant("damage gives an error or a result", function(model, response) {
  table <- variant_table(response)
  table$x[1:5] <- NA
  fit <- model$fit(y ~ ., table)
  rows <- as_newdata(model, table[1:10, ])
  type <- if (response == "survival") "survival"
  expect_no_error(predict(fit, rows, type))
  expect_gt(share_refused(fit, function(copy) predict(copy, rows, type)), 0.05)
})

test_that("a forest's calibration gives an error or a result when it is damaged", {
  table <- contract_table("classes")
  fit <- withr::with_seed(1, tune_settings(random_forest(y ~ ., table, ntree = 6), mtry = 1:2))
  expect_gt(share_refused(fit, function(copy) scores(copy, table)), 0.05)
})
