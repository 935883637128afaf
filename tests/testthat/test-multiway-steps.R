test_that("each node has its counts, and the scores of its own rows", {
  table <- multiway_table(150L, 1)
  steps <- growth_steps(id3(y ~ ., table, criterion = "gini", maxdepth = 3))
  for (node in steps$nodes$node[!steps$nodes$is_leaf]) {
    own <- table[steps$rows$row[steps$rows$node == node], ]
    expect_equal(steps$nodes$counts[node, ], c(table(own$y)))
    scores <- subset(split_scores(y ~ ., own, "gini"), !is.na(split))
    candidates <- steps$candidates[steps$candidates$node == node, ]
    expect_equal(candidates[names(scores)], scores, ignore_attr = "row.names")
  }
})

test_that("the split that was made is the best of those eligible", {
  withr::local_seed(2)
  table <- multiway_table(300L, 2, missing = 0.05)
  fits <- list(
    id3(y ~ ., table, maxdepth = 4), c45(y ~ ., table, raise = FALSE),
    reptree(y ~ ., table), random_tree(y ~ ., table, maxdepth = 4),
    stump(y ~ ., table), chaid(y ~ ., table), cart(y ~ ., table),
    relevance_tree(y ~ ., table, relevance = max)
  )
  for (fit in fits) {
    steps <- growth_steps(fit)
    inner <- steps$nodes[!steps$nodes$is_leaf, ]
    running <- subset(steps$candidates, eligible & node %in% inner$node)
    merit <- running[[steps$decider]] * if (steps$decider == "p_value") -1 else 1
    expect_equal(merit[running$chosen],
                 stats::ave(merit, running$node, FUN = max)[running$chosen])
    expect_identical(running$variable[running$chosen], inner$variable)
  }
})

test_that("CART's candidates are rpart's primary splits", {
  skip_if_not_installed("rpart")
  for (formula in list(Species ~ ., Sepal.Length ~ .)) {
    peer <- rpart::rpart(formula, iris, maxsurrogate = 0)
    found <- growth_steps(cart(formula, iris), iris)$candidates
    frame <- peer$frame[peer$frame$var != "<leaf>", ]
    expected <- paste(rep(rownames(frame), frame$ncompete + 1L),
                      rownames(peer$splits))
    expect_setequal(paste(found$node, found$variable), expected)
    found <- found[match(expected, paste(found$node, found$variable)), ]
    expect_equal(found$improve, unname(peer$splits[, "improve"]))
    # The gains are worked out afresh. rpart's are in other units.
    scale <- if (peer$method == "class") peer$splits[, "count"] else 1 / found$before
    expect_equal(found$gain * scale, found$improve, ignore_attr = TRUE)
  }
})

test_that("a leaf says why it is one", {
  reasons <- function(fit, data = iris) {
    with(growth_steps(fit, data)$nodes, unique(stop[is_leaf]))
  }
  expect_identical(reasons(id3(Species ~ ., iris)), "pure")
  expect_identical(reasons(id3(Species ~ ., iris, maxdepth = 0)), "maxdepth")
  expect_identical(reasons(id3(Species ~ ., iris, minsplit = 200)), "minsplit")
  expect_identical(reasons(id3(play ~ windy, weather), weather), "no_split")
  expect_identical(reasons(c45(play ~ windy, weather), weather), "collapsed")
  expect_identical(reasons(manual_tree(Species ~ ., iris)), "manual")
  expect_setequal(reasons(cart(Species ~ ., iris)), c("pure", "cp"))
  expect_setequal(reasons(prune(cart(Species ~ ., iris), 0.45)), c("pure", "pruned"))
  dry <- subset(weather, outlook != "rainy")
  expect_true("empty" %in% reasons(id3(play ~ ., dry), dry))
})

test_that("cuts are shown as the tree shows them", {
  root <- function(fit) subset(growth_steps(fit)$candidates, node == 1L)$split
  expect_identical(root(c45(Species ~ ., iris))[4L], "<= 0.6 | > 0.6")
  expect_identical(root(cart(Species ~ ., iris))[2L], ">= 3.35 | < 3.35")
})

test_that("the traces read as the thesis's do", {
  steps <- growth_steps(id3(play ~ ., weather))
  expect_snapshot(print(steps, depth = 1))
  days <- weather[c("outlook", "play")]
  days$outlook[12L] <- NA
  expect_snapshot(print(growth_steps(c45(play ~ ., days, prune = FALSE)),
                        long = TRUE, depth = 0, max_rows = 3))
})

test_that("the sums that are written out come to what they say", {
  table <- multiway_table(60L, 3)
  for (criterion in class_criteria) {
    steps <- growth_steps(id3(y ~ ., table, criterion = criterion))
    lines <- capture_output_lines(print(steps, TRUE, depth = 0, digits = 6))
    sides <- strsplit(grep("[a-z] = [-0-9(].* = ", lines, value = TRUE), " = ")
    expect_gt(length(sides), 15L)
    sums <- gsub(" log2", " * log2", vapply(sides, `[`, "", 2L))
    # Expected counts are shown to two places.
    expect_equal(vapply(str2expression(sums), eval, 0),
                 as.double(vapply(sides, `[`, "", 3L)),
                 tolerance = if (criterion == "chisq") 0.01 else 1e-5)
  }
})

test_each_model("the growth of a single tree prints", function(model, response) {
  table <- contract_table(response)
  table$z[1:4] <- NA
  for (data in list(table, table[1L, ])) {
    fit <- model$fit(y ~ ., data)
    if (inherits(fit, "coppice_tree")) {
      expect_output(print(growth_steps(fit, data), long = TRUE), "Node 1")
    } else {
      expect_error(growth_steps(fit, data), "a single tree")
    }
  }
})

test_that("a tree of event rates shows its improvements", {
  fit <- cart(carb ~ hp + wt, mtcars, method = "poisson")
  expect_output(print(growth_steps(fit), long = TRUE), "improve")
})

test_that("other data than the tree's is refused", {
  fit <- id3(play ~ ., weather)
  expect_error(growth_steps(fit, weather[-1L, ]), "not what the model was fitted")
  expect_error(growth_steps(fit, weather[14:1, ]), "not what the model was fitted")
})
