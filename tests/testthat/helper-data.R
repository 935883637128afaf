# A table from the folder of reference data, which is not part of the package.
reference_table <- function(file) {
  folder <- Sys.getenv("COPPICE_REFERENCE_DATA")
  testthat::skip_if(!nzchar(folder), "COPPICE_REFERENCE_DATA is not set")
  path <- file.path(folder, file)
  if (endsWith(file, ".arff")) {
    coppice::read_training_set(path)
  } else {
    utils::read.csv(path, stringsAsFactors = TRUE, na.strings = c("", "NA", "?"))
  }
}

# Saves lines as a file, with no final newline, and reads it.
read_lines <- function(lines, ..., end = "\n", saved_as = "UTF-8") {
  file <- withr::local_tempfile()
  text <- paste(lines, collapse = end)
  writeBin(iconv(text, "UTF-8", saved_as, toRaw = TRUE)[[1L]], file)
  read_training_set(file, ...)
}

package_table <- function(name, package) {
  testthat::skip_if_not_installed(package)
  found <- new.env()
  suppressWarnings(utils::data(list = name, package = package, envir = found))
  found[[name]] %||% getExportedValue(package, name)
}

# Runs fun(...) in a new R process, with nothing but its arguments.
in_new_process <- function(fun, ...) {
  testthat::skip_if_not_installed("callr")
  callr::r(fun, list(...), timeout = 120)
}

# Draws to no file until the calling test ends.
local_null_device <- function(frame = parent.frame()) {
  withr::local_pdf(NULL, .local_envir = frame)
}
