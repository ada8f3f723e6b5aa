"""A greedy reduct of 30 attributes, beside scikit-rough's. The tables are synthetic."""

import numpy as np
import pandas as pd

import geo_rough as gr

from .harness import heading, row, timed


def run(options):
    heading(
        "Greedy reduct, 30 attributes of 5 values", "rows", "ours, s", "scikit-rough, s", "ratio"
    )
    for rows in (20_000,) if options.quick else (20_000, 200_000, 2_000_000):
        random = np.random.default_rng(rows)
        values = random.integers(0, 5, (rows, 30))
        # Six attributes decide the class, and one label in twenty is wrong.
        labels = np.where(
            random.random(rows) < 0.05,
            random.integers(0, 4, rows),
            values[:, :6].sum(axis=1) // 4 % 4,
        )
        np.save(
            path := options.scratch / "table.npy", np.column_stack([values, labels]).astype("uint8")
        )
        frame = pd.DataFrame(values).assign(d=labels)
        seconds, _ = timed(lambda frame=frame: gr.KnowledgeTable.from_frame(frame, "d").reduct(), 3)
        peer, _ = options.peer("reduct", path)
        row(f"{rows:,}", seconds, peer, f"{peer / seconds:.0f}×")
