"""Ways to choose an attribute's cuts. Every bin is closed on the right."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from ...errors import InputError, note
from ...names import find_name, listing
from ...schema import check_fields
from ..arrays import Array, count_pairs, dense_codes, run_starts
from ..column import Column, spell
from ..rough.table import KnowledgeTable
from .cuts import bin_numbers, candidate_cuts, cut_between, known_values, round_cut

Table = TypeVar("Table", bound=KnowledgeTable)

METHODS = ("equal_interval", "quantile", "natural_breaks", "entropy", "discernibility")
MAX_BINS = 250
FEW_VALUES = 12
_NATURAL_GROUPS = 2000


@dataclass(frozen=True)
class Bins:
    """An analyst's choice for one attribute: own `breaks`, or a `method` and a bin `count`."""

    breaks: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    method: str | None = None
    count: int | None = None

    def __post_init__(self) -> None:
        check_fields(self, "the bins")
        if self.method is not None:
            method = find_name(self.method, METHODS, "method", "discretization")
            object.__setattr__(self, "method", method)
            if self.breaks:
                raise InputError("give either breaks or a method, not both")
        if not np.isfinite(self.breaks).all() or any(a >= b for a, b in pairwise(self.breaks)):
            raise InputError(f"breaks must be finite and rise, unlike {list(self.breaks)}")
        if not (2 if self.method else 1) <= self.size <= MAX_BINS:
            raise InputError(f"the number of bins must be from 2 to {MAX_BINS}, not {self.size}")
        if self.labels and not len(self.labels) == len(set(self.labels)) == self.size:
            raise InputError(
                f"{self.size} bins need {self.size} different labels: {list(self.labels)}"
            )

    @property
    def size(self) -> int:
        """The number of bins, or for a supervised method the most that it may make."""
        if self.method is None:
            return len(self.breaks) + 1
        if self.count is not None:
            return self.count
        return len(self.labels) or (8 if self.method == "entropy" else 5)

    def names(self) -> tuple[str, ...]:
        """The labels, or else the intervals written out."""
        edges = ["-inf", *map(spell, self.breaks), "inf"]
        intervals = (
            f"({low}, {high}{')' if high == 'inf' else ']'}" for low, high in pairwise(edges)
        )
        return self.labels or tuple(intervals)


def resolve(bins: Bins, name: str, table: KnowledgeTable) -> Bins:
    """The breaks that a choice gives on a table."""
    column = table.columns[name]
    if column.categories is not None:
        raise InputError(f"{name!r} holds categories, so it cannot have breaks or bins")
    if bins.method is None:
        return bins
    if bins.method in ("entropy", "discernibility"):
        if table.decision is None:
            raise InputError(f"{bins.method} needs a decision to cut {name!r}; choose quantile")
        candidates = candidate_cuts(column, table.outcomes())
        histogram = class_histogram(bin_numbers(column, candidates), len(candidates) + 2, table)
        choose = entropy_splits if bins.method == "entropy" else discernibility_splits
        cuts = [candidates[split - 1] for split in choose(histogram[:-1], bins.size)]
    else:
        ordered = known_values(column.take(np.repeat(np.arange(len(table)), table.counts)))
        cuts = _UNSUPERVISED[bins.method](ordered, bins.size) if len(ordered) else []
    breaks = tuple(sorted(set(cuts)))
    if bins.labels and len(bins.labels) != len(breaks) + 1:
        raise InputError(
            f"{bins.method} gives {name!r} {len(breaks) + 1} bins, but it has {len(bins.labels)} "
            f"labels; give your own breaks, such as {list(breaks)}, or other labels"
        )
    return Bins(breaks, bins.labels)


def discretize(table: Table, chosen: Mapping[str, Bins]) -> Table:
    """The table with each quantity replaced by its bin: the user's, or else entropy's."""
    columns = dict(table.columns)
    for name, column in table.columns.items():
        if column.categories is None or name in chosen:
            bins = resolve(chosen.get(name, Bins(method="entropy")), name, table)
            numbers = bin_numbers(column, bins.breaks).astype(np.int32)
            columns[name] = Column(numbers, bins.names()).blank(column.missing)
    return replace(table, columns=columns)


def for_exact_methods(table: Table, chosen: Mapping[str, Bins]) -> tuple[Table, dict[str, Bins]]:
    """The table with few-valued whole numbers as categories, and breaks for the other quantities.

    Those get the user's bins, or else entropy's. Where entropy finds no cut, or there is no
    decision, they get quantiles.
    """
    columns, found, cut = dict(table.columns), {}, []
    for name, column in table.columns.items():
        if name in chosen:
            found[name] = resolve(chosen[name], name, table)
        elif column.categories is None:
            values = dense_codes(column.values[~column.missing])[0]
            if len(values) <= FEW_VALUES and (values == np.rint(values)).all():
                columns[name] = column.as_categories()
                continue
            if table.decision is not None:
                found[name] = resolve(Bins(method="entropy"), name, table)
            if name not in found or not found[name].breaks:
                found[name] = resolve(Bins(method="quantile", count=3), name, table)
            cut.append(f"{name} ({found[name].size})")
    if cut:
        note(
            f"quantities are cut into bins: {listing(cut)}; "
            "mark one as categorical to keep its values"
        )
    return replace(table, columns=columns), found


def class_histogram(codes: Array, size: int, table: KnowledgeTable) -> Array:
    """Objects by code (down) and class (across)."""
    outcomes = table.outcomes()
    return count_pairs(codes, outcomes, (size, int(outcomes.max()) + 1), table.counts)


