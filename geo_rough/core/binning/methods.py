"""Ways to choose an attribute's cuts. Every bin is closed on the right."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from ...errors import InputError, note
from ...names import find_name, listing
from ...schema import check_fields
from ..arrays import Array, count_pairs, dense_codes, run_starts
from ..column import Column, spell
from ..rough.table import KnowledgeTable
from .cuts import as_printed, bin_numbers, candidate_cuts, cut_between, known_values, round_cut

Table = TypeVar("Table", bound=KnowledgeTable)

METHODS = ("equal_interval", "quantile", "natural_breaks", "entropy", "discernibility")
MAX_BINS = 250
FEW_VALUES = 12
"""Whole numbers with at most this many values are taken as categories by the exact methods."""
_DEFAULT_BINS = 5
_DEFAULT_ENTROPY_BINS = 8
_NATURAL_GROUPS = 2000


@dataclass(frozen=True, repr=False)
class Bins:
    """How one quantity is cut into bins: at your own breaks, or by a method.

    Every bin is closed on the right. The breaks 5 and 15 give (-inf, 5], (5, 15] and (15, inf).

    Parameters
    ----------
    breaks : tuple of float, optional
        The cuts between the bins, rising. Give either these or a method.
    labels : tuple of str, optional
        A different name for each bin, from low to high.
    method : str, optional
        How to find the breaks from the training data:

        - "equal_interval" makes bins of equal width.
        - "quantile" makes bins with equal numbers of rows.
        - "natural_breaks" makes the sum of squares within the bins least (Fisher 1958).
        - "entropy" cuts where the classes' entropy falls most, for as long as a cut is worth its
          description length (Fayyad and Irani 1993).
        - "discernibility" cuts where that parts the most pairs of rows of different classes.

        The last two need a decision.
    count : int, optional
        The number of bins for a method to make, from 2 to 250. It makes fewer where the data do
        not bear that many. The default is the number of labels, or else 5, or 8 for "entropy".

    Examples
    --------
    >>> import geo_rough as gr
    >>> gr.Bins(breaks=(5, 15)).names()
    ('(-inf, 5]', '(5, 15]', '(15, inf)')
    >>> thirds = gr.Bins(method="quantile", labels=("flat", "gentle", "steep"))
    >>> thirds
    Bins(labels=('flat', 'gentle', 'steep'), method='quantile')
    >>> thirds.size
    3
    """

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
        rising = all(low < high for low, high in pairwise(self.breaks))
        if not (rising and np.isfinite(self.breaks).all()):
            raise InputError(f"breaks must be finite and rise, unlike {list(self.breaks)}")
        min_bins = 2 if self.method else 1
        if not min_bins <= self.size <= MAX_BINS:
            raise InputError(f"the number of bins must be from 2 to {MAX_BINS}, not {self.size}")
        if self.labels and not len(self.labels) == len(set(self.labels)) == self.size:
            raise InputError(
                f"{self.size} bins need {self.size} different labels: {list(self.labels)}"
            )

    def __repr__(self) -> str:
        arguments = [f"{name}={value!r}" for name, value in vars(self).items() if value]
        return f"Bins({', '.join(arguments)})"

    @property
    def size(self) -> int:
        """The number of bins, or for a method the most that it may make."""
        if self.method is None:
            return len(self.breaks) + 1
        if self.count is not None:
            return self.count
        if self.labels:
            return len(self.labels)
        return _DEFAULT_ENTROPY_BINS if self.method == "entropy" else _DEFAULT_BINS

    def names(self) -> tuple[str, ...]:
        """Return the name of each bin.

        Returns
        -------
        tuple of str
            The labels, or else the intervals between the breaks, written out.

        Examples
        --------
        >>> import geo_rough as gr
        >>> gr.Bins(breaks=(0.5,)).names()
        ('(-inf, 0.5]', '(0.5, inf)')
        """
        if self.labels:
            return self.labels
        edges = ["-inf", *map(spell, self.breaks)]
        closed = [f"({low}, {high}]" for low, high in pairwise(edges)]
        return (*closed, f"({edges[-1]}, inf)")


def resolve(bins: Bins, name: str, table: KnowledgeTable) -> Bins:
    """Return bins with breaks in place of a method, found on one attribute of a table."""
    column = table.columns[name]
    if column.categories is not None:
        raise InputError(f"{name!r} holds categories, so it cannot have breaks or bins")
    if bins.method is None:
        return bins
    if bins.method in _SUPERVISED:
        if table.decision is None:
            raise InputError(f"{bins.method} needs a decision to cut {name!r}; choose quantile")
        candidates = candidate_cuts(column, table.outcomes())
        missing_bin = len(candidates) + 1
        histogram = class_histogram(bin_numbers(column, candidates), missing_bin + 1, table)
        splits = _SUPERVISED[bins.method](histogram[:missing_bin], bins.size)
        cuts = [candidates[split - 1] for split in splits]
    else:
        objects = np.repeat(np.arange(len(table)), table.counts)
        ordered = known_values(column.take(objects))
        cuts = _UNSUPERVISED[bins.method](ordered, bins.size) if len(ordered) else []
    breaks = tuple(sorted(set(cuts)))
    if bins.labels and len(bins.labels) != len(breaks) + 1:
        raise InputError(
            f"{bins.method} gives {name!r} {len(breaks) + 1} bins, but it has {len(bins.labels)} "
            f"labels; give your own breaks, such as {list(breaks)}, or other labels"
        )
    return Bins(breaks, bins.labels)


def discretize(table: Table, chosen: Mapping[str, Bins]) -> Table:
    """Return the table with each quantity replaced by its bin: the user's, or else entropy's."""
    columns = dict(table.columns)
    for name, column in table.columns.items():
        if column.categories is None or name in chosen:
            bins = resolve(chosen.get(name, Bins(method="entropy")), name, table)
            numbers = bin_numbers(column, bins.breaks).astype(np.int32)
            columns[name] = Column(numbers, bins.names()).blank(column.missing)
    return replace(table, columns=columns)


def for_exact_methods(table: Table, chosen: Mapping[str, Bins]) -> tuple[Table, dict[str, Bins]]:
    """Prepare a table for the methods that need fixed values.

    Returns
    -------
    table : KnowledgeTable
        The table, with whole numbers that have few values turned into categories.
    bins : dict of str to Bins
        The breaks for the other quantities: those `chosen` by the user, or else entropy's. Where
        entropy finds no cut, or there is no decision, they are quantiles.
    """
    columns = dict(table.columns)
    bins = {}
    for name, column in table.columns.items():
        if name in chosen:
            bins[name] = resolve(chosen[name], name, table)
        elif column.categories is not None:
            continue
        elif _has_few_whole_values(column):
            columns[name] = column.as_categories()
        else:
            bins[name] = _automatic_bins(name, table)
    automatic = [f"{name} ({bins[name].size})" for name in bins if name not in chosen]
    if automatic:
        note(
            f"quantities are cut into bins: {listing(automatic)}; "
            "mark one as categorical to keep its values"
        )
    return replace(table, columns=columns), bins


def _has_few_whole_values(column: Column) -> bool:
    values, _ = dense_codes(column.values[~column.missing])
    return len(values) <= FEW_VALUES and bool((values == np.rint(values)).all())


def _automatic_bins(name: str, table: KnowledgeTable) -> Bins:
    if table.decision is not None:
        by_entropy = resolve(Bins(method="entropy"), name, table)
        if by_entropy.breaks:
            return by_entropy
    return resolve(Bins(method="quantile", count=3), name, table)


def class_histogram(codes: Array, size: int, table: KnowledgeTable) -> Array:
    """Count a table's objects by their code (down), which is below `size`, and class (across)."""
    outcomes = table.outcomes()
    return count_pairs(codes, outcomes, (size, int(outcomes.max()) + 1), table.counts)


