# c45() against Weka's J48, tree for tree.

# J48 takes values within 0.00001 as equal. The refractive indices in `glass`
# are that close, so they are compared in larger units.
j48_table <- function(name) {
  table <- weka_table(name)
  if (name == "glass") table$RI <- round(table$RI * 1e5)
  table
}

expect_j48_size <- function(fit, table, options = NULL) {
  lines <- run_weka("J48", table, options)
  expect_equal(
    unlist(summary(fit)[c("n_leaves", "n_nodes")], use.names = FALSE),
    c(weka_figure(lines, "Number of Leaves"), weka_figure(lines, "Size of the"))
  )
}

# `breast-cancer`, `labor`, `soybean` and `vote` have missing values.
for (name in c("breast-cancer", "contact-lenses", "credit-g", "diabetes", "glass",
               "ionosphere", "iris", "labor", "segment-test", "soybean", "vote",
               "weather.numeric")) {
  test_that(paste("c45() gives J48's tree on", name), {
    table <- j48_table(name)
    fit <- c45(y ~ ., table)
    expect_j48_size(fit, table)

    # The training rows, and some again with holes, which are spread.
    holed <- utils::head(table, 50L)
    for (j in seq(1L, ncol(table) - 1L, by = 2L)) holed[[j]][] <- NA
    holed <- rbind(table, holed)
    peer <- weka_predict("J48", table, holed)
    # Rounding decides between classes that tie.
    is_clear <- rowSums(peer$prob == apply(peer$prob, 1L, max)) == 1L
    expect_identical(predict(fit, holed)[is_clear], peer$value[is_clear])
    expect_lt(max(abs(predict(fit, holed, type = "prob") - peer$prob)), 0.00051)
  })
}

test_that("c45()'s settings are J48's", {
  for (table in list(weka_table("soybean"), multiway_table(600L, 1, 0.1)[-5L])) {
    expect_j48_size(c45(y ~ ., table, prune = FALSE), table, "-U")
    expect_j48_size(c45(y ~ ., table, raise = FALSE, confidence = 0.1), table,
                    c("-S", "-C", "0.1"))
    expect_j48_size(c45(y ~ ., table, minbucket = 7), table, c("-M", "7"))
  }
})
