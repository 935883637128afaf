# Simulated: noise in a predictor of each kind, some with ties or holes.
prim_table <- function(n, seed = 1) {
  withr::local_seed(seed)
  holed <- function(x) replace(x, sample(n, n %/% 10L), NA)
  data.frame(
    a = stats::runif(n), b = stats::runif(n), tied = sample(12L, n, TRUE),
    holes = holed(stats::runif(n)), o = ordered(sample(5L, n, TRUE)),
    g = holed(factor(sample(letters[1:8], n, TRUE, (1:8)^2))),
    y = stats::rnorm(n)
  )
}

# Every slice that may be peeled from a predictor, as logical vectors.
reference_slices <- function(x, y, w, share) {
  target <- share * sum(w)
  seen <- !is.na(x)
  if (is.factor(x) && !is.ordered(x)) {
    weight <- tapply(w, droplevels(x), sum)
    weight <- weight[order(tapply(w * y, droplevels(x), sum) / weight)]
    n_taken <- max(1L, sum(cumsum(weight) <= target + 1e-9))
    slices <- list(x %in% names(weight)[seq_len(n_taken)])
  } else {
    slices <- lapply(c(1, -1), function(sign) {
      z <- sign * as.double(x)
      below <- vapply(z[seen], function(v) sum(w[seen & z <= v]), 0)
      seen & z <= min(Inf, z[seen][below >= target - 1e-9])
    })
  }
  c(Filter(function(slice) any(seen & !slice), slices), list(!seen, seen))
}

reference_peeling <- function(table, w, share, least_rows) {
  path <- NULL
  variable <- NA_character_
  repeat {
    mean <- stats::weighted.mean(table$y, w)
    path <- rbind(path, data.frame(variable, n = nrow(table), mean))
    best <- -Inf
    for (name in setdiff(names(table), "y")) {
      for (slice in reference_slices(table[[name]], table$y, w, share)) {
        if (!any(slice) || sum(!slice) < least_rows) next
        gain <- (stats::weighted.mean(table$y[!slice], w[!slice]) - mean) /
          sum(w[slice])
        if (gain > best + 1e-12) {
          best <- gain
          variable <- name
          kept <- !slice
        }
      }
    }
    if (best == -Inf) {
      return(path)
    }
    table <- table[kept, ]
    w <- w[kept]
  }
}

peel_only <- function(table, w = NULL, ...) {
  prim_boxes(y ~ ., table, w, ..., maxboxes = 1, paste = 0, simplify = FALSE)
}

# The rows that a printed rule selects.
follow_rule <- function(rule, table) {
  rule <- gsub("(\\S+) is not missing", "!is.na(\\1)", rule)
  rule <- gsub("(\\w+) is missing", "is.na(\\1)", rule)
  rule <- gsub("([-.0-9e]+) <= (\\w+) <", "\\2 >= \\1 & \\2 <", rule)
  rule <- gsub(" = (\\w+)", " in {\\1}", rule)
  rule <- gsub(" in \\{([^}]*)\\}", " %in% strsplit('\\1', ', ')[[1]]", rule)
  rule <- gsub(" or ", " | ", gsub(" and ", " & ", rule))
  eval(str2lang(rule), table) %in% TRUE
}

test_that("peeling agrees with brute force", {
  for (seed in 1:12) {
    table <- prim_table(120L, seed)
    table$y <- table$y + (seed %% 3L == 0L) * 2 * is.na(table$holes)
    if (seed %% 4L == 0L) table$y <- as.double(table$y > 0)
    w <- withr::with_seed(seed, stats::rexp(120L))^(seed %% 2L)
    share <- if (seed > 6L) 0.05 else 0.15
    fit <- peel_only(table, w, peel = share, minbucket = 8, xval = 0)
    expect_equal(fit$trajectory[c("variable", "n", "mean")],
                 reference_peeling(table, w, share, 8L))
  }
})

test_that("a planted box is recovered, without other bounds", {
  for (seed in 1:3) {
    table <- prim_table(4000L, seed)
    inside <- table$a > 0.3 & table$a < 0.7 & table$o >= 3 &
      table$g %in% c("e", "g", "h")
    table$y <- table$y + 3 * inside
    fit <- withr::with_seed(1, prim_boxes(y ~ ., table))
    found <- predict(fit, type = "box") == 1L
    expect_gt(sum(found & inside) / sum(found | inside), 0.9)
    expect_setequal(fit$schema$names[fit$faces[[1L]]$variable], c("a", "o", "g"))
  }
})

test_that("covering finds two planted boxes exactly, high or low", {
  table <- expand.grid(a = 1:30, b = 1:30, noise = 1:2)
  truth <- (table$a > 20 & table$b > 18) + 2L * (table$a <= 8 & table$b <= 12)
  table$y <- c(0, 5, 2)[truth + 1L]
  fit <- withr::with_seed(1, prim_boxes(y ~ ., table))
  expect_identical(predict(fit, table, type = "box"), truth)
  expect_equal(predict(fit, table), table$y)
  low <- withr::with_seed(1, prim_boxes(-y ~ ., table, direction = "low"))
  expect_identical(low$faces, fit$faces)
  expect_equal(low$trajectory$cv_mean, -fit$trajectory$cv_mean)
})

test_that("noise seldom gives a box", {
  n_boxes <- vapply(1:40, function(seed) {
    length(withr::with_seed(seed, prim_boxes(y ~ ., prim_table(300L, seed)))$faces)
  }, 0L)
  expect_lt(mean(n_boxes > 0L), 0.25)
})

