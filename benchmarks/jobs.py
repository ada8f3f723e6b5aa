"""Whole jobs, file to file, through Python and through the command."""

import numpy as np
import pandas as pd

import geo_rough as gr

from .datasets import cambridge_attributes
from .harness import GEO_ROUGH, ROOT, heading, process, row, timed


def _both(job, python, *arguments):
    seconds, megabytes, _ = process([*GEO_ROUGH, *arguments])
    row(job, timed(python)[0], seconds, megabytes)


def _table_job(options, rows):
    """A synthetic table of 20 attributes, of which five decide the class, with noise."""
    random = np.random.default_rng(rows)
    values = random.normal(size=(rows, 20)).round(3)
    scores = values[:, :5] + random.normal(0, 0.3, (rows, 5))
    table, model, output = (options.scratch / name for name in ("t.csv", "m.json", "out.csv"))
    pd.DataFrame(values).add_prefix("a").assign(use=scores.argmax(axis=1)).to_csv(
        table, index=False
    )
    _both(
        f"fit, CSV of {rows:,} rows",
        lambda: gr.fit(table, "use"),
        "fit",
        table,
        "--target",
        "use",
        "-o",
        model,
    )
    _both(
        f"classify, CSV of {rows:,} rows",
        lambda: gr.classify(model, table, output=output),
        "classify",
        model,
        table,
        "-o",
        output,
    )


def run(options):
    cambridge = options.folder("cambridge")
    heading("Whole jobs", "job", "Python, s", "command, s", "command, peak MB")
    row("--help", "", *min(process([*GEO_ROUGH, "--help"])[:2] for _ in range(3)))
    for name in ("land_cover", "parcels", "suitability", "susceptibility"):
        recipe = ROOT / f"sample_layers/{name}.toml"
        folder = options.scratch / name
        gr.run(recipe, folder)
        _both(
            f"run, {name}.toml",
            lambda r=recipe, f=folder: gr.run(r, f),
            "run",
            recipe,
            "-o",
            folder,
        )
    if cambridge:
        parcels = cambridge / "parcels_fy2014.gpkg"
        model = options.scratch / "c.json"
        output = options.scratch / "c.gpkg"
        gr.fit(parcels, "land_use", cambridge_attributes(cambridge)).save(model)
        _both(
            "classify, Cambridge parcels",
            lambda: gr.classify(model, parcels, output=output),
            "classify",
            model,
            parcels,
            "-o",
            output,
        )
        _both(
            "why, one Cambridge parcel",
            lambda: gr.why(model, parcels, row=100),
            *("why", model, parcels, "--row=100"),
        )
        _both(
            "assess with a report, Cambridge's model against its parcels",
            lambda: gr.assess(model, reference=parcels, report=options.scratch / "r.html"),
            *("assess", model, "--reference", parcels, "-o", options.scratch / "r.html"),
        )
    for rows in (100_000,) if options.quick else (100_000, 1_000_000):
        _table_job(options, rows)
