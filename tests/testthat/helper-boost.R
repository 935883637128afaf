# A booster written from the textbook, which tries every split on the rows themselves, and the
# simulated tables on which boosted_trees() is held to it.

# `y` suits the loss. There are few enough distinct values that every one gets a bin.
boost_table <- function(loss = "squared", n = 150L, missing = 0.1, seed = 1L) {
  withr::local_seed(seed)
  table <- data.frame(a = round(stats::runif(n), 2L), b = sample(6L, n, TRUE),
                      g = factor(sample(letters[1:5], n, TRUE)), noise = round(stats::rnorm(n), 1L))
  signal <- 2 * table$a + table$b * (table$g %in% c("a", "c")) / 4 - 1
  table[] <- lapply(table, function(x) replace(x, stats::runif(n) < missing, NA))
  table$y <- switch(loss,
    poisson = stats::rpois(n, exp(signal)),
    gamma = stats::rgamma(n, 3, 3 / exp(signal)),
    tweedie = stats::rpois(n, exp(signal)) * stats::rgamma(n, 3, 3),
    two = factor(signal + stats::rlogis(n) / 2 > 0.3, c(FALSE, TRUE), c("no", "yes")),
    three = cut(signal + stats::rlogis(n) / 2, c(-Inf, 0, 0.8, Inf), c("low", "mid", "high")),
    signal + stats::rnorm(n, sd = 0.3)
  )
  table
}

# One case for each loss, with the arguments that ask for it.
boost_cases <- list(
  squared = list(), absolute = list(loss = "absolute"), huber = list(loss = "huber", delta = 0.4),
  quantile = list(quantiles = c(0.2, 0.5, 0.9)), poisson = list(loss = "poisson"),
  gamma = list(loss = "gamma"), tweedie = list(loss = "tweedie", power = 1.3),
  two = list(), three = list()
)

boost_case <- function(name, data, ..., formula = y ~ .) {
  # As in lm(), weights that are no column are looked up where the formula was made.
  environment(formula) <- parent.frame()
  call <- as.call(c(quote(boosted_trees), quote(formula), quote(data), boost_cases[[name]],
                    quote(...)))
  withr::with_seed(1, eval(call))
}

test_each_loss <- function(description, check, names = base::names(boost_cases)) {
  for (name in names) {
    testthat::test_that(paste0(description, ": ", name), {
      check(name)
    })
  }
}

# The loss of each row, from the densities of stats where there are any. `score` is a matrix.
textbook_loss <- function(name, y, score) {
  r <- if (!is.factor(y)) y - score
  c(switch(name,
    squared = r^2 / 2,
    absolute = abs(r) / 2,
    huber = ifelse(abs(r) < 0.4, r^2 / 2, 0.4 * abs(r) - 0.08),
    quantile = rowSums(pmax(r * rep(c(0.2, 0.5, 0.9), each = length(y)),
                            r * rep(c(-0.8, -0.5, -0.1), each = length(y)))),
    poisson = stats::dpois(y, y, TRUE) - stats::dpois(y, exp(score), TRUE),
    gamma = stats::dexp(y, 1 / y, TRUE) - stats::dexp(y, exp(-score), TRUE),
    tweedie = y^0.7 / (-0.3 * 0.7) + y * exp(-0.3 * score) / 0.3 + exp(0.7 * score) / 0.7,
    two = -stats::dbinom(as.integer(y) - 1L, 1L, stats::plogis(score), TRUE),
    three = log(rowSums(exp(score))) - score[cbind(seq_along(y), as.integer(y))]
  ))
}

