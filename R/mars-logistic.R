# Logistic and multinomial regression on a MARS basis, by Newton's method.

logistic_ridge <- 0.01

# Coefficients with a column for each class: zeros for the first class that
# occurs, and an intercept of -Inf for those that do not.
fit_logistic <- function(basis, y, weights) {
  weights <- weights %||% rep(1, length(y))
  codes <- as.integer(y)
  present <- sort(unique(codes[weights > 0]))
  coefficients <- matrix(0, ncol(basis), nlevels(y))
  coefficients[1L, -present] <- -Inf
  if (length(present) > 1L) {
    centre <- drop(crossprod(basis, weights)) / sum(weights)
    centre[1L] <- 0
    x <- basis - rep(centre, each = nrow(basis))
    spread <- sqrt(drop(crossprod(x^2, weights)) / sum(weights))
    beta <- newton_logistic(x / rep(spread, each = nrow(x)),
                            outer(codes, present[-1L], `==`) + 0, weights)
    beta <- beta / spread
    beta[1L, ] <- beta[1L, ] - crossprod(centre, beta)
    coefficients[, present[-1L]] <- beta
  }
  coefficients
}

# `targets` has the indicators of all classes but the first.
newton_logistic <- function(x, targets, weights) {
  # The intercept has just enough ridge to keep the Hessian invertible.
  ridge <- c(1e-8, rep(logistic_ridge, ncol(x) - 1L))
  evaluate <- function(beta) {
    link <- x %*% beta
    log_total <- log_sum_exp(cbind(0, link))
    list(beta = beta, p = exp(link - log_total),
         loss = sum(weights * log_total) - sum(weights * targets * link) +
           sum(ridge * beta^2) / 2)
  }
  fit <- evaluate(matrix(0, ncol(x), ncol(targets)))
  for (iteration in 1:100) {
    slope <- crossprod(x, weights * (targets - fit$p)) - ridge * fit$beta
    step <- newton_step(x, fit$p, weights, ridge, slope)
    promise <- sum(slope * step)
    if (promise < 1e-7 * (fit$loss + 1e-3)) {
      return(fit$beta + step)
    }
    for (size in 2^-(0:30)) {
      trial <- evaluate(fit$beta + size * step)
      if (trial$loss <= fit$loss - 1e-4 * size * promise) break
    }
    fit <- trial
  }
  warn("The logistic fit on the terms did not converge.")
  fit$beta
}

# Solves Hessian * step = slope by conjugate gradients, since the whole Hessian
# grows with the square of the classes. Each class's own block preconditions it,
# so two classes need one iteration.
newton_step <- function(x, p, weights, ridge, slope) {
  inverses <- lapply(seq_len(ncol(p)), function(k) {
    curvature <- weights * p[, k] * (1 - p[, k])
    chol2inv(chol(crossprod(x * sqrt(curvature)) + diag(ridge, ncol(x))))
  })
  precondition <- function(v) {
    for (k in seq_along(inverses)) v[, k] <- inverses[[k]] %*% v[, k]
    v
  }
  direction <- precondition(slope)
  size <- first_size <- sum(slope * direction)
  if (ncol(p) == 1L || size == 0) {
    return(direction)
  }
  step <- 0
  for (iteration in seq_along(slope)) {
    change <- p * (x %*% direction)
    bent <- crossprod(x, weights * (change - p * rowSums(change))) +
      ridge * direction
    reach <- size / sum(direction * bent)
    step <- step + reach * direction
    slope <- slope - reach * bent
    fresh <- precondition(slope)
    last_size <- size
    size <- sum(slope * fresh)
    if (size < 0.01 * first_size) break
    direction <- fresh + size / last_size * direction
  }
  step
}

log_sum_exp <- function(link) {
  top <- link[cbind(seq_len(nrow(link)), most_probable(link))]
  top + log(rowSums(exp(link - top)))
}
