test_each_survival_model("a curve is one step function, read at any times", function(model) {
  table <- survival_table()
  fit <- model(table)
  events <- sort(unique(table$time[table$status == 1L]))
  at <- function(times) unname(predict(fit, table[1:20, ], "survival", times = times))
  curves <- at(events)
  expect_identical(unname(predict(fit, table[1:20, ], "survival")), curves)
  expect_true(all(curves >= 0 & curves <= 1) && all(diff(t(curves)) <= 0))
  expect_identical(at(c(-1, events[1L] - 1e-9)), matrix(1, 20L, 2L))
  expect_equal(at(events[-1L] - 1e-9), curves[, -length(events)])
  expect_equal(at(c(Inf, events[c(5L, 2L, 5L)])), curves[, c(length(events), 5L, 2L, 5L)])
  expect_equal(predict(fit, table[3L, ], "survival", times = c(2, 1)),
               cbind("2" = at(2)[3L], "1" = at(1)[3L]))
  expect_identical(dim(predict(fit, table[0L, ], "survival", times = 1:2)), c(0L, 2L))
  data <- table # as the model's call names it
  expect_identical(dim(predict(fit, type = "survival", times = 1:2)), c(200L, 2L))
  expect_error(predict(fit, table, times = 1), "`times` is only for survival curves")
  expect_error(predict(fit, table, "survival", times = NA), "`times` must be numbers")
})

test_each_survival_model("a high risk is an early event", function(model) {
  fit <- model(survival_table(400L))
  new <- survival_table(400L, seed = 2L)
  risk <- unname(predict(fit, new, "risk"))
  expect_identical(unname(predict(fit, new)), risk)
  expect_gt(stats::cor(risk, new$x, method = "spearman"), 0.6)
  expect_lt(stats::cor(risk, predict(fit, new, "survival", times = 2), method = "spearman"), -0.8)
  new$risk <- risk
  expected <- survival::concordance(survival::Surv(time, status) ~ risk, new, reverse = TRUE)
  expect_equal(assess(fit, new)$concordance, expected$concordance)
})

test_each_survival_model("a median is where the curve passes one half", function(model) {
  table <- survival_table(300L)
  table$status[table$time > 6] <- 0L
  fit <- model(table)
  curves <- predict(fit, table, "survival")
  expect_message(medians <- predict(fit, table, "median"), "not reached for [0-9]+ rows")
  first <- function(is_past) as.double(colnames(curves))[apply(is_past, 1L, match, x = TRUE)]
  below <- first(curves < 0.5 - 1e-9)
  expect_equal(medians, (first(curves <= 0.5 + 1e-9) + ifelse(is.na(below), medians, below)) / 2)
  expect_identical(is.na(medians), unname(curves[, ncol(curves)] > 0.5 + 1e-9))
  expect_false(all(is.na(medians)))
})

test_each_survival_model("the Brier score weights by the chance of censoring", function(model) {
  fit <- model(survival_table())
  new <- survival_table(150L, seed = 3L)
  times <- c(0.5, 2, 6)
  # An event comes just before a censoring at the same time.
  flipped <- data.frame(time = new$time - 1e-6 * new$status, status = 1 - new$status)
  followed <- function(at) vapply(at, reference_curve, 0, rows = flipped)
  expected <- vapply(times, function(time) {
    chance <- c(predict(fit, new, "survival", times = time))
    mean(ifelse(new$time > time, (1 - chance)^2 / followed(time),
                new$status * chance^2 / followed(new$time - 1e-3)))
  }, 0)
  found <- assess(fit, new, times = times)
  expect_equal(found$by_time, data.frame(time = times, brier = expected))
  expect_equal(found$brier, mean(expected))
  expect_output(print(assess(fit, new)), "mean at 20 times")
})

test_each_survival_model("every tool works", function(model) {
  table <- survival_table()
  fit <- model(table)
  held_out <- assess(cross_validate(fit, table, folds = 3))
  expect_gt(held_out$concordance, 0.6)
  expect_lt(held_out$brier, 0.22)
  expect_identical(variable_importance(fit, table)$variable[1L], "x")
  expect_identical(variable_importance(fit, table, measure = "brier")$variable[1L], "x")
  expect_gt(diff(partial_dependence(fit, table, "x", grid = 2)$prediction), 0)
  by_time <- partial_dependence(fit, table, "x", grid = list(x = 1), times = c(1, 4))
  expect_equal(by_time$prediction,
               unname(colMeans(predict(fit, transform(table, x = 1), "survival", times = c(1, 4)))))
  expect_true("Chance of surviving" %in% drawn(plot(by_time))$text)
  curves <- survival_curves(fit, `rownames<-`(table[1:2, ], c("Ann", "Bo")), times = 1:3)
  expect_equal(curves$survival, c(t(predict(fit, table[1:2, ], "survival", times = 1:3))))
  expect_true(all(c("Ann", "Bo") %in% trimws(drawn(plot(curves))$text)))
  expect_equal(run_sql(fit, table), unname(predict(fit, table)))
})

