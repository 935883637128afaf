# Compares cart() with rpart. A difference must be shown to be one of the
# exceptions in ?`cart-and-rpart`, or it is a fault.

fit_both <- function(formula, data, ...) {
  arguments <- list(formula, data, ..., x = TRUE)
  list(ours = withr::with_seed(1, do.call(cart, arguments)),
       theirs = withr::with_seed(1, do.call(rpart::rpart, arguments)))
}

is_near <- function(a, b, tolerance = 1e-7) {
  a <- as.double(a)
  b <- as.double(b)
  length(a) == length(b) &&
    isTRUE(all(a == b | abs(a - b) <= tolerance * pmax(abs(a), abs(b), 1e-3)))
}

node_numbers <- function(fit) as.numeric(rownames(fit$frame))

is_under <- function(nodes, top) {
  nodes >= top & nodes %/% 2^(floor(log2(nodes)) - floor(log2(top))) == top
}

# A node's splits, each as a list in which `sides` stands for `index` and `ncat`.
splits_at <- function(fit, node, surrogates) {
  frame <- fit$frame
  row <- match(node, node_numbers(fit))
  ends <- cumsum((frame$var != "<leaf>") + frame$ncompete + frame$nsurrogate)
  last <- ends[row] - if (surrogates) 0L else frame$nsurrogate[row]
  size <- if (surrogates) frame$nsurrogate[row] else frame$ncompete[row] + 1L
  lapply(last - size + seq_len(size), function(i) {
    split <- as.list(fit$splits[i, ])
    split$variable <- rownames(fit$splits)[i]
    split$sides <- if (split$ncat > 1) {
      fit$csplit[split$index, seq_len(split$ncat)]
    } else {
      c(split$ncat, split$index)
    }
    split
  })
}

is_same_split <- function(a, b) {
  a$variable == b$variable && is_near(a$sides, b$sides, 1e-12)
}

# 1 for left, 3 for right, and 2 where the split cannot place the row.
sides_of <- function(split, x) {
  x <- x[, split$variable]
  sides <- if (split$ncat > 1) {
    split$sides[x]
  } else {
    ifelse((x < split$index) == (split$ncat < 0), 1, 3)
  }
  replace(sides, is.na(sides), 2)
}

property <- function(splits, name) vapply(splits, `[[`, 0, name)

# "same", or "tie" if the lists differ only in splits that score alike.
compare_split_lists <- function(ours, theirs) {
  if (!is_near(property(ours, "improve"), property(theirs, "improve"))) {
    return("fault: scores of splits")
  }
  if (!all(as.logical(Map(is_same_split, ours, theirs)))) {
    return("tie")
  }
  same <- is_near(property(ours, "count"), property(theirs, "count")) &&
    is_near(property(ours, "adj"), property(theirs, "adj"))
  if (same) "same" else "fault: counts of splits"
}

compare_surrogates <- function(fits, node, rows) {
  ours <- splits_at(fits$ours, node, TRUE)
  theirs <- splits_at(fits$theirs, node, TRUE)
  x <- fits$ours$x[rows & fits$ours$wt > 0, , drop = FALSE]
  primary <- sides_of(splits_at(fits$ours, node, FALSE)[[1L]], x)
  is_near_perfect <- vapply(ours, function(split) {
    split$ncat > 1 && !fits$ours$ordered[[split$variable]] &&
      sum(abs(sides_of(split, x) - primary) == 2) < 2L
  }, NA)
  if (!any(is_near_perfect)) {
    return(compare_split_lists(ours, theirs))
  }
  rest <- property(ours[!is_near_perfect], "improve")
  agrees <- is_near(rest, property(theirs, "improve")[seq_along(rest)])
  if (agrees) "perfect factor surrogate" else "fault: other surrogates"
}

# Why the subtree below a node may differ, if only one of the trees splits it.
explain_size <- function(fits, node) {
  worth <- vapply(fits, function(fit) {
    fit$frame$complexity[match(node, node_numbers(fit))]
  }, 0)
  if (is_near(max(worth), fits$ours$control$cp)) "tie" else "size"
}

