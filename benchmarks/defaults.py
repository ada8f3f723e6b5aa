"""Cross-validation, on training rows only, of each default and its neighbours."""

import numpy as np

import geo_rough as gr
from geo_rough.core.learn.induce import induce
from geo_rough.core.learn.settings import Settings
from geo_rough.core.predict.classifier import Classifier

from .datasets import splits
from .harness import heading, row

NEIGHBOURS = {
    "beta": (0.02, 0.1),
    "coarse_bins": (3, 8),
    "smoothing": (2, 12),
    "class_weight_power": (0, 0.3),
    "breadth": (1, 2),
    "parsimony": (0, 0.01),
    "jitter": (0, 0.2),
}
FOLDS = 5


def _validate(table, settings, seed=0):
    """The cells of one polygon stay in one fold."""
    folds = np.random.default_rng(seed).permutation(table.ids.max() + 1)[table.ids] % FOLDS
    scores = []
    for fold in range(FOLDS):
        rules = induce(table.take(np.flatnonzero(folds != fold)), settings)[1]
        held = table.take(np.flatnonzero(folds == fold))
        classifier = Classifier(rules)
        right = (
            classifier.outcomes.classes[classifier(classifier.bins(held.columns))]
            == held.outcomes()
        )
        scores.append((100 * right.mean(), len(rules), sum(len(rule.conditions) for rule in rules)))
    return np.mean(scores, axis=0)


def run(options):
    tables = [
        gr.KnowledgeTable.from_frame(train, train.columns[-1]) for _, train, _ in splits(options)
    ]
    heading(
        f"{FOLDS}-fold cross-validation, mean of {len(tables)} tables",
        "setting",
        "accuracy, %",
        "rules",
        "conditions",
    )
    for change in [{}, *({name: value} for name, values in NEIGHBOURS.items() for value in values)]:
        accuracy, rules, conditions = np.mean(
            [_validate(table, Settings(**change)) for table in tables], axis=0
        )
        label = ", ".join(f"{name} {value}" for name, value in change.items()) or "the defaults"
        row(label, f"{accuracy:.2f}", round(rules), round(conditions))
    if folder := options.folder("sentinel2_amazon"):
        # Only folds of whole polygons can show what a margin is worth.
        table = gr.table(folder / "training.gpkg", "class", [gr.Raster(folder / "sen2.tif")])
        heading("By polygon, sentinel2_amazon, 10 repeats", "jitter", "accuracy, %")
        for jitter in (0, 0.05, 0.1, 0.2):
            scores = [_validate(table, Settings(jitter=jitter), seed)[0] for seed in range(10)]
            row(jitter, f"{np.mean(scores):.1f}")
