"""A local Spark that runs the statements that tools/spark.R sends it.

Each line of input names a file that holds one statement. The file is replaced by the answer: a line
of column types, and then a line for each row. One line of output says how it went.
"""
import sys

from pyspark.sql import SparkSession

scratch = sys.argv[1]
spark = (
    SparkSession.builder.master("local[*]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.driver.memory", "4g")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.local.dir", scratch)
    .config("spark.sql.warehouse.dir", scratch)
    .getOrCreate()
)
spark.sparkContext.setLogLevel("OFF")


def written(value):
    """Text and doubles go in hexadecimal, so that R reads exactly what Spark gave."""
    if value is None:
        return "NA"
    if isinstance(value, str):
        return "x" + value.encode().hex()
    return float(value).hex()


print("done", spark.version, flush=True)
for line in sys.stdin:
    path = line.rstrip("\n")
    with open(path, encoding="utf-8", newline="") as file:
        statement = file.read()
    try:
        table = spark.sql(statement)
        rows = table.collect()
    except Exception as error:
        print("failed", ascii(str(error)[:500]), flush=True)
        continue
    with open(path, "w") as file:
        print(*("text" if t.startswith("string") else "number" for _, t in table.dtypes), file=file)
        for row in rows:
            print(*map(written, row), file=file)
    print("done", len(rows), flush=True)
