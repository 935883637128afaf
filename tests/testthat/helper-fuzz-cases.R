# Random awkward tables and arguments, drawn from R's generator. helper-fuzz.R runs them.

one_of <- function(...) ...elt(sample.int(...length(), 1L))
chance <- function(share) stats::runif(1L) < share
draw_from <- function(values, n) values[sample.int(length(values), n, TRUE)]

fuzz_labels <- c("a", "b", "", "NA", "it's", "a,b", "caf\u00e9", "\"q\"", "%s", "A", " ", "1")

# Every kind of column follows `signal` a little, so that models have something to find.
fuzz_numbers <- function(signal) {
  n <- length(signal)
  x <- signal + stats::rnorm(n, sd = one_of(0, 0.3, 2))
  if (chance(0.5)) {
    return(one_of(x, round(x), sort(x), exp(5 * x)))
  }
  one_of(
    x * 1e50, x * 1e-50, x * 1e-170, x * 1e-310, x + 1e9, x + 1e15, rep(x[1L], n),
    1 + (x > 0) * .Machine$double.eps, as.double(seq_len(n) == 1L), replace(x, min(n, 1L), 1e30),
    ifelse(x > 0, 0, -0), as.integer(round(x)), ifelse(x > 0, 1L, -1L) * .Machine$integer.max,
    one_of(x * 1e300, sign(x) * .Machine$double.xmax, replace(x, x > 1, Inf), x * Inf)
  )
}

fuzz_factor <- function(signal, n_levels = one_of(1L, 2L, 3L, 5L, 12L, 40L, 70L)) {
  labels <- c(sample(fuzz_labels), paste0("l", 1:60))[seq_len(n_levels)]
  place <- stats::pnorm(signal + stats::rnorm(length(signal), sd = one_of(0, 0.5, 2)))
  # Some levels go unused.
  codes <- 1L + as.integer(place * n_levels * one_of(0.999, 0.999, 0.999, 0.6))
  structure(codes, levels = labels, class = "factor")
}

with_gaps <- function(x, share) {
  if (is.raw(x)) {
    return(x)
  }
  x[stats::runif(length(x)) < share] <- if (is.double(x) && chance(0.2)) NaN else NA
  x
}

fuzz_column <- function(signal, least_missing = 0) {
  if (chance(0.003)) {
    return(one_of(as.list(signal), signal * 1i, as.raw(signal > 0)))
  }
  column <- one_of(
    fuzz_numbers(signal), fuzz_numbers(signal), fuzz_numbers(signal), fuzz_factor(signal),
    one_of(signal > 0, as.character(fuzz_factor(signal)), as.ordered(fuzz_factor(signal)),
           addNA(with_gaps(fuzz_factor(signal), 0.2))),
    one_of(.Date(round(18000 + 9 * signal)), .POSIXct(1.6e9 + 999 * signal, "UTC"),
           .difftime(signal, "mins"), I(signal), cbind(u = signal, v = rev(signal)))
  )
  with_gaps(column, max(least_missing, one_of(0, 0, 0, 0, 0.1, 0.1, 0.5, one_of(0.9, 1))))
}

fuzz_survival <- function(signal) {
  status <- draw_from(one_of(0, 1, 0:1, 0:1, 0:1), length(signal))
  structure(cbind(time = fuzz_response(signal, "amount"), status = status), type = "right",
            class = "Surv")
}

fuzz_response <- function(signal, kind) {
  response <- switch(kind,
    number = if (chance(0.6)) signal else fuzz_numbers(signal),
    "two classes" = one_of(fuzz_factor(signal, 2L), signal > 0, ifelse(signal > 1, "y", "n")),
    classes = fuzz_factor(signal, one_of(1L, 2L, 3L, 3L, 4L, 9L)),
    count = stats::rpois(length(signal), exp(signal) * one_of(0, 0.1, 1, 1, 1e9)),
    amount = if (chance(0.6)) exp(signal) else abs(fuzz_numbers(signal)),
    several = cbind(u = fuzz_numbers(signal), v = if (chance(0.6)) -signal else rev(signal)),
    exposure = return(cbind(fuzz_response(-signal, "amount"), fuzz_response(signal, "count"))),
    survival = return(fuzz_survival(signal)),
    anything = fuzz_column(signal)
  )
  with_gaps(response, one_of(0, 0, 0, 0, 0.1))
}

