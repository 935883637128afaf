# Every way to divide some rows by one column, as logical vectors.
all_divisions <- function(x) {
  if (is.factor(x) && !is.ordered(x)) {
    level <- match(x, unique(x))
    subsets <- seq_len(2^(max(level) - 1L) - 1L)
    return(lapply(subsets, function(set) set %/% 2^(level - 1L) %% 2 == 1))
  }
  below <- lapply(unique(x[!is.na(x)]), function(cut) x <= cut)
  c(lapply(below, `%in%`, TRUE), if (anyNA(x)) lapply(below, `%in%`, c(TRUE, NA)))
}

leaf_loss <- function(y, w) {
  if (is.factor(y)) sum(w) - max(rowsum(w, y)) else sum(w * (y - sum(w * y) / sum(w))^2)
}

# The least cost of any tree, by trying them all.
least_cost <- function(x, y, w, depth, penalty, minbucket) {
  search <- function(rows, depth) {
    least <- leaf_loss(y[rows], w[rows])
    for (column in if (depth > 0L && least > 0) x) {
      for (is_low in all_divisions(column[rows])) {
        if (min(sum(is_low), sum(!is_low)) < minbucket) next
        least <- min(least, penalty + search(rows[is_low], depth - 1L) +
                       search(rows[!is_low], depth - 1L))
      }
    }
    least
  }
  search(seq_along(y), depth)
}

training_loss <- function(fit, w = 1) sum(w * residuals(fit)^2)

test_that("the tree costs what the best of all trees does", {
  cases <- expand.grid(n_classes = c(0L, 2L, 3L), depth = 2:3, minbucket = c(1L, 3L),
                       is_weighted = c(FALSE, TRUE))
  for (i in seq_len(nrow(cases))) {
    withr::local_seed(i)
    case <- cases[i, ]
    n <- if (case$depth == 2L) 40L else 22L
    x <- data.frame(a = sample(c(NA, seq_len(if (case$depth == 2L) 30L else 3L)), n, TRUE),
                    b = sample(if (case$depth == 2L) 1000L else 5L, n, TRUE),
                    g = factor(sample(c("p", "q", if (i %% 2L == 0L) NA else "r"), n, TRUE)))
    y <- if (case$n_classes == 0L) stats::rnorm(n) else factor(sample(case$n_classes, n, TRUE))
    w <- if (case$is_weighted) stats::runif(n) else rep(1, n)
    cp <- c(0, 0, 0.02, 0.08, 0)[i %% 5L + 1L]
    fit <- optimal_tree(y ~ ., cbind(x, y), weights = w, maxdepth = case$depth, cp = cp,
                        minbucket = case$minbucket)
    nodes <- tree_nodes(fit)
    penalty <- cp * leaf_loss(y, w)
    cost <- training_loss(fit, w) + penalty * sum(!nodes$is_leaf)
    least <- least_cost(x, y, w, case$depth, penalty, case$minbucket)
    # The greedy tree's surrogates can, rarely, do better than any side for the missing values.
    if (any(fit$nodes$n_splits > 1L)) expect_lt(cost, least) else expect_equal(cost, least)
    expect_true(fit$is_optimal && fit$gap == 0 && max(nodes$depth) <= case$depth)
    expect_gte(min(nodes$n), case$minbucket)
  }
})

test_that("it finds a parity of three switches, at which a greedy tree fails", {
  table <- withr::with_seed(1, as.data.frame(matrix(stats::runif(2000L), ncol = 5L)))
  table$y <- factor(rowSums(table[2:4] > 0.5) %% 2)
  fit <- optimal_tree(y ~ ., table)
  expect_identical(training_loss(fit), 0)
  expect_setequal(stats::na.omit(tree_nodes(fit)$variable), c("V2", "V3", "V4"))
  expect_gt(sum(predict(cart(y ~ ., table, maxdepth = 3), type = "class") != table$y), 50L)
})

