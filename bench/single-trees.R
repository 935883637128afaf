# inference_tree() beside partykit, and optimal_tree() beside the times of ConTree. Run from the
# repository's root: Rscript bench/single-trees.R
# COPPICE_REFERENCE_DATA names a folder whose optimal/ has ConTree's tables, as gzipped text.
source("bench/common.R")
use_packages("partykit")
# Loading it takes longer than a small fit.
invisible(lapply(c("partykit", "rpart"), loadNamespace))

# The rows that have a response. partykit takes no text.
from <- function(name, package, response, without = NULL) {
  function() {
    table <- real_table(name, package, response)
    table <- table[!is.na(table$y), !names(table) %in% without]
    change_predictors(table, factor, vapply(table, is.character, NA))
  }
}

tables <- list(
  iris = from("iris", "datasets", "Species"),
  airquality = from("airquality", "datasets", "Ozone"),
  quakes = from("quakes", "datasets", "mag"),
  esoph = from("esoph", "datasets", "agegp"),
  infert = from("infert", "datasets", "education"),
  swiss = from("swiss", "datasets", "Fertility"),
  CO2 = from("CO2", "datasets", "uptake"),
  kyphosis = from("kyphosis", "rpart", "Kyphosis"),
  cu.summary = from("cu.summary", "rpart", "Price"),
  solder = from("solder", "rpart", "skips"),
  birthwt = from("birthwt", "MASS", "bwt", "low"),
  fgl = from("fgl", "MASS", "type"),
  crabs = from("crabs", "MASS", "sp"),
  survey = from("survey", "MASS", "Height"),
  BostonHousing = from("BostonHousing", "mlbench", "medv"),
  BreastCancer = from("BreastCancer", "mlbench", "Class", "Id"),
  HouseVotes84 = from("HouseVotes84", "mlbench", "Class"),
  Sonar = from("Sonar", "mlbench", "Class"),
  Ionosphere = from("Ionosphere", "mlbench", "Class"),
  Servo = from("Servo", "mlbench", "Class"),
  Vehicle = from("Vehicle", "mlbench", "Class"),
  Vowel = from("Vowel", "mlbench", "Class"),
  DNA = from("DNA", "mlbench", "Class"),
  Satellite = from("Satellite", "mlbench", "classes"),
  LetterRecognition = from("LetterRecognition", "mlbench", "lettr"),
  Auto = from("Auto", "ISLR2", "mpg", "name"),
  Carseats = from("Carseats", "ISLR2", "Sales"),
  College = from("College", "ISLR2", "Private"),
  Credit = from("Credit", "ISLR2", "Balance"),
  Default = from("Default", "ISLR2", "default"),
  Hitters = from("Hitters", "ISLR2", "Salary"),
  OJ = from("OJ", "ISLR2", "Purchase"),
  Wage = from("Wage", "ISLR2", "wage", "logwage"),
  attrition = from("attrition", "modeldata", "Attrition"),
  credit_data = from("credit_data", "modeldata", "Status"),
  penguins = from("penguins", "modeldata", "body_mass_g"),
  diamonds = from("diamonds", "ggplot2", "cut")
)

# The share of the rows whose leaf holds exactly the same rows in the other tree.
shared_leaves <- function(ours, theirs) {
  size <- function(...) stats::ave(ours, ..., FUN = length)
  both <- size(paste(ours, theirs))
  mean(both == size(ours) & both == size(theirs))
}

compare_inference <- function(table) {
  fits <- new.env()
  times <- time_side_by_side(
    partykit = function() fits$theirs <- partykit::ctree(y ~ ., table, majority = TRUE),
    coppice = function() fits$ours <- inference_tree(y ~ ., table, threads = 2L), budget = 0.2
  )
  nodes <- tree_nodes(fits$ours)
  theirs <- unlist(partykit::nodeapply(fits$theirs, partykit::nodeids(fits$theirs), function(node) {
    partykit::info_node(node)$p.value
  }))
  c(as.list(times), list(
    ratio = times[["partykit"]] / times[["coppice"]], leaves = sum(nodes$is_leaf),
    "rows in the same leaves" = shared_leaves(predict(fits$ours, type = "node"),
                                              predict(fits$theirs, type = "node")),
    "same p-values" = isTRUE(all.equal(sort(nodes$p_value), unname(sort(theirs)), tolerance = 1e-6))
  ))
}