test_each_survival_model("a column may hold the times", function(model) {
  table <- survival_table()
  held <- cbind(table[1:3], y = survival::Surv(table$time, table$status))
  expect_equal(predict(withr::with_seed(1, model(held, formula = y ~ .)), table, "survival"),
               predict(withr::with_seed(1, model(table)), table, "survival"))
})

test_each_survival_model("other kinds of times are refused by name", function(model) {
  table <- survival_table()
  refuses <- function(response, kind) {
    expect_error(model(cbind(table[1:3], y = response), formula = y ~ .), kind,
                 class = "coppice_error_data")
  }
  refuses(survival::Surv(table$time / 2, table$time, table$status), "start-stop")
  refuses(survival::Surv(table$time, table$time + 1, type = "interval2"), "interval-censored")
  refuses(survival::Surv(table$time, gl(3L, 1L, 200L)), "competing risks")
  refuses(survival::Surv(table$time, 0 * table$status), "no events")
}, names = c("random_forest", "boosted_trees"))

test_each_survival_model("the scale of the weights changes nothing", function(model) {
  table <- cbind(survival_table(), w = c(0, 0.5, 1, 2.5))
  curves <- function(scale) {
    table$w <- table$w * scale
    predict(withr::with_seed(1, model(table, weights = w)), table, "survival")
  }
  expect_equal(curves(1024), curves(1))
}, names = c("random_forest", "boosted_trees"))

test_that("a tree's curves and medians are its leaves' Kaplan-Meier ones, also once pruned", {
  table <- survival_table(300L)
  whole <- cart(survival_formula, table, xval = 0)
  for (fit in list(whole, prune(whole, cp = 0.05))) {
    table$leaf <- factor(predict(fit, table, "node"))
    expected <- t(vapply(split(table, table$leaf), reference_curve, numeric(4L), times = 1:4))
    expect_equal(unname(predict(fit, table, "survival", times = 1:4)),
                 unname(expected[table$leaf, ]))
    medians <- summary(survival::survfit(survival::Surv(time, status) ~ leaf, table))$table
    expect_equal(suppressMessages(predict(fit, table, "median")),
                 unname(medians[table$leaf, "median"]))
  }
})

test_that("a tree of start-stop times allows for late entry", {
  heart <- survival::heart
  fit <- cart(survival::Surv(start, stop, event) ~ age, heart, cp = 1)
  curve <- survival::survfit(survival::Surv(start, stop, event) ~ 1, heart)
  expect_equal(c(predict(fit, heart[1L, ], "survival", times = curve$time)), curve$surv)
  expect_identical(assess(fit, heart)$brier, NA_real_)
})

test_that("a forest's curve is the mean of its leaves' Kaplan-Meier curves", {
  table <- cbind(survival_table(120L), w = c(1, 1.5))
  fit <- withr::with_seed(1, random_forest(survival_formula, table, weights = w, ntree = 4))
  leaves <- predict(fit, table, "node")
  bags <- in_bag_counts(fit)
  by_tree <- function(row) {
    vapply(1:4, function(tree) {
      own <- leaves[, tree] == leaves[row, tree] & bags[, tree] > 0
      reference_curve(table[own, ], c(1, 3), (bags[, tree] * table$w)[own])
    }, numeric(2L))
  }
  out_of_bag <- predict(fit, type = "survival", times = c(1, 3))
  for (row in 1:15) {
    expect_equal(c(predict(fit, table[row, ], "survival", times = c(1, 3))), rowMeans(by_tree(row)))
    expect_equal(unname(out_of_bag[row, ]),
                 rowMeans(by_tree(row)[, bags[row, ] == 0, drop = FALSE]))
  }
})

test_that("a forest's first split has the greatest log-rank statistic", {
  table <- survival_table(80L)[c("x", "z", "time", "status")]
  fit <- random_forest(survival_formula, table, ntree = 1, mtry = 2, maxdepth = 1, minbucket = 5,
                       replace = FALSE, sampsize = 80)
  statistic <- function(side) {
    test <- survival::survdiff(survival::Surv(time, status) ~ side, table)
    sum((test$obs - test$exp)^2 / test$exp)
  }
  all <- outer(5:75, c("x", "z"), Vectorize(function(k, name) statistic(rank(table[[name]]) <= k)))
  expect_equal(statistic(c(predict(fit, table, "node"))), max(all))
})

test_that("a forest's out-of-bag error is one minus the concordance", {
  table <- survival_table()
  fit <- withr::with_seed(1, random_forest(survival_formula, table, ntree = 64))
  table$risk <- fitted(fit)
  expected <- survival::concordance(survival::Surv(time, status) ~ risk, table, reverse = TRUE)
  expect_equal(1 - fit$oob_error, expected$concordance)
  table$risk <- NULL
  expect_output(print(fit), "concordance 0[.]7")
  root <- random_forest(survival_formula, table, ntree = 1, maxdepth = 0, replace = FALSE,
                        sampsize = 200)
  expect_equal(predict(root, table[1L, ]), 1)
  first <- withr::with_seed(1, random_forest(survival_formula, table, ntree = 16))
  expect_equal(fit$oob_errors[16L], first$oob_error)
  expect_equal(predict(add_trees(first, 48), table, "survival"), predict(fit, table, "survival"))
  expect_gt(assess(fit)$brier, assess(fit, table)$brier)
  expect_error(residuals(fit), "no residuals")
  expect_error(random_forest(survival_formula, table, monotone = c(x = 1)), "`monotone` needs")
  expect_error(join_forests(fit, random_forest(survival_formula, table[1:50, ], ntree = 1)),
               "same event times")
})

