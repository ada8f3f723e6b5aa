"""The one object through which long work reports progress and is cancelled."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from .errors import CancelledError

Item = TypeVar("Item")


@contextmanager
def ended(items: Iterable[object]) -> Iterator[None]:
    """Close a generator on leaving. A traceback would keep it, and its threads, alive."""
    try:
        yield
    finally:
        if isinstance(items, Generator):
            items.close()


class Progress:
    """Shows how far a job has come, and can cancel it.

    This one is silent. Override `show` and `cancelled`, and give yours to a job as `progress`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> class Stages(gr.Progress):
    ...     seen = set()
    ...     def show(self, stage, fraction):
    ...         self.seen.add(stage)
    >>> roads = gr.Distance("road", "sample_layers/roads.gpkg")
    >>> model = gr.fit("sample_layers/parcels.gpkg", "land_use", [roads], progress=Stages())
    >>> "Learning rules" in Stages.seen
    True
    """

    def show(self, stage: str, fraction: float) -> None:
        """Show a stage and the fraction of it that is done. The job's own thread calls this."""

    def cancelled(self) -> bool:
        """Return whether the job should stop. It is asked often, and from any thread."""
        return False

    def check(self) -> None:
        """Raise CancelledError if the job should stop."""
        if self.cancelled():
            raise CancelledError("cancelled")

    def report(self, stage: str, fraction: float) -> None:
        """Heed a cancel, and then show how far a stage has come."""
        self.check()
        self.show(stage, fraction)

    def track(self, stage: str, items: Iterable[Item], total: int) -> Iterator[Item]:
        """Yield the items, and report after each."""
        with ended(items):
            self.report(stage, 0.0)
            for done, item in enumerate(items, 1):
                yield item
                self.report(stage, done / total)

    def watch(
        self, items: Iterable[Item], stage: str = "", total: int = 0, *, every: int = 500
    ) -> Iterator[Item]:
        """Yield many quick items, and report now and then. With no total, only heed a cancel."""
        rest = iter(items)
        done = 0
        while batch := list(islice(rest, every)):
            if total > every:
                self.report(stage, min(done / total, 1.0))
            self.check()
            yield from batch
            done += len(batch)

    def quiet(self) -> "Progress":
        """Return the progress of a step within a stage, which shows nothing but heeds a cancel."""
        inner = Progress()
        inner.cancelled = self.cancelled  # type: ignore[method-assign]
        return inner


SILENT = Progress()
