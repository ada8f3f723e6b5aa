"""The target field as classes."""

import unicodedata

import numpy as np

from ..core.columns import Category, Column, commonest, number_in, spell, tally
from ..errors import InputError, listing, note
from ..spatial.backend import Layer
from ..spatial.filters import tidy

MOST_CLASSES = 250


def read_labels(layer: Layer, field: str) -> Column:
    """Labels that differ only in case or surrounding spaces are one class, as is 3.0 with 3."""
    column = layer.column(field).as_categories()
    values = column.categories or ()
    counts = np.bincount(column.values[~column.missing], minlength=len(values))
    spellings: dict[str, list[int]] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        folded = unicodedata.normalize("NFKC", spell(values[code])).casefold()
        spellings.setdefault(" ".join(folded.split()), []).append(code)
    spellings.pop("", None)
    labels: list[Category | None] = [None] * len(values)
    for codes in spellings.values():
        usual = values[codes[0]]
        for code in codes:
            labels[code] = tidy(usual) if isinstance(usual, str) else usual
        if len(codes) > 1:
            variants = listing(repr(values[code]) for code in codes)
            note(f"the labels {variants} of {field!r} are taken as one class, {labels[codes[0]]!r}")
    column = column.recoded(_whole_numbers(labels))
    check_not_continuous(column.categories or (), len(column), f"{field!r} in {layer.name}")
    return column


def _whole_numbers(labels: list[Category | None]) -> list[Category | None]:
    """Codes kept in a text field are still codes, unless a leading zero would be lost."""
    texts = [label for label in labels if isinstance(label, str)]
    numbers = [number_in(text) for text in texts]
    if all(
        n is not None and n % 1 == 0 and text.removesuffix(".0") == spell(n)
        for text, n in zip(texts, numbers, strict=True)
    ):
        return [number_in(label) if isinstance(label, str) else label for label in labels]
    return labels


def check_not_continuous(classes: tuple[Category, ...], rows: int, where: str) -> None:
    fractions = [value for value in classes if isinstance(value, float)]
    numeric = not any(isinstance(value, str) for value in classes)
    if fractions or (numeric and len(classes) > min(max(rows / 2, 50), MOST_CLASSES)):
        raise InputError(
            f"the target {where} is continuous ({listing(fractions or classes, 3)}); "
            "choose a field of classes, or group its values first"
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"the target {where} has {len(classes):,} classes, past the limit of {MOST_CLASSES}; "
            "choose a field of classes"
        )


def class_names(labels: Column, names: Column, field: str) -> dict[Category, str]:
    """Each class's commonest name."""
    classes, known = labels.categories or (), ~labels.missing
    codes, names = labels.values[known], names.take(known)
    usual = commonest(codes, names, len(classes)).to_list()
    if len(tally(codes, names)[0]) > len(classes):
        note(f"some classes have more than one name in {field!r}; the commonest is used")
    return {
        code: spell(code if name is None else name)
        for code, name in zip(classes, usual, strict=True)
    }
