one_thread <- list(threads = 1L)

# A copy of a model whose ensemble has these fields in place of its own.
with_ensemble <- function(fit, ...) {
  fit$edited <- utils::modifyList(as_ensemble(fit), list(...))
  class(fit) <- c("edited_ensemble", class(fit))
  fit
}
registerS3method("as_ensemble", "edited_ensemble", function(fit) fit$edited,
                 asNamespace("coppice"))

encoded_rows <- function(fit, data) {
  columns <- read_newdata(fit$schema, data)$table$columns
  vapply(columns, function(x) as.double(unclass(x)), numeric(nrow(data)))
}

# The node tables of a tree or a forest, each with the `outputs` that its leaves store.
plain_trees <- function(fit) {
  if (inherits(fit, "coppice_tree")) {
    nodes <- node_table(fit)
    return(list(c(nodes, list(outputs = as.matrix(nodes$prob %||% nodes$value)))))
  }
  lapply(seq_len(fit$ntree), function(i) {
    nodes <- forest_tree(fit, i)$nodes
    shares <- if (!is.null(nodes$counts)) proportions(nodes$counts, 1L)
    c(nodes, list(outputs = shares %||% as.matrix(nodes$value)))
  })
}

# The sum of the leaves that one encoded row reaches, by a walk written in R.
leaf_sum <- function(trees, schema, row, known = seq_along(row)) {
  Reduce(`+`, lapply(trees, function(nodes) {
    expected_outputs(nodes, schema, row, known, nodes$outputs)
  }))
}

# link(base + scale * sum of leaves), with a row for each row of `data`.
by_arithmetic <- function(fit, edits, data) {
  trees <- plain_trees(fit)
  do.call(rbind, apply(encoded_rows(fit, data), 1L, simplify = FALSE, function(row) {
    scores <- edits$base + edits$scale * leaf_sum(trees, fit$schema, row)
    if (edits$link == "normalise") proportions(edits$link_weights * scores) else scores
  }))
}

edited_cases <- local({
  numbers <- table_to_explain(120L)
  two <- table_to_explain(120L, 2L)
  three <- table_to_explain(120L, 3L)
  for_numbers <- list(base = -7.5, scale = 0.3, link = "identity")
  for_three <- list(base = c(0.5, 0.1, 0.2), scale = 0.7, link = "normalise",
                    link_weights = c(1, 3, 2))
  case <- function(fit, data, edits) list(fit = fit, data = data, edits = edits)
  forest <- function(data) small_forest(data, ntree = 4L, maxnodes = 8L)
  list(
    "a forest of numbers" = case(forest(numbers), numbers, for_numbers),
    "a forest of two classes" = case(forest(two), two,
                                     list(base = c(0.93, 0.1), scale = 0.4, link = "identity")),
    "a forest of three classes" = case(forest(three), three, for_three),
    "a tree with surrogates" = case(cart(y ~ ., numbers, xval = 0), numbers, for_numbers),
    "a tree that stops rows" = case(cart(y ~ ., numbers, usesurrogate = 0, xval = 0), numbers,
                                    for_numbers),
    "a tree that spreads numbers" = case(withr::with_seed(1, reptree(y ~ ., numbers)), numbers,
                                         for_numbers),
    # Without labels, its class follows the scores as a forest's does.
    "a tree that spreads classes" = case(c45(y ~ ., three), three,
                                         c(for_three, list(labels = NULL)))
  )
})

test_each_edit <- function(description, check) {
  for (name in names(edited_cases)) {
    case <- edited_cases[[name]]
    test_that(paste0(description, ": ", name), {
      check(do.call(with_ensemble, c(list(case$fit), case$edits)), case$fit, case$edits, case$data)
    })
  }
}

test_each_edit("scores follow base, scale and link", function(edited, fit, edits, data) {
  found <- score_table(edited, read_newdata(fit$schema, data)$table, one_thread)
  expect_equal(as.matrix(found), by_arithmetic(fit, edits, data), tolerance = 1e-12)
})

