# Each of these runs on every database that is at hand: see helper-sql.R.

has_infinity <- function(database) database$dialect != "mysql"

# Models are fitted when the first database asks for them, and then serve the others too.
delayedAssign("every_model", unlist(lapply(contract_models, function(model) {
  lapply(model$responses, function(response) {
    list(fit = model$fit(y ~ ., awkward_table(4, response, 90L)), takes_inf = model$takes_inf,
         label = paste(model$name, "on", response))
  })
}), recursive = FALSE))

# A tree that gives each distinct row of `table` its own number.
separating_tree <- function(table, formula = y ~ .) {
  table$y <- seq_len(nrow(table))
  cart(formula, table, minsplit = 2, minbucket = 1, cp = -1, xval = 0, maxsurrogate = 0)
}

test_each_database("every kind of model gives predict()'s answers", function(database) {
  for (case in every_model) {
    rows <- awkward_rows(case$fit, 4, case$takes_inf && has_infinity(database))[1:450, ]
    expect_sql_predicts(case$fit, rows, database = database, label = case$label)
  }
})

test_each_database("rows are routed in every way, quoted without a connection", function(database) {
  for (fit in awkward_trees(1)) {
    rows <- awkward_rows(fit, 1, has_infinity(database))
    expect_sql_predicts(fit, rows, quotes_by_database = FALSE, database = database)
  }
})

test_each_database("a tree splits on whether a value of any type is missing", function(database) {
  table <- awkward_table(3, "number", 100L)
  table$y <- c(is.na(table) %*% seq_along(table))
  fit <- cart(y ~ . + factor(flag), table, split_missing = TRUE, minsplit = 2, cp = 0, xval = 0,
              maxsurrogate = 0)
  expect_true(all(c("is.na(day)", "is.na(wait)", "is.na(label)") %in% fit$frame$var))
  expect_sql_predicts(fit, table, database = database)
})

test_each_database("forests keep their priors, calibration and tied votes", function(database) {
  table <- awkward_table(5, "classes", 100L)
  levels(table$y) <- c(levels(table$y), "never seen")
  weighted <- random_forest(y ~ ., table, ntree = 6, maxnodes = 6, classwt = c(5, 1, 2, 1))
  forests <- list(random_forest(y ~ ., table, ntree = 2), weighted, with_calibration(weighted),
                  random_forest(y == "" ~ ., table, ntree = 4),
                  random_forest(y ~ ., table, ntree = 3, maxdepth = 0))
  expect_identical(as_ensemble(forests[[3L]])$link, "calibrate")
  rows <- awkward_table(6, "classes")
  store_rows(database, rows)
  for (fit in forests) expect_stored_predicted(fit, rows, database)
})

test_each_database("every loss is followed, with its offset", function(database) {
  for (name in names(boost_cases)) {
    table <- boost_table(name)
    table$size <- seq(0.2, 4, length.out = nrow(table))
    formula <- if (name == "three") y ~ . else y ~ . - size + offset(log(size))
    fit <- boost_case(name, table, formula = formula, ntree = 4)
    table$size[1L] <- NA
    expect_sql_predicts(fit, table, database = database, label = name)
  }
})

test_each_database("survival times, rates and several responses are scored", function(database) {
  skip_if_not_installed("survival")
  table <- survival_table(100L)
  table$events <- stats::rpois(100L, table$time * exp(table$x))
  fits <- c(
    lapply(survival_models, function(fit) fit(table[1:5])),
    list(cart(cbind(time, events) ~ x + g, table, method = "poisson"),
         random_forest(events ~ x + g + offset(log(time)), table, ntree = 3, method = "poisson"),
         random_forest(cbind(time, z) ~ x + g, table, ntree = 3),
         cart(cbind(time, z) ~ x + g, table, method = "mrt"))
  )
  table$time[1L] <- 0
  store_rows(database, table)
  for (fit in fits) expect_stored_predicted(fit, table, database)
})

test_each_database("quantiles are sorted, in rows that differ only by case", function(database) {
  table <- data.frame(g = c("a", "A", "b", "B"), y = stats::rnorm(80L) + 0:3)
  fit <- boosted_trees(y ~ g, table, quantiles = c(0.48, 0.5, 0.52), ntree = 5, minbucket = 1,
                       learning_rate = 1, subsample = 0.5)
  expect_true(any(apply(predict(fit, table, type = "link"), 1L, is.unsorted)))
  expect_sql_predicts(fit, table, database = database)
})

