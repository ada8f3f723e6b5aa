"""Every attribute kind, from files to values, beside the usual recipe."""

import sys

from .harness import heading, process, row
from .kind_inputs import write_inputs
from .kind_jobs import JOBS

SIZES = {"features": (13_000, 1_000_000), "cells": (4_000_000, 100_000_000)}


def _time(folder, rows, kind, who, repeats):
    _, megabytes, printed = process(
        [sys.executable, "-m", "benchmarks.kind_jobs", folder, rows, kind, who, repeats]
    )
    return float(printed.split()[-1]), megabytes


def run(options):
    for rows, sizes in SIZES.items():
        kinds = [kind for kind in JOBS[rows] if options.match in f"{rows} {kind}"]
        if not kinds:
            continue
        folders = {size: options.scratch / str(size) for size in sizes[: 1 if options.quick else 2]}
        for size, folder in folders.items():
            folder.mkdir()
            write_inputs(folder, **{"parcels" if rows == "features" else "cells": size})
        columns = [f"{size:,}: ours / usual, s" for size in folders]
        heading(
            f"Kinds on {rows}", "kind", *columns, "worst ratio", "growth per row", "our peak MB"
        )
        for kind in kinds:
            runs = [
                [
                    _time(folder, rows, kind, who, 3 if size == sizes[0] else 1)
                    for who in ("ours", "peer")
                ]
                for size, folder in folders.items()
            ]
            per_row = [ours[0] / size for (ours, _), size in zip(runs, folders, strict=True)]
            row(
                kind,
                *(f"{ours[0]:.3g} / {peer[0]:.3g}" for ours, peer in runs),
                f"{max(ours[0] / peer[0] for ours, peer in runs):.2f}",
                f"{per_row[-1] / per_row[0]:.2f}",
                " → ".join(f"{ours[1]:.0f}" for ours, _ in runs),
            )
