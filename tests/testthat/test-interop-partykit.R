skip_if_not_installed("partykit")

test_that("a party routes and predicts as the tree does, also on the cuts", {
  for (seed in 1:2) {
    for (fit in awkward_trees(seed)) {
      is_class <- !is.null(fit$schema$classes)
      table <- awkward_table(seed, if (is_class) "classes" else "number")
      party <- partykit::as.party(fit, data = table)
      rows <- awkward_rows(fit, seed)
      nodes <- tree_nodes(fit)
      ends <- match(predict_quietly(fit, rows, type = "node"), nodes$node)
      # The others stop at an inner node, or are spread.
      rows <- rows[nodes$is_leaf[ends], ]
      expect_gt(nrow(rows), 100L)
      expect_equal(predict_quietly(party, rows, type = "node"),
                   ends[nodes$is_leaf[ends]])
      expect_equal(predict_quietly(party, rows),
                   predict_quietly(fit, rows, type = if (is_class) "class"))
      if (is_class) {
        expect_equal(predict_quietly(party, rows, type = "prob"),
                     predict_quietly(fit, rows, type = "prob"))
      }
    }
  }
})

test_that("partykit's own predictions from the rows agree", {
  w <- rep(1:3, 37L)
  fit <- cart(log(ozone) ~ sqrt(wind) + temperature, ozone, w)
  party <- partykit::as.party(fit)
  expect_equal(predict(party, ozone, FUN = stats::weighted.mean),
               predict(fit, ozone))
  fit <- c45(play ~ ., weather)
  plain <- `class<-`(partykit::as.party(fit), c("constparty", "party"))
  expect_equal(unname(predict(plain)), predict(fit))
})

test_that("priors and losses still count, in predictions and in print", {
  flowers <- droplevels(iris[51:150, ])
  fit <- cart(Species ~ Sepal.Length, flowers, cp = 1,
              parms = list(prior = c(0.2, 0.8)))
  party <- partykit::as.party(fit)
  expect_equal(c(predict(party, flowers[1L, ], type = "prob")), c(0.2, 0.8))
  expect_match(printed(party), "virginica")
})

test_that("a row that no split places takes the heaviest branch", {
  table <- data.frame(x = 1:30, y = rep(c("a", "b"), c(10L, 20L)))
  party <- partykit::as.party(c45(y ~ x, table))
  expect_true(all(predict(party, data.frame(x = rep(NA, 50L))) == "b"))
  expect_match(printed(party), "x <= 10")
})

test_that("missing values may have a branch of their own", {
  table <- data.frame(g = rep(c("a", "b", NA), 40L), y = rep(c(0, 5, 20), 40L))
  party <- partykit::as.party(chaid(y ~ g, table))
  expect_equal(predict(party, table), table$y)
  expect_true(all(c("a", "b") %in% drawn(plot(party))$text))
})

test_that("a party can be drawn, pruned and cut into subtrees", {
  fit <- c45(play ~ ., weather)
  party <- partykit::as.party(fit)
  expect_true(all(levels(weather$outlook) %in% drawn(plot(party))$text))
  fit <- cart(ozone ~ ., ozone)
  party <- partykit::as.party(fit)
  pruned <- partykit::nodeprune(party, partykit::nodeids(party)[2L])
  is_left <- predict(pruned, ozone, type = "node") == 2L
  expect_equal(unique(predict(pruned, ozone[is_left, ])),
               mean(ozone$ozone[is_left]))
  expect_equal(predict(party[2L], ozone[is_left, ]),
               unname(predict(fit, ozone[is_left, ])))
})

test_that("trees deeper than rpart's, rates and survival convert", {
  table <- data.frame(x = 1:60, y = factor(1:60 %% 2L))
  fit <- cart(y ~ x, table, minsplit = 2, cp = 0, maxdepth = 100, xval = 0)
  expect_gt(max(tree_nodes(fit)$depth), 30L)
  expect_identical(predict(partykit::as.party(fit), table), table$y)
  lung <- package_table("lung", "survival")
  rates <- cart(cbind(time, status) ~ age + sex, lung)
  expect_equal(predict(partykit::as.party(rates, lung), lung), unname(predict(rates, lung)))

  formula <- survival::Surv(time, status) ~ age + sex
  ours <- partykit::as.party(cart(formula, lung), lung)
  theirs <- partykit::as.party(rpart::rpart(formula, lung, model = TRUE))
  expect_equal(predict(ours, lung), predict(theirs, lung), ignore_attr = TRUE)
  expect_equal(predict(ours, lung[1L, ], type = "prob")[[1L]]$surv,
               predict(theirs, lung[1L, ], type = "prob")[[1L]]$surv)
  leaves <- function(party) sub(".*: ", "", grep("[(]n = ", capture.output(party), value = TRUE))
  expect_setequal(leaves(ours), leaves(theirs))
})

test_that("models in the leaves and lost data are errors", {
  expect_error(partykit::as.party(m5(mpg ~ ., mtcars)), "models in its leaves")
  fit <- local({
    own_rows <- iris
    cart(Species ~ ., own_rows)
  })
  expect_error(partykit::as.party(fit), "`data` is needed")
})
