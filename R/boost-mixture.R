# Weights a boosted model's recipes by how well they predict the held-out rows.

# A recipe with less of the weight than this is not worth its trees.
least_recipe_share <- 0.05

# The `weights` of the recipes that give the least held-out `loss` (Wolpert's stacking), and for
# quantiles the `shifts` that are added to them.
mix_recipes <- function(run, training, folds, loss) {
  n_recipes <- length(run$recipes)
  if (n_recipes == 1L) {
    fit <- run$recipes[[1L]]
    return(list(weights = 1, loss = fit$held_out_losses[fit$n_rounds]))
  }
  held_out <- held_out_sums(run, training, folds)
  judge <- mixture_judge(held_out, loss)
  weights <- best_mixture(judge, rep(TRUE, n_recipes))
  is_kept <- weights >= least_recipe_share * sum(weights)
  if (!all(is_kept)) weights <- best_mixture(judge, is_kept)
  shifts <- if (loss$name == "quantile") quantile_shifts(held_out, weights, loss$parameters)
  held_out$start <- held_out$start + rep(shifts %||% 0, each = length(held_out$values))
  list(weights = weights, shifts = shifts, loss = mixture_judge(held_out, loss)(weights)$loss)
}

# Quantiles that suit the fitted rows lie too close together for new ones. Each is therefore moved
# until the right share of the held-out rows is below it.
quantile_shifts <- function(held_out, weights, probabilities) {
  residuals <- held_out$values - held_out$start - c(held_out$sums %*% weights)
  dim(residuals) <- c(length(held_out$values), length(probabilities))
  vapply(seq_along(probabilities), function(k) {
    rising <- order(residuals[, k])
    residuals[rising, k][which.max(cumsum(held_out$shares[rising]) >= probabilities[k] - 1e-12)]
  }, 0)
}

# For the held-out rows of all the runs: their `values`, any `times`, their `fold`, their `shares`
# of the weight, the scores that they `start` from, and a column of `sums` for each recipe.
held_out_sums <- function(run, training, folds) {
  by_fold <- lapply(seq_len(max(1L, folds$n_run)), function(fold) {
    counts <- counts_in_fold(folds, fold, training)
    own <- which(counts > 0)
    sums <- lapply(run$recipes, function(fit) fit$sums[[fold]][own, , drop = FALSE])
    list(row = own, count = counts[own], fold = rep(fold, length(own)), sums = sums)
  })
  row <- gather(by_fold, "row")
  sums <- lapply(seq_along(run$recipes), function(i) c(gather(lapply(by_fold, `[[`, "sums"), i)))
  list(values = training$values[row] - run$centre, times = training$times[row],
       fold = gather(by_fold, "fold"),
       shares = proportions(gather(by_fold, "count") * training$weights[row] %||% 1),
       start = rep(run$start, each = length(row)) + training$offset[row] %||% 0,
       sums = do.call(cbind, sums))
}

# Gives a function of the weights, which gives the mean `loss` and its `gradient`. It remembers its
# last answer, since optim() asks for the two apart.
mixture_judge <- function(held_out, loss) {
  last <- NULL
  function(weights) {
    if (!identical(weights, last$weights)) {
      scores <- held_out$start + c(held_out$sums %*% weights)
      terms <- held_out_terms(held_out, scores, loss)
      last <<- list(weights = weights, loss = terms$loss,
                    gradient = -c(crossprod(held_out$sums, c(held_out$shares * terms$gradients))))
    }
    last
  }
}

# The mean `loss` at some scores, and each row's negative `gradients`. Survival times are compared
# only within a fold, whose scores are those of one run.
held_out_terms <- function(held_out, scores, loss) {
  if (is.null(held_out$times)) {
    terms <- cpp_boost_loss(loss, list(values = held_out$values, scores = scores))
    return(list(loss = sum(held_out$shares * terms$losses), gradients = terms$gradients))
  }
  by_fold <- lapply(split(seq_along(scores), held_out$fold), function(own) {
    cpp_cox_loss(list(times = held_out$times[own], values = held_out$values[own],
                      weights = held_out$shares[own], scores = scores[own]))
  })
  list(loss = sum(gather(by_fold, "loss")),
       gradients = held_out$values - unname(gather(by_fold, "hazards")) * exp(scores))
}

# The weights are not negative, which keeps any monotone constraint. They need not sum to 1.
best_mixture <- function(judge, is_used) {
  even <- is_used / sum(is_used)
  first <- judge(even)$loss
  # One wild response can make up nearly all of the loss, but not of what the trees have gained.
  size <- min(abs(first), 20 * abs(judge(0 * even)$loss - first))
  if (!isTRUE(size > 1e-300)) {
    return(even)
  }
  spread <- function(weights) replace(even, is_used, weights)
  found <- stats::optim(even[is_used], function(weights) judge(spread(weights))$loss - first,
                        function(weights) judge(spread(weights))$gradient[is_used],
                        method = "L-BFGS-B", lower = 0, upper = 1.5,
                        control = list(fnscale = size, maxit = 20L, factr = 1e9))
  # Rounding keeps the last digits of the search out of the model.
  spread(pmax(round(found$par, 3L), 0))
}
