"""Test accuracy, size and fitting time, beside scikit-learn's forest and tree."""

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV
from sklearn.tree import DecisionTreeClassifier

import geo_rough as gr

from .datasets import MAIN, splits
from .harness import heading, row, timed

SHORT = 30
RANDOM_COLUMNS = 20
_OTHER_SETTINGS = {
    "ensemble": {"ensemble": True},
    "covering": {"method": "covering"},
    "30 rules": {"max_rules": SHORT},
}
_TABLES = {
    "Test accuracy, %": ("ours", *_OTHER_SETTINGS, "forest", "tree of 30", "recall", "forest's"),
    "Size": ("rules", "conditions", "median CF", "kept", "of", "conditions of 30"),
    "Seconds to fit": ("our time", "forest's time", "with RFECV", "ratio", "ensemble's time"),
    "Accuracy and share of each region, %": (
        *("positive", "its share"),
        *("boundary", "their share"),
        *("partial", "the rest"),
    ),
}


def _forest():
    return RandomForestClassifier(100, n_jobs=-1, random_state=0)


def _selected_and_calibrated(inputs, labels):
    """What a careful user of scikit-learn does for few attributes and sound probabilities."""
    selector = RFECV(_forest(), step=0.1, cv=3).fit(inputs, labels)
    CalibratedClassifierCV(_forest(), cv=3).fit(selector.transform(inputs), labels)


def _recall(right, truth):
    return 100 * right.groupby(truth).mean().mean()


def _peers(split):
    train = split.train
    truth = split.test.iloc[:, -1]
    inputs = pd.get_dummies(pd.concat([train, split.test]).iloc[:, :-1]).astype(float)
    known = inputs[: len(train)]
    labels = train.iloc[:, -1]
    seconds, forest = timed(lambda: _forest().fit(known, labels), 2)
    right = forest.predict(inputs[len(train) :]) == truth
    tree = DecisionTreeClassifier(max_leaf_nodes=SHORT, random_state=0).fit(known, labels)
    return {
        "forest": 100 * right.mean(),
        "forest's": _recall(right, truth),
        "tree of 30": 100 * (tree.predict(inputs[len(train) :]) == truth).mean(),
        "forest's time": seconds,
        "with RFECV": timed(lambda: _selected_and_calibrated(known, labels))[0],
    }


def _ours(split, **settings):
    seconds, model = timed(lambda: split.fit(**settings))
    results = gr.classify(model, split.test.iloc[:, :-1])
    right = (results.gr_class == split.test.iloc[:, -1]).fillna(False)
    return seconds, model, right, results.gr_region


def _conditions(model):
    return sum(len(rule.conditions) for rule in model.rules)


def _compare(split):
    seconds, model, right, regions = _ours(split)
    figures = _peers(split) | {
        "ours": 100 * right.mean(),
        "recall": _recall(right, split.test.iloc[:, -1]),
        "rules": len(model.rules),
        "conditions": _conditions(model),
        "median CF": np.median([rule.cf for rule in model.rules]),
        "kept": len(model.reduct),
        "of": len(model.attributes),
        "our time": seconds,
    }
    figures["ratio"] = figures["with RFECV"] / seconds
    columns = _TABLES["Accuracy and share of each region, %"]
    for region, share in zip(columns[::2], columns[1::2], strict=True):
        figures[region] = 100 * right[regions == region].astype(float).mean()
        figures[share] = 100 * (regions == region).mean()
    for name, settings in _OTHER_SETTINGS.items():
        seconds, model, right, _ = _ours(split, **settings)
        figures[name] = 100 * right.mean()
        figures[f"{name}'s time"] = seconds
        if "max_rules" in settings:
            figures["conditions of 30"] = _conditions(model)
    return figures


def _random_columns_kept(split):
    train = split.train.reset_index(drop=True)
    noise = np.random.default_rng(0).random((len(train), RANDOM_COLUMNS))
    noisy = pd.DataFrame(noise).add_prefix("random").join(train)
    return sum(name.startswith("random") for name in gr.fit(noisy, train.columns[-1]).reduct)


def run(options):
    chosen = list(splits(options))
    figures = pd.DataFrame({split.name: _compare(split) for split in chosen}).T
    main = figures[figures.index.isin(MAIN)]
    if len(main):
        mean = main.mean().to_frame(f"mean of these {len(main)}").T
        figures = pd.concat([main, mean, figures[~figures.index.isin(MAIN)]])
    for title, columns in _TABLES.items():
        heading(title, "data", *columns)
        for name, cells in figures[list(columns)].iterrows():
            row(name, *cells)
    kept = sum(map(_random_columns_kept, chosen))
    print(f"\nOf {RANDOM_COLUMNS} random columns added to each table, {kept} are kept in all.")
