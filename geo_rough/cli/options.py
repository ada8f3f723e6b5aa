"""The options that commands share."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, get_args

import click

from ..core.binning.methods import METHODS
from ..core.learn.settings import Kinds, Method
from ..workflow.table.cells import SAMPLE

Command = TypeVar("Command", bound=Callable[..., Any])

SETTLED = ("exclude", "categorical", "breaks", "bins", "labels", "weight")


def _many(flag: str, metavar: str, text: str) -> Any:
    return click.option(flag, metavar=metavar, multiple=True, help=text)


def _flag(flag: str, text: str) -> Any:
    return click.option(flag, is_flag=True, help=text)


def one_of(
    flag: str, choices: Iterable[str], default: str | None, text: str
) -> Callable[[Command], Command]:
    kind = click.Choice(list(choices), case_sensitive=False)
    return click.option(flag, type=kind, default=default, show_default=True, help=text)


def _all_of(*options: Any) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_sources = _all_of(
    _many("--field", "NAME", "A field of the layer. To classify, NAME=OTHER reads another field."),
    _many("--raster", "[NAME=]PATH", "Every band of a raster, or of a quoted glob."),
    _many("--distance", "NAME=PATH", "Metres to the nearest feature."),
    _many("--inside", "NAME=PATH", "Inside any polygon, or not."),
    _many("--zone", "FIELD=PATH", "That field of the polygon underneath."),
    click.option("--mask", metavar="PATH", help="The area of interest: polygons, or a raster."),
    click.option("--grid", metavar="PATH", help="A raster whose grid to use, or a layer to cover."),
    click.option(
        "--cell-size", type=float, metavar="METRES", help="Square cells over the grid or mask."
    ),
)
keeping = _all_of(
    _many("--source", "NAME=PATH", "Rebind a model's source of any kind."),
    _many("--keep", "NAME", "Keep a source while others are rebound."),
)
rebinding = _all_of(
    _sources,
    keeping,
    # So that a script can pass the same attribute options to fit and to classify.
    *(click.option(f"--{name}", multiple=True, hidden=True) for name in SETTLED),
)
attributes = _all_of(
    _sources,
    _many("--exclude", "NAME", "Leave an attribute out."),
    _many("--categorical", "NAME", "Codes, not quantities ('all' for every attribute)."),
    _many("--breaks", "NAME=C1,C2", "Your own cuts. Rules then use no others."),
    _many("--bins", "NAME=METHOD[:N]", f"Cuts by one of: {', '.join(METHODS)}. NAME may be 'all'."),
    _many("--labels", "NAME=A,B,C", "Names for the bins of --breaks or --bins."),
    _many("--weight", "NAME=W", "Prior weight (default 1). The reduct prefers heavier ones."),
    click.option("--sample", default=SAMPLE, show_default=True, help="The most cells to train on."),
)
training = _all_of(
    click.argument("training"),
    _many("--target", "FIELD", "The field of classes, or several. A label raster needs none."),
    click.option("--names", metavar="FIELD", help="The field that names the target's codes."),
    attributes,
    one_of("--per", ("cell", "feature"), None, "What a row is."),
    click.option("--order", metavar="LOW,…,HIGH", help="The classes from low to high."),
    _flag("--presence", "TRAINING holds events. The background is drawn from the --mask."),
    click.option("--background", type=int, metavar="CELLS", help="By default as many as events."),
    click.option("--exclusion", type=float, metavar="METRES", help="By default three cells."),
)
criteria = _all_of(
    _many("--gain", "NAME[=LOW,…,HIGH]", "A criterion of which more is better."),
    _many("--cost", "NAME[=LOW,…,HIGH]", "A criterion of which more is worse."),
)
limits = _all_of(
    click.option(
        "--beta", type=float, help="A certain rule's admissible error: 0.05, or 0 with --method."
    ),
    click.option(
        "--min-support", type=int, help="The fewest rows for a rule. It grows with the table."
    ),
    click.option("--max-rules", type=int, metavar="N", help="At most this many rules."),
)
learning = _all_of(
    limits,
    _flag("--balance", "Let every class weigh the same, however rare."),
    _flag("--ensemble", "Many rule sets that vote: more accurate, and harder to read."),
    one_of("--method", get_args(Method), "covering", "How rules are found."),
    one_of("--rules", get_args(Kinds), "both", "From lower or upper approximations."),
    criteria,
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Share the tiles out on Dask.")
mapping = _all_of(
    rebinding,
    click.option("--outputs", default="", metavar="LIST", help="Any of class,cf,rule,region."),
    click.option("--score", metavar="CLASS", help="Also a score for this class, and its zones."),
    click.option("--zones", metavar="C1,C2|METHOD[:N]", help="By default five natural breaks."),
    click.option("--majority", type=int, metavar="CELLS", help="A majority filter, such as 3."),
    _flag("--fill-gaps", "Classify cells where only some rasters are nodata."),
    click.option(
        "--partial/--no-partial", default=True, help="Use the closest rule where none matches."
    ),
    _flag("--cog", "Write Cloud Optimized GeoTIFFs."),
    click.option("--threads", type=int, help="By default, all cores."),
    scheduler,
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
