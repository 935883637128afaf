skip_if_not_installed("data.table")
skip_if_not_installed("utf8")

rain <- "d\u00e9\u0161\u0165\u00edk"
days <- c("4 3", "sky,heat,play", "sun,29.5,no", paste0(rain, ",-2.5,yes"),
          paste0(rain, ",?,no"), "sun,18,yes")
days_table <- data.frame(
  sky = factor(c(1, 2, 2, 1), labels = c("sun", rain)),
  heat = c(29.5, -2.5, NA, 18), play = factor(c("no", "yes", "no", "yes"))
)

test_that("the thesis's format gives the weather tree", {
  lines <- c("14 5", paste(names(weather), collapse = ","),
             do.call(paste, c(weather, sep = ",")))
  expect_identical(read_lines(lines), weather)
})

test_that("a quotation mark inside a quoted label is read once", {
  expect_identical(levels(read_lines(c("1 2", "size,y", "\"5\"\" disk\",x"))$size), "5\" disk")
})

test_that("a number that stands for a missing value is found among spaces", {
  lines <- c("2 2", "x,y", "\" -99\",a", "1,b")
  expect_identical(read_lines(lines, na = "-99")$x, c(NA, 1L))
})

test_that("files as editors and spreadsheets save them give the same table", {
  for (lines in list(days, days[-1L])) {
    for (end in c("\n", "\r\n", "\r", "\n\n", "\n  \n", "\n,,\n")) {
      expect_identical(read_lines(lines, end = end), days_table)
    }
    variants <- list(
      mark = c(paste0("\ufeff", lines[1L]), lines[-1L]), final_newline = c(lines, ""),
      semicolons = gsub(",", ";", lines), decimal_commas = chartr(",.", ";,", lines),
      tabs = gsub(",", "\t", lines), bars = gsub(",", "|", lines),
      spaces = gsub(",", " , ", lines), typed = gsub(",", ", ", lines),
      padded = c(",,,,", paste0(lines, ",,"), ",,,,"),
      quoted = paste0("\"", gsub(",", "\",\"", lines), "\""),
      quoted_decimal_commas = gsub("(-?[0-9]+)[.]5", "\"\\1,5\"", lines),
      named_separator = c("sep=;", chartr(",.", ";,", lines)),
      loose_accent = sub("\u00e9", "e\u0301", lines)
    )
    for (name in names(variants)) {
      expect_identical(expect_silent(read_lines(variants[[name]])), days_table, info = name)
    }
  }
  expect_identical(read_lines(c("4,3,", days[-1L])), days_table)
  expect_identical(read_lines(gsub(",", " ", days)), days_table)
})

test_that("a title above the names is left out, and named", {
  titles <- list("Weather", c("Weather in May", ""), c("Weather,,", ",,"), "Weather, May",
                 c("Weather", "Simulated"), "\"Weather, May\",,")
  for (title in titles) {
    for (lines in list(c(title, days[-1L]), chartr(",.", ";,", c(title, days[-1L])))) {
      expect_message(read <- read_lines(lines), "title.*Weather")
      expect_identical(read, days_table)
    }
  }
  expect_message(read <- read_lines(c("Weather in May", gsub(",", ", ", days[-1L]))))
  expect_identical(read, days_table)
  lines <- c("Weather, May", "Brno, Moravia", days[-1L])
  expect_error(read_lines(lines), "`skip`|same number of values")
  expect_identical(read_lines(lines, skip = 2), days_table)
})

test_that("what R writes is read back, whatever its labels hold", {
  labels <- c("a,b", "c;d", "say \"no\"", "two\nlines", "a\n\n,,\nparagraph", "it's", "5\" disk")
  table <- data.frame(label = factor(labels, labels), "x, in\nkg" = 1:7 / 4, check.names = FALSE)
  file <- withr::local_tempfile()
  for (write in list(utils::write.csv, utils::write.csv2)) {
    for (row_names in c(TRUE, FALSE)) {
      write(table, file, row.names = row_names)
      expect_identical(expect_silent(read_training_set(file)), table)
    }
    write(mtcars, file)
    expect_equal(read_training_set(file), mtcars)
  }
  expect_identical(levels(read_lines(c("a,b", "5\" disk,1", ",", "tape,2"))$a),
                   c("5\" disk", "tape"))
})

