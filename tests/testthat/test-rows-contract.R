# "A model's rows" and the line on the dot in ?`coppice-input`, for every model.

validated <- function(fit, ...) {
  call <- as.call(list(cross_validate, fit, ..., folds = 3L))
  withr::with_seed(1, eval(call, parent.frame()))$predictions
}

test_each_model("a changed table is not taken for the model's", function(model, response) {
  data <- contract_table(response) # its name in the model's call
  data$w <- 1 + data$z
  original <- data
  fit <- model$fit(y ~ ., data, weights = w)
  expect_identical(model.frame(fit)[["(weights)"]], original$w)

  # A column's sum sees none of these.
  ends <- c(which.min(data$x), which.max(data$x))
  for (name in c("x", "g", "y", "w")) {
    data <- original
    swapped <- if (name == "g") 1:2 else ends
    data[[name]][swapped] <- rev(data[[name]][swapped])
    how <- if (name == "w") "its weights have changed" else paste0("in `", name, "` have changed")
    expect_error(cross_validate(fit), how)
    expect_error(model.frame(fit, data), how)
    if (name != "w") expect_identical(assess(fit, data)$source, "new")
  }
  data <- original[-1L, ]
  expect_error(partial_dependence(fit, variables = "x"), "it has 59 rows, and that had 60")

  data <- original[60:1, ]
  expect_error(model.frame(fit), "in another order")
  expect_equal(assess(fit, data), assess(fit, original), ignore_attr = "judged")
  expect_identical(assess(fit, data)$source, "training")
})

test_each_model("a vector that is no column stays with its rows", function(model, response) {
  data <- contract_table(response)
  w <- withr::with_seed(1, stats::runif(60L))
  fit <- model$fit(y ~ ., data, weights = w)
  as_column <- model$fit(y ~ ., cbind(data, v = w), weights = v)
  expected <- validated(as_column, cbind(data, v = w))
  w <- rev(w)
  expect_equal(validated(fit), expected)
  expect_equal(validated(fit, data), expected)

  expect_error(cross_validate(fit, data[60:1, ]), "`weights` are needed")
  expect_false(assess(fit, data[60:1, ])$is_weighted)
  data <- data[60:1, ]
  expect_error(cross_validate(fit), "in another order")
})

test_each_model("`d$w` is the column `w`", function(model, response) {
  table <- transform(contract_table(response), w = 1 + z)
  fit <- model$fit(y ~ ., table, weights = table$w)
  expect_identical(fit$schema$names, c("x", "g", "z"))
  expect_equal(validated(fit, table[60:1, ]),
               validated(model$fit(y ~ ., table, weights = w), table[60:1, ]))
})

test_each_model("a random subset is drawn once", function(model, response) {
  data <- contract_table(response)
  fit <- model$fit(y ~ ., data, subset = sample(60L, 45L))
  held <- validated(fit)
  expect_setequal(held$row, withr::with_seed(1, sample(60L, 45L)))
  expect_equal(held$observed, data$y[held$row])
})

test_each_model("the dot takes in neither response nor weights", function(model, response) {
  table <- contract_table(response)
  target <- "y"
  outside <- table$y
  formulas <- c(get(target) ~ ., table[[target]] ~ ., table[, 4L] ~ ., outside ~ .,
                unlist(table[4L]) ~ ., eval(as.name(target)) ~ .)
  for (formula in formulas) {
    expect_identical(model$fit(formula, table)$schema$names, c("x", "g", "z"))
  }
  expect_identical(model$fit(y ~ ., table, weights = z)$schema$names, c("x", "g"))
  expect_identical(model$fit(y ~ ., table, weights = z / 3)$schema$names, c("x", "g"))
  expect_identical(model$fit(y ~ x + z, table, weights = z)$schema$names, c("x", "z"))

  table$copy <- if (response == "number") as.integer(table$y) else as.character(table$y)
  expect_error(model$fit(y ~ ., table), "`copy` is identical to the response")
  expect_error(model$fit(table[[4L]] ~ ., table), "`copy` is identical to the response")
})

