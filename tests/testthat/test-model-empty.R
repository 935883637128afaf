# A model that found nothing says why, and following its advice finds something.

is_empty_model <- function(fit) {
  length(c(fit[["nodes"]]$variable, fit[["rules"]]$variable, fit[["pieces"]]$variable,
           fit[["faces"]])) == 0L
}

# Fits a model that must be empty for the `reason`, and fits it again with the settings that it
# names.
expect_advice_works <- function(call, reason) {
  call <- substitute(call)
  caller <- parent.frame()
  fit <- withr::with_seed(1, eval(call, caller))
  text <- gsub("\\s+", " ", printed(fit))
  testthat::expect_true(is_empty_model(fit))
  testthat::expect_match(text, reason)
  advice <- eval(str2lang(paste0("list(", sub(".*`([^`]* = [^`]*)`.*", "\\1", text), ")")))
  call[names(advice)] <- advice
  testthat::expect_false(is_empty_model(withr::with_seed(1, eval(call, caller))))
}

# Simulated: `line` and `side` follow `x` plainly, and `noise` and `coin` follow nothing.
plain_table <- function(n = 200L) {
  withr::local_seed(3)
  table <- data.frame(x = stats::runif(n), z = stats::runif(n), noise = stats::rnorm(n),
                      coin = factor(stats::runif(n) < 0.2))
  table$line <- 3 * table$x
  table$side <- factor(stats::runif(n) < stats::plogis(8 * table$x - 4))
  table
}

test_that("a model tree with no split says why", {
  table <- plain_table()
  expect_advice_works(m5(line ~ x, table), "pruned")
  expect_advice_works(m5(line ~ x, table[1:3, ]), "fewer rows than minsplit")
  logistic <- withr::with_seed(1, {
    transform(data.frame(x = stats::runif(400L), z = stats::runif(400L)),
              y = stats::runif(400L) < stats::plogis(4 * x - 2))
  })
  expect_advice_works(lmt(y ~ ., logistic), "pruned")
  expect_advice_works(nbtree(Survived ~ ., Titanic, saving = 0.5), "no split is good enough")
  expect_advice_works(cart_lines(noise ~ x, table, cp = 0.5), "cp")
  expect_match(printed(m5(I(0 * x) ~ z, table)), "rows all agree")
})

test_that("a model tree that maxdepth stopped says so", {
  for (fit in list(m5(ozone ~ ., ozone, maxdepth = 1, prune = FALSE),
                   cart_lines(ozone ~ ., ozone, maxdepth = 1),
                   lmt(CLASS ~ LATDEPR + LATHUR, hurricanes_sim, maxdepth = 1, prune = FALSE),
                   nbtree(Survived ~ ., Titanic, saving = 0, maxdepth = 1))) {
    expect_match(printed(fit), "from being split")
  }
  expect_false(grepl("depth", printed(m5(ozone ~ ., ozone))))
})

test_that("an alternating tree with no rule says why", {
  table <- plain_table()
  expect_advice_works(adtree(coin ~ x + z, table, iterations = "cv"), "cross-validated")
  expect_advice_works(adtree(side ~ x, table, iterations = 0), "no iteration")
  expect_match(printed(adtree(side ~ I(0 * x), table)), "no predictor varies")
})

test_that("MARS with no term says why", {
  table <- plain_table()
  expect_advice_works(mars_splines(noise ~ z, table, penalty = 30), "none improved GCV")
  expect_advice_works(mars_splines(noise ~ z, table, thresh = 0.5), "less than `thresh`")
  expect_match(printed(mars_splines(line ~ x, table, nk = 1)), "`nk = 1` allows only")
  expect_match(printed(mars_splines(I(0 * x) ~ z, table)), "response is the same")
})

test_that("PRIM with no box says why", {
  table <- plain_table()
  expect_advice_works(prim_boxes(noise ~ x + z, table), "none is clearly better")
  expect_advice_works(prim_boxes(line ~ x, table, minbucket = 200), "fewer than 200 rows")
})
