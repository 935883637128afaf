# Saves a small model of each kind, with what it predicts, for test-model-saved.R.
# The file stands for models that users have saved, so that of a released format is never made
# again.
helpers <- new.env(parent = asNamespace("coppice"))
for (file in Sys.glob("tests/testthat/helper-*.R")) sys.source(file, helpers)
library(coppice)
last_released_format <- 1L
stopifnot(coppice:::model_format > last_released_format)

# Simulated, with every type of column and with gaps.
rows <- helpers$awkward_table(2L, "number", 25L)
saved_model <- function(model, response) {
  table <- helpers$awkward_table(1L, response, 80L)
  settings <- if (model$name == "random_forest") list(ntree = 5L) else model$settings
  set.seed(1)
  fit <- eval(as.call(c(as.name(model$name), quote(y ~ .), quote(table), settings)))
  list(fit = fit, scores = helpers$scores(fit, rows), predicted = predict(fit, rows))
}

models <- list()
for (model in helpers$contract_models) {
  for (response in model$responses) {
    models[[paste0(model$name, "() on ", response)]] <- saved_model(model, response)
  }
}
saveRDS(list(rows = rows, models = models), compress = "xz",
        sprintf("tests/testthat/fixtures/models-format-%d.rds", coppice:::model_format))
