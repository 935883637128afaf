# How much each level of a factor adds to the errors of a model that was fitted without it.
#
# The effects are taken to be random, as in a mixed model. Each level's mean error is then shrunk
# towards 0, and the more so the fewer rows it has. levels-scores.R puts the effects to use.

# What a model leaves unexplained, for each row that has weight:
#   kept         the row's place in `rows`
#   residuals    a matrix, with a column for each class if there are more than two
#   sensitivity  how far the prediction moves for one unit of effect. With two classes an effect is
#                in log odds, so a row whose class is almost certain says little about it.
#   weights, counts
model_errors <- function(fit, rows, execution) {
  kept <- which(row_weights(rows) > 0)
  predicted <- as.matrix(score_table(fit, rows$table, execution))[kept, , drop = FALSE]
  observed <- rows$y[kept]
  sensitivity <- rep(1, length(kept))
  if (is.factor(observed)) {
    observed <- class_indicators(observed, NULL)
    predicted <- predicted[, utils::tail(present_classes(rows$y[kept], NULL), ncol(observed))]
    if (ncol(observed) == 1L) sensitivity <- pmax(predicted * (1 - predicted), 0.05)
  }
  residuals <- as.matrix(observed - predicted)
  residuals[abs(residuals) <= 1e-9 * diff(range(observed)) | all(observed == observed[1L])] <- 0
  weights <- rows$weights[kept] %||% rep(1, length(kept))
  list(kept = kept, residuals = residuals, sensitivity = sensitivity,
       weights = weights / max(weights), counts = row_counts(rows)[kept])
}

# The levels must differ by this many standard errors more than they would by chance.
least_level_evidence <- 2.5

# A row's own error is part of its level's effect, which makes that effect seem to predict the row.
# If it would explain more than this share of the variance, the row's effect comes from the others.
most_flattery <- 0.03

# `codes` has the level of each row of `errors`. The result is NULL if the levels differ no more
# than by chance. Otherwise it has:
#   by_level     a matrix of effects, with NA for a level that has no rows
#   by_row       the effect of each row's level. In a small level it comes from the other rows
#                alone, so that it says no more about the row than it would about a new one.
#   reliability  the share of a level's mean error that is believed, averaged over the rows
level_effects <- function(codes, n_levels, errors) {
  seen <- which(!is.na(codes))
  level <- match(codes[seen], unique(codes[seen]))
  counts <- errors$counts[seen]
  weights <- errors$weights[seen]
  mass <- weights * errors$sensitivity[seen]
  pull <- weights * errors$residuals[seen, , drop = FALSE]
  pull <- pull - outer(mass, colSums(counts * pull) / sum(counts * mass))
  unit <- max(abs(pull))
  if (unit == 0) {
    return(NULL)
  }
  pull <- pull / unit
  total <- function(x) rowsum(counts * x, level, reorder = FALSE)[, , drop = !is.matrix(x)]
  own <- list(pull = pull, mass = mass, noise = weights * mass)
  sums <- lapply(own, total)

  # Two rows of one level share nothing but its effect, so the products of such pairs measure the
  # variance of the effects. An identifier has no pairs.
  squares <- rowSums(pull^2)
  between <- sum((rowSums(sums$pull^2) - total(squares)) / sums$mass)
  by_chance <- 2 * sum((total(squares)^2 - total(squares^2)) / sums$mass^2) /
    count_dimensions(sqrt(counts) * pull)
  own_share <- total(mass^2) / sums$mass^2
  n_pairs <- sum(sums$mass * (1 - own_share))
  if (!isTRUE(n_pairs > 0 && by_chance > 0 && between > least_level_evidence * sqrt(by_chance))) {
    return(NULL)
  }
  deviations <- pull - mass * (sums$pull / sums$mass)[level, , drop = FALSE]
  within <- sum(counts * rowSums(deviations^2) / mass) /
    (sum(counts * weights) - sum(sums$noise / sums$mass))
  # If one row has nearly all of each level's weight, nothing measures the noise.
  if (!is.finite(within) || within < 0) {
    return(NULL)
  }
  believed <- function(x) 1 / (1 + within / (between / n_pairs) * x$noise / x$mass^2)
  effects <- function(x) unit * believed(x) * x$pull / x$mass

  others <- Map(function(all, one) take_values(all, level) - one, sums, own)
  left_out <- effects(others)
  left_out[others$mass <= 1e-9 * mass, ] <- 0
  by_level <- matrix(NA_real_, n_levels, ncol(pull))
  by_level[unique(codes[seen]), ] <- effects(sums)
  by_row <- by_level[codes, , drop = FALSE]
  is_flattered <- ((1 - believed(sums)) * own_share > most_flattery)[level]
  by_row[seen[is_flattered], ] <- left_out[is_flattered, ]
  list(by_level = by_level, by_row = by_row,
       reliability = stats::weighted.mean(believed(sums), sums$mass))
}

# The number of independent columns of equal size that would vary as those of `x` do.
count_dimensions <- function(x) sum(x^2)^2 / sum(crossprod(x)^2)

# The result of level_effects() for each of several columns. Each is judged on what the others leave
# unexplained, so the first is judged again once the later ones are known.
joint_level_effects <- function(columns, errors) {
  effects <- vector("list", length(columns))
  codes <- lapply(columns, function(x) as.integer(x)[errors$kept])
  explained <- function(j) {
    part <- errors$sensitivity * effects[[j]]$by_level[codes[[j]], , drop = FALSE]
    if (is.null(effects[[j]])) 0 else replace(part, is.na(part), 0)
  }
  for (round in 1:2) {
    for (j in seq_along(columns)) {
      errors$residuals <- errors$residuals + explained(j)
      effects[j] <- list(level_effects(codes[[j]], nlevels(columns[[j]]), errors))
      errors$residuals <- errors$residuals - explained(j)
    }
    if (length(columns) == 1L || all(lengths(effects) == 0L)) break
  }
  effects
}
