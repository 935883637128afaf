# Each tool for looking at a model works on every model, or says that it cannot.
# See also the tests of rules, SQL and validation.

test_each_model("fitted() and residuals() line up", function(model, response) {
  table <- contract_table(response)
  table$z[3L] <- NA
  fit <- model$fit(y ~ ., table, na.action = stats::na.exclude)
  values <- unname(fitted(fit))
  expect_identical(which(is.na(values)), 3L)
  errors <- if (response == "number") table$y - values else table$y != values
  expect_equal(unname(residuals(fit)), as.double(errors))

  data <- table # its name in the model's call
  figures <- assess(fit)
  expect_equal(figures$mae %||% (1 - figures$accuracy),
               mean(abs(errors), na.rm = TRUE))
  if (figures$source == "training") {
    expect_equal(values[-3L], unname(predict(
      fit, table[-3L, ], type = if (response != "number") "class"
    )))
  }
})

test_each_model("it is summarised and drawn", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  expect_output(print(summary(fit)), "[0-9]")
  picture <- drawn(plot(fit, main = "Mine"))
  expect_identical(picture$pages, 1L)
  expect_true("Mine" %in% picture$text)

  picture <- drawn(plot_partition(fit, table, c("x", "g")))
  expect_true(all(c("x", "g", "a", "b", "c") %in% picture$text))
  expect_true("x" %in% drawn(plot_partition(fit, table))$text)
})

test_each_model("the tools for trees work or refuse", \(model, response) {
  local_null_device()
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  if (!inherits(fit, "coppice_tree")) {
    expect_error(plot_errors(fit, table), "single tree")
    expect_error(compare_leaves(fit), "single tree")
    if (model$name != "adtree") {
      expect_error(plot_path(fit, table[1L, ]), "single tree")
    }
    return()
  }
  nodes <- tree_nodes(fit)
  expect_tidy_layout(fit)
  expect_identical(utils::tail(plot_path(fit, table[1L, ])$node, 1L),
                   unname(predict(fit, table[1L, ], type = "node")))

  errors <- plot_errors(fit, table, table)
  expect_equal(range(errors$leaves), c(1, sum(nodes$is_leaf)))
  expect_equal(errors$test[nrow(errors)]^(1 + (response == "number")),
               mean(residuals(fit)^2))

  parents <- nodes$parent[nodes$is_leaf]
  expect_setequal(compare_leaves(fit, table)$node, parents[duplicated(parents)])
})