# The response is `y`, and the other columns have awkward names.
fuzz_table <- function(kind) {
  n <- if (chance(0.15)) sample.int(6L, 1L) - 1L else one_of(8L, 15L, 24L, 33L, 40L, 65L)
  # Only a long table fills all of boosting's bins, and is screened by cart().
  if (chance(0.03)) n <- 1100L
  signal <- stats::rnorm(n)
  least_missing <- if (n > 1000L) one_of(0, 0.6) else 0
  columns <- lapply(seq_len(one_of(1L, 1L, 2L, 2L, 3L, 3L, 5L, one_of(0L, 9L))),
                    function(j) fuzz_column(signal, least_missing))
  names(columns) <- sample(c("x", "z", "my x", "2nd", "a`b", "{x}", "%s", "n", "class", "\u00e9"),
                           length(columns))
  columns$y <- fuzz_response(signal, kind)
  structure(columns, class = "data.frame", row.names = .set_row_names(n))
}

fuzz_weights <- function(n) {
  one_of(stats::runif(n), draw_from(0:3, n), rep(1e-200, n), rep(1e55, n), rep(0.1, n),
         10^stats::runif(n, -30, 30), as.double(seq_len(n) == n), draw_from(c(1e-320, 1), n),
         draw_from(c(1, 1e17), n), draw_from(c(TRUE, FALSE), n))
}

fuzz_nonsense <- function() {
  one_of(NA, NA_real_, NA_character_, NaN, -1, 0, 0.5, Inf, -Inf, 1e10, "a", "", TRUE, c(1, 2),
         numeric(), character(), list(), list(1), factor("a"), matrix(2), 1i, identity, NULL)
}

# A value that the argument often takes, or one at the edge of its range. NULL leaves it out.
fuzz_argument <- function(name, table) {
  n <- nrow(table)
  n_classes <- max(nlevels(table$y), 2L)
  switch(name,
    weights = fuzz_weights(n),
    counts = if (chance(0.5)) draw_from(one_of(0:3, 0:3, c(1, 500), c(0, 1, 1e12)), n),
    subset = if (chance(0.3)) one_of(stats::runif(n) < 0.8, draw_from(seq_len(n), n), -1L),
    na.action = if (chance(0.3)) one_of(stats::na.omit, stats::na.exclude, "na.pass"),
    threads = one_of(1L, 2L, 3L),
    minsplit = , minbucket = , minspan = , endspan = one_of(0, 1, 1, 2, 2, 5, 1e10),
    maxdepth = , maxcompete = , maxsurrogate = one_of(0, 1, 2, 30, 1e10),
    # A term for every row of a long table would take long enough to be mistaken for a hang.
    nk = one_of(1, 2, 3, 7, ifelse(n > 1000L, 30, 1e10)),
    nodesize = , maxnodes = , maxleaves = , maxboxes = , nprune = , degree = ,
    window = one_of(1, 2, 3, 7, 1e10),
    xval = , nfold = , folds = , bins = one_of(2, 2, 3, 5, one_of(0, 1e10)),
    prune = , raise = , binary = , replace = , simplify = , keep_data = ,
    model = chance(0.5),
    cp = , alpha = , alpha_merge = , minvariance = , saving = , thresh = ,
    minshare = one_of(0, 0, 1e-300, 0.01, 0.3, 1),
    confidence = , trim = , peel = , paste = one_of(0.001, 0.1, 0.3, 0.5),
    smoothing = , penalty = , se = one_of(0, 0, 1e-300, 1, 100),
    usesurrogate = one_of(0, 1, 2),
    surrogatestyle = one_of(0, 1),
    ntree = one_of(1, 2, 9),
    mtry = sample.int(max(1L, ncol(table) - 1L), 1L),
    iterations = one_of(0, 1, 3, 25, "cv", "aic"),
    criterion = if (!is.numeric(table$y) || chance(0.1)) {
      one_of("gain", "gain_ratio", "gini", "accuracy", "chisq")
    },
    pmethod = one_of("backward", "cv", "none"),
    direction = one_of("high", "low"),
    support = if (chance(0.5)) one_of(1e-9, 0.3, 1, NA),
    sampsize = if (chance(0.5)) one_of(1, n, 3 * n, "balanced", draw_from(0:2, n_classes)),
    strata = , groups = if (chance(0.4)) draw_from(1:3, n),
    classwt = if (is.factor(table$y)) 10^stats::runif(nlevels(table$y), -5, 5),
    cost = if (chance(0.5)) 10^stats::runif(ncol(table) - 1L, -9, 9),
    loss = if (chance(0.3)) draw_from(names(boost_losses), 1L),
    learning_rate = one_of(0.3, 1, 1),
    subsample = one_of(1e-9, 0.1, 0.5, 1),
    l2 = one_of(0, 0, 1e-300, 1, 1e10),
    cuts = one_of("best", "random"),
    monotone = if (chance(0.3)) fuzz_monotone(table),
    quantiles = if (chance(0.1)) one_of(0.5, c(0.9, 0.1), c(1e-9, 1 - 1e-9)),
    delta = if (chance(0.1)) one_of(1e-300, 1, 1e300),
    power = if (chance(0.1)) one_of(1.001, 1.5, 1.999),
    validation = if (chance(0.5)) fuzz_rows(table),
    time_limit = one_of(1e-9, 1, 10),
    method = if (chance(0.5)) one_of("anova", "class", "poisson", "exp", "mrt"),
    split_missing = chance(0.5),
    parms = one_of(list(split = one_of("information", "misclassification")),
                   list(prior = proportions(draw_from(c(0, 1, 1e-9, 5), n_classes))),
                   list(loss = (1 - diag(n_classes)) * draw_from(c(0, 1, 1, 1e9), n_classes^2))),
    splits = fuzz_splits(table),
    finish = one_of(c45, stump, cart, chaid),
    relevance = one_of(function(counts) -sum(counts), function(counts) NA, function(counts) Inf)
  )
}

