"""What to learn from, and how."""

from typing import Any

from geo_rough.core.binning.methods import METHODS, Bins
from geo_rough.core.learn.settings import Kinds, Method, Settings
from geo_rough.errors import InputError
from geo_rough.workflow.option_text import bins_from, number_from, words_in
from geo_rough.workflow.table.cells import SAMPLE
from geo_rough.workflow.table.request import Per, Training

from . import attributes
from . import parameters as p
from .form import Form

_ROWS: dict[str, Per | None] = {
    "Cells if there are rasters and no fields, otherwise features": None,
    "Cells": "cell",
    "Features": "feature",
}
_METHODS: dict[str, Method] = {
    "Sequential covering": "covering",
    "Wang and Bian's seven steps": "wang_bian",
    "LEM2": "lem2",
    "Whole granules": "granules",
}
_KINDS: dict[str, Kinds] = {
    "Certain and possible": "both",
    "Certain": "certain",
    "Possible": "possible",
}
_CUTS = {"Let the rules choose": None} | {m.replace("_", " ").capitalize(): m for m in METHODS}


def basic(per: Per | None) -> list[Any]:
    """With no `per`, the user chooses what a row is, and may train on a raster of classes."""
    fields = p.field(
        "FIELDS",
        "Fields to learn from",
        "TRAINING",
        "If you choose no field and no layer, all the fields are used.",
        many=True,
    )
    return [
        p.features(
            "TRAINING",
            "Training layer" + ("" if per else " (or a raster of classes, under Advanced)"),
            p.SHAPES if per == "cell" else p.TABLES,
            "Features whose class you know. Those with an empty class are left out.",
            optional=not per,
        ),
        p.field(
            "TARGET", "Class field", "TRAINING", "The class of each feature.", optional=not per
        ),
        *([] if per == "cell" else [fields]),
        *attributes.basic(),
    ]


def more(per: Per | None, *, labelled: bool = True) -> list[Any]:
    any_rows = [
        p.layer("LABELS", "Raster of classes", [p.Kind.Raster], "In place of a training layer."),
        p.choice("PER", "What a row is", _ROWS, "Features take a raster's mean or majority."),
    ]
    of_cells = [
        *grid(),
        p.number("SAMPLE", "Most cells to train on", "A seeded sample.", SAMPLE, (2, 10**9)),
    ]
    codes = p.field(
        "CODES", "Fields of codes", "TRAINING", "Numbers that are not quantities.", many=True
    )
    return attributes.more(of_features=per != "cell") + p.advanced(
        *([] if per else any_rows),
        *([] if per == "cell" else [codes]),
        *(
            []
            if per
            else [
                p.field(
                    "MORE_TARGETS",
                    "More class fields",
                    "TRAINING",
                    "Classes are then their combinations.",
                    many=True,
                )
            ]
        ),
        *(
            [
                p.field(
                    "NAMES",
                    "Field of class names",
                    "TRAINING",
                    "Where the class field holds codes.",
                )
            ]
            if labelled
            else []
        ),
        p.choice("CUTS", "How to cut quantities", _CUTS, "Rules then use only those cuts."),
        p.number("BINS", "Number of bins", "For that method. By default 5.", None, (2, 250)),
        p.grid(
            "SETTINGS",
            "Settings of single attributes",
            ["Attribute", "Cuts or method", "Bin names", "Prior weight"],
            "Cuts as in 100,500. A method as in quantile:4. Names as in near,middle,far. "
            "The reduct prefers attributes with a weight above 1.",
        ),
        p.text_line("EXCLUDE", "Attributes to leave out", "Names of bands or fields, by commas."),
        mask(),
        *([] if per == "feature" else of_cells),
    )


def mask() -> Any:
    return p.layer("MASK", "Area of interest", [p.POLYGONS, p.Kind.Raster], "Work only inside it.")


def grid() -> list[Any]:
    return [
        p.layer("GRID", "Grid", [p.Kind.Raster, p.SHAPES], "By default the first raster's."),
        p.number("CELL_SIZE", "Cell size, in metres", "Needed with no raster.", None, (0.0, 1e7)),
    ]


