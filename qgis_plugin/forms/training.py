"""What to learn from.

Where a function takes `per`, that is what a row is in the dialog. With None the user chooses, and
may also train on a raster of classes.
"""

from typing import Any

from geo_rough.core.binning.methods import MAX_BINS, METHODS, Bins
from geo_rough.errors import InputError
from geo_rough.workflow import Per, Training, bins_from, number_from

from . import attributes, options, parameters
from .attributes import Measures
from .form import Form
from .parameters import POLYGONS, RASTERS, SHAPES, TABLES

_CUT_METHODS = (None, *METHODS)


def basic(per: Per | None) -> list[Any]:
    """Return the parameters for the labelled features, and for the usual attributes."""
    takes_raster = per is None
    title = "Training layer"
    if takes_raster:
        title += " (or a raster of classes, under Advanced)"
    definitions = [
        parameters.features(
            "TRAINING",
            title,
            SHAPES if per == "cell" else TABLES,
            "Features whose class you know. Those with an empty class are left out.",
            optional=takes_raster,
        ),
        parameters.field(
            "TARGET", "Class field", "TRAINING", "The class of each feature.", optional=takes_raster
        ),
    ]
    if per != "cell":
        help = "If you choose no field and no layer, all the fields are used."
        definitions.append(_fields("FIELDS", "Fields to learn from", help))
    return definitions + attributes.basic()


def more(per: Per | None) -> list[Any]:
    """Return the advanced parameters that go with `basic`."""
    if per == "cell":
        definitions = [*attributes.more(), _class_names(), *_table(), *_cells()]
    elif per == "feature":
        definitions = [*attributes.more_of_features(), _codes(), _class_names(), *_table()]
    else:
        definitions = [
            *attributes.more_of_features(),
            parameters.layer(
                "LABELS", "Raster of classes", [RASTERS], "In place of a training layer."
            ),
            options.parameter(Training, "per"),
            _codes(),
            _fields("MORE_TARGETS", "More class fields", "Classes are then their combinations."),
            _class_names(),
            *_table(),
            *_cells(),
        ]
    return parameters.advanced(*definitions)


def more_without_class_field() -> list[Any]:
    """Return the advanced parameters for cells whose classes come from events or from maps."""
    return parameters.advanced(*attributes.more(), *_table(), *_cells())


def mask() -> Any:
    """Return the parameter for the area of interest."""
    return options.parameter(Training, "mask", layer_kinds=[POLYGONS, RASTERS])


def grid() -> list[Any]:
    """Return the parameters that choose a grid."""
    return [
        options.parameter(Training, "grid", layer_kinds=[RASTERS, SHAPES]),
        options.parameter(Training, "cell_size"),
    ]


def _fields(name: str, title: str, help: str) -> Any:
    return parameters.field(name, title, "TRAINING", help, many=True)


def _codes() -> Any:
    title = options.title_of(Training, "categorical")
    return _fields("CODES", title, "Numbers that are not quantities.")


def _class_names() -> Any:
    title = options.title_of(Training, "names")
    return parameters.field("NAMES", title, "TRAINING", "Where the class field holds codes.")


def _table() -> list[Any]:
    """Return the parameters that shape any knowledge table."""
    methods = [method.replace("_", " ").capitalize() for method in METHODS]
    return [
        parameters.choice(
            "CUTS",
            "How to cut quantities",
            ["Let the rules choose", *methods],
            "Rules then use only those cuts.",
        ),
        parameters.number(
            "BINS",
            "Number of bins",
            "For that method. By default 5.",
            whole=True,
            minimum=2,
            maximum=MAX_BINS,
        ),
        parameters.table(
            "SETTINGS",
            "Settings of single attributes",
            ["Attribute", "Cuts or method", "Bin names", "Prior weight"],
            "Cuts as in 100,500. A method as in quantile:4. Names as in near,middle,far. "
            "The reduct prefers attributes with a weight above 1.",
        ),
        options.parameter(Training, "exclude"),
        mask(),
    ]


def _cells() -> list[Any]:
    return [*grid(), options.parameter(Training, "sample")]


def read(form: Form, per: Per | None = None, *, needs_target: bool = True) -> Training:
    """Return the training data of a dialog that has `basic(per)` and `more(per)`."""
    layer = form.features("TRAINING")
    target = form.text("TARGET")
    targets = [target] if target else []
    if per == "cell":
        return read_cells(form, layer, Measures(form, target=target), target=targets)

    fields: dict[str, Any] = {"needs_target": needs_target, "categorical": form.texts("CODES")}
    if per == "feature":
        fields |= {"per": per, "target": targets}
    elif (layer is not None) == form.is_set("LABELS"):
        raise InputError("choose either a training layer or a raster of classes")
    elif layer is None:
        layer = form.reference("LABELS")
    else:
        fields["target"] = targets + form.texts("MORE_TARGETS")
    measures = Measures(form, target=target, fields=form.texts("FIELDS"), of_features=True)
    return read_table(form, layer, measures, **fields)


def read_cells(form: Form, layer: object, measures: Measures, **fields: Any) -> Training:
    """Return training on the cells under a layer's features, which needs something to measure."""
    if not measures.attributes:
        raise InputError("choose some rasters, or layers to measure distance to or to overlay")
    return read_table(form, layer, measures, per="cell", **fields)


def read_table(form: Form, layer: object, measures: Measures, **fields: Any) -> Training:
    """Return training on a layer, with these fields and with the dialog's settings of the table."""
    breaks = {}
    weights = {}
    for attribute, cuts, bin_names, weight in form.rows("SETTINGS"):
        if cuts or bin_names:
            breaks[attribute] = bins_from(cuts, bin_names)
        if weight:
            weights[attribute] = number_from(weight, "a prior weight")
    if method := form.choice("CUTS", _CUT_METHODS):
        breaks["all"] = Bins(method=method, count=form.number("BINS"))
    return options.read(
        form,
        Training,
        layer=layer,
        attributes=measures.attributes,
        sources=measures.sources,
        breaks=breaks,
        weights=weights,
        **fields,
    )
