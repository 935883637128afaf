# A folder of made-up sources, each given as its lines, which lasts as long as the calling test.
local_sources <- function(files, frame = parent.frame()) {
  root <- withr::local_tempdir(.local_envir = frame)
  for (name in names(files)) {
    dir.create(dirname(file.path(root, name)), showWarnings = FALSE, recursive = TRUE)
    writeLines(files[[name]], file.path(root, name))
  }
  root
}

sound_sources <- list(
  "support/span.h" = "#include <vector>",
  "tree/tree.h" = "#include \"support/span.h\"",
  "tree/search/chooser.h" = "#include \"tree/tree.h\"",
  "methods/cart/fit.h" = c("#include \"tree/search/chooser.h\"", "namespace coppice::cart {}"),
  "methods/cart/fit.cpp" = c("#include \"methods/cart/fit.h\"", "namespace coppice::cart {}"),
  "glue/glue.h" = c("#include <Rcpp/Lightest>", "#include \"methods/cart/fit.h\""),
  "RcppExports.cpp" = "#include <Rcpp.h>"
)

test_that("the sources keep to the direction of includes", {
  root <- test_path("..", "..", "src")
  skip_if_not(file.exists(file.path(root, "exports.h")), "The C++ sources are not here")
  expect_identical(layout_faults(root), character())
})

test_that("each breach of the layout is found", {
  expect_identical(layout_faults(local_sources(sound_sources)), character())
  expect_fault <- function(file, lines, fault) {
    root <- local_sources(replace(sound_sources, file, list(lines)))
    expect_identical(layout_faults(root), paste(file, fault))
  }
  expect_fault("data/table.h", "#include \"tree/tree.h\"",
               "includes tree/tree.h, from a later folder")
  expect_fault("explain/shap.h", "  # include <methods/cart/fit.h>  // indented",
               "includes methods/cart/fit.h, from a later folder")
  expect_fault("methods/mars/fit.h", c("#include \"glue/glue.h\"", "namespace coppice::mars {}"),
               "includes glue/glue.h, from a later folder")
  expect_fault("methods/mars/fit.h",
               c("#include \"methods/cart/fit.h\"", "namespace coppice::mars {}"),
               "includes methods/cart/fit.h, from another method")
  expect_fault("data/table.h", "#include \"../tree/tree.h\"",
               "includes ../tree/tree.h, which is not a path from src/")
  for (header in c("R.h", "Rinternals.h", "R_ext/Utils.h", "Rcpp.h", "RcppArmadillo.h")) {
    expect_fault("render/text.h", paste0("#include <", header, ">"),
                 paste0("includes ", header, ", which is R's"))
  }
  expect_fault("methods/mars/fit.h", "namespace coppice {}", "is not in its method's namespace")
  for (file in c("loose.cpp", "models/fit.h", "methods/shared.h")) {
    expect_fault(file, "", "is in no known folder")
  }
})

test_that("a skip that is not expected is reported", {
  script <- test_path("..", "..", "tools", "run-tests.R")
  skip_if_not(file.exists(script), "The source is not here")
  source(script, local = TRUE)
  expected <- withr::local_tempfile(lines = c("# A comment.", "", "shapviz"))
  expect_identical(unexpected_skips(c("no shapviz", "no rpart", "no rpart"), expected), "no rpart")
  expect_length(unexpected_skips("no rpart", ""), 0L)
})
