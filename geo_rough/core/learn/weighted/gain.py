"""What a rule must be like, and how good a term is.

A term is judged by four sums over its rows: their slopes, their curvatures, the objects that it is
right about, and all its objects.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .. import tuning

NEVER_ZERO = 1e-9
_GRID = 2.0**20
_INFEASIBLE = -1e9
"""The merit of a term that fails its demands, before its shortfall is taken off too."""


@dataclass(frozen=True)
class Demands:
    """What every rule must be like.

    Attributes
    ----------
    cf : float
        Its CF must be above this.
    support : float
        The least number of objects that it is right about.
    cf_weights : ndarray
        What a row of each class counts in that CF.
    smoothing : float
        What is added to the curvature in its gain.
    condition_cost : float
        The share by which a condition must raise its gain.
    purity : float
        Its gain is multiplied by this power of its CF.
    attribute_share : float
        The share of the attributes, drawn at random, that each condition is chosen from.
    """

    cf: float
    support: float
    cf_weights: Array
    smoothing: float
    condition_cost: float
    purity: float
    attribute_share: float = 1.0


@dataclass(frozen=True)
class Gain:
    """The gain of one class's terms: their slope, over the root of their smoothed curvature.

    Attributes
    ----------
    demands : Demands
    least_right : float
        The least support, in the units of the third sum.
    """

    demands: Demands
    least_right: float

    def estimate(self, sums: Array) -> Array:
        """Return gains on a sample. With all four sums, a low CF or support lessens them."""
        gains = sums[0] / np.sqrt(sums[1] + self.demands.smoothing)
        if len(sums) > 2:
            cf = np.abs(sums[2]) / (sums[3] + NEVER_ZERO)
            reached = np.minimum(cf / min(self.demands.cf + tuning.CF_MARGIN, 1), 1)
            # The fourth power of the shortfall. With none, most rules would fail their count.
            gains *= np.square(np.square(reached)) * cf**self.demands.purity
            gains *= sums[2] >= self.least_right
        return np.asarray(gains)

    def exact(self, sums: Array) -> Array:
        """Return gains on all the rows. A term that fails its demands is below any other."""
        slope, curvature, right, size = sums
        cf = np.abs(right) / (size + NEVER_ZERO)
        gains = slope / np.sqrt(curvature + self.demands.smoothing) * cf**self.demands.purity
        surplus = np.minimum(right - self.demands.cf * size, right - self.least_right)
        return np.asarray(np.where(surplus > 1 / _GRID, gains, _INFEASIBLE + surplus))


def on_grid(amounts: Array) -> Array:
    """Return amounts rounded so that their sums are exact. Ties then stay ties on any machine."""
    return np.asarray(np.rint(amounts * _GRID) / _GRID)
