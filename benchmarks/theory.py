"""All reducts, dependency and core, the textbook rule methods, and inference."""

import sys
from collections import Counter

import numpy as np
import pandas as pd

import geo_rough as gr
from geo_rough.core.predict.rule_tree import COVERAGES

from .harness import heading, process, row, timed

_LARGE = """import sys, time, geo_rough as gr
from benchmarks.theory import synthetic
table = gr.KnowledgeTable.from_frame(synthetic(*map(int, sys.argv[1:])), "d")
start = time.perf_counter()
print(len(table.reducts()), time.perf_counter() - start)"""


def synthetic(rows, attributes, values):
    """Six attributes decide the class, and one label in twenty is wrong."""
    random = np.random.default_rng(0)
    codes = random.integers(0, values, (rows, attributes))
    true = codes[:, :6].sum(axis=1) // 4 % 4
    wrong = random.integers(0, 4, rows)
    return (
        pd.DataFrame(codes)
        .add_prefix("a")
        .assign(d=np.where(random.random(rows) < 0.05, wrong, true))
    )


def _all_reducts(options, uci):
    heading("All reducts", "table", "reducts, as size: count", "core", "s", "peak MB")
    for name in ("lymphography", "spect", "balance") if uci else ():
        table = gr.KnowledgeTable.from_frame(uci / f"{name}.csv", "class")
        seconds, found = timed(table.reducts)
        sizes = ", ".join(f"{size}: {count}" for size, count in Counter(map(len, found)).items())
        row(name, f"{len(found)} ({sizes})", len(table.core()), seconds, "")
    rows = 10_000 if options.quick else 100_000
    for values in (3, 5, 10):
        _, megabytes, printed = process([sys.executable, "-c", _LARGE, rows, 20, values])
        count, seconds = printed.split()[-2:]
        row(f"{rows:,} × 20, {values} values", f"{int(count):,}", "", float(seconds), megabytes)


def _with_pandas(frame):
    def positive(names):
        return (frame.groupby(names, sort=False).d.transform("nunique") == 1).sum()

    names = list(frame.columns[:-1])
    whole = positive(names)
    return whole / len(frame), [n for n in names if positive([m for m in names if m != n]) < whole]


def _dependency(options):
    heading("Dependency and core, from a DataFrame", "table", "ours, s", "pandas, s", "ratio")
    rows = 100_000 if options.quick else 10_000_000
    for values in (3, 5):
        frame = synthetic(rows, 12, values)

        def ours(frame=frame):
            table = gr.KnowledgeTable.from_frame(frame, "d")
            return table.dependency(), table.core()

        (seconds, found) = timed(ours)
        (usual, wanted) = timed(lambda f=frame: _with_pandas(f))
        assert found == wanted
        row(f"{rows:,} × 12, {values} values", seconds, usual, f"{usual / seconds:.0f}×")


def _rule_base(frame):
    """Each row as a rule."""
    names = frame.columns[:-1]
    values = frame.astype(str).to_numpy()
    lines = (
        f"IF {' AND '.join(map('{} = {}'.format, names, each))} THEN {each[-1]}" for each in values
    )
    return gr.Rules.parse("\n".join(lines))


def _experiment(frame, queries):
    """For each search: its precision and recall, how often the class is right, and its depth."""
    rules = _rule_base(frame)
    values = frame.astype(str).to_numpy()
    found = {}
    for left_out in queries:
        others = np.delete(np.arange(len(frame)), left_out)
        base = rules.picked(others)
        facts = dict(zip(frame.columns[:-1], values[left_out], strict=False))
        best = (values[others, :-1] == values[left_out, :-1]).sum(axis=1).max()
        searches = {("exact", "", ""): gr.Reasoner(base)}
        for search, mended in (("ahc", False), ("ahc", True), ("mahc", True)):
            for linkage in ("single", "complete", "average"):
                reasoner = gr.Reasoner(base, search, linkage, mended=mended)
                title = search.upper().replace("MA", "mA") + ", as in the paper" * (not mended)
                searches |= {
                    (title, linkage, coverage): reasoner for coverage in (*COVERAGES, 0.25)
                }
        for key, reasoner in searches.items():
            answer = values[others[reasoner.nearest(reasoner.bins(facts), key[2])]]
            same = answer == values[left_out]
            depth = reasoner.tree.depth if reasoner.tree else 0
            met = same[:-1].sum()
            found.setdefault(key, []).append((met / (len(same) - 1), met / best, same[-1], depth))
    return {key: np.mean(scores, axis=0) for key, scores in found.items()}


def _papers_experiment(options, uci):
    results = {}
    for name in ("wine", "lymphography", "spect", "balance"):
        table = gr.KnowledgeTable.from_frame(uci / f"{name}.csv", "class")
        bins = dict.fromkeys(table.attributes, "quantile")
        frame = (table.discretized(bins) if name == "wine" else table).to_frame()
        frame = frame.apply(lambda column: column.astype("category").cat.codes)
        frame.columns = [f"a{n}" for n in range(frame.shape[1])]
        queries = np.random.default_rng(0).permutation(len(frame))[: 10 if options.quick else 100]
        results[name] = _experiment(frame, queries)
    title = "Remove a rule and query with it: precision / recall / same class, in %"
    heading(title, "search", "linkage", "coverage", *results, "mean depth")
    for key in results["wine"]:
        scores = [each[key] for each in results.values()]
        cells = (" / ".join(f"{100 * value:.0f}" for value in each[:3]) for each in scores)
        coverage = "hybrid, C1 = 0.25" if key[2] == 0.25 else key[2]
        row(*key[:2], coverage, *cells, f"{np.mean(scores, axis=0)[3]:.0f}")


def _query_times(options):
    heading("Inference, 13 conditions a rule", "rules", "search", "set-up, s", "a query, ms")
    for count in (500, 5_000) if options.quick else (500, 5_000, 100_000):
        frame = synthetic(count + 100, 13, 5)
        rules = _rule_base(frame[:count])
        queries = frame.iloc[count:, :8].to_dict("records")
        for search in ("exact", "ahc", "mahc")[: 3 if count <= 5_000 else 1]:
            set_up, reasoner = timed(lambda r=rules, s=search: gr.Reasoner(r, s))
            seconds, _ = timed(lambda r=reasoner, q=queries: list(map(r, q)), 2)
            row(f"{count:,}", search, set_up, seconds * 10)


def _methods(options):
    heading("Textbook methods, 8 attributes of 4 values", "rows", "method", "rules", "s")
    for rows in (1_000,) if options.quick else (1_000, 10_000):
        frame = synthetic(rows, 8, 4)
        for method in ("wang_bian", "lem2", "granules"):
            seconds, model = timed(lambda f=frame, m=method: gr.fit(f, "d", method=m))
            row(f"{rows:,}", method, f"{len(model.rules):,}", seconds)


def run(options):
    uci = options.folder("uci")
    _all_reducts(options, uci)
    _dependency(options)
    _methods(options)
    if uci:
        _papers_experiment(options, uci)
    _query_times(options)