# The negative gradient and the Hessian for one column of the scores, by finite differences. Where
# the method replaces the Hessian, so does this.
numerical_derivatives <- function(name, y, score, k) {
  at <- function(step) textbook_loss(name, y, score + step * (col(score) == k))
  hessian <- if (name %in% c("absolute", "huber", "quantile")) {
    rep(1, length(y))
  } else {
    (at(1e-3) - 2 * at(0) + at(-1e-3)) / 1e-6 * if (name == "three") 3 / 2 else 1
  }
  gradient <- (at(-1e-6) - at(1e-6)) / 2e-6
  # The pinball loss has a corner where the residual is zero, and the method takes no slope there.
  if (name == "quantile") gradient[abs(y - score[, k]) < 1e-9] <- 0
  list(gradient = gradient, hessian = hessian)
}

# Every way to divide these values in two, as a logical matrix with a column for each.
sides_of_each_split <- function(x) {
  if (is.factor(x)) {
    code <- as.integer(droplevels(addNA(x)))
    sets <- seq_len(2^(max(code) - 1) - 1)
    return(outer(code, sets, function(i, set) set %/% 2^(i - 1) %% 2 == 1))
  }
  is_low <- outer(x, sort(unique(x)), `<=`)
  cbind(replace(is_low, is.na(is_low), FALSE), replace(is_low, is.na(is_low), TRUE))
}

# The rows of each leaf of a tree that is grown leaf by leaf.
brute_force_leaves <- function(x, g, h, maxnodes, minbucket, l2) {
  worth <- function(g, h) g^2 / (h + l2)
  best_split <- function(rows) {
    ways <- do.call(cbind, lapply(x[rows, ], sides_of_each_split))
    left <- crossprod(ways, cbind(g[rows], h[rows]))
    gains <- worth(left[, 1L], left[, 2L]) - worth(sum(g[rows]), sum(h[rows])) +
      worth(sum(g[rows]) - left[, 1L], sum(h[rows]) - left[, 2L])
    gains[pmin(colSums(ways), colSums(!ways)) < minbucket] <- 0
    list(rows = rows, gain = max(gains, 0), is_left = ways[, which.max(gains)])
  }
  leaves <- list(best_split(seq_along(g)))
  while (length(leaves) < maxnodes) {
    i <- which.max(vapply(leaves, `[[`, 0, "gain"))
    if (leaves[[i]]$gain <= 1e-9) break
    leaves <- c(leaves[-i], lapply(split(leaves[[i]]$rows, leaves[[i]]$is_left), best_split))
  }
  lapply(leaves, `[[`, "rows")
}

# The scores of the training rows, from the given `score` before any round.
brute_force_scores <- function(name, table, score, weights, ntree, learning_rate, maxnodes,
                               minbucket, l2) {
  probabilities <- switch(name, absolute = 0.5, huber = 0.5, quantile = c(0.2, 0.5, 0.9))
  for (round in seq_len(ntree)) {
    before <- score
    for (k in seq_len(ncol(score))) {
      found <- lapply(numerical_derivatives(name, table$y, before, k), `*`, weights)
      leaves <- brute_force_leaves(table[names(table) != "y"], found$gradient, found$hessian,
                                   maxnodes, minbucket, l2)
      for (rows in leaves) {
        step <- if (is.null(probabilities)) {
          sum(found$gradient[rows]) / (sum(found$hessian[rows]) + l2)
        } else {
          residuals <- table$y[rows] - before[rows, k]
          rising <- order(residuals)
          share_below <- cumsum(proportions(weights[rows][rising]))
          residuals[rising][which.max(share_below > probabilities[k])]
        }
        if (name == "huber") {
          clipped <- step + pmin(pmax(residuals - step, -0.4), 0.4)
          step <- sum(weights[rows] * clipped) / (sum(weights[rows]) + l2)
        }
        score[rows, k] <- score[rows, k] + learning_rate * step
      }
    }
  }
  score
}

# The scores for which a model has trees, as a matrix.
link_scores <- function(fit, data, ...) {
  scores <- unname(as.matrix(predict(fit, data, type = "link", ...)))
  scores[, fit$control$loss$outputs, drop = FALSE]
}

# Numbers, quantiles or probabilities, as a matrix.
boosted_scores <- function(fit, data) unname(as.matrix(scores(fit, data)))
