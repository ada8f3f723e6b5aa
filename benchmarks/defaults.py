"""Cross-validation, on training rows only, of each default and its neighbours."""

from concurrent.futures import ProcessPoolExecutor
from unittest import mock

import numpy as np

import geo_rough as gr
from geo_rough.core.learn import tuning

from .datasets import MAIN, splits
from .harness import heading, row

NEIGHBOURS = {
    "TOLERANCE": (0, 0.01),
    "ROWS_PER_RULE": (0.1, 1.5),
    "MAX_CONDITIONS": (3, 5),
    "RIDGE": (0.7, 6),
    "PURITY": (0, 1),
    "POLISHES": (0,),
    "DIFFERENCE_GAIN": (0, 1),
}
FOLDS = 4


def _validate(job):
    """Return the accuracy and the size of one fold's model. A polygon's cells stay in one fold."""
    train, groups, fold, change = job
    held = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % FOLDS == fold
    with mock.patch.dict(vars(tuning), change):
        model = gr.fit(train[~held], train.columns[-1])
    right = gr.classify(model, train[held]).gr_class == train[held].iloc[:, -1]
    conditions = sum(len(rule.conditions) for rule in model.rules)
    return 100 * right.fillna(False).mean(), len(model.rules), conditions, len(model.reduct)


def run(options):
    chosen = [split for split in splits(options) if split.name in MAIN]
    title = f"{FOLDS}-fold cross-validation, mean of {len(chosen)} tables"
    heading(title, "setting", "accuracy, %", "rules", "conditions", "attributes")
    changes = [{name: value} for name, values in NEIGHBOURS.items() for value in values]
    with ProcessPoolExecutor() as pool:
        for change in [{}, *changes] if chosen else []:
            jobs = [
                (split.train, split.groups, fold, change)
                for split in chosen
                for fold in range(FOLDS)
            ]
            label = "".join(f"{name} {value}" for name, value in change.items())
            row(label or "the defaults", *np.mean(list(pool.map(_validate, jobs)), axis=0))
