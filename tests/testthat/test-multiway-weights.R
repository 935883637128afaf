# Counts give the tree of the table written out, and weights are relative.

by_gain <- function(counts) score_by_hand(counts, "gain")
seeded <- function(method) function(...) withr::with_seed(1, method(...))
methods_for_weights <- list(
  id3 = id3, c45 = c45, chaid = chaid, stump = function(...) stump(..., minbucket = 20),
  random_tree = seeded(random_tree), reptree = function(...) reptree(..., prune = FALSE),
  relevance_tree = function(...) relevance_tree(..., relevance = by_gain, maxdepth = 3),
  manual_c45 = function(...) manual_tree(..., splits = list("1" = ~ a < 0), finish = c45),
  manual_chaid = function(...) manual_tree(..., splits = list("1" = ~ h), finish = chaid)
)

written_out <- function(table, counts) table[rep(seq_along(counts), counts), ]

expect_same_tree <- function(fit, expected) {
  expect_identical(tree_nodes(fit), tree_nodes(expected))
  expect_equal(fit$nodes[c("weight", "prob")], expected$nodes[c("weight", "prob")])
  expect_equal(summary(fit), summary(expected))
  expect_equal(tree_rules(fit), tree_rules(expected))
}

for (name in names(methods_for_weights)) {
  fit_with <- function(table, ...) do.call(methods_for_weights[[name]], list(y ~ ., table, ...))

  test_that(paste(name, "with counts gives the tree of the table written out"), {
    counts <- rep_len(c(0:3, 7), 120L)
    weights <- 1 + sin(1:120)^2
    for (missing in c(0, 0.4)) {
      table <- multiway_table(120L, 4, missing)
      long <- written_out(table, counts)
      fit <- fit_with(table, counts = counts)
      expected <- fit_with(long)
      expect_same_tree(fit, expected)
      expect_equal(growth_steps(fit, table)[c("nodes", "candidates", "branches")],
                   growth_steps(expected, long)[c("nodes", "candidates", "branches")])
    }
    expect_same_tree(fit_with(table, counts = counts, weights = weights),
                     fit_with(long, weights = rep(weights, counts)))
  })

  test_that(paste(name, "takes no notice of the scale of the weights"), {
    table <- multiway_table(150L, 5, missing = 0.1)
    weights <- exp(sin(1:150))
    fit <- fit_with(table, weights = weights)
    for (scale in c(1e-6, 5000)) expect_same_tree(fit_with(table, weights = weights * scale), fit)
    expect_same_tree(fit_with(table, weights = rep(0.3, 150L)), fit_with(table))
  })

  test_that(paste(name, "refuses whole weights where counts would give another tree"), {
    table <- multiway_table(60L, 6, missing = 0.1)
    expect_error(fit_with(table, weights = rep(1:3, 20L)), "`counts = w`.*`weights = w / sum",
                 class = "coppice_error")
  })
}

test_that("whole weights are accepted where they give the tree that counts do", {
  table <- multiway_table(150L, 7)
  times <- rep_len(0:3, 150L)
  by_hand <- function(...) manual_tree(..., splits = list("1" = ~ a), finish = id3)
  for (method in list(id3, stump, seeded(random_tree), by_hand)) {
    expect_identical(tree_shape(method(y ~ ., table, weights = times)),
                     tree_shape(method(y ~ ., written_out(table, times))))
  }
  expect_error(reptree(y ~ ., table, weights = times, minbucket = 1), "`counts = times`")
  expect_error(id3(y ~ ., table, weights = times, window = 20), "`counts = times`")
  expect_error(split_scores(y ~ ., table, "chisq", weights = times), "`counts = times`")
  expect_error(split_node(manual_tree(y ~ ., table, weights = times), 1, c45), "`counts = times`")
  expect_equal(split_scores(y ~ ., table, "chisq", counts = times),
               split_scores(y ~ ., written_out(table, times), "chisq"))
})

test_that("limits on size count rows, whatever they weigh", {
  table <- multiway_table(300L, 8)[c("a", "b", "y")]
  weights <- exp(3 * table$a)
  expect_identical(fitted(id3(y ~ ., table, weights = weights)), table$y)
  for (method in list(id3, c45, chaid)) {
    expect_gte(min(tree_nodes(method(y ~ ., table, weights = weights, minbucket = 25))$n), 25L)
  }
})

test_that("C4.5 sets its charge for a cut against the effective sample size", {
  table <- multiway_table(200L, 9)[c("a", "y")]
  weights <- exp(sin(1:200))
  penalty <- function(fit) growth_steps(fit, table)$candidates$penalty[1L]
  expect_equal(penalty(c45(y ~ a, table, weights = weights)) * sum(weights)^2 / sum(weights^2),
               penalty(c45(y ~ a, table)) * 200)
})

