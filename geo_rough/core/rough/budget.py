"""The limits of a search for all reducts. It ends whole or with an error, never with a part."""

from ...errors import LimitError
from ...progress import Progress

MAX_REDUCTS = 1_000_000
MAX_STEPS = 10**10
"""A step looks at one row or pair of rows. This many take some minutes."""
_STEPS_PER_REPORT = 500_000


def too_large(reason: str) -> LimitError:
    """Return the error for a table whose reducts cannot all be listed."""
    return LimitError(
        f"this table is too large to list all reducts, as {reason}; "
        "leave some attributes out, or ask for one reduct"
    )


def smallest_first(reducts: list[tuple[int, ...]], limit: int) -> list[tuple[int, ...]]:
    """Return the reducts sorted by size, or raise a LimitError if there are too many."""
    if len(reducts) > limit:
        raise too_large(f"it has more than the limit of {limit:,}")
    return sorted(reducts, key=lambda reduct: (len(reduct), reduct))


class Budget:
    """A count of a search's steps, which enforces its limit and reports its progress.

    Attributes
    ----------
    share_done : float
        The search's own estimate of how far it is, from 0 to 1.
    """

    def __init__(self, progress: Progress) -> None:
        self.share_done = 0.0
        self._progress = progress
        self._spent = 0
        self._next_report = 0

    def spend(self, steps: int) -> None:
        """Count some steps, and raise a LimitError once there have been too many."""
        self._spent += steps
        if self._spent < self._next_report:
            return
        self._next_report = self._spent + _STEPS_PER_REPORT
        if self._spent > MAX_STEPS:
            raise too_large(f"the search passed its limit of {MAX_STEPS:,} steps")
        self._progress.report("Finding all reducts", min(self.share_done, 1.0))
