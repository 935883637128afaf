# rpart's name for each outcome.
cart_outcomes <- c(anova = "numbers", poisson = "rates", class = "classes", exp = "survival",
                   mrt = "multivariate")

# `method` is as the user gave it: NULL, a name, or a list of functions.
cart_outcome <- function(method, response) {
  if (is.list(method)) {
    return(user_outcome(response))
  }
  method <- check_choice(method %||% default_cart_method(response), names(cart_outcomes), "method")
  cart_outcomes[[method]]
}

default_cart_method <- function(response) {
  if (is.factor(response) || is.character(response)) {
    "class"
  } else if (inherits(response, "Surv")) {
    "exp"
  } else if (NCOL(response) > 1L) {
    if (NCOL(response) == 2L) "poisson" else "mrt"
  } else {
    "anova"
  }
}

# `rows` are from growing_rows(). Each method reads its `parms`, and returns:
#   core    what the glue's read_response() takes
#   y       the response as rpart keeps it
#   parms   with the defaults filled in
#   classes for "class" only
#   functions   for "user" only, which is any `method` that is a list of the user's functions
cart_response <- function(rows, parms, method = NULL) {
  if (!is.null(rows$offset) && !is.numeric(rows$offset) ||
        !all(abs(rows$offset %||% 0) <= largest_magnitude) %in% TRUE) {
    abort_data("The offset must be finite numbers, and not missing.")
  }
  user <- if (is.list(method)) method
  method <- if (is.null(user)) names(which(cart_outcomes == rows$schema$outcome)) else "user"
  response <- switch(method,
    user = user_response(rows, parms, user),
    mrt = several_response(rows, parms),
    anova = anova_response(rows),
    class = classes_response(rows, parms),
    poisson = rates_response(rows$y, rows, parms),
    exp = rates_response(survival_counts(rows), rows, parms)
  )
  c(response, list(method = method))
}

# What cart_response() gave when the tree was fitted.
fitted_response <- function(fit, rows, caller) {
  if (fit$method != "user") {
    return(cart_response(rows, fit$parms))
  }
  settings <- refit_recipe(fit, caller)$settings
  cart_response(rows, settings$parms, settings$method)
}

# Completes abbreviated names, as rpart does.
check_parms <- function(parms, known) {
  parms <- as.list(parms)
  found <- pmatch(names(parms), known)
  if (length(found) != length(parms) || anyNA(found)) {
    abort_argument("parms", "must be a list with names among ", enumerate(known),
                   if (anyNA(found)) paste(", not", enumerate(names(parms)[is.na(found)])), ".")
  }
  stats::setNames(parms, known[found])
}

# rpart keeps a choice as its number, and a fit's `parms` can be passed again.
check_numbered_choice <- function(x, choices, name) {
  if (is_number(x) && x %in% seq_along(choices)) {
    return(as.integer(x))
  }
  match(check_choice(x, choices, name), choices)
}

anova_response <- function(rows) {
  y <- rows$y
  if (!is.null(rows$offset)) y <- y - as.double(rows$offset)
  list(core = list(criterion = core_criterion("squared_error"), values = y),
       y = stats::setNames(y, row_labels(rows)))
}

# With `scale`, the core is given the responses divided by their standard deviations. The function
# `outputs` then puts the nodes' means back in their own units.
several_response <- function(rows, parms) {
  if (!is.null(rows$offset)) {
    abort_argument("formula", "has an offset, which several responses cannot have.")
  }
  y <- rows$y
  is_scaled <- check_flag(check_parms(parms, "scale")$scale %||% FALSE, "scale")
  scales <- if (is_scaled) response_scales(y, row_weights(rows)) else rep(1, ncol(y))
  list(core = list(criterion = core_criterion("squared_errors"), values = t(y) / scales,
                   n_responses = ncol(y)),
       y = `rownames<-`(y, row_labels(rows)), parms = list(scale = is_scaled),
       outputs = function(outputs) {
         means <- outputs[, -1L, drop = FALSE] * rep(scales, each = nrow(outputs))
         cbind(rowMeans(means), means)
       })
}

class_parms <- c("prior", "loss", "split")

classes_response <- function(rows, parms) {
  if (!is.null(rows$offset)) {
    abort_argument("formula", "has an offset, which classes cannot have.")
  }
  y <- check_class_count(rows)$y
  classes <- levels(y)
  parms <- check_parms(parms, class_parms)
  totals <- class_totals(y, rows$weights)
  shares <- totals / sum(totals)
  prior <- check_prior(parms$prior, classes, shares)
  loss <- check_loss(parms$loss, classes)
  criteria <- c("gini", "information", "misclassification")
  split <- check_numbered_choice(own_criterion_name(parms$split, criteria) %||% 1L, criteria,
                                 "split")
  labels <- as.integer(y)
  list(
    core = list(
      criterion = core_criterion(c("gini", "entropy",
                                   "misclassification")[split]),
      labels = labels, losses = loss,
      prior_ratios = ifelse(shares > 0, prior / shares, 0)
    ),
    y = labels, classes = classes,
    parms = list(prior = prior, loss = loss, split = split)
  )
}

check_prior <- function(prior, classes, shares) {
  if (is.null(prior)) {
    return(shares)
  }
  if (!is.numeric(prior) || length(prior) != length(classes) ||
        !isTRUE(all(prior >= 0) && abs(sum(prior) - 1) < 1e-8)) {
    abort_argument("prior", "must be ", length(classes), " probabilities, one ",
                   "for each class, that sum to 1.")
  }
  prior <- as.double(prior[order_by_name(names(prior), classes, "prior")])
  if (!any(prior > 0 & shares > 0)) {
    abort_argument("prior", "is zero for every class in the data.")
  }
  prior
}

check_loss <- function(loss, classes) {
  n <- length(classes)
  if (is.null(loss)) {
    return(1 - diag(n))
  }
  if (!is.numeric(loss) || length(loss) != n^2 ||
        !isTRUE(all(loss >= 0 & loss <= largest_magnitude))) {
    abort_argument("loss", "must be a ", n, " x ", n, " matrix of numbers, ",
                   "none negative.")
  }
  loss <- matrix(as.double(loss), n)[order_by_name(rownames(loss), classes, "loss"),
                                     order_by_name(colnames(loss), classes, "loss"),
                                     drop = FALSE]
  if (any(diag(loss) != 0) || n > 1L && any(rowSums(loss) == 0)) {
    abort_argument("loss", "must have zeros on its diagonal, and no row of ",
                   "only zeros.")
  }
  loss
}

rates_response <- function(counts, rows, parms) {
  if (!is.null(rows$offset)) counts[, 1L] <- counts[, 1L] * exp(rows$offset)
  check_exposures(counts[, 1L], rows)
  parms <- check_parms(parms, c("shrink", "method"))
  method <- check_numbered_choice(parms$method %||% 1L, c("deviance", "sqrt"),
                                  "method")
  shrink <- check_number(parms$shrink %||% (2 - method), 0, largest_magnitude,
                         "shrink")
  if (shrink > 0) shrink <- max(shrink, 1 / largest_magnitude)
  list(
    core = list(criterion = core_criterion("poisson"), exposures = counts[, 1L],
                events = counts[, 2L], shrink = shrink,
                compares_roots = method == 2L),
    y = `rownames<-`(counts, row_labels(rows)),
    parms = c(shrink = shrink, method = method)
  )
}
