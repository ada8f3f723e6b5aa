"""Test accuracy and fitting time, beside scikit-learn's tree and forest."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import geo_rough as gr

from .datasets import splits
from .harness import heading, row, timed

_HEADINGS = (
    (
        "Test accuracy",
        "ours",
        "ensemble",
        "forest",
        "tree",
        "mean recall: ours / balanced / forest",
    ),
    (
        "Size",
        "rules × conditions",
        "reduct",
        "ensemble's rules",
        "tree's leaves",
        "fit, s: ours / ensemble / forest / tree",
    ),
    ("Test accuracy by region", "positive", "boundary", "partial"),
)


def _forest():
    return RandomForestClassifier(100, n_jobs=-1, random_state=0)


def _peer(model, train, test):
    inputs = pd.get_dummies(pd.concat([train, test]).iloc[:, :-1]).astype(float)
    seconds, _ = timed(lambda: model.fit(inputs[: len(train)], train.iloc[:, -1]), 2)
    return seconds, model.predict(inputs[len(train) :]) == test.iloc[:, -1]


def _ours(train, test, **settings):
    seconds, model = timed(
        lambda: gr.fit(train, train.columns[-1], **settings), 1 if settings else 2
    )
    found = gr.classify(model, test)
    return seconds, (found.gr_class == test.iloc[:, -1]).fillna(False), model, found.gr_region


def _compare(name, train, test, tables):
    seconds, right, model, regions = _ours(train, test)
    voting_seconds, voting, ensemble, _ = _ours(train, test, ensemble=True)
    balanced = _ours(train, test, balance=True)[1]
    tree = DecisionTreeClassifier(random_state=0)
    tree_seconds, tree_right = _peer(tree, train, test)
    forest_seconds, forest = _peer(_forest(), train, test)
    shares = [f"{each.mean():.1%}" for each in (right, voting, forest, tree_right)]
    recalls = (each.groupby(test.iloc[:, -1]).mean().mean() for each in (right, balanced, forest))
    tables[0].append((name, *shares, " / ".join(f"{each:.1%}" for each in recalls)))
    conditions = np.mean([len(rule.conditions) for rule in model.rules])
    tables[1].append(
        (
            name,
            f"{len(model.rules)} × {conditions:.1f}",
            f"{len(model.reduct)} of {len(model.attributes)}",
            f"{len(ensemble.rules):,}",
            f"{tree.get_n_leaves():,}",
            f"{seconds:.2f} / {voting_seconds:.2f} / {forest_seconds:.2f} / {tree_seconds:.2f}",
        )
    )
    inside = (regions == region for region in ("positive", "boundary", "partial"))
    cells = (f"{right[at].mean():.0%} on {at.mean():.0%}" if at.any() else "" for at in inside)
    tables[2].append((name, *cells))
    return model


def run(options):
    tables = ([], [], [])
    noise = None
    for name, train, test in splits(options):
        _compare(name, train, test, tables)
        if name == "covertype":
            random = np.random.default_rng(0)
            noisy = [
                pd.DataFrame(random.random((len(rows), 20))).add_prefix("noise").join(rows)
                for rows in (train, test)
            ]
            reduct = _compare("covertype + 20 random columns", *noisy, tables).reduct
            noise = sum("noise" in each for each in reduct)
    for columns, rows in zip(_HEADINGS, tables, strict=True):
        heading(columns[0], "data", *columns[1:])
        for cells in rows:
            row(*cells)
    if noise is not None:
        print(f"\nRandom columns in the reduct: {noise}")
