# The time to score a large table inside DuckDB and Spark, with the SQL of to_sql() and with that of
# tidypredict. Spark needs what tools/check-spark.R describes.
# Usage: Rscript bench/sql.R [number of rows]. Only the default number rewrites the report.
source("bench/common.R")
source("tools/spark.R")
peers <- c("tidypredict", "dbplyr", "duckdb", "rpart", "ranger", "xgboost")
use_packages(peers, "processx")

arguments <- commandArgs(trailingOnly = TRUE)
n_rows <- as.double(c(arguments, 1e7)[1L])
training <- friedman(10000L, 10L)
predictors <- setdiff(names(training), "y")

# Each pair is our model and the peer's. Those of rpart are the very same trees.
tree_pair <- function(...) {
  list(cart(y ~ ., training, xval = 0, ...), rpart::rpart(y ~ ., training, xval = 0, ...))
}
models <- list(
  "default tree" = tree_pair(),
  "large tree, no surrogates" = tree_pair(cp = 2e-4, maxsurrogate = 0),
  "forest of 20 trees, depth 6" = list(
    random_forest(y ~ ., training, ntree = 20, maxdepth = 6, mtry = 3),
    ranger::ranger(y ~ ., training, num.trees = 20, max.depth = 6, mtry = 3)
  ),
  "50 rounds of boosting, depth 4" = list(
    boosted_trees(y ~ ., training, ntree = 50, maxdepth = 4, maxnodes = 16, learning_rate = 0.1),
    xgboost::xgb.train(list(max_depth = 4, eta = 0.1), nrounds = 50,
                       xgboost::xgb.DMatrix(as.matrix(training[predictors]), label = training$y))
  )
)

# `engine` has a `dialect`, the `con` for tidypredict, functions that `execute` a statement and run
# a `query`, and the SQL for a `random` number and for a table's `storage`.
time_engine <- function(engine) {
  engine$execute(paste("CREATE TABLE new", engine$storage, "AS SELECT",
                       toString(paste(engine$random, "AS", predictors)),
                       sprintf("FROM range(%.0f)", n_rows)))
  rows <- lapply(names(models), function(name) {
    message(engine$dialect, ": ", name)
    fit <- models[[name]][[1L]]
    sql <- c(coppice = to_sql(fit, dialect = engine$dialect),
             tidypredict = tidypredict::tidypredict_sql(models[[name]][[2L]], engine$con))
    some <- engine$query(paste("SELECT *,", sql[1L], "FROM (SELECT * FROM new LIMIT 1000) AS few"))
    names(some) <- c(predictors, "score")
    stopifnot(all.equal(some$score, unname(predict(fit, some)), tolerance = 1e-12))
    scorers <- lapply(sql, function(one) \() engine$query(paste0("SELECT AVG(", one, ") FROM new")))
    seconds <- do.call(time_side_by_side, c(scorers, budget = 10))
    data.frame(model = name, "our kB" = nchar(sql[[1L]]) / 1e3, "their kB" = nchar(sql[[2L]]) / 1e3,
               as.list(seconds), ratio = seconds[[2L]] / seconds[[1L]], check.names = FALSE)
  })
  do.call(rbind, rows)
}

con <- DBI::dbConnect(duckdb::duckdb())
on_duckdb <- time_engine(list(dialect = "duckdb", con = con, random = "RANDOM()",
                              execute = function(sql) DBI::dbExecute(con, sql),
                              query = function(sql) DBI::dbGetQuery(con, sql)))
DBI::dbDisconnect(con)

spark <- open_spark()
on_spark <- time_engine(c(spark, list(con = dbplyr::simulate_spark_sql(), random = "RAND()",
                                      execute = spark$query, storage = "USING parquet")))
spark$close()

note <- paste(
  "Seconds to plan a query and average the predictions for",
  format(n_rows, big.mark = ",", scientific = FALSE), "simulated rows of 10 numbers, which",
  "DuckDB holds in memory and Spark reads from Parquet files. The ratio is tidypredict's time over",
  "ours. It is given the same single trees, from rpart, and ensembles of the same settings, from",
  "ranger and XGBoost. Before it is timed, our SQL is checked against `predict()` on 1,000 rows."
)
sections <- c(report_section("DuckDB", on_duckdb, note),
              report_section(paste("Spark", spark$version), on_spark))
if (length(arguments) == 0L) write_report("sql", "Scoring in a database", peers, sections)
