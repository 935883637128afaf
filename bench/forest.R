# random_forest() beside ranger(). Run from the repository's root:
# Rscript bench/forest.R
source("bench/common.R")
install_missing(c(ranger = "0.17.0"))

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
  ames = function() real_table("ames", "modeldata", "Sale_Price")
)