test_that("it has the least errors that ConTree finds", {
  folder <- Sys.getenv("COPPICE_REFERENCE_DATA")
  skip_if(!nzchar(folder), "COPPICE_REFERENCE_DATA is not set")
  errors <- list(bank = c(82, 19), raisin = c(91, 76), wilt = c(37, 18), page = c(200, 125))
  for (name in names(errors)) {
    table <- utils::read.table(file.path(folder, "optimal", paste0(name, ".txt.gz")))
    found <- vapply(2:3, function(depth) {
      training_loss(optimal_tree(factor(V1) ~ ., table, maxdepth = depth, time_limit = Inf))
    }, 0)
    expect_identical(found, errors[[name]])
  }
})

test_that("counts of any size give the tree of the table written out", {
  table <- cbind(iris, n = rep(1:3, 50L))
  written <- optimal_tree(Species ~ . - n, table[rep(1:150, table$n), ], minbucket = 9)
  counted <- function(times) {
    optimal_tree(Species ~ . - n, table, counts = n * times, minbucket = 9 * times)
  }
  expect_identical(tree_nodes(counted(1))$condition, tree_nodes(written)$condition)
  # These are summed in wider numbers, and may settle on another of several equal trees.
  for (times in c(1e3, 1e9)) {
    expect_identical(training_loss(counted(times), table$n), training_loss(written))
    expect_identical(nrow(tree_nodes(counted(times))), nrow(tree_nodes(written)))
  }
})

test_that("out of time, it gives a tree as good as the greedy one, and a gap that holds", {
  best <- training_loss(optimal_tree(mag ~ ., quakes))
  greedy <- training_loss(cart(mag ~ ., quakes, maxdepth = 3, minsplit = 2, cp = 0))
  expect_lt(best, greedy)
  expect_warning(fit <- optimal_tree(mag ~ ., quakes, time_limit = 0), "time_limit")
  expect_false(fit$is_optimal)
  expect_equal(training_loss(fit), greedy)
  expect_output(print(fit), "best tree so far")
  expect_equal(predict(fit, quakes), fitted(fit))
  for (seconds in c(0.002, 0.01, 0.05)) {
    fit <- suppressWarnings(optimal_tree(mag ~ ., quakes, time_limit = seconds))
    expect_lte(training_loss(fit), greedy * (1 + 1e-9))
    expect_lte(training_loss(fit) * (1 - fit$gap), best * (1 + 1e-9))
  }
})

test_that("an interrupt gives the best tree so far", {
  skip_on_os("windows")
  table <- withr::with_seed(1, as.data.frame(matrix(stats::runif(40000L), ncol = 20L)))
  job <- parallel::mcparallel(suppressWarnings(optimal_tree(V1 ~ ., table, maxdepth = 5)))
  Sys.sleep(1)
  tools::pskill(job$pid, tools::SIGINT)
  fit <- parallel::mccollect(job)[[1L]]
  expect_match(fit$caveat, "interrupted")
  expect_gt(nrow(tree_nodes(fit)), 3L)
})

test_that("a factor of many levels is used, and the tree is then not called optimal", {
  table <- data.frame(g = gl(20L, 5L), y = rep(c(0, 10, 3, 7), each = 5L) + 1:100 / 1000)
  fit <- optimal_tree(y ~ g, table, maxdepth = 2)
  expect_lt(training_loss(fit), 1)
  expect_false(fit$is_optimal)
  expect_output(print(fit), "`g` has too many levels")
})

test_that("R and the core agree on the most levels of which every subset is tried", {
  is_optimal <- function(n_levels) {
    table <- data.frame(g = gl(n_levels, 2L), y = sin(seq_len(2L * n_levels)))
    optimal_tree(y ~ g, table, maxdepth = 1)$is_optimal
  }
  expect_true(is_optimal(most_enumerated_levels))
  expect_false(is_optimal(most_enumerated_levels + 1L))
})

test_that("a split of an ordered factor shows its labels", {
  table <- data.frame(size = gl(4L, 10L, labels = 1:4 * 10, ordered = TRUE), y = gl(2L, 20L))
  expect_identical(tree_nodes(optimal_tree(y ~ size, table))$condition[-1L],
                   c("size in {10, 20}", "size in {30, 40}"))
})
