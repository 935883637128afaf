#' @section Threads:
#' Whatever runs in parallel takes `threads`. Its default is
#' `getOption("coppice.threads")` or, if that is unset, the number of cores that
#' [parallelly::availableCores()] reports. The number of threads never changes a
#' result. Long work shows a progress bar in an interactive session, and can be
#' interrupted.
#'
#' @section Memory:
#' A result that would take more than 8 GB, such as the proximities of a million
#' rows, is refused at once. `options(coppice.max_bytes = )` sets that limit.
#'
#' @seealso [cart()] for a first tree, [coppice-glossary] for the terms, and [coppice-input] for
#'   what every model does with awkward data.
#' @keywords internal
#' @useDynLib coppice, .registration = TRUE
#' @importFrom Rcpp sourceCpp
"_PACKAGE"