test_that("a forest's size does not grow with the number of distinct times", {
  size <- function(digits) {
    table <- survival_table(2000L, digits = digits)
    object.size(withr::with_seed(1, random_forest(survival_formula, table, ntree = 5))$trees)
  }
  expect_lt(size(8L), 1.6 * size(1L))
})

test_that("a forest is as accurate as ranger's on held-out patients", {
  skip_if_not_installed("ranger")
  table <- survival::gbsg[-1L]
  formula <- survival::Surv(rfstime, status) ~ .
  test <- seq_len(nrow(table)) %% 3L == 0L
  theirs <- ranger::ranger(formula, table[!test, ], num.trees = 100, seed = 1, num.threads = 2)
  risk <- rowSums(predict(theirs, table[test, ], num.threads = 2)$chf)
  expected <- survival::concordance(survival::Surv(rfstime, status) ~ risk, table[test, ],
                                    reverse = TRUE)
  ours <- withr::with_seed(1, random_forest(formula, table[!test, ], ntree = 100))
  expect_gt(assess(ours, table[test, ])$concordance, expected$concordance - 0.01)
})

test_that("the Cox loss, its steps and its curves are those of coxph()", {
  table <- cbind(survival_table(), w = c(0.5, 1.5))
  table$high <- table$x > 0
  formula <- survival::Surv(time, status) ~ high
  cox <- survival::coxph(formula, table, weights = w, ties = "breslow")
  fit <- boosted_trees(formula, table, weights = w, ntree = 60, learning_rate = 0.5, l2 = 0)
  sides <- data.frame(high = c(FALSE, TRUE))
  expect_equal(diff(predict(fit, sides, "link")), unname(coef(cox)), tolerance = 1e-5)
  expect_equal(utils::tail(fit$curve$training_loss, 1L), -diff(cox$loglik) / 200, tolerance = 1e-6)
  curves <- summary(survival::survfit(cox, sides, ctype = 1), times = 1:5)$surv
  expect_equal(unname(predict(fit, sides, "survival", times = 1:5)), unname(t(curves)),
               tolerance = 1e-5)
  expect_error(predict(fit, sides, "median", ntree = 2), "cannot be given for curves")
})

test_that("boosting chooses its rounds for survival times, on any number of threads", {
  table <- survival_table(500L)
  fits <- lapply(1:2, function(threads) {
    withr::with_seed(1, boosted_trees(survival_formula, table, threads = threads))
  })
  expect_identical(fits[[1L]]$trees, fits[[2L]]$trees)
  new <- survival_table(1000L, seed = 2L)
  new$truth <- new$x + (new$g == 2L)
  best <- survival::concordance(survival::Surv(time, status) ~ truth, new, reverse = TRUE)
  expect_gt(assess(fits[[1L]], new)$concordance, best$concordance - 0.03)
  stopped <- boosted_trees(survival_formula, table, ntree = 500, validation = new)
  expect_lt(stopped$ntree, 100L)
  rising <- boosted_trees(survival_formula, table, ntree = 30, monotone = c(z = 1))
  expect_false(is.unsorted(predict(rising, data.frame(x = 0, g = "1", z = 0:100 / 100))))
})

test_that("counts of survival times give the boosted model of the table written out", {
  table <- cbind(survival_table(100L), n = 0:3)
  short <- boosted_trees(survival_formula, table, counts = n, ntree = 10)
  long <- boosted_trees(survival_formula, table[rep(1:100, table$n), 1:5], ntree = 10)
  expect_equal(predict(short, table, "survival"), predict(long, table, "survival"),
               tolerance = 1e-6)
})

test_that("a survival tree takes a time of zero, and a fold without events", {
  table <- survival_table()
  first <- which.min(table$time)
  table$status[first] <- 1
  at_once <- replace(table, "time", list(replace(table$time, first, 0)))
  fit <- cart(survival_formula, at_once, maxdepth = 1)
  expect_identical(fit$where, cart(survival_formula, table, maxdepth = 1)$where)
  leaf_size <- sum(fit$where == fit$where[first])
  expect_equal(c(predict(fit, at_once[first, ], "survival", times = 0)), 1 - 1 / leaf_size)
  expect_error(cart(survival_formula, transform(table, time = time - 1)), "negative times")

  table$status <- replace(numeric(nrow(table)), first, 1)
  expect_s3_class(cross_validate(cart(survival_formula, table), folds = 3), "coppice_validation")
})
