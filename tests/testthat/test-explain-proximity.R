plain <- function(near) unname(near[, , drop = FALSE])

shared_leaves <- function(leaves, counts = TRUE) {
  counts <- array(counts, dim(leaves))
  rows <- seq_len(nrow(leaves))
  near <- outer(rows, rows, Vectorize(function(i, j) {
    both <- counts[i, ] & counts[j, ]
    sum(both & leaves[i, ] == leaves[j, ]) / max(1, sum(both))
  }))
  `diag<-`(near, 1)
}

test_that("proximity is the share of trees with a common leaf", {
  table <- table_to_explain(50L, 2L)
  fit <- small_forest(table, ntree = 70L)
  leaves <- predict(fit, table, type = "node")
  expect_equal(plain(proximity(fit, out_of_bag = FALSE)), shared_leaves(leaves))
  expect_equal(plain(proximity(fit)),
               shared_leaves(leaves, in_bag_counts(fit) == 0L))
  expect_equal(plain(proximity(fit, table[1:9, ])), shared_leaves(leaves[1:9, ]))
  expect_identical(proximity(fit, table, threads = 2),
                   proximity(fit, threads = 1))
  expect_error(proximity(fit, table[1:9, ], out_of_bag = TRUE), "training rows")
  expect_identical(dim(proximity(fit, table[0L, ])), c(0L, 0L))
})

test_that("proximity and outlier scores agree with randomForest's", {
  skip_if_not_installed("randomForest")
  withr::local_seed(1)
  near <- proximity(random_forest(Species ~ ., iris, ntree = 1000))
  peer <- randomForest::randomForest(Species ~ ., iris, ntree = 1000,
                                     proximity = TRUE)
  expect_lt(mean(abs(plain(near) - peer$proximity)), 0.015)
  expect_equal(outlier_scores(near), ignore_attr = TRUE,
               randomForest::outlier(plain(near), iris$Species))
})

test_that("a mislabelled row is the outlier, and no spread gives no NaN", {
  table <- stats::setNames(iris, c(names(iris)[1:4], "y"))
  table$y[7L] <- "virginica"
  scores <- outlier_scores(proximity(small_forest(table, ntree = 200L)))
  expect_identical(which.max(scores), c("7" = 7L))
  near <- diag(4)
  near[1:3, 1:3] <- 1
  expect_equal(outlier_scores(near), c(0, 0, 0, 4))
  expect_error(outlier_scores(near, 1:3), "each of the 4 rows")
  expect_error(outlier_scores(iris), "must be a matrix")
})

test_that("an unsupervised forest finds clusters, and scaling shows them", {
  fit <- withr::with_seed(1, random_forest(~ . - Species, iris))
  near <- proximity(fit)
  nearest <- max.col(plain(near) - diag(150L), "first")
  expect_gt(mean(iris$Species[nearest] == iris$Species), 0.85)
  expect_true("setosa" %in% drawn(plot(near, classes = iris$Species))$text)

  local_null_device()
  for (near in list(near, proximity(fit, iris[3 * 1:40, ]))) {
    expect_equal(abs(plot(near)), abs(stats::cmdscale(sqrt(1 - plain(near)))),
                 ignore_attr = TRUE, tolerance = 1e-6)
  }
  expect_equal(c(plot(proximity(fit, iris[1L, ]))), c(0, 0))
  expect_lt(max(abs(plot(proximity(fit, iris[rep(1L, 99L), ])))), 1e-6)
})

test_that("a matrix that cannot fit is refused, with its size", {
  fit <- small_forest(data.frame(x = 1:9, y = 9:1))
  expect_error(proximity(fit, data.frame(x = numeric(1e6))),
               "1,000,000 rows would take 8,000 GB")
})

test_that("the training rows keep their names", {
  fit <- random_forest(mpg ~ ., mtcars, subset = cyl > 4, ntree = 20)
  expect_named(outlier_scores(proximity(fit)), rownames(mtcars)[mtcars$cyl > 4])
  expect_identical(proximity(fit, mtcars), proximity(fit))
})
