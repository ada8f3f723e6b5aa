"""Each command parses its input, calls the workflow, and shows the result."""

import io
import sys
from pathlib import Path
from typing import Any, get_args

import click

from .. import __version__
from ..core.discretize import discretize
from ..errors import counted, listing
from ..present.listings import RuleFormat, format_rules
from ..present.summaries import summary_text
from ..workflow.classification import Classification
from ..workflow.classify_layer import classify_layer
from ..workflow.classify_raster import classify_raster
from ..workflow.fit import fit as fit_model
from ..workflow.model_file import load_model, save_model
from ..workflow.outputs import check_output
from ..workflow.recipe import read_recipe
from ..workflow.run import run_recipe
from ..workflow.table_file import write_table
from ..workflow.tabulate import tabulate
from .console import job_context
from .options import (
    learning_options,
    rebinding_from,
    settings_from,
    settled_options,
    source_options,
    training_from,
    training_options,
)
from .theory import analyze, infer


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="geo-rough")
def main() -> None:
    """Classify GIS layers with readable rough-set rules."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Rules hold ≤, which a redirected Windows console cannot encode.
        sys.stdout.reconfigure(encoding="utf-8")


main.add_command(analyze)
main.add_command(infer)


@main.command()
@click.argument("recipe", type=Path)
@click.option("-o", "--output", type=Path, metavar="FOLDER", help="By default RECIPE_output.")
def run(recipe: Path, output: Path | None) -> None:
    """Do the whole job that a TOML recipe describes."""
    with job_context() as (backend, progress):
        finished = run_recipe(backend, read_recipe(recipe), output, progress)
    click.echo(f"{finished.model.summary()}\n\n{finished.result}")


@main.command()
@training_options
@click.option("--discretized", is_flag=True, help="Write bins in place of raw values.")
@click.option(
    "-o", "--output", required=True, metavar="PATH", help="A table, or a layer such as .gpkg."
)
def table(output: str, discretized: bool, **options: Any) -> None:
    """Write the knowledge table of TRAINING: a vector layer, a table or a label raster."""
    with job_context() as (backend, progress):
        tabulated = tabulate(backend, training_from(options), progress)
        rows = discretize(tabulated.table, tabulated.bins) if discretized else tabulated.table
        write_table(backend, rows, output, tabulated)
    click.echo(
        f"Wrote {counted(len(rows), tabulated.row_name)} to {output}: {listing(rows.attributes)}"
    )


@main.command()
@training_options
@learning_options
@click.option("-o", "--output", required=True, metavar="MODEL.json")
def fit(output: str, **options: Any) -> None:
    """Reduce the attributes of TRAINING and learn rules.

    With no attribute options, all the other fields are used.
    """
    with job_context() as (backend, progress):
        settings = settings_from(options)
        tabulated = tabulate(backend, training_from(options), progress)
        check_output(output, (".json",), backend.opened())
        model = fit_model(tabulated, settings, progress)
        save_model(model, output)
    click.echo(model.summary())
    click.echo(summary_text({"Wrote": output}))


@main.command()
@click.argument("model", type=Path)
@click.argument("layer", required=False)
@source_options
@settled_options
@click.option("--source", multiple=True, metavar="NAME=PATH", help="Rebind a source of any kind.")
@click.option(
    "--keep", multiple=True, metavar="NAME", help="Keep a source while others are rebound."
)
@click.option("--outputs", default="", metavar="LIST", help="Any of class,cf,rule,region.")
@click.option(
    "--fill-gaps", is_flag=True, help="Classify cells where only some rasters are nodata."
)
@click.option(
    "--partial/--no-partial", default=True, help="Use the closest rule where none matches."
)
@click.option("--cog", is_flag=True, help="Write Cloud Optimized GeoTIFFs.")
@click.option("--threads", type=int, help="By default, all cores.")
@click.option("--tile-size", type=int, metavar="CELLS", help="Smaller tiles need less memory.")
@click.option("-o", "--output", required=True, metavar="OUT")
def classify(model: Path, outputs: str, **options: Any) -> None:
    """Write a copy of LAYER with its results, or with no LAYER a map.

    Attribute options rebind the model's sources, by name, to another date or place.
    """
    same = (
        "layer",
        "output",
        "mask",
        "grid",
        "cell_size",
        "fill_gaps",
        "partial",
        "cog",
        "threads",
        "tile_size",
    )
    with job_context() as (backend, progress):
        job = Classification(
            rebinding=rebinding_from(options),
            outputs=[name for name in outputs.split(",") if name.strip()],
            **{key: options[key] for key in same},
        )
        fitted = load_model(model)
        check_output(job.output, (), [model])
        if job.layer is None:
            result = classify_raster(backend, fitted, job, progress)
        else:
            result = classify_layer(backend, fitted, job, progress).result
    click.echo(result)


@main.command()
@click.argument("model", type=Path)
@click.option(
    "--format",
    "form",
    type=click.Choice(get_args(RuleFormat), case_sensitive=False),
    default="text",
)
def rules(model: Path, form: str) -> None:
    """Print a model's rules, best first."""
    with job_context():
        click.echo(format_rules(load_model(model).rules, form))
