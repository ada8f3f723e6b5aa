"""Test accuracy and fitting time, beside scikit-learn's tree and forest."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import geo_rough as gr

from .datasets import splits
from .harness import heading, row, timed


def _peer(model, train, test):
    inputs = pd.get_dummies(pd.concat([train, test]).iloc[:, :-1]).astype(float)
    seconds, _ = timed(lambda: model.fit(inputs[: len(train)], train.iloc[:, -1]), 2)
    return seconds, np.mean(model.predict(inputs[len(train) :]) == test.iloc[:, -1])


def _compare(name, train, test):
    seconds, model = timed(lambda: gr.fit(train, train.columns[-1]), 2)
    found = gr.classify(model, test)
    right = (found.gr_class == test.iloc[:, -1]).fillna(False)
    tree = DecisionTreeClassifier(random_state=0)
    tree_seconds, tree_right = _peer(tree, train, test)
    forest_seconds, forest_right = _peer(
        RandomForestClassifier(100, n_jobs=-1, random_state=0), train, test
    )
    conditions = np.mean([len(rule.conditions) for rule in model.rules])
    sure = found.gr_region == "positive"
    row(
        name,
        f"{right.mean():.1%}",
        f"{len(model.rules)} × {conditions:.1f}",
        f"{len(model.reduct)} of {len(model.attributes)}",
        f"{right[sure].mean():.0%} on {sure.mean():.0%}",
        f"{forest_right:.1%}",
        f"{tree_right:.1%} ({tree.get_n_leaves():,})",
        f"{seconds:.2f} / {forest_seconds:.2f} / {tree_seconds:.2f}",
    )
    return model


def run(options):
    found = list(splits(options))
    columns = (
        "data",
        "ours",
        "rules × conditions",
        "reduct",
        "positive region",
        "forest",
        "tree (leaves)",
    )
    heading("Test accuracy", *columns, "fit, s: ours / forest / tree")
    for name, train, test in found:
        _compare(name, train, test)
        if name == "covertype":
            random = np.random.default_rng(0)
            noisy = [
                pd.DataFrame(random.random((len(rows), 20))).add_prefix("noise").join(rows)
                for rows in (train, test)
            ]
            kept = [
                each
                for each in _compare("covertype + 20 random columns", *noisy).reduct
                if "noise" in each
            ]
    if any(name == "covertype" for name, *_ in found):
        print(f"\nRandom columns in the reduct: {len(kept)}")
