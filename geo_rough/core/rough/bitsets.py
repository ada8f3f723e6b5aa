"""Families of attribute sets. A set is a number, with a bit for each attribute."""

from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Array

MAX_IN_LATTICE = 25
# Within a word of 64 sets, those that lack each of the first six attributes.
_LACKING = [np.uint64(sum(1 << n for n in range(64) if not n >> bit & 1)) for bit in range(6)]


def members(subset: int) -> list[int]:
    return [index for index in range(subset.bit_length()) if subset >> index & 1]


def sizes_of(subsets: Array) -> Array:
    return np.asarray(np.unpackbits(subsets.astype("<u8").view(np.uint8)).reshape(-1, 64).sum(1))


def as_subsets(flags: Array) -> Array:
    """Each row of flags as a set. Rows of 32 or 64 flags need no padding."""
    if flags.shape[1] not in (32, 64):
        flags = np.pad(flags, ((0, 0), (0, 64 - flags.shape[1])))
    return np.packbits(flags.ravel(), bitorder="little").view(f"<u{flags.shape[1] // 8}")


def _spread(words: Array, bit: int, into: Array, *, upward: bool) -> None:
    """Mark in `into` each marked set with one attribute more, or one less."""
    if bit >= 6:
        source, target = (each.reshape(-1, 2, 1 << bit - 6) for each in (words, into))
        target[:, int(upward)] |= source[:, 1 - upward]
    elif upward:
        into |= (words & _LACKING[bit]) << np.uint64(1 << bit)
    else:
        into |= words >> np.uint64(1 << bit) & _LACKING[bit]


def _packed(marks: Array) -> Array:
    return np.packbits(np.pad(marks, (0, -len(marks) % 64)), bitorder="little").view("<u8")


def _unpacked(words: Array, count: int) -> Array:
    return np.unpackbits(words.view(np.uint8), count=1 << count, bitorder="little").view(bool)


def with_subsets(marks: Array) -> Array:
    """For a flag on every set, those sets and all their subsets."""
    words, count = _packed(marks), len(marks).bit_length() - 1
    for bit in range(count):
        _spread(words, bit, words, upward=False)
    return _unpacked(words, count)


def minimal(marks: Array) -> Array:
    """The marked sets that have no marked proper subset."""
    words, count = _packed(marks), len(marks).bit_length() - 1
    for bit in range(count):
        _spread(words, bit, words, upward=True)
    above = np.zeros_like(words)
    for bit in range(count):
        _spread(words, bit, above, upward=True)
    return np.flatnonzero(_unpacked(words & ~above, count))


def least_of(subsets: Array, known: Array | None = None) -> Array:
    """The sets, among these and the `known` least ones, that hold no other."""
    known = subsets[:0] if known is None else known
    fresh = np.unique(subsets)
    for start in range(0, len(known), 32):
        part = known[start : start + 32, None]
        if not len(fresh := fresh[(part & ~fresh).all(axis=0)]):
            return known
    found = []
    while len(fresh):
        # A subset's bits make a smaller number, so the least one holds no other.
        found.append(fresh[0])
        known, fresh = known[fresh[0] & ~known != 0], fresh[fresh[0] & ~fresh != 0]
    return np.append(known, np.array(found, known.dtype))


def transversals(entries: Array, count: int, step: Callable[[], None]) -> Iterator[int]:
    """Every minimal set that meets each entry, by Murakami and Uno's MMCS.

    Sets of entries are Python integers too. `step` is called for each set tried.
    """
    entries = entries[np.argsort(sizes_of(entries), kind="stable")]
    listed, flags = entries.tolist(), entries.astype(np.uint64)
    meets = [
        int.from_bytes(np.packbits(flags & np.uint64(1 << n) > 0, bitorder="little"), "little")
        for n in range(count)
    ]

    def grow(chosen: int, unmet: int, critical: list[int], allowed: int) -> Iterator[int]:
        if not unmet:
            yield chosen
            return
        step()
        options = listed[(unmet & -unmet).bit_length() - 1] & allowed
        allowed &= ~options
        for index in members(options):
            # Each chosen attribute must stay the only one to meet some entry.
            others = ~meets[index]
            still = [only & others for only in critical]
            if all(still):
                still.append(unmet & meets[index])
                yield from grow(chosen | 1 << index, unmet & others, still, allowed)
            allowed |= 1 << index

    return grow(0, (1 << len(listed)) - 1, [], (1 << count) - 1)
