#' Identifiers, and factors with many levels
#'
#' A factor with many levels can seem to explain any response, because the mean of a level with few
#' rows is mostly the noise of those rows. [m5()], [cart_lines()], [lmt()], [nbtree()], [adtree()],
#' [mars_splines()] and [prim_boxes()] therefore treat an unordered factor, or text, with 16 or more
#' levels in three steps.
#'
#' 1. The model is fitted without the factor.
#' 2. If rows that share a level have errors no more alike than chance would make them, that model
#'    is the result, and `print()` says that the factor was left out. This is what happens to an
#'    identifier. It also happens to a factor that changes the slopes of other predictors but, on
#'    average, not the response.
#' 3. Otherwise each level gets a *score*: its mean error, shrunk towards 0 as a mixed model would
#'    shrink it, which is most for the levels with fewest rows. The model is fitted again with the
#'    score as a number in place of the factor, and shows it as `score(name)`. During that fit, a
#'    row of a small level takes its score from the level's other rows, so that it cannot predict
#'    itself.
#'
#' One number cannot describe three or more classes. Levels with similar effects on the classes are
#' then put in a *group*, and the model shows `group(name)`.
#'
#' The splits of model trees and the bounds of boxes are shown as the sets of levels that they stand
#' for. In `cart_lines()` a row does count towards its own score, so the factor is used only if the
#' levels' means are more signal than noise.
#'
#' The model's `level_scores` is a list with the score or group of each level of each such factor.
#' It is empty for a factor that was left out. A level without training rows counts as missing.
#'
#' @examples
#' # Simulated: the shop matters, and the receipt's number does not.
#' set.seed(1)
#' sales <- data.frame(receipt = paste0("r", 1:400), shop = sample(LETTERS, 400, TRUE),
#'                     price = runif(400))
#' sales$amount <- 20 - 5 * sales$price + match(sales$shop, LETTERS) %% 7 + rnorm(400)
#' m5(amount ~ ., sales)
#' @name many-levels
NULL

least_scored_levels <- 16L

many_level_factors <- function(rows) {
  table <- rows$table
  has_many <- function(j) {
    sum(tabulate(table$columns[[j]][row_weights(rows) > 0]) > 0L) >= least_scored_levels
  }
  Filter(has_many, which(table$nominal & table$n_levels >= least_scored_levels))
}

# Gives the model that `fit(rows)` makes, after the steps above. `fit` must keep `rows$level_scores`
# in the model, and fit it to `rows$scored_table`. `coding` is one of the two functions below.
fit_with_level_scores <- function(rows, fit, execution, coding = score_leaving_out) {
  rows$scored_table <- rows$table
  many <- many_level_factors(rows)
  if (length(many) == 0L) {
    return(fit(rows))
  }
  rows$level_scores <- stats::setNames(rep(list(numeric()), length(many)), rows$schema$names[many])
  rows$scored_table <- scored_table(rows$table, rows)
  without_factors <- fit(rows)

  errors <- model_errors(without_factors, rows, execution)
  codings <- lapply(joint_level_effects(rows$table$columns[many], errors), function(effects) {
    if (!is.null(effects)) coding(effects)
  })
  used <- which(lengths(codings) > 0L)
  if (length(used) == 0L) {
    return(without_factors)
  }
  rows$level_scores[used] <- Map(stats::setNames, lapply(codings[used], `[[`, "by_level"),
                                 rows$schema$levels[many[used]])
  rows$scored_table <- scored_table(rows$table, rows)
  for (i in used) {
    own <- codings[[i]]$by_row
    if (!is.null(own)) rows$scored_table$columns[[many[i]]][errors$kept] <- own
  }
  fit(rows)
}

# A coding turns the result of level_effects() into scores or groups `by_level`, and perhaps others
# `by_row` to be fitted on. It gives NULL to leave the factor out. A row only ever takes a value
# that some level has, so that every branch of a split has a level.
score_leaving_out <- function(effects) {
  if (ncol(effects$by_level) > 1L) {
    return(group_levels(effects))
  }
  scores <- round_scores(effects$by_level)
  values <- sort(unique(scores))
  middles <- (values[-1L] + values[-length(values)]) / 2
  list(by_level = scores, by_row = values[findInterval(effects$by_row, middles) + 1L])
}

score_if_reliable <- function(effects) {
  if (effects$reliability > 0.5) list(by_level = round_scores(effects$by_level))
}

# Four digits lose nothing of use, and let print() show the scores exactly.
round_scores <- function(x) round(c(x), 3 - floor(log10(max(abs(x), na.rm = TRUE))))

