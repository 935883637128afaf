# A tree and a forest on ten million rows: time and peak memory. It needs about
# 6 GB.

source("bench/common.R")
use_packages("callr")

# Each fit has a new process, which makes its own table. This reads Linux's /proc.
measure_fit <- function(fit) {
  callr::r(function(fit) {
    source("bench/common.R")
    options(coppice.threads = 2L)
    # object.size() would count row names that R has not yet had to spell out.
    gigabytes <- function(x) length(serialize(x, NULL)) / 1e9
    table <- friedman(1e7)
    gc()
    writeLines("5", "/proc/self/clear_refs") # resets the peak
    seconds <- system.time(model <- fit(table))[["elapsed"]]
    line <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    peak <- as.double(gsub("\\D", "", line)) * 1024 / 1e9
    limit <- 2 * gigabytes(table) + gigabytes(model)
    data.frame(
      "fit (s)" = seconds,
      "predict (s)" = system.time(stats::predict(model, table))[["elapsed"]],
      "table (GB)" = gigabytes(table), "model (GB)" = gigabytes(model),
      "peak (GB)" = peak, "limit (GB)" = limit, check.names = FALSE
    )
  }, list(fit))
}

fits <- list(
  "cart(xval = 0)" = function(table) cart(y ~ ., table, xval = 0),
  "cart()" = function(table) cart(y ~ ., table),
  "random_forest(ntree = 4)" = function(table) {
    random_forest(y ~ ., table, ntree = 4)
  }
)
results <- cbind(model = names(fits), do.call(rbind, lapply(fits, measure_fit)))
row.names(results) <- NULL

write_report("large", "Large tables", NULL, report_section(
  "Friedman 1, 10,000,000 x 20", results,
  paste("The table is simulated, and there are two threads. The peak is the",
        "resident memory of the whole R process during the fit, with the table",
        "and the model. The limit aimed at is twice the table, plus the model.")
))
