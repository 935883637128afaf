# Runs each function of the installed package's glue under gctorture(), which frees at once whatever
# is left unprotected, and compares the result with that of a plain run.
# Run from the repository's root: Rscript tools/torture.R
library(coppice)
helpers <- new.env(parent = asNamespace("coppice"))
for (file in Sys.glob("tests/testthat/helper-*.R")) sys.source(file, helpers)

# The R around the glue runs as usual, since torturing it would take hours.
tortured <- function(name) {
  glue <- get(name, asNamespace("coppice"))
  function(...) {
    expected <- glue(...)
    if (!setting %in% settings_seen[[name]]) {
      settings_seen[[name]] <<- c(settings_seen[[name]], setting)
      gctorture(TRUE)
      found <- tryCatch(glue(...), finally = gctorture(FALSE))
      if (!identical(found, expected)) differing <<- c(differing, paste(name, "for", setting))
    }
    expected
  }
}

settings_seen <- list()
differing <- character()
glue_names <- ls(asNamespace("coppice"), pattern = "^cpp_")
for (name in glue_names) utils::assignInNamespace(name, tortured(name), "coppice")

grDevices::pdf(NULL)
for (model in helpers$contract_models) {
  setting <- model$name
  table <- helpers$contract_table(rev(model$responses)[1L], 24L)
  table$x[1:2] <- NA
  fit <- model$fit(y ~ ., table)
  helpers$scores(fit, table)
  setting <- "tools"
  for (use in helpers$fuzz_uses) {
    utils::capture.output(tryCatch(use(fit, table), coppice_error = identity))
  }
}
for (model in helpers$model_variants) {
  setting <- model$label
  table <- helpers$variant_table(model$responses[1L], 24L)
  table$x[1:2] <- NA
  helpers$scores(model$fit(y ~ ., table), helpers$as_newdata(model, table))
}
setting <- "tools"
table <- helpers$contract_table("number", 24L)
forest <- random_forest(y ~ ., table, ntree = 3L)
lung_forest <- random_forest(survival::Surv(time, status) ~ age, survival::lung, ntree = 2L)
invisible(list(
  fitted(boosted_trees(y ~ ., table, learning_rate = 1)), coppice:::cpp_limit_vectors(2L),
  add_trees(forest, 1L), join_forests(forest, random_forest(y ~ ., table, ntree = 1L)),
  predict(forest, table, "interval", level = 0.5), predict(forest, table, "node"),
  outlier_scores(proximity(forest)),
  in_bag_counts(forest), variable_importance(forest), variable_importance(forest, type = "imp"),
  partial_dependence(forest, table, "x"), partial_dependence(forest, table, "x", individual = TRUE),
  random_forest(~., table, ntree = 1L), model.matrix(mars_splines(y ~ ., table), table),
  predict_by_cp(cart(y ~ ., table), xval = 2L),
  assess(cart(survival::Surv(time, status) ~ age, survival::lung)),
  lapply(c("survival", "median"), predict, object = lung_forest, newdata = survival::lung[1:2, ]),
  boosted_trees(survival::Surv(time, status) ~ age, survival::lung, learning_rate = 1),
  predict(forest, table, "se"),
  random_forest(y ~ ., table, strata = g, ntree = 1L),
  manual_tree(y ~ ., table, splits = list("1" = ~ x <= 9)), helpers$count_paths(NULL),
  cart(y ~ id, data.frame(y = 1:24, id = bit64::as.integer64(24:1))),
  utils::capture.output(cart(y ~ day, data.frame(y = 1:24, day = .Date(24:1))))
))

missed <- setdiff(glue_names, names(settings_seen))
cat(sum(lengths(settings_seen)), "calls of", length(settings_seen), "functions were tortured.\n")
if (length(missed) > 0L) cat("Never called:", missed, "\n")
if (length(differing) > 0L) cat("Differing:", toString(differing), "\n")
quit(status = as.integer(length(c(missed, differing)) > 0L))
