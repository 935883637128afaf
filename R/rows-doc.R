#' What every model does with its input
#'
#' All models read their data in the same way, so these rules hold for each.
#'
#' @section Training data:
#' * `data` is a data frame, tibble, data.table, matrix or `table()` of counts.
#'   Predictors are numbers, logicals, text, factors, ordered factors, dates, date-times or
#'   time differences. Text is read as a factor. [random_forest()] and [boosted_trees()] fit a
#'   sparse matrix of the Matrix package as it is, if it is given as `x`. Otherwise it is made
#'   dense, or refused if that would take too much memory.
#' * Special columns from other packages are understood, whether or not those packages are loaded.
#'   bit64's integers are numbers, and so is a matrix of one column. In haven's labelled columns,
#'   the values that SPSS calls missing are missing. Such a column is a factor if every other value
#'   has a label, and otherwise numbers. If `NA` is a level, as after [addNA()], it is a level like
#'   any other.
#' * Any column name works, and so do terms such as `log(x)` and `poly(x, 2)`.
#'   `y ~ . - id` leaves `id` out altogether. Interactions are an error.
#' * A row must get the same prediction alone as among others. So what a term learns from the
#'   training table is fixed then, as the mean is in `scale(x)` or `I(x - mean(x))`. A term for
#'   which that cannot be done, such as `rank(x)` or `cut(x, 5)`, is an error.
#' * The `.` stands for every column but the response and those given as `weights`, `counts`,
#'   `groups`, `strata` or in an `offset()`. That holds however they are written: `train$y`,
#'   `train[, 5]` and `get("y")` are all read as `y`. A predictor that is identical to the response
#'   is an error. A column from which weights are only computed, as in `weights = 1 / x^2`, stays a
#'   predictor.
#' * `NA` and `NaN` are missing, and `Inf` is the largest number. Rows without a
#'   response are dropped, and `print()` counts them.
#' * Weights must be from 0 to 1e60, and a response within 1e60 of zero.
#'   A weight below 1e-240, or below 1e-120 of the largest, counts as 0.
#' * One class, one row or constant predictors give a trivial model. Every
#'   declared class has a column of probabilities, used or not.
#'
#' @section Weights and counts:
#' * `weights` are relative. They say how much a row matters beside the others, as the weights of a
#'   survey do. Multiplying them all by a constant changes no split, prediction or figure of
#'   accuracy.
#' * `counts` say how many identical rows each row stands for. The model, its folds, its bags and
#'   its figures are those of the table *written out*, in which each row is repeated that many
#'   times. The work is only that of the short table. They must be whole numbers, and may sum to
#'   1e15.
#' * A `table()`, a column called `Freq` that is given as `weights`, and hardhat's frequency weights
#'   are counts. The one exception is that [cart()] reads a data frame's `weights` as rpart does.
#' * Other whole numbers could be either. Where that matters, as it does to the tests of [chaid()],
#'   giving them as `weights` is an error, which shows how to write each meaning.
#'
#' @section New data:
#' * Columns are matched by name, and levels by label. There is one prediction
#'   for each row, whatever is missing in it.
#' * A level that the model has not seen is treated as missing, with a warning.
#'   It has seen every level that a training factor declared, used or not.
#' * A missing column, or text in place of numbers, is an error. Dates and
#'   date-times are converted to one another, and time differences to the unit
#'   that was fitted, as are columns from the units package.
#' * The columns of a matrix without names go by their places, so there must be as many as were
#'   fitted.
#'
#' @section A model's rows:
#' A model does not keep its training table, only a fingerprint: a few numbers by which it can
#' recognise those rows. A tool that needs those rows, such as [cross_validate()], takes them from
#' its `data`, from the model if you asked it to keep them, or else from the table that the model's
#' call names.
#'
#' * The tool gets exactly the fitted rows, or stops and says how the table differs. A tool that
#'   lines rows up with what the model stores, such as a forest's bags, also needs their order.
#' * The response and the terms are computed once, for the whole table. A fold is a subset of those
#'   rows, and is fitted with the values that the settings had at first.
#' * `weights`, `groups` and `strata` that come from columns, as `w` and `train$w` do, are read from
#'   any table with those columns. Any other vector belongs to the fitted rows in their order. The
#'   model keeps such a vector, and never applies it to another table.
#'
#' @section Saved models:
#' A model is a plain list, to be saved with [saveRDS()]. It holds copies of its settings and of the
#' functions and constants that its formula uses, and nothing else from the frame in which it was
#' fitted. It opens in every later version of coppice. One that version 0.1.0 saved has no
#' fingerprint, so tools that need its rows must be given `data`.
#'
#' @name coppice-input
NULL
