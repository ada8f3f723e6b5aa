"""The target field as classes."""

import unicodedata

import numpy as np

from ...core.column import Category, Column, commonest, spell, tally
from ...core.values import whole_number_in
from ...errors import InputError, note
from ...names import listing
from ...spatial.backend import Layer
from ...spatial.filters import tidy

MAX_CLASSES = 250
_ALWAYS_CLASSES = 50
"""So many whole numbers are classes, however few the rows are."""


def _folded(label: Category) -> str:
    """Return the text that all spellings of one label share."""
    text = " ".join(unicodedata.normalize("NFKC", spell(label)).casefold().split())
    number = whole_number_in(text)
    return text if number is None else str(number)


def read_labels(layer: Layer, field: str) -> Column:
    """Return a field as classes.

    Labels that differ only in case or surrounding spaces are one class, as is 3.0 with 3.
    """
    column = layer.column(field).as_categories()
    values = column.categories or ()
    counts = np.bincount(column.values[~column.missing], minlength=len(values))
    spellings: dict[str, list[int]] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        spellings.setdefault(_folded(values[code]), []).append(code)
    spellings.pop("", None)
    labels: list[Category | None] = [None] * len(values)
    for codes in spellings.values():
        usual = values[codes[0]]
        label = tidy(usual) if isinstance(usual, str) else usual
        for code in codes:
            labels[code] = label
        if len(codes) > 1:
            variants = listing(repr(values[code]) for code in codes)
            note(f"the labels {variants} of {field!r} are taken as one class, {label!r}")
    column = _in_order_of_codes(column.recoded(labels))
    check_not_continuous(column.categories or (), len(column), f"{field!r} in {layer.name}")
    return column


def _in_order_of_codes(labels: Column) -> Column:
    """Put "2" before "10", where a text field holds only codes. They stay text."""
    values = labels.categories or ()
    numbers = [whole_number_in(value) for value in values]
    if None in numbers:
        return labels
    order = np.argsort(np.array(numbers, np.int64))
    ranks = np.append(np.argsort(order), -1)
    return Column(ranks[labels.values], tuple(values[place] for place in order))


def check_not_continuous(classes: tuple[Category, ...], rows: int, where: str) -> None:
    """Refuse a target that is a quantity, or that has too many classes."""
    fractions = [value for value in classes if isinstance(value, float)]
    are_numbers = all(whole_number_in(value) is not None for value in classes)
    max_codes = min(max(rows / 2, _ALWAYS_CLASSES), MAX_CLASSES)
    if fractions or (are_numbers and len(classes) > max_codes):
        raise InputError(
            f"the target {where} is continuous ({listing(fractions or classes, 3)}); "
            "choose a field of classes, or group its values first"
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"the target {where} has {len(classes):,} classes, past the limit of {MAX_CLASSES}; "
            "choose a field of classes"
        )


def class_names(labels: Column, names: Column, field: str) -> dict[Category, str]:
    """Return each class's commonest name. Names that differ only in case are spelled alike."""
    classes = labels.categories or ()
    known = ~labels.missing
    codes = labels.values[known]
    names = names.take(known)
    usual_names = commonest(codes, names, len(classes)).to_list()
    if len(tally(codes, names)[0]) > len(classes):
        note(f"some classes have more than one name in {field!r}; the commonest is used")
    first_spellings: dict[str, str] = {}
    name_of = {}
    for label, name in zip(classes, usual_names, strict=True):
        text = spell(label if name is None else name)
        name_of[label] = first_spellings.setdefault(_folded(text), text)
    return name_of
