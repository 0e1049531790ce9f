"""scikit-learn's side of the comparison on public tables.

tables.py FOLDER NAME TARGET KIND   writes NAME.FOLD.train.csv, .test.csv and the last test as NAME.jsonl,
                                    and prints the peers' mean scores as JSON
"""
import csv
import gzip
import json
import os
import sys
import time
import warnings

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from sklearn import ensemble, linear_model, metrics, preprocessing

warnings.simplefilter("ignore")
folder, name, target, kind = sys.argv[1:]
(header, *train), (_, *test) = (list(csv.reader(gzip.open(f"{folder}/{name}.{part}.csv.gz", "rt"))) for part in ("train", "test"))
rows = np.array(train + test)
tests = [np.arange(len(rows)) >= len(train)]
if os.path.exists(f"{folder}/{name}.folds"):
    folds = np.loadtxt(f"{folder}/{name}.folds")
    tests = [folds == fold for fold in np.unique(folds)]


def encoded(cells):
    """A number as it is, and a category as a column for each element. Free text is left out."""
    try:
        return np.where(cells == "", "nan", cells).astype(float)[:, None]
    except ValueError:
        elements = np.unique(cells)
        return (cells[:, None] == elements[: len(elements) if len(elements) <= 50 else 0]).astype(float)


x = np.hstack([encoded(rows[:, i]) for i, column in enumerate(header) if column != target])
y = rows[:, header.index(target)].astype(float if kind == "numbers" else str)
result = {"Folds": len(tests), "Linear": 0, "LinearLoss": 0, "Boosted": 0}
for fold, held in enumerate(tests):
    for part, chosen in ("train", ~held), ("test", held):
        with open(f"{name}.{fold}.{part}.csv", "w", newline="") as file:
            csv.writer(file).writerows([header, *rows[chosen]])
    filled = np.where(np.isnan(x), np.nanmedian(x[~held], axis=0), x)
    scaled = preprocessing.StandardScaler().fit(filled[~held]).transform(filled)
    if kind == "numbers":
        linear, boosted = linear_model.Ridge(), ensemble.HistGradientBoostingRegressor(random_state=1)
    else:
        linear, boosted = linear_model.LogisticRegression(max_iter=300), ensemble.HistGradientBoostingClassifier(random_state=1)
    result["Linear"] += linear.fit(scaled[~held], y[~held]).score(scaled[held], y[held]) / len(tests)
    if kind == "classes":
        result["LinearLoss"] += metrics.log_loss(y[held], linear.predict_proba(scaled[held])) / len(tests)
    if fold == len(tests) - 1 and (kind == "numbers" or len(set(y)) == 2):
        batch = np.resize(x[held], (20_000, x.shape[1]))
        boosted.fit(x[~held], y[~held])
        start = time.process_time()
        boosted.predict(batch)
        result["Boosted"] = (time.process_time() - start) / len(batch)
with open(f"{name}.jsonl", "w") as file:
    file.writelines(json.dumps(dict(zip(header, row))) + "\n" for row in rows[tests[-1]])
json.dump(result, sys.stdout)
