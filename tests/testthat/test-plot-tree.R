noisy_tree <- function(seed, leaves) {
  withr::local_seed(seed)
  table <- data.frame(
    a = runif(600), a_rather_long_name = rnorm(600),
    g = sample(paste("level", 1:40), 600, TRUE), flag = runif(600) > 0.5
  )
  table$y <- if (seed %% 2 == 0) rexp(600) else sample(letters[1:3], 600, TRUE)
  cart(y ~ ., table, cp = 0, minsplit = 4, xval = 0, maxleaves = leaves)
}

test_that("a plot names the questions, answers, classes and counts", {
  picture <- drawn(plot(cart(Species ~ ., iris), main = "Irises"))
  expect_setequal(picture$text, c(
    "Irises", "Petal.Length", "< 2.45", ">= 2.45", "Petal.Width", "< 1.75",
    ">= 1.75", levels(iris$Species), "50 / 0 / 0", "0 / 49 / 5", "0 / 1 / 45", 1:3, 6:7
  ))
})

test_that("nothing overlaps or is clipped, and type stays readable", {
  for (seed in 1:6) {
    fit <- noisy_tree(seed, 10 * seed)
    expect_gte(expect_tidy_layout(fit)$points, 6)
    expect_tidy_layout(fit, look = tree_look(uniform = FALSE, all = TRUE),
                       style = diagram_style(compress = seed > 3))
  }
  expect_tidy_layout(fit, c(3, 2))
  everything <- expect_tidy_layout(fit, style = diagram_style(maxdepth = Inf))
  expect_equal(nrow(everything$nodes), nrow(fit$frame))
})

test_that("a tree that is cut says what is hidden", {
  text <- drawn(plot(cart(Species ~ ., iris), maxdepth = 1))$text
  note <- "Cut at depth 1 of 2: dashed boxes hide 2 of 3 leaves."
  expect_true(all(c("2 leaves", "0 / 50 / 50", note) %in% text))
  expect_match(drawn(plot(noisy_tree(2, 60)))$text, "^Cut at depth",
               all = FALSE)
})

test_that("a tree that is only a root says so", {
  expect_setequal(drawn(plot(cart(ozone ~ ., ozone, cp = 0.9)))$text, c(
    "42.1", "n = 111", "Histogram of ozone from 1 to 168.",
    "The tree has no splits.", "1"
  ))
})

test_that("a long key leaves no entry alone on its line", {
  expect_identical(flow(rep(1, 7L), 6, 0), rep(1:2, c(6L, 1L)))
  expect_identical(even_flow(rep(1, 7L), 6, 0), rep(1:2, c(4L, 3L)))
})

test_that("a tree that is cut goes deeper where there is room", {
  fit <- cart(medv ~ ., package_table("Boston", "MASS"), cp = 0, minsplit = 8)
  boxes <- expect_tidy_layout(fit)$nodes
  is_folded <- boxes$border_lty == 2
  expect_gt(max(boxes$depth), min(boxes$depth[is_folded]))
  hidden <- as.integer(sub(".*\n(.*) leaves", "\\1", boxes$detail[is_folded]))
  expect_equal(sum(hidden) + sum(!boxes$is_round & !is_folded),
               sum(tree_nodes(fit)$is_leaf))
})

test_that("a range has a line for each end", {
  table <- data.frame(x = rep(1:3, 30), y = rep(c("a", "b", "c"), 30))
  boxes <- expect_tidy_layout(chaid(y ~ x, table))$nodes
  expect_identical(boxes$branch, c("", "<= 1", "> 1\n<= 2", "> 2"))
})

test_that("Czech and Ukrainian labels are kept whole", {
  skip_if_not(capabilities("cairo") && l10n_info()[["UTF-8"]])
  labels <- c("p\u0159\u00edli\u0161", "\u0448\u0442\u0438\u043b\u044c")
  table <- data.frame(g = rep(labels, 20), y = rep(rev(labels), 20))
  withr::local_cairo_pdf(withr::local_tempfile())
  fit <- cart(y ~ g, table)
  expect_silent(plot(fit))
  scene <- fit_diagram(tree_diagram(fit, tree_look()), diagram_style(), c(7, 5))
  expect_setequal(scene$nodes$branch[-1L], labels)
})

test_that("long lists of levels are wrapped, and the rest counted", {
  expect_identical(wrap_items(list(c("one", "two", "three")), 10L, 4L),
                   "one, two,\nthree")
  expect_identical(wrap_items(list(as.character(101:200)), 9L, most_lines = 3L),
                   "101, 102,\n103, 104,\n+96 more")
})

test_that("leaves that differ only in late digits are told apart", {
  table <- data.frame(x = 1:40, y = 1e9 + rep(1:2, each = 20))
  expect_true("1000000002.00" %in% drawn(plot(cart(y ~ x, table)))$text)
})

