skip_if_not_installed("rpart")
skip_if_not_installed("survival")

faults <- function(findings) grep("^fault", findings, value = TRUE)

real_cases <- list(
  list(Kyphosis ~ ., "kyphosis", "rpart"),
  list(Mileage ~ ., "car.test.frame", "rpart"),
  list(Price ~ ., "cu.summary", "rpart"),
  list(Reliability ~ ., "cu.summary", "rpart"),
  list(skips ~ ., "solder", "rpart", method = "poisson"),
  list(survival::Surv(pgtime, pgstat) ~ ., "stagec", "rpart"),
  list(survival::Surv(time, status) ~ ., "veteran", "survival"),
  list(Species ~ ., "iris", "datasets"),
  list(Ozone ~ ., "airquality", "datasets"),
  list(mag ~ ., "quakes", "datasets"),
  list(ozone ~ ., "environmental", "lattice"),
  list(medv ~ ., "Boston", "MASS"),
  list(type ~ ., "fgl", "MASS", parms = list(split = "information")),
  list(type ~ ., "Pima.tr2", "MASS"),
  list(Sat ~ Infl + Type + Cont, "housing", "MASS",
       weights = package_table("housing", "MASS")$Freq),
  list(Claims ~ District + Group + Age + offset(log(Holders)), "Insurance",
       "MASS", method = "poisson"),
  list(Class ~ ., "Sonar", "mlbench"),
  list(Class ~ ., "Vehicle", "mlbench"),
  list(Class ~ ., "Ionosphere", "mlbench"),
  list(Class ~ ., "Soybean", "mlbench"),
  list(Class ~ ., "HouseVotes84", "mlbench"),
  list(Class ~ ., "Servo", "mlbench"),
  list(classes ~ ., "Satellite", "mlbench"),
  list(lettr ~ ., "LetterRecognition", "mlbench")
)

test_that("real tables give rpart's results", {
  findings <- lapply(real_cases, function(case) {
    table <- package_table(case[[2L]], case[[3L]])
    found <- do.call(compare_with_rpart, c(list(case[[1L]], table), case[-1:-3]))
    expect_identical(faults(found), character(), label = case[[2L]])
    setdiff(found, harmless_findings)
  })
  expect_gte(sum(lengths(findings) == 0L), 15L)
})

test_that("the reference tables give rpart's results", {
  for (file in c("heart-cleveland.arff", "mushroom-8416.csv")) {
    table <- reference_table(file)
    table <- table[vapply(table, nlevels, 0L) < 20L]
    names(table) <- make.names(names(table))
    formula <- stats::reformulate(".", names(table)[ncol(table)])
    expect_identical(faults(compare_with_rpart(formula, table)), character(),
                     label = file)
  }
})

test_that("random tables give rpart's results, with few exceptions", {
  skip_on_cran()
  for (rough in c(FALSE, TRUE)) {
    findings <- lapply(1:250, function(seed) {
      found <- do.call(compare_with_rpart, random_cart_case(seed, rough))
      expect_identical(faults(found), character(), label = paste("seed", seed))
      setdiff(found, harmless_findings)
    })
    expect_gte(mean(lengths(findings) == 0L), 0.8)
    expect_lte(mean(grepl("tie", findings)), 0.03)
  }
})

test_that("the comparison notices a wrong fit", {
  fits <- fit_both(medv ~ ., package_table("Boston", "MASS"))
  spoil <- function(row, column) {
    fits$ours$splits[row, column] <- fits$ours$splits[row, column] * 1.001
    faults(compare_trees(fits))
  }
  expect_match(spoil(1L, "improve"), "scores")
  expect_match(spoil(6L, "adj"), "counts")
  fits$ours$frame$dev[2L] <- 1
  expect_match(faults(compare_trees(fits)), "node")
})

