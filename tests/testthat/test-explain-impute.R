test_that("imputed values beat the mean and the commonest level", {
  withr::local_seed(2)
  gappy <- iris
  gappy[] <- lapply(iris, function(x) replace(x, sample(150L, 25L), NA))
  filled <- impute_missing(gappy, NULL)
  for (name in names(iris)) {
    gaps <- is.na(gappy[[name]])
    expect_identical(filled[[name]][!gaps], iris[[name]][!gaps])
    truth <- iris[[name]][gaps]
    if (is.factor(truth)) {
      expect_lt(mean(filled[[name]][gaps] != truth), 0.2)
    } else {
      expect_lt(mean((filled[[name]][gaps] - truth)^2),
                0.8 * stats::var(truth))
    }
  }
  expect_setequal(names(attr(filled, "oob_error")), names(iris))
})

test_that("one column is filled by a forest on the others", {
  table <- table_to_explain(missing = 0)
  table$y[1:9] <- NA
  filled <- withr::with_seed(1, impute_missing(table, NULL, ntree = 10, mtry = 2))
  forest <- small_forest(table, mtry = 2)
  expect_equal(filled$y[1:9], predict(forest, table[1:9, ]))
  expect_equal(attr(filled, "oob_error"), c(y = forest$oob_error))
})

test_that("every type of column keeps its type", {
  table <- data.frame(
    date = as.Date("2020-01-01") + 0:29, flag = c(TRUE, FALSE), count = 1:30,
    time = as.POSIXct("2020-01-01", tz = "Asia/Tokyo") + 3600 * 0:29,
    wait = as.difftime(30:1 / 2, units = "mins"), text = c("", "NA", "it's"),
    "a rank" = ordered(c("lo", "hi"), c("lo", "mid", "hi")),
    size = c(1:29, Inf), check.names = FALSE
  )
  gappy <- table
  for (j in seq_along(table)) gappy[j, j] <- NA
  run <- function(threads) {
    withr::with_seed(1, impute_missing(gappy, NULL, ntree = 10, threads = threads))
  }
  expect_false(anyNA(run(1)))
  expect_identical(run(1)[-(1:8), ], table[-(1:8), ], ignore_attr = "oob_error")
  expect_identical(lapply(run(1), typeof), lapply(table, typeof))
  expect_identical(run(1), run(2))

  numbers <- replace(as.matrix(mtcars), 5L, NA)
  expect_identical(impute_missing(numbers, NULL)[-5L], numbers[-5L])
})

test_that("trivial tables pass, and bad input is refused", {
  expect_equal(impute_missing(iris, NULL), iris, ignore_attr = "oob_error")
  expect_equal(impute_missing(data.frame(x = c(2, NA, 2)), NULL)$x, c(2, 2, 2))
  expect_warning(filled <- impute_missing(data.frame(x = c(1, NA), z = NA), NULL),
                 "nothing to learn from in `z`")
  expect_identical(filled$x, c(1, 1))
  expect_error(impute_missing(1:3, NULL), "data frame or a matrix")
  expect_error(impute_missing(airquality, NULL, ntrees = 5), "may hold only")
  expect_error(impute_missing(airquality, NULL, 5), "by name")
  expect_error(impute_missing(data.frame(x = I(list(1, 2))), NULL), "`x`")
})

test_that("a filled data.table shares nothing with the user's, and has no stale key", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(airquality)
  data.table::setkeyv(table, "Ozone")
  before <- data.table::copy(table)
  filled <- impute_missing(table, NULL, rounds = 1, ntree = 5)
  expect_null(data.table::key(filled))
  data.table::setorderv(filled, "Wind")
  expect_identical(as.data.frame(table), as.data.frame(before))
})

