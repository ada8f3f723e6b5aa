"""Moving-window arithmetic on arrays that come with a halo."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import CACHED_ROWS, Array
from ...core.column import Column
from ..grid import Window

SECTORS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_SECTOR_CODES = np.array([[8, 2, 6], [0, 1, 7], [4, 3, 5]], np.int8)
"""The rows are level, north and south. The columns are level, east and west."""
_NO_CLASS = -1
_HALOS_IN_A_RUN = 16
"""A run of rows is at least this many halos high, since each run reads its halo again."""


def moving_window(
    read: Callable[[Window], Column], halo: int, work: Callable[[Column, Window], Column]
) -> Callable[[Window], Column]:
    """Return a reader of values that depend on the cells around each cell.

    Parameters
    ----------
    read : callable
        Gives the input for a window.
    halo : int
        The cells that are needed on each side.
    work : callable
        Takes the input of a window with its halo, and the window. It is called on runs of rows
        that fit the processor's cache.
    """

    def read_derived(window: Window) -> Column:
        outer = window.grown(halo)
        column = read(outer)
        run_height = max(CACHED_ROWS // outer.width, _HALOS_IN_A_RUN * halo, 1)
        parts = []
        for run in window.tiles(run_height, window.width):
            with_halo = column.take(run.grown(halo).within(outer))
            parts.append(work(with_halo, run))
        return Column.join(parts)

    return read_derived


def compass(east: Array, north: Array, otherwise: str) -> Column:
    """Return the 45° sector that each step points into. A step of no length is `otherwise`."""
    edge = float(np.tan(np.pi / 8))
    wide = np.abs(east)
    tall = np.abs(north)
    column = _side(east, wide > tall * edge)
    row = _side(north, tall > wide * edge)
    sectors = _SECTOR_CODES.take(3 * row + column)
    return Column(sectors, (*SECTORS, otherwise)).blank(np.isnan(east + north))


def _side(steps: Array, counts: Array) -> Array:
    """Return 0 where a step does not count, 1 where it is positive, and 2 where it is negative."""
    # Arithmetic on bytes is much faster than a choice for each cell.
    return counts.view(np.int8) * (1 + (steps < 0).view(np.int8))


def box_sums(values: Array, size: int) -> Array:
    """Return the sum of each `size` x `size` square. The result is smaller by the halo."""
    down_columns = _run_sums(values, size)
    return _run_sums(down_columns.T, size).T


def box_counts(marked: Array, size: int) -> Array:
    """Return the number of marked cells in each square, in the smallest type that holds it."""
    return box_sums(marked.astype(np.min_scalar_type(size**2)), size)


def _run_sums(values: Array, size: int) -> Array:
    """Return the sum of each `size` consecutive rows, for an odd `size`.

    They are made of runs that double in length. Unlike a running total, these do not depend on
    where a tile starts.
    """
    count = len(values) - size + 1
    total = values[:count]
    summed = 1
    run = 2
    while run <= size:
        values = values[: -(run // 2)] + values[run // 2 :]
        if size & run:
            total = total + values[summed : summed + count]
            summed += run
        run *= 2
    return total


def commonest_around(
    values: Array, known: Array, classes: Array, size: int, *, centre_wins_ties: bool = False
) -> tuple[Array, Array]:
    """Find the commonest class in each `size` x `size` square.

    Parameters
    ----------
    values : ndarray
        The class of each cell, with a halo.
    known : ndarray of bool
        The cells that have a vote.
    classes : ndarray
        The classes to count. The earlier one wins a tie.
    size : int
    centre_wins_ties : bool
        Whether the class of the middle cell wins any tie that it is in.

    Returns
    -------
    winners : ndarray
        The commonest class. It is smaller than `values` by the halo.
    no_votes : ndarray of bool
        Where the square has no cell of the classes, so that its winner means nothing.
    """
    outer = Window(0, 0, *values.shape)
    inner = outer.grown(-(size // 2))
    vote_type = np.min_scalar_type(2 * size**2 + 1 if centre_wins_ties else size**2)
    max_votes = np.zeros(inner.shape, vote_type)
    best = np.zeros(inner.shape, np.min_scalar_type(len(classes)))
    for position, value in enumerate(classes):
        members = ((values == value) & known).astype(vote_type)
        votes = box_sums(members, size)
        if centre_wins_ties:
            votes = 2 * votes + members[inner.within(outer)]
        # Positions rise, so a maximum replaces a slow masked assignment.
        np.maximum(best, (votes > max_votes) * best.dtype.type(position), out=best)
        np.maximum(max_votes, votes, out=max_votes)
    # The extra value is there to be taken when there is no class at all.
    winners = np.append(classes, classes.dtype.type(0)).take(best)
    return winners, max_votes == 0


def majority(classes: Array, count: int, size: int) -> Array:
    """Return the commonest of `count` classes around each cell. The cell's own wins a tie.

    A cell of -1 has no vote, and stays as it is.
    """
    padded = np.pad(classes, size // 2, constant_values=_NO_CLASS)
    present = np.array([code for code in range(count) if (classes == code).any()], classes.dtype)
    winners, _ = commonest_around(padded, padded >= 0, present, size, centre_wins_ties=True)
    return np.where(classes < 0, classes, winners)


def gradient(heights: Array, widths: Array, lengths: Array) -> tuple[Array, Array]:
    """Return the rise per metre along rows and down columns, by Horn's method as in gdaldem.

    `heights` has a halo of one cell. `widths` and `lengths` are the size of each row's cells.
    """
    down = heights[:-2] + heights[1:-1] + heights[1:-1] + heights[2:]
    across = heights[:, :-2] + heights[:, 1:-1] + heights[:, 1:-1] + heights[:, 2:]
    along_rows = (down[:, 2:] - down[:, :-2]) / (8 * widths[:, None]).astype(heights.dtype)
    down_columns = (across[2:] - across[:-2]) / (8 * lengths[:, None]).astype(heights.dtype)
    # The centre has no weight, but a missing one must still make the result missing.
    along_rows += 0 * heights[1:-1, 1:-1]
    return along_rows, down_columns
