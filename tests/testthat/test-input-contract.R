# What ?`coppice-input` promises, for every model in helper-models.R.

# Tables ----------------------------------------------------------------------

test_each_model("kinds of table give one model", function(model, response) {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  table <- contract_table(response)
  expected <- scores(model$fit(y ~ ., table), table)
  for (convert in list(tibble::as_tibble, data.table::as.data.table)) {
    expect_equal(scores(model$fit(y ~ ., convert(table)), convert(table)),
                 expected)
  }
  numbers <- as.matrix(table[c("x", "z")])
  y <- table$y
  expect_equal(scores(model$fit(y ~ ., numbers), numbers),
               scores(model$fit(y ~ x + z, table), table))
})

test_each_model("every type of column is used", function(model, response) {
  table <- contract_table(response)[c("x", "y")]
  rank <- as.integer(table$x)
  is_high <- rank > 30
  columns <- list(
    rank, is_high, ifelse(is_high, "b", "a"), factor(is_high),
    ordered((rank - 1) %/% 10), as.Date("2020-01-01") + rank,
    as.POSIXct("2020-01-01", tz = "UTC") + 3600 * rank,
    as.difftime(rank, units = "mins")
  )
  for (column in columns) {
    table$x <- column
    fit <- model$fit(y ~ x, table)
    low <- as.matrix(scores(fit, table))[, 1L]
    expect_gt(abs(stats::cor(low, is_high)), 0.7)
    expect_output(print(fit))
  }
  table$x <- as.list(rank)
  expect_error(model$fit(y ~ x, table), "`x` is of type list")
})

test_each_model("any column name works", function(model, response) {
  table <- contract_table(response)
  expected <- scores(model$fit(y ~ ., table), table)
  for (name in c("my x", "2nd", "v\u00fd\u0161ka", "\u0432\u0456\u043a", "a`b",
                 "log(x)", "...", "{x}", "%s")) {
    names(table)[1L] <- name
    fit <- model$fit(y ~ ., table)
    expect_equal(scores(fit, table), expected)
    expect_identical(fit$schema$names[1L], name)
  }
})

test_each_model("terms are computed", function(model, response) {
  table <- contract_table(response)
  table$log_x <- log(table$x)
  fit <- model$fit(y ~ log(x) + g, table)
  expect_identical(fit$schema$names, c("log(x)", "g"))
  expect_equal(scores(fit, table), scores(model$fit(y ~ log_x + g, table), table))
  expect_error(predict(fit, table["g"]), "no column `x`")
  scaled <- model$fit(y ~ scale(x), table)
  expect_equal(scores(scaled, table[1:5, ]),
               utils::head(scores(scaled, table), 5L))
})

test_each_model("labels are opaque text", function(model, response) {
  table <- contract_table(response)
  expected <- unname(scores(model$fit(y ~ ., table), table))
  accented <- "caf\u00e9"
  for (labels in list(c("a,b", "", "NA"), c("it's", accented, "\"q\""))) {
    levels(table$g) <- labels
    if (is.factor(table$y)) levels(table$y) <- labels[seq_len(nlevels(table$y))]
    fit <- model$fit(y ~ ., table)
    expect_output(print(fit))
    as_text <- transform(table, g = iconv(as.character(g), "UTF-8", "latin1"))
    expect_equal(unname(scores(fit, as_text)), expected)
    expect_identical(colnames(scores(fit, table)), levels(table$y))
  }
})

test_each_model("a dropped column is forgotten", function(model, response) {
  table <- contract_table(response)
  with_id <- cbind(table, id = I(as.list(seq_len(60))))
  with_id$id[[1L]] <- NA
  fit <- model$fit(y ~ . - id, with_id)
  expect_equal(scores(fit, table), scores(model$fit(y ~ ., table), table))
  expect_error(model$fit(y ~ . - idd, with_id), "no column `idd`")
})

test_each_model("20,000 columns fit", function(model, response) {
  skip_on_cran()
  table <- contract_table(response, 12L)
  wide <- cbind(table, as.data.frame(matrix(1, 12L, 20000L)))
  fit <- model$fit(y ~ ., wide)
  expect_equal(NROW(scores(fit, wide)), 12L)
  expect_lt(length(serialize(fit, NULL)), 2e7)
})

test_each_model("Inf is large and NaN missing", function(model, response) {
  table <- contract_table(response)
  with_value <- function(value) `[<-`(table, which.max(table$x), "x", value)
  expect_equal(scores(model$fit(y ~ ., with_value(NaN)), with_value(NaN)),
               scores(model$fit(y ~ ., with_value(NA)), with_value(NA)))
  if (model$takes_inf) {
    fit <- model$fit(y ~ x, with_value(Inf))
    expect_equal(scores(fit, with_value(Inf)),
                 scores(model$fit(y ~ x, with_value(1e50)), with_value(1e50)))
  } else {
    expect_error(model$fit(y ~ ., with_value(Inf)), "infinite values in `x`")
  }
})

