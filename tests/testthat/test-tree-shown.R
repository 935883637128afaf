# What a single tree shows is true: its ties, its cuts, its levels and its reasons for stopping.

test_that("rounding in the shares of a spread row does not break a tie", {
  table <- data.frame(g = rep(c("a", "b", "c", "d"), c(2, 2, 3, 7)),
                      y = factor(rep(c("no", "yes"), each = 7)))
  expect_identical(as.character(predict(c45(y ~ g, table), data.frame(g = NA_character_))), "no")
  expect_identical(most_probable(rbind(c(0.3, 0.1 + 0.2), c(0.3, 0.3 + 1e-9), c(NA, 1))),
                   c(1L, 2L, NA))
})

test_that("predict(), fitted() and SQL all give the first of the classes that tie", {
  skip_if_not_installed("RSQLite")
  withr::local_seed(1)
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite(), ":memory:"))
  for (n_classes in rep(2:3, 8L)) {
    classes <- letters[seq_len(n_classes)]
    table <- data.frame(g = c(sample(LETTERS[1:7], 11L * n_classes, TRUE), rep(NA, n_classes)),
                        y = factor(rep(classes, 12L)))
    fit <- id3(y ~ g, table)
    blank <- table[nrow(table), ]
    DBI::dbWriteTable(con, "t", blank, overwrite = TRUE)
    in_sql <- DBI::dbGetQuery(con, paste("SELECT", to_sql(fit, con), "FROM t"))[[1L]]
    in_r <- c(predict(fit, blank), fitted(fit)[nrow(table)])
    expect_identical(c(as.character(in_r), in_sql), rep("a", 3L))
  }
})

test_that("the SQL of a tree that spreads rows grows in step with the levels", {
  skip_if_not_installed("RSQLite")
  withr::local_seed(2)
  make <- function(n_levels) {
    table <- data.frame(g = factor(rep(seq_len(n_levels), 10L)), x = stats::runif(10L * n_levels))
    table$y <- factor((as.integer(table$g) + (table$x < 0.15)) %% 3L)
    table
  }
  for (formula in list(y ~ g, y ~ g + x)) {
    size <- function(n_levels) nchar(to_sql(id3(formula, make(n_levels))))
    expect_lt(size(300L) / size(30L), 13)
  }
  table <- make(40L)
  fit <- id3(y ~ ., table)
  table$g[1:100] <- NA
  table$x[51:150] <- NA
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite(), ":memory:"))
  DBI::dbWriteTable(con, "t", table)
  expect_identical(DBI::dbGetQuery(con, paste("SELECT", to_sql(fit, con), "FROM t"))[[1L]],
                   as.character(predict(fit, table)))
})

test_that("a printed cut has more digits only if it needs them", {
  printed <- function(x) {
    lines <- utils::capture.output(stump(y ~ x, data.frame(x = x, y = c("a", "b"))))
    sub(".*x < (.*):.*", "\\1", grep("x < ", lines, value = TRUE))
  }
  expect_identical(printed(c(1, 2) / 7), "0.2143")
  expect_identical(printed(c(1.00001, 1.00003)), "1.00002")
  expect_identical(printed(c(100000, 146912)), "123500")

  table <- data.frame(x = 1:10, y = 10:1)
  fit <- manual_tree(y ~ x, table, splits = list("1" = ~ x >= 2, "2" = ~ x <= 5))
  expect_identical(tree_rules(fit)$rule[1L], "2 <= x <= 5")
})

test_that("a branch lists only the levels that can reach it", {
  table <- data.frame(o = ordered(rep(c(1:6, NA), 40L)), y = rep(c(0, 1, 10, 11, 30, 31, 0), 40L))
  fit <- chaid(y ~ o, table)
  expect_identical(nrow(tree_nodes(fit)), 7L)

  fit <- manual_tree(y ~ o, table, splits = list("1" = ~ o <= 4, "2" = ~ o >= 3))
  expect_identical(tree_nodes(fit)$condition[3:4], c("o in {3, 4}", "o in {1, 2}"))
  expect_identical(split_scores(fit, table, node = 3)$split, "5 | 6")

  # Below a branch that also takes the missing values.
  fit <- manual_tree(y ~ o, table, finish = function(...) chaid(..., alpha_merge = 1e-300))
  nodes <- tree_nodes(fit)
  listed <- regmatches(nodes$condition, gregexpr("[1-6]", nodes$condition))
  for (i in which(nodes$depth > 1L)) expect_in(listed[[i]], listed[[nodes$parent[i]]])

  skip_if_not_installed("partykit")
  fit <- manual_tree(y ~ o, table, splits = list("1" = ~ o <= 4, "2" = ~ o >= 3))
  expect_output(print(partykit::as.party(fit, data = table)), "o in 3, 4:")
})

