n_leaves <- function(fit) sum(tree_nodes(fit)$is_leaf)

test_that("maxleaves and minshare limit the tree", {
  table <- mixed_table(1, 500L)
  full <- cart(y ~ ., table, cp = 0, xval = 0)
  sizes <- full$cptable[, "nsplit"] + 1
  for (most in c(1L, 4L, 9L)) {
    fit <- cart(y ~ ., table, cp = 0, xval = 0, maxleaves = most)
    expect_equal(n_leaves(fit), max(sizes[sizes <= most]))
  }
  expect_identical(
    cart(y ~ ., table, cp = 0, xval = 0, minshare = 0.07)$frame,
    cart(y ~ ., table, cp = 0, xval = 0, minbucket = 35, minsplit = 20)$frame
  )
})

test_that("a tree may be deeper than 30", {
  table <- data.frame(x = 1:3000, y = factor(1:3000 %% 2L))
  fit <- cart(y ~ x, table, minsplit = 2, cp = -1, xval = 0, maxdepth = Inf)
  expect_identical(max(tree_nodes(fit)$depth), 2999L)
  expect_false(inherits(fit, "rpart"))
  expect_identical(unname(predict(fit, table, "class")), table$y)
  expect_output(print(fit), "5999)", fixed = TRUE)
  expect_s3_class(prune(fit, cp = 1), "rpart")
})

test_that("the pruning rules follow the cp table", {
  fit <- withr::with_seed(1, cart(y ~ ., mixed_table(2, 400L), cp = 0))
  steps <- as.data.frame(fit$cptable)
  least <- which.min(steps$xerror)
  within <- which(steps$xerror <= steps$xerror[least] + steps$xstd[least])[1L]
  expect_lt(within, least)
  expect_equal(n_leaves(prune(fit, rule = "min")), steps$nsplit[least] + 1)
  expect_equal(n_leaves(prune(fit, rule = "1se")), steps$nsplit[within] + 1)
  expect_error(prune(fit), "`cp` or `rule`")
  expect_error(prune(update(fit, xval = 0), rule = "min"), "xval = 0")
})

test_that("prune() serves both packages, whichever is attached last", {
  skip_if_not_installed("rpart")
  for (order in list(c("coppice", "rpart"), c("rpart", "coppice"))) {
    sizes <- in_new_process(function(order) {
      for (name in order) library(name, character.only = TRUE)
      grDevices::pdf(NULL)
      fits <- list(cart(mpg ~ ., mtcars), rpart(mpg ~ ., mtcars))
      utils::capture.output(lapply(fits, printcp), lapply(fits, plotcp))
      c(vapply(fits, function(fit) nrow(prune(fit, cp = 0.2)$frame), 0L),
        nrow(prune(fits[[1L]], rule = "min")$frame) > 0L)
    }, order)
    expect_identical(sizes, c(3L, 3L, 1L))
  }
})

test_that("a root-only tree says why it did not grow", {
  why <- function(...) gsub("\\s+", " ", printed(cart(..., xval = 0)))
  expect_match(why(mpg ~ ., mtcars[1:10, ]), "10 rows, fewer than minsplit")
  expect_match(why(Species ~ ., iris[1:50, ]), "without loss")
  expect_match(why(mpg ~ ., mtcars, maxdepth = 0), "maxdepth is 0")
  expect_match(why(mpg ~ ., mtcars, cp = 0.9), "more than cp = 0.9")
  expect_match(why(mpg ~ ., mtcars, maxleaves = 1), "maxleaves = 1")
  expect_match(why(mpg ~ I(0 * wt), mtcars), "no predictor has a split")
})

test_that("tree_nodes() and predict(type = \"node\") agree", {
  table <- mixed_table(3, 300L)
  fit <- cart(y ~ ., table, xval = 0)
  nodes <- tree_nodes(fit)
  expect_named(nodes, c("node", "parent", "depth", "is_leaf", "variable",
                        "condition", "n", "prediction"))
  expect_identical(nodes$parent[-1L], nodes$node[-1L] %/% 2L)
  leaves <- nodes[nodes$is_leaf, ]
  leaf <- factor(predict(fit, table, type = "node"), leaves$node)
  expect_identical(tabulate(leaf), leaves$n)
  expect_equal(as.vector(tapply(table$y, leaf, mean)), leaves$prediction)
})

