"""The commands that apply a model: classify, mosaic and why."""

from pathlib import Path
from typing import Any

import click

from ..adapters.dask.cluster import cluster
from ..present.summaries import json_text
from ..workflow import Place, classify_job, load_model, mosaic_job, why_job
from . import options
from .arguments import classification_in, rebinding_in, request_in
from .console import job_context


@click.command()
@click.argument("model", type=Path)
@click.argument("layer", required=False)
@options.mapping()
@options.output("OUT")
def classify(
    model: Path, layer: str | None, output: str, scheduler: str | None, **typed: Any
) -> None:
    """Write a copy of LAYER with its results, or with no LAYER a map.

    The data options rebind the model's sources, by name, to another date or place.
    """
    with job_context(model) as (backend, progress), cluster(scheduler) as spread:
        request = classification_in(typed, output, layer)
        result = classify_job(backend, load_model(model), request, progress, spread)
    click.echo(result)


@click.command()
@click.argument("model", type=Path)
@click.argument("rasters", nargs=-1, required=True)
@click.option("--as", "source", metavar="SOURCE", help="Which of the model's rasters they are.")
@options.mapping(without=["grid"])
@options.output("FOLDER")
def mosaic(
    model: Path,
    rasters: tuple[str, ...],
    source: str | None,
    output: str,
    scheduler: str | None,
    **typed: Any,
) -> None:
    """Classify many RASTERS as one scene. Run again, it does only what is left."""
    with job_context(model) as (backend, progress), cluster(scheduler) as spread:
        request = classification_in(typed, output)
        result = mosaic_job(backend, load_model(model), rasters, request, source, progress, spread)
    click.echo(result)


@click.command()
@click.argument("model", type=Path)
@click.argument("layer", required=False)
@options.declared(Place)
@options.rebinding
@options.as_json
def why(model: Path, layer: str | None, as_json: bool, **typed: Any) -> None:
    """Show a place's values, the rule that decided it, and the others that matched."""
    with job_context() as (backend, _):
        place = request_in(Place, typed, layer=layer, rebinding=rebinding_in(typed))
        explanation = why_job(backend, load_model(model), place)
    click.echo(json_text(explanation.to_dict()) if as_json else explanation)
