#' Settings for `cart()`
#'
#' These settings say how large a tree may grow, and what is reported about it. You can also give
#' them to [cart()] directly. The first nine are those of `rpart::rpart.control()`, with its
#' defaults. Sizes are numbers of rows, whatever their weights, and a row with a count is that many
#' rows. [coppice-glossary] defines the terms.
#'
#' @param minsplit The fewest rows in a node that may be split. If only
#'   `minbucket` is given, three times that.
#' @param minbucket The fewest rows in a leaf.
#' @param cp The complexity parameter: a split must lower the risk by more than
#'   this share of the root's. A negative value keeps even splits that save
#'   nothing.
#' @param maxcompete The number of runner-up splits to report for each node.
#' @param maxsurrogate The number of surrogate splits to keep for each node.
#' @param usesurrogate What happens to a row that lacks the split's variable.
#'   With 0 it stops at the node. With 1 it tries the surrogates first. With 2,
#'   if those fail as well, it follows the majority.
#' @param xval The number of cross-validation folds, 0 for none, or a fold label
#'   for each row.
#' @param surrogatestyle How surrogates are ranked. With 0, a row that lacks a surrogate's variable
#'   counts as a disagreement. With 1 such rows are left out.
#' @param maxdepth The greatest depth of a node, where the root's is 0. It may
#'   exceed 30, or be `Inf`.
#' @param maxleaves The most leaves. A larger tree is pruned to the largest in
#'   its cp table that has no more than this.
#' @param minshare The least share of all rows in a leaf. The stricter of this
#'   and `minbucket` holds.
#' @return A list of the settings.
#' @examples
#' cart(mpg ~ ., mtcars, control = cart_control(minsplit = 5, maxleaves = 4))
#' @export
cart_control <- function(minsplit = 20L, minbucket = round(minsplit / 3),
                         cp = 0.01, maxcompete = 4L, maxsurrogate = 5L,
                         usesurrogate = 2L, xval = 10L, surrogatestyle = 0L,
                         maxdepth = 30L, maxleaves = Inf, minshare = 0) {
  if (missing(minsplit) && !missing(minbucket)) {
    minsplit <- 3 * check_number(minbucket, min = 0)
  }
  # Sizes are often computed, as in nrow(data) / 20, and rpart rounds them down.
  list(
    minsplit = floor(check_number(minsplit, min = 0)),
    minbucket = floor(check_number(minbucket, min = 0)),
    cp = check_number(cp, min = -largest_magnitude, max = largest_magnitude),
    maxcompete = check_count(maxcompete),
    maxsurrogate = check_count(maxsurrogate),
    usesurrogate = check_count(usesurrogate, max = 2),
    surrogatestyle = check_count(surrogatestyle, max = 1),
    maxdepth = check_count(maxdepth),
    xval = check_xval(xval),
    maxleaves = check_count(maxleaves, min = 1),
    minshare = check_number(minshare, min = 0, max = 1)
  )
}

check_xval <- function(xval) {
  if (length(xval) > 1L) {
    if (!is.atomic(xval) || anyNA(xval)) {
      abort_argument("xval", "must give every row a fold.")
    }
    return(xval)
  }
  xval <- check_count(xval %||% 0L, name = "xval")
  if (xval == 1L) abort_argument("xval", "must be 0, or 2 or more.")
  xval
}

merge_cart_control <- function(control, dots) {
  if (!is.list(control) && !is.numeric(control) && !is.null(control)) {
    abort_argument("control", "must be a list, as from `cart_control()`.")
  }
  control <- check_setting_names(as.list(control), "control")
  dots <- check_setting_names(dots, "...")
  for (name in intersect(names(control), names(dots))) {
    if (!isTRUE(all.equal(control[[name]], dots[[name]]))) {
      abort_argument(name, "is given twice: set it inside `control` only.")
    }
  }
  control[names(dots)] <- dots
  do.call(cart_control, control)
}

check_setting_names <- function(settings, source) {
  if (length(settings) > sum(nzchar(names(settings)))) {
    abort_argument(source, "must hold only named settings.")
  }
  unknown <- setdiff(names(settings), names(formals(cart_control)))
  if (length(unknown) > 0L) {
    abort_argument(unknown[1L], "is not an argument of `cart()` or of ",
                   "`cart_control()`.")
  }
  settings
}
