# A cart() fit holds its tree only in rpart's components, so that it stays
# right after another package, such as rpart with snip.rpart(), has edited them.

leaf_marker <- "<leaf>"
deepest_numbered_node <- 30L # 2^31 is too large for an integer

cart_stops <- c("minsplit", "pure", "maxdepth", "no_split", "cp")

# These report a split's improvement as a share of its node's risk.
squared_error_methods <- c("anova", "mrt")

cart_components <- function(grown, response, rows, settings) {
  nodes <- grown$nodes
  nodes$outputs <- (response$outputs %||% identity)(nodes$outputs)
  splits <- grown$splits
  names <- rows$schema$names
  root_risk <- nodes$risk[1L]
  n_splits <- nodes$n_primaries + nodes$n_surrogates
  is_inner <- n_splits > 0L
  var <- rep(leaf_marker, length(n_splits))
  var[is_inner] <- names[splits$variable[first_rows(n_splits)[is_inner]]]

  frame <- list(
    var = var, n = integer_if_small(nodes$n), wt = nodes$weight, dev = nodes$risk,
    yval = nodes$outputs[, 1L] + !is.null(response$classes),
    complexity = relative_to(nodes$complexity, root_risk, settings$cp),
    ncompete = nodes$n_primaries - is_inner, nsurrogate = nodes$n_surrogates
  )
  frame$yval2 <- node_details(nodes$outputs, response)
  if (response$method %in% squared_error_methods) {
    is_primary <- sequence(n_splits) <= rep(nodes$n_primaries, n_splits)
    splits$score <- splits$score /
      ifelse(is_primary, rep(nodes$risk, n_splits), 1)
  }
  by_margin <- order(splits$margin, method = "radix")

  fields <- list(
    frame = number_nodes(new_data_frame(frame)),
    where = stats::setNames(grown$where, row_labels(rows)),
    cptable = cp_table(grown$steps, settings$cp, nodes$weight[1L]),
    numresp = NCOL(frame$yval2 %||% 1) - length(response$classes)
  )
  if (any(is_inner)) {
    fields$splits <- matrix(
      c(splits$count, splits$ncat, splits$score, splits$index, splits$adjusted),
      ncol = 5L, dimnames = list(names[splits$variable],
                                 c("count", "ncat", "improve", "index", "adj"))
    )
  }
  if (nrow(splits$csplit) > 0L) fields$csplit <- splits$csplit
  # What rpart's components have no place for, found by node number or by cut.
  fields$growth <- list(
    node = attr(fields$frame, "row.names"),
    default_branch = nodes$default_branch,
    stop = c(NA, cart_stops)[nodes$stop + 1L],
    cut = splits$index[by_margin], margin = splits$margin[by_margin]
  )
  fields
}

# Risks as shares of the root's, or `otherwise` if the root has no risk.
relative_to <- function(risks, root_risk, otherwise) {
  if (root_risk <= 0) {
    return(rep(otherwise, length(risks)))
  }
  # Multiplying by the reciprocal gives rpart's last digits, but that of a tiny risk overflows.
  if (1 / root_risk < Inf) risks * (1 / root_risk) else risks / root_risk
}

# rpart's `yval2`.
node_details <- function(outputs, response) {
  if (response$method == "mrt") {
    return(outputs[, -1L, drop = FALSE])
  }
  if (is.null(response$classes)) {
    return(if (ncol(outputs) > 1L) outputs)
  }
  counts <- outputs[, -1L, drop = FALSE]
  ratios <- response$core$prior_ratios
  cbind(outputs[, 1L] + 1, counts, class_probabilities(counts, ratios),
        nodeprob = colSums(t(counts) * ratios) / sum(counts[1L, ]))
}

# `counts` has a row for each node, with the weight of each class.
class_probabilities <- function(counts, prior_ratios) {
  adjusted <- counts * rep(prior_ratios, each = nrow(counts))
  # A node may hold nothing but classes whose prior is zero.
  is_empty <- which(rowSums(adjusted) == 0)
  adjusted[is_empty, ] <- counts[is_empty, ]
  adjusted / rowSums(adjusted)
}

cp_table <- function(steps, cp, total_weight) {
  root_risk <- steps$risk[1L]
  table <- cbind(CP = relative_to(steps$complexity, root_risk, cp),
                 nsplit = steps$n_splits,
                 "rel error" = relative_to(steps$risk, root_risk, 1))
  if (length(steps$error) > 0L) {
    spread <- sqrt(pmax(0, steps$squares - steps$error^2 / total_weight))
    errors <- cbind(xerror = steps$error, xstd = spread) / root_risk
    if (nrow(table) == 1L) errors[] <- 0 # as in rpart: there is nothing to pick
    table <- cbind(table, errors)
  }
  rownames(table) <- seq_len(nrow(table))
  table
}

