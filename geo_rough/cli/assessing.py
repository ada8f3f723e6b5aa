"""The commands assess, why, recount and change."""

from pathlib import Path
from typing import Any

import click

from ..core.rules.format import rules_text
from ..core.values import typed
from ..errors import InputError, note
from ..names import listing
from ..present.summaries import json_text, summary_text
from ..workflow.assess.against_reference import Reference
from ..workflow.assess.folds import FOLDS
from ..workflow.assess.jobs import check_against, cross_check
from ..workflow.assess.validate import Validation
from ..workflow.change import Change, model_change
from ..workflow.classify.why import Place
from ..workflow.classify.why import why as why_there
from ..workflow.model.file import load_model, save_model
from ..workflow.model.recount import recount as recount_rules
from ..workflow.model.rule_files import sentences_in
from ..workflow.output.checks import check_output
from ..workflow.output.staging import write_text
from ..workflow.typed_options import facts_from, point_from
from . import options as shared
from .arguments import rebinding_from, settings_from, training_from
from .console import job_context


@click.command()
@shared.training
@shared.learning
@click.option("--folds", default=FOLDS, show_default=True)
@click.option("--block-size", type=float, metavar="METRES", help="Square blocks for the folds.")
@click.option("--sweep", is_flag=True, help="Also try other betas and supports.")
@click.option("--score", metavar="CLASS", help="The class for the ROC curve and the zones.")
@click.option("--reference", metavar="LAYER", help="Check a model or a map against this.")
@click.option("--probability-sample", is_flag=True, help="The reference is one: estimate areas.")
@shared.keeping
@shared.as_json
@click.option("-o", "--output", metavar="REPORT.html")
def assess(as_json: bool, output: str | None, reference: str | None, **options: Any) -> None:
    """Cross-validate TRAINING, with each polygon or spatial block in one fold.

    With --reference, TRAINING is a model or a finished map, and --target is the reference's field.
    """
    with job_context() as (backend, progress):
        if reference is None:
            if options["probability_sample"]:
                raise InputError("--probability-sample describes a --reference; give that too")
            asked = Validation(*(options[key] for key in ("folds", "block_size", "score", "sweep")))
            found = cross_check(
                backend, training_from(options), settings_from(options), asked, output, progress
            )
        else:
            same = (options[key] for key in ("target", "probability_sample", "score", "mask"))
            against = Reference(reference, *same, rebinding=rebinding_from(options))  # type: ignore[misc]
            found = check_against(backend, options["training"], against, output, progress)
        if output:
            note(f"wrote {output}")
    click.echo(json_text(found.to_dict()) if as_json else found)


@click.command()
@click.argument("model", type=Path)
@click.argument("layer", required=False)
@click.option("--at", metavar="X,Y", help="A coordinate, in the CRS of the map or of LAYER.")
@click.option("--crs", help="That of the coordinate, such as EPSG:4326 for longitude,latitude.")
@click.option("--where", metavar="FILTER", help='The one feature that passes, as in "id = 12".')
@click.option("--row", type=int, help="A feature's position, from 1.")
@shared.rebinding
@shared.as_json
def why(model: Path, layer: str | None, at: str | None, as_json: bool, **options: Any) -> None:
    """Show a place's values, the rule that decided it, and the others that matched."""
    with job_context() as (backend, _):
        same = {key: options[key] for key in ("crs", "where", "row", "grid", "cell_size")}
        place = Place(
            layer, point_from(at) if at else None, rebinding=rebinding_from(options), **same
        )
        found = why_there(backend, load_model(model), place)
    click.echo(json_text(found.to_dict()) if as_json else found)


@click.command()
@click.argument("model", type=Path)
@click.argument("rules", type=Path)
@click.argument("training", required=False)
@click.option("--target", multiple=True, metavar="FIELD", help="Where TRAINING calls it otherwise.")
@shared.rebinding
@click.option("-o", "--output", required=True, metavar="MODEL.json")
def recount(model: Path, rules: Path, training: str | None, output: str, **options: Any) -> None:
    """Make a model of edited RULES, with support and CF counted on MODEL's training data."""
    with job_context() as (backend, progress):
        check_output(output, (".json",), [model, rules])
        labels = training, options["target"], rebinding_from(options)
        edited = recount_rules(backend, load_model(model), sentences_in(rules), *labels, progress)
        save_model(edited, check_output(output, (), backend.inputs()).path)
    click.echo(f"{edited.summary()}\n{summary_text({'Wrote': output})}")


@click.command()
@click.argument("before")
@click.argument("after")
@shared.attributes
@click.option("--check", metavar="MAP", help="A map of a still later date, to judge by.")
@click.option("--class-name", multiple=True, metavar="CODE=NAME")
@shared.limits
@shared.as_json
@click.option("-o", "--output", required=True, type=Path, metavar="FOLDER")
def change(before: str, after: str, output: Path, as_json: bool, **options: Any) -> None:
    """Learn rules for each transition from the map BEFORE to AFTER, and map its potential.

    The attributes are the drivers. The distance to each class is added.
    """
    with job_context() as (backend, progress):
        names = {typed(code): name for code, name in facts_from(options["class_name"]).items()}
        drivers = training_from(options | {"training": after})
        asked = Change(before, drivers, output / "potential.tif", options["check"], names)
        paths = [check_output(output / name, (), ()).path for name in ("rules.txt", "model.json")]
        found = model_change(backend, asked, settings_from(options), progress)
        for path in paths:
            check_output(path, (), backend.inputs())
        write_text(paths[0], rules_text(found.model.rules) + "\n")
        save_model(found.model, paths[1])
        note(f"wrote {listing([*found.paths.values(), *paths])}")
    click.echo(json_text(found.to_dict()) if as_json else found)
