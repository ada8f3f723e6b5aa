"""The classes of a table, a model or a map, and the one way to tell which of two are the same."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..names import normalize_name
from .column import Category, spell
from .values import find_value, whole_number_in

UNCLASSIFIED_NAME = "unclassified"


@dataclass(frozen=True)
class Classes:
    """Labels and their names. A class is identified by its name, or with none by its label.

    Attributes
    ----------
    labels : tuple
        The values that stand for the classes: text, whole numbers or booleans.
    given_names : tuple of str
        A name for each label, where the labels are codes. Several codes may share a name.
    numbered : bool
        Whether the labels were dealt out for one map, and so mean nothing on another.

    Examples
    --------
    >>> before = Classes((1, 2), ("forest", "water"))
    >>> before.positions_in(Classes((1, 2, 3), ("bare", "Forest", "water")))
    [1, 2]
    """

    labels: tuple[Category, ...] = ()
    given_names: tuple[str, ...] = ()
    numbered: bool = False

    @staticmethod
    def named(
        labels: tuple[Category, ...], names: Mapping[Category, str], *, numbered: bool = False
    ) -> Classes:
        """Return the classes of these labels, with the names of those that have one."""
        if not any(label in names for label in labels):
            return Classes(labels, (), numbered)
        return Classes(labels, tuple(names.get(label, spell(label)) for label in labels), numbered)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each class's name, which is its label's text where it was given none."""
        return self.given_names or tuple(map(spell, self.labels))

    @property
    def name_of(self) -> dict[Category, str]:
        """The given names, by label."""
        return dict(zip(self.labels, self.given_names, strict=False))

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """The names, with the label after any that several share, as in `land (2)`."""
        uses = Counter(self.names)
        return tuple(
            name if uses[name] == 1 else f"{name} ({spell(label)})"
            for label, name in zip(self.labels, self.names, strict=True)
        )

    @property
    def codes(self) -> list[int]:
        """The cell values on a map. Whole numbers keep theirs, and words are numbered from 1."""
        numbers = [whole_number_in(label) for label in self.labels]
        if None in numbers or len(set(numbers)) < len(numbers):
            return list(range(1, len(self) + 1))
        return [number for number in numbers if number is not None]

    @property
    def on_map(self) -> Classes:
        """The same classes, with their cell values as labels."""
        codes = self.codes
        kept = codes == [whole_number_in(label) for label in self.labels]
        return Classes(tuple(codes), self.names, numbered=not kept)

    def position(self, word: Category, where: str, what: str = "class") -> int:
        """Return the position of the class that a user means, by its title or its label."""
        known = {spell(label): place for place, label in enumerate(self.labels)}
        known |= {title: place for place, title in enumerate(self.titles)}
        return known[spell(find_value(spell(word), list(known), what, where))]

    def positions_in(self, others: Classes) -> list[int | None]:
        """Return the position of each class among `others`, or None where they lack it.

        Names decide. Labels do only where one of the two classes has no name.
        """
        return [self._position_in(others, place) for place in range(len(self))]

    def distinct(self) -> tuple[Classes, list[int]]:
        """Return one class for each name, and the position among those of each class here."""
        firsts: dict[str, int] = {}
        for place, name in enumerate(self.names):
            firsts.setdefault(name, place)
        labels = tuple(self.labels[place] for place in firsts.values())
        names = list(firsts)
        merged = Classes.named(labels, self.name_of, numbered=self.numbered)
        return merged, [names.index(name) for name in self.names]

    def _position_in(self, others: Classes, place: int) -> int | None:
        position = self._position_by_name(others, place)
        if position is not None or self.numbered or others.numbered:
            return position
        code = _code_of(self.labels[place])
        for other, label in enumerate(others.labels):
            if _code_of(label) == code:
                both_named = self._has_name(place) and others._has_name(other)
                return None if both_named else other
        return None

    def _position_by_name(self, others: Classes, place: int) -> int | None:
        """Find a class of a like name. The exact name goes first, and then the same label."""
        name = self.names[place]
        normalized = normalize_name(name)
        alike = [
            other
            for other, other_name in enumerate(others.names)
            if normalize_name(other_name) == normalized
        ]
        if not alike:
            return None
        exact = [other for other in alike if others.names[other] == name]
        candidates = exact or alike
        for other in candidates:
            if others.labels[other] == self.labels[place]:
                return other
        return candidates[0]

    def _has_name(self, place: int) -> bool:
        return self.names[place] != spell(self.labels[place])


def _code_of(label: Category) -> Category:
    """Return a label as a raster would hold it, where `True` and the text "1" are both 1."""
    number = whole_number_in(label)
    return normalize_name(spell(label)) if number is None else number
