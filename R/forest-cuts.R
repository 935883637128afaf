# A packed tree keeps its cuts, but not the values on either side of them, which say how far a cut
# may be rounded when it is shown. So those values are looked up in the training rows.

# Rounding a cut by this share of its size undoes the rounding error of a midpoint.
midpoint_error <- 1e-14

# Gives the node table of one of the model's trees its `margin` and `written_cuts`.
with_short_cuts <- function(nodes, fit, data, caller) {
  rows <- if (is.null(data)) {
    tryCatch(model_rows(fit, NULL, caller), coppice_error = function(e) NULL)
  } else {
    model_rows(fit, data, caller)
  }
  cuts <- nodes$cuts
  margin <- ifelse(is.finite(cuts), abs(cuts) * midpoint_error, 0)
  if (!is.null(rows)) {
    is_present <- row_counts(rows) > 0
    variables <- rep(nodes$variable, nodes$n_cuts)
    for (own in split(seq_along(cuts), variables)) {
      values <- as.double(unclass(rows$table$columns[[variables[own[1L]]]]))[is_present]
      found <- cuts_among_values(cuts[own], c(-Inf, sort(values), Inf))
      cuts[own] <- found$cuts
      margin[own] <- found$margin
    }
  }
  nodes$written_cuts <- cuts
  nodes$margin[nodes$n_cuts > 0L] <- margin
  nodes
}

# Cuts that divide the ascending `values` as the given ones do, and their margins.
cuts_among_values <- function(cuts, values) {
  place <- pmax(findInterval(cuts, values, left.open = TRUE), 1L)
  below <- values[place]
  above <- values[place + 1L]
  # A midpoint can all but equal a value that the node did not hold, as that of 1.4 and 1.8 does
  # 1.6. If that value goes right, it serves as the cut. If it goes left, the cut must stand clear
  # of it.
  slack <- abs(cuts) * midpoint_error
  middle <- below / 2 + above / 2
  is_finite <- is.finite(middle)
  on_above <- which(is_finite & above - cuts <= slack)
  on_below <- which(is_finite & cuts - below <= slack & middle > below)
  cuts[on_above] <- above[on_above]
  cuts[on_below] <- middle[on_below]
  list(cuts = cuts, margin = ifelse(is_finite, pmin(cuts - below, above - cuts), 0))
}
