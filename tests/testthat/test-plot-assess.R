area_under <- function(curve) {
  heights <- curve$true_positive_rate
  sum(diff(curve$false_positive_rate) * (heights[-1L] + heights[-length(heights)]) / 2)
}

# A tree of two classes, with rows that it has not seen and their probabilities of the rarer class.
judged_tree <- function() {
  odd <- seq(1L, nrow(hurricanes_sim), 2L)
  fit <- cart(CLASS ~ ., hurricanes_sim[odd, ], minsplit = 8, cp = 0, xval = 0)
  rows <- hurricanes_sim[-odd, ]
  rarer <- names(which.min(table(rows$CLASS)))
  list(fit = fit, rows = rows, class = rarer, is_positive = rows$CLASS == rarer,
       prob = unname(predict(fit, rows, type = "prob")[, rarer]))
}

test_that("curves of classes hold what counting at each threshold gives", {
  local_null_device()
  case <- judged_tree()
  weights <- seq(0.5, 2, length.out = nrow(case$rows))
  result <- assess(case$fit, cbind(case$rows, w = weights), weights = w)
  thresholds <- sort(unique(case$prob), decreasing = TRUE)
  expect_gt(length(thresholds), 3L)
  counted <- vapply(thresholds, function(threshold) {
    says <- case$prob >= threshold
    is <- case$is_positive
    c(weighted.mean(says[is], weights[is]), weighted.mean(!says[!is], weights[!is]),
      weighted.mean(is[says], weights[says]), weighted.mean(says == is, weights))
  }, numeric(4L))

  found <- plot(result, "threshold")
  expect_identical(levels(found$class), case$class)
  expect_equal(unname(as.matrix(found[-1L])), cbind(thresholds, t(counted), deparse.level = 0L))
  roc <- plot(result)
  expect_equal(roc$true_positive_rate, c(0, counted[1L, ]))
  expect_equal(roc$false_positive_rate, c(0, 1 - counted[2L, ]))
  expect_equal(area_under(roc), result$auc)
  curve <- plot(result, "precision_recall")
  expect_equal(sum(diff(c(0, curve$recall)) * curve$precision), result$pr_auc)
})

test_that("a threshold's curves hold each value down to the next threshold", {
  case <- judged_tree()
  chart <- assessment_chart(assess(case$fit, case$rows), "threshold", NULL, NULL)
  line <- chart$panels[[1L]]$marks[[1L]]$data
  line <- line[line$series == 1L, ]
  flat <- which(diff(line$x) != 0)
  between <- (line$x[flat] + line$x[flat + 1L]) / 2
  expect_equal(line$y[flat], vapply(between, function(x) mean(case$prob[case$is_positive] >= x), 0))
})

test_that("the ROC curve of a cross-validation has the area that is printed", {
  local_null_device()
  held_out <- withr::with_seed(1, cross_validate(cart(Species ~ Sepal.Width, iris), folds = 7))
  curves <- plot(held_out, "roc")
  expect_equal(unname(vapply(split(curves, curves$class), area_under, 0)),
               assess(held_out)$by_class$auc)
  expect_identical(levels(plot(held_out, "roc", classes = "virginica")$class), "virginica")

  # Single rows make no pair within a fold, so they are pooled and no area is claimed.
  single <- cross_validate(cart(factor(am) ~ wt, mtcars), folds = Inf)
  text <- drawn(pooled <- plot(single, "roc"))$text
  expect_false(any(grepl("AUC", text)))
  expect_equal(range(pooled$true_positive_rate), 0:1)
})

test_that("calibration and confusion count the rows, also when they are given as counts", {
  local_null_device()
  case <- judged_tree()
  result <- assess(case$fit, case$rows)
  groups <- plot(result, "calibration")
  expect_gte(min(groups$n), 15)
  member <- rep(seq_len(nrow(groups)), groups$n)[rank(case$prob, ties.method = "first")]
  expect_equal(groups$observed, as.vector(tapply(case$is_positive, member, mean)))
  expect_equal(groups$predicted, as.vector(tapply(case$prob, member, mean)))
  expect_equal(plot(result, "confusion")$n,
               c(table(case$rows$CLASS, predict(case$fit, case$rows, type = "class"))))

  short <- cbind(case$rows, k = rep_len(0:3, nrow(case$rows)))
  long <- short[rep(seq_len(nrow(short)), short$k), ]
  for (which in c("roc", "precision_recall", "calibration", "threshold", "confusion")) {
    expect_equal(plot(assess(case$fit, short, counts = k), which),
                 plot(assess(case$fit, long), which))
  }
})

