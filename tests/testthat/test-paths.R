test_that("a test fails if the way of scanning that it forces does not run", {
  table <- mixed_table(1, 500L)
  grow <- function(way) withr::with_options(list(coppice.scan_way = way), cart(y ~ ., table))
  for (way in c("table", "sort", "bound")) {
    expect_failure(with_scan_way(way, grow("fastest")))
    expect_failure(with_scan_way(way, cart(y ~ level, table)))
  }
  expect_failure(with_scan_way("bound", grow("table")))
})

test_that("no scan goes uncounted on threads", {
  table <- mixed_table(1, 3000L)
  counts <- lapply(c(1L, 4L), function(threads) {
    withr::local_seed(1)
    run <- count_paths(random_forest(y ~ ., table, ntree = 8, minbucket = 2, threads = threads))
    unlist(run[c("table", "sort", "bound")])
  })
  expect_true(all(counts[[1L]] > 0))
  expect_identical(counts[[2L]], counts[[1L]])
})

test_that("lmt() and nbtree() are the same for every way of scanning", {
  table <- mixed_table(2, 600L, 3L, missing = 0.05)
  fits <- with_each_scan_way(lmt(y ~ ., table, iterations = 3, prune = FALSE))
  expect_gt(nrow(tree_nodes(fits[[1L]])), 1L)
  for (fit in fits[-1L]) expect_equal(coef(fit), coef(fits[[1L]]))
  fits <- with_each_scan_way(nbtree(y ~ ., table))
  for (fit in fits[-1L]) expect_equal(coef(fit), coef(fits[[1L]]))
})