test_each_edit("dependence follows base, scale and link", function(edited, fit, edits, data) {
  data <- data[1:15, ]
  grid <- list(a = c(0.2, 0.5, 0.8), g = c("a", "b"))
  points <- expand.grid(grid, stringsAsFactors = FALSE)
  # Rows by outputs by points.
  expected <- simplify2array(Map(function(a, g) {
    by_arithmetic(fit, edits, `[<-`(data, c("a", "g"), value = list(a, g)))
  }, points$a, points$g), except = NULL)
  curves <- partial_dependence(edited, data, c("a", "g"), grid = grid, individual = TRUE)
  expect_equal(curves$prediction, c(aperm(expected, 3:1)), tolerance = 1e-12)
  means <- partial_dependence(edited, data, c("a", "g"), grid = grid)
  expect_equal(means$prediction, c(t(colMeans(expected))), tolerance = 1e-12)
})

test_each_edit("SHAP values follow base, scale and link", function(edited, fit, edits, data) {
  data <- data[c(1L, which(is.na(data$a))[1L]), ]
  shap <- shap_values(edited, data)
  if (!is.list(shap)) shap <- list(shap)
  totals <- vapply(shap, function(x) attr(x, "baseline") + unname(rowSums(x)), numeric(2L))
  expect_equal(unname(totals), by_arithmetic(fit, edits, data), tolerance = 1e-12)

  trees <- plain_trees(fit)
  row <- encoded_rows(fit, data)[2L, ]
  game <- function(known) edits$base + edits$scale * leaf_sum(trees, fit$schema, row, known)
  expected <- shapley_values(game, length(row))
  if (edits$link == "normalise") {
    votes <- sweep(expected, 2L, edits$link_weights, `*`)
    start <- proportions(edits$link_weights * game(integer()))
    expected <- (votes - outer(rowSums(votes), start)) /
      sum(edits$link_weights * game(seq_along(row)))
  }
  found <- vapply(shap, function(x) x[2L, ], numeric(length(row)))
  expect_equal(unname(found), expected, tolerance = 1e-10)
})

query <- function(sql, data) {
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  DBI::dbWriteTable(con, "new", data)
  unname(as.matrix(DBI::dbGetQuery(con, paste("SELECT", toString(sql), "FROM new"))))
}

test_each_edit("SQL follows base, scale and link", function(edited, fit, edits, data) {
  skip_if_not_installed("RSQLite")
  expected <- by_arithmetic(fit, edits, data)
  classes <- fit$schema$classes
  if (!is.null(classes)) {
    likeliest <- classes[max.col(expected, "first")]
    expect_identical(c(query(to_sql(edited), data)), likeliest)
    expect_identical(as.character(predict(edited, data)), likeliest)
    expect_false(identical(as.character(predict(fit, data)), likeliest))
    # Taken as several numbers, each output gets an expression of its own.
    edited$edited$classifies <- FALSE
  }
  expect_equal(query(to_sql(edited), data), expected, tolerance = 1e-12)
})

test_that("one tree of an ensemble predicts as if all its trees were that one", {
  for (case in edited_cases[1:3]) {
    edited <- do.call(with_ensemble, c(list(case$fit), case$edits))
    found <- predict(edited, case$data, type = "trees")[, 2L]
    edits <- utils::modifyList(case$edits, list(scale = 4 * case$edits$scale))
    expected <- by_arithmetic(forest_tree(case$fit, 2L), edits, case$data)
    classes <- case$fit$schema$classes
    expect_equal(found, classes[max.col(expected, "first")] %||% c(expected), tolerance = 1e-12)
  }
})

test_that("out-of-bag permutation follows base, scale and link", {
  rises <- function(fit, ...) {
    found <- variable_importance(with_ensemble(fit, ...))
    found$importance[order(found$variable)]
  }
  forest <- edited_cases[["a forest of numbers"]]$fit
  # Doing the arithmetic to the leaves must come to the same.
  moved <- forest
  moved$trees$leaf_values <- -7.5 + 4 * 0.3 * forest$trees$leaf_values
  expect_equal(rises(forest, base = -7.5, scale = 0.3), rises(moved), tolerance = 1e-12)
  expect_gt(max(abs(rises(moved) - rises(forest))), 0.1)

  # If one class is all but certain, no shuffle changes the Brier score.
  forest <- edited_cases[["a forest of two classes"]]$fit
  expect_gt(max(rises(forest)), 0.05)
  expect_equal(rises(forest, base = c(1e12, 0)), numeric(5L))
  expect_equal(rises(forest, base = c(0.1, 0.1), link = "normalise", link_weights = c(1, 1e12)),
               numeric(5L))
})