test_that("labels stay text", {
  labels <- c("a[1]^2", "%s (\\)", "it's")
  table <- data.frame(g = rep(labels, 20), y = rep(rev(labels), 20))
  expect_true(all(labels %in% drawn(plot(cart(y ~ g, table)))$text))
})

test_that("text() adds nothing to a picture that already has it all", {
  fit <- cart(Ozone ~ ., airquality)
  alone <- drawn(plot(fit, uniform = TRUE, margin = 0.1))
  expect_identical(drawn({
    plot(fit, uniform = TRUE, margin = 0.1)
    text(fit, use.n = TRUE, pretty = 0, xpd = NA, fancy = TRUE)
  }), alone)
})

test_that("text() honours its arguments on the same page", {
  fit <- cart(weight ~ feed, chickwts)
  before <- drawn(plot(fit))
  after <- drawn({
    par(mfrow = c(1, 2))
    plot(fit)
    plot(fit)
    text(fit, all = TRUE, digits = 5, cex = 0.6, minlength = 1)
    expect_identical(par("mfg"), c(1L, 2L, 1L, 2L))
  })
  expect_identical(after$pages, 1L)
  is_root <- after$text == "261.31"
  expect_false("261.31" %in% before$text)
  expect_identical(after$size[is_root], 7)
  expect_gt(after$x[is_root], 3.5 * 72)
  expect_true("a, f" %in% after$text)
})

test_that("uniform = FALSE gives the best split the longest branches", {
  local_null_device()
  fit <- cart(Ozone ~ ., airquality, maxdepth = 2)
  first_step <- function(at) at$y[1L] - at$y[2L]
  expect_gt(first_step(plot(fit, uniform = FALSE)), first_step(plot(fit)))
})

test_that("plots leave par() alone and check their arguments", {
  local_null_device()
  fit <- cart(Species ~ ., iris)
  kept <- c("mar", "xpd", "cex", "mfrow")
  before <- par(kept)
  plot(fit, cex.main = 2)
  expect_identical(par(kept), before)
  expect_error(plot(fit, max_depth = 2), "`max_depth`")
  expect_error(plot(fit, branch = 2), "`branch`")
  expect_error(text(fit, use.n = "yes"), "`use.n`")
})

test_that("rpart's post() writes one page", {
  skip_if_not_installed("rpart")
  file <- withr::local_tempfile(fileext = ".ps")
  rpart::post(cart(Species ~ ., iris), filename = file)
  expect_length(grep("^%%Page:", readLines(file)), 1L)
})

test_that("plotcp() labels its axes as rpart's does, for both packages", {
  skip_if_not_installed("rpart")
  theirs <- withr::with_seed(1, rpart::rpart(Ozone ~ ., airquality))
  ours <- withr::with_seed(1, cart(Ozone ~ ., airquality))
  picture <- drawn(plotcp(ours, upper = "splits"))
  expect_identical(drawn(plotcp(theirs, upper = "splits")), picture)
  cp_labels <- function(x) x$text[x$y == x$y[x$text == "Inf"]]
  expect_identical(cp_labels(picture), cp_labels(drawn(rpart::plotcp(theirs))))
  expect_true("Mine" %in% drawn(plotcp(ours, main = "Mine", ylim = 0:1))$text)
  expect_error(plotcp(cart(Ozone ~ ., airquality, xval = 0)), "xval = 0")
})

test_that("trees of every kind are laid out tidily", {
  for (fit in awkward_trees(1)) expect_gte(expect_tidy_layout(fit)$points, 6)
})

test_that("the mushroom tree is drawn whole, with like leaves merged", {
  fit <- c45(class ~ . - stalk_root, reference_table("mushroom-8416.csv"))
  scene <- expect_tidy_layout(fit, c(5, 4.3))
  expect_gte(scene$points, 6)
  expect_equal(max(scene$nodes$depth), 5)
  expect_true(all(c("800 / 0", "0 / 3808") %in% scene$nodes$detail))
})

test_that("a root with too many branches says how many are shown", {
  table <- data.frame(g = factor(1:600), y = factor(600:1))
  fit <- id3(y ~ g, table)
  expect_gte(expect_tidy_layout(fit)$points, 6)
  expect_match(drawn(plot(fit))$text, "of 600 branches", all = FALSE)
})

test_that("each box has the number that print() gives, and smaller values go left", {
  fit <- cart(Ozone ~ ., airquality)
  nodes <- tree_nodes(fit)
  picture <- drawn({
    at <- plot(fit)
    across <- 72 * graphics::grconvertX(at$x, "user", "inches")
  })
  tags <- match(as.character(nodes$node), picture$text)
  expect_lt(max(abs(picture$x[tags] - across)), 6)

  is_below <- grepl("<", nodes$condition)
  # rpart's order puts some of the lower sides second.
  expect_true(any(is_below & nodes$node %% 2L == 1L))
  expect_identical((at$x < at$x[match(nodes$parent, nodes$node)])[-1L], is_below[-1L])
})

