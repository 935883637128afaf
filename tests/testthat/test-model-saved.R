# Models that data-raw/saved-models.R saved with the release of each format.
format_1 <- readRDS(test_path("fixtures", "models-format-1.rds"))
format_2 <- readRDS(test_path("fixtures", "models-format-2.rds"))

# Runs check(saved, rows) as one test for each model. `rows` are those that it predicted.
test_each_saved <- function(description, check, fixtures = list(format_1, format_2)) {
  for (fixture in fixtures) {
    for (name in names(fixture$models)) {
      saved <- c(fixture$models[[name]], response = sub(".* on ", "", name))
      test_that(paste(name, "of format", saved$fit$format_version, description), {
        check(saved, fixture$rows)
      })
    }
  }
}

test_that("the fixture is of format 1, and has every method of that release", {
  fits <- lapply(format_1$models, `[[`, "fit")
  expect_true(all(vapply(fits, `[[`, 0, "format_version") == 1))
  expect_length(unique(sub("[(].*", "", names(fits))), 17L)
})

test_that("the fixture of format 2 has every method", {
  expect_true(all(vapply(format_2$models, \(saved) saved$fit$format_version, 0) == 2))
  methods <- vapply(contract_models, `[[`, "", "name")
  expect_identical(setdiff(methods, sub("[(].*", "", names(format_2$models))), character())
})

test_each_saved("predicts as it did", function(saved, rows) {
  expect_equal(scores(saved$fit, rows), saved$scores, tolerance = 1e-12)
  expect_equal(predict(saved$fit, rows), saved$predicted, tolerance = 1e-12)
  expect_identical(NROW(fitted(saved$fit)), nobs(saved$fit))
  if (saved$response != "survival") expect_identical(NROW(residuals(saved$fit)), nobs(saved$fit))
})

test_each_saved("prints and plots", function(saved, rows) {
  expect_output(print(saved$fit), "[0-9]")
  expect_output(print(summary(saved$fit)), "[0-9]")
  expect_true("Mine" %in% drawn(plot(saved$fit, main = "Mine"))$text)
  expect_identical(generics::glance(saved$fit)$nobs, nobs(saved$fit))
  expect_gt(nrow(generics::tidy(saved$fit)), 0L)
  if (inherits(saved$fit, c("coppice_tree", "coppice_prim"))) {
    expect_equal(sum(tree_rules(saved$fit)$support), 1)
  }
})

test_each_saved("exports what it predicts", function(saved, rows) {
  skip_if_not_installed("RSQLite")
  expect_sql_predicts(saved$fit, rows)
})

test_each_saved("takes its rows as `data`, and checks them", function(saved, rows) {
  fit <- saved$fit
  table <- awkward_table(1L, saved$response, 80L)
  expect_error(cross_validate(fit), "`data` is needed: this model was saved by coppice 0.1.0")
  expect_identical(assess(fit, table)$source, "training")
  expect_equal(model.frame(fit, table)$y, table$y)
  expect_identical(nrow(cross_validate(fit, table, folds = 2)$predictions), nobs(fit))
  expect_length(variable_importance(fit, table)$variable, 8L)

  table$y <- rev(table$y)
  expect_error(model.frame(fit, table), "not what the model was fitted on")
}, list(format_1))

test_that("a saved forest grows on, and is joined to a new one", {
  forest <- format_1$models[["random_forest() on number"]]$fit
  table <- awkward_table(1L, "number", 80L)
  table$label <- factor(table$label, forest$schema$levels[[4L]]) # sorted as on the saving machine
  grown <- add_trees(forest, 2, table)
  expect_equal(predict(grown, table, "trees")[, 1:5], predict(forest, table, "trees"))
  joined <- join_forests(forest, random_forest(y ~ ., table, ntree = 3), data = table)
  expect_length(joined$oob_errors, 8L)
  expect_identical(generics::glance(forest_tree(forest, 1))$model, "forest_tree")
})

test_that("a model of a later format is refused by name", {
  fit <- cart(mpg ~ wt, mtcars)
  fit$format_version <- 99L
  for (use in list(print, predict, plot, assess, to_sql)) {
    expect_error(use(fit), "saved in format 99 by a newer version")
  }
})