test_that("nothing is filled from the response, which must be named", {
  withr::local_seed(1)
  table <- data.frame(x = replace(stats::runif(60L), 1:30, NA), z = stats::runif(60L),
                      y = replace(stats::runif(60L), 60L, NA))
  fill <- function(table) withr::with_seed(1, impute_missing(table, "y", ntree = 10))
  expect_identical(fill(table)$x, fill(transform(table, y = rev(y)))$x)
  expect_identical(fill(table)$y, table$y)
  expect_error(impute_missing(table), "`response` must be given")
  expect_error(impute_missing(table, "answer"), "no column `answer`")
})

test_that("a one-column matrix is filled, and keeps its form", {
  scaled <- plain <- airquality
  scaled$Ozone <- scale(plain$Ozone)
  plain$Ozone <- c(scaled$Ozone)
  fill <- function(table) withr::with_seed(1, impute_missing(table, NULL, ntree = 10))$Ozone
  expect_identical(attributes(fill(scaled)), attributes(scaled$Ozone))
  expect_identical(c(fill(scaled)), fill(plain))
})

test_that("an identifier changes nothing, and its own gaps are left", {
  fill <- function(table) withr::with_seed(1, impute_missing(table, NULL, ntree = 10))
  named <- cbind(airquality, id = paste0("day", 1:153))
  expect_identical(fill(named)[1:6], fill(airquality)[1:6])
  named$id[2:3] <- NA
  expect_warning(filled <- fill(named), "identifier")
  expect_identical(filled$id, named$id)
})

test_that("columns from databases and SPSS are filled by their meaning, and keep their class", {
  for (package in c("bit64", "haven", "units")) skip_if_not_installed(package)
  side <- rep(1:2, 20L)
  whole <- data.frame(side = side)
  whole$big <- bit64::as.integer64(c(-3, 2^40 + 2^31)[side])
  whole$answer <- haven::labelled_spss(c(5L, 7L)[side], c(no = 5L, yes = 7L, refused = 99L),
                                       na_values = 99L)
  whole$score <- haven::labelled(c(1L, 4L)[side], c(worst = 1L))
  whole$length <- units::set_units(c(0.5, 2)[side], "m")
  gappy <- whole
  gappy$big[1:2] <- gappy$score[5:6] <- NA
  gappy$answer[3:4] <- 99L
  gappy$length[7:8] <- NA
  filled <- withr::with_seed(1, impute_missing(gappy, NULL, ntree = 10, mtry = 4))
  for (name in names(whole)) expect_identical(filled[[name]], whole[[name]])
  expect_identical(as.character(filled$big), as.character(whole$big))
})

test_that("the textbooks' methods fill a gap from the row's class", {
  table <- iris[c("Petal.Length", "Species")]
  table$size <- cut(iris$Petal.Width, c(0, 0.8, 1.7, 3), c("small", "middle", "large"))
  gaps <- c(1L, 51L, 101L)
  table[gaps, c("Petal.Length", "size")] <- NA
  means <- as.vector(tapply(table$Petal.Length, table$Species, mean, na.rm = TRUE))

  by_mode <- impute_missing(table, "Species", method = "class_mode")
  expect_equal(by_mode$Petal.Length[gaps], means)
  expect_identical(by_mode$size[gaps], factor(levels(table$size), levels(table$size)))
  expect_identical(by_mode[-gaps, ], table[-gaps, ], ignore_attr = "oob_error")
  expect_equal(impute_missing(table[1:2], "Species", method = "tree")$Petal.Length[gaps], means)
  expect_identical(impute_missing(table[2:3], "Species", method = "tree")$size, by_mode$size)

  gappy <- replace(weather, "humidity", list(replace(weather$humidity, 1L, NA)))
  expect_equal(impute_missing(gappy, "play", method = "tree")$humidity, weather$humidity)

  table$Species[1L] <- NA
  expect_equal(impute_missing(table, "Species", method = "class_mode")$Petal.Length[1L],
               mean(table$Petal.Length, na.rm = TRUE))
  expect_error(impute_missing(table, NULL, method = "tree"), "one column of classes")
  expect_error(impute_missing(table, "Species", method = "tree", mtry = 1), "mtry")
})
