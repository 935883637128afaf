"""Times scikit-learn-intelex's forest for forest.R, and prints the seconds and the out-of-bag error.

The arguments are a CSV file whose response is `y`, the number of trees, and TRUE for classes.
"""
import statistics
import sys
import time
import warnings

import pandas
from sklearnex.ensemble import RandomForestClassifier, RandomForestRegressor

warnings.simplefilter("ignore")
table = pandas.read_csv(sys.argv[1])
y = table.pop("y").to_numpy()
x = table.to_numpy(dtype=float)
has_classes = sys.argv[3] == "TRUE"
shared = dict(n_estimators=int(sys.argv[2]), oob_score=True, n_jobs=2, random_state=1)
if has_classes:
    forest = RandomForestClassifier(max_features="sqrt", **shared)
else:
    forest = RandomForestRegressor(max_features=x.shape[1] // 3, min_samples_split=6, **shared)

seconds = []
while len(seconds) < 3 and sum(seconds) < 3:
    start = time.perf_counter()
    forest.fit(x, y)
    seconds.append(time.perf_counter() - start)
print(statistics.median(seconds))
print((1 - forest.oob_score_) * (1 if has_classes else y.var()))
