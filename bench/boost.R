# boosted_trees() beside LightGBM and XGBoost, at equal settings. See boost-peers.R for how to get
# those. Run from the repository's root: Rscript bench/boost.R
source("bench/common.R")
source("bench/boost-peers.R")
use_packages("callr")

tables <- list(
  "Friedman 1, small" = function() friedman(5000L, 10L),
  "Friedman 1, small, two classes" = function() friedman(5000L, 10L, classes = 2L),
  "Friedman 1" = function() friedman(1e5),
  "Friedman 1, two classes" = function() friedman(1e5, classes = 2L),
  "Friedman 1, three classes" = function() friedman(5e4, classes = 3L),
  "Friedman 1, ten classes" = function() friedman(2e4, classes = 10L),
  "Friedman 1, factors" = function() with_factors(friedman(1e5), 30L),
  "Friedman 1, 20% missing" = function() with_missing(friedman(1e5), 0.2),
  "Friedman 1, 100 columns" = function() friedman(1e5, 100L),
  "Friedman 1, 1,000 columns" = function() friedman(5000L, 1000L),
  "Friedman 1, a million rows" = function() friedman(1e6),
  "Friedman 1, a million rows, two classes" = function() friedman(1e6, 10L, classes = 2L),
  diamonds = function() real_table("diamonds", "ggplot2", "price"),
  ames = function() real_table("ames", "modeldata", "Sale_Price"),
  Satellite = function() real_table("Satellite", "mlbench", "classes"),
  LetterRecognition = function() real_table("LetterRecognition", "mlbench", "lettr")
)

# Larger jobs get fewer rounds, so that the peers finish in seconds.
round_count <- function(table) {
  if (nlevels(table$y) > 2L) 50L else if (prod(dim(table)) > 4e6) 100L else 200L
}

fit_ours <- function(..., ntree, threads = 2L) {
  coppice::boosted_trees(..., ntree = ntree, learning_rate = 0.1, maxnodes = 31, minbucket = 20,
                         l2 = 1, bins = 255, threads = threads)
}

# The place of a loss among those for numbers, two classes and more.
kind_of <- function(n_classes) findInterval(n_classes, c(0, 2, 3))

fit_lightgbm <- function(x, label, n_classes, ntree, factors = NULL) {
  settings <- list(
    objective = c("regression", "binary", "multiclass")[kind_of(n_classes)],
    num_class = if (n_classes > 2L) n_classes else 1L, learning_rate = 0.1, num_leaves = 31L,
    min_data_in_leaf = 20L, lambda_l2 = 1, num_threads = 2L, verbose = -1L
  )
  data <- lightgbm::lgb.Dataset(x, label = label, categorical_feature = factors)
  lightgbm::lgb.train(settings, data, ntree, verbose = -1L)
}

# It has no limit on the rows of a leaf, only on their Hessian.
fit_xgboost <- function(x, label, n_classes, ntree, types) {
  settings <- list(
    objective = c("reg:squarederror", "binary:logistic", "multi:softprob")[kind_of(n_classes)],
    learning_rate = 0.1, tree_method = "hist", grow_policy = "lossguide", max_leaves = 31L,
    max_depth = 0L, min_child_weight = if (n_classes == 0L) 20 else 1, lambda = 1, nthread = 2L
  )
  if (n_classes > 2L) settings$num_class <- n_classes
  data <- xgboost::xgb.QuantileDMatrix(x, label = label, feature_types = types, nthread = 2L)
  xgboost::xgb.train(settings, data, ntree, verbose = 0L)
}

# The RMSE, or the log loss.
training_loss <- function(y, predicted) {
  if (!is.factor(y)) {
    return(sqrt(mean((y - predicted)^2)))
  }
  if (NCOL(predicted) == 1L) predicted <- cbind(1 - predicted, predicted)
  -mean(log(predicted[cbind(seq_along(y), as.integer(y))]))
}

# The peers are handed a matrix, whose making is not timed.
time_peers <- function(table, ntree) {
  x <- data.matrix(table[names(table) != "y"])
  is_factor <- vapply(table[names(table) != "y"], function(v) is.factor(v) && !is.ordered(v), NA)
  x[, is_factor] <- x[, is_factor] - 1
  storage.mode(x) <- "double"
  n_classes <- nlevels(table$y)
  label <- as.double(table$y) - (n_classes > 0L)
  factors <- if (any(is_factor)) unname(which(is_factor))
  lapply(c("lightgbm", "xgboost"), loadNamespace)
  made <- new.env()
  fit <- time_side_by_side(
    lightgbm = function() made$lightgbm <- fit_lightgbm(x, label, n_classes, ntree, factors),
    xgboost = function() {
      made$xgboost <- fit_xgboost(x, label, n_classes, ntree, ifelse(is_factor, "c", "q"))
    },
    budget = 1.5
  )
  score <- time_side_by_side(
    lightgbm = function() made$first <- predict(made$lightgbm, x, params = list(num_threads = 2L)),
    xgboost = function() made$second <- predict(made$xgboost, x), budget = 0.3
  )
  list(fit = fit, score = score,
       loss = c(training_loss(table$y, made$first), training_loss(table$y, made$second)))
}

