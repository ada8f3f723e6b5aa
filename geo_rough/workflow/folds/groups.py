"""Folds that keep neighbours together. Random cells would be tested on their own near copies."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Array, count_pairs, dense_codes
from ...core.learn import tuning
from ...core.learn.binned import shuffled_rows
from ...core.learn.choose.folds import NO_FOLD, dealt_by_class
from ...core.rough.granules import first_rows, granules
from ...errors import InputError
from ...spatial.backend import Backend
from ...spatial.ground import Ground
from ...spatial.rows import Features
from ..table.build import TrainingTable
from ..table.cells import NO_FEATURE

FOLDS = tuning.FOLDS
_POLYGON = "training polygon"
_HALVINGS = 5
"""So many halvings give 32 blocks."""
_FIRST_LONE_GROUP = -(2**62)
"""Rows with no place are groups of their own, numbered down from here, below any block."""

Placing = Callable[[Array, Array], Array]
"""A function from x and y coordinates to a number for each place."""


class TooFewError(InputError):
    """The training data is too small to validate."""


@dataclass(frozen=True, eq=False)
class Folds:
    """A table's rows, dealt into folds."""

    fold: Array
    """Each row's fold. Those of a class that cannot be validated have `NO_FOLD`."""
    method: str
    """How the folds were made, in words."""
    unvalidated: dict[int, str]
    """The reason why a class cannot be validated, by its position."""
    at: Placing | None = None
    """The fold of any place, where rows are grouped by block."""
    polygons: int = 0
    """The number of groups, where those are training polygons."""

    @property
    def count(self) -> int:
        """The number of folds."""
        return int(self.fold.max()) + 1

    @property
    def tested(self) -> Array:
        """Which rows are held out in some fold. The others always train."""
        return np.asarray(self.fold != NO_FOLD)


@dataclass(frozen=True, eq=False)
class _Groups:
    """Rows that stay in one fold."""

    key: Array
    """Each row's group."""
    unit: str
    """What a group is called."""
    at: Placing | None = None
    """The group of any place, where groups are blocks."""


def make_folds(
    backend: Backend,
    training_table: TrainingTable,
    count: int = FOLDS,
    block_size: float | None = None,
    seed: int = 0,
) -> Folds:
    """Deal a table's rows into folds, with each training polygon or spatial block in one.

    Parameters
    ----------
    backend : Backend
    training_table : TrainingTable
    count : int
        The number of folds. There are fewer if there are fewer groups.
    block_size : float, optional
        The side of square blocks, in metres.
    seed : int
    """
    # All that follows goes by this order, so the table's own has no effect.
    order = shuffled_rows(training_table.table, seed)
    training_table = replace(training_table, table=training_table.table.take(order))
    outcomes = training_table.table.outcomes()
    class_count = len(training_table.table.classes)
    groups = _groups(backend, training_table, block_size)
    keys, group = dense_codes(groups.key)
    fold_of_group = _deal(group, outcomes, count)
    fold = granules([fold_of_group[group]], len(group))

    is_in_fold = count_pairs(outcomes, fold, (class_count, count)) > 0
    is_in_one_fold = is_in_fold.sum(axis=1) < 2
    if groups.unit == "row":
        reason = "it has one row"
        how = "on random rows, as the table has no places"
    else:
        reason = f"it lies in one {groups.unit}"
        how = f"with each of {len(keys):,} {groups.unit}s in one fold"
    unvalidated = dict.fromkeys(np.flatnonzero(is_in_one_fold).tolist(), reason)
    if class_count - len(unvalidated) < 2:
        raise TooFewError(
            f"to validate, two classes need at least two {groups.unit}s each; add some"
        )
    return Folds(
        fold=np.where(is_in_one_fold[outcomes], NO_FOLD, fold)[np.argsort(order)],
        method=f"{fold.max() + 1}-fold cross-validation, {how}",
        unvalidated=unvalidated,
        at=_fold_at(groups.at, keys, fold_of_group) if groups.at else None,
        polygons=len(keys) if groups.unit == _POLYGON else 0,
    )


def _groups(backend: Backend, training_table: TrainingTable, block_size: float | None) -> _Groups:
    table = training_table.table
    shapes = training_table.layer.shapes() if training_table.layer else None
    ids = np.full(len(table), NO_FEATURE) if table.ids is None else table.ids
    parts = ids
    if shapes and training_table.plan.per == "cell":
        parts = _parts(backend, training_table, ids)
        are_under_shapes = (ids != NO_FEATURE).all() and (shapes.dimensions()[ids] > 0).all()
        if are_under_shapes and block_size is None:
            return _Groups(parts, _POLYGON)
    places = table.locations
    if places is not None and not np.isnan(places[:, 0]).all():
        return _block_groups(backend, places, table.crs, parts, block_size)
    if block_size is not None:
        raise InputError("blocks need places, and this table has no geometry")
    return _Groups(np.arange(len(table)), "row")