def _cuts_before(ordered: Array, positions: Array) -> list[float]:
    inside = positions[(positions > 0) & (positions < len(ordered))]
    return [cut_between(ordered[position - 1], ordered[position]) for position in inside]


def equal_interval(ordered: Array, count: int) -> list[float]:
    """Return the cuts that part sorted values into bins of equal width.

    A cut is rounded by at most 0.5% of a width, and never past a value.
    """
    edges = np.linspace(as_printed(ordered[0]), as_printed(ordered[-1]), count + 1)
    slack = (edges[1] - edges[0]) / 200
    if not slack:
        return []
    cuts = []
    for edge in edges[1:-1]:
        short = float(f"{edge:.4g}")
        if abs(short - edge) < slack * 1e-9:
            cuts.append(short)
            continue
        position = np.clip(np.searchsorted(ordered, edge, "right"), 1, len(ordered) - 1)
        low = max(edge - slack, float(ordered[position - 1]))
        high = min(edge + slack, float(ordered[position]))
        cuts.append(round_cut(low, high))
    return cuts


def quantile(ordered: Array, count: int) -> list[float]:
    """Return the cuts that part sorted values into bins with equal numbers of rows.

    Equal values stay together, so there may be fewer bins.
    """
    tops = ordered[(len(ordered) - 1) * np.arange(1, count) // count]
    return _cuts_before(ordered, np.searchsorted(ordered, tops, "right"))


def natural_breaks(ordered: Array, count: int) -> list[float]:
    """Return the cuts of sorted values with the least sum of squares within bins (Fisher 1958).

    They are exact up to 2,000 distinct values.
    """
    starts = run_starts(ordered)
    if len(starts) > _NATURAL_GROUPS:
        # Steps in value as well as in rank, so that a sparse tail keeps its gaps.
        by_rank = starts[np.linspace(0, len(starts) - 1, _NATURAL_GROUPS // 2).astype(int)]
        steps = np.linspace(ordered[0], ordered[-1], _NATURAL_GROUPS // 2)
        starts = np.union1d(by_rank, np.searchsorted(ordered, steps[:-1]))
    edges = np.append(starts, len(ordered))
    deviations = ordered - ordered.mean(dtype=np.float64)
    sums_below = np.append(0, np.cumsum(deviations, dtype=np.float64))[edges]
    # Entry [i, j] is for a bin from edge i to edge j. The least squares within bins are the
    # greatest total of sum² / size.
    sizes = edges[None, :] - edges[:, None]
    scores = (sums_below[None, :] - sums_below[:, None]) ** 2 / np.maximum(sizes, 1)
    scores[sizes <= 0] = -np.inf
    # Each round allows one more bin, and notes where the last bin before each edge best starts.
    best_totals = scores[0]
    best_starts = []
    for _ in range(min(count, len(starts)) - 1):
        totals = best_totals[:, None] + scores
        best_starts.append(totals.argmax(axis=0))
        best_totals = totals.max(axis=0)
    splits = [len(edges) - 1]
    for start_before in reversed(best_starts):
        splits.append(start_before[splits[-1]])
    return _cuts_before(ordered, edges[splits[1:]])


def class_bits(counts: Array) -> Array:
    """Return the rows times their class entropy in bits, for class counts along the last axis."""
    total = counts.sum(axis=-1)
    within = (counts * np.log2(np.maximum(counts, 1))).sum(axis=-1)
    return np.asarray(total * np.log2(np.maximum(total, 1)) - within)


def entropy_splits(histogram: Array, count: int) -> list[int]:
    """Return the splits that lower class entropy by more than their description length.

    This is the method of Fayyad and Irani (1993). A split is the position of the first row of the
    `class_histogram` that lies above it, and there are at most `count` bins.
    """
    return _best_first(histogram, count, _entropy_gains)


def _entropy_gains(left: Array, right: Array) -> Array:
    """Return the bits that each split saves, or zeros if the best one does not pay for itself."""
    whole = left[0] + right[0]
    rows = int(whole.sum())
    if rows < 2:
        return np.zeros(len(left))
    gains = class_bits(whole) - class_bits(left) - class_bits(right)
    best = int(gains.argmax())
    # The paper's Δ: the bits that it takes to describe the classes on both sides.
    delta = (
        np.log2(3.0 ** np.count_nonzero(whole) - 2)
        - _classes_times_entropy(whole)
        + _classes_times_entropy(left[best])
        + _classes_times_entropy(right[best])
    )
    if gains[best] > np.log2(rows - 1) + delta:
        return np.asarray(gains)
    return np.zeros(len(left))


def _classes_times_entropy(counts: Array) -> float:
    return float(np.count_nonzero(counts) * float(class_bits(counts)) / max(counts.sum(), 1))


def discernibility_splits(histogram: Array, count: int) -> list[int]:
    """Return splits that each part the most pairs of rows of different classes not yet parted."""
    return _best_first(histogram, count, _pairs_parted)


def _pairs_parted(left: Array, right: Array) -> Array:
    return np.asarray(left.sum(axis=1) * right.sum(axis=1) - (left * right).sum(axis=1))


class _Split(NamedTuple):
    """The best split of the histogram's rows from `start` to `stop`. Splits sort by their gain."""

    gain: float
    start: int
    position: int
    stop: int


def _best_first(
    histogram: Array, count: int, gains_of: Callable[[Array, Array], Array]
) -> list[int]:
    """Split the histogram's rows where the gain is largest, until `count` bins or no gain.

    `gains_of` takes the class counts to the left and to the right of each possible split.
    """
    below = np.vstack([np.zeros_like(histogram[:1]), np.cumsum(histogram, axis=0)])

    def best_split(start: int, stop: int) -> _Split:
        inner = below[start + 1 : stop]
        if not len(inner):
            return _Split(0.0, start, start, stop)
        gains = gains_of(inner - below[start], below[stop] - inner)
        return _Split(float(gains.max()), start, start + 1 + int(gains.argmax()), stop)

    candidates = [best_split(0, len(histogram))]
    splits: list[int] = []
    while len(splits) < count - 1:
        best = max(candidates)
        if best.gain <= 0:
            break
        candidates.remove(best)
        candidates.append(best_split(best.start, best.position))
        candidates.append(best_split(best.position, best.stop))
        splits.append(best.position)
    return sorted(splits)


_UNSUPERVISED: dict[str, Callable[[Array, int], list[float]]] = {
    "equal_interval": equal_interval,
    "quantile": quantile,
    "natural_breaks": natural_breaks,
}
_SUPERVISED: dict[str, Callable[[Array, int], list[int]]] = {
    "entropy": entropy_splits,
    "discernibility": discernibility_splits,
}