test_each_model("rows without a response go", function(model, response) {
  table <- contract_table(response)
  holed <- table
  holed$y[1:3] <- NA
  fit <- model$fit(y ~ ., holed)
  expect_equal(nobs(fit), 57)
  expect_match(printed(fit), "3 (rows|observations)")
  expect_equal(scores(fit, table), scores(model$fit(y ~ ., table[-1:-3, ]), table))
  expect_length(fitted(fit), 57L)
  expect_length(residuals(model$fit(y ~ ., holed, na.action = na.exclude)), 60L)
  expect_error(model$fit(y ~ ., holed, na.action = na.fail), "missing values")
  expect_equal(scores(model$fit(y ~ ., table, subset = z > 0.2), table),
               scores(model$fit(y ~ ., table[table$z > 0.2, ]), table))
})

test_each_model("bad responses and weights fail", function(model, response) {
  table <- contract_table(response)
  for (bad in c(-1, NA, Inf)) {
    table$w <- c(bad, rep(1, 59))
    expect_error(model$fit(y ~ x, table, weights = w), "`weights`")
  }
  expect_error(model$fit(y ~ x, table, weights = rep(0, 60)), "all zero")
  expect_error(model$fit(y ~ x, table, weights = 1:3), "`weights` has 3")
  expect_error(model$fit(y ~ x, table[0L, ]), "no rows")
  if (response == "number") {
    table$y[1L] <- Inf
    expect_error(model$fit(y ~ x, table), "`y` has a value that is infinite")
  }
})

test_each_model("an offset of 1e9 moves nothing", function(model, response) {
  table <- contract_table(response)
  table$y <- table$y + round(8 * table$z) / 8
  shifted <- transform(table, y = y + 1e9)
  expect_equal(scores(model$fit(y ~ ., shifted), table) - 1e9,
               scores(model$fit(y ~ ., table), table), tolerance = 1e-5)
}, responses = "number")

test_each_model("adjacent doubles can be split", function(model, response) {
  is_high <- rep(c(FALSE, TRUE), 30L)
  table <- data.frame(x = 1 + is_high * .Machine$double.eps,
                      y = contract_response(2 * is_high, response))
  low <- as.matrix(scores(model$fit(y ~ x, table), table))[, 1L]
  expect_equal(abs(stats::cor(low, is_high)), 1)
})

test_each_model("trivial data gives a model", function(model, response) {
  local_null_device()
  table <- contract_table(response)
  trivial <- list(
    table[1L, ], transform(table, y = y[1L]),
    droplevels(transform(table, y = y[1L])),
    transform(table, x = 1, g = "a", z = 0),
    transform(table, x = NA, g = factor(NA), z = NA_real_)
  )
  for (data in trivial) {
    fit <- model$fit(y ~ ., data)
    expect_output(print(fit))
    expect_output(print(summary(fit)))
    expect_no_error(plot(fit))
    predicted <- scores(fit, data)
    expect_false(anyNA(predicted))
    if (is.factor(data$y)) {
      expect_identical(colnames(predicted), levels(data$y))
      expect_equal(rowSums(predicted), rep(1, nrow(data)))
    }
  }
})

test_each_model("a factor may have 1,000 levels", function(model, response) {
  level <- rep(1:1000, 3L)
  table <- data.frame(g = factor(level),
                      y = contract_response(c(0, 2, 3)[level %% 3 + 1], response))
  expect_equal(NROW(scores(model$fit(y ~ g, table), table)), 3000L)
})

# New data --------------------------------------------------------------------

test_each_model("columns and levels go by name", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  expected <- scores(fit, table)
  shuffled <- data.frame(extra = 1, z = table$z, x = table$x,
                         g = factor(table$g, c("unused", "c", "a", "b")))
  expect_equal(expect_silent(scores(fit, shuffled)), expected)
  for (row in c(1L, 2L, 60L)) {
    expect_equal(c(scores(fit, droplevels(table[row, ]))),
                 unname(as.matrix(expected)[row, ]))
  }
  expect_equal(NROW(scores(fit, table[0L, ])), 0L)
})

test_each_model("unseen levels are missing", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  unseen <- transform(table, g = replace(as.character(g), 1:3, c("p", "q", "p")))
  warnings <- capture_warnings(predicted <- scores(fit, unseen))
  expect_match(warnings, "\"p\", \"q\" in `g` (3 rows)", fixed = TRUE)
  expect_length(warnings, 1L)
  table$g[1:3] <- NA
  expect_equal(predicted, scores(fit, table))
  blank <- scores(fit, data.frame(x = NA, g = NA, z = c(NA, NA)))
  expect_equal(NROW(blank), 2L)
  expect_false(anyNA(blank))
})