test_each_database("a model of one class or one value is scored", function(database) {
  for (model in contract_models) {
    table <- contract_table(utils::tail(model$responses, 1L))
    table$y[] <- table$y[1L]
    expect_sql_predicts(model$fit(y ~ ., table), table, database = database, label = model$name)
  }
})

test_each_database("adjacent, tiny, huge and infinite values keep their sides", function(database) {
  x <- c(-1e300, -1e-300, 0, 1e-300, 1e-40, 0.1, 0.1 + 2^-56, 1 / 3, 2^53, 2^53 + 2, 1e40, 1e300,
         if (has_infinity(database)) c(-Inf, Inf))
  table <- data.frame(x = rep(x, 4), y = letters[seq_along(x)])
  expect_identical(run_sql(cart(y ~ x, table, minsplit = 2), table, database = database), table$y)
  expect_identical(run_sql(c45(y ~ x, table), table, database = database), table$y)
  for (size in c(1e-50, 1e50)) {
    table <- data.frame(x = 1:40, y = size * stats::rexp(40L))
    fit <- random_forest(y ~ x, table, ntree = 3)
    expect_equal(run_sql(fit, table, database = database) / size, predict(fit, table) / size)
  }
})

test_each_database("probabilities survive scores that are far apart", function(database) {
  rows <- iris[c(1, 51, 101, 102), 1:4] * c(1, 1e3, 1e6, -1e6)
  store_rows(database, rows)
  expect_stored_predicted(lmt(Species ~ ., iris, iterations = 10), rows, database)
  expect_stored_predicted(mars_splines(Species ~ ., iris), rows, database)
})

test_each_database("NaN is missing", names = c("duckdb", "postgres", "spark"), function(database) {
  rows <- data.frame(radiation = c(-1, 99, -1, 250), temperature = c(60, -1, -1, 90),
                     wind = c(-1, 4, -1, -1))
  store_rows(database, rows)
  nan <- sprintf("CASE WHEN %1$s < 0 THEN CAST('NaN' AS %2$s) ELSE %1$s END AS %1$s", names(rows),
                 if (database$dialect == "postgres") "float8" else "DOUBLE")
  query <- database$query
  database$query <- function(sql) {
    query(sub("FROM new$", paste("FROM (SELECT row_id,", toString(nan), "FROM new) AS gaps"), sql))
  }
  rows[rows < 0] <- NaN
  fits <- list(cart(ozone ~ ., ozone), reptree(ozone ~ ., ozone), m5(ozone ~ ., ozone),
               random_forest(ozone ~ ., ozone, ntree = 5), mars_splines(ozone ~ ., ozone),
               prim_boxes(ozone ~ ., ozone), adtree(ozone > 40 ~ ., ozone),
               cart(ozone ~ log(wind) + I(temperature > 80) + I(radiation / wind), ozone))
  for (fit in fits) expect_stored_predicted(fit, rows, database)
})

test_each_database("REAL, DECIMAL and integer columns keep their sides", function(database) {
  table <- data.frame(x = rep(1:12 / 10, 3), y = gl(2L, 3L, 12L))
  fits <- list(c45(y ~ x, table), c45(y ~ log(x), table), c45(y ~ I(x * x), table),
               separating_tree(data.frame(x = 1:6 / 5 - 0.1)),
               mars_splines(I(x^2) ~ x, table))
  for (type in c(if (database$dialect == "mysql") "FLOAT" else "REAL", "DECIMAL(9, 2)")) {
    store_rows(database, table, c(x = type))
    for (fit in fits) expect_stored_predicted(fit, table, database, label = type)
  }
  # The double that is nearest to a REAL's 0.1 is a different number, and lies above that cut.
  expect_sql_predicts(fits[[1L]], data.frame(x = single_precision(table$x)), database = database)
  whole <- data.frame(a = c(1:9, 2e9L), b = c(2L, 2e9L))
  fit <- separating_tree(whole, y ~ I(a / b) + I(a * 1 * b))
  expect_sql_predicts(fit, whole, database = database)
})

test_each_database("labels are exact, and stay text", function(database) {
  labels <- c("a", "A", "a ", " a", "\u00e1", "a\u0301", "", " ", "ss", "\u00df", "\U0001f333",
              "\U0001f332", "it's", "\\", "\\'", "a\\", "\\n", "\n", "\"", "`", "%", "?", "$1",
              "${x}", ":a", "{1}", "'); DROP TABLE new; --", "\\'); DROP TABLE new; --", "NULL")
  type <- switch(database$dialect, sqlite = "TEXT COLLATE NOCASE", duckdb = "TEXT COLLATE NOCASE",
                 spark = "STRING COLLATE UTF8_LCASE")
  for (kept in list(labels, labels[1:4])) {
    table <- data.frame(g = rep(kept, 2L), y = rev(kept))
    fit <- id3(y ~ g, table)
    store_rows(database, data.frame(g = labels), c(g = type))
    for (quotes_by_database in c(TRUE, FALSE)) {
      found <- select_sql(database, database_sql(fit, database, quotes_by_database))[[1L]]
      expect_identical(found, as.character(predict_quietly(fit, data.frame(g = labels))))
      expect_identical(found[seq_along(kept)], rev(kept))
    }
  }
})

