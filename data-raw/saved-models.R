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
saved_model <- function(name, table, settings) {
  if (name %in% c("random_forest", "boosted_trees")) settings$ntree <- 5L
  set.seed(1)
  fit <- eval(as.call(c(as.name(name), quote(y ~ .), quote(table), settings)))
  list(fit = fit, scores = helpers$scores(fit, rows), predicted = predict(fit, rows))
}

models <- list()
for (model in helpers$contract_models) {
  for (response in model$responses) {
    table <- helpers$awkward_table(1L, response, 80L)
    models[[paste0(model$name, "() on ", response)]] <-
      saved_model(model$name, table, model$settings)
  }
}

# The other kinds of response, each with the models that take it and their settings.
table <- helpers$awkward_table(1L, "number", 80L)
others <- list(
  survival = list(
    y = survival::Surv(exp(table$y), rep(c(1, 1, 1, 0), 20L)),
    models = list(cart = NULL, inference_tree = NULL, random_forest = NULL, boosted_trees = NULL)
  ),
  counts = list(
    y = round(exp(table$y)),
    models = list(cart = list(method = "poisson"), boosted_trees = list(loss = "poisson"))
  ),
  "several responses" = list(
    y = cbind(a = table$y, b = abs(table$y)),
    models = list(cart = list(method = "mrt"), random_forest = NULL)
  )
)
for (response in names(others)) {
  table$y <- others[[response]]$y
  for (name in names(others[[response]]$models)) {
    models[[paste0(name, "() on ", response)]] <-
      saved_model(name, table, others[[response]]$models[[name]])
  }
}
saveRDS(list(rows = rows, models = models), compress = "xz",
        sprintf("tests/testthat/fixtures/models-format-%d.rds", coppice:::model_format))