def _parts(backend: Backend, training_table: TrainingTable, ids: Array) -> Array:
    """Return for each cell its feature or, where that has several parts, a number for its part."""
    layer = training_table.layer
    cells = training_table.cells
    places = training_table.table.locations
    shapes = layer.shapes() if layer else None
    if layer is None or shapes is None or cells is None or places is None:
        return ids
    _, owners = shapes.parts()
    multipart = np.flatnonzero(np.bincount(owners) > 1)
    rows = np.flatnonzero(np.isin(ids, multipart))
    if not len(rows):
        return ids
    features = Features(backend, layer, np.unique(ids[rows]))
    across, down = cells.grid.to_cells(places[rows, 0], places[rows, 1])
    centres = backend.points(across, down)
    parts = ids.astype(np.int64)
    least = np.full(len(rows), np.inf)
    for copy in features.in_cells(cells.grid):
        single_parts, _ = copy.parts()
        nearest, distances = centres.nearest(single_parts)
        nearer = distances < least
        parts[rows[nearer]] = len(layer) + nearest[nearer]
        least[nearer] = distances[nearer]
    return parts


def _block_groups(
    backend: Backend, places: Array, crs: str | None, parts: Array, size: float | None
) -> _Groups:
    """Group rows by spatial block. A polygon's cells go where its middle lies."""
    rows = np.arange(len(places), dtype=np.int64)
    # A row under no feature is its own owner.
    _, owner = dense_codes(np.where(parts == NO_FEATURE, -1 - rows, parts))
    owned = np.bincount(owner)[owner]
    x = np.bincount(owner, places[:, 0])[owner] / owned
    y = np.bincount(owner, places[:, 1])[owner] / owned
    placed = ~np.isnan(places[:, 0])
    block_at = _blocks(backend, x[placed], y[placed], crs, size)
    key = _FIRST_LONE_GROUP - rows
    key[placed] = block_at(x[placed], y[placed])
    return _Groups(key, "spatial block", block_at)


def _blocks(backend: Backend, x: Array, y: Array, crs: str | None, size: float | None) -> Placing:
    """Return square blocks of this size in metres, or else blocks that share out these points."""
    project = None
    if crs:
        step = len(x) // 100 + 1
        project = Ground(backend, crs, x[::step], y[::step], "the training data").projection(crs)

    def on_ground(x: Array, y: Array) -> tuple[Array, Array]:
        return project(x, y) if project else (x, y)

    if size is None:
        block_at = _halves(np.column_stack(on_ground(x, y)), _HALVINGS)
    else:
        block_at = _squares(size)
    return lambda x, y: block_at(*on_ground(x, y))


def _squares(size: float) -> Placing:
    def square_at(x: Array, y: Array) -> Array:
        east = np.floor(x / size).astype(np.int64)
        north = np.floor(y / size).astype(np.int64)
        return np.asarray((east << 32) + north)

    return square_at


def _halves(points: Array, depth: int) -> Placing:
    """Return blocks with equal numbers of points, made by halving the longer side."""
    if not depth or len(points) < 4:
        return lambda x, y: np.zeros(x.shape, np.int64)
    axis = int(np.ptp(points, axis=0).argmax())
    middle = np.median(points[:, axis])
    is_high = points[:, axis] > middle
    low_block_at = _halves(points[~is_high], depth - 1)
    high_block_at = _halves(points[is_high], depth - 1)
    first_high_block = 2 ** (depth - 1)

    def block_at(x: Array, y: Array) -> Array:
        above = (x, y)[axis] > middle
        blocks = np.empty(x.shape, np.int64)
        blocks[above] = first_high_block + high_block_at(x[above], y[above])
        blocks[~above] = low_block_at(x[~above], y[~above])
        return blocks

    return block_at


def _deal(group: Array, classes: Array, count: int) -> Array:
    """Return each group's fold. The largest go first, each where its classes are scarcest."""
    group_count = int(group.max()) + 1
    class_count = int(classes.max()) + 1
    shuffled = np.argsort(first_rows(group))
    folds = np.empty(group_count, int)
    if group_count == len(group):
        folds[group] = dealt_by_class(classes, count)
        return folds
    counts = count_pairs(group, classes, (group_count, class_count))
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    largest_first = shuffled[np.argsort(-shares.max(axis=1)[shuffled], kind="stable")]
    held = np.zeros((count, class_count))
    for index in largest_first:
        # The tiny share of every class breaks a tie in favour of the emptier fold.
        fold = (held @ (shares[index] + 1e-9)).argmin()
        folds[index] = fold
        held[fold] += shares[index]
    return folds


def _fold_at(block_at: Placing, keys: Array, fold_of_group: Array) -> Placing:
    """Return the fold of any place. `keys` are the groups' blocks, sorted."""

    def fold_at(x: Array, y: Array) -> Array:
        blocks = block_at(x, y)
        group = np.searchsorted(keys, blocks).clip(max=len(keys) - 1)
        return np.where(keys[group] == blocks, fold_of_group[group], NO_FOLD)

    return fold_at
