# Installs coppice from this checkout, after whatever it needs that is missing.
# Sourced by tools/examples.R and tools/test.R.

use_writable_library <- function() {
  if (file.access(.libPaths()[1L], 2L) != 0L) {
    personal <- path.expand(Sys.getenv("R_LIBS_USER"))
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(personal)
  }
}

# The packages in some fields of DESCRIPTION, each with its least version.
declared_packages <- function(fields) {
  entries <- read.dcf("DESCRIPTION", fields)
  entries <- trimws(unlist(strsplit(entries[!is.na(entries)], ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>= *|[)]", "", entries), "0.0")
  stats::setNames(versions, sub("[ (].*", "", entries))
}

lacking <- function(wanted) {
  is_there <- mapply(function(package, version) {
    nzchar(system.file(package = package)) &&
      utils::packageVersion(package) >= version
  }, names(wanted), wanted)
  unique(names(wanted)[!is_there])
}

install_missing <- function(wanted) {
  if (length(lacking(wanted)) == 0L) {
    return(invisible())
  }
  # A script cannot ask for a mirror, so it takes the first on R's own list.
  if ("@CRAN@" %in% getOption("repos")) {
    utils::chooseCRANmirror(ind = 1L, local.only = TRUE)
  }
  # Otherwise fs, which testthat needs, wants a system library that a fresh machine lacks.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  utils::install.packages(lacking(wanted), Ncpus = 2L)
  if (length(lacking(wanted)) > 0L) {
    stop("Could not install ", toString(lacking(wanted)), call. = FALSE)
  }
}

install_coppice <- function(fields = c("Imports", "LinkingTo")) {
  use_writable_library()
  install_missing(declared_packages(fields))
  status <- system2(
    file.path(R.home("bin"), "R"),
    c("CMD", "INSTALL", "-l", shQuote(.libPaths()[1L]), ".")
  )
  if (status != 0L) stop("Could not install coppice", call. = FALSE)
}
