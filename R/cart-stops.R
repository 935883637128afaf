# Why a cart() tree stopped growing, and what would take a lone root further.

# The lines that print() adds below the nodes.
explain_stops <- function(fit, nodes) {
  if (length(nodes$id) == 1L) {
    advice <- fit$growth$advice
    return(c("", strwrap(paste("The tree is only a root:", explain_root(fit))),
             if (!is.null(advice)) c("These settings give a split:", paste0("  ", advice))))
  }
  n_stopped <- sum(fit$growth$stop[match(nodes$id, fit$growth$node)] %in% "maxdepth")
  if (n_stopped > 0L) {
    c("", paste0("The depth limit, maxdepth = ", fit$control$maxdepth, ", kept ",
                 count_of(n_stopped, "leaf", "leaves"), " from being split."))
  }
}

explain_root <- function(fit) {
  control <- fit$control
  reason <- fit$growth$stop[1L]
  switch(
    if (is.na(reason)) "pruned" else reason,
    minsplit = paste0("it has ", count_of(fit$frame$n[1L], "row"),
                      ", fewer than minsplit = ", format_whole(control$minsplit), "."),
    pure = "it already predicts every row without loss.",
    maxdepth = "maxdepth is 0.",
    no_split = paste0(
      "no predictor has a split that gains anything and leaves minbucket = ",
      format_whole(control$minbucket), " rows",
      if (control$minshare > 0) paste(" and minshare =", control$minshare),
      " on each side."
    ),
    cp = if (fit$method == "class" && identical(fit$growth$root_saving, 0)) {
      paste("its best split predicts the same class on both sides, and so does not lower the",
            "error. That is common when a class is rare.")
    } else {
      paste0("no split lowers the error by more than cp = ", control$cp, " of the root's.")
    },
    maxleaves = paste0("no larger subtree has at most maxleaves = ", control$maxleaves, " leaves."),
    "its splits were pruned away."
  )
}

# The share of the root's risk that its best split saves: 0 for mere rounding error, and NA if the
# core found no split or sought none.
root_saving <- function(grown) {
  share <- grown$root_saving / grown$nodes$risk[1L]
  if (is.na(share)) NA else if (share > 1e-9) share else 0
}

# Arguments that give a split, as text, or NULL if none of those tried does. A split that saves more
# than cp by itself is kept whatever grows below it, so each trial needs to grow only one split.
advise_on_root <- function(grown, rows, method, parms, control, cost, execution) {
  if (!cart_stops[grown$nodes$stop[1L]] %in% c("minsplit", "no_split", "cp")) {
    return(NULL)
  }
  for (changes in changes_to_try(rows, parms, control)) {
    saving <- if (length(changes) == 0L) root_saving(grown) else NA
    if (is.na(saving)) {
      trial <- control
      trial[names(changes)] <- changes
      trial[c("cp", "maxdepth", "xval", "maxcompete")] <- list(0, 1L, 0L, 0L)
      response <- cart_response(rows, eval(changes$parms, baseenv()) %||% parms, method)
      settings <- cart_settings(trial, cost, rows)
      saving <- root_saving(cpp_cart(rows, response$core, settings, execution))
    }
    if (isTRUE(saving > 0)) {
      if (saving <= control$cp * (1 + 1e-6)) changes$cp <- round_below(saving)
      if (control$maxleaves < .Machine$integer.max) changes$maxleaves <- Inf
      if (control$maxdepth == 0L) changes$maxdepth <- 1
      return(paste(names(changes), "=", vapply(changes, deparse1, ""), collapse = ", "))
    }
  }
}

# Changes of settings that might give a split, the mildest first: none, then equal priors, then the
# same two with smaller nodes.
changes_to_try <- function(rows, parms, control) {
  n_rows <- as.double(n_cases(rows))
  smaller <- function(minbucket) {
    c(list(minsplit = min(control$minsplit, n_rows), minbucket = minbucket),
      if (control$minshare > 0) list(minshare = 0))
  }
  sizes <- list(smaller(max(1, min(control$minbucket, n_rows %/% 3))), smaller(1))
  if (n_rows >= control$minsplit) {
    is_new <- vapply(sizes, function(size) !identical(size, control[names(size)]), NA)
    sizes <- c(list(list()), sizes[is_new])
  }
  n_classes <- as.double(length(rows$schema$classes))
  if (n_classes == 0) {
    return(unique(sizes))
  }
  parms <- check_parms(parms, class_parms)
  parms$prior <- bquote(rep(1 / .(n_classes), .(n_classes)))
  equal_priors <- list(parms = as.call(c(quote(list), parms)))
  unlist(lapply(unique(sizes), function(size) list(size, c(size, equal_priors))), recursive = FALSE)
}

# The greatest number of one significant digit that is clearly less than `x`.
round_below <- function(x) {
  x <- x * (1 - 1e-6)
  unit <- 10^floor(log10(x))
  signif(floor(x / unit) * unit, 1L)
}
