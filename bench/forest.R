# random_forest() beside ranger(). Run from the repository's root:
# Rscript bench/forest.R
# COPPICE_PYTHON names a Python that has scikit-learn-intelex and pandas. With conda-forge's, ask
# for a scikit-learn below 1.8, which is as far as it works.
source("bench/common.R")
install_missing(c(ranger = "0.17.0"))
# Loading it takes longer than a small fit.
invisible(loadNamespace("ranger"))

tables <- list(
  "Friedman 1, small" = function() friedman(1000L, 10L),
  "Friedman 1" = function() friedman(1e5),
  "Friedman 1, two classes" = function() friedman(1e5, classes = 2L),
  "Friedman 1, 8 values" = function() with_few_values(friedman(5e4), 8L),
  "Friedman 1, wide" = function() friedman(1000L, 2000L),
  "Friedman 1, a million rows" = function() friedman(1e6, 10L),
  LetterRecognition = function() {
    real_table("LetterRecognition", "mlbench", "lettr")
  },
  Satellite = function() real_table("Satellite", "mlbench", "classes"),
  diamonds = function() real_table("diamonds", "ggplot2", "price"),
  ames = function() real_table("ames", "modeldata", "Sale_Price"),
  spam = function() real_table("spam", "kernlab", "type"),
  Caravan = function() real_table("Caravan", "ISLR2", "Purchase"),
  DNA = function() real_table("DNA", "mlbench", "Class"),
  Bikeshare = function() real_table("Bikeshare", "ISLR2", "bikers")[-(13:14)]
)

# Larger tables get fewer trees, so that ranger finishes in seconds.
tree_count <- function(table) {
  if (nrow(table) > 5e5) 4L else if (nrow(table) > 6e4) 20L else 100L
}

fit_ours <- function(table, ntree = tree_count(table), threads = 2L) {
  set.seed(1)
  coppice::random_forest(y ~ ., table, ntree = ntree, threads = threads,
                         nodesize = if (is.factor(table$y)) 1L else 5L)
}

# With our settings. Its formula is slow on wide tables, so it is given x and y.
fit_ranger <- function(table, ntree = tree_count(table)) {
  x <- table[names(table) != "y"]
  mtry <- if (is.factor(table$y)) sqrt(ncol(x)) else ncol(x) / 3
  ranger::ranger(x = x, y = table$y, num.trees = ntree, mtry = max(1, floor(mtry)),
                 min.node.size = if (is.factor(table$y)) 1L else 5L, num.threads = 2L,
                 seed = 1, verbose = FALSE)
}

megabytes <- function(model) length(serialize(model, NULL)) / 1e6

compare <- function(table) {
  fits <- new.env()
  fit <- time_side_by_side(
    ranger = function() fits$ranger <- fit_ranger(table),
    two = function() fits$ours <- fit_ours(table),
    one = function() fit_ours(table, threads = 1L), budget = 1.5
  )
  score <- time_side_by_side(
    ranger = function() predict(fits$ranger, table, num.threads = 2L),
    ours = function() predict(fits$ours, table, threads = 2L), budget = 0.5
  )
  list(
    fit = list(trees = tree_count(table), ranger = fit[["ranger"]], coppice = fit[["two"]],
               ratio = fit[["ranger"]] / fit[["two"]],
               "ratio, 2 threads to 1" = fit[["one"]] / fit[["two"]]),
    predict = list(ranger = score[["ranger"]], coppice = score[["ours"]],
                   ratio = score[["ranger"]] / score[["ours"]]),
    model = list("ranger (MB)" = megabytes(fits$ranger), "coppice (MB)" = megabytes(fits$ours),
                 ratio = megabytes(fits$ranger) / megabytes(fits$ours),
                 "ranger's error" = fits$ranger$prediction.error,
                 "coppice's error" = fits$ours$oob_error)
  )
}

time_one_row <- function(table) {
  ours <- fit_ours(table, 500L)
  theirs <- fit_ranger(table, 500L)
  row <- table[1L, ]
  times <- 1000 * time_side_by_side(
    ranger = function() predict(theirs, row, num.threads = 2L),
    coppice = function() predict(ours, row, threads = 2L), budget = 0.3
  )
  c(times, ratio = times[["ranger"]] / times[["coppice"]])
}

measure_memory <- function(table) {
  peaks <- c(ranger = peak_megabytes(fit_ranger, table, 20L),
             coppice = peak_megabytes(fit_ours, table, 20L))
  c(peaks, ratio = peaks[["ranger"]] / peaks[["coppice"]])
}

# The binned forest of scikit-learn-intelex, which takes only numbers.
compare_binned <- function(table) {
  file <- tempfile(fileext = ".csv")
  on.exit(unlink(file))
  utils::write.csv(data.matrix(table), file, row.names = FALSE)
  arguments <- c("bench/forest-binned.py", file, tree_count(table), is.factor(table$y))
  theirs <- as.double(system2(Sys.getenv("COPPICE_PYTHON", "python3"), arguments, stdout = TRUE))
  ours <- time_side_by_side(ours = function() fit_ours(table), budget = 1)[["ours"]]
  c(binned = theirs[1L], coppice = ours, ratio = theirs[1L] / ours, "its error" = theirs[2L],
    "coppice's error" = fit_ours(table)$oob_error)
}

results <- measure_each(tables, function(table) unlist(compare(table)))
binned <- measure_each(tables[c(2:4, 7:9, 11L)], compare_binned)
part <- function(name) {
  kept <- results[c("table", "size", grep(paste0("^", name), names(results), value = TRUE))]
  stats::setNames(kept, sub("^[a-z]+[.]", "", names(kept)))
}

write_report(
  "forest", "random_forest() beside ranger()", "ranger",
  report_section("Fitting", part("fit"), paste(
    "Seconds on two threads, with the out-of-bag error, at equal trees, mtry and node size.",
    "ranger keeps its default of treating factors as ordered, which is its fastest way."
  )),
  report_section("Beside a binned forest", binned, paste(
    "Seconds to fit scikit-learn-intelex's forest, with its default 256 bins and otherwise at",
    "equal settings, and the out-of-bag errors."
  )),
  report_section("Prediction", part("predict"), "Seconds to predict every row."),
  report_section("One row", measure_each(tables[c(1L, 8L, 10L)], time_one_row),
                 "Milliseconds, with 500 trees."),
  report_section("The model", part("model"),
                 "Its size when serialised, and its out-of-bag error."),
  report_section("Peak memory", measure_each(tables[c(2L, 5L, 7L, 9L)], measure_memory),
                 "Megabytes beyond the table, with 20 trees.")
)
