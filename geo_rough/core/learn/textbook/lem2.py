"""The LEM2 algorithm of Grzymala-Busse (1997), which finds a local covering of one concept.

The names are the paper's. A concept is a set of objects. The block of an attribute-value pair is
the set of objects that have it, and a complex is a set of pairs. Here a set of objects is an
integer, with a bit for each object.
"""

import functools
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from ....progress import Progress

Pair = TypeVar("Pair")

_ALL_OBJECTS = -1


def lem2(concept: int, blocks: Mapping[Pair, int], progress: Progress) -> list[list[Pair]]:
    """Return minimal complexes that together cover the concept, with none to spare.

    Each step takes the pair that covers most of the goal, and among equals the smallest block.
    """
    complexes = list(_minimal_complexes(concept, blocks, progress))
    covers = [_block_of(pairs, blocks) & concept for pairs in complexes]
    return [complexes[place] for place in indispensable(covers)]


def indispensable(covers: Sequence[int]) -> list[int]:
    """Return the positions of the sets that stay, when each goes in turn if the others cover it."""
    covered_later = [0] * len(covers)
    for place in reversed(range(1, len(covers))):
        covered_later[place - 1] = covered_later[place] | covers[place]
    kept = []
    covered_earlier = 0
    for place, cover in enumerate(covers):
        if cover & ~(covered_earlier | covered_later[place]):
            kept.append(place)
            covered_earlier |= cover
    return kept


def _block_of(pairs: Iterable[Pair], blocks: Mapping[Pair, int]) -> int:
    """Return the objects that have all of the pairs."""
    return functools.reduce(operator.and_, (blocks[pair] for pair in pairs))


def _minimal_complexes(
    concept: int, blocks: Mapping[Pair, int], progress: Progress
) -> Iterator[list[Pair]]:
    sizes = {pair: block.bit_count() for pair, block in blocks.items()}
    uncovered = concept
    while uncovered:
        progress.report("Learning rules", 1 - uncovered.bit_count() / concept.bit_count())
        pairs = _grow_complex(uncovered, concept, blocks, sizes)
        if not pairs:
            return
        # A pair goes if the others let in no further object from outside the concept.
        allowed = concept | _block_of(pairs, blocks)
        for pair in list(pairs):
            others = [other for other in pairs if other != pair]
            if others and not _block_of(others, blocks) & ~allowed:
                pairs.remove(pair)
        uncovered &= ~_block_of(pairs, blocks)
        yield pairs


def _grow_complex(
    goal: int, concept: int, blocks: Mapping[Pair, int], sizes: Mapping[Pair, int]
) -> list[Pair]:
    """Add pairs that cover the goal until their block lies within the concept."""
    pairs: list[Pair] = []
    covered = _ALL_OBJECTS
    relevant = list(blocks)
    while covered & ~concept:
        gains = {}
        for pair in relevant:
            gain = (blocks[pair] & goal).bit_count()
            if gain:
                gains[pair] = gain
        if not gains:
            # Missing values can leave a row with no conditions that keep it in the concept.
            break
        best = max(gains, key=lambda pair: (gains[pair], -sizes[pair]))
        pairs.append(best)
        goal &= blocks[best]
        covered &= blocks[best]
        relevant = [pair for pair in gains if pair != best]
    return pairs
