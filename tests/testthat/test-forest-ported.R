# Runs a peer's own help examples, line by line, with random_forest() in the place of its function.
# Gives the errors of the lines that call that function, or predict from or read a forest of ours.
ported_errors <- function(package, name) {
  withr::local_package(package)
  local_null_device()
  errors <- lapply(tools::Rd_db(package), function(page) {
    file <- withr::local_tempfile()
    tools::Rd2ex(page, file)
    home <- list2env(stats::setNames(list(random_forest), name), parent = globalenv())
    is_forest <- function(x) is.name(x) && inherits(home[[as.character(x)]], "coppice_forest")
    lapply(if (file.exists(file)) parse(file), function(line) {
      call <- if (is_call_to(line, "<-")) line[[3L]] else line
      is_ours <- is_call_to(call, name) ||
        is_call_to(call, c("predict", "$", "print", "plot")) && is_forest(call[[2L]])
      # A line that needs what an earlier one failed to make tells nothing.
      is_ours <- is_ours && !any(all.vars(call) %in% home$.failed)
      tryCatch({
        suppressWarnings(utils::capture.output(eval(line, home)))
        NULL
      }, error = function(e) {
        if (is_call_to(line, "<-")) home$.failed <- c(home$.failed, all.vars(line[[2L]]))
        if (is_ours) e
      })
    })
  })
  Filter(length, unlist(errors, recursive = FALSE))
}

test_that("each line of the peers' examples works, or stops with our spelling", {
  for (package in c("randomForest", "ranger")) {
    skip_if_not_installed(package)
    errors <- withr::with_seed(1, suppressMessages(ported_errors(package, package)))
    expect_gt(length(errors), 5L)
    messages <- vapply(errors, conditionMessage, "")
    expect_true(all(vapply(errors, inherits, NA, "coppice_error")), label = toString(messages))
    expect_no_match(messages, "is not an argument of this function")
  }
})

test_that("no field of a peer's forest is silently NULL", {
  skip_if_not_installed("randomForest")
  skip_if_not_installed("ranger")
  for (formula in c(Species ~ ., Sepal.Length ~ .)) {
    theirs <- c(names(randomForest::randomForest(formula, iris, ntree = 2)),
                names(ranger::ranger(formula, iris, num.trees = 2)))
    ours <- random_forest(formula, iris, ntree = 20)
    for (name in theirs) {
      value <- tryCatch(do.call(`$`, list(ours, name)), coppice_error = conditionMessage)
      expect_false(is.null(value), label = name)
    }
  }
})

test_that("fields that are at hand are given", {
  fit <- withr::with_seed(1, random_forest(Species ~ ., iris, ntree = 30))
  expect_identical(fit$votes, predict(fit, type = "prob"))
  expect_identical(fit$predicted, fitted(fit))
  expect_equal(fit$prediction.error, mean(fit$predictions != iris$Species))
  expect_error(fit$importance, "variable_importance()", fixed = TRUE)
  expect_error(fit$prox, "proximity()", fixed = TRUE)
  expect_null(fit$no_such_field)
  expect_error(predict(fit, iris, type = "vote"), "type = \"prob\"")
  expect_error(random_forest(Species ~ ., iris, num.trees = 5), "write `ntree`")
  skip_if_not_installed("ranger")
  expect_error(ranger::importance(fit), "variable_importance()", fixed = TRUE)
})
