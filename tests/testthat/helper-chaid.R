# Kass's (1980) steps for one predictor, in plain R. A group is a vector of
# categories, which are numbered from 1 with missing last.

kass_p_value <- function(groups, category, y) {
  group <- rep(seq_along(groups), lengths(groups))[match(category, unlist(groups))]
  y <- y[!is.na(group)]
  group <- group[!is.na(group)]
  if (!is.factor(y)) {
    return(stats::oneway.test(y ~ group, var.equal = TRUE)$p.value)
  }
  y <- droplevels(y)
  if (nlevels(y) < 2L) 1 else pearson_test(table(group, y))$p.value
}

# The ways to make r groups of n categories, by the formulas of Kass's section 3.
kass_multiplier <- function(n, r, is_ordered, has_missing) {
  if (!is_ordered) {
    i <- seq(0, r - 1)
    sum((-1)^i * (r - i)^n / (factorial(i) * factorial(r - i)))
  } else if (has_missing) {
    choose(n - 2, r - 2) + r * choose(n - 2, r - 1)
  } else {
    choose(n - 1, r - 1)
  }
}

# Every division of a group in two, whatever the order of its categories.
group_halves <- function(group) {
  lapply(seq_len(2^(length(group) - 1L) - 1L), function(bits) {
    unname(split(group, bitwAnd(2L * bits, 2^(seq_along(group) - 1L)) > 0L))
  })
}

# Gives each row's `group`, and the adjusted `p_value`.
kass_merge <- function(x, y, alpha_merge = 0.05, alpha_resplit = alpha_merge) {
  category <- as.integer(addNA(droplevels(x), ifany = TRUE))
  n <- max(category)
  floating <- if (anyNA(x)) n
  is_allowed <- function(group) {
    !is.ordered(x) || all(diff(sort(setdiff(group, floating))) == 1L)
  }
  test <- function(groups) kass_p_value(groups, category, y)
  groups <- as.list(seq_len(n))
  resplits <- 0L
  while (length(groups) > 2L) {
    pairs <- Filter(function(pair) is_allowed(unlist(groups[pair])),
                    utils::combn(length(groups), 2L, simplify = FALSE))
    p <- vapply(pairs, function(pair) test(groups[pair]), 0)
    if (max(p) <= alpha_merge) break
    pair <- pairs[[which.max(p)]]
    merged <- list(sort(unlist(groups[pair])))
    if (length(merged[[1L]]) > 2L && resplits < n) {
      divisions <- Filter(function(parts) all(vapply(parts, is_allowed, NA)),
                          group_halves(merged[[1L]]))
      p <- vapply(divisions, test, 0)
      if (min(p) < alpha_resplit) {
        merged <- divisions[[which.min(p)]]
        resplits <- resplits + 1L
      }
    }
    groups <- c(groups[-pair], merged)
    groups <- groups[order(vapply(groups, min, 0L))]
  }
  multiplier <- kass_multiplier(n, length(groups), is.ordered(x), anyNA(x))
  list(
    group = rep(seq_along(groups), lengths(groups))[match(category, unlist(groups))],
    p_value = min(1, multiplier * test(groups))
  )
}