test_that("a very long cell is read", {
  read <- read_lines(c("a,b", paste0("\"", strrep("\u00e9,x", 1e6), "\",1"), "c,2"))
  expect_identical(nchar(levels(read$a)), c(3000000L, 1L))
})

test_that("a file that could mean two things is refused with the cause", {
  fails <- function(message, ...) {
    expect_error(read_lines(c(...)), message, class = "coppice_error_data")
  }
  fails("Set `sep`", "mass, kg;height, m", "70,5;1,8", "61,5;1,7")
  fails("`x` has \"1,234\".*thousands", "x;y", "1,234;a", "5;b")
  fails("`y` has numbers whose decimal mark", "x;y", "1,5;1.234")
  fails("looks like a row", "5.1,3.5,setosa", "4.9,3,setosa")
  fails("looks like a row", "land,2019,2020", "Chad,3,4")
  fails("Column 2 has no name", "a,,c", "1,2,3")
  expect_named(read_lines(c("land,2019,2020", "Chad,3,4"), skip = 0), c("land", "2019", "2020"))
  expect_identical(read_lines(c("x;y", "1,234;a"), dec = ",")$x, 1.234)
  expect_identical(read_lines(c("x;y", "1,234;0,5"))$x, 1.234)
  expect_identical(read_lines(c("a b", "1 2"), sep = " "), data.frame(a = 1L, b = 2L))
})

test_that("a damaged row is refused wherever it stands", {
  rows <- paste0("a", 1:300, ",", 1:300, ",b")
  for (damaged in c("a,1", "a,1,b,c", "Total", "\"a,1,b", "a,1,\"b")) {
    for (after in c(0L, 1L, 2L, 150L, 300L)) {
      expect_error(read_lines(c("x,y,z", append(rows, damaged, after))),
                   class = "coppice_error_data")
    }
  }
})

test_that("what is no table, or too large, is refused", {
  file <- withr::local_tempfile()
  for (bytes in list(raw(), as.raw(0:255), c(charToRaw("a,b\n1,2"), as.raw(0), charToRaw("3\n")))) {
    writeBin(bytes, file)
    expect_error(read_training_set(file), class = "coppice_error_data")
  }
  withr::local_options(coppice.max_bytes = 100)
  expect_error(read_lines(days), class = "coppice_error_size")
})

test_that("an endless line or a false size is refused, and a wide table is read", {
  expect_error(read_lines(c("a,b", "1,2", strrep("1,", 6e6))), "Line 3 is longer than 10 MB",
               class = "coppice_error_data")
  expect_error(read_lines(c("1000000000 3", days[-1L])), "declares 1,000,000,000 rows",
               class = "coppice_error_data")
  wide <- read_lines(c(toString(paste0("x", 1:2000)), rep(paste(1:2000, collapse = ","), 3L)))
  expect_identical(unname(as.matrix(wide)), matrix(1:2000, 3L, 2000L, byrow = TRUE))
})

test_that("a compressed file is read, unless it unpacks to too much", {
  file <- withr::local_tempfile(fileext = ".csv.gz")
  table <- data.frame(x = rep(1L, 1e4), y = 2.5)
  utils::write.csv(table, gzfile(file), row.names = FALSE)
  expect_identical(read_training_set(file), table)
  withr::local_options(coppice.max_bytes = 1e5)
  expect_error(read_training_set(file), class = "coppice_error_size")
})

test_that("an encoding must be named, unless a byte-order mark names it", {
  expect_error(read_lines(days, saved_as = "CP1250"), "`encoding`")
  expect_identical(read_lines(days, saved_as = "CP1250", encoding = "CP1250"),
                   days_table)
  marked <- c(paste0("\ufeff", days[2L]), days[-(1:2)])
  expect_identical(read_lines(marked, encoding = "UTF-8"), days_table)
  for (encoding in c("UTF-16LE", "UTF-16BE")) {
    expect_identical(read_lines(marked, end = "\r\n", saved_as = encoding), days_table)
  }
})

test_that("a decimal mark that is given must be the file's", {
  czech <- chartr(",.", ";,", days)
  expect_identical(read_lines(czech, dec = ","), days_table)
  expect_error(read_lines(czech, dec = "."), "`heat` has numbers whose decimal mark")
})

test_that("codes keep their digits", {
  read <- read_lines(c("zip,id,x,large", "01234,9007199254740993,0,3000000000",
                       "1234,9007199254740992,0.5,1e20"))
  expect_identical(levels(read$zip), c("01234", "1234"))
  expect_identical(levels(read$id), c("9007199254740993", "9007199254740992"))
  expect_identical(read[3:4], data.frame(x = c(0, 0.5), large = c(3e9, 1e20)))
})