def _cuts_before(ordered: Array, positions: Array) -> list[float]:
    inside = positions[(positions > 0) & (positions < len(ordered))]
    return [cut_between(ordered[position - 1], ordered[position]) for position in inside]


def equal_interval(ordered: Array, count: int) -> list[float]:
    """Equal widths. A cut is rounded by at most 0.5% of a width, and never past a value."""
    edges = np.linspace(float(str(ordered[0])), float(str(ordered[-1])), count + 1)
    slack = (edges[1] - edges[0]) / 200
    cuts = []
    for edge in edges[1:-1] if slack else ():
        position = np.clip(np.searchsorted(ordered, edge, "right"), 1, len(ordered) - 1)
        low = max(edge - slack, float(ordered[position - 1]))
        high = min(edge + slack, float(ordered[position]))
        short = float(f"{edge:.4g}")
        cuts.append(short if abs(short - edge) < slack * 1e-9 else round_cut(low, high))
    return cuts


def quantile(ordered: Array, count: int) -> list[float]:
    """Equal numbers of rows. Equal values stay together, so there may be fewer bins."""
    tops = ordered[(len(ordered) - 1) * np.arange(1, count) // count]
    return _cuts_before(ordered, np.searchsorted(ordered, tops, "right"))


def natural_breaks(ordered: Array, count: int) -> list[float]:
    """The least sum of squares within bins (Fisher 1958), exact up to 2,000 distinct values."""
    starts = run_starts(ordered)
    if len(starts) > _NATURAL_GROUPS:
        # Steps in value as well as in rank, so that a sparse tail keeps its gaps.
        by_rank = starts[np.linspace(0, len(starts) - 1, _NATURAL_GROUPS // 2).astype(int)]
        steps = np.linspace(ordered[0], ordered[-1], _NATURAL_GROUPS // 2)
        starts = np.union1d(by_rank, np.searchsorted(ordered, steps[:-1]))
    edges = np.append(starts, len(ordered))
    sums = np.append(0, np.cumsum(ordered - ordered.mean(dtype=np.float64), dtype=np.float64))[
        edges
    ]
    sizes = edges[None, :] - edges[:, None]
    # Least squares within bins is the most of sum² / size over bins.
    between = np.where(
        sizes > 0, (sums[None, :] - sums[:, None]) ** 2 / np.maximum(sizes, 1), -np.inf
    )
    best, previous = between[0], []
    for _ in range(min(count, len(starts)) - 1):
        totals = best[:, None] + between
        previous.append(totals.argmax(axis=0))
        best = totals.max(axis=0)
    splits = [len(edges) - 1]
    for step in reversed(previous):
        splits.append(step[splits[-1]])
    return _cuts_before(ordered, edges[splits[1:]])


_UNSUPERVISED: dict[str, Callable[[Array, int], list[float]]] = {
    "equal_interval": equal_interval,
    "quantile": quantile,
    "natural_breaks": natural_breaks,
}


def class_bits(counts: Array) -> Array:
    """Rows times class entropy, for class counts along the last axis."""
    total = counts.sum(axis=-1)
    within = (counts * np.log2(np.maximum(counts, 1))).sum(axis=-1)
    return np.asarray(total * np.log2(np.maximum(total, 1)) - within)


def entropy_splits(histogram: Array, count: int) -> list[int]:
    """Splits that lower class entropy by more than their description length (Fayyad, Irani)."""

    def gains(left: Array, right: Array) -> Array:
        whole = left[0] + right[0]
        rows = int(whole.sum())
        if rows < 2:
            return np.zeros(len(left))
        gain = class_bits(whole) - class_bits(left) - class_bits(right)
        best = int(gain.argmax())
        spent = [
            np.count_nonzero(part) * float(class_bits(part)) / max(part.sum(), 1)
            for part in (whole, left[best], right[best])
        ]
        coding = np.log2(3.0 ** np.count_nonzero(whole) - 2) - spent[0] + spent[1] + spent[2]
        return np.asarray(gain * (gain[best] > np.log2(rows - 1) + coding))

    return _best_first(histogram, count, gains)


def discernibility_splits(histogram: Array, count: int) -> list[int]:
    """Splits that each part the most pairs of rows of different classes not yet parted."""

    def gains(left: Array, right: Array) -> Array:
        return np.asarray(left.sum(axis=1) * right.sum(axis=1) - (left * right).sum(axis=1))

    return _best_first(histogram, count, gains)


def _best_first(histogram: Array, count: int, gains: Callable[[Array, Array], Array]) -> list[int]:
    """Split the histogram's rows where the gain is largest, until `count` bins or no gain."""
    below = np.vstack([np.zeros_like(histogram[:1]), np.cumsum(histogram, axis=0)])

    def best_split(start: int, stop: int) -> tuple[float, int, int, int]:
        inner = below[start + 1 : stop]
        if not len(inner):
            return 0.0, start, start, stop
        gain = gains(inner - below[start], below[stop] - inner)
        return float(gain.max()), start, start + 1 + int(gain.argmax()), stop

    offers = [best_split(0, len(histogram))]
    splits: list[int] = []
    while len(splits) < count - 1 and (best := max(offers))[0] > 0:
        _, start, split, stop = best
        offers.remove(best)
        offers += [best_split(start, split), best_split(split, stop)]
        splits.append(split)
    return sorted(splits)
