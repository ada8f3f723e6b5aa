"""Runs in the peers' own environment. Each job prints its seconds, without imports or fitting."""

import sys
import time

import numpy as np


def predict_scene(scene, samples, kind, output):
    from pyspatialml import Raster
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.tree import DecisionTreeClassifier

    table = np.load(samples)
    forest = RandomForestClassifier(100, n_jobs=-1, random_state=0)
    model = forest if kind == "forest" else DecisionTreeClassifier(random_state=0)
    model.fit(table[:, :-1], table[:, -1])
    start = time.perf_counter()
    Raster(scene).predict(model, file_path=output, dtype="uint8", nodata=255)
    return time.perf_counter() - start


def greedy_reduct(samples):
    from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
    from skrough.disorder_measures import entropy

    table = np.load(samples).astype(np.int64)

    def reduct(rows):
        return get_approx_reduct_greedy_heuristic(rows[:, :-1], rows[:, -1], entropy, 0.0, n_jobs=1)

    reduct(table[:500])  # Its functions are compiled on first use.
    start = time.perf_counter()
    reduct(table)
    return time.perf_counter() - start


if __name__ == "__main__":
    print({"scene": predict_scene, "reduct": greedy_reduct}[sys.argv[1]](*sys.argv[2:]))