test_that("accents survive an ASCII locale", {
  skip_on_os("windows")
  read <- withr::with_locale(c(LC_CTYPE = "C"), read_lines(days))
  expect_identical(read, days_table)
  read <- withr::with_locale(c(LC_CTYPE = "C"), read_lines(days[-1L]))
  expect_identical(read, days_table)
})

test_that("only the thesis's format makes classes of a last column of numbers", {
  lines <- c("2 2", "x,y", "1,1", "2,0")
  expect_identical(read_lines(lines), data.frame(x = 1:2, y = factor(1:0, 1:0)))
  expect_identical(read_lines(lines[-1L]), data.frame(x = 1:2, y = 1:0))
  expect_identical(levels(read_lines(lines, numbers = FALSE)$x), c("1", "2"))
})

test_that("likely slips are pointed out", {
  stray <- sub("18", "n/a", days)
  expect_warning(read_lines(stray), "`heat` is read as labels.*row 4 has \"n/a\"")
  expect_identical(read_lines(stray, na = c("?", "n/a"))$heat, c(29.5, -2.5, NA, NA))
  expect_warning(read_lines(c("x;y", "1 234,5;a", "2 000;b")), "`x` is read as labels")
  expect_warning(read_lines(sub("sun,18", "Sun,18", days)), "\"sun\", \"Sun\"")
})

test_that("a file that is not as declared is refused", {
  fails <- function(lines, message) {
    expect_error(read_lines(lines), message, class = "coppice_error_data")
  }
  fails(days[-6L], "declares 4 rows and 3 columns.*has 3 rows and 3 columns")
  fails(c(days, "total,45,"), "has 5 rows")
  fails(c("4 4", days[-1L]), "declares 4 rows and 4 columns")
  fails(days[1:2], "has 0 rows")
  fails(replace(days, 4L, "sun,1"), "same number of values|declares")
  fails(replace(days, 6L, "sun,1,no,no"), "same number of values|declares")
  fails(replace(days, 2L, "sky,sky,play"), "Two columns have the name `sky`")
  fails("", "holds no table")
  expect_error(read_training_set(tempfile()), "`file`")
})

test_that("a line of names that is one short is no title", {
  expect_identical(read_lines(c(days[2L], paste0(days[-(1:2)], ","))), days_table)
  saved <- function(...) utils::capture.output(utils::write.table(weather, sep = ",", ...))
  expect_identical(read_lines(saved()), weather)
  expect_identical(read_lines(saved(quote = FALSE), skip = 0), weather)
  expect_message(expect_identical(read_lines(c("Days, 2012", days[-1L])), days_table), "title")
})

test_that("a single column of labels with spaces stays one column", {
  cities <- c("New York", "Los Angeles", "San Diego")
  expect_identical(read_lines(c("city", cities)), data.frame(city = factor(cities, cities)))
})

test_that("the thesis's format may have a title", {
  lines <- c("3 2", "sky,play", "sun,0", "rain,1", "sun,1")
  expect_message(expect_identical(read_lines(c("Weather", lines)), read_lines(lines)), "title")
})

test_that("a file whose bytes are damaged gives a table, or is refused in our own words", {
  withr::local_seed(1)
  sound <- lapply(c(
    "a,b,c\n1,\"x,y\",2.5\n2,z,?\n3,z,4\n", "2 2\nsky,play\nsun,no\nrain,yes\n",
    "@relation r\n@attribute a {x,'y z'}\n@attribute b real\n@data\nx,1.5\n'y z',?\n"
  ), charToRaw)
  file <- withr::local_tempfile()
  outcomes <- vapply(rep(sound, 40L), function(bytes) {
    at <- sample.int(length(bytes), 1L)
    byte <- as.raw(sample(c(0, 10, 13, 34, 37, 39, 44, 64, 123, 255), 1L))
    damaged <- list(bytes[seq_len(at)], bytes[-at], replace(bytes, at, byte))
    writeBin(damaged[[sample.int(3L, 1L)]], file)
    tryCatch(class(suppressMessages(suppressWarnings(read_training_set(file)))),
             coppice_error = function(e) "refused")
  }, "")
  expect_setequal(outcomes, c("data.frame", "refused"))
})