test_that("a cut on dates prints as a date", {
  table <- data.frame(day = as.Date("2020-03-01") + 2 * 0:39, y = gl(2L, 20L))
  expect_match(tree_nodes(cart(y ~ day, table))$condition[2L], "2020-04-09")
})

test_that("summary() gives rpart's figures", {
  skip_if_not_installed("rpart")
  figures <- function(fit) {
    lines <- utils::capture.output(summary(fit))
    lines <- lines[grep("^Node number", lines)[1L]:length(lines)]
    as.double(unlist(regmatches(lines, gregexpr("[0-9][0-9.e-]*", lines))))
  }
  fits <- fit_both(Kyphosis ~ ., rpart::kyphosis)
  expect_equal(figures(fits$ours), figures(fits$theirs), tolerance = 1e-6)
  fits <- fit_both(Ozone ~ ., airquality)
  expect_equal(figures(fits$ours), figures(fits$theirs), tolerance = 1e-6)
})

test_that("cutting follow-up into spans from start to stop changes no rate", {
  whole <- package_table("veteran", "survival")[c("time", "status", "karno")]
  whole$start <- 0
  spans <- rbind(transform(whole, time = time / 3, status = 0),
                 transform(whole, start = time / 3))
  grow <- function(formula, rows) {
    predict(cart(formula, rows, maxdepth = 1, minbucket = 1, xval = 0), whole)
  }
  expect_equal(grow(survival::Surv(start, time, status) ~ karno, spans),
               grow(survival::Surv(time, status) ~ karno, whole))
})

test_that("a tree that rpart has snipped predicts as snipped", {
  skip_if_not_installed("rpart")
  fits <- lapply(fit_both(Ozone ~ ., airquality)[c("ours", "theirs")],
                 rpart::snip.rpart, toss = 2L)
  expect_equal(predict(fits$ours, airquality), predict(fits$theirs, airquality))
  expect_identical(tree_nodes(fits$ours)$node, as.integer(node_numbers(fits$theirs)))
})

test_that("rpart.plot labels a tree as it labels rpart's", {
  skip_if_not_installed("rpart.plot")
  local_null_device()
  for (formula in c(Price ~ ., Reliability ~ .)) {
    fits <- fit_both(formula, rpart::cu.summary, model = TRUE)
    drawn <- lapply(fits[c("ours", "theirs")], rpart.plot::rpart.plot)
    expect_identical(drawn$ours$labs, drawn$theirs$labs)
    expect_identical(drawn$ours$split.labs, drawn$theirs$split.labs)
  }
})

test_that("bad settings name themselves", {
  bad <- list(minsplit = -1, minbucket = NA, cp = "a", maxcompete = 1.5,
              usesurrogate = 3, xval = 1, xval = 1:3, maxleaves = 0,
              minshare = 2, cost = 1:2, method = "tree", mindepth = 3)
  for (i in seq_along(bad)) {
    expect_error(do.call(cart, c(list(mpg ~ ., mtcars), bad[i])), names(bad)[i],
                 class = "coppice_error_argument")
  }
  parms <- list(prior = c(0.5, 0.5), loss = diag(3), split = "best", priors = 1)
  for (i in seq_along(parms)) {
    expect_error(cart(Species ~ ., iris, parms = parms[i]), names(parms)[i])
  }
})

test_that("a node of over a million rows is divided as a small one is", {
  table <- withr::with_seed(1, data.frame(a = sample(4L, 1.1e6, TRUE), b = sample(2L, 1.1e6, TRUE)))
  table$y <- 10 * (table$a > 2L) + table$b
  fit <- cart(y ~ ., table, cp = 0, xval = 0)
  expect_identical(fit$frame$n[fit$frame$var == "<leaf>"], as.vector(table(table$y)))
  expect_identical(max(abs(residuals(fit))), 0)
})

test_that("two calls for the same tree give the same components of rpart, in its order", {
  fits <- list(cart(mpg ~ . - hp, mtcars, xval = 0), cart(mpg ~ ., mtcars[-4L], xval = 0))
  parts <- setdiff(names(fits[[1L]]), c("call", "terms", "origin", "schema"))
  expect_identical(fits[[1L]][parts], fits[[2L]][parts])
  expect_identical(names(fits[[1L]])[3L], "call")
  expect_named(fits[[1L]][c("frame", "schema")], c("frame", "schema"))
})
