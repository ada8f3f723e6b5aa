"""Small tables, and the definitions worked out by brute force."""

import sqlite3
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations

import numpy as np

from geo_rough.core.column import Column
from geo_rough.core.learn.binned import Task
from geo_rough.core.learn.induce import induce
from geo_rough.core.learn.settings import Settings
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.rough.table import KnowledgeTable
from geo_rough.core.rules.compile import rule_base
from geo_rough.core.rules.parse import read_sentences
from geo_rough.core.rules.rule import Interval
from geo_rough.present.expressions import case_expression


def table_of(decision, counts=None, **columns):
    """Arrays are quantities, and lists are categories."""
    made = {
        name: Column(v) if isinstance(v, np.ndarray) else Column.of(v)
        for name, v in columns.items()
    }
    size = len(next(iter(made.values())))
    labels = None if decision is None else Column.of(np.asarray(decision).tolist())
    return KnowledgeTable(made, labels, np.ones(size, int) if counts is None else np.array(counts))


def random_table(seed):
    random = np.random.RandomState(seed)
    rows = random.randint(5, 40)
    values = [0, 1, 2, None]
    columns = {
        name: [values[i] for i in random.randint(0, random.randint(2, 5), rows)] for name in "abcde"
    }
    return table_of(random.randint(0, 3, rows), random.randint(1, 4, rows), **columns)


def positive_size(table, names, beta=0.0):
    columns = [table.columns[name].to_list() for name in names]
    groups = defaultdict(Counter)
    for row, (label, count) in enumerate(
        zip(table.decision.to_list(), table.counts.tolist(), strict=True)
    ):
        groups[tuple(column[row] for column in columns)][label] += count
    limit = Fraction(str(beta))
    return sum(
        g.total() for g in groups.values() if 1 - Fraction(max(g.values()), g.total()) <= limit
    )


def brute_reducts(table, beta=0.0):
    names = table.attributes
    whole = positive_size(table, table.attributes, beta)
    subsets = [set(s) for size in range(len(names) + 1) for s in combinations(names, size)]
    keeping = [s for s in subsets if positive_size(table, s, beta) == whole]
    return sorted(sorted(s) for s in keeping if not any(other < s for other in keeping))


def holds(condition, value):
    if value is None:
        return False
    if not isinstance(condition, Interval):
        return value in condition.values
    above = condition.above is None or value > condition.above
    return above and (condition.at_most is None or value <= condition.at_most)


def values_of(name, table):
    if name in table.columns:
        return table.columns[name].to_list()
    pairs = zip(*(table.columns[band].to_list() for band in name[3:-1].split(", ")), strict=True)
    return [None if None in (a, b) or not a + b else (a - b) / (a + b) for a, b in pairs]


def matches(rule, table):
    tests = [[holds(c, value) for value in values_of(c.attribute, table)] for c in rule.conditions]
    return np.all(tests, axis=0)


def landscape(seed, rows=600, noise=0.08):
    """Three classes from two quantities and a category, with gaps and wrong labels."""
    random = np.random.RandomState(seed)
    ndvi = random.rand(rows).astype(np.float32)
    road = random.randint(0, 2000, rows)
    soil = random.choice(["clay", "loam", "peat", "sand"], rows)
    label = np.where(
        ndvi > 0.6,
        "forest",
        np.where((road < 700) & np.isin(soil, ["clay", "sand"]), "town", "crop"),
    )
    wrong = random.rand(rows) < noise
    label[wrong] = random.choice(["forest", "town", "crop"], wrong.sum())
    ndvi[random.rand(rows) < 0.03] = np.nan
    soils = [
        None if gap else value
        for value, gap in zip(soil.tolist(), random.rand(rows) < 0.03, strict=True)
    ]
    return table_of(label, ndvi=ndvi, road=road, soil=soils)


def blocks(*counts):
    """Granules E1, E2, … from their numbers of rows inside and outside the set."""
    rows = [
        (f"E{n}", label, size)
        for n, pair in enumerate(counts, 1)
        for label, size in zip(("yes", "no"), pair, strict=True)
        if size
    ]
    return table_of(
        [row[1] for row in rows], [row[2] for row in rows], block=[row[0] for row in rows]
    )


def parse(text):
    return rule_base(read_sentences(text))


def learn(table, bins=None, weights=None, **settings):
    return induce(table, Task(Settings(**settings), bins or {}, weights or {}))


def predicted(rules, table):
    return Classifier(rules).predict(table.columns)


def accuracy(rules, table):
    return np.mean(predicted(rules, table) == table.outcomes())


def slanted(seed, rows, rare=0.0, columns=4):
    """Two classes on either side of a noisy plane, which no few rules can follow."""
    values = np.random.RandomState(seed).normal(size=(columns + 1, rows))
    labels = values[:-1].sum(axis=0) + values[-1] / 2 > rare
    return table_of(labels, **dict(zip("abcdefgh", values[:-1], strict=False)))


def classes_by_sql(rules, table):
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE t ({', '.join(table.columns)})")
    columns = [column.to_list() for column in table.columns.values()]
    places = ", ".join("?" * len(columns))
    database.executemany(f"INSERT INTO t VALUES ({places})", zip(*columns, strict=True))
    labels = [row[0] for row in database.execute(f"SELECT {case_expression(rules, 'sql')} FROM t")]
    database.close()
    return labels
