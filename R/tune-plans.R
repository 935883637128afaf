# What tune_settings() tries when it is given no values.

# The trials to run next, or none to stop. `best` is the place of the best of the `trials` so far.
next_trials <- function(fit, trials, best) UseMethod("next_trials")

#' @export
next_trials.default <- function(fit, trials, best) {
  if (length(trials) > 0L) {
    return(NULL)
  }
  usual <- usual_values[[fit$origin$name]] %||%
    abort_argument("...", "must give the values to try, since `", fit$origin$name, "()` has no ",
                   "settings that are usually tuned.")
  c(list(list()), combinations(lapply(usual(fit), unique)))
}

# Sizes of leaves that suit the number of rows.
leaf_sizes <- function(fit) pmax(1, round(c(0.08, 0.3, 1.2) * sqrt(nobs(fit))))

pruned_values <- function(fit) list(confidence = c(0.05, 0.25, 0.5), minbucket = leaf_sizes(fit))
size_values <- function(fit) list(minbucket = c(leaf_sizes(fit), ceiling(nobs(fit) / 8)))
depth_values <- function(fit) list(maxdepth = 0:3)

usual_values <- list(
  cart = function(fit) list(cp = c(0.03, 0.01, 0.003, 0.001, 2e-4), minbucket = leaf_sizes(fit)),
  boosted_trees = function(fit) {
    c(list(maxnodes = c(4L, 16L, 64L)),
      if (!fit$control$chooses_rounds) list(learning_rate = c(0.03, 0.1, 0.3)))
  },
  c45 = pruned_values, relevance_tree = pruned_values,
  chaid = function(fit) list(alpha = c(0.001, 0.05, 0.2), minbucket = leaf_sizes(fit)),
  inference_tree = function(fit) list(alpha = c(0.01, 0.05, 0.3), minbucket = leaf_sizes(fit)),
  optimal_tree = function(fit) {
    list(maxdepth = seq(min(fit$control$maxdepth, 1L), fit$control$maxdepth), cp = c(0, 0.03))
  },
  id3 = size_values, random_tree = size_values, reptree = size_values, stump = size_values,
  m5 = function(fit) list(smoothing = c(5, 15, 50), minbucket = pmax(leaf_sizes(fit), 2)),
  lmt = depth_values, nbtree = depth_values,
  cart_lines = function(fit) list(maxdepth = 1:4),
  adtree = function(fit) list(iterations = c(3L, 10L, 30L, 100L)),
  mars_splines = function(fit) list(degree = 1:3, penalty = c(1, 3, 5)),
  prim_boxes = function(fit) list(peel = c(0.025, 0.05, 0.1), se = c(0, 1, 2))
)

linked_limits <- c("minsplit", "minbucket")

# cart() keeps its limits in `control`, where `minsplit` and `minbucket` follow from each other
# unless both are given. A tree that is tuned by `cp` is not pruned again.
#' @export
change_settings.coppice_cart <- function(fit, recipe, settings) {
  is_limit <- names(settings) %in% names(formals(cart_control))
  control <- recipe$settings$control
  if (any(linked_limits %in% names(settings))) control[linked_limits] <- NULL
  control[names(settings)[is_limit]] <- settings[is_limit]
  recipe$settings$control <- control
  if ("cp" %in% names(settings)) recipe$finish <- NULL
  change_settings.default(fit, recipe, settings[!is_limit])
}

# The tuned tree has all that the first one had, such as its cross-validated cp table.
#' @export
fit_best.coppice_cart <- function(fit, recipe, rows, plan, execution) {
  if (length(fit$control$xval) == 1L) recipe$settings$control$xval <- fit$control$xval
  recipe$settings$model <- is.data.frame(fit[["model"]])
  NextMethod()
}

#' @export
call_with_settings.coppice_cart <- function(fit, call, settings) {
  if (is.null(call[["control"]])) {
    if (any(linked_limits %in% names(settings))) call <- call[!names(call) %in% linked_limits]
    return(call_with_settings.default(fit, call, settings))
  }
  recipe <- change_settings(fit, list(settings = list(control = fit$control)), settings)
  call_with_settings.default(fit, call, recipe$settings)
}

# The model does not keep its validation table, so the tuned one was fitted without it.
#' @export
call_with_settings.coppice_boosted <- function(fit, call, settings) {
  if (!is.null(call[["validation"]])) {
    call[["validation"]] <- NULL
    if (!fit$control$chooses_rounds) call[["ntree"]] <- fit$ntree
  }
  call_with_settings.default(fit, call, settings)
}