# ConTree's least errors and seconds at depth 3.
contree <- list(bank = c(19, 0.028), raisin = c(76, 0.6), wilt = c(18, 0.26), page = c(125, 1.5),
                segment = c(208, 2.1), rice = c(189, 9.6), fault = c(494, 14.7))

optimal_tables <- lapply(stats::setNames(nm = names(contree)), function(name) {
  function() {
    file <- file.path(Sys.getenv("COPPICE_REFERENCE_DATA"), "optimal", paste0(name, ".txt.gz"))
    table <- utils::read.table(file)
    structure(cbind(table[-1L], y = factor(table[[1L]])), contree = contree[[name]])
  }
})

compare_optimal <- function(table) {
  fits <- new.env()
  times <- time_side_by_side(
    two = function() fits$ours <- optimal_tree(y ~ ., table, threads = 2L),
    one = function() optimal_tree(y ~ ., table, threads = 1L), budget = 0.5
  )
  theirs <- attr(table, "contree")
  list("ConTree's errors" = theirs[1L], "coppice's errors" = sum(residuals(fits$ours)),
       ConTree = theirs[2L], coppice = times[["two"]], ratio = theirs[2L] / times[["two"]],
       "ratio, on one thread" = theirs[2L] / times[["one"]])
}

other_searches <- list(
  "bank, depth 4" = list(optimal_tables$bank, maxdepth = 4L),
  "raisin, depth 4" = list(optimal_tables$raisin, maxdepth = 4L),
  "raisin, minbucket 20" = list(optimal_tables$raisin, minbucket = 20L),
  BostonHousing = list(tables$BostonHousing),
  "quakes, depth 4" = list(tables$quakes, maxdepth = 4L),
  Carseats = list(tables$Carseats)
)

time_search <- function(table) {
  arguments <- c(list(y ~ ., table, threads = 2L), attr(table, "settings"))
  seconds <- system.time(fit <- suppressWarnings(do.call(optimal_tree, arguments)))
  list(seconds = seconds[["elapsed"]], gap = fit$gap)
}

# Squared error, written in R as a user would.
own_method <- list(
  init = function(y, offset, parms, wt) {
    list(y = y, parms = NULL, numresp = 1L, numy = 1L, summary = function(yval, ...) format(yval))
  },
  eval = function(y, wt, parms) list(label = mean(y), deviance = sum((y - mean(y))^2)),
  split = function(y, wt, x, parms, continuous) {
    n <- length(y)
    left <- cumsum(y - mean(y))[-n]
    list(goodness = left^2 * n / seq_along(left) / (n - seq_along(left)), direction = sign(left))
  }
)

compare_methods <- function(table) {
  table$other <- table$x1 + stats::rnorm(nrow(table))
  times <- time_side_by_side(
    rpart = function() rpart::rpart(y ~ . - other, table, method = own_method),
    cart = function() cart(y ~ . - other, table, method = own_method),
    mrt = function() cart(cbind(y, other) ~ ., table, method = "mrt", threads = 2L),
    anova = function() cart(y ~ . - other, table, threads = 2L), budget = 0.5
  )
  list("rpart, own functions" = times[["rpart"]], "cart, own functions" = times[["cart"]],
       ratio = times[["rpart"]] / times[["cart"]], "two responses" = times[["mrt"]],
       "one response" = times[["anova"]])
}

sizes <- lapply(c(small = 1e3, middling = 1e4, large = 1e5), function(n) function() friedman(n))

write_report(
  "single-trees", "Inference trees, optimal trees and other single trees",
  c("partykit", "rpart"),
  report_section("inference_tree()", measure_each(tables, compare_inference), paste(
    "Seconds at the defaults, beside `ctree(majority = TRUE)`. Where two splits tie exactly,",
    "rounding decides in partykit, and the trees differ from there down."
  )),
  report_section("optimal_tree() at depth 3", measure_each(optimal_tables, compare_optimal), paste(
    "ConTree's figures are quoted from an earlier run on one core of a machine like this one, so",
    "these times are not side by side. The tables are from the UCI Machine Learning Repository, as",
    "prepared by Brita, van der Linden and Demirovic."
  )),
  report_section("Other searches", measure_each(lapply(other_searches, function(search) {
    function() structure(search[[1L]](), settings = search[-1L])
  }), time_search), "The depth is 3 unless it is given. A gap above 0 means that time ran out."),
  report_section("Other methods of cart()", measure_each(sizes, compare_methods), paste(
    "Seconds on Friedman 1. Both packages spend most of their time in the user's own functions.",
    "`method = \"mrt\"` has no peer on CRAN, so it stands beside the tree of one response."
  ))
)
