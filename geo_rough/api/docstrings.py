"""The entries that several functions' docstrings share, so that each is written once."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..options import Option, options_of

Function = TypeVar("Function", bound=Callable[..., Any])

_PLACEHOLDER = re.compile(r"^(?P<indent> *)\{(?P<name>\w+)\}$", re.MULTILINE)
_WIDTH = 88

_PARAMETERS = {
    "training": (
        "path, DataFrame, GeoDataFrame, open raster or KnowledgeTable",
        "The labelled data: a vector layer, a table or a label raster. A KnowledgeTable has its "
        "target, attributes and table options already, so give none of them beside it.",
    ),
    "target": (
        "str or sequence of str, optional",
        "The field of classes. Several fields make one decision, whose classes are their "
        "combinations. A label raster needs none. An ordered Categorical gives the classes' order.",
    ),
    "attributes": (
        "sequence of str or Attribute, default ()",
        "What describes each row: names of fields, and kinds such as `Raster`, `Distance` and "
        "`Slope`. With none, all the other fields are used.",
    ),
    "model": (
        "Model, path, Rules or fitted RuleClassifier",
        "A model, its file, or a text file of rules. Bare rules do not say how their attributes "
        "are measured, so they read the fields or the bands of those names.",
    ),
    "scheduler": (
        "str or distributed.Client, optional",
        "The Dask cluster that shares out a grid's tiles. By default this machine's threads do.",
    ),
    "progress": ("Progress, optional", "It is told how far the job is, and can cancel it."),
}

_CRITERIA = (
    "sequence of str or Criterion",
    "A frame's ordered Categorical has its order already.",
)
_PYTHON_FORMS = {
    "at": ("pair of float", ""),
    "breaks": (
        "mapping of str to sequence of float, str or Bins",
        'As in ``{"road": [100, 500], "ndvi": "quantile"}``.',
    ),
    "class_names": ("mapping of code to str", 'As in ``{1: "water"}``.'),
    "cost": _CRITERIA,
    "costs": ("mapping of str to float", 'As in ``{"soil": 40}``.'),
    "coverage": (
        "str or float",
        'It is "descriptor", "attribute", "hybrid" or a share of the first.',
    ),
    "fields": ("mapping of str to str", 'As in ``{"height": "HOEHE"}``.'),
    "gain": _CRITERIA,
    "label": ("str or int", ""),
    "order": ("sequence of str or int", ""),
    "score": ("str or int", ""),
    "sources": ("mapping of str to path or data", 'As in ``{"dem": "dem.tif"}``.'),
    "weights": ("mapping of str to float", 'As in ``{"road": 2}``.'),
    "zones": ("sequence of float, str or Bins", ""),
}
"""For the options whose declared type says too little: their type in Python, and any remark."""


def with_shared_parameters(*requests: type) -> Callable[[Function], Function]:
    """Return a decorator that fills the placeholders of a docstring.

    The line `{options}` becomes an entry for each parameter that is an option of one of the
    `requests`, unless the docstring has its own entry for it. A line such as `{progress}` becomes
    the entry of that parameter.
    """
    declared: dict[str, Option] = {}
    for request in requests:
        declared = {**options_of(request), **declared}

    def fill(function: Function) -> Function:
        def entries(placeholder: re.Match[str]) -> str:
            name = placeholder["name"]
            if name == "options":
                text = _option_entries(function, declared)
            else:
                text = _entry(name, *_PARAMETERS[name])
            return textwrap.indent(text, placeholder["indent"])

        # Python drops docstrings when it is run with -OO.
        if function.__doc__:
            function.__doc__ = _PLACEHOLDER.sub(entries, function.__doc__)
        return function

    return fill


def _option_entries(function: Callable[..., Any], declared: Mapping[str, Option]) -> str:
    written = re.findall(r"^ *(\w+) : ", function.__doc__ or "", re.MULTILINE)
    entries = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in declared or name in written:
            continue
        option = declared[name]
        kind, remark = _PYTHON_FORMS.get(name, (_type_text(option), ""))
        default = "optional" if parameter.default is None else f"default {parameter.default!r}"
        entries.append(_entry(name, f"{kind}, {default}", f"{option.help} {remark}"))
    return "\n".join(entries)


def _type_text(option: Option) -> str:
    if option.choices:
        return "{" + ", ".join(map(repr, option.choices)) + "}"
    if option.is_data:
        return "path or data"
    if option.default == ():
        return "sequence of str"
    return option.kind.__name__


def _entry(name: str, kind: str, description: str) -> str:
    return f"{name} : {kind}\n" + textwrap.indent(textwrap.fill(description, _WIDTH), "    ")