test_that("being missing can define a box", {
  table <- transform(prim_table(1000L), y = y + 4 * is.na(holes))
  fit <- withr::with_seed(1, prim_boxes(y ~ ., table))
  expect_identical(summary(fit)$rule[1L], "holes is missing")
})

test_that("printed rules select the boxes' rows, and means are theirs", {
  for (seed in 1:8) {
    table <- prim_table(500L, seed)
    w <- rep(1:2, 250L)
    fit <- prim_boxes(y ~ ., table, w, support = rep(0.15, 3L), maxboxes = 3,
                      xval = 0, simplify = FALSE)
    box <- integer(500L)
    for (b in 3:1) box[follow_rule(summary(fit, digits = 1)$rule[b], table)] <- b
    expect_identical(predict(fit, table, type = "box"), box)
    expect_equal(fitted(fit), ave(w * table$y, box) / ave(w + 0, box))
    expect_equal(fit$boxes$support, c(rowsum(w, box))[c(2:4, 1L)] / sum(w))
  }
})

test_that("cross-validated means come from held-out rows", {
  table <- prim_table(200L)[c("a", "b", "y")]
  folds <- rep(1:2, 100L)
  path <- peel_only(table, xval = folds, minbucket = 20, peel = 0.2)$trajectory
  # The cuts of a finished box are centred among its own training rows, so a
  # held-out row beside one may change sides.
  for (step in 2:6) {
    held_out <- unlist(lapply(1:2, function(k) {
      part <- peel_only(table[folds != k, ], xval = 0, minbucket = 10,
                        peel = 0.2, support = path$support[step])
      table$y[folds == k & predict(part, table, type = "box") == 1L]
    }))
    expect_lt(abs(path$cv_mean[step] - mean(held_out)), 0.2 * path$se[step])
  }
  table$y <- table$y + 2 * table$a
  path <- peel_only(table, xval = folds, se = 1)$trajectory
  expect_identical(which(path$chosen),
                   which(path$cv_mean >= max(path$cv_mean - path$se))[1L])
})

test_that("a user's point is taken, and pasting only improves on it", {
  for (seed in 1:5) {
    table <- prim_table(400L, seed)
    plain <- peel_only(table, support = 0.2, peel = 0.2, xval = 0)
    path <- plain$trajectory
    nearest <- which.min(abs(path$support - 0.2))
    expect_equal(plain$boxes[1L, c("n", "mean")], path[nearest, c("n", "mean")],
                 ignore_attr = TRUE)
    pasted <- prim_boxes(y ~ ., table, support = 0.2, peel = 0.2, xval = 0,
                         simplify = FALSE)
    expect_true(all(pasted$where[plain$where == 1L] == 1L))
    expect_gte(pasted$boxes$mean[1L], plain$boxes$mean[1L])
  }
  table <- data.frame(x = 1:100, y = as.double(1:100 > 60))
  expect_identical(prim_boxes(y ~ x, table, peel = 0.5, support = 0.25)$boxes$n,
                   c(40L, 60L))
})

test_that("whole weights act as repeated rows, and zero as no row", {
  table <- prim_table(150L)
  w <- rep(0:2, 50L)
  means <- function(fit) fit$trajectory$mean[1:15]
  expect_equal(means(peel_only(table, w, xval = 0)),
               means(peel_only(table[rep(1:150, w), ], xval = 0)))
})

test_that("two classes are a response of 0 and 1", {
  table <- transform(prim_table(500L), y = as.double(y + 3 * (a > 0.7) > 1.5))
  numbers <- withr::with_seed(1, prim_boxes(y ~ ., table))
  table$y <- factor(table$y, c(0, 1, 2), c("no", "yes", "unused"))
  classes <- withr::with_seed(1, prim_boxes(y ~ ., table))
  expect_equal(predict(classes, table, type = "prob"),
               cbind(no = 1 - fitted(numbers), yes = fitted(numbers), unused = 0))
  expect_match(printed(classes), "share of y = yes")
  expect_error(prim_boxes(Species ~ ., iris), "has 3 classes")
})

test_that("a new missing value is outside a box that had none", {
  table <- data.frame(x = 1:100, y = as.double(1:100 > 60))
  fit <- withr::with_seed(1, prim_boxes(y ~ x, table))
  expect_identical(predict(fit, data.frame(x = c(NA, 60.5, 60.4)), type = "box"),
                   c(0L, 1L, 0L))
})

test_that("bad arguments are named", {
  bad <- list(direction = "up", maxboxes = 0, minbucket = -1, peel = 0,
              paste = NA, xval = 1, se = -1, support = 2, simplify = NA)
  for (name in names(bad)) {
    expect_error(do.call(prim_boxes, c(list(mpg ~ ., mtcars), bad[name])),
                 paste0("`", name, "`"))
  }
  fit <- prim_boxes(mpg ~ ., mtcars, maxboxes = 1e10, minbucket = 1e10, xval = 1e10)
  expect_match(printed(fit), "no box")
})

test_that("plots show the trajectory and the boxes", {
  table <- transform(prim_table(500L), y = y + 3 * (a > 0.5 & g %in% "h"))
  fit <- withr::with_seed(1, prim_boxes(y ~ ., table))
  expect_true("Cross-validation" %in% drawn(plot(fit))$text)
  text <- drawn(plot(fit, table, c("g", "a")))$text
  expect_true(all(c("g", "a", "h") %in% text))
  expect_match(text, "^Box 1", all = FALSE)
  expect_error(plot(fit, box = 50), "`box`")
  expect_error(plot(fit, table, "a"), "`variables`")
})
