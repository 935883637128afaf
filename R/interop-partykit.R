#' Convert a tree for partykit
#'
#' Turns a binary or multiway tree with a constant in each leaf into a
#' `constparty`, which partykit can print, draw and prune. Its nodes are
#' numbered as the rows of [tree_nodes()].
#'
#' The party reads new data as the tree does, and predicts the tree's own
#' numbers, classes and probabilities, so priors and losses still count. There
#' is one difference, since partykit sends every row to one leaf. A row that
#' would stop at an inner node, or be spread over its branches as in [c45()],
#' takes the heaviest branch.
#'
#' For survival times the party does as partykit's own do: it predicts each leaf's median, or with
#' `type = "prob"` its Kaplan-Meier curve.
#'
#' @param obj A single tree.
#' @param data The rows that partykit's plots show in the leaves. By default the
#'   training rows, which are found again through the model's call.
#' @param ... Must be empty.
#' @return A list of class `constparty`.
#' @examplesIf requireNamespace("partykit", quietly = TRUE)
#' party <- partykit::as.party(c45(Species ~ ., iris), data = iris)
#' party
#' plot(party)
#' @exportS3Method partykit::as.party
as.party.coppice_tree <- function(obj, data = NULL, ...) {
  check_dots_empty(...)
  obj <- check_tree(obj)
  if (has_leaf_models(obj)) {
    abort_argument("obj", "has models in its leaves, which a party cannot hold.")
  }
  schema <- obj$schema
  rows <- judged_rows(obj, data, parent.frame())
  predictors <- party_frame(rows)
  root <- party_nodes(node_table(obj), schema)
  fitted <- list("(fitted)" = partykit::fitted_node(root, predictors),
                 "(response)" = outcome_of(obj)$values(rows) %||% rows$response)
  fitted[["(weights)"]] <- case_weights(rows)
  party <- partykit::party(root, predictors, new_data_frame(fitted),
                           terms = cart_terms(schema, "other"),
                           info = list(schema = schema))
  class(party) <- c("coppice_party", "constparty", class(party))
  party
}

# The predictors as factors and finite numbers: partykit takes Inf for missing.
party_frame <- function(rows) {
  table <- rows$table
  schema <- rows$schema
  columns <- Map(function(x, levels) {
    if (length(levels) > 0L) as_classes(x, levels) else nearest_finite(as.double(x))
  }, table$columns, schema$levels)
  new_data_frame(stats::setNames(columns, schema$names), table$n_rows)
}

nearest_finite <- function(x) pmax(pmin(x, .Machine$double.xmax), -.Machine$double.xmax)

# Built from the leaves up, so that depth costs no recursion.
party_nodes <- function(nodes, schema) {
  ids <- seq_along(nodes$parent)
  children <- split(ids, factor(nodes$parent, ids))
  splits <- lapply(unpack_splits(nodes, schema), party_split, schema)
  first_split <- primary_splits(nodes)
  predictions <- node_predictions(nodes, schema)
  reachable <- reachable_levels(nodes, seq_along(ids), nodes$variable[first_split], schema)
  built <- vector("list", length(ids))
  for (i in rev(ids)) {
    info <- list(prediction = take_values(predictions, i), n = c(n = nodes$n[i]))
    if (!is.null(nodes$prob)) {
      info$distribution <- stats::setNames(nodes$prob[i, ], schema$classes)
    }
    kids <- children[[i]]
    built[[i]] <- if (length(kids) == 0L) {
      partykit::partynode(i, info = info)
    } else {
      own <- splits[first_split[i] - 1L + seq_len(nodes$n_splits[i])]
      own[[1L]]$index <- without_unreachable(own[[1L]]$index, reachable[[i]])
      default <- nodes$default_branch[i]
      if (default == 0L) default <- which.max(nodes$weight[kids])
      # partykit draws the branch of a row that no split places from `prob`.
      own[[1L]]$prob <- as.double(seq_along(kids) == default)
      partykit::partynode(i, own[[1L]], built[kids],
                          if (length(own) > 1L) own[-1L], info)
    }
  }
  built[[1L]]
}

# partykit labels a branch with all of its levels, so those that cannot reach the node are taken
# out. A branch that no level can reach keeps its own, or it would have no label.
without_unreachable <- function(index, reachable) {
  if (is.null(reachable)) {
    return(index)
  }
  replace(index, !seq_along(index) %in% reachable & index %in% index[reachable], NA)
}

# `own` is one of unpack_splits().
party_split <- function(own, schema) {
  n_levels <- length(schema$levels[[own$variable]])
  inclusive <- as.logical(own$inclusive)
  branches <- own$branches
  if (n_levels > 0L && length(own$cuts) > 0L) {
    branches <- branches[findInterval(seq_len(n_levels), own$cuts) + 1L]
  }
  # The constructor refuses a branch that only missing values take, so `index` is set afterwards.
  split <- partykit::partysplit(as.integer(own$variable), index = 1:2,
                                right = inclusive || n_levels > 0L)
  split$index <- replace(as.integer(branches), branches == 0L, NA)
  if (n_levels == 0L) {
    split$breaks <- nearest_finite(if (inclusive) cpp_adjacent(own$cuts, FALSE) else own$cuts)
  }
  split
}

#' @export
predict.coppice_party <- function(object, newdata = NULL, ...) {
  if (!is.null(newdata)) {
    newdata <- party_frame(read_newdata(object$info$schema, newdata))
  }
  NextMethod()
}

#' @exportS3Method partykit::predict_party
predict_party.coppice_party <- function(party, id, newdata = NULL,
                                        type = "response", ...) {
  classes <- party$info$schema$classes
  if (...length() > 0L || has_survival_times(party) ||
        !type %in% c("response", if (length(classes)) "prob")) {
    return(NextMethod())
  }
  ids <- partykit::nodeids(party)
  infos <- partykit::nodeapply(party, ids, partykit::info_node)
  if (type == "prob") {
    prob <- do.call(rbind, unname(lapply(infos, `[[`, "distribution")))
    prob[match(id, ids), , drop = FALSE]
  } else if (is.matrix(infos[[1L]]$prediction)) {
    do.call(rbind, lapply(infos, `[[`, "prediction"))[match(id, ids), , drop = FALSE]
  } else {
    unlist(lapply(infos, `[[`, "prediction"), use.names = FALSE)[match(id, ids)]
  }
}

# partykit prints through this, and would otherwise work the leaves out anew.
#' @exportS3Method partykit::as.simpleparty
as.simpleparty.coppice_party <- function(obj, ...) {
  if (has_survival_times(obj)) NextMethod() else `class<-`(obj, c("simpleparty", "party"))
}

has_survival_times <- function(party) inherits(party$fitted[["(response)"]], "Surv")