test_each_model("a term is fixed at fitting, or refused", function(model, response) {
  table <- contract_table(response)
  fixed <- c("I(x - mean(x))", "base::scale(x)", "I(scale(x)^2)", "poly(x, 2)",
             "cut(x, quantile(x, 0:3 / 3), include.lowest = TRUE)", "as.integer(factor(g))")
  for (term in fixed) {
    fit <- model$fit(stats::reformulate(term, "y"), table)
    alone <- lapply(1:3, function(i) scores(fit, droplevels(table[i, ])))
    expect_equal(unname(do.call(rbind, alone)), unname(as.matrix(scores(fit, table)))[1:3, ,
                 drop = FALSE])
  }
  centre <- function(x) x - mean(x)
  for (term in c("rank(x)", "cut(x, 5, labels = FALSE)", "cumsum(z)", "centre(x)", "ave(x, g)")) {
    expect_error(model$fit(stats::reformulate(term, "y"), table), paste0("the term `", term, "`"),
                 fixed = TRUE)
  }
})

test_each_model("a computed response is computed once", function(model, response) {
  data <- transform(contract_table(response), centred = y - mean(y), ranked = rank(y))
  fit <- model$fit(I(y - mean(y)) ~ x + g, data)
  plain <- model$fit(centred ~ x + g, data)
  expect_equal(validated(fit), validated(plain))
  expect_equal(assess(fit, data[1:9, ]), assess(plain, data[1:9, ]))

  fit <- model$fit(rank(y) ~ x + g, data)
  expect_equal(validated(fit), validated(model$fit(ranked ~ x + g, data)))
  expect_error(assess(fit, data[1:9, ]), "depends on all the rows")
}, responses = "number")

test_that("a row scores the same alone, also where a term fills in or has two variables", {
  table <- data.frame(x = 1:100 / 100, z = sin(1:100), y = 1:100)
  new <- data.frame(x = c(NA, 0.99, 0.99), z = 0.5)
  fit <- cart(y ~ ifelse(is.na(x), mean(x, na.rm = TRUE), x), table)
  expect_equal(predict(fit, new)[[1L]], predict(fit, data.frame(x = mean(table$x)))[[1L]])
  fill <- function(x) replace(x, is.na(x), stats::median(x, na.rm = TRUE))
  expect_error(cart(y ~ fill(x), table), "depends on the other rows")
  fit <- cart(y ~ poly(x, z, degree = 2), table)
  expect_identical(predict(fit, table[60L, ]), predict(fit, table)[60L])
})

test_that("groups, strata and offsets stay out of the dot", {
  table <- transform(mtcars[1:4], site = rep(1:8, 4L), part = rep(c("a", "b"), each = 16L))
  forest <- random_forest(mpg ~ ., table, groups = factor(site), ntree = 2)
  expect_identical(forest$schema$names, c("cyl", "disp", "hp", "part"))
  forest <- random_forest(mpg ~ ., table, strata = table$part, ntree = 2)
  expect_identical(forest$schema$names, c("cyl", "disp", "hp", "site"))
  expect_identical(cart(cyl ~ . + offset(log(hp)), table[1:4], method = "poisson")$schema$names,
                   c("mpg", "disp"))
})

test_that("a response that is a matrix, or `y` beside `x`, is no predictor", {
  expect_identical(random_forest(iris, iris$Species, ntree = 2)$schema$names, names(iris)[1:4])
  expect_false("am" %in% random_forest(mtcars, factor(mtcars$am), ntree = 2)$schema$names)
  predictors <- function(fit) fit$schema$names
  expect_false("mpg" %in% predictors(random_forest(mtcars, log(mtcars$mpg), ntree = 2)))
  expect_false("am" %in% predictors(boosted_trees(mtcars, factor(mtcars$am > 0), ntree = 2)))
  noise <- sin(1:32)
  expect_true("wt" %in% predictors(random_forest(mtcars, mtcars$wt + noise, ntree = 2)))
  expect_true("wt" %in% predictors(random_forest(mtcars, mtcars$wt + stats::rnorm(32L), ntree = 2)))
  numbers <- as.matrix(mtcars)
  expect_false("mpg" %in% cart(log(numbers[, 1L]) ~ ., mtcars)$schema$names)

  lung <- package_table("lung", "survival")[c("time", "status", "age")]
  outside <- survival::Surv(lung$time, lung$status)
  expect_identical(cart(outside ~ ., lung)$schema$names, "age")
})

test_that("a manual tree's node may hold rows in which a predictor equals the response", {
  table <- data.frame(part = rep(c("a", "b"), each = 8L), x = c("no", "yes"))
  table$y <- ifelse(table$part == "a", table$x, "no")
  fit <- manual_tree(y ~ ., table, splits = list("1" = ~part), finish = id3)
  expect_identical(as.character(fitted(fit)), table$y)
})

