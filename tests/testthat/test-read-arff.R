header <- c("@relation days", "@attribute sky {sun, rain, snow}", "@attribute wind integer",
            "@attribute heat real", "@data")
days <- data.frame(sky = factor(c("rain", NA, "sun"), c("sun", "rain", "snow")),
                   wind = c(3, 0, NA), heat = c(-1.5, 20, 0))

test_that("an ARFF file gives the types and the levels that it declares", {
  lines <- c(header, "rain, 3, -1.5", " ?, 0, 2e1", "sun, ?, 0")
  for (end in c("\n", "\r\n", "\r", " % it's a comment, {too}\n\n% and this\n")) {
    expect_identical(read_lines(lines, end = end), days)
  }
  expect_identical(read_lines(c("\ufeff% Simulated", gsub(", ", ",\t", lines))), days)
  expect_identical(read_lines(sub("(@[a-z]+|real)", "\\U\\1", lines, perl = TRUE)), days)
  expect_identical(read_lines(sub("integer", "integer [0,9]", lines)), days)
  expect_identical(read_lines(header), days[0L, ])
})

test_that("quoted names and values are read as they were meant", {
  lines <- c(
    "@relation 'a b'", r"(@attribute 'it\'s 5%' {'-', NA, "a, {b}", 01, ''})",
    "@attribute \"d\u00e9\u0161\u0165\" string", "@data",
    r"('-', 'one\ntwo')", r"(NA, "C:\\new")", r"('a, {b}', 'say "no"')", "'01', \u017e", "'', ?"
  )
  labels <- c("-", "NA", "a, {b}", "01", "")
  wanted <- data.frame(factor(labels, labels), c("one\ntwo", "C:\\new", "say \"no\"", "\u017e", NA))
  names(wanted) <- c("it's 5%", "d\u00e9\u0161\u0165")
  expect_identical(read_lines(lines), wanted)
  skip_on_os("windows")
  expect_identical(withr::with_locale(c(LC_CTYPE = "C"), read_lines(lines)), wanted)
})

test_that("a very long value is read", {
  lines <- c("@relation r", "@attribute s string", "@data",
             paste0("'", strrep("\u00e9\\'x ", 2e5), "'"))
  expect_identical(nchar(read_lines(lines)$s), 800000L)
})

test_that("dates are read in their declared format", {
  read_date <- function(format, text) {
    read_lines(c("@relation r", paste("@attribute day date", format), "@data", text, "?"))$day
  }
  utc <- function(text) as.POSIXct(c(text, NA), "UTC")
  expect_equal(read_date("", "2001-04-03T12:30:15"), utc("2001-04-03 12:30:15"))
  expect_equal(read_date("'dd.MM.yyyy HH:mm'", "'03.04.2001 12:30'"), utc("2001-04-03 12:30"))
  expect_equal(read_date("yyyy", "2001"), utc("2001-01-01"))
  expect_error(read_date("yyyy-MM-dd", "2001-04-03T12"), "Row 1.*not a date")
  expect_error(read_date("'dd MMM yy'", "'03 Apr 01'"), "pattern dd MMM yy")
})

test_that("what cannot be read is refused by name", {
  fails <- function(message, ...) {
    expect_error(read_lines(c(...)), message, class = "coppice_error_data")
  }
  fails("Row 2 has \"fog\" for `sky`", header, "sun,1,2", "fog,1,2")
  for (row in c("sun,x,2", "sun,,2")) fails("Row 1 has .* for `wind`", header, row)
  for (row in c("sun,1", "sun,1,2,3", "sun,1,2,sun,3,4", "'sun,1,2")) {
    fails("a value for each attribute", header, row)
  }
  for (row in c("sun,1,2,{5}", "{1 2}")) fails("sparse rows or row weights", header, row)
  fails("`heat` has the type \"relational\"", sub("real", "relational", header))
  fails("no line `@data`", header[-5L])
  fails("declares no attribute", header[c(1L, 5L)])
  fails("name `wind`", sub("heat", "wind", header))
  expect_error(read_lines(header, na = "-99"), "`na` does not apply")
})

test_that("each of Weka's example files agrees with Weka's summary of it", {
  for (file in weka_files()) {
    table <- read_training_set(file)
    lines <- system2("java", shQuote(c("-cp", weka_jar(), "weka.core.Instances", file)), TRUE)
    expect_equal(nrow(table), weka_figure(lines, "Num Instances"), info = file)
    summary <- utils::strcapture(
      "^ *[0-9]+ (.*) (Nom|Num|Str) .*% +([0-9]+) / *[0-9]+% +[0-9]+ / *[0-9]+% +([0-9]+) *$",
      grep("%", lines, value = TRUE), data.frame(name = "", type = "", missing = 0, distinct = 0)
    )
    types <- c(factor = "Nom", numeric = "Num", character = "Str")
    expect_true(all(startsWith(names(table), trimws(summary$name))), info = file)
    expect_equal(unname(types[vapply(table, class, "")]), summary$type, info = file)
    expect_equal(unname(colSums(is.na(table))), summary$missing, info = file)
    n_distinct <- vapply(table, function(x) sum(!is.na(unique(x))), 0)
    expect_equal(unname(n_distinct), summary$distinct, info = file)
  }
  expect_identical(sum(is.na(weka_table("soybean"))), 2337L)
})

test_that("a table from an ARFF file fits as it comes", {
  heart <- reference_table("heart-cleveland.arff")
  for (method in list(id3, c45, chaid, stump)) {
    expect_gt(summary(method(num ~ ., heart))$accuracy, 0.75)
  }
})
