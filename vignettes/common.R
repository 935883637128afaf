# What all the vignettes share. Only hidden chunks and inline code use these functions, so the
# code that a reader sees runs by itself.
knitr::opts_chunk$set(collapse = TRUE, comment = "#>", fig.width = 7, fig.height = 4.5,
                      R.options = list(digits = 4))
options(coppice.threads = 2, width = 88)

# For the `eval` of chunks that need suggested packages.
has_packages <- function(...) {
  all(vapply(c(...), requireNamespace, NA, quietly = TRUE))
}

# The chunks from here on run only if these packages are installed, and `needs()` ends that. Where
# they do not run, the prose has a question mark in place of each computed number.
needs <- function(...) knitr::opts_chunk$set(eval = has_packages(...))

# Stops the build unless a figure in the prose is the package's own, to `digits` decimal places.
agree <- function(by_hand, from_package, digits = 6) {
  by_hand <- as.double(unlist(by_hand))
  from_package <- as.double(unlist(from_package))
  if (length(by_hand) == 0L || length(by_hand) != length(from_package) ||
        !isTRUE(all(abs(by_hand - from_package) <= 0.5001 * 10^-digits))) {
    stop("The lesson has ", toString(by_hand), ", but the package gives ", toString(from_package))
  }
}

# Numbers and percentages for the prose.
num <- function(x, digits = 0) {
  stopifnot(length(x) > 0L, !anyNA(x))
  formatC(as.double(x), format = "f", digits = digits, big.mark = if (any(x >= 1e4)) "," else "")
}
pct <- function(x, digits = 0) paste0(num(100 * x, digits), "%")

# The style of the answers, the formulas, the output and the tables goes at the end of each page.
local({
  style <- c(
    "<style>",
    "details { margin: 0.5em 0 1.5em; padding-left: 1em; border-left: 3px solid #0072B2; }",
    "summary { cursor: pointer; font-weight: bold; color: #0072B2; }",
    "math[display='block'] { margin: 1em 0; padding: 6px 0; overflow: auto hidden; }",
    "math { font-size: 1.05em; font-family: 'Cambria Math', 'STIX Two Math', 'Latin Modern Math',",
    "  'DejaVu Math TeX Gyre', math; }",
    "code span.co { color: #3D5A66; font-style: normal; }",
    "code span.er { color: inherit; font-weight: normal; }",
    "table, col { width: auto !important; }",
    "table td, table th { padding: 4px 8px; }",
    "</style>"
  )
  knitr::knit_hooks$set(
    document = function(x) c(x, "", style),
    evaluate.inline = function(code, envir = knitr::knit_global()) {
      if (isTRUE(knitr::opts_chunk$get("eval"))) eval(parse(text = code), envir) else "?"
    }
  )
})