def read_grid(form: Form) -> dict[str, Any]:
    return {"grid": form.reference("GRID"), "cell_size": form.number("CELL_SIZE") or None}


def learning(*, short: bool = False, ordered: bool = True) -> list[Any]:
    return p.advanced(
        p.number(
            "MAX_RULES", "Most rules", "For a short list that people can read.", None, (1, 10**6)
        ),
        p.switch("BALANCE", "Balance the classes", "Every class weighs the same, however rare."),
        *([] if short else _other_rules()),
        *(criteria() if ordered else []),
        *_limits(),
    )


def _other_rules() -> list[Any]:
    return [
        p.switch("ENSEMBLE", "Ensemble", "Many rule sets vote: more accurate, and harder to read."),
        p.choice("METHOD", "Method", _METHODS, "The last three are for reproducing a study."),
        p.choice("KINDS", "Rules to keep", _KINDS, "From lower or upper approximations."),
    ]


def _limits() -> tuple[Any, ...]:
    return (
        p.number(
            "BETA",
            "Admissible error of a certain rule (β)",
            "A rule that is right at least 1 − β of the time counts as certain. By default "
            "0.05, and 0 for the textbook methods.",
            None,
            (0.0, 0.499),
        ),
        p.number(
            "MIN_SUPPORT",
            "Fewest rows for a rule",
            "Raise it for fewer rules. By default it grows with the table.",
            None,
            (1, 10**9),
        ),
    )


def criteria() -> list[Any]:
    text = (
        "Names of attributes, by semicolons. For categories add their order: soil=poor,fair,good."
    )
    return [
        p.text_line("ORDER", "Classes from low to high", "By commas. Numbers need no order."),
        p.text_line("GAIN", "Criteria of which more is better", text),
        p.text_line("COST", "Criteria of which more is worse", text),
    ]


def read_criteria(form: Form) -> dict[str, Any]:
    texts = {key: (form.text(key.upper()) or "").split(";") for key in ("gain", "cost")}
    return {key: tuple(filter(None, map(str.strip, each))) for key, each in texts.items()}


def read_settings(form: Form) -> Settings:
    return Settings(
        beta=form.number("BETA"),
        min_support=form.number("MIN_SUPPORT"),
        method=form.choice("METHOD", _METHODS.values()),
        rules=form.choice("KINDS", _KINDS.values()),
        max_rules=form.number("MAX_RULES"),
        balance=form.switch("BALANCE"),
        ensemble=form.switch("ENSEMBLE"),
        **read_criteria(form),
    )


def read(form: Form, per: Per | None = None, *, needs_target: bool = True) -> Training:
    layer, labels = form.features("TRAINING"), form.reference("LABELS")
    if (layer is None) == (labels is None):
        raise InputError("choose either a training layer or a raster of classes")
    measures, rows = attributes.Measures(form), form.rows("SETTINGS")
    bins = {name: bins_from(cuts, names) for name, cuts, names, _ in rows if cuts or names}
    if method := form.choice("CUTS", _CUTS.values()):
        bins["all"] = Bins(method=method, count=form.number("BINS"))
    if per == "cell" and layer and not measures.attributes:
        raise InputError("choose some rasters, or layers to measure distance to or to overlay")
    return Training(
        layer or labels,
        [*filter(None, [form.text("TARGET")]), *form.texts("MORE_TARGETS")] if layer else None,
        measures.attributes,
        names=form.text("NAMES"),
        exclude=tuple(words_in(form.text("EXCLUDE"))),
        categorical=tuple(form.texts("CODES")),
        breaks=bins,
        weights={row[0]: number_from(row[3], "a prior weight") for row in rows if row[3]},
        sources=measures.sources,
        per=per or form.choice("PER", _ROWS.values()),
        mask=form.reference("MASK"),
        needs_target=needs_target,
        order=tuple(words_in(form.text("ORDER"))),
        **read_grid(form),
        sample=form.number("SAMPLE") or SAMPLE,
    )