# Fits again as the advice in print() says.
follow_advice <- function(fit, table) {
  advice <- utils::tail(utils::capture.output(fit), 1L)
  code <- gsub("`", "", regmatches(advice, regexpr("`.*`", advice)))
  call <- fit$call
  if (endsWith(code, "()")) {
    call <- call(sub("()", "", code, fixed = TRUE), formula(fit), quote(table))
  } else {
    changes <- as.list(str2lang(paste0("list(", code, ")")))[-1L]
    call[names(changes)] <- changes
  }
  eval(call, list(table = table), parent.frame())
}

test_that("a tree with no split says why, and its advice gives one", {
  withr::local_seed(3)
  rare <- data.frame(x = stats::runif(1000L))
  rare$y <- factor(stats::runif(1000L) < ifelse(rare$x > 0.8, 0.3, 0.01))
  noise <- data.frame(x = stats::runif(60L), g = gl(3L, 20L), y = gl(2L, 1L, 60L))
  xor <- data.frame(a = c("u", "u", "v", "v"), b = c("u", "v"), y = c("p", "q", "q", "p"))
  rate <- function(counts) score_by_hand(counts, "gain")
  calls <- expression(
    c45(y ~ ., table), c45(y ~ ., table, prune = FALSE), chaid(y ~ ., table),
    reptree(y ~ ., table), id3(y ~ ., table, maxdepth = 0), id3(y ~ ., table, minsplit = 5000),
    stump(y ~ ., table, minbucket = 600), random_tree(y ~ ., table, minbucket = 600),
    relevance_tree(y ~ ., table, relevance = rate, maxdepth = 2)
  )
  n_roots <- 0L
  for (table in list(rare, noise, noise[1:15, ], xor, rare[order(rare$y)[c(1:20, 1000L)], ])) {
    for (call in calls) {
      fit <- eval(call)
      if (nrow(tree_nodes(fit)) > 1L) next
      n_roots <- n_roots + 1L
      expect_output(print(fit), "The tree is only a root: ")
      expect_gt(nrow(tree_nodes(follow_advice(fit, table))), 1L)
    }
  }
  expect_gt(n_roots, 25L)
  expect_output(print(c45(y ~ x, rare)), "every class the same total weight")
  expect_output(print(c45(y ~ x, data.frame(x = 1, y = gl(2L, 5L)))), "no setting gives a split")
  expect_output(print(c45(y ~ x, data.frame(x = 1:9, y = "a"))), "its rows all agree.$")
  expect_output(print(manual_tree(y ~ x, rare)), "split_node")
})

test_that("a tree that the depth limit stopped says so", {
  expect_output(print(id3(Species ~ ., iris, maxdepth = 2)), "kept 2 leaves from being split")
  for (fit in list(id3(Species ~ ., iris, maxdepth = 50), stump(Species ~ ., iris))) {
    expect_no_match(utils::capture.output(fit), "maxdepth")
  }
})

test_that("a level that starts with a sign is quoted in a condition, and a class is not", {
  table <- data.frame(age = gl(2L, 20L, labels = c("<=30", ">30")),
                      income = gl(2L, 20L, labels = c("<=50K", ">50K")))
  expect_output(print(id3(income ~ age, table)), 'age = "<=30": <=50K', fixed = TRUE)
  expect_output(print(cart(income ~ age, table)), 'age=">30" 20', fixed = TRUE)
  expect_output(print(adtree(income ~ age, table)), 'age = ">30"', fixed = TRUE)
})
