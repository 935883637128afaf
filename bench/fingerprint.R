# What a model's fingerprint of its rows costs, as a share of a default cart().
source("bench/common.R")

tables <- list(
  "Boston" = function() real_table("Boston", "MASS", "medv"),
  "LetterRecognition" = function() real_table("LetterRecognition", "mlbench", "lettr"),
  "Friedman 1" = function() friedman(1e5),
  "Friedman 1, few values" = function() with_few_values(friedman(1e6), 4L),
  "Friedman 1, wide" = function() friedman(500, 5000L)
)

measure <- function(table) {
  request <- list(formula = y ~ ., data = table, caller = globalenv())
  rows <- coppice:::read_rows(request)
  times <- time_side_by_side(cart = function() cart(y ~ ., table, threads = 2),
                             fingerprint = function() coppice:::describe_origin(rows))
  list("cart(), ms" = 1000 * times[["cart"]], "fingerprint, ms" = 1000 * times[["fingerprint"]],
       "share, %" = 100 * times[["fingerprint"]] / times[["cart"]])
}

write_report("fingerprint", "The fingerprint of a model's rows", character(),
             report_section("Beside a default `cart()`", measure_each(tables, measure)))