compare <- function(table) {
  ntree <- round_count(table)
  peers <- in_peer_process(time_peers, table, ntree)
  made <- new.env()
  fit <- time_side_by_side(
    two = function() made$fit <- fit_ours(y ~ ., table, ntree = ntree),
    one = function() fit_ours(y ~ ., table, ntree = ntree, threads = 1L), budget = 1.5
  )
  type <- if (is.factor(table$y)) "prob"
  score <- time_side_by_side(
    ours = function() made$predicted <- predict(made$fit, table, type, threads = 2L), budget = 0.3
  )
  beside <- function(peers, ours) {
    list(LightGBM = peers[[1L]], XGBoost = peers[[2L]], coppice = ours,
         "ratio, LightGBM" = peers[[1L]] / ours, "ratio, XGBoost" = peers[[2L]] / ours)
  }
  loss <- training_loss(table$y, made$predicted)
  unlist(list(
    fit = c(rounds = ntree, beside(peers$fit, fit[["two"]]),
            "ratio, 2 threads to 1" = fit[["one"]] / fit[["two"]]),
    predict = beside(peers$score, score[["ours"]]),
    loss = list(LightGBM = peers$loss[1L], XGBoost = peers$loss[2L], coppice = loss,
                "coppice over LightGBM" = loss / peers$loss[1L])
  ), recursive = FALSE)
}

results <- measure_each(tables, compare)
part <- function(name) {
  own <- startsWith(names(results), paste0(name, "."))
  cbind(results[c("table", "size")],
        stats::setNames(results[own], sub(".*?[.]", "", names(results)[own])))
}

# The seconds that fit(x, y) takes, and the megabytes by which it raises the peak resident memory of
# a process that holds the simulated matrix. This reads Linux's /proc.
measure_long_fit <- function(fit) {
  status <- function(field) {
    as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  set.seed(1)
  x <- stats::runif(2e8)
  dim(x) <- c(1e7, 20L)
  y <- 10 * sin(pi * x[, 1L] * x[, 2L]) + 20 * (x[, 3L] - 0.5)^2 + 10 * x[, 4L] + 5 * x[, 5L] +
    stats::rnorm(1e7)
  fit(x[1:100, ], y[1:100])
  gc()
  writeLines("5", "/proc/self/clear_refs") # resets the peak
  before <- status("VmRSS")
  seconds <- system.time(fit(x, y))[["elapsed"]]
  data.frame(seconds = seconds, "peak (MB)" = status("VmHWM") - before, check.names = FALSE)
}

memory <- cbind(package = c("LightGBM", "coppice"), rbind(
  in_peer_process(function() measure_long_fit(function(x, y) fit_lightgbm(x, y, 0L, 20L))),
  callr::r(function(measure, fit) measure(function(x, y) fit(x, y, ntree = 20L)),
           list(measure_long_fit, fit_ours))
))

# The seconds on 1, 2 and 16 threads, while `n_busy` other processes compete for the `cores`.
time_when_crowded <- function(cores, n_busy) {
  table <- friedman(1e5)
  before <- parallel::mcaffinity()
  parallel::mcaffinity(cores)
  busy <- lapply(seq_len(n_busy), function(i) callr::r_bg(function() repeat NULL))
  on.exit({
    for (process in busy) process$kill()
    parallel::mcaffinity(before)
  })
  on_threads <- function(threads) function() fit_ours(y ~ ., table, ntree = 200L, threads = threads)
  times <- time_side_by_side("1 thread" = on_threads(1L), "2 threads" = on_threads(2L),
                             "16 threads" = on_threads(16L), budget = 2)
  data.frame(cores = length(cores), "busy processes" = n_busy, as.list(times),
             "worst over 1 thread" = max(times[-1L]) / times[[1L]], check.names = FALSE)
}

crowded <- rbind(time_when_crowded(1L, 0L), time_when_crowded(1:2, 0L), time_when_crowded(1:2, 1L),
                 time_when_crowded(1:2, 2L))

write_report(
  "boost", "Speed of boosted_trees()", NULL,
  strwrap(width = 100L, paste(
    "All have two threads, 31 leaves of at least 20 rows, 255 bins, a learning rate of 0.1 and an",
    "L2 penalty of 1. Binning is part of every fit. coppice is given a formula and a data frame,",
    "and the peers a ready matrix.", describe_peers(c("lightgbm", "xgboost"))
  )), "",
  report_section("Fitting, in seconds", part("fit")),
  report_section("Predicting the same rows, in seconds", part("predict")),
  report_section("Training loss", part("loss"), paste(
    "The RMSE or the log loss. XGBoost limits a leaf's Hessian and not its rows, and takes half",
    "the step for more than two classes, so its loss there is not comparable."
  )),
  report_section("Friedman 1, 10,000,000 x 20", memory,
                 "Twenty rounds on a matrix of 1,526 MB, which the peak does not count."),
  report_section("More threads than free cores, in seconds", crowded,
                 "200 rounds on Friedman 1, 100,000 x 20.")
)
