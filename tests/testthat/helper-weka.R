# Runs Weka's trees as peers, for tests and benchmarks. WEKA_JAR names its jar.
# Each function takes a classifier such as "J48", a data frame whose response
# is the last column, and Weka's options as strings.

weka_jar <- function() {
  jar <- Sys.getenv("WEKA_JAR")
  testthat::skip_if(!file.exists(jar), "WEKA_JAR does not name Weka's jar")
  testthat::skip_if(!nzchar(Sys.which("java")), "Java is not installed")
  testthat::skip_if_not_installed("foreign")
  jar
}

# The paths of Weka's example tables. They lie beside the jar in Weka's own release, and among the
# documents in Debian's.
weka_files <- function() {
  folders <- file.path(dirname(weka_jar()), c("data", "../doc/weka/examples"))
  paths <- list.files(folders, "[.]arff$", full.names = TRUE)
  testthat::skip_if(length(paths) == 0L, "Weka's tables are not installed")
  stats::setNames(paths, sub("[.]arff$", "", basename(paths)))
}

# One of Weka's example tables, with its response renamed to `y`.
weka_table <- function(name) {
  table <- coppice::read_training_set(weka_files()[[name]])
  names(table)[ncol(table)] <- "y"
  table
}

# The lines that Weka prints. By default: the model, and its training error.
run_weka <- function(classifier, train, options = NULL, test = NULL,
                     output = "-no-cv") {
  jar <- weka_jar()
  files <- tempfile(c("train", "test"), fileext = ".arff")
  on.exit(unlink(files))
  foreign::write.arff(train, files[1L], relation = "table")
  if (!is.null(test)) foreign::write.arff(test, files[2L], relation = "table")
  lines <- system2("java", shQuote(c(
    "-Xss64m", "-Duser.language=en", "-cp", jar,
    paste0("weka.classifiers.trees.", classifier), "-t", files[1L],
    if (!is.null(test)) c("-T", files[2L]), output, options
  )), stdout = TRUE, stderr = TRUE)
  if (any(grepl("Exception|Weka exception", lines))) {
    stop(paste(utils::head(lines, 5L), collapse = "\n"))
  }
  lines
}

# The first number after `label`, on the last of the lines that has it.
weka_figure <- function(lines, label) {
  line <- utils::tail(grep(label, lines, fixed = TRUE, value = TRUE), 1L)
  stopifnot(length(line) == 1L)
  rest <- substring(line, regexpr(label, line, fixed = TRUE) + nchar(label))
  as.double(regmatches(rest, regexpr("-?[0-9.]+(E-?[0-9]+)?", rest)))
}

# Weka's own time to build the model, which leaves out starting Java and
# reading the file. It is given to a hundredth of a second.
weka_build_seconds <- function(classifier, train, options = NULL) {
  weka_figure(run_weka(classifier, train, options), "Time taken to build model")
}

# A list of `value` (numbers, or classes with NA where Weka gives none) and for
# classes `prob`. Weka rounds numbers and probabilities to three places.
weka_predict <- function(classifier, train, test = train, options = NULL) {
  classes <- levels(train[[ncol(train)]])
  lines <- run_weka(classifier, train, options, test,
                    c("-p", "0", if (!is.null(classes)) "-distribution"))
  lines <- grep("^ *[0-9]+ ", lines, value = TRUE)
  stopifnot(length(lines) == nrow(test))
  fields <- strsplit(trimws(lines), " +")
  if (is.null(classes)) {
    return(list(value = as.double(vapply(fields, `[`, "", 3L))))
  }
  shares <- strsplit(vapply(fields, utils::tail, "", 1L), ",")
  chosen <- vapply(shares, function(x) match(TRUE, startsWith(x, "*")), 0L)
  prob <- vapply(shares, function(x) {
    if (x[1L] == "?") x <- rep(NA, length(classes))
    as.double(sub("*", "", x, fixed = TRUE))
  }, numeric(length(classes)))
  list(value = factor(classes[chosen], classes), prob = t(prob))
}

# The error rate, or the root mean squared error, by Weka's own ten folds.
weka_cv_error <- function(classifier, train, options = NULL, seed = 1L) {
  lines <- run_weka(classifier, train, options, output = c("-o", "-s", seed))
  if (is.factor(train[[ncol(train)]])) {
    1 - weka_figure(lines, "Correctly Classified Instances") / nrow(train)
  } else {
    weka_figure(lines, "Root mean squared error")
  }
}
