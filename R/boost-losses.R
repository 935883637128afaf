# What R needs to know of each loss of boosted_trees(). Its arithmetic is in
# src/methods/boost/loss.cpp, under the same name.
#   label, factor   what its mean is called, and the multiple of the core's figure that it is
#   link            a name in `ensemble_links`
#   outcome(rows)   the name of the kind of response that it reads
#   argument        the argument of boosted_trees() that gives its parameters, if any
#   allows(y), needs   which responses it takes, as a test and in words
#   least_rows(parameters)   the fewest rows in a leaf of the recipes that are tried by default

new_boost_loss <- function(label, factor, link = "identity", outcome = "numbers",
                           least_rows = function(parameters) 1, ...) {
  list(label = label, factor = factor, link = link, least_rows = least_rows,
       outcome = if (is.function(outcome)) outcome else function(rows) outcome, ...)
}

# A leaf's median resists a wild response only with several rows, and a far quantile needs more.
rows_for_quantiles <- function(quantiles) {
  min(max(5, round(0.5 / min(quantiles, 1 - quantiles))), 20)
}
rows_for_median <- function(parameters) rows_for_quantiles(0.5)

boost_losses <- list(
  squared = new_boost_loss("mean squared error", 2),
  absolute = new_boost_loss("mean absolute error", 2, least_rows = rows_for_median),
  huber = new_boost_loss("Huber loss", 1, argument = "delta", least_rows = rows_for_median),
  quantile = new_boost_loss("pinball loss", 1, "sort", "quantiles", argument = "quantiles",
                            least_rows = rows_for_quantiles),
  poisson = new_boost_loss("Poisson deviance", 2, "exp", "rates"),
  gamma = new_boost_loss("gamma deviance", 2, "exp", allows = function(y) y > 0,
                         needs = "above zero"),
  tweedie = new_boost_loss("Tweedie deviance", 2, "exp", argument = "power",
                           allows = function(y) y >= 0, needs = "zero or more"),
  log = new_boost_loss("log loss", 1, "softmax", function(rows) only_classes(rows)),
  cox = new_boost_loss("Cox loss", 1, "exp", function(rows) only_right_censored(rows),
                       least_rows = function(parameters) 5)
)

usual_loss <- function(rows) {
  response <- rows$response
  if (holds_classes(response)) "log" else if (inherits(response, "Surv")) "cox" else "squared"
}

# The loss's `name` and `parameters`, as far as the arguments tell them.
check_boost_loss <- function(loss, arguments) {
  given <- names(Filter(Negate(is.null), arguments))
  name <- if (!is.null(loss)) check_choice(loss, names(boost_losses))
  if ("quantiles" %in% given) name <- name %||% "quantile"
  for (unused in without(given, if (!is.null(name)) boost_losses[[name]]$argument)) {
    owner <- Filter(function(other) identical(other$argument, unused), boost_losses)
    abort_argument(unused, "is only for `loss = \"", names(owner), "\"`.")
  }
  parameters <- switch(name %||% "",
    quantile = check_quantiles(arguments$quantiles %||% c(0.05, 0.5, 0.95)),
    tweedie = check_inside(arguments$power %||% 1.5, 1, 2, "power"),
    huber = if (length(given) > 0L) check_inside(arguments$delta, 0, Inf, "delta")
  )
  list(name = name, parameters = parameters)
}

check_inside <- function(x, low, high, name) {
  if (!is_number(x) || x <= low || x >= high) {
    abort_argument(name, "must be one number above ", low,
                   if (high < Inf) paste(" and below", high), ".")
  }
  as.double(x)
}

check_quantiles <- function(quantiles) {
  if (!is.numeric(quantiles) || length(quantiles) == 0L ||
        !isTRUE(all(quantiles > 0 & quantiles < 1))) {
    abort_argument("quantiles", "must be probabilities, above 0 and below 1.")
  }
  sort(unique(as.double(quantiles)))
}

# Adds what depends on the rows:
#   classes   the classes that have any rows. The others are given no probability.
#   width     the number of the model's outputs
#   outputs   those for which a round grows a tree. Of two classes, the first needs none.
#   l2_unit   the size of a typical Hessian, where that depends on the response's unit
complete_loss <- function(loss, rows) {
  loss$name <- loss$name %||% usual_loss(rows)
  loss$width <- max(1L, nlevels(rows$y), length(rows$schema$quantiles))
  loss$outputs <- seq_len(loss$width)
  loss$l2_unit <- 1
  if (loss$name == "log") {
    loss$classes <- present_classes(rows$y, case_weights(rows))
    loss$outputs <- if (length(loss$classes) == 2L) loss$classes[2L] else loss$classes
    loss$parameters <- length(loss$classes)
    if (loss$width > 2L && !is.null(rows$offset)) {
      abort_argument("formula", "has an offset, which needs numbers or two classes. The response ",
                     "has the levels ", enumerate(levels(rows$y)), ".")
    }
  } else if (loss$name == "huber") {
    loss$parameters <- loss$parameters %||% usual_delta(rows)
  } else if (loss$name == "tweedie") {
    loss$l2_unit <- max(stats::weighted.mean(rows$y, row_weights(rows)), 0)^(2 - loss$parameters)
  }
  loss$parameters <- as.double(loss$parameters)
  loss
}

# With this threshold, Huber's estimate of a normal mean is 95% as efficient as the average.
usual_delta <- function(rows) {
  used <- row_weights(rows) > 0
  middle <- function(x) counted_quantiles(x, rows$counts[used], 0.5)
  y <- (rows$y - rows$offset %||% 0)[used]
  distances <- abs(y - middle(y))
  mean_distance <- stats::weighted.mean(distances, row_counts(rows)[used])
  spreads <- c(1.4826 * middle(distances), mean_distance, 1)
  1.345 * spreads[spreads > 0][1L]
}

# The `values`, `offset` and any `times` that the core fits. A row of a class without training rows
# gets NA.
loss_response <- function(loss, rows) {
  kind <- boost_losses[[loss$name]]
  values <- rows$y
  times <- NULL
  offset <- if (!is.null(rows$offset)) as.double(rows$offset)
  if (is.factor(values)) {
    values <- as.double(match(seq_len(nlevels(values)), loss$classes) - 1L)[values]
  } else if (loss$name == "cox") {
    only_right_censored(rows)
    times <- values[, "time"]
    values <- values[, "status"]
  } else if (is.matrix(values)) {
    if (any(values[, 1L] <= 0)) abort_response(rows, "has an exposure that is not above zero.")
    if (any(values[, 1L] != 1)) offset <- log(values[, 1L]) + offset %||% 0
    values <- values[, 2L]
  } else if (!is.null(kind$allows) && !all(kind$allows(values))) {
    abort_response(rows, "must be ", kind$needs, " for `loss = \"", loss$name, "\"`.")
  }
  largest <- if (kind$link %in% c("exp", "softmax")) 300 else largest_magnitude
  if (!isTRUE(max(abs(offset %||% 0)) <= largest)) {
    abort_data("The offset has a value that is missing, infinite or beyond ", largest, ".")
  }
  list(values = values, offset = offset, times = times)
}

# The core's mean losses as they are shown. Several quantiles show the mean of theirs.
shown_losses <- function(losses, loss) {
  losses * boost_losses[[loss$name]]$factor / if (loss$name == "quantile") loss$width else 1
}
