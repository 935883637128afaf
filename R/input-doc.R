#' What every model does with its input
#'
#' All models read their data through one layer, so these rules hold for each.
#'
#' @section Training data:
#' * `data` is a data frame, tibble, data.table, matrix or table of counts. The last needs
#'   `weights = Freq`, unless `Freq` is the response.
#'   Predictors are numbers, logicals, text, factors, ordered factors, dates, date-times or
#'   time differences. Text is read as a factor.
#' * Any column name works, and so do terms such as `log(x)` and `poly(x, 2)`.
#'   `y ~ . - id` leaves `id` out altogether. Interactions are an error.
#'   A response such as `train$y` is read as `y`, if `data` has that very column.
#' * `NA` and `NaN` are missing, and `Inf` is the largest number. Rows without a
#'   response are dropped, and `print()` counts them.
#' * Weights must be from 0 to 1e60, and a response within 1e60 of zero.
#'   A weight below 1e-240, or below 1e-120 of the largest, counts as 0.
#' * One class, one row or constant predictors give a trivial model. Every
#'   declared class has a column of probabilities, used or not.
#'
#' @section New data:
#' * Columns are matched by name, and levels by label. There is one prediction
#'   for each row, whatever is missing in it.
#' * A level that the model has not seen is treated as missing, with a warning.
#'   It has seen every level that a training factor declared, used or not.
#' * A missing column, or text in place of numbers, is an error. Dates and
#'   date-times are converted to one another, and time differences to the unit
#'   that was fitted.
#'
#' @section Saved models:
#' A model is a plain list, to be saved with [saveRDS()]. It holds copies of the
#' functions and constants that its formula uses and of its settings' small values, and nothing
#' else from the frame in which it was fitted.
#'
#' @name coppice-input
NULL