fuzz_monotone <- function(table) {
  names <- names(Filter(is.numeric, table[names(table) != "y"]))
  if (length(names) > 0L) stats::setNames(one_of(-1, 1), draw_from(names, 1L))
}

fuzz_splits <- function(table) {
  j <- sample.int(max(1L, ncol(table) - 1L), 1L)
  name <- as.name(names(table)[j])
  value <- table[[j]][1L]
  test <- one_of(name, call(one_of("<", "<=", ">", "=="), name, value))
  list("1" = stats::as.formula(call("~", test), baseenv()))
}

fuzz_response_kind <- function(model) {
  if (chance(0.04)) {
    one_of("anything", "anything", "several", "survival")
  } else if (identical(model$label %||% model$name, "cart") && chance(0.2)) {
    one_of("exposure", "survival")
  } else {
    draw_from(model$responses, 1L)
  }
}

fuzz_arguments <- function(model, table) {
  names <- c(names(formals(model$name)),
             if (startsWith(model$name, "cart")) names(formals(cart_control)))
  # These two models refuse `xval` but for rare settings.
  rare <- if (model$name %in% c("adtree", "cart_lines") && chance(0.8)) "xval"
  # A variant keeps the settings that make it one.
  fixed <- intersect(c("method", "loss", "cuts"), names(model$settings))
  names <- setdiff(names, c("formula", "data", "...", rare, fixed))
  arguments <- lapply(model$settings, eval)
  if (!is.null(arguments$monotone)) arguments$monotone <- fuzz_monotone(table)
  for (name in names[stats::runif(length(names)) < one_of(0.1, 0.3, 0.5)]) {
    value <- fuzz_argument(name, table)
    if (!is.null(value)) arguments[[name]] <- value
  }
  if (chance(0.08)) arguments[draw_from(names, 1L)] <- list(fuzz_nonsense())
  arguments
}

# The `table` and the `arguments` for a row of helper-models.R or helper-variants.R. Unless the case
# `has_formula`, the arguments have the table as `x` and `y`.
fuzz_case <- function(model) {
  table <- fuzz_table(fuzz_response_kind(model))
  predictors <- table[names(table) != "y"]
  if (isTRUE(model$is_sparse)) {
    predictors <- as_sparse_x(Filter(function(x) is.numeric(x) && !is.matrix(x), predictors))
    table <- `$<-`(as.data.frame(as.matrix(predictors), optional = TRUE), "y", table$y)
  }
  arguments <- fuzz_arguments(model, table)
  takes_xy <- model$name %in% c("random_forest", "boosted_trees")
  has_formula <- !isTRUE(model$is_sparse) && !(takes_xy && chance(0.15))
  if (!has_formula) arguments[c("x", "y")] <- list(predictors, table$y)
  list(table = table, arguments = arguments, has_formula = has_formula)
}

# A copy with one part spoilt: wholly, as damaged_copies() does it, or in a single place.
fuzz_damage <- function(x) {
  if (is.list(x) && length(x) > 0L && chance(0.95)) {
    # Parts with many numbers are those that the core reads.
    sizes <- vapply(x, function(part) sum(rapply(list(part), is.numeric)), 0)
    i <- sample.int(length(x), 1L, prob = 0.3 + sizes)
    copy <- unclass(x)
    copy[i] <- list(fuzz_damage(copy[[i]]))
    return(`oldClass<-`(copy, oldClass(x)))
  }
  if (!is.numeric(x) || length(x) == 0L) {
    return(fuzz_nonsense())
  }
  i <- sample.int(length(x), 1L)
  one_of(draw_from(damaged_copies(x), 1L)[[1L]], c(x, x[i]),
         replace(x, i, one_of(NA, -1L, 0L, 2e9L, draw_from(x, 1L))),
         replace(x, i, suppressWarnings(x[i] + one_of(-1L, 1L, 2L))))
}
