# Runs the tests of SQL on a local Spark, and so holds the dialect "spark" to predict(). It installs
# coppice first. Run from the repository's root, with Java 17 or later on the path:
#
#   micromamba create --prefix ~/spark --channel conda-forge pyspark
#   PYSPARK_PYTHON=~/spark/bin/python Rscript tools/check-spark.R
source("tools/setup.R")
source("tools/run-tests.R")
source("tools/spark.R")
install_coppice(c("Imports", "LinkingTo", "Config/Needs/tests"))

spark <- open_spark()
message("Spark ", spark$version)
invisible(spark$query("SET TIME ZONE 'Asia/Kathmandu'"))
options(coppice.test_databases = list(spark = function(frame) spark))
Sys.setenv(NOT_CRAN = "true")
run <- run_tests("tests/testthat", "sql-databases")
spark$close()
quit_after(run)