# Returns the `findings` at a node, and whether the trees `diverge` below it.
compare_node <- function(fits, node) {
  at <- lapply(fits, function(fit) fit$frame[match(node, node_numbers(fit)), ])
  if (!is_near(unlist(at$ours[2:4]), unlist(at$theirs[2:4]))) {
    return(list(findings = "fault: node", diverge = TRUE))
  }
  label <- if (!is_near(at$ours$yval, at$theirs$yval)) {
    # Both have the same expected loss, which was checked just above.
    if (fits$ours$method == "class") "tie" else "fault: prediction"
  } else if (!is_near(c(at$ours$yval2), c(at$theirs$yval2))) {
    "fault: yval2"
  }
  is_leaf <- c(at$ours$var, at$theirs$var) == "<leaf>"
  if (any(is_leaf)) {
    size <- if (!all(is_leaf)) explain_size(fits, node)
    return(list(findings = c(label, size), diverge = TRUE))
  }
  ours <- splits_at(fits$ours, node, FALSE)
  theirs <- splits_at(fits$theirs, node, FALSE)
  primaries <- compare_split_lists(ours, theirs)
  if (!is_same_split(ours[[1L]], theirs[[1L]])) {
    return(list(findings = c(label, primaries), diverge = TRUE))
  }
  rows <- is_under(node_numbers(fits$ours)[fits$ours$where], node)
  x <- fits$ours$x[rows, , drop = FALSE]
  is_unplaced <- sides_of(ours[[1L]], x) == 2
  any_missing <- any(is_unplaced)
  surrogates <- if (all(is.na(x[is_unplaced, ours[[1L]]$variable]))) {
    compare_surrogates(fits, node, rows)
  } else {
    "level seen only with zero weight"
  }
  list(
    findings = c(label, sub("^tie", "tied competitor", primaries),
                 if (any_missing) surrogates else paste(surrogates, "(unused)")),
    diverge = any_missing && surrogates != "same"
  )
}

has_stopped_rows <- function(fit) any(fit$frame$var[fit$where] != "<leaf>")

# What differs between the two trees, and why.
compare_trees <- function(fits) {
  findings <- character()
  pending <- 1
  while (length(pending) > 0L) {
    result <- compare_node(fits, pending[1L])
    findings <- c(findings, result$findings)
    pending <- c(pending[-1L], if (!result$diverge) 2 * pending[1L] + 0:1)
  }
  findings <- findings[!startsWith(findings, "same")]
  if (has_stopped_rows(fits$ours) || has_stopped_rows(fits$theirs)) {
    findings <- c(findings, "stopped rows")
  }
  unique(findings)
}

# The findings that leave the nodes, their rows and their risks the same.
harmless_findings <- c("tied competitor", "tie (unused)",
                       "perfect factor surrogate (unused)")

# Complexities also depend on splits that were grown and then removed, so these
# are looked for in trees that are not pruned at all.
hidden_exceptions <- function(formula, data, arguments) {
  arguments[c("cp", "xval")] <- list(-1, 0)
  fits <- do.call(fit_both, c(list(formula, data), arguments))
  fits <- lapply(fits, function(fit) {
    if (inherits(fit, "rpart")) fit else stop("too deep to compare")
  })
  grep("^fault|^size", compare_trees(fits), invert = TRUE, value = TRUE)
}

# rpart may give complexities that differ by rounding a row each.
distinct_steps <- function(cptable) {
  is_new <- c(TRUE, diff(cptable[, "CP"]) < -1e-10)
  cptable[is_new, , drop = FALSE]
}

compare_results <- function(fits, data, findings) {
  ours <- fits$ours
  theirs <- fits$theirs
  x <- ours$x
  is_complete <- rownames(data) %in% rownames(x)[stats::complete.cases(x)]
  complete <- data[is_complete, ]
  importance <- ours$variable.importance
  checks <- c(
    where = identical(ours$where, theirs$where),
    prediction = is_near(c(predict(ours)), c(predict(theirs))),
    residuals = is_near(residuals(ours), residuals(theirs)),
    "new rows" = !any(is_complete) || any(ours$wt == 0) ||
      is_near(c(predict(ours, complete)), c(predict(theirs, complete))),
    importance = any(grepl("unused", findings)) ||
      is_near(importance, theirs$variable.importance[names(importance)])
  )
  sprintf("fault: %s", names(checks)[!checks])
}

# Why cross-validated errors may differ although the main trees do not.
explain_folds <- function(fits, formula, data, arguments) {
  ours <- fits$ours
  loss <- if (ours$method == "class") ours$parms$loss
  if (!is.null(loss) && !isSymmetric(loss)) {
    return("transposed loss")
  }
  data <- data[rownames(ours$x), ]
  folds <- withr::with_seed(1, core_folds(list(table = list(n_rows = nrow(data))),
                                          ours$control$xval)$folds)
  for (fold in unique(folds)) {
    held_out <- folds == fold
    if (!is.null(arguments$weights)) arguments$weights <- ours$wt[!held_out]
    found <- c(
      hidden_exceptions(formula, data[!held_out, ], arguments),
      routing_exceptions(formula, data, held_out, arguments)
    )
    found <- setdiff(found, "tied competitor")
    if (length(found) > 0L) {
      return(paste("in a fold:", found[1L]))
    }
  }
  "fault: cross-validated errors"
}

# Held-out rows that rpart's cross-validation routes by a rule of its own.
routing_exceptions <- function(formula, data, held_out, arguments) {
  arguments[c("cp", "xval")] <- list(-1, 0)
  grow <- function(rows) do.call(cart, c(list(formula, rows), arguments))
  fit <- grow(data[!held_out, ])
  ends <- predict(fit, data[held_out, ], type = "node")
  is_ordered <- vapply(data, is.ordered, NA)
  data[is_ordered] <- lapply(data[is_ordered], as.integer)
  by_codes <- predict(grow(data[!held_out, ]), data[held_out, ], type = "node")
  c(if (any(ends %in% node_numbers(fit)[fit$frame$var != "<leaf>"])) {
    "stopped rows"
  }, if (any(ends != by_codes)) "ordered level on a cut")
}

