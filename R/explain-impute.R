#' Fill in missing values with forests
#'
#' Predicts the missing values of each column from the other columns, with a
#' forest grown on the rows that have it (Stekhoven and Buhlmann, 2012). Columns
#' with the fewest gaps go first. Forests take missing predictors as they are,
#' so no first guess is needed, and each later round uses the values filled in.
#'
#' No model in this package needs this step. The filled values vary less than
#' real ones.
#'
#' @param data A data frame or a matrix: see [coppice-input].
#' @param response The name of the column that you mean to predict later, the names of several, or
#'   `NULL` if there is none. It must be given. Nothing is filled from the response, since such
#'   values would carry the answer into the predictors, and its own gaps are left.
#' @param rounds How often to go through the columns.
#' @param ntree The number of trees in each forest.
#' @param ... Settings of [random_forest()], such as `mtry` or `nodesize`.
#' @inheritParams cart
#' @return `data` with its columns' types unchanged, so that integers and dates
#'   are rounded. A column with no finite value is left, with a warning. The
#'   attribute `oob_error` has each filled column's out-of-bag mean squared error
#'   or error rate. It is from the first round, before a column's own values can
#'   come back to it through the others.
#' @references Stekhoven, D. J. and Buhlmann, P. (2012). MissForest:
#'   non-parametric missing value imputation for mixed-type data.
#'   *Bioinformatics*, 28, 112-118.
#' @examples
#' set.seed(1)
#' filled <- impute_missing(airquality, response = "Temp", threads = 2)
#' cbind(airquality[4:7, 1:2], filled[4:7, 1:2])
#' attr(filled, "oob_error")
#' @export
impute_missing <- function(data, response, ..., rounds = 3L, ntree = 100L, threads = NULL) {
  if (!is.data.frame(data) && !is.matrix(data)) {
    abort_argument("data", "must be a data frame or a matrix.")
  }
  rounds <- check_count(rounds, 1, 1000)
  check_imputing_dots(...)
  if (missing(response)) {
    abort_argument("response", "must be given: the name of the column that you mean to predict, ",
                   "or NULL if there is none. Values filled from it would give the answer away.")
  }
  columns <- as.list(as_source(data)$columns)
  places <- predictor_places(columns, response)
  columns <- columns[places]
  types <- column_types(columns)
  if (any(vapply(columns, is.array, NA))) {
    abort_argument("data", "must not have a matrix as a column.")
  }
  gaps <- lapply(columns, function(x) which(is.na(x)))
  responses <- Map(imputed_response, columns, types)
  targets <- imputed_columns(responses, gaps)
  if (length(targets) == 1L) rounds <- 1L

  errors <- stats::setNames(numeric(length(targets)), names(columns)[targets])
  # Plain names, since the user's may be empty or repeated.
  known <- stats::setNames(columns, sprintf("x%d", seq_along(columns)))
  for (round in seq_len(rounds)) {
    # In the first round, each forest sees only what was observed.
    seen <- known
    for (i in seq_along(targets)) {
      j <- targets[i]
      others <- new_data_frame((if (round == 1L) seen else known)[-j], nrow(data))
      forest <- allowing_copies(
        random_forest(x = others, y = responses[[j]], ntree = ntree, threads = threads, ...)
      )
      predicted <- predict(forest, others[gaps[[j]], , drop = FALSE],
                           threads = threads)
      known[[j]] <- fill_gaps(columns[[j]], gaps[[j]], predicted, types[j])
      if (round == 1L) errors[i] <- forest$oob_error
    }
  }
  for (j in targets) {
    if (is.matrix(data)) data[, places[j]] <- known[[j]] else data[[places[j]]] <- known[[j]]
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

# A factor or numbers, with NA wherever a forest cannot learn from the value.
imputed_response <- function(x, type) {
  if (type %in% c("factor", "ordered")) {
    return(standardise_column(x, "factor"))
  }
  if (type == "logical") {
    return(factor(x))
  }
  x <- as.double(standardise_column(x, type))
  replace(x, is.infinite(x), NA)
}

imputed_columns <- function(responses, gaps) {
  incomplete <- lengths(gaps) > 0L
  is_empty <- incomplete & vapply(responses, function(y) all(is.na(y)), NA)
  if (any(is_empty)) {
    warn("There is nothing to learn from in ",
         enumerate(names(responses)[is_empty]), ", which stays missing.",
         class = "coppice_warning_empty")
  }
  intersect(order(lengths(gaps)), which(incomplete & !is_empty))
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
