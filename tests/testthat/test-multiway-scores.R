test_that("a score is the best that the variable's splits can reach", {
  table <- multiway_table(80L, 1)
  for (criterion in setdiff(class_criteria, "gain_ratio")) {
    best <- vapply(table[1:5], function(x) {
      sides <- if (is.numeric(x) || is.ordered(x)) {
        lapply(unique(x), function(value) x <= value)
      } else {
        list(x)
      }
      max(vapply(sides, \(s) score_by_hand(table(s, table$y), criterion), 0))
    }, 0)
    expect_equal(split_scores(y ~ ., table, criterion)$gain, unname(best))
  }
})

test_that("for numbers the impurity is the variance left within branches", {
  table <- multiway_table(80L, 2, classes = FALSE)
  scores <- split_scores(y ~ g + h, table)
  left <- c(stats::deviance(stats::lm(y ~ g, table)),
            stats::deviance(stats::lm(y ~ h, table))) / 80
  expect_equal(scores$impurity, left)
  expect_equal(scores$gain, stats::var(table$y) * 79 / 80 - left)
})

test_that("rows that lack a variable are shared out, and lower its gain", {
  days <- weather
  days$outlook[c(1L, 3L)] <- NA
  known <- table(days$outlook, days$play)
  shared <- known + outer(proportions(rowSums(known)), c(1, 1))
  gain <- split_scores(play ~ outlook, days)$gain
  expect_equal(gain, score_by_hand(shared, "gain"))
  expect_lt(gain, score_by_hand(known, "gain"))
})

test_that("a variable that cannot split gains nothing", {
  scores <- split_scores(play ~ ., weather, subset = outlook == "sunny")
  expect_equal(unlist(scores[1L, 2:5], use.names = FALSE),
               c(entropy_bits(2:3), 0, 0, 0))
  expect_identical(scores$split[1L], NA_character_)
})

test_that("a node of any tree is scored on its own rows", {
  expect_equal(split_scores(id3(play ~ ., weather), weather, "gini", node = 2),
               split_scores(play ~ ., weather, "gini", subset = outlook == "sunny"))
  expect_equal(split_scores(cart(Species ~ ., iris), node = 3),
               split_scores(Species ~ ., iris[51:150, ]))
})

test_that("weights count as rows", {
  counted <- as.data.frame(Titanic)
  people <- counted[rep(seq_len(nrow(counted)), counted$Freq), 1:4]
  expect_equal(split_scores(Survived ~ . - Freq, counted, "chisq", Freq),
               split_scores(Survived ~ ., people, "chisq"))
})

test_that("split_scores() checks its arguments", {
  fit <- id3(play ~ ., weather)
  expect_error(split_scores(play ~ ., weather, "variance"), "`criterion`")
  expect_error(split_scores(play ~ ., weather, node = 1), "needs a tree")
  expect_error(split_scores(fit, node = 9), "9 is not in the tree")
  expect_error(split_scores(fit, subset = windy == "no"), "brings its own")
  expect_error(split_scores(random_forest(play ~ ., weather, ntree = 2)),
               "a single tree")
})

test_that("a criterion may go by another of its usual names", {
  expect_identical(split_scores(play ~ ., weather, "entropy"), split_scores(play ~ ., weather))
  expect_identical(stump(play ~ ., weather, criterion = "misclassification")$title,
                   "Stump (accuracy)")
  expect_identical(cart(Species ~ ., iris, parms = list(split = "entropy"))$parms$split, 2L)
  expect_error(split_scores(play ~ ., weather, "mse"), "must be one of")
})

test_that("entropies can be to the base of the number of classes", {
  scores <- split_scores(Species ~ Petal.Length, iris, base = 3)
  expect_equal(c(scores$impurity + scores$gain, scores$impurity), c(1, 2 / 3 * log(2, 3)))
  for (criterion in c("gain", "gini")) {
    scores <- split_scores(Species ~ ., iris, criterion, base = 3)
    expect_equal(scores$gain_ratio, scores$gain / scores$split_info)
  }
})
