# The other multiway trees against Weka's.

test_that("id3() gives Id3's tree", {
  for (name in c("weather.nominal", "contact-lenses", "vote", "breast-cancer")) {
    # Id3 takes neither numbers nor missing values.
    table <- stats::na.omit(weka_table(name))
    nodes <- tree_nodes(id3(y ~ ., table))[-1L, ]
    # It leaves an empty branch without a class.
    class <- ifelse(nodes$n == 0L, "null", as.character(nodes$prediction))
    ours <- paste0(strrep("|  ", nodes$depth - 1L), nodes$condition,
                   ifelse(nodes$is_leaf, paste0(": ", class), ""))
    theirs <- grep(" = ", run_weka("Id3", table), value = TRUE)
    expect_identical(ours, theirs[!grepl("<--|^=== |[|] +[a-z] = ", theirs)])
  }
})

test_that("stump() predicts as DecisionStump does", {
  for (name in c("vote", "labor", "credit-g", "cpu.with.vendor")) {
    table <- weka_table(name)
    peer <- weka_predict("DecisionStump", table)
    difference <- scores(stump(y ~ ., table), table) - (peer$prob %||% peer$value)
    expect_lt(max(abs(difference)), 0.00051)
  }
})

# The error rate or root mean squared error, over three runs of ten folds.
cross_validated_error <- function(method, table) {
  withr::local_seed(1)
  losses <- replicate(3L, {
    fold <- sample(rep_len(1:10, nrow(table)))
    predicted <- unsplit(lapply(1:10, function(k) {
      predict(method(y ~ ., table[fold != k, ]), table[fold == k, ])
    }), fold)
    if (is.factor(table$y)) predicted != table$y else (predicted - table$y)^2
  })
  if (is.factor(table$y)) mean(losses) else sqrt(mean(losses))
}

test_that("the other trees classify as well as Weka's", {
  peers <- list(REPTree = reptree, RandomTree = random_tree)
  tables <- lapply(c("diabetes", "credit-g", "soybean"), weka_table)
  for (name in names(peers)) {
    ours <- vapply(tables, cross_validated_error, 0, method = peers[[name]])
    theirs <- vapply(tables, function(table) {
      mean(vapply(1:3, \(seed) weka_cv_error(name, table, seed = seed), 0))
    }, 0)
    noise <- sqrt(theirs * (1 - theirs) / vapply(tables, nrow, 0L))
    expect_lt(max(abs(ours - theirs) / noise), 2)
    expect_lt(mean(ours - theirs), 0.01)
  }
})

test_that("a relevance tree that rates as J48 does has the size of its tree", {
  by_gain_ratio <- function(counts) score_by_hand(counts, "gain_ratio")
  table <- weka_table("contact-lenses")
  fit <- relevance_tree(y ~ ., table, relevance = by_gain_ratio)
  expect_equal(summary(fit)$n_nodes,
               weka_figure(run_weka("J48", table), "Size of the tree"))
})

test_that("reptree() predicts numbers as well as REPTree", {
  table <- multiway_table(1500L, 1, missing = 0.03, classes = FALSE)[-5L]
  expect_equal(cross_validated_error(reptree, table),
               weka_cv_error("REPTree", table), tolerance = 0.04)
})
