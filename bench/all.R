# Rebuilds every page in bench/results, each in a process of its own.
for (name in c("cart", "forest", "forest-accuracy", "survival", "boost", "boost-accuracy",
               "explain", "single-trees", "multiway", "model-trees",
               "model-trees-accuracy", "mars", "prim", "fingerprint", "wide", "large")) {
  status <- system2(file.path(R.home("bin"), "Rscript"), paste0("bench/", name, ".R"))
  if (status != 0L) stop("bench/", name, ".R failed", call. = FALSE)
}