test_that("large nodes give rpart's results", {
  skip_on_cran()
  table <- withr::with_seed(4, {
    x <- matrix(stats::rnorm(80000), ncol = 4L)
    signal <- x[, 1L] * x[, 2L] + x[, 3L] + stats::rnorm(20000)
    x[sample(80000, 4000)] <- NA
    data.frame(x, signal)
  })
  for (response in list(quote(signal), quote(cut(signal, 4)),
                        quote(cbind(1, round(exp(signal / 3)))))) {
    formula <- eval(call("~", response, quote(.)))
    found <- compare_with_rpart(formula, table, cp = 0.002, xval = 3)
    expect_identical(faults(found), character())
  }
})

test_that("print(), printcp() and the components read as rpart's", {
  output <- function(code) sub("^[rc].?art", "", utils::capture.output(code))
  for (case in real_cases[c(1L, 3L, 5L, 7L, 11L, 13L)]) {
    fits <- do.call(fit_both, c(
      list(case[[1L]], package_table(case[[2L]], case[[3L]])), case[-1:-3]
    ))
    fits$theirs$call <- fits$ours$call <- quote(cart(y ~ .))
    expect_identical(output(print(fits$ours)), output(print(fits$theirs)))
    expect_identical(output(printcp(fits$theirs)),
                     output(rpart::printcp(fits$theirs)))
    expect_equal(fits$ours$frame, fits$theirs$frame)
    expect_identical(attr(fits$ours$terms, "term.labels"),
                     attr(fits$theirs$terms, "term.labels"))
    expect_equal(fits$ours$x, fits$theirs$x[, ], ignore_attr = "dimnames")
  }
})

test_that("every type of prediction is rpart's", {
  glass <- package_table("fgl", "MASS")
  fits <- fit_both(type ~ ., glass)
  for (type in c("vector", "prob", "class", "matrix")) {
    expect_equal(predict(fits$ours, glass, type), predict(fits$theirs, glass, type))
    expect_equal(predict(fits$ours, type = type), predict(fits$theirs, type = type))
  }
  for (type in c("usual", "pearson", "deviance")) {
    expect_equal(residuals(fits$ours, type), residuals(fits$theirs, type))
  }
  fits <- fit_both(Ozone ~ ., airquality)
  expect_equal(predict(fits$ours, airquality), predict(fits$theirs, airquality))
  expect_equal(predict(fits$ours, airquality, na.action = na.omit),
               predict(fits$theirs, airquality, na.action = na.omit))
})

test_that("rpart's control list, fold vectors and na.action are taken", {
  boston <- package_table("Boston", "MASS")
  control <- rpart::rpart.control(minbucket = 12, cp = 0.005,
                                  xval = rep(1:4, length.out = 506))
  expect_length(compare_with_rpart(medv ~ rm + lstat, boston, control = control), 0L)
  fits <- fit_both(Ozone ~ ., airquality, xval = rep(1:3, 51),
                   na.action = rpart::na.rpart)
  expect_equal(fits$ours$cptable, fits$theirs$cptable)
  expect_equal(fits$ours$na.action, fits$theirs$na.action)
})

test_that("pruning gives rpart's subtrees", {
  fits <- fit_both(Price ~ ., package_table("cu.summary", "rpart"),
                   cp = 0.002, minsplit = 22)
  for (step in 2:5) {
    cp <- fits$theirs$cptable[step, "CP"] * 1.01
    ours <- prune(fits$ours, cp)
    theirs <- rpart::prune(fits$theirs, cp)
    for (part in c("frame", "cptable", "variable.importance")) {
      expect_equal(ours[[part]], theirs[[part]])
    }
    expect_equal(unname(ours$where), unname(theirs$where))
    expect_identical(labels(ours), labels(theirs))
  }
})

test_that("long tables with most values missing give rpart's results", {
  for (n_classes in c(0L, 2L, 4L)) {
    table <- mixed_table(n_classes + 1L, 2000L, n_classes, missing = 0.6)
    expect_identical(faults(compare_with_rpart(y ~ ., table, cp = 0.003)), character())
  }
})
