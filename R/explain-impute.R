#' Fill in missing values
#'
#' Predicts the missing values of each column from the other columns, with a
#' forest grown on the rows that have it (Stekhoven and Buhlmann, 2012). Columns
#' with the fewest gaps go first. Forests take missing predictors as they are,
#' so no first guess is needed, and each later round uses the values filled in.
#'
#' No model in this package needs this step. The filled values vary less than
#' real ones.
#'
#' @section Methods that use the class:
#' Textbooks on ID3 give two older methods, which are here so that they can be studied. Both fill a
#' gap from the row's class, which is the `response`. So they write the answer into the predictors:
#' a model judged on such a table looks better than it is, and new rows cannot be filled alike.
#'
#' * `"class_mode"` takes the commonest value among the rows of the same class, or for numbers their
#'   mean.
#' * `"tree"`, which is Shapiro's method, predicts the value with a [cart()] tree in which the class
#'   is one more predictor.
#'
#' @param data A data frame or a matrix: see [coppice-input].
#' @param response The name of the column that you mean to predict later, the names of several, or
#'   `NULL` if there is none. It must be given. By default nothing is filled from it, since such
#'   values would carry the answer into the predictors. Its own gaps are left.
#' @param method `"forest"`, or one of the methods that use the class.
#' @param rounds How often to go through the columns.
#' @param ntree The number of trees in each forest.
#' @param ... Settings of [random_forest()], such as `mtry` or `nodesize`.
#' @inheritParams cart
#' @return `data` with its columns' types unchanged, so that integers and dates
#'   are rounded. A column with no finite value is left, with a warning, and so is an identifier:
#'   text or a factor with more than 10 values, and fewer than two rows for each. The
#'   attribute `oob_error` has each filled column's out-of-bag mean squared error
#'   or error rate. It is from the first round, before a column's own values can
#'   come back to it through the others. The other methods have no such error, and give `NA`.
#' @references Stekhoven, D. J. and Buhlmann, P. (2012). MissForest:
#'   non-parametric missing value imputation for mixed-type data.
#'   *Bioinformatics*, 28, 112-118.
#' @examples
#' set.seed(1)
#' filled <- impute_missing(airquality, response = "Temp", threads = 2)
#' cbind(airquality[4:7, 1:2], filled[4:7, 1:2])
#' attr(filled, "oob_error")
#' @export
impute_missing <- function(data, response, ..., method = "forest", rounds = 3L, ntree = 100L,
                           threads = NULL) {
  if (!is.data.frame(data) && !is.matrix(data)) {
    abort_argument("data", "must be a data frame or a matrix.")
  }
  rounds <- check_count(rounds, 1, 1000)
  check_imputing_dots(...)
  if (missing(response)) {
    abort_argument("response", "must be given: the name of the column that you mean to predict, ",
                   "or NULL if there is none. Values filled from it would give the answer away.")
  }
  source <- as_source(data)
  places <- predictor_places(as.list(source$columns), response)
  predict_gaps <- switch(
    check_choice(method, c("forest", "class_mode", "tree")),
    forest = function(others, y, gaps) forest_fills(others, y, gaps, threads, ntree = ntree, ...),
    class_mode = class_mode_filler(imputing_class(source$columns, response, ...)),
    tree = tree_filler(imputing_class(source$columns, response, ...), threads)
  )
  columns <- lapply(source$columns[places], without_one_column_shape)
  types <- column_types(columns)
  columns <- standardise_columns(columns, types)
  gaps <- lapply(columns, function(x) which(is.na(x)))
  responses <- Map(imputed_response, columns, types)
  is_id <- types == "factor" & vapply(columns, is_identifier, NA)
  targets <- imputed_columns(responses, gaps, is_id)
  if (length(targets) == 1L) rounds <- 1L
  says_nothing <- is_id & vapply(columns, anyDuplicated, 0, incomparables = NA) == 0

  errors <- stats::setNames(numeric(length(targets)), names(columns)[targets])
  # Plain names, since the user's may be empty or repeated.
  known <- stats::setNames(columns, sprintf("x%d", seq_along(columns)))
  for (round in seq_len(rounds)) {
    # In the first round, each forest sees only what was observed.
    seen <- known
    for (i in seq_along(targets)) {
      j <- targets[i]
      others <- (if (round == 1L) seen else known)[-c(j, which(says_nothing))]
      found <- allowing_copies(
        predict_gaps(new_data_frame(others, nrow(data)), responses[[j]], gaps[[j]])
      )
      known[[j]] <- fill_gaps(columns[[j]], gaps[[j]], found$values, types[j])
      if (round == 1L) errors[i] <- found$error
    }
  }
  for (j in targets) {
    filled <- in_given_form(source$given[[places[j]]], gaps[[j]], known[[j]])
    if (is.matrix(data)) data[, places[j]] <- filled else data[[places[j]]] <- filled
  }
  attr(data, "oob_error") <- errors
  if (inherits(data, "data.table")) own_data_table(data) else data
}

