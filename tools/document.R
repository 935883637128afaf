# Rewrites the generated files: the Rcpp exports, NAMESPACE and man/.
# Run from the repository's root: Rscript tools/document.R
Rcpp::compileAttributes()
# Loading the R source alone leaves no unoptimised objects behind in src/.
suppressPackageStartupMessages(roxygen2::roxygenise(load_code = "source"))
