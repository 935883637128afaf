skip_if_not_installed("data.table")
skip_if_not_installed("utf8")

rain <- "d\u00e9\u0161\u0165\u00edk"
days <- c("4 3", "sky,heat,play", "sun,29.5,no", paste0(rain, ",-2.5,yes"),
          paste0(rain, ",?,no"), "sun,18,yes")
days_table <- data.frame(
  sky = factor(c(1, 2, 2, 1), labels = c("sun", rain)),
  heat = c(29.5, -2.5, NA, 18), play = factor(c("no", "yes", "no", "yes"))
)

read_lines <- function(lines, ..., end = "\n", saved_as = "UTF-8") {
  file <- withr::local_tempfile()
  text <- paste(lines, collapse = end)
  writeBin(iconv(text, "UTF-8", saved_as, toRaw = TRUE)[[1L]], file)
  read_training_set(file, ...)
}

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
  expect_identical(read_lines(days), days_table)
  for (end in c("\r\n", "\r", "\n\n", "\n  \n")) {
    expect_identical(read_lines(days, end = end), days_table)
  }
  variants <- list(
    mark = c(paste0("\ufeff", days[1L]), days[-1L]),
    semicolons = gsub(",", ";", days), tabs = gsub(",", "\t", days),
    spaces = gsub(",", " , ", days), padded = c(paste0(days, ","), ",,,"),
    quoted = paste0("\"", gsub(",", "\",\"", days), "\""),
    counts_in_cells = c("4,3,", days[-1L]),
    loose_accent = replace(days, 4L, sub("\u00e9", "e\u0301", days[4L]))
  )
  for (name in names(variants)) {
    expect_identical(read_lines(variants[[name]]), days_table, info = name)
  }
})

test_that("other encodings and decimal marks must be named", {
  expect_error(read_lines(days, saved_as = "CP1250"), "`encoding`")
  expect_identical(read_lines(days, saved_as = "CP1250", encoding = "CP1250"),
                   days_table)
  czech <- chartr(",.", ";,", days)
  expect_error(read_lines(czech), "`heat` has numbers whose decimal mark")
  expect_identical(read_lines(czech, dec = ","), days_table)
})

test_that("accents survive an ASCII locale", {
  skip_on_os("windows")
  read <- withr::with_locale(c(LC_CTYPE = "C"), read_lines(days))
  expect_identical(read, days_table)
})

test_that("the class stays labels, and so may numbers", {
  lines <- c("2 2", "x,y", "01,1", "2,0")
  expect_identical(read_lines(lines), data.frame(x = 1:2, y = factor(1:0, 1:0)))
  expect_identical(levels(read_lines(lines, numbers = FALSE)$x), c("01", "2"))
})

test_that("likely slips are pointed out", {
  stray <- sub("18", "n/a", days)
  expect_warning(read_lines(stray), "`heat` is read as labels.*row 4 has \"n/a\"")
  expect_identical(read_lines(stray, na = c("?", "n/a"))$heat, c(29.5, -2.5, NA, NA))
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
  fails(days[-1L], "first line must have the numbers")
  fails(replace(days, 4L, "sun,1"), "same number of values|declares")
  fails(replace(days, 6L, "sun,1,no,no"), "same number of values|declares")
  fails(replace(days, 2L, "sky,sky,play"), "line of names")
  fails("", "holds no table")
  expect_error(read_training_set(tempfile()), "`file`")
})

test_that("a table from read.arff() fits as it comes", {
  skip_if_not_installed("foreign")
  heart <- reference_table("heart-cleveland.arff")
  for (method in list(id3, c45, chaid, stump)) {
    expect_gt(summary(method(num ~ ., heart))$accuracy, 0.75)
  }
})
