"""The commands analyze and infer."""

from pathlib import Path
from typing import Any

import click

from ..adapters.dask.cluster import cluster
from ..errors import note
from ..names import listing
from ..present.analysis_text import answer_data, answer_text
from ..present.summaries import json_text
from ..workflow import (
    ApproximationMap,
    Inference,
    Questions,
    analyze_job,
    facts_from,
    infer_job,
    load_model,
)
from . import options
from .arguments import request_in, training_in
from .console import job_context


@click.command()
@options.training
@options.declared(Questions)
@options.scheduler
@options.as_json
@options.declared(ApproximationMap)
@options.output("MAP", "Map the approximations: a .tif, or a layer.", required=False)
def analyze(
    training: str, scheduler: str | None, as_json: bool, output: str | None, **typed: Any
) -> None:
    """Find the dependency, core, reducts and approximations of TRAINING.

    With no --target, reducts keep the partition itself.
    """
    with job_context() as (backend, progress), cluster(scheduler) as spread:
        analysis, paths = analyze_job(
            backend,
            training_in(typed, training, needs_target=False),
            request_in(Questions, typed),
            request_in(ApproximationMap, typed, output=output),
            progress,
            spread,
        )
        if paths:
            note(f"wrote {listing(paths)}")
    click.echo(json_text(vars(analysis)) if as_json else analysis)


@click.command()
@click.argument("model", type=Path)
@click.argument("facts", nargs=-1, metavar="NAME=VALUE...")
@options.declared(Inference)
@options.as_json
def infer(model: Path, facts: tuple[str, ...], as_json: bool, **typed: Any) -> None:
    """Decide from incomplete facts, and say what to measure next.

    MODEL is a model file, or a text file of rules such as: IF road <= 100 THEN town
    """
    with job_context():
        fitted = load_model(model)
        answer = infer_job(fitted, facts_from(facts), request_in(Inference, typed))
    if as_json:
        click.echo(json_text(answer_data(answer, fitted.rules)))
    else:
        click.echo(answer_text(answer, fitted.rules))
