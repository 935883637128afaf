# The real tables on which boosting's accuracy is judged, and their splits. The tables in
# `set_aside_tables` had no part in choosing the defaults of boosted_trees().

# A table with its response renamed to `y`, and without the `dropped` columns. Those give the
# response away, or only name the rows.
with_response_y <- function(table, response, dropped = NULL, transform = identity) {
  table <- as.data.frame(table)
  y <- transform(table[[response]])
  x <- table[!names(table) %in% c(response, dropped)]
  x[] <- lapply(x, function(v) if (is.numeric(v)) as.double(v) else factor(v))
  names(x) <- paste0("x", seq_along(x))
  droplevels(cbind(x, y = y)[!is.na(y), ])
}

from_package <- function(name, package, ...) {
  function() {
    use_packages(package)
    found <- new.env()
    utils::data(list = name, package = package, envir = found)
    with_response_y(found[[name]], ...)
  }
}

from_arff <- function(path) {
  # read.arff() knows no type "integer", and would take a "?" after a space for a label.
  lines <- gsub(", +", ",", sub("^(@attribute .*)integer$", "\\1real", readLines(path)))
  connection <- textConnection(lines)
  on.exit(close(connection))
  table <- foreign::read.arff(connection)
  with_response_y(table, names(table)[ncol(table)])
}

from_weka <- function(name) {
  folder <- Sys.getenv("WEKA_EXAMPLES", "/usr/share/doc/weka/examples")
  function() from_arff(file.path(folder, paste0(name, ".arff")))
}

from_reference <- function(file) {
  path <- file.path(Sys.getenv("COPPICE_REFERENCE_DATA"), file)
  function() {
    if (endsWith(file, ".arff")) {
      return(from_arff(path))
    }
    with_response_y(utils::read.table(path), "V1", transform = factor)
  }
}

tuning_tables <- list(
  Auto = from_package("Auto", "ISLR2", "mpg"),
  Boston = from_package("Boston", "MASS", "medv"),
  Carseats = from_package("Carseats", "ISLR2", "Sales"),
  Hitters = from_package("Hitters", "ISLR2", "Salary", transform = log),
  Salaries = from_package("Salaries", "carData", "salary"),
  Wage = from_package("Wage", "ISLR2", "wage", "logwage"),
  Bikeshare = from_package("Bikeshare", "ISLR2", "bikers", c("casual", "registered")),
  NYSE = from_package("NYSE", "ISLR2", "log_volume", c("date", "train")),
  txhousing = from_package("txhousing", "ggplot2", "median", "volume"),
  GSSvocab = from_package("GSSvocab", "carData", "vocab"),
  OJ = from_package("OJ", "ISLR2", "Purchase"),
  Arrests = from_package("Arrests", "carData", "released"),
  Chile = from_package("Chile", "carData", "vote"),
  diabetes = from_weka("diabetes"),
  ionosphere = from_weka("ionosphere"),
  glass = from_weka("glass"),
  vote = from_weka("vote"),
  segment = from_weka("segment-challenge"),
  heart = from_reference("heart-cleveland.arff"),
  wilt = from_reference("optimal/wilt.txt.gz")
)

set_aside_tables <- list(
  College = from_package("College", "ISLR2", "Outstate"),
  Credit = from_package("Credit", "ISLR2", "Balance"),
  SLID = from_package("SLID", "carData", "wages"),
  mpg = from_package("mpg", "ggplot2", "hwy", "cty"),
  diamonds = function() from_package("diamonds", "ggplot2", "price")()[seq_len(50000L), ],
  Default = from_package("Default", "ISLR2", "default"),
  BEPS = from_package("BEPS", "carData", "vote"),
  "credit-g" = from_weka("credit-g"),
  hypothyroid = from_reference("hypothyroid.arff"),
  raisin = from_reference("optimal/raisin.txt.gz"),
  page = from_reference("optimal/page.txt.gz")
)

# The test rows of each split: four folds that share out the classes. A table of 1,000 rows or more
# uses only the first.
test_rows <- function(table) {
  set.seed(nrow(table))
  places <- order(if (is.factor(table$y)) table$y else numeric(nrow(table)), sample(nrow(table)))
  utils::head(unname(split(places, seq_along(places) %% 4L)), if (nrow(table) < 1000L) 4L else 1L)
}

# The RMSE or log loss over all the test rows. `predicted` has numbers or probabilities for each
# split.
held_out_loss <- function(table, tests, predicted) {
  y <- table$y[unlist(tests)]
  if (!is.factor(y)) {
    return(sqrt(mean((y - unlist(predicted))^2)))
  }
  -mean(log(pmax(do.call(rbind, predicted)[cbind(seq_along(y), as.integer(y))], 1e-15)))
}

# CatBoost at its defaults: its predictions for each split, and the seconds that fitting took.
run_catboost <- function(table, tests, threads) {
  # It takes no missing level, so that becomes a level of its own.
  x <- as.data.frame(lapply(table[names(table) != "y"], function(v) {
    if (is.factor(v)) factor(ifelse(is.na(v), 0L, as.integer(v))) else v
  }))
  n_classes <- nlevels(table$y)
  y <- if (n_classes > 0L) as.integer(table$y) - 1L else table$y
  settings <- list(
    loss_function = c("RMSE", "Logloss", "MultiClass")[findInterval(n_classes, c(0, 2, 3))],
    thread_count = threads, logging_level = "Silent", allow_writing_files = FALSE
  )
  if (n_classes > 2L) settings$classes_count <- n_classes
  seconds <- 0
  predicted <- lapply(tests, function(test) {
    seconds <<- seconds + system.time({
      pool <- catboost::catboost.load_pool(x[-test, ], y[-test])
      model <- catboost::catboost.train(pool, params = settings)
    }, gcFirst = FALSE)
    found <- catboost::catboost.predict(
      model, catboost::catboost.load_pool(x[test, ]), thread_count = threads,
      prediction_type = if (n_classes > 0L) "Probability" else "RawFormulaVal"
    )
    if (n_classes == 2L) cbind(1 - found, found) else found
  })
  list(predicted = predicted, seconds = seconds)
}
