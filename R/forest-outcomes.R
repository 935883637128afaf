# What a forest needs to know of each outcome. The core's src/methods/forest/rule.h has a rule for
# each, in the same order.
#   method       its name among those of cart()
#   core(fit)    the fields that the glue's read_forest_data() takes for it
#   mtry(n_predictors), nodesize(fit), minbucket(nodesize)   its defaults
#   link         a name in `ensemble_links`
#   extra_types  what predict() gives besides the outcome's own types
#   is_by_tree   whether the core knows its loss, for the error after each tree and for importance
#   can_be_monotone(fit)   whether it takes `monotone`

new_forest_kind <- function(method, core, ...) {
  utils::modifyList(list(
    method = method, core = core,
    mtry = function(n_predictors) max(n_predictors / 3, sqrt(n_predictors)),
    nodesize = function(fit) 5L, minbucket = function(nodesize) 1L, link = "identity",
    extra_types = c("trees", "se"), is_by_tree = FALSE, can_be_monotone = function(fit) TRUE
  ), list(...))
}

one_value_core <- function(fit) core_response(fit$y)["values"]

rates_core <- function(fit) {
  list(values = fit$y[, 2L], exposures = exposures(list(y = fit$y, offset = fit[["offset"]])))
}

# With fewer events than this, a node's rate is mostly noise.
least_node_events <- 20

rates_nodesize <- function(fit) {
  mean_count <- stats::weighted.mean(fit$y[, 2L], forest_weights(fit) %||% rep(1, nrow(fit$y)))
  max(5, min(round(least_node_events / mean_count), n_drawn_from(fit) %/% 10))
}

multivariate_core <- function(fit) {
  weights <- forest_weights(fit) %||% rep(1, nrow(fit$y))
  by_row <- t(fit$y)
  deviations <- by_row - by_row[, which.max(weights)]
  list(values = c(by_row), width = nrow(by_row),
       standardised = c(deviations / response_scales(fit$y, weights)))
}

# A leaf's risk is the number of events that the training rows would be expected to have at its
# hazard, over the number that they had. So it is 1 for a leaf that is like the whole table.
survival_core <- function(fit) {
  weights <- forest_weights(fit)
  times <- fit$event_times
  status <- fit$y[, "status"] * ((weights %||% 1) > 0)
  list(values = status, n_times_reached = findInterval(fit$y[, "time"], times),
       risk_weights = weight_at_risk(fit$y, weights, times) / sum(status * weights %||% 1))
}

survival_nodesize <- function(fit) max(6, min(20, n_drawn_from(fit) %/% 5))

# Class weights multiply the shares in the leaves, and so can do nothing for a class whose share is
# 0. Pure leaves give a rare class that share almost everywhere. So a node is left mixed once it has
# about as many rows as it takes of the lightest class to balance four of the heaviest. Many classes
# need finer leaves to tell them all apart, and so get a smaller size. The same holds without
# weights if one class has many times the rows of another, but less is needed then.
class_nodesize <- function(fit) {
  present <- present_classes(fit$y, forest_weights(fit))
  size_for <- function(amounts) {
    1 + round(4 * (max(amounts) / min(amounts) - 1) / max(length(amounts) - 1, 1))
  }
  size <- max(size_for(fit$trees$class_ratios[present]),
              min(size_for(class_totals(fit$y, forest_weights(fit))[present]), 10))
  # The trees must still have room to grow.
  max(min(size, n_drawn_from(fit) %/% 20), 1)
}

forest_kinds <- list(
  numbers = new_forest_kind("anova", one_value_core, is_by_tree = TRUE,
                            extra_types = c("trees", "se", "quantile", "interval")),
  classes = new_forest_kind("class", one_value_core, is_by_tree = TRUE, mtry = sqrt,
                            nodesize = class_nodesize,
                            can_be_monotone = function(fit) nlevels(fit$y) == 2L),
  rates = new_forest_kind("poisson", rates_core, nodesize = rates_nodesize, link = "rate",
                          minbucket = function(nodesize) max(nodesize %/% 4, 1)),
  multivariate = new_forest_kind("mrt", multivariate_core, extra_types = "se",
                                 can_be_monotone = function(fit) FALSE),
  survival = new_forest_kind("exp", survival_core, mtry = sqrt, nodesize = survival_nodesize,
                             minbucket = function(nodesize) 3L, extra_types = "trees",
                             can_be_monotone = function(fit) FALSE)
)

forest_kind <- function(fit) {
  outcome_of(fit) # stops if the schema names no outcome
  forest_kinds[[fit$schema$outcome]] %||% abort_damaged("schema")
}

# The name of the outcome that a user's `method` asks for.
forest_outcome <- function(method, rows) {
  response <- rows$response
  if (is.null(method)) {
    if (inherits(response, "Surv")) {
      return(only_right_censored(rows))
    }
    return(if (NCOL(response) > 1L) "multivariate" else usual_outcome(rows))
  }
  methods <- vapply(forest_kinds, `[[`, "", "method")
  outcome <- names(which(methods == check_choice(method, unname(methods))))
  if (outcome == "survival") only_right_censored(rows) else outcome
}

check_forest_offset <- function(rows) {
  if (rows$schema$outcome == "rates") {
    check_exposures(exposures(rows), rows)
  } else if (!is.null(rows$offset)) {
    abort_argument("formula", "has an offset, which this model cannot use. A forest takes one ",
                   "only for counts, with `method = \"poisson\"`.")
  }
}
