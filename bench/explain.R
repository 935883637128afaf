# Explanations of forests, beside ranger, pdp and treeshap.

source("bench/common.R")
install_missing(c(ranger = "0.17.0"))
use_packages("pdp", "treeshap")
options(coppice.threads = 2L, ranger.num.threads = 2L)

ours_of <- function(table, ntree) {
  set.seed(1)
  random_forest(y ~ ., table, ntree = ntree)
}

# ranger's forest with the settings of ours.
peer_of <- function(ours, table, ...) {
  ranger::ranger(x = table[names(table) != "y"], y = table$y, seed = 1,
                 num.trees = ours$ntree, mtry = ours$mtry, verbose = FALSE,
                 min.node.size = ours$control$nodesize, ...)
}

time_importance <- function(table) {
  ours <- ours_of(table, 50L)
  time <- time_side_by_side(
    ours = function() variable_importance(ours, table),
    fit = function() ours_of(table, 50L),
    with = function() peer_of(ours, table, importance = "permutation"),
    without = function() peer_of(ours, table), budget = 5
  )
  peer <- time[["with"]] - time[["without"]]
  if (peer <= 0) peer <- NA_real_
  list(coppice = time[["ours"]], ranger = peer, ratio = peer / time[["ours"]],
       "ratio (with the fit)" = time[["with"]] / sum(time[c("ours", "fit")]))
}

time_dependence <- function(table) {
  ours <- ours_of(table, 50L)
  peer <- peer_of(ours, table, probability = is.factor(table$y))
  # The leading numbers cost coppice most, since its trees split on them most.
  leading <- intersect(variable_importance(ours, table)$variable,
                       names(Filter(is.numeric, table)))
  rows <- table[seq_len(min(nrow(table), 2000L)), names(table) != "y"]
  compare <- function(variables, size, individual = FALSE) {
    run <- function() {
      partial_dependence(ours, rows, variables, grid = size,
                         individual = individual)
    }
    points <- unique(as.data.frame(run())[variables])
    time_side_by_side(ours = run, peer = function() {
      pdp::partial(peer, variables, pred.grid = points, train = rows,
                   ice = individual, prob = TRUE)
    }, budget = 0.3)
  }
  ratio <- function(time) time[["peer"]] / time[["ours"]]
  one <- compare(leading[1L], 51L)
  list(coppice = one[["ours"]], pdp = one[["peer"]], ratio = ratio(one),
       "ratio (individual)" = ratio(compare(leading[1L], 51L, TRUE)),
       "ratio (two predictors)" = ratio(compare(leading[1:2], 10L)))
}

time_shap <- function(table) {
  ours <- ours_of(table, 20L)
  x <- table[names(table) != "y"]
  peer <- treeshap::unify(peer_of(ours, table), x)
  rows <- utils::head(x, 100L)
  time <- time_side_by_side(
    ours = function() shap_values(ours, rows),
    alone = function() shap_values(ours, rows, threads = 1L),
    peer = function() treeshap::treeshap(peer, rows, verbose = FALSE),
    budget = 0.5
  )
  list(leaves = sum(summary(ours)$leaves),
       "treeshap's leaves" = sum(is.na(peer$model$Feature)),
       coppice = time[["ours"]], treeshap = time[["peer"]],
       ratio = time[["peer"]] / time[["ours"]],
       "ratio (one thread)" = time[["peer"]] / time[["alone"]])
}

numbers <- list(
  ozone = function() real_table("ozone", "coppice", "ozone"),
  concrete = function() {
    real_table("concrete", "modeldata", "compressive_strength")
  },
  "Friedman 1" = function() friedman(2000L),
  "Friedman 1, larger" = function() friedman(20000L)
)
others <- list(
  ames = function() real_table("ames", "modeldata", "Sale_Price"),
  Satellite = function() real_table("Satellite", "mlbench", "classes"),
  LetterRecognition = function() {
    real_table("LetterRecognition", "mlbench", "lettr")
  }
)
wide <- list("Friedman 1, wide" = function() friedman(1000L, 2000L))

write_report(
  "explain", "Explanations", c("ranger", "pdp", "treeshap"),
  report_section(
    "Permutation importance",
    measure_each(c(numbers, others, wide), time_importance),
    paste("Seconds for 50 trees on two threads. ranger permutes only while it",
          "fits, so its time is the difference between fits with and without,",
          "and is noisy: it is blank if it came out below zero,",
          "and the mean then leaves it out. Friedman 1 is simulated.")
  ),
  report_section(
    "Partial dependence", measure_each(c(numbers, others), time_dependence),
    paste("Seconds for the most important number at up to 51 values, with 50",
          "trees, up to 2,000 rows and two threads. Two predictors have 10",
          "values each. pdp is given the same grid and a ranger forest with",
          "the same settings. It explains one class, and coppice all.")
  ),
  report_section(
    "SHAP values", measure_each(numbers, time_shap),
    paste("Seconds for 100 rows and 20 trees. treeshap has one thread and a",
          "ranger forest with the same settings, whose conversion is not",
          "timed.")
  )
)
