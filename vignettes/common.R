# What all the vignettes share.
knitr::opts_chunk$set(collapse = TRUE, comment = "#>", fig.width = 7, fig.height = 4.5)
options(coppice.threads = 2, width = 90)

# For the `eval` of chunks that need suggested packages.
has_packages <- function(...) {
  all(vapply(c(...), requireNamespace, NA, quietly = TRUE))
}
