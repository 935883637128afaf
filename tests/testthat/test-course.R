# Figures that the vignettes quote without computing them, and the form that the lessons share.
# The cases that a lesson works by hand are checked by its own hidden chunks, as it is built.

test_that("six rules get 17.2% of the heart patients wrong, on Weka's folds", {
  heart <- reference_table("heart-cleveland.arff")
  # Weka lists held-out rows fold by fold, each with the column that is asked
  # for. Its folds depend only on the classes.
  lines <- run_weka("DecisionStump", data.frame(row = 1:303, y = heart$num),
                    output = c("-p", "1"))
  listed <- utils::strcapture("^ *([0-9]+) .*[(]([0-9]+)[)] *$",
                              grep("^ *[0-9]+ ", lines, value = TRUE),
                              data.frame(place = 0L, row = 0L))
  fold <- cumsum(listed$place == 1L)[order(listed$row)]
  expect_setequal(fold, 1:10)

  fit <- adtree(num ~ ., heart, iterations = 6)
  held_out <- cross_validate(fit, groups = fold)$summary["accuracy", "pooled"]
  expect_equal(round(1 - held_out, 3L), 0.172)
  expect_equal(1 - held_out, weka_cv_error("ADTree", heart, c("-B", "6")))

  others <- withr::with_seed(1, cross_validate(fit, repeats = 10))
  expect_equal(round(1 - others$summary["accuracy", "pooled"], 3L), 0.198)
})

test_that("the exercise on J48's options has Weka's tree as its answer", {
  lines <- run_weka("J48", iris, c("-C", "0.1", "-M", "5"))
  fit <- c45(Species ~ ., iris, confidence = 0.1, minbucket = 5)
  conditions <- sub(":.*", "", sub("^[| ]*", "", grep("Petal", lines, value = TRUE)))
  expect_identical(tree_nodes(fit)$condition[-1L], conditions)
})

# The lines of each lesson.
read_lessons <- function() {
  files <- list.files(test_path("..", "..", "vignettes"), "[.]Rmd$", full.names = TRUE)
  skip_if(length(files) == 0L, "The sources of the vignettes are not at hand.")
  stats::setNames(lapply(files, readLines), basename(files))
}

test_that("every exercise has a folded answer with code that runs", {
  lessons <- read_lessons()
  for (name in names(lessons)) {
    lines <- lessons[[name]]
    # A letter for each question, start of an answer, visible chunk and end of an answer.
    marks <- character(length(lines))
    marks[grepl("^[*]{2}[0-9]+[.][*]{2} ", lines)] <- "Q"
    marks[startsWith(lines, "<details>")] <- "A"
    marks[startsWith(lines, "```{r") & !grepl("= FALSE", lines, fixed = TRUE)] <- "c"
    marks[lines == "</details>"] <- "E"
    expect_match(paste(marks, collapse = ""), "^c+(QAc+E)+$", info = name)
  }
})

test_that("formulas need no network, and links lead to pages of the course", {
  lessons <- read_lessons()
  for (name in names(lessons)) {
    lines <- lessons[[name]]
    expect_true("math_method: mathml" %in% trimws(lines), info = name)
    links <- unlist(regmatches(lines, gregexpr("[a-z-]+[.]html", lines)))
    expect_identical(setdiff(sub("html$", "Rmd", links), names(lessons)), character(), info = name)
  }
})
