"""The main commands. Each parses its input, calls the workflow, and shows the result."""

from pathlib import Path
from typing import Any, get_args

import click

from ..adapters.dask.cluster import cluster
from ..core.binning.methods import discretize
from ..errors import InputError
from ..names import counted, listing
from ..present.listings import RuleFormat, format_rules
from ..present.rule_style import GEOMETRIES
from ..present.summaries import summary_text
from ..workflow.classify.layer import classify_layer
from ..workflow.classify.mosaic import classify_mosaic
from ..workflow.classify.raster import classify_raster
from ..workflow.model.file import load_model, save_model
from ..workflow.model.fit import fit as fit_model
from ..workflow.output.checks import check_output
from ..workflow.output.formats import LAYER_SUFFIXES
from ..workflow.output.staging import write_text
from ..workflow.pipeline import run_recipe
from ..workflow.recipe import read_recipe
from ..workflow.table.build import tabulate
from ..workflow.table.write import write_table
from . import options as shared
from .arguments import classification_from, settings_from, training_from
from .console import job_context


@click.command()
@click.argument("recipe", type=Path)
@click.option("-o", "--output", type=Path, metavar="FOLDER", help="By default RECIPE_output.")
def run(recipe: Path, output: Path | None) -> None:
    """Do the whole job that a TOML recipe describes."""
    with job_context() as (backend, progress):
        finished = run_recipe(backend, read_recipe(recipe), output, progress)
    click.echo(finished)


@click.command()
@shared.training
@click.option("--discretized", is_flag=True, help="Write bins in place of raw values.")
@click.option(
    "-o", "--output", required=True, metavar="PATH", help="A table, or a layer such as .gpkg."
)
def table(output: str, discretized: bool, **options: Any) -> None:
    """Write the knowledge table of TRAINING: a vector layer, a table or a label raster."""
    with job_context() as (backend, progress):
        check_output(output, LAYER_SUFFIXES, ())
        tabulated = tabulate(backend, training_from(options), progress)
        rows = discretize(tabulated.table, tabulated.bins) if discretized else tabulated.table
        write_table(backend, rows, output, tabulated)
    click.echo(
        f"Wrote {counted(len(rows), tabulated.row_name)} to {output}: {listing(rows.attributes)}"
    )


@click.command()
@shared.training
@shared.learning
@click.option("-o", "--output", required=True, metavar="MODEL.json")
def fit(output: str, **options: Any) -> None:
    """Reduce the attributes of TRAINING and learn rules.

    With no attribute options, all the other fields are used.
    """
    with job_context() as (backend, progress):
        settings = settings_from(options)
        tabulated = tabulate(backend, training_from(options), progress)
        check_output(output, (".json",), backend.inputs())
        model = fit_model(tabulated, settings, progress)
        save_model(model, output)
    click.echo(model.summary())
    click.echo(summary_text({"Wrote": output}))


@click.command()
@click.argument("model", type=Path)
@click.argument("layer", required=False)
@shared.mapping
@click.option("--tile-size", type=int, metavar="CELLS", help="Smaller tiles need less memory.")
@click.option("-o", "--output", required=True, metavar="OUT")
def classify(model: Path, scheduler: str | None, **options: Any) -> None:
    """Write a copy of LAYER with its results, or with no LAYER a map.

    Attribute options rebind the model's sources, by name, to another date or place.
    """
    with job_context() as (backend, progress):
        job, fitted = classification_from(options), load_model(model)
        check_output(job.output, (), [model])
        if job.layer is None:
            with cluster(scheduler) as spread:
                result = classify_raster(backend, fitted, job, progress, spread)
        elif scheduler:
            raise InputError("--scheduler shares out a grid's tiles, so it takes no LAYER")
        else:
            result = classify_layer(backend, fitted, job, progress).result
    click.echo(result)


@click.command()
@click.argument("model", type=Path)
@click.argument("rasters", nargs=-1, required=True)
@click.option("--as", "name", metavar="SOURCE", help="Which of the model's rasters they stand for.")
@shared.mapping
@click.option("-o", "--output", required=True, metavar="FOLDER")
def mosaic(model: Path, rasters: tuple[str, ...], name: str | None, **options: Any) -> None:
    """Classify many RASTERS as one scene. Run again, it does only what is left."""
    with job_context() as (backend, progress), cluster(options["scheduler"]) as spread:
        job, fitted = classification_from(options), load_model(model)
        result = classify_mosaic(backend, fitted, rasters, job, name, progress, spread)
    click.echo(result)


@click.command()
@click.argument("model", type=Path)
@shared.one_of(
    "--format", get_args(RuleFormat), "text", "qml is a style whose legend is the rules."
)
@shared.one_of("--geometry", GEOMETRIES, "polygon", "Of the layer that the style is for.")
@click.option(
    "-o", "--output", metavar="FILE", help="Write them in UTF-8, which a shell's > may not."
)
def rules(model: Path, geometry: str, output: str | None, **options: Any) -> None:
    """Print a model's rules, best first."""
    with job_context() as (backend, _):
        fitted = load_model(model)
        text = format_rules(fitted.rules, options["format"], geometry)
        if output is None:
            click.echo(text)
        else:
            backend.protect([model, *fitted.references])
            write_text(check_output(output, (), backend.inputs()).path, text + "\n")
