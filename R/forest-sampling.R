# How each tree's rows are drawn. A unit is a row or, with `groups`, a group:
#   groups   each row's unit, or NULL
#   strata   each unit's stratum, or 0 if it has no weight and is never drawn;
#            NULL if all are in one
#   sizes    the number of units drawn from each stratum
# With counts and no groups, each of a row's copies is drawn as a unit of its own.
sampling_plan <- function(fit, replace, sampsize, rows) {
  replace <- check_flag(replace)
  if (fit$unsupervised && !(is.null(rows$strata) && is.null(rows$groups))) {
    abort_argument("strata", "and `groups` need a response.")
  }
  strata <- rows$strata
  if (is.null(strata) && (length(sampsize) > 1L || is.character(sampsize))) {
    if (!is.factor(fit$y)) {
      abort_argument("strata", "is needed for a `sampsize` by stratum.")
    }
    strata <- fit$y
  }
  groups <- if (!is.null(rows$groups)) match(rows$groups, unique(rows$groups))
  unit_strata <- strata_of_units(strata, groups, forest_weights(fit), NROW(fit$y))
  is_drawn <- unit_strata > 0L
  available <- sum_by(if (is.null(groups)) fit[["counts"]][is_drawn], unit_strata[is_drawn],
                      max(nlevels(strata), 1L))
  names(available) <- levels(strata)
  list(replace = replace, groups = groups,
       strata = if (any(unit_strata != 1L)) unit_strata,
       sizes = integer_if_small(sample_sizes(sampsize, available, replace)))
}

strata_of_units <- function(strata, groups, weights, n_rows) {
  codes <- if (is.null(strata)) rep(1L, n_rows) else as.integer(strata)
  if (!is.null(groups)) {
    used <- if (is.null(weights)) seq_len(n_rows) else which(weights > 0)
    group_codes <- replace(integer(max(groups)), groups[used], codes[used])
    if (any(codes[used] != group_codes[groups[used]])) {
      abort_argument("groups", "must each lie within one stratum.")
    }
    return(group_codes)
  }
  if (is.null(weights)) codes else codes * (weights > 0)
}

# Drawing more than this many times the units can only be a mistake.
most_draws_per_unit <- 100

sample_sizes <- function(sampsize, available, replace) {
  usual <- function(n) if (replace) n else ceiling(0.632 * n)
  if (is.null(sampsize)) {
    return(usual(available))
  }
  if (is.character(sampsize)) {
    check_choice(sampsize, "balanced")
    return(usual(min(available[available > 0L])) * (available > 0L))
  }
  if (!is.numeric(sampsize) || !length(sampsize) %in% c(1L, length(available)) ||
        !isTRUE(all(sampsize >= 0) && any(sampsize >= 1))) {
    abort_argument("sampsize", "must be a number of rows, 1 or more",
                   if (length(available) > 1L) {
                     paste(", or one for each of the", length(available),
                           "strata")
                   }, ".")
  }
  sizes <- if (length(sampsize) == 1L) {
    diff(c(0, round(floor(sampsize) * cumsum(available) / sum(available))))
  } else {
    floor(sampsize[order_by_name(names(sampsize), names(available), "sampsize")])
  }
  most <- if (replace) most_draws_per_unit * available else available
  over <- which(!(sizes <= pmin(most, most_cases)) %in% TRUE)
  if (length(over) > 0L) {
    abort_argument("sampsize", "asks for ", sizes[over[1L]], " of the ",
                   available[over[1L]], " rows or groups",
                   if (length(available) > 1L) {
                     paste0(" in \"", names(available)[over[1L]], "\"")
                   },
                   if (!replace) ", without replacement", ".")
  }
  sizes
}

# The plan as the glue reads it.
core_sampling <- function(fit) {
  sampling <- fit$sampling
  sampling$counts <- fit[["counts"]]
  n_units <- if (is.null(sampling$groups) && is.double(sampling$counts)) sum(sampling$counts)
  if (!is_at_most(sampling$sizes, most_draws_per_unit * (n_units %||% NROW(fit$y))) ||
        !is_at_most(sampling$groups %||% 0L, NROW(fit$y))) {
    abort_damaged("sampling")
  }
  sampling$sizes <- as.double(sampling$sizes)
  sampling$strata <- sampling$strata %||%
    rep(1L, if (is.null(sampling$groups)) NROW(fit$y) else max(sampling$groups))
  sampling
}