test_that("weights do not make noise look significant", {
  withr::local_seed(10)
  weigh <- list(
    survey = function(table) exp(stats::rnorm(300L)),
    by_predictor = function(table) c(0.5, 10.5)[table$x],
    by_class = function(table) c(0.5, 4.5)[table$y]
  )
  for (weights_of in weigh) {
    is_split <- replicate(200L, {
      table <- data.frame(x = factor(stats::runif(300L) < 0.3),
                          y = factor(stats::runif(300L) < 0.1))
      weights <- weights_of(table)
      nrow(tree_nodes(chaid(y ~ x, table, weights = weights))) > 1L
    })
    expect_gt(mean(is_split), 0.01)
    expect_lt(mean(is_split), 0.09)
  }
})

test_that("C4.5 prunes weighted noise about as hard as unweighted", {
  withr::local_seed(11)
  leaves <- replicate(40L, {
    table <- data.frame(matrix(sample(letters[1:4], 2400L, TRUE), 400L),
                        y = factor(stats::runif(400L) < 0.4))
    weights <- stats::runif(400L, 100, 900)
    c(summary(c45(y ~ ., table, weights = weights))$n_leaves, summary(c45(y ~ ., table))$n_leaves)
  })
  expect_lt(mean(leaves[1L, ]), 1.2 * mean(leaves[2L, ]))
})

test_that("reptree() holds out a third of what the counts stand for", {
  withr::local_seed(12)
  table <- multiway_table(60L, 12)
  counts <- rep(c(30, 0, 90), 20L)
  fit <- reptree(y ~ ., table, counts = counts)
  expect_identical(tree_nodes(fit)$n[1L], 2400L)
  growing <- subset(growth_steps(fit)$rows, node == 1L)
  expect_identical(sum(growing$weight), 1600)
  expect_setequal(growing$row, which(counts > 0))
  # Every row is both grown on and held out, so nothing that fits them is pruned.
  expect_identical(fitted(fit)[counts > 0], table$y[counts > 0])
})

test_that("a window is drawn from what the counts stand for", {
  withr::local_seed(13)
  table <- expand.grid(a = letters[1:4], b = letters[1:3])
  table$y <- factor(table$a == "a" | table$b == "b")
  counts <- rep(c(1, 50), 6L)
  long <- written_out(table, counts)
  window_size <- function(fit) sum(fit$growth$counts %||% length(fit$growth$rows))
  short <- replicate(60L, window_size(id3(y ~ ., table, counts = counts, window = 4)))
  expected <- replicate(60L, window_size(id3(y ~ ., long, window = 4)))
  expect_gt(stats::t.test(short, expected)$p.value, 0.01)
  expect_identical(fitted(id3(y ~ ., table, counts = counts, window = 4)), table$y)
})

test_that("counts may stand for more rows than an integer holds", {
  table <- as.data.frame(Titanic)
  windowed <- function(...) id3(..., window = 100)
  for (method in list(id3, c45, chaid, reptree, windowed)) {
    fit <- withr::with_seed(1, method(Survived ~ Class + Sex + Age, table, counts = Freq * 1e9))
    expect_identical(tree_nodes(fit)$n[1L], 2201e9)
    expect_identical(sum(summary(fit)$confusion), 2201e9)
  }
})

test_that("a party has the counts", {
  skip_if_not_installed("partykit")
  table <- as.data.frame(Titanic)
  party <- partykit::as.party(c45(Survived ~ ., table, counts = Freq))
  expect_identical(sum(party$fitted[["(weights)"]]), 2201)
})

test_that("a tree that coppice 0.1.0 saved still takes its weights for numbers of rows", {
  saved <- readRDS(test_path("fixtures", "weighted-format-1.rds"))
  table <- saved$table
  for (name in names(saved$fits)) {
    found <- growth_steps(saved$fits[[name]], table)$candidates
    scores <- setdiff(names(found), "split")
    expect_equal(found[scores], saved$candidates[[name]][scores])
  }
  validated <- function(fit) withr::with_seed(1, cross_validate(fit, table, folds = 3))$predictions
  formula <- y ~ a + b + g + h + o
  expect_equal(validated(saved$fits$c45), validated(c45(formula, table, counts = times)))
  expect_equal(validated(saved$fits$chaid), validated(chaid(formula, table, counts = times)))
  expect_false(identical(validated(saved$fits$fractional),
                         validated(c45(formula, table, weights = part))))
})
