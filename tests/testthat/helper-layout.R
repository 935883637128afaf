# The rules for the layout of the C++ sources, which docs/architecture.md describes.

# A folder may include only from itself and from those before it. No method includes another.
source_layers <- c("support", "data", "split", "tree", "prune", "ensemble", "explain", "render",
                   "methods", "glue")

# Written by Rcpp, or only for Rcpp to read.
top_level_sources <- c("RcppExports.cpp", "exports.h")

r_headers <- "^(R[.]h$|R_ext/|Rcpp|Rinternals|Rmath|Rdefines|Rconfig|Rversion|Rembedded)"

layer_of <- function(paths) match(sub("/.*", "", paths), source_layers)

method_of <- function(paths) {
  ifelse(grepl("^methods/[^/]+/", paths), sub("^methods/([^/]+)/.*", "\\1", paths), "")
}

# A sentence for each breach of the rules in the sources under `root`.
layout_faults <- function(root) {
  files <- list.files(root, "[.](h|hpp|c|cc|cpp)$", recursive = TRUE)
  as.character(unlist(lapply(setdiff(files, top_level_sources), function(file) {
    sprintf("%s %s", file, file_faults(file, readLines(file.path(root, file)), files))
  })))
}

file_faults <- function(file, lines, all_files) {
  method <- method_of(file)
  if (is.na(layer_of(file)) || startsWith(file, "methods/") && !nzchar(method)) {
    return("is in no known folder")
  }
  includes <- grep("^\\s*#\\s*include", lines, value = TRUE)
  paths <- sub("^[^\"<]*[\"<]([^\">]*).*", "\\1", includes)
  is_r <- grepl(r_headers, paths)
  is_known <- paths %in% all_files & !is.na(layer_of(paths))
  # A path such as "../glue/glue.h" would get round the other rules.
  is_stray <- !is_known & !is_r & grepl("include\\s*\"", includes)
  own <- paths[is_known]
  namespace <- paste0("^namespace coppice::", method, "\\b")
  c(
    sprintf("includes %s, which is not a path from src/", paths[is_stray]),
    sprintf("includes %s, from a later folder", own[layer_of(own) > layer_of(file)]),
    sprintf("includes %s, from another method",
            own[nzchar(method) & !method_of(own) %in% c("", method)]),
    if (!startsWith(file, "glue/")) sprintf("includes %s, which is R's", paths[is_r]),
    if (nzchar(method) && !any(grepl(namespace, lines))) "is not in its method's namespace"
  )
}