test_each_database("backslashes stay text in the server's other mode", function(database) {
  table <- data.frame(g = c("\\", "\\\\", "\\' OR 1 = 1 --"), y = c("\\'", "\\n", "n"))
  store_rows(database, table)
  sql <- database_sql(id3(y ~ g, table), database)
  DBI::dbExecute(database$con, switch(database$dialect,
    postgres = "SET standard_conforming_strings = off",
    mysql = "SET sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'"
  ))
  expect_identical(select_sql(database, sql)[[1L]], table$y)
}, c("postgres", "mysql"))

test_each_database("labels may be held as numbers, and NA may be a level", function(database) {
  rows <- data.frame(a = c(4, 6, 8.5, NA, 7), b = c(1L, 20L, 1L, NA, 3L))
  table <- data.frame(a = addNA(factor(rows$a[1:4])), b = factor(rows$b[1:4]))
  expect_sql_predicts(separating_tree(table, y ~ a), rows, database = database)
  expect_sql_predicts(separating_tree(table, y ~ b), rows, database = database)
})

test_each_database("names may be keywords, or those of our aliases", function(database) {
  names <- c("score", "label", "place", "scores", "part", "select", "order", "true", "col3", "a`b",
             "a\"b", "a'b", "a.b", "1 x", "gr\u00f6\u00dfe")
  for (name in names) {
    table <- stats::setNames(data.frame(1:9 + 0.5, gl(3L, 3L)), c(name, "y"))
    store_rows(database, table)
    fit <- random_forest(y ~ ., table, ntree = 2)
    expect_stored_predicted(fit, table, database, label = name)
    expect_stored_predicted(fit, table, database, quotes_by_database = FALSE, label = name)
  }
})

test_each_database("dates and date-times are read in any type and zone", function(database) {
  table <- data.frame(day = as.Date("1969-12-25") + c(0:9, 20000:20009),
                      time = as.POSIXct("2020-03-01", tz = "UTC") + c(-5:4 / 4, 1:10 * 3600))
  table$y <- as.double(table$day) / 1e3 + as.double(table$time - table$time[1L], "hours")
  fits <- list(separating_tree(table, y ~ day), separating_tree(table, y ~ time),
               c45(y ~ time, transform(table[rep(1:8, 3L), ], y = gl(2L, 3L, 8L))),
               mars_splines(y ~ day + time, table),
               separating_tree(table, y ~ as.numeric(day - as.Date("1970-01-03"))))
  as_text <- transform(table, day = format(day), time = format(time, "%Y-%m-%d %H:%M:%OS2"))
  store_rows(database, as_text)
  for (fit in fits) expect_stored_predicted(fit, table, database, dates = "text")
  store_rows(database, transform(table, day = as.double(day), time = as.double(time)))
  for (fit in fits) expect_stored_predicted(fit, table, database, dates = "numbers")
  types <- switch(database$dialect, sqlite = NULL, mysql = "DATETIME(6)",
                  spark = c("TIMESTAMP", "TIMESTAMP_NTZ"), c("TIMESTAMP", "TIMESTAMPTZ"))
  for (type in types) {
    as_text$time <- paste0(substr(as_text$time, 1L, 22L), if (type != "DATETIME(6)") "+00")
    store_rows(database, as_text, c(day = "DATE", time = type))
    for (fit in fits) expect_stored_predicted(fit, table, database, label = type)
  }
})

test_each_database("time differences may be intervals", function(database) {
  table <- data.frame(wait = as.difftime(c(0.5, 1, 45, 61, 200), units = "mins"))
  type <- if (database$dialect == "mysql") "TIME" else "INTERVAL"
  store_rows(database, data.frame(wait = format(.POSIXct(60 * c(table$wait), "UTC"), "%T")),
             c(wait = type))
  expect_stored_predicted(separating_tree(table), table, database)
}, c("duckdb", "postgres", "mysql"))

