test_that("damaged models give R errors", {
  table <- table_to_explain(30L, 3L)
  forest <- small_forest(table, ntree = 2L, nodesize = 5)
  forest$table <- NULL
  forest <- structure(unclass(forest)[c(
    "trees", "schema", "format_version", "y", "sampling", "unsupervised",
    "origin", "n_rows", "oob_times"
  )], class = class(forest))
  tree <- c45(y ~ ., table)
  tree <- structure(unclass(tree)[c("nodes", "schema", "format_version")],
                    class = class(tree))
  for_both <- list(
    function(fit) shap_values(fit, table),
    function(fit) variable_importance(fit, type = "impurity"),
    function(fit) partial_dependence(fit, table, "a", grid = 3)
  )
  for_forests <- list(
    function(fit) variable_importance(fit, table),
    function(fit) proximity(fit, table),
    function(fit) partial_dependence(fit, table, "g", individual = TRUE)
  )
  expect_refusals <- function(explain, fit) {
    expect_no_error(explain(fit))
    expect_gt(share_refused(fit, explain), 0.1)
  }
  lapply(c(for_both, for_forests), expect_refusals, forest)
  lapply(for_both, expect_refusals, tree)
})

test_that("long predictions, validations and explanations can be interrupted", {
  skip_on_cran()
  skip_on_os("windows")
  skip_if_not_installed("callr")
  session <- callr::r_session$new()
  withr::defer(session$kill())
  session$run(function() {
    table <- data.frame(matrix(stats::runif(6e5), ncol = 3L))
    fit <- coppice::random_forest(X1 ~ ., table, ntree = 5000, maxdepth = 9,
                                  sampsize = 200, subset = 1:2000)
    list2env(list(table = table, fit = fit), globalenv())
    NULL
  })
  calls <- expression(
    stats::predict(fit, table),
    stats::predict(fit, table, "interval"),
    coppice::cross_validate(fit, table),
    coppice::shap_values(fit, table),
    coppice::partial_dependence(fit, table, "X2"),
    coppice::partial_dependence(fit, table, "X2", individual = TRUE),
    coppice::variable_importance(fit, table[-1L, ]),
    coppice::proximity(fit, table[1:8000, ])
  )
  for (call in calls) {
    session$call(function(call) {
      tryCatch(class(eval(call, globalenv())), interrupt = \(e) "interrupted")
    }, list(call))
    expect_identical(session$poll_process(400), "timeout")
    session$interrupt()
    expect_identical(session$poll_process(10000), "ready")
    expect_identical(session$read()$result, "interrupted")
  }
})