test_that("groups that are a column follow their rows, and others are never moved", {
  withr::local_seed(1)
  patients <- data.frame(x = stats::runif(60L), id = 1:60, y = stats::rnorm(60L))
  visits <- patients[rep(1:60, each = 5L), ]
  sorted <- visits[sample(300L), ]
  forest <- random_forest(y ~ x, visits, groups = visits$id, ntree = 20, nodesize = 1)
  expect_lt(assess(cross_validate(forest, sorted))$r_squared, 0.1)

  forest <- random_forest(y ~ x, visits, groups = rep(60:1, each = 5L), ntree = 20, nodesize = 1)
  expect_lt(assess(cross_validate(forest))$r_squared, 0.1)
  expect_error(cross_validate(forest, sorted), "`groups` are needed")
  expect_lt(assess(cross_validate(forest, sorted, groups = id))$r_squared, 0.1)
})

test_that("ranked models are each fitted on the columns of their own table", {
  blanked <- transform(ozone, temperature = rev(temperature), wind = rev(wind))
  real <- cart(ozone ~ ., ozone)
  blank <- cart(ozone ~ ., blanked)
  ranks <- withr::with_seed(1, rank_models(real, blank))
  expect_equal(ranks$rmse, vapply(list(real, blank), function(fit) {
    withr::with_seed(1, cross_validate(fit))$summary["rmse", "mean"]
  }, 0))
  reversed <- transform(ozone, ozone = rev(ozone))
  expect_error(rank_models(real, cart(ozone ~ ., reversed)), "fitted on different tables")
})

test_that("forests that do not belong together are not joined", {
  withr::local_seed(1)
  forest <- random_forest(ozone ~ wind, ozone, ntree = 3)
  reversed <- transform(ozone, ozone = rev(ozone))
  expect_error(join_forests(forest, random_forest(ozone ~ wind, reversed, ntree = 3)),
               "same response")
  expect_error(join_forests(forest, random_forest(radiation ~ wind, ozone[1:50, ], ntree = 3)),
               "same response")
  expect_error(join_forests(forest, forest), "same tree twice")
  expect_error(join_forests(add_trees(forest, 2), forest), "same tree twice")
  expect_identical(join_forests(forest, update(forest, data = ozone[1:50, ]))$ntree, 6L)
})

test_that("a model that has kept its rows needs no table", {
  fits <- local({
    rows <- iris
    list(cart(Species ~ ., rows, model = TRUE),
         random_forest(Species ~ ., rows, strata = Species, ntree = 3, keep_data = TRUE))
  })
  for (fit in fits) {
    expect_equal(validated(fit), validated(fit, iris))
    expect_equal(c(model.frame(fit)), c(iris[c(5L, 1:4)]))
  }
  skip_if_not_installed("partykit")
  expect_identical(partykit::as.party(fits[[1L]])$fitted[["(response)"]], iris$Species)
})

test_that("a name that has come to mean something else asks for `data`", {
  . <- iris
  . <- cart(Species ~ ., data = .)
  expect_error(cross_validate(.), "`data` is needed")
})

test_that("a fingerprint sees any exchange of values, and no change of order", {
  withr::local_seed(1)
  hash <- function(table) cpp_fingerprint(NULL, table, list(), nrow(table))
  for (trial in 1:50) {
    table <- as.data.frame(matrix(sample(c(0:3, NA), 24L, TRUE), 8L))
    changed <- as.matrix(table)
    cells <- sample(24L, 2L)
    changed[cells] <- changed[rev(cells)]
    changed <- as.data.frame(changed[sample(8L), ] + 0)
    lines <- lapply(list(table, changed), do.call, what = paste)
    expect_identical(hash(table)$set == hash(changed)$set,
                     identical(sort(lines[[1L]]), sort(lines[[2L]])))
    expect_identical(hash(table)$order == hash(changed)$order, identical(lines[[1L]], lines[[2L]]))
  }
  # Saved models depend on these very numbers.
  expect_identical(cpp_fingerprint(NULL, list(c(1.5, NA), 1:2), list(), 2L)$set, 7407418222498914)
})

test_that("folds are rpart's, and with strata have their share of each", {
  expect_identical(withr::with_seed(1, assign_folds(23L, 5L)),
                   withr::with_seed(1, sample(rep_len(1:5, 23L))))
  strata <- rep(1:3, c(40L, 13L, 7L))
  counts <- table(strata, withr::with_seed(1, assign_folds(60L, 6L, strata)))
  expect_true(all(colSums(counts) == 10L & abs(t(counts - rowMeans(counts))) < 1))
})
