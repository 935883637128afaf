# Tests that the response is alike in some groups. Each gives a p-value, named for its test, or NA
# if the rows are too few. Those of the stats package cannot take `counts`, which are above 0.

test_classes <- function(values, group, counts, ranks) {
  cells <- tapply(counts, list(group, droplevels(values)), sum, default = 0)
  if (min(dim(cells)) < 2L) {
    return(c("chi-squared" = NA))
  }
  # Its warning about small counts would not say which node it meant.
  pearson <- suppressWarnings(stats::chisq.test(cells, correct = FALSE))
  # Fisher's test takes time and memory in proportion to the rows of a small margin only.
  if (length(cells) == 4L && min(pearson$expected) < 5 && max(cells) < .Machine$integer.max / 4) {
    c(Fisher = stats::fisher.test(cells, conf.int = FALSE)$p.value)
  } else {
    c("chi-squared" = pearson$p.value)
  }
}

test_numbers <- function(values, group, counts, ranks) {
  test <- if (ranks) kruskal_wallis_test else welch_test
  p <- if (nlevels(group) > 1L) test(values, as.integer(group), counts, nlevels(group)) else NA
  stats::setNames(p, if (ranks) "Kruskal-Wallis" else "Welch")
}

# Welch's analysis of variance, which lets the variances of the `k` groups differ.
welch_test <- function(values, group, counts, k) {
  n <- sum_by(counts, group, k)
  means <- sum_by(counts * values, group, k) / n
  precisions <- n * (n - 1) / sum_by(counts * (values - means[group])^2, group, k)
  spread <- sum((1 - proportions(precisions))^2 / (n - 1)) / (k^2 - 1)
  between <- sum(precisions * (means - stats::weighted.mean(means, precisions))^2) / (k - 1)
  stats::pf(between / (1 + 2 * (k - 2) * spread), k - 1, 1 / (3 * spread), lower.tail = FALSE)
}

# The statistic is the share of the ranks' variance that lies between the groups, times n - 1.
kruskal_wallis_test <- function(values, group, counts, k) {
  place <- match(values, sort(unique(values)))
  ties <- sum_by(counts, place, max(place))
  ranks <- (cumsum(ties) - ties / 2)[place] - sum(counts) / 2
  between <- sum(sum_by(counts * ranks, group, k)^2 / sum_by(counts, group, k))
  stats::pchisq((sum(counts) - 1) * between / sum(counts * ranks^2), k - 1, lower.tail = FALSE)
}
