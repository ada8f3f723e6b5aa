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
    """Silent by default. A front end overrides `show` and `cancelled`."""

    def show(self, stage: str, fraction: float) -> None:
        """Called from the job's own thread, with a fraction from 0 to 1."""

    def cancelled(self) -> bool:
        return False

    def check(self) -> None:
        if self.cancelled():
            raise CancelledError("cancelled")

    def report(self, stage: str, fraction: float) -> None:
        self.check()
        self.show(stage, fraction)

    def track(self, stage: str, items: Iterable[Item], total: int) -> Iterator[Item]:
        with ended(items):
            self.report(stage, 0.0)
            for done, item in enumerate(items, 1):
                yield item
                self.report(stage, done / total)

    def watch(
        self, items: Iterable[Item], stage: str = "", total: int = 0, *, every: int = 500
    ) -> Iterator[Item]:
        """Like `track`, for many quick items. With no total it only heeds a cancel."""
        rest, done = iter(items), 0
        while batch := list(islice(rest, every)):
            if total > every:
                self.report(stage, min(done / total, 1.0))
            self.check()
            yield from batch
            done += len(batch)

    def quiet(self) -> "Progress":
        """For a step within a stage: it shows nothing, but heeds a cancel."""
        inner = Progress()
        inner.cancelled = self.cancelled  # type: ignore[method-assign]
        return inner


SILENT = Progress()