# Clusters the levels by k-means, from starting points that are chosen to lie far apart.
group_levels <- function(effects) {
  scale <- max(abs(effects$by_level), na.rm = TRUE)
  # Rounded, so that levels with equal effects are never told apart by the order of a sum.
  by_level <- round(effects$by_level / scale, 6L)
  points <- stats::na.omit(by_level)
  nearest <- function(x, centres) {
    max.col(sweep(x %*% t(centres), 2L, rowSums(centres^2) / 2), "first")
  }
  starts <- integer()
  distances <- rowSums(points^2)
  while (length(starts) < 2L * ncol(points) + 4L && max(distances) > 0) {
    start <- which.max(distances)
    from_start <- colSums((t(points) - points[start, ])^2)
    distances <- if (length(starts) == 0L) from_start else pmin(distances, from_start)
    starts <- c(starts, start)
  }
  centres <- points[starts, , drop = FALSE]
  for (step in 1:10) {
    group <- nearest(points, centres)
    centres <- rowsum(points, group) / c(table(group))
  }
  centres <- centres[unique(nearest(points, centres)), , drop = FALSE]
  list(by_level = nearest(by_level, centres),
       by_row = nearest(round(effects$by_row / scale, 6L), centres))
}

# The `level_scores` of a model or of rows, by predictor. They are NULL for the other predictors,
# and integers for groups.
scores_by_variable <- function(fit) {
  scores <- fit[["level_scores"]]
  schema <- fit[["schema"]]
  all <- vector("list", length(schema$names))
  if (length(scores) == 0L) {
    return(all)
  }
  variables <- match(names(scores), schema$names)
  is_sound <- function(x, n) {
    is.numeric(x) && length(x) %in% c(0L, n) && (is.double(x) || all(x %in% c(seq_len(n), NA)))
  }
  if (!is.list(scores) || length(variables) == 0L || anyNA(variables) ||
        !all(mapply(is_sound, scores, lengths(schema$levels)[variables]))) {
    abort_damaged("level_scores")
  }
  replace(all, variables, scores)
}

scored_variables <- function(fit) which(!vapply(scores_by_variable(fit), is.null, NA))

# The predictors as a model's terms and tests read them, with scores or groups in place of levels.
scored_schema <- function(fit) {
  schema <- fit$schema
  scores <- scores_by_variable(fit)
  for (j in scored_variables(fit)) {
    is_grouped <- is.integer(scores[[j]])
    schema$names[j] <- paste0(if (is_grouped) "group(" else "score(", schema$names[j], ")")
    schema$types[j] <- if (is_grouped) "factor" else "numeric"
    groups <- if (is_grouped) as.character(seq_len(max(scores[[j]], 0L, na.rm = TRUE)))
    schema$levels[j] <- list(groups)
  }
  schema
}

scored_table <- function(table, fit) {
  if (length(fit[["level_scores"]]) == 0L) {
    return(table)
  }
  scores <- scores_by_variable(fit)
  for (j in scored_variables(fit)) {
    table$columns[[j]] <- unname(scores[[j]])[as.integer(table$columns[[j]])]
  }
  new_table(table$columns, scored_schema(fit), table$n_rows)
}

# Rewrites a tree's splits on scores and groups as splits on the levels themselves, which is the
# form that every tool for trees reads.
with_level_splits <- function(nodes, rows) {
  scores <- scores_by_variable(rows)
  changed <- which(lengths(scores)[nodes$variable] > 0L)
  if (length(changed) == 0L) {
    return(nodes)
  }
  by_split <- function(x, sizes) split(x, factor(rep(seq_along(sizes), sizes), seq_along(sizes)))
  cuts <- by_split(nodes$cuts, nodes$n_cuts)
  branches <- by_split(nodes$branches, bin_counts(nodes, scored_schema(rows)))
  for (i in changed) {
    bins <- scores[[nodes$variable[i]]]
    if (nodes$n_cuts[i] > 0L) bins <- findInterval(bins, cuts[[i]]) + 1L
    branches[[i]] <- replace(branches[[i]][bins], is.na(bins), 0L)
  }
  nodes$cuts <- as.double(unlist(cuts[-changed]))
  nodes$branches <- unlist(branches, use.names = FALSE)
  nodes$n_cuts[changed] <- 0L
  nodes$margin[changed] <- 0
  if (!is.null(nodes$inclusive)) nodes$inclusive[changed] <- FALSE
  nodes
}

most_shown_scores <- 30L

# For print(): the scores of the `shown` predictors, and the factors that were left out.
describe_level_scores <- function(fit, shown = integer()) {
  scores <- scores_by_variable(fit)
  scored <- scored_variables(fit)
  left_out <- fit$schema$names[scored[lengths(scores)[scored] == 0L]]
  lists <- vapply(intersect(which(lengths(scores) > 0L), shown), function(j) {
    own <- scores[[j]][!is.na(scores[[j]])]
    listed <- if (length(own) > most_shown_scores) own[1:5] else own
    paste0(scored_schema(fit)$names[j], " is ",
           paste(sprintf("%.15g", listed), "for", quote_labels(names(listed)), collapse = ", "),
           if (length(listed) < length(own)) {
             paste(", and so on: the model's `level_scores` has all", length(own))
           }, ".")
  }, "")
  strwrap(c(lists, if (length(left_out) > 0L) {
    paste0("Left out for having many levels with too little to tell them apart: ",
           enumerate(left_out, ""), ".")
  }), exdent = 2L)
}