# All that differs between the two packages' fits: nothing, exceptions, or
# entries that start with "fault".
compare_with_rpart <- function(formula, data, ...) {
  fits <- fit_both(formula, data, ...)
  findings <- compare_trees(fits)
  shaping <- setdiff(findings, c(harmless_findings, "size"))
  if (length(shaping) > 0L) {
    return(setdiff(findings, "size"))
  }
  ours <- fits$ours$cptable
  theirs <- distinct_steps(fits$theirs$cptable)
  if ("size" %in% findings || !is_near(ours[, 1:3], theirs[, 1:3])) {
    hidden <- setdiff(hidden_exceptions(formula, data, list(...)),
                      harmless_findings)
    return(if (length(hidden) > 0L) paste("pruned:", hidden) else "fault: cp")
  }
  findings <- c(findings, compare_results(fits, data, findings))
  if (nrow(theirs) < nrow(fits$theirs$cptable)) {
    c(findings, "tied complexities")
  } else if (!is_near(ours, theirs)) {
    c(findings, explain_folds(fits, formula, data, list(...)))
  } else {
    findings
  }
}

# A seeded random table with arguments for both packages. With `rough`, it has
# few-valued columns and unit weights, in which ties are common.
random_cart_case <- function(seed, rough) {
  withr::local_seed(seed)
  n <- sample(c(80L, 150L, 300L, 700L), 1L)
  chance <- function(p) stats::runif(1L) < p
  data <- data.frame(
    a = stats::rnorm(n), b = stats::runif(n),
    c = if (rough) sample(6L, n, TRUE) else stats::rexp(n),
    f = factor(sample(letters[1:sample(2:7, 1L)], n, TRUE)),
    l = stats::runif(n) < 0.4
  )
  if (rough) data$o <- ordered(sample(8L, n, TRUE))
  data$d <- data$a + stats::rnorm(n)
  signal <- as.double(scale(
    data$a + 2 * (data$b > 0.5) + sin(3 * as.integer(data$f)) + data$c / 3 +
      stats::rnorm(n)
  ))
  method <- c("anova", "class", "poisson", "exp")[seed %% 4L + 1L]
  arguments <- c(list(method = method), random_cart_controls(ncol(data)))
  if (chance(0.4)) {
    for (j in names(data)) data[[j]][stats::runif(n) < 0.1] <- NA
  }
  if (!rough || chance(0.2)) {
    arguments$weights <- stats::runif(n, 0.5, 2) * (stats::runif(n) > 0.03)
  }
  predictors <- names(data)
  if (method != "class" && chance(0.3)) {
    data$shift <- stats::runif(n)
    predictors <- c(predictors, "offset(shift)")
  }
  response <- random_cart_response(method, signal)
  data$y <- response$y
  arguments$parms <- response$parms
  c(list(stats::reformulate(predictors, "y"), data), arguments)
}

random_cart_controls <- function(n_predictors) {
  pick <- function(...) c(...)[sample.int(length(c(...)), 1L)]
  list(
    minsplit = pick(15, 20, 40), minbucket = pick(5, 7, 12),
    cp = pick(0.003, 0.01, 0.01, 0.03), maxcompete = pick(0, 2, 4),
    maxsurrogate = pick(1, 3, 5), usesurrogate = pick(0, 1, 2, 2, 2, 2, 2, 2),
    surrogatestyle = pick(0, 1), maxdepth = pick(2, 4, 30, 30),
    xval = pick(3, 5, 10),
    cost = pick(1, 1, 2)^stats::runif(n_predictors)
  )
}

random_cart_response <- function(method, signal) {
  n <- length(signal)
  if (method == "anova") {
    return(list(y = signal))
  }
  if (method == "class") {
    k <- sample(2:4, 1L)
    loss <- matrix(stats::runif(k^2, 1, 2), k) * (1 - diag(k))
    parms <- list(
      split = sample(c("gini", "information"), 1L),
      prior = as.vector(stats::rmultinom(1L, 64L - 4L * k, rep(1, k)) + 4) / 64,
      loss = if (stats::runif(1L) < 0.3) loss else loss + t(loss)
    )
    return(list(y = cut(rank(signal), k, LETTERS[1:k]),
                parms = parms[c(TRUE, stats::runif(2L) < 0.3)]))
  }
  time <- stats::rexp(n, exp(signal / 2))
  list(
    y = if (method == "exp") {
      survival::Surv(time, stats::runif(n) < 0.8)
    } else {
      cbind(time + 1, stats::rpois(n, (time + 1) * exp(signal)))
    },
    parms = list(shrink = sample(c(0.5, 1, 2), 1L),
                 method = sample(c("deviance", "sqrt"), 1L))
  )
}
