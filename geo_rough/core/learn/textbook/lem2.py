"""Grzymala-Busse's LEM2: a local covering of one concept. Sets of objects are integers."""

import functools
import operator
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import TypeVar

from ....progress import Progress

Pair = TypeVar("Pair")


def _common(blocks: Iterable[int]) -> int:
    return functools.reduce(operator.and_, blocks)


def _complexes(
    concept: int, blocks: Mapping[Pair, int], progress: Progress
) -> Iterator[list[Pair]]:
    sizes = {pair: block.bit_count() for pair, block in blocks.items()}
    left = concept
    while left:
        progress.report("Learning rules", 1 - left.bit_count() / concept.bit_count())
        goal, covered, chosen, relevant = left, -1, list[Pair](), list(blocks)
        while not chosen or covered & ~concept:
            gains = {p: n for p in relevant if (n := (blocks[p] & goal).bit_count())}
            if not gains:
                # Missing values can leave a row with no conditions that keep it in the concept.
                break
            best = max(gains, key=lambda pair: (gains[pair], -sizes[pair]))
            chosen.append(best)
            goal, covered = goal & blocks[best], covered & blocks[best]
            relevant = [pair for pair in gains if pair != best]
        for pair in list(chosen):
            rest = [blocks[other] for other in chosen if other != pair]
            if rest and not _common(rest) & ~(concept | covered):
                chosen.remove(pair)
        left &= ~(_common(blocks[pair] for pair in chosen) if chosen else goal)
        if chosen:
            yield chosen


def lem2(concept: int, blocks: Mapping[Pair, int], progress: Progress) -> list[list[Pair]]:
    """Minimal sets of attribute-value pairs that together cover the concept, with none to spare.

    Each step takes the pair that covers most of the goal, and among equals the smallest block.
    """
    found = list(_complexes(concept, blocks, progress))
    covers = [_common(blocks[pair] for pair in pairs) & concept for pairs in found]
    later = list(accumulate(reversed(covers), operator.or_, initial=0))[-2::-1]
    kept, earlier = [], 0
    for pairs, cover, after in zip(found, covers, later, strict=False):
        if cover & ~(earlier | after):
            kept.append(pairs)
            earlier |= cover
    return kept
