expect_ctree <- function(formula, table, ...) {
  ours <- inference_tree(formula, table, ...)
  theirs <- partykit::ctree(formula, table, majority = TRUE, ...)
  leaves <- list(predict(ours, type = "node"), predict(theirs, type = "node"))
  expect_identical(match(leaves[[1L]], leaves[[1L]]), match(leaves[[2L]], leaves[[2L]]))
  p_values <- partykit::nodeapply(theirs, partykit::nodeids(theirs), function(node) {
    partykit::info_node(node)$p.value
  })
  expect_equal(sort(tree_nodes(ours)$p_value), sort(unname(unlist(p_values))), tolerance = 1e-6)
}

test_that("the leaves and p-values are partykit's", {
  skip_if_not_installed("partykit")
  expect_ctree(Species ~ ., iris)
  expect_ctree(ozone ~ ., ozone)
  expect_ctree(Ozone ~ ., airquality[!is.na(airquality$Ozone), ])
  expect_ctree(Solar.R ~ ., airquality[!is.na(airquality$Solar.R), ], alpha = 0.5)
  expect_ctree(mag ~ ., quakes)
  expect_ctree(breaks ~ ., warpbreaks, alpha = 0.3, minsplit = 10, minbucket = 3)
  expect_ctree(weight ~ feed, chickwts)
  expect_ctree(ncases ~ ., esoph, maxdepth = 2)
  expect_ctree(agegp ~ ., esoph)
  expect_ctree(education ~ age + parity + induced + spontaneous, infert)
  expect_ctree(Type ~ Mileage + Weight + Country + Price, rpart::car.test.frame, minbucket = 4)
})

test_that("survival times are split by their martingale residuals, and give their leaves' curves", {
  skip_if_not_installed("survival")
  table <- survival_table(400L)
  fit <- inference_tree(survival_formula, table)
  scores <- residuals(survival::coxph(survival::Surv(time, status) ~ 1, table, ties = "breslow"))
  plain <- inference_tree(scores ~ ., cbind(table[1:3], scores))
  expect_gt(nrow(tree_nodes(fit)), 3L)
  expect_equal(tree_nodes(fit)$p_value, tree_nodes(plain)$p_value)

  leaves <- predict(fit, type = "node")
  own <- leaves == leaves[1L]
  expect_equal(c(predict(fit, table[1L, ], "survival", times = 1:3)),
               reference_curve(table[own, ], 1:3))
  expect_equal(predict(fit)[1L], sum(table$status[own]) / sum((table$status - scores)[own]))
  expect_gt(assess(cross_validate(fit, folds = 3))$concordance, 0.65)
  expect_output(print(summary(fit)), "Depth")
  expect_output(print(tree_rules(fit)), "the risk is about")
  expect_error(residuals(fit), "no residuals")
})

test_that("the statistic of two numbers is n - 1 times their squared correlation", {
  correlations <- stats::cor(mtcars$mpg, mtcars[c("qsec", "gear")])
  p <- stats::pchisq(31 * correlations^2, 1, lower.tail = FALSE)
  expect_equal(tree_nodes(inference_tree(mpg ~ qsec + gear, mtcars))$p_value[1L],
               1 - (1 - min(p))^2)
})

test_that("on noise it seldom splits, and prefers no kind of predictor", {
  withr::local_seed(1)
  roots <- do.call(rbind, lapply(1:600, function(run) {
    noise <- data.frame(number = stats::rnorm(100L), pair = sample(gl(2L, 50L)),
                        few = sample(gl(4L, 25L)), many = sample(gl(10L, 10L)),
                        rank = sample(gl(5L, 20L, ordered = TRUE)))
    noise$y <- if (run %% 2L == 0L) stats::rnorm(100L) else sample(gl(2L, 50L))
    tree_nodes(inference_tree(y ~ ., noise, alpha = 1, maxdepth = 1))[1L, c("variable", "p_value")]
  }))
  expect_lt(mean(roots$p_value < 0.05), 0.065)
  expect_length(table(roots$variable), 5L)
  expect_gt(stats::chisq.test(table(roots$variable))$p.value, 0.01)
})

test_that("counts are evidence, and weights are not", {
  root_p <- function(...) tree_nodes(inference_tree(mpg ~ qsec, ...))$p_value[1L]
  table <- cbind(mtcars, n = rep(1:4, 8L))
  expect_equal(root_p(table, counts = n), root_p(table[rep(1:32, table$n), ]))
  expect_equal(root_p(table, weights = n / 7), root_p(table, weights = n * 1000.1))
  share <- stats::cov.wt(table[c("mpg", "qsec")], table$n, cor = TRUE)$cor[2L]^2
  expect_equal(root_p(table, weights = n / 7),
               stats::pchisq((80^2 / sum(table$n^2) - 1) * share, 1, lower.tail = FALSE))
  expect_error(root_p(table, weights = n), "counts = n")
})

test_that("the scale of a predictor changes nothing", {
  usual <- tree_nodes(inference_tree(ozone ~ ., ozone))$p_value
  for (scale in c(1e-300, 1e300)) {
    scaled <- transform(ozone, wind = wind * scale)
    expect_equal(tree_nodes(inference_tree(ozone ~ ., scaled))$p_value, usual)
  }
})

test_that("an ordered response stays ordered when the tree is fitted again", {
  fit <- inference_tree(agegp ~ ., esoph)
  expect_identical(tree_nodes(tune_settings(fit, alpha = 0.05)), tree_nodes(fit))
  unordered <- inference_tree(factor(agegp, ordered = FALSE) ~ ., esoph)
  expect_false(tree_nodes(unordered)$p_value[1L] == tree_nodes(fit)$p_value[1L])
})

test_that("the print and the plot show p-values, and say why a root was not split", {
  fit <- inference_tree(mpg ~ qsec, mtcars)
  expect_output(print(fit), "root  [p = 0.020]", fixed = TRUE)
  expect_true("p = 0.020" %in% drawn(plot(fit))$text)
  expect_equal(growth_steps(fit)$candidates$p_value[1L], tree_nodes(fit)$p_value[1L])
  expect_output(print(update(fit, alpha = 0.01)), "below alpha")
})

test_that("a split of an ordered factor shows its labels", {
  table <- data.frame(size = gl(4L, 10L, labels = 1:4 * 10, ordered = TRUE), y = gl(2L, 20L))
  expect_identical(tree_nodes(inference_tree(y ~ size, table))$condition[-1L],
                   c("size in {10, 20}", "size in {30, 40}"))
})
