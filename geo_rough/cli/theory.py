"""The commands analyze and infer."""

from pathlib import Path
from typing import Any, get_args

import click

from ..adapters.dask.cluster import cluster
from ..core.predict.infer import Reasoner, Search
from ..core.predict.rule_tree import COVERAGES, Linkage
from ..core.rough.table import BEST_BY
from ..errors import InputError, note
from ..names import listing
from ..present.analysis_text import answer_data, answer_text
from ..present.summaries import json_text
from ..workflow.analyze.maps import ApproximationResult, write_approximations
from ..workflow.analyze.summary import Questions
from ..workflow.analyze.summary import analyze as analyze_table
from ..workflow.model.file import load_model
from ..workflow.table.build import tabulate
from ..workflow.table.census import census
from ..workflow.typed_options import facts_from
from . import options as shared
from .arguments import numbers_from, training_from
from .console import job_context


@click.command()
@shared.training
@shared.criteria
@click.option("--beta", default=0.0, show_default=True, help="The admissible error, up to 0.5.")
@click.option("--all-reducts", is_flag=True, help="List every reduct, not just one.")
@shared.one_of("--best", BEST_BY, None, "Find the best reduct by this measure.")
@click.option("--attribute-cost", multiple=True, metavar="NAME=C", help="For --best cost.")
@click.option("--wang-bian", is_flag=True, help="Show the tables, value cores and value reducts.")
@click.option("--all-cells", is_flag=True, help="Count all of a label raster, not a sample.")
@shared.scheduler
@shared.as_json
@click.option("--class", "label", metavar="CLASS", help="The one class to map, in place of all.")
@click.option("-o", "--output", metavar="MAP", help="Map the approximations: a .tif, or a layer.")
def analyze(as_json: bool, label: str | None, output: str | None, **options: Any) -> None:
    """Find the dependency, core, reducts and approximations of TRAINING.

    With no --target, reducts keep the partition itself.
    """
    with job_context() as (backend, progress):
        if output and (options["gain"] or options["cost"]):
            raise InputError("with criteria, map the bounds by fit and classify")
        if label is not None and output is None:
            raise InputError("--class chooses what to map, so it needs -o")
        costs = numbers_from("attribute-cost", options)
        best = options["best"] or ("cost" if costs else None)
        asked = Questions(
            options["beta"],
            options["all_reducts"],
            best,
            costs,
            options["wang_bian"],
            options["gain"],
            options["cost"],
        )
        tabulated = tabulate(backend, training_from(options, needs_target=False), progress)
        if options["all_cells"] or options["scheduler"]:
            with cluster(options["scheduler"]) as spread:
                tabulated = census(backend, tabulated, progress, spread)
        analysis = analyze_table(tabulated, asked, progress)
        if output:
            found = ApproximationResult(tabulated, label, asked.beta)
            paths = write_approximations(backend, tabulated, found, output, progress)
            note(f"wrote {listing(paths)}")
    click.echo(json_text(vars(analysis)) if as_json else analysis)


@click.command()
@click.argument("model", type=Path)
@click.argument("facts", nargs=-1, metavar="NAME=VALUE...")
@shared.one_of(
    "--search", get_args(Search), "exact", "Every rule, or a path in a tree or a forest."
)
@shared.one_of("--linkage", get_args(Linkage), "complete", "How the tree is clustered.")
@shared.one_of("--coverage", COVERAGES, "hybrid", "What makes a path promising.")
@shared.as_json
def infer(
    model: Path, facts: tuple[str, ...], search: str, linkage: str, coverage: str, as_json: bool
) -> None:
    """Decide from incomplete facts, and say what to measure next.

    MODEL is a model file, or a text file of rules such as: IF road <= 100 THEN town
    """
    with job_context():
        fitted = load_model(model)
        reasoner = Reasoner(fitted.rules, search, linkage, others=fitted.names)
        answer = reasoner(facts_from(facts), coverage)
    shown = json_text(answer_data(answer, fitted.rules))
    click.echo(shown if as_json else answer_text(answer, fitted.rules))
