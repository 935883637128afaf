# Fayyad and Irani's cuts, as their paper states them.
mdl_cuts <- function(x, y) {
  entropy <- function(y) {
    shares <- table(as.integer(y)) / length(y)
    -sum(shares * log2(shares))
  }
  values <- sort(unique(x))
  cuts <- (values[-1L] + values[-length(values)]) / 2
  gains <- vapply(cuts, function(cut) {
    entropy(y) - mean(x < cut) * entropy(y[x < cut]) -
      mean(x > cut) * entropy(y[x > cut])
  }, 0)
  cut <- cuts[which.max(gains)]
  low <- x < cut
  mixed <- function(y) length(unique(y)) * entropy(y)
  cost <- log2(length(y) - 1) + log2(3^length(unique(y)) - 2) - mixed(y) +
    mixed(y[low]) + mixed(y[!low])
  if (length(cut) == 0L || max(gains) * length(y) <= cost) {
    return(numeric())
  }
  c(mdl_cuts(x[low], y[low]), cut, mdl_cuts(x[!low], y[!low]))
}

# Naive Bayes by table(). `rows` has the same columns as `training`.
bayes_by_hand <- function(training, rows = training) {
  y <- training$y
  prob <- matrix(table(y) + 1, nrow(rows), nlevels(y), byrow = TRUE)
  for (name in setdiff(names(training), "y")) {
    x <- training[[name]]
    bin <- if (is.factor(x)) {
      function(values) factor(values, unique(x[!is.na(x)]))
    } else {
      cuts <- mdl_cuts(x[!is.na(x)], y[!is.na(x)])
      function(values) factor(findInterval(values, cuts), 0:length(cuts))
    }
    chances <- proportions(table(bin(x), y) + 1, 2L)
    chances <- chances[as.integer(bin(rows[[name]])), , drop = FALSE]
    prob <- prob * replace(chances, is.na(chances), 1)
  }
  matrix(prob / rowSums(prob), nrow(rows), dimnames = list(NULL, levels(y)))
}

# Simulated: the class is whether `g` and `h` agree, which naive Bayes misses.
agreement_table <- function(n, seed = 1L) {
  withr::local_seed(seed)
  draw <- function() factor(sample(c("p", "q"), n, TRUE))
  table <- data.frame(noise = draw(), g = draw(), h = draw())
  table$y <- factor(xor(table$g == table$h, stats::runif(n) < 0.1))
  table
}

test_that("a leaf is naive Bayes on Fayyad and Irani's bins", {
  flowers <- with_response_last(iris, "Species")
  days <- with_response_last(transform(airquality, Month = factor(Month)),
                             "Month")
  cars <- with_response_last(transform(mtcars[c("mpg", "cyl", "gear", "am")],
                                       gear = factor(gear), am = factor(am)),
                             "am")
  for (table in list(flowers, days, cars)) {
    expect_equal(predict(nbtree(y ~ ., table, maxdepth = 0), type = "prob"),
                 bayes_by_hand(table))
  }
})

test_that("a split is made where naive Bayes fails, and stops missing rows", {
  table <- agreement_table(400L)
  fit <- nbtree(y ~ ., table)
  variable <- tree_nodes(fit)$variable
  expect_true(variable[1L] %in% c("g", "h"))
  expect_length(variable, 3L)
  for (rows in split(table, table[[variable[1L]]])) {
    expect_equal(predict(fit, rows, type = "prob"), bayes_by_hand(rows))
  }
  holed <- table[1:5, ]
  holed[[variable[1L]]][] <- NA
  expect_equal(predict(fit, holed, type = "prob"), bayes_by_hand(table, holed))
})

test_that("a split must save its share of the leave-one-out errors", {
  table <- agreement_table(80L)
  n_errors <- function(rows) {
    sum(vapply(seq_len(nrow(rows)), function(i) {
      bayes_by_hand(rows[-i, ], rows[i, ])[, rows$y[i]] <= 0.5
    }, NA))
  }
  after <- vapply(table[1:3], function(x) {
    sum(vapply(split(table, x), n_errors, 0))
  }, 0)
  saved <- 1 - min(after) / n_errors(table)
  root <- function(saving) {
    tree_nodes(nbtree(y ~ ., table, saving = saving))$variable[1L]
  }
  expect_identical(root(saved - 1e-6), names(which.min(after)))
  expect_identical(root(saved + 1e-6), NA_character_)
})

test_that("thousands of copies of a separating predictor do not underflow", {
  table <- data.frame(matrix(1:40, 40L, 2000L), constant = 1,
                      y = gl(2L, 20L))
  fit <- nbtree(y ~ ., table)
  expect_equal(predict(fit, type = "prob")[, "2"], rep(0:1, each = 20L))
  expect_equal(summary(fit)$n_leaves, 1)
})

test_that("nbtree() is as accurate as Weka's NBTree", {
  expect_as_good_as_weka("nbtree", c("iris", "breast-cancer"))
})