test_that("residuals are those of predict(), for each response", {
  local_null_device()
  fit <- cart(ozone ~ ., ozone[1:60, ])
  rows <- ozone[61:111, ]
  expect_equal(plot(assess(fit, rows))$residual, unname(rows$ozone - predict(fit, rows)))
  groups <- plot(assess(fit, rows), "calibration")
  expect_equal(weighted.mean(groups$observed, groups$n), mean(rows$ozone))

  several <- cart(cbind(mpg, hp) ~ wt, mtcars, method = "mrt")
  found <- plot(assess(several), "observed")
  expect_equal(found$residual[found$response == "hp"],
               unname(mtcars$hp - predict(several, mtcars)[, "hp"]))

  quantiles <- boosted_trees(ozone ~ ., ozone, loss = "quantile", quantiles = c(0.2, 0.9),
                             ntree = 9)
  found <- plot(assess(quantiles, rows), "calibration")
  expect_equal(found$predicted, c(0.2, 0.9))
  expect_equal(found$observed, unname(colMeans(rows$ozone <= predict(quantiles, rows))))
})

test_that("groups of survival times have the survival package's curves", {
  skip_if_not_installed("survival")
  local_null_device()
  table <- survival::veteran
  fit <- cart(survival::Surv(time, status) ~ karno, table[c(TRUE, FALSE), ], maxdepth = 1)
  rows <- table[c(FALSE, TRUE), ]
  risk <- predict(fit, rows, type = "risk")
  peer <- function(is_in, times) {
    curve <- survival::survfit(survival::Surv(time, status) ~ 1, rows[is_in, ])
    summary(curve, times, extend = TRUE)$surv
  }
  result <- assess(fit, rows, times = c(30, 90))
  curves <- plot(result)
  high <- unique(curves[curves$group == "High risk", ])
  expect_equal(high$survival, peer(risk == max(risk), high$time))

  groups <- plot(result, "calibration", time = 80)
  expect_equal(groups$observed, c(peer(risk == max(risk), 90), peer(risk == min(risk), 90)))
  expect_equal(groups$predicted, sort(unique(c(predict(fit, rows, type = "survival", times = 90)))))
  expect_identical(plot(result, "brier"), result$by_time)
  expect_error(plot(result, "calibration", time = 400), "from 30 to 90")
  expect_error(plot(result, "residuals"), "does not suit a model of survival times")
})

test_that("a cross-validation shows each fold beside all of them", {
  local_null_device()
  held_out <- withr::with_seed(1, cross_validate(cart(ozone ~ ., ozone), folds = 4))
  errors <- with(held_out$predictions, abs(observed - predicted))
  found <- plot(held_out, measure = "mae")
  expect_equal(found$value, as.vector(tapply(errors, held_out$predictions$fold, mean)))
  expect_equal(found$overall[1L], mean(errors))
  expect_equal(found$std_error[1L], sd(errors) / sqrt(length(errors)))
  worst <- plot(held_out, measure = function(observed, predicted) max(abs(observed - predicted)))
  expect_equal(max(worst$value), max(errors))
})

test_that("a plot that does not suit says why, and one of training rows warns the reader", {
  local_null_device()
  numbers <- assess(cart(ozone ~ ., ozone))
  classes <- cart(Species ~ ., iris)
  expect_error(plot(numbers, "roc"), "does not suit a model of numbers.*\"residuals\"")
  expect_error(plot(assess(classes), "residuals"), "does not suit a model of classes")
  expect_error(plot(numbers, "pie"), "`which` must be one of")
  expect_error(plot(numbers, classes = "a"), "`classes` has no use")
  expect_error(plot(numbers, colour = "red"), "`colour` is not an argument")
  expect_error(plot(assess(classes), classes = "rose"), "among the observed classes")
  expect_error(plot(assess(classes, iris[1:9, ])), "all of one class")
  expect_error(plot(`attr<-`(numbers, "judged", NULL)), "`assess\\(\\)` again")
  expect_match(drawn(plot(assess(classes)))$text, "flatters", all = FALSE)
  expect_false(any(grepl("flatters", drawn(plot(assess(classes, iris[-1L, ])))$text)))
})
