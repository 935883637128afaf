# Seven categories whose effects are near enough for merging to be in doubt.
chaid_case <- function(seed, is_ordered, has_missing, classes) {
  withr::local_seed(seed)
  category <- sample(7L, 500L, TRUE)
  y <- stats::rnorm(7L, sd = 0.3)[category] + stats::rnorm(500L)
  if (has_missing) category[category == 7L] <- NA
  data.frame(x = factor(category, ordered = is_ordered),
             y = if (classes) cut(y, c(-Inf, -0.4, 0.4, Inf)) else y)
}

# Returns the reference's result.
expect_kass <- function(table, ...) {
  expected <- kass_merge(table$x, table$y, ...)
  fit <- chaid(y ~ x, table, alpha = 1, maxdepth = 1, ...)
  expect_identical(predict(fit, type = "node") - 1L, expected$group)
  root <- subset(growth_steps(fit, table)$candidates, node == 1L)
  expect_equal(log(root$p_value), log(expected$p_value))
  invisible(expected)
}

test_that("merges and p-values are those of a plain reference", {
  cases <- expand.grid(seed = 1:4, is_ordered = c(FALSE, TRUE),
                       has_missing = c(FALSE, TRUE), classes = c(FALSE, TRUE))
  for (i in seq_len(nrow(cases))) {
    expect_kass(do.call(chaid_case, replace(cases[i, ], "seed", i)),
                alpha_merge = c(0.05, 0.3)[i %% 2L + 1L])
  }
})

test_that("merged groups are split again, unless that is turned off", {
  expect_resplit <- function(table, ...) {
    expect_false(identical(expect_kass(table, ...)$group,
                           expect_kass(table, alpha_resplit = 0, ...)$group))
  }
  # It matters in about one table in a hundred, and these are such.
  expect_resplit(chaid_case(58, FALSE, TRUE, TRUE))
  expect_resplit(chaid_case(108, FALSE, TRUE, TRUE))
  expect_resplit(chaid_case(262, TRUE, TRUE, FALSE), alpha_merge = 0.3)
})

test_that("each node splits on its most significant predictor, if any is", {
  table <- multiway_table(900L, 2, missing = 0.05)[c("g", "h", "o", "y")]
  steps <- growth_steps(chaid(y ~ ., table, minbucket = 0, minsplit = 100))
  tested <- steps$nodes[steps$nodes$stop %in% c(NA, "no_split"), ]
  expect_gt(nrow(tested), 5L)
  for (i in seq_len(nrow(tested))) {
    own <- table[steps$rows$row[steps$rows$node == tested$node[i]], ]
    p <- vapply(Filter(\(x) length(unique(x)) > 1L, own[1:3]),
                function(x) kass_merge(x, own$y)$p_value, 0)
    winner <- if (min(p) <= 0.05) names(which.min(p)) else NA_character_
    expect_identical(tested$variable[i], winner)
  }
})

test_that("numbers are binned at quantiles, and then merged in order", {
  table <- multiway_table(600L, 3)
  for (bins in c(4L, 10L)) {
    bin <- ordered(ceiling(rank(table$a) * bins / 600))
    fit <- chaid(y ~ a, table, bins = bins, maxdepth = 1)
    expect_identical(predict(fit, type = "node") - 1L,
                     kass_merge(bin, table$y)$group)
  }
})

test_that("a table's frequencies stand for that many rows", {
  counted <- as.data.frame(Titanic)
  people <- counted[rep(seq_len(nrow(counted)), counted$Freq), 1:4]
  expect_identical(tree_shape(chaid(Survived ~ . - Freq, counted, weights = Freq)),
                   tree_shape(chaid(Survived ~ ., people)))
})

test_that("no branch is lighter than minbucket", {
  fit <- chaid(y ~ ., multiway_table(800L, 4, missing = 0.02), minbucket = 40)
  expect_gt(nrow(tree_nodes(fit)), 5L)
  expect_gte(min(tree_nodes(fit)$n), 40L)
})

test_that("noise is seldom split", {
  withr::local_seed(5)
  is_split <- replicate(200L, {
    noise <- data.frame(x = factor(sample(8L, 200L, TRUE)), y = stats::rnorm(200L))
    nrow(tree_nodes(chaid(y ~ x, noise))) > 1L
  })
  expect_lte(mean(is_split), 0.05)
})

test_that("an identifier is not used, and a useful factor of 300 levels is", {
  withr::local_seed(6)
  table <- data.frame(id = paste0("c", 1:3000), g = factor(rep(1:300, 10L)))
  table$y <- 3 * (as.integer(table$g) %% 2L) + stats::rnorm(3000L)
  expect_identical(split_variables(chaid(y ~ id, table)), character())
  expect_identical(split_variables(chaid(cut(y, 5L) ~ id, table[1:60, ])), character())
  expect_gt(stats::cor(fitted(chaid(y ~ ., table, maxdepth = 1)), table$y), 0.8)
})

test_that("the levels that occur once are merged as one category", {
  table <- chaid_case(1, FALSE, TRUE, TRUE)
  named <- table
  is_rare <- table$x %in% 1L
  named$x <- replace(as.character(table$x), is_rare, paste0("1-", which(is_rare)))
  named$x <- factor(named$x, c(sort(unique(named$x)), paste("unused", 1:100)))
  expect_identical(predict(chaid(y ~ x, named, alpha = 1, maxdepth = 1), type = "node") - 1L,
                   kass_merge(table$x, table$y)$group)
})

test_that("the long trace writes out the test", {
  table <- chaid_case(1, FALSE, FALSE, FALSE)
  fit <- chaid(y ~ x, table, maxdepth = 1)
  group <- predict(fit, type = "node")
  test <- stats::oneway.test(table$y ~ group, var.equal = TRUE)
  ways <- kass_multiplier(7, length(unique(group)), FALSE, FALSE)
  expect_output(
    print(growth_steps(fit), long = TRUE),
    sprintf("= %.3f, p = %.3g\n +p_value = min[(]1, %.0f [*] ", test$statistic,
            test$p.value, ways)
  )
})

test_that("chaid() checks its levels of significance", {
  expect_error(chaid(play ~ ., weather, alpha = 2), "`alpha`")
  expect_error(chaid(play ~ ., weather, alpha_resplit = 0.1), "`alpha_resplit`")
  expect_error(chaid(play ~ ., weather, bins = 1), "`bins`")
})