test_that("`show` chooses the parts of a node, and `col` its colours", {
  fit <- cart(Species ~ ., iris)
  text <- drawn(plot(fit, show = "percent"))$text
  expect_true(all(c("33%", "36%", "31%") %in% text))
  expect_false(any(c("1", "50 / 0 / 0") %in% text))
  expect_identical(sum(text == "setosa"), 1L)
  expect_identical(drawn(plot(fit, use.n = FALSE)),
                   drawn(plot(fit, show = c("chart", "prediction", "number"))))

  colours <- c(virginica = "red", setosa = "blue", versicolor = "black")
  expect_identical(tree_diagram(fit, tree_look(col = colours))$key, colours[levels(iris$Species)])
  expect_error(plot(fit, col = colours[1:2]), "none for \"versicolor\"")
  expect_error(plot(fit, col = "reed"), "`col` must be colours")
  expect_error(plot(fit, show = "bars"), "`show` must be one of")
})

# The arguments of each shape that a diagram's chart draws for one node, in a box of one inch.
chart_shapes <- function(diagram, node) {
  shapes <- list()
  keep <- function(...) shapes[[length(shapes) + 1L]] <<- list(...)
  diagram$chart$draw(list(rect = keep, lines = keep), node, 0, 0, 1, 1)
  shapes
}

test_that("an inner node has a bar of its classes, and an empty leaf has none", {
  table <- data.frame(a = rep(c("p", "q"), c(6L, 4L)), b = strsplit("uuvvvvwwuv", "")[[1L]],
                      y = rep(c("A", "B", "C"), c(2L, 4L, 4L)))
  fit <- id3(y ~ ., table)
  diagram <- tree_diagram(fit, tree_look())
  is_empty <- tree_nodes(fit)$n == 0L
  expect_identical(sum(is_empty), 1L)
  expect_identical(diagram$nodes$has_chart, !is_empty)
  expect_identical(diagram$nodes$detail[is_empty], "no rows")
  expect_equal(unname(chart_shapes(diagram, 1L)[[1L]][[3L]]), c(0.2, 0.6, 1))
})

test_that("a leaf of survival times draws its Kaplan-Meier curve", {
  skip_if_not_installed("survival")
  table <- survival::veteran
  for (grow in list(cart, inference_tree)) {
    fit <- grow(survival::Surv(time, status) ~ karno, table, maxdepth = 1)
    own <- table[predict(fit, table, type = "node") == 2L, ]
    peer <- summary(survival::survfit(survival::Surv(time, status) ~ 1, own), 0:100 * 9.99,
                    extend = TRUE)
    heights <- chart_shapes(tree_diagram(fit, tree_look()), 2L)[[2L]][[2L]]
    expect_equal(heights[c(TRUE, FALSE)], peer$surv)
  }
})

test_that("a leaf with several responses gives the mean of each", {
  fit <- cart(cbind(mpg, hp) ~ cyl, mtcars, method = "mrt", maxdepth = 1)
  eights <- colMeans(mtcars[mtcars$cyl == 8, c("mpg", "hp")])
  expect_true(all(paste(names(eights), "=", signif(eights, 3L)) %in% drawn(plot(fit))$text))
  expect_tidy_layout(fit, c(4.9, 3.3))
})

test_that("equations break only between terms, and give way before nodes do", {
  table <- stats::setNames(ozone[c("ozone", "wind", "temperature")],
                           c("y", "speed of the wind at noon", "heat of the day in the shade"))
  text <- drawn(plot(m5(y ~ ., table), maxdepth = Inf), 20, 10)$text
  terms <- grep("*", text, fixed = TRUE, value = TRUE)
  expect_gt(length(terms), 1L)
  expect_match(terms, "^[-+] [0-9.]+ [*] (speed of the wind at noon|heat of the day in the shade)$")
  small <- drawn(plot(m5(ozone ~ ., ozone)), 4, 4)$text
  expect_true("print() gives the equations." %in% small)
  expect_false(any(startsWith(small, "Cut")))
})

test_that("the lower levels of an ordered factor go left too", {
  local_null_device()
  table <- data.frame(grade = ordered(rep(1:4, each = 10L)), y = rep(c(9, 1), each = 20L))
  fit <- cart(y ~ grade, table)
  expect_identical(tree_nodes(fit)$prediction[-1L], c(1, 9))
  at <- plot(fit)
  expect_gt(at$x[2L], at$x[3L])
})