test_each_database("terms are computed as R computes them", function(database) {
  table <- expand.grid(a = c(-2.5, -1, 0, 0.5, 1, 3, NA), b = c(-2L, 0L, 1L, 3L, NA))
  table$flag <- rep_len(c(TRUE, FALSE, NA), 35L)
  table$g <- rep_len(c("u", "U", "it's", NA), 35L)
  table$z <- seq(-1, 3, length.out = 35L)
  k <- 3
  terms <- expression(
    I(a + b), I(-a * b - k), I(a / b), I(a / k), I(a^2), I(a^b), I(2^a), I(b %% 2), I(a %/% -2),
    log(a), log(a + 1), log(a * b), log(a, 3), log2(b), log10(a), log1p(a), sqrt(a), sqrt(a - b),
    exp(a), exp(400 * a), abs(a), sign(a), floor(a), ceiling(a), pmin(a, b), base::pmax(a, 0),
    I(a > b), I(a == 0 | !flag), I(flag & b != 1), is.na(a), I(flag * a), as.numeric(flag),
    I(g == "u"), I(g %in% c("it's", NA)), I(b %in% 0:1), ifelse(flag, a, b), ifelse(a > 0, NA, b),
    ifelse(flag, "it's", "no"), factor(b), factor(g), factor(flag), as.factor(a), scale(a),
    I(z - mean(z)), cut(a, c(-1, 0, 1, Inf)), cut(b, 0:3, right = FALSE, include.lowest = TRUE),
    poly(z, 3), poly(z, 3, raw = TRUE)
  )
  store_rows(database, table)
  for (term in terms) {
    # A tree tells the values apart, and the slopes of MARS show that they are the right ones.
    fit <- suppressWarnings(separating_tree(table, eval(call("~", quote(y), term))))
    expect_gt(nrow(fit$frame), 1L)
    suppressWarnings(expect_stored_predicted(fit, table, database, label = deparse1(term)))
  }
  table$y <- exp(table$z) + replace(table$a, is.na(table$a), 0)
  for (term in expression(log(z + 2), log2(z + 2), log10(z + 2), log1p(z + 1), sqrt(z + 1), exp(z),
                          scale(z), poly(z, 3), I((z + 1)^1.5))) {
    fit <- mars_splines(eval(call("~", quote(y), term)), table)
    expect_gt(length(coef(fit)), 1L)
    expect_stored_predicted(fit, table, database, label = deparse1(term))
  }
})

test_each_database("a value whose logarithm lies on a cut keeps its side", function(database) {
  # Each power that the tree has not seen lies halfway between two that it has.
  rows <- data.frame(x = c(2^(0:20), 3^(0:20), 0, -1))
  store_rows(database, rows)
  for (base in 2:3) {
    fit <- separating_tree(data.frame(x = base^(0:10 * 2)), y ~ log(x))
    suppressWarnings(expect_stored_predicted(fit, rows, database))
  }
})

test_each_database("deep trees and many classes stay within the limits", function(database) {
  table <- data.frame(x = 1:300, y = factor(1:300 %% 2))
  fit <- cart(y ~ x, table, minsplit = 2, cp = 0, maxdepth = Inf, xval = 0)
  expect_gt(max(tree_nodes(fit)$depth), 200)
  expect_sql_predicts(fit, table, database = database)

  table <- data.frame(x = 1:510, y = factor(1:510))
  fit <- random_forest(y ~ x, table, ntree = 1, sampsize = 20)
  expect_identical(run_sql(fit, table[1:30 * 17, ], database = database),
                   as.character(predict(fit, table[1:30 * 17, ])))

  table <- awkward_table(2, "number", 600L)
  fit <- cart(y ~ ., table, cp = 0, minsplit = 4, xval = 0)
  expect_gt(sum(fit$frame$var == "<leaf>"), 200)
  expect_sql_predicts(fit, table, database = database)
})

test_each_database("a default forest and a default boosted model run", function(database) {
  # Small tables keep the trees small, but not few.
  days <- airquality[1:30 * 5, ]
  store_rows(database, airquality)
  expect_stored_predicted(random_forest(Ozone ~ ., days), airquality, database)
  expect_stored_predicted(boosted_trees(Ozone ~ ., airquality[1:60, ]), airquality, database)
  # Spark's SQL for a middling and for a large model has a variable by this name.
  table <- stats::setNames(iris, replace(names(iris), 3L, "Unused"))
  for (ntree in c(40, 300)) {
    fit <- random_forest(Species ~ ., table[1:15 * 10, ], ntree = ntree)
    expect_identical(run_sql(fit, table, database = database), as.character(predict(fit, table)))
  }
})
