#' Pictures of results, in base graphics and in ggplot2
#'
#' `plot()` draws each result of coppice with R's base graphics. If ggplot2 is installed,
#' `ggplot2::autoplot()` gives the same picture as a ggplot, to which you can add themes, titles and
#' layers. The two take the same arguments, and draw from the same computed table. That table is the
#' ggplot's `data`.
#'
#' | Result of | What is drawn |
#' | --- | --- |
#' | [assess()], [cross_validate()] | ROC curves and more: see [plot.coppice_assessment()] |
#' | [rank_models()] | Each model's cross-validated figure |
#' | [tune_settings()] | The figure of each trial, from the model's `tuning` |
#' | [shap_values()] | Beeswarms, waterfalls and dependence: see [plot.coppice_shap()] |
#' | [variable_importance()] | The predictors, the most important first |
#' | [partial_dependence()] | The mean prediction against one or two predictors |
#' | [proximity()] | A map on which like rows lie close together |
#' | [survival_curves()] | Each row's chance of surviving past each time |
#' | [prim_boxes()] | The peeling or the boxes: see [plot.coppice_prim()] |
#' | [mars_splines()] | The effects or the choice of terms: see [plot.coppice_mars()] |
#' | [random_forest()], [tune_mtry()] | The out-of-bag error against the trees, or `mtry` |
#' | [boosted_trees()] | The loss after each round |
#' | A single tree, [adtree()] | The tree: see [plot.coppice_tree()] |
#'
#' @section Titles, limits and colours:
#' A tree takes the arguments that its own help page lists. All the other plots take the following,
#' by name:
#'
#' * `main` and `sub` are a title and a subtitle, and `xlab` and `ylab` name the axes.
#' * `xlim` and `ylim` are the ends of the axes. `log = "x"`, `"y"` or `"xy"` makes them
#'   logarithmic.
#' * `col`, `lty` and `pch` are the colours, line types and symbols of the entries of the key, in
#'   order. The usual colours are ones that colour-blind readers can tell apart. A continuous scale
#'   of shades does not follow `col`.
#' * `lwd` is the width of the curves, and `cex` the size of the points.
#'
#' `plot()` also takes the settings of [par()] that style text, such as `cex.main` and `family`.
#'
#' `plot()` makes the margins as wide as the labels need. It wraps a long label, and takes out the
#' middle of one that still does not fit. It leaves [par()] as it was, and you can add to a plot of
#' one panel with [lines()] or [abline()]. A plot of several panels takes one figure, so it can
#' stand beside others under `par(mfrow =)`.
#'
#' @name coppice-plots
#' @examples
#' set.seed(1)
#' held_out <- cross_validate(cart(Species ~ ., iris))
#' plot(held_out, which = "roc", main = "Three kinds of iris")
#'
#' if (requireNamespace("ggplot2", quietly = TRUE)) {
#'   ggplot2::autoplot(held_out, which = "roc") + ggplot2::theme_minimal()
#' }
NULL

#' @rawNamespace S3method(ggplot2::autoplot, coppice_assessment, autoplot_assessment)
autoplot_assessment <- function(object, which = NULL, classes = NULL, time = NULL, ...) {
  ggplot_chart(assessment_chart(object, which, classes, time), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_validation, autoplot_validation)
autoplot_validation <- function(object, which = "folds", measure = NULL, classes = NULL,
                                time = NULL, ...) {
  ggplot_chart(validation_chart(object, which, measure, classes, time), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_ranking, autoplot_ranking)
autoplot_ranking <- function(object, ...) {
  ggplot_chart(ranking_chart(object), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_tuning, autoplot_tuning)
autoplot_tuning <- function(object, ...) {
  ggplot_chart(tuning_chart(object), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_shap, autoplot_shap)
autoplot_shap <- function(object, which = NULL, row = NULL, variable = NULL, colour_by = NULL,
                          class = NULL, most = 12L, ...) {
  ggplot_chart(shap_chart(object, which, row, variable, colour_by, class, most), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_importance, autoplot_importance)
autoplot_importance <- function(object, most = 20L, ...) {
  ggplot_chart(importance_chart(object, most), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_dependence, autoplot_dependence)
autoplot_dependence <- function(object, classes = NULL, most = 100L, ...) {
  ggplot_chart(dependence_chart(object, classes, most), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_proximity, autoplot_proximity)
autoplot_proximity <- function(object, classes = NULL, ...) {
  ggplot_chart(proximity_chart(object, classes), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_curves, autoplot_curves)
autoplot_curves <- function(object, ...) {
  ggplot_chart(curves_chart(object), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_prim, autoplot_prim)
autoplot_prim <- function(object, data = NULL, variables = NULL, box = NULL, ...) {
  ggplot_chart(prim_chart(object, data, variables, box), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_mars, autoplot_mars)
autoplot_mars <- function(object, which = "effects", variables = NULL, most = 9L, ...) {
  ggplot_chart(mars_chart(object, which, variables, most), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_forest, autoplot_forest)
autoplot_forest <- function(object, type = "l", ...) {
  ggplot_chart(forest_chart(object, type), list(...))
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_mtry, autoplot_mtry)
autoplot_mtry <- function(object, type = "b", ...) ggplot_chart(mtry_chart(object, type), list(...))

#' @rawNamespace S3method(ggplot2::autoplot, coppice_boosted, autoplot_boosted)
autoplot_boosted <- function(object, ...) ggplot_chart(boosted_chart(object), list(...))

#' @rawNamespace S3method(ggplot2::autoplot, coppice_tree, autoplot_tree)
autoplot_tree <- function(object, ..., maxdepth = NULL, cex = 1, branch = 1, compress = TRUE,
                          margin = 0, main = NULL, sub = NULL) {
  object <- check_tree(object)
  # The arguments that tree_look() does not take are left over, and refused.
  arguments <- list(...)
  is_look <- (names(arguments) %||% character(length(arguments))) %in% names(formals(tree_look))
  do.call(check_dots_empty, arguments[!is_look], quote = TRUE)
  ggplot_diagram(tree_diagram(object, do.call(tree_look, arguments, quote = TRUE)),
                 diagram_style(maxdepth, cex, branch, compress, margin), tree_nodes(object), main,
                 sub)
}

#' @rawNamespace S3method(ggplot2::autoplot, coppice_adtree, autoplot_adtree)
autoplot_adtree <- function(object, ..., digits = 3L, maxdepth = NULL, cex = 1, main = NULL,
                            sub = NULL) {
  check_dots_empty(...)
  object <- check_adtree(object)
  # Each level has a row of questions and a row of values.
  style <- diagram_style(if (!is.null(maxdepth)) 2 * check_count(maxdepth), cex, branch = 0)
  ggplot_diagram(adtree_diagram(object, check_count(digits, max = 15)), style, tree_nodes(object),
                 main, sub)
}
