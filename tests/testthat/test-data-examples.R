# The figures that Komprdova (2012) prints, and rpart's where her text stops.

published_leaf <- function(storms) {
  by_origin <- c(3L, 4L, 2L)[findInterval(storms$LATDEPR, c(17.35, 19.85)) + 1L]
  ifelse(storms$LATHUR <= 23.5, 1L, by_origin)
}

leaf_counts <- function(storms) c(table(storms$CLASS, published_leaf(storms)))

split_conditions <- function(fit) {
  nodes <- tree_nodes(fit)
  nodes$condition[nodes$node %% 2L == 0L]
}

test_that("ozone is lattice's table, with the printed summary", {
  expect_named(ozone, c("ozone", "radiation", "temperature", "wind"))
  expect_identical(nrow(ozone), 111L)
  expect_equal(round(mean(ozone$ozone), 1), 42.1)
  expect_equal(unname(quantile(ozone$ozone, 0:2 / 2)), c(1, 31, 168))
  expect_equal(ozone, package_table("environmental", "lattice"),
               ignore_attr = "row.names")
})

test_that("the ozone tree has the known splits and means", {
  fit <- cart(ozone ~ ., ozone)
  nodes <- tree_nodes(fit)
  expect_equal(round(fit$frame$dev[1L], 1), 121801.9)
  expect_equal(nodes$n[nodes$depth == 1L], c(77, 34))
  expect_identical(split_conditions(fit), c(
    "temperature < 82.5", "wind >= 7.15", "radiation < 79.5",
    "temperature < 77.5", "wind >= 10.6", "temperature < 88.5"
  ))
  expect_equal(round(nodes$prediction[nodes$is_leaf], 2),
               c(12.22, 20.97, 34.56, 61.00, 48.71, 74.54, 92.93))
})

test_that("the simulated storms have the published counts, means and seasons", {
  storms <- hurricanes_sim
  expect_equal(c(table(storms$CLASS)), c(BARO = 109, TROP = 100))
  expect_equal(leaf_counts(storms), c(9, 80, 77, 2, 20, 6, 3, 12))
  expect_equal(round(c(tapply(storms$LATHUR, storms$CLASS, mean)), 1),
               c(BARO = 29.1, TROP = 18.8))
  month <- as.integer(format(as.Date("2000-12-31") + storms$DATEHUR, "%m"))
  expect_setequal(month[storms$CLASS == "BARO"], 5:12)
  expect_gt(mean(month[storms$CLASS == "TROP"] %in% 8:10), 0.9)
  expect_true(all(storms$DATEHUR > storms$DATEDEPR))
  places <- as.matrix(storms[c("LATDEPR", "LONDEPR", "LATHUR", "LONHUR")])
  expect_equal(places, round(places, 1))
})

test_that("the simulated storms give the published tree and accuracy", {
  fit <- cart(CLASS ~ ., hurricanes_sim)
  expect_identical(split_conditions(fit),
                   c("LATHUR >= 23.5", "LATDEPR >= 19.85", "LATDEPR < 17.35"))
  expect_equal(unname(predict(fit, type = "node")),
               c(3, 4, 10, 11)[published_leaf(hurricanes_sim)])
  is_right <- predict(fit, type = "class") == hurricanes_sim$CLASS
  expect_equal(c(tapply(is_right, hurricanes_sim$CLASS, mean)),
               c(BARO = 97 / 109, TROP = 92 / 100))
})

test_that("observed storms differ as the vignette says", {
  storms <- subset(reference_table("hurricanes-observed.csv"),
                   YEAR %in% 1950:1993 & WINDDEPR < 34, names(hurricanes_sim))
  expect_equal(c(table(storms$CLASS)), c(BARO = 111, TROP = 96))
  expect_equal(leaf_counts(storms), c(14, 75, 74, 4, 19, 6, 4, 11))
  published <- c("TROP", "BARO", "BARO", "TROP")[published_leaf(storms)]
  expect_equal(sum(published == storms$CLASS), 179)

  fit <- withr::with_seed(1, cart(CLASS ~ ., storms))
  expect_identical(split_conditions(fit)[1:2],
                   c("LATHUR >= 22.4", "LATDEPR >= 22.65"))
  expect_equal(sum(tree_nodes(fit)$is_leaf), 8)
  expect_true(all(c("DATEHUR", "LONDEPR") %in% tree_nodes(fit)$variable))
  expect_identical(split_conditions(prune(fit, rule = "1se")), "LATHUR >= 22.4")
})
