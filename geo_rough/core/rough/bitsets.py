"""Families of attribute sets.

A set is a number with a bit for each attribute. A family is an array of sets, or else a lattice:
a flag for every possible set, at the position that is the set's number.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Array

MAX_IN_LATTICE = 25
"""The number of attributes up to which a flag for every set is affordable."""
_WITHIN_WORD = 6
"""A word of 64 flags holds sets that differ only in this many attributes, the first ones."""
_KNOWN_AT_ONCE = 32


def _lacking(attribute: int) -> np.uint64:
    """Return a word that marks those of its 64 sets that lack the attribute."""
    return np.uint64(sum(1 << subset for subset in range(64) if not subset & (1 << attribute)))


_LACKING = [_lacking(attribute) for attribute in range(_WITHIN_WORD)]


def members(subset: int) -> list[int]:
    """Return the attributes of a set, in order.

    >>> members(0b1010)
    [1, 3]
    """
    return [index for index in range(subset.bit_length()) if (subset >> index) & 1]


def sizes_of(subsets: Array) -> Array:
    """Return the number of attributes in each set."""
    bits = np.unpackbits(subsets.astype("<u8").view(np.uint8))
    return np.asarray(bits.reshape(-1, 64).sum(axis=1))


def padded_matrix(columns: list[Array], dtype: DTypeLike) -> Array:
    """Return the columns side by side, filled up with zeros to a width of 32 or 64.

    Rows of such a matrix can be compared and passed to `as_subsets` with no further copy.
    """
    width = 32 if len(columns) <= 32 else 64
    matrix: Array = np.zeros((len(columns[0]), width), dtype)
    matrix[:, : len(columns)] = np.column_stack(columns)
    return matrix


def as_subsets(flags: Array) -> Array:
    """Return each row of flags as a set. Rows of 32 or 64 flags need no padding."""
    if flags.shape[1] not in (32, 64):
        flags = np.pad(flags, ((0, 0), (0, 64 - flags.shape[1])))
    return np.packbits(flags.ravel(), bitorder="little").view(f"<u{flags.shape[1] // 8}")


def _mark_with(words: Array, attribute: int, into: Array) -> None:
    """Mark in `into` each set that is a marked one with the attribute added."""
    if attribute < _WITHIN_WORD:
        into |= (words & _LACKING[attribute]) << np.uint64(1 << attribute)
    else:
        lacking, _ = _split_words(words, attribute)
        _, having = _split_words(into, attribute)
        having |= lacking


def _mark_without(words: Array, attribute: int) -> None:
    """Mark in place each set that is a marked one with the attribute taken out."""
    if attribute < _WITHIN_WORD:
        words |= (words >> np.uint64(1 << attribute)) & _LACKING[attribute]
    else:
        lacking, having = _split_words(words, attribute)
        lacking |= having


def _split_words(words: Array, attribute: int) -> tuple[Array, Array]:
    """Return views of the words whose sets lack a later attribute, and of those that have it."""
    halves = words.reshape(-1, 2, 1 << (attribute - _WITHIN_WORD))
    return halves[:, 0], halves[:, 1]


def _packed(lattice: Array) -> Array:
    padded = np.pad(lattice, (0, -len(lattice) % 64))
    return np.packbits(padded, bitorder="little").view("<u8")


def _unpacked(words: Array, size: int) -> Array:
    return np.unpackbits(words.view(np.uint8), count=size, bitorder="little").view(bool)


def _attributes_of(lattice: Array) -> range:
    return range(len(lattice).bit_length() - 1)


def with_subsets(lattice: Array) -> Array:
    """Return a lattice that marks the marked sets and all their subsets."""
    words = _packed(lattice)
    for attribute in _attributes_of(lattice):
        _mark_without(words, attribute)
    return _unpacked(words, len(lattice))


def minimal(lattice: Array) -> Array:
    """Return the marked sets that have no marked proper subset."""
    supersets = _packed(lattice)
    for attribute in _attributes_of(lattice):
        _mark_with(supersets, attribute, into=supersets)
    proper_supersets = np.zeros_like(supersets)
    for attribute in _attributes_of(lattice):
        _mark_with(supersets, attribute, into=proper_supersets)
    return np.flatnonzero(_unpacked(supersets & ~proper_supersets, len(lattice)))


def least_of(subsets: Array, known: Array | None = None) -> Array:
    """Return the sets that hold no other, among these and the `known` least ones."""
    if known is None:
        known = subsets[:0]
    candidates = np.unique(subsets)
    for start in range(0, len(known), _KNOWN_AT_ONCE):
        some_known = known[start : start + _KNOWN_AT_ONCE, None]
        candidates = candidates[(some_known & ~candidates).all(axis=0)]
        if not len(candidates):
            return known
    added = []
    while len(candidates):
        # A subset's bits make a smaller number, so the least one holds no other.
        least = candidates[0]
        added.append(least)
        known = known[(least & ~known) != 0]
        candidates = candidates[(least & ~candidates) != 0]
    return np.append(known, np.array(added, known.dtype))


def transversals(entries: Array, count: int, step: Callable[[], None]) -> Iterator[int]:
    """Yield every minimal set that meets each entry, by the MMCS of Murakami and Uno (2014).

    Parameters
    ----------
    entries : ndarray
        The sets to meet, such as the entries of a discernibility matrix.
    count : int
        The number of attributes.
    step : callable
        It is called for each set that is tried, and may raise an error to end the search.
    """
    entries = entries[np.argsort(sizes_of(entries), kind="stable")]
    entry_list = entries.tolist()
    # A set of entries is a Python integer too, with a bit for each entry.
    met_by = []
    for attribute in range(count):
        is_met = (entries.astype(np.uint64, copy=False) & np.uint64(1 << attribute)) > 0
        met_by.append(int.from_bytes(np.packbits(is_met, bitorder="little"), "little"))

    def grow(chosen: int, unmet: int, critical: list[int], allowed: int) -> Iterator[int]:
        """Extend a set. For each chosen attribute, `critical` has the entries only it meets."""
        if not unmet:
            yield chosen
            return
        step()
        first_unmet = (unmet & -unmet).bit_length() - 1
        options = entry_list[first_unmet] & allowed
        allowed &= ~options
        for attribute in members(options):
            # Each chosen attribute must stay the only one to meet some entry.
            missed = ~met_by[attribute]
            still_critical = [own & missed for own in critical]
            if all(still_critical):
                still_critical.append(unmet & met_by[attribute])
                yield from grow(chosen | (1 << attribute), unmet & missed, still_critical, allowed)
            allowed |= 1 << attribute

    every_entry = (1 << len(entry_list)) - 1
    every_attribute = (1 << count) - 1
    return grow(0, every_entry, [], every_attribute)