test_each_model("wrong columns are named", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  x <- table$x # must not stand in for the column
  expect_error(predict(fit, table[-1L]), "no column `x`")
  expect_error(predict(fit, transform(table, x = as.character(x))),
               "`x` holds text")
})

test_each_model("date-times stand in for dates", function(model, response) {
  table <- transform(contract_table(response),
                     x = as.Date("2020-01-01") + floor(x))
  fit <- model$fit(y ~ ., table)
  late <- as.POSIXct(paste(table$x, "23:30"), tz = "America/New_York")
  expect_equal(scores(fit, transform(table, x = late)), scores(fit, table))
})

test_each_model("predict() draws nothing", function(model, response) {
  table <- contract_table(response)
  fit <- model$fit(y ~ ., table)
  withr::local_seed(3)
  before <- .Random.seed
  predict(fit, table)
  expect_identical(.Random.seed, before)
})

# Arguments and objects -------------------------------------------------------

test_each_model("bad arguments fail", function(model, response) {
  table <- contract_table(response)
  expect_error(model$fit(y ~ ., table, ntrees = 5), "`ntrees`")
  expect_error(model$fit(y ~ x * z, table), "interaction")
  expect_error(predict(model$fit(y ~ ., table), new_data = table), "`new_data`")
})

test_each_model("a saved model is small and whole", function(model, response) {
  skip_on_cran()
  table <- contract_table(response)
  fit_beside <- function(n_numbers) {
    clutter <- numeric(n_numbers)
    unit <- 2
    halve <- function(x) x / unit
    data <- cbind(table, note = strrep("n", n_numbers / 100))
    withr::with_seed(1, do.call(
      get(model$name), c(list(y ~ halve(x) + g, data), model$settings)
    ))
  }
  fit <- fit_beside(1e6)
  expect_equal(length(serialize(fit, NULL)),
               length(serialize(fit_beside(0), NULL)))
  elsewhere <- in_new_process(function(fit, table) {
    loadNamespace("coppice")
    stats::predict(fit, table)
  }, fit, table)
  expect_identical(elsewhere, predict(fit, table))
})

test_each_model("changing the data in place is safe", function(model, response) {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(contract_table(response))
  fit <- model$fit(y ~ ., table)
  before <- serialize(fit, NULL)
  for (name in names(table)) data.table::set(table, 1:60, name, table[[name]][1L])
  expect_identical(serialize(fit, NULL), before)
})

test_each_model("damage gives an error or a result", function(model, response) {
  skip_on_cran()
  table <- contract_table(response)
  table$x[1:5] <- NA
  outcomes <- vapply(damaged_copies(model$fit(y ~ ., table)), function(fit) {
    inherits(try(suppressWarnings(predict(fit, table)), silent = TRUE),
             "try-error")
  }, NA)
  expect_true(any(outcomes))
})

test_each_model("threads and forks change nothing", function(model, response) {
  skip_on_cran()
  skip_on_os("windows")
  table <- contract_table(response, 3000L)
  table$y[1:300] <- rev(table$y[1:300])
  run <- function(threads) {
    withr::local_options(coppice.threads = threads)
    scores(model$fit(y ~ ., table), table)
  }
  expected <- run(2L)
  expect_identical(parallel::mclapply(c(1L, 3L), run, mc.cores = 2L),
                   list(expected, expected))
})

for (model in contract_models) {
  test_that(paste0(model$name, "() works unattached and can be interrupted"), {
    skip_on_cran()
    skip_on_os("windows")
    skip_if_not_installed("callr")
    session <- callr::r_session$new()
    withr::defer(session$kill())
    response <- model$responses[1L]
    fit <- function(name, data, settings) {
      tryCatch(
        class(do.call(getExportedValue("coppice", name),
                      c(list(y ~ ., data), settings))),
        interrupt = function(e) "interrupted"
      )
    }
    small <- list(model$name, contract_table(response), model$settings)
    expect_true("coppice_model" %in% session$run(fit, small))
    if (!is.null(model$slow)) {
      large <- withr::with_seed(1, data.frame(
        matrix(stats::runif(1e6), ncol = 10L),
        y = contract_response(sample(c(0, 2, 3), 1e5, TRUE), response)
      ))
      session$call(fit, list(model$name, large, model$slow))
      expect_identical(session$poll_process(1000), "timeout")
      session$interrupt()
      expect_identical(session$poll_process(10000), "ready")
      expect_identical(session$read()$result, "interrupted")
      expect_true("coppice_model" %in% session$run(fit, small))
    }
  })
}
