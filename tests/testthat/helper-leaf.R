# Compares alternating trees and model trees with Weka's, on the same folds. The
# tests take a few of these tables, and bench/model-trees-accuracy.R takes all.

with_response_last <- function(table, response) {
  table <- as.data.frame(table)[!is.na(table[[response]]), ]
  data.frame(table[names(table) != response], y = table[[response]])
}

peer_table <- function(name) {
  from_mlbench <- function(response, without = NULL) {
    table <- package_table(name, "mlbench")
    with_response_last(table[setdiff(names(table), without)], response)
  }
  switch(name,
    airquality = with_response_last(datasets::airquality, "Ozone"),
    quakes = with_response_last(datasets::quakes, "mag"),
    cats = with_response_last(package_table(name, "MASS"), "Hwt"),
    concrete = with_response_last(package_table(name, "modeldata"),
                                  "compressive_strength"),
    Sacramento = with_response_last(package_table(name, "modeldata"), "price"),
    BostonHousing = from_mlbench("medv"),
    BreastCancer = from_mlbench("Class", without = "Id"),
    Ozone = from_mlbench("V4"),
    Servo = ,
    Sonar = from_mlbench("Class"),
    weka_table(name)
  )
}

two_class_tables <- c("labor", "breast-cancer", "vote", "diabetes",
                      "ionosphere", "Sonar", "BreastCancer", "credit-g")
many_class_tables <- c("iris", "glass", setdiff(two_class_tables, "Sonar"))

weka_peers <- list(
  adtree = list(classifier = "ADTree", tables = two_class_tables),
  m5 = list(classifier = "M5P", tables = c(
    "airquality", "cpu", "cpu.with.vendor", "cats", "Servo", "Ozone",
    "BostonHousing", "quakes", "concrete", "Sacramento"
  )),
  lmt = list(classifier = "LMT", tables = many_class_tables),
  nbtree = list(classifier = "NBTree", tables = many_class_tables)
)

# The fields of each line of Weka's held-out predictions, fold after fold.
weka_held_out <- function(classifier, table, shown = "0") {
  lines <- run_weka(classifier, table, output = c("-p", shown))
  lines <- grep("^ *[0-9]+ ", lines, value = TRUE)
  stopifnot(length(lines) == nrow(table))
  strsplit(trimws(lines), " +")
}

# For each row, its `fold` among Weka's ten, and Weka's `loss` on it: 0 or 1 for
# a class, and the squared error for a number.
weka_losses <- function(classifier, table) {
  # The folds depend only on the response, so a stump on row numbers shows them.
  numbered <- data.frame(row = seq_len(nrow(table)), y = table$y)
  places <- weka_held_out("DecisionStump", numbered, "1")
  rows <- as.integer(gsub("[()]", "", vapply(places, utils::tail, "", 1L)))
  fields <- weka_held_out(classifier, table)
  field <- function(lines, i) vapply(lines, `[`, "", i)
  stopifnot(identical(field(fields, 2L), field(places, 2L)))
  loss <- if (is.factor(table$y)) {
    vapply(fields, function(line) "+" %in% line, NA)
  } else {
    (as.double(field(fields, 3L)) - table$y[rows])^2
  }
  data.frame(fold = cumsum(field(fields, 1L) == "1"), loss)[order(rows), ]
}

held_out_losses <- function(fit, table, folds) {
  losses <- numeric(nrow(table))
  for (rows in split(seq_along(folds), folds)) {
    model <- withr::with_seed(1, fit(y ~ ., table[-rows, ]))
    predicted <- predict_quietly(model, table[rows, ])
    y <- table$y[rows]
    losses[rows] <- if (is.factor(y)) predicted != y else (predicted - y)^2
  }
  losses
}

# Both error rates or root mean squared errors, and `z`: by how many standard
# errors of the rows' paired losses ours is the greater.
compare_with_weka <- function(method, table) {
  weka <- weka_losses(weka_peers[[method]]$classifier, table)
  ours <- held_out_losses(match.fun(method), table, weka$fold)
  error <- function(loss) mean(loss)^if (is.factor(table$y)) 1 else 0.5
  excess <- ours - weka$loss
  noise <- stats::sd(excess) / sqrt(length(excess))
  list(coppice = error(ours), Weka = error(weka$loss),
       z = if (all(excess == 0)) 0 else mean(excess) / noise)
}

expect_as_good_as_weka <- function(method, tables) {
  for (name in tables) {
    testthat::expect_lt(compare_with_weka(method, peer_table(name))$z, 2,
                        label = paste("The excess error on", name))
  }
}