test_that("packed trees may have several numbers in a leaf", {
  case <- edited_cases[["a forest of numbers"]]
  values <- case$fit$trees$leaf_values
  ensemble <- with_ensemble(case$fit, width = 2L, base = c(0, 1),
                            trees = list(leaf_values = c(rbind(values, -2 * values))))$edited
  table <- read_newdata(case$fit$schema, case$data)$table
  means <- c(by_arithmetic(case$fit, list(base = 0, scale = 0.25, link = "identity"), case$data))
  expect_equal(cpp_predict(ensemble, table, one_thread), unname(cbind(means, 1 - 2 * means)))
  shap <- ensemble_shap(ensemble, table, one_thread)
  expect_equal(shap$values[, 2L], -2 * c(shap_values(case$fit, case$data)))
})

test_that("a single tree comes back from the packed form as it went in", {
  for (fit in c(awkward_trees(1), lapply(edited_cases[4:7], `[[`, "fit"))) {
    if (has_leaf_models(fit)) next
    nodes <- node_table(fit)
    unpacked <- unpack_tree(as_ensemble(fit), 1L, empty_table(fit$schema))
    fields <- c("parent", "branch", "n_splits", "variable", "n_cuts", "cuts", "branches")
    expect_identical(unpacked[fields], nodes[fields])
    is_inner <- nodes$n_splits > 0L
    expect_identical(unpacked$default_branch[is_inner], nodes$default_branch[is_inner])
    expect_identical(which(unpacked$inclusive), which(as.logical(nodes$inclusive)))
    expect_identical(c(unpacked$outputs), c(nodes$prob %||% nodes$value))
    if (any(is_inner)) expect_identical(unpacked$weight, as.double(nodes$weight))
  }
})

test_that("a single tree gives a row the same score in any block, on any number of threads", {
  for (case in edited_cases[4:7]) {
    rows <- rep_len(seq_len(nrow(case$data)), 20000L)
    table <- read_newdata(case$fit$schema, case$data)$table
    alone <- do.call(rbind, lapply(seq_len(table$n_rows), function(i) {
      score_table(case$fit, table_rows(table, i), one_thread)
    }))
    together <- score_table(case$fit, table_rows(table, rows), list(threads = 2L))
    expect_identical(as.matrix(together), alone[rows, , drop = FALSE])
  }
})

test_that("impurity gains are the falls in the training rows' squared error", {
  data <- table_to_explain(missing = 0)
  fit <- cart(y ~ ., data, xval = 0)
  frame <- fit$frame
  id <- as.integer(row.names(frame))
  falls <- frame$dev - frame$dev[match(2L * id, id)] - frame$dev[match(2L * id + 1L, id)]
  expected <- vapply(fit$schema$names, \(name) sum(falls[frame$var == name]), 0, USE.NAMES = FALSE)
  expect_equal(impurity_gains(as_ensemble(fit), fit$schema, one_thread), expected)
})

test_that("models that are no sum of constant leaves have no ensemble", {
  data <- contract_table("number")
  expect_null(as_ensemble(m5(y ~ ., data)))
  expect_null(as_ensemble(mars_splines(y ~ ., data)))
  expect_null(as_ensemble(prim_boxes(y ~ ., data)))
  expect_null(as_ensemble(adtree(y ~ ., contract_table("two classes"))))
})

test_that("a damaged ensemble gives an R error", {
  for (case in edited_cases[c(3L, 7L)]) {
    table <- read_newdata(case$fit$schema, case$data)$table
    damages <- list(list(scale = 0), list(scale = Inf), list(base = 1), list(link = "logit"),
                    list(width = 0L, base = numeric()), list(link = "normalise", link_weights = 1))
    for (damage in damages) {
      damaged <- do.call(with_ensemble, c(list(case$fit), damage))
      expect_error(score_table(damaged, table, one_thread), class = "coppice_error_model")
    }
  }

  # A stored node that claims to be a general one has no record in a side table.
  case <- edited_cases[["a forest of numbers"]]
  case$fit$trees$nodes[3L] <- -1L
  expect_error(predict(case$fit, case$data), class = "coppice_error_model")
  expect_error(shap_values(case$fit, case$data), class = "coppice_error_model")
  expect_error(partial_dependence(case$fit, case$data, "a"), class = "coppice_error_model")
})
