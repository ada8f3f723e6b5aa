"""The commands that make or show a model: run, table, fit, recount and rules."""

from pathlib import Path
from typing import Any

import click

from ..core.learn.settings import Settings
from ..names import counted, listing
from ..present.summaries import summary_text
from ..workflow import (
    Export,
    Recounting,
    fit_job,
    load_model,
    recount_job,
    rules_job,
    run_job,
    sentences_in,
    table_job,
)
from . import options
from .arguments import rebinding_in, request_in, training_in
from .console import job_context


@click.command()
@click.argument("recipe", type=Path)
@options.output("FOLDER", "By default RECIPE_output.", required=False)
def run(recipe: Path, output: str | None) -> None:
    """Do the whole job that a TOML recipe describes."""
    with job_context() as (backend, progress):
        result = run_job(backend, recipe, Path(output) if output else None, progress)
    click.echo(result)


@click.command()
@options.training
@click.option("--discretized", is_flag=True, help="Write bins in place of raw values.")
@options.output("PATH", "A table, or a layer such as .gpkg.")
def table(training: str, output: str, discretized: bool, **typed: Any) -> None:
    """Write the knowledge table of TRAINING: a vector layer, a table or a label raster."""
    with job_context() as (backend, progress):
        request = training_in(typed, training)
        built = table_job(backend, request, output, discretized=discretized, progress=progress)
    rows = counted(len(built.table), built.row_name)
    click.echo(f"Wrote {rows} to {output}: {listing(built.table.attributes)}")


@click.command()
@options.training
@options.declared(Settings)
@options.output("MODEL.json")
def fit(training: str, output: str, **typed: Any) -> None:
    """Reduce the attributes of TRAINING and learn rules.

    With no attribute options, all the other fields are used.
    """
    with job_context() as (backend, progress):
        settings = request_in(Settings, typed)
        model = fit_job(backend, training_in(typed, training), settings, output, progress)
        summary = model.summary()
    click.echo(summary)
    click.echo(summary_text({"Wrote": output}))


@click.command()
@click.argument("model", type=Path)
@click.argument("rules", type=Path)
@click.argument("training", required=False)
@click.option("--target", multiple=True, metavar="FIELD", help="Where TRAINING calls it otherwise.")
@options.rebinding
@options.output("MODEL.json")
def recount(
    model: Path, rules: Path, training: str | None, target: tuple[str], output: str, **typed: Any
) -> None:
    """Make a model of edited RULES, with support and CF counted on MODEL's training data."""
    with job_context(model, rules) as (backend, progress):
        request = Recounting(sentences_in(rules), training, target, rebinding_in(typed))
        summary = recount_job(backend, load_model(model), request, output, progress).summary()
    click.echo(summary)
    click.echo(summary_text({"Wrote": output}))


@click.command()
@click.argument("model", type=Path)
@options.declared(Export)
@options.output("FILE", "Write them in UTF-8, which a shell's > may not.", required=False)
def rules(model: Path, output: str | None, **typed: Any) -> None:
    """Print a model's rules."""
    with job_context(model) as (backend, _):
        text = rules_job(backend, load_model(model), request_in(Export, typed), output)
    if output is None:
        click.echo(text)