# Where the columns other than the response stand.
predictor_places <- function(columns, response) {
  if (!is.null(response) && (!is.character(response) || length(response) == 0L)) {
    abort_argument("response", "must be the name of a column, in quotes, or NULL.")
  }
  absent <- without(response, names(columns))
  if (length(absent) > 0L) abort_no_column(absent)
  places <- which(!names(columns) %in% response)
  for (name in response) check_no_copy(columns[name], columns[places])
  places
}

# data.table changes columns in place, and trusts a key or index that filled values have broken.
own_data_table <- function(data) {
  attr(data, "sorted") <- attr(data, "index") <- NULL
  data.table::copy(data)
}

check_imputing_dots <- function(...) {
  settings <- c("mtry", "nodesize", "minsplit", "minbucket", "maxdepth",
                "maxnodes", "replace", "sampsize")
  unknown <- setdiff(...names() %||% rep("", ...length()), settings)
  if (length(unknown) > 0L) {
    abort_argument("...", "may hold only ", enumerate(settings), ", by name.")
  }
}

# Makes a vector of a column that is a matrix of one column, as scale() gives.
without_one_column_shape <- function(x) {
  if (!is.array(x)) {
    return(x)
  }
  if (length(x) != nrow(x)) {
    abort_argument("data", "must not have a matrix of several columns as one of its own.")
  }
  `attr<-`(x, "dim", NULL)
}

# Whether a factor has many values, and fewer than two rows for each. No forest could predict it,
# and to try would take a vote for each pair of rows.
is_identifier <- function(x) {
  n_values <- if (is.factor(x)) sum(tabulate(x, nlevels(x)) > 0L) else 0L
  n_values > most_untested_levels && 2 * n_values > sum(!is.na(x))
}

# A factor or numbers, with NA wherever a forest cannot learn from the value.
imputed_response <- function(x, type) {
  if (type %in% c("factor", "ordered")) {
    return(x)
  }
  if (type == "logical") {
    return(factor(x))
  }
  x <- as.double(x)
  replace(x, is.infinite(x), NA)
}

imputed_columns <- function(responses, gaps, is_id) {
  incomplete <- lengths(gaps) > 0L
  is_empty <- incomplete & vapply(responses, function(y) all(is.na(y)), NA)
  if (any(is_empty)) {
    warn("There is nothing to learn from in ",
         enumerate(names(responses)[is_empty]), ", which stays missing.",
         class = "coppice_warning_empty")
  }
  if (any(incomplete & is_id)) {
    warn("An identifier cannot be predicted, so the gaps in ",
         enumerate(names(responses)[incomplete & is_id]), " are left.",
         class = "coppice_warning_empty")
  }
  intersect(order(lengths(gaps)), which(incomplete & !is_empty & !is_id))
}

fill_gaps <- function(x, gaps, predicted, type) {
  x[gaps] <- switch(type,
    factor = ,
    ordered = as.character(predicted),
    logical = predicted == "TRUE",
    integer = as.integer(round(predicted)),
    date = .Date(round(predicted)),
    datetime = .POSIXct(predicted, attr(x, "tzone")[1L]),
    difftime = .difftime(predicted, units(x)),
    predicted
  )
  x
}

# The user's column `x`, with the values that `filled` has in its gaps. Where a class's own methods
# may not be loaded, or would refuse bare numbers, the stored values are set directly.
in_given_form <- function(x, gaps, filled) {
  values <- filled[gaps]
  # A category is stored as it is in any row that had it from the start.
  if (is.factor(filled)) values <- unclass(x)[-gaps][match(values, filled[-gaps])]
  if (inherits(x, "integer64")) values <- integer64_bits(round(values))
  if (is.factor(filled) || inherits(x, c("integer64", "haven_labelled", "units"))) {
    return(`oldClass<-`(replace(unclass(x), gaps, values), oldClass(x)))
  }
  replace(x, gaps, values)
}

# bit64 keeps the eight bytes of each integer in a double.
integer64_bits <- function(x) {
  bytes <- outer(256^(0:7), x, function(unit, x) floor(x / unit) - 256 * floor(x / unit / 256))
  readBin(as.raw(bytes), "double", length(x), endian = "little")
}
