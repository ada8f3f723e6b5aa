"""The commands assess and change."""

from pathlib import Path
from typing import Any

import click

from ..core.learn.settings import Settings
from ..errors import InputError, note
from ..names import listing
from ..present.summaries import json_text
from ..workflow import (
    LEARNER_OPTIONS,
    NOT_FOR_DRIVERS,
    Change,
    CrossValidation,
    Reference,
    ReferenceCheck,
    Validation,
    assess_job,
    change_job,
    check_assessment_options,
)
from . import options
from .arguments import Typed, breaks_in, rebinding_in, request_in, training_in
from .console import job_context


def _assessment_in(
    typed: Typed, subject: str, reference: str | None
) -> CrossValidation | ReferenceCheck:
    # Of a mapping, only whether it was given counts here.
    mappings = {"breaks": breaks_in(typed), "weights": dict.fromkeys(typed["weights"], 1)}
    check_assessment_options({**typed, **mappings}, has_reference=reference is not None)
    if reference is None and typed["sources"]:
        raise InputError("--source rebinds a model, so it is for a --reference; give that too")
    if reference is None:
        return CrossValidation(
            training_in(typed, subject), request_in(Settings, typed), request_in(Validation, typed)
        )
    against = request_in(
        Reference, typed, layer=reference, target=typed["target"], rebinding=rebinding_in(typed)
    )
    return ReferenceCheck(subject, against)


@click.command()
@options.training
@options.declared(Settings)
@options.declared(Validation)
@click.option("--reference", metavar="LAYER", help="Check a model or a map against this.")
@options.declared(Reference, only=["probability_sample"])
@options.keeping
@options.as_json
@options.output("REPORT.html", required=False)
def assess(
    training: str, reference: str | None, as_json: bool, output: str | None, **typed: Any
) -> None:
    """Cross-validate TRAINING, with each polygon or spatial block in one fold.

    With --reference, TRAINING is a model or a finished map, and --target is the reference's field.
    """
    with job_context() as (backend, progress):
        request = _assessment_in(typed, training, reference)
        assessment = assess_job(backend, request, output, progress)
        if output:
            note(f"wrote {output}")
    click.echo(json_text(assessment.to_dict()) if as_json else assessment)


@click.command()
@click.argument("before")
@click.argument("after")
@options.attributes(without=NOT_FOR_DRIVERS)
@options.declared(Change)
@options.declared(Settings, only=LEARNER_OPTIONS)
@options.as_json
@options.output("FOLDER")
def change(before: str, after: str, output: str, as_json: bool, **typed: Any) -> None:
    """Learn rules for each transition from the map BEFORE to AFTER, and map its potential.

    The attributes are the drivers. The distance to each class is added.
    """
    folder = Path(output)
    with job_context() as (backend, progress):
        request = request_in(
            Change,
            typed,
            before=before,
            drivers=training_in(typed, after),
            output=folder / "potential.tif",
            rules_file=folder / "rules.txt",
            model_file=folder / "model.json",
        )
        result = change_job(backend, request, request_in(Settings, typed), progress)
        note(f"wrote {listing([*result.paths.values(), request.rules_file, request.model_file])}")
    click.echo(json_text(result.to_dict()) if as_json else result)