frame_shape <- function(frame) {
  cpp_preorder_shape(2L * (frame$var != leaf_marker))
}

number_nodes <- function(frame) {
  shape <- frame_shape(frame)
  numbers <- seq_along(shape$parent)
  if (max(shape$depth) <= deepest_numbered_node) {
    for (depth in seq_len(max(shape$depth))) {
      at <- which(shape$depth == depth)
      numbers[at] <- 2L * numbers[shape$parent[at]] + (shape$branch[at] - 1L)
    }
  }
  `attr<-`(frame, "row.names", numbers)
}

# Adds what rpart's users and tools expect beside the tree itself.
as_rpart_object <- function(fit, ylevels) {
  schema <- fit$schema
  # Scripts for rpart may pick these by their positions.
  fit <- `oldClass<-`(unclass(fit)[union(c("frame", "where", "call"), names(fit))], class(fit))
  fit$terms <- cart_terms(schema, fit$method)
  if (!is.null(fit[["model"]])) attr(fit$model, "terms") <- fit$terms
  fit$ordered <- stats::setNames(schema$types == "ordered", schema$names)
  is_factor <- schema$types %in% c("factor", "ordered")
  attr(fit, "xlevels") <- stats::setNames(schema$levels, schema$names)[is_factor]
  attr(fit, "ylevels") <- schema$classes %||% ylevels
  refresh_cart(fit)
}

# What must be worked out again whenever the tree changes.
refresh_cart <- function(fit) {
  fit$variable.importance <- cart_importance(fit)
  is_shallow <- max(frame_shape(fit$frame)$depth) <= deepest_numbered_node
  class(fit) <- c(without(class(fit), "rpart"), if (is_shallow) "rpart")
  fit
}

# For each row of `splits`: its `node` as a row of `frame`, and whether it `is_primary` or
# `is_surrogate`. One that is neither is a competitor.
split_roles <- function(fit) cpp_split_roles(fit)

cart_importance <- function(fit) {
  splits <- fit[["splits"]]
  if (is.null(splits)) {
    return(NULL)
  }
  names <- unique(dimnames(splits)[[1L]])
  groups <- list(group = match(dimnames(splits)[[1L]], names), n_groups = length(names))
  totals <- cpp_frame_importance(fit, groups, fit$method %in% squared_error_methods)
  names(totals) <- names
  totals <- totals[!is.na(totals)]
  totals[if (anyDuplicated(totals)) order(-totals, names(totals)) else order(-totals)]
}

most_predictors_in_terms <- 500L

cart_terms <- function(schema, method) {
  if (length(schema$labels) > most_predictors_in_terms) {
    return(NULL)
  }
  predictors <- schema$calls
  is_plain <- lengths(predictors) == 0L
  predictors[is_plain] <- lapply(schema$labels[is_plain], as.name)
  written <- predictors
  written[!is_plain] <- lapply(schema$labels[!is_plain], str2lang)
  summands <- c(written, schema$offsets)
  sum <- if (length(summands) == 0L) 1 else summands[[1L]]
  for (term in summands[-1L]) sum <- call("+", sum, term)

  formula <- schema$formula
  formula[[3L]] <- sum
  terms <- stats::terms.formula(formula, allowDotAsName = TRUE)
  attr(terms, "predvars") <- as.call(c(as.name("list"), schema$response,
                                       predictors, schema$offsets))
  classes <- c(numeric = "numeric", integer = "numeric", logical = "logical",
               factor = "factor", ordered = "ordered")[schema$types]
  classes[is.na(classes)] <- "other"
  response_class <- switch(method, anova = "numeric", class = "factor", "other")
  attr(terms, "dataClasses") <- stats::setNames(
    c(response_class, classes), c(term_label(schema$response), schema$names)
  )
  terms
}

kept_training_data <- function(keeps, rows, response) {
  kept <- list()
  if (keeps[["y"]]) kept$y <- response$y
  if (response$method == "exp") {
    kept$followed <- list(y = rows$y, weights = own_copy(case_weights(rows)))
  }
  if (keeps[["model"]]) {
    has_only_weights <- isTRUE(rows$schema$counts_are_weights)
    kept$model <- rows_frame(if (has_only_weights) growing_rows(rows) else rows)
  }
  if (keeps[["x"]]) {
    n_rows <- rows$table$n_rows
    kept$x <- matrix(vapply(rows$table$columns, as.double, numeric(n_rows)),
                     n_rows,
                     dimnames = list(row_labels(rows), rows$schema$names))
    kept$wt <- row_weights(rows)
  }
  kept
}
