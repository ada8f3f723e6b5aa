"""Folds that keep neighbours together. Random cells would be tested on their own near copies."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array, count_pairs, dense_codes
from ...core.rough.granules import granules
from ...errors import InputError
from ...spatial.backend import Backend
from ...spatial.ground import Ground
from ...spatial.rows import Features
from ..table.build import TrainingTable

FOLDS = 5
_HALVINGS = 5

Placing = Callable[[Array, Array], Array]


class TooFewError(InputError):
    """The training data is too small to validate."""


@dataclass(frozen=True, eq=False)
class Folds:
    fold: Array
    """Of each row. Those of a class that cannot be validated are -1, and always train."""
    method: str
    unvalidated: dict[int, str]
    """The reason, by class."""
    at: Placing | None = None
    """The fold of any place, where rows are grouped by block."""

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1


def _halves(points: Array, depth: int) -> Placing:
    """Blocks with equal numbers of rows, by halving the longer side."""
    if not depth or len(points) < 4:
        return lambda x, y: np.zeros(x.shape, np.int64)
    axis = int(np.ptp(points, axis=0).argmax())
    middle = np.median(points[:, axis])
    low, high = (_halves(points[(points[:, axis] > middle) == side], depth - 1) for side in (0, 1))

    def block(x: Array, y: Array) -> Array:
        above, found = (x, y)[axis] > middle, np.empty(x.shape, np.int64)
        found[above] = high(x[above], y[above]) + (1 << depth - 1)
        found[~above] = low(x[~above], y[~above])
        return found

    return block


def _blocks(backend: Backend, points: Array, crs: str | None, size: float | None) -> Placing:
    some = points[:: len(points) // 100 + 1]
    project = crs and Ground(backend, crs, some[:, 0], some[:, 1], "the training data").projection(
        crs
    )
    on_ground = project or (lambda x, y: (x, y))
    if size is None:
        halves = _halves(np.column_stack(on_ground(*points.T)), _HALVINGS)
        return lambda x, y: halves(*on_ground(x, y))

    def square(x: Array, y: Array) -> Array:
        east, north = (np.floor(each / size).astype(np.int64) for each in on_ground(x, y))
        return np.asarray((east << 32) + north)

    return square


def _dealt(group: Array, classes: Array, count: int) -> Array:
    """Each group's fold. The largest go first, each where its classes are scarcest."""
    counts = count_pairs(group, classes, (int(group.max()) + 1, int(classes.max()) + 1))
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    shuffled = np.random.RandomState(0).permutation(len(shares))
    folds, held = np.empty(len(shares), int), np.zeros((count, shares.shape[1]))
    if len(shares) == len(group):
        folds[shuffled[np.argsort(shares.argmax(axis=1)[shuffled], kind="stable")]] = (
            np.arange(len(group)) % count
        )
        return folds
    for index in shuffled[np.argsort(-shares.max(axis=1)[shuffled], kind="stable")]:
        folds[index] = (held @ (shares[index] + 1e-9)).argmin()
        held[folds[index]] += shares[index]
    return folds


def _parts(backend: Backend, tabulated: TrainingTable, ids: Array) -> Array:
    """Return for each cell its feature or, where that has several parts, a number for its part."""
    layer = tabulated.layer
    shapes = layer.shapes() if layer else None
    if layer is None or shapes is None or not tabulated.cells or tabulated.table.locations is None:
        return ids
    several = np.flatnonzero(np.bincount(shapes.parts()[1]) > 1)
    rows = np.flatnonzero(np.isin(ids, several))
    if not len(rows):
        return ids
    features = Features(backend, layer, np.unique(ids[rows]))
    centres = backend.points(*tabulated.cells.grid.to_cells(*tabulated.table.locations[rows].T))
    parts = ids.astype(np.int64)
    least = np.full(len(rows), np.inf)
    for copy in features.in_cells(tabulated.cells.grid):
        nearest, distances = centres.nearest(copy.parts()[0])
        nearer = distances < least
        parts[rows[nearer]] = len(layer) + nearest[nearer]
        least[nearer] = distances[nearer]
    return parts


def make_folds(
    backend: Backend, tabulated: TrainingTable, count: int = FOLDS, block_size: float | None = None
) -> Folds:
    table, shapes = tabulated.table, tabulated.layer and tabulated.layer.shapes()
    ids = np.full(len(table), -1) if table.ids is None else table.ids
    of_shapes = tabulated.plan.per == "cell" and shapes and (ids >= 0).all()
    places, block, unit = table.locations, None, "row"
    group = np.arange(len(table))
    parts = _parts(backend, tabulated, ids) if shapes and tabulated.plan.per == "cell" else ids
    if of_shapes and shapes and block_size is None and (shapes.dimensions()[ids] > 0).all():
        group, unit = parts, "training polygon"
    elif places is not None and (placed := ~np.isnan(places[:, 0])).any():
        # A polygon's cells go where its middle lies.
        owner = dense_codes(np.where(parts < 0, -1 - group, parts))[1]
        middles = [np.bincount(owner, side)[owner] / np.bincount(owner)[owner] for side in places.T]
        block, unit = (
            _blocks(backend, np.column_stack(middles)[placed], table.crs, block_size),
            "spatial block",
        )
        group = -(2**62) - group.astype(np.int64)
        group[placed] = block(middles[0][placed], middles[1][placed])
    elif block_size is not None:
        raise InputError("blocks need places, and this table has no geometry")
    keys, group = dense_codes(group)
    dealt = _dealt(group, table.outcomes(), count)
    fold = granules([dealt[group]], len(group))
    spread = (count_pairs(table.outcomes(), fold, (len(table.classes), count)) > 0).sum(axis=1)
    unvalidated = dict.fromkeys(
        np.flatnonzero(spread < 2).tolist(),
        f"it lies in one {unit}" if unit != "row" else "it has one row",
    )
    if len(unvalidated) > len(table.classes) - 2:
        raise TooFewError(f"to validate, two classes need at least two {unit}s each; add some")

    def at(x: Array, y: Array) -> Array:
        found = block(x, y) if block else keys[:1]
        place = np.searchsorted(keys, found).clip(max=len(keys) - 1)
        return np.where(keys[place] == found, dealt[place], -1)

    kept = (
        f"with each of {len(keys):,} {unit}s in one fold"
        if unit != "row"
        else "on random rows, as the table has no places"
    )
    method = f"{fold.max() + 1}-fold cross-validation, {kept}"
    return Folds(
        np.where(spread[table.outcomes()] < 2, -1, fold), method, unvalidated, at if block else None
    )
