"""Outputs that a program has open. On Windows, those cannot be replaced or deleted."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from pathlib import Path

from ...errors import OutputError
from ...paths import FileReference


class Holder:
    """The program that runs a job, if it may show earlier outputs. This one shows none."""

    def can_release(self, file: FileReference) -> bool:
        """Return whether it has a file open, or raise if replacing that would lose edits."""
        return False

    def released(self, files: Sequence[FileReference]) -> AbstractContextManager[None]:
        """Close what it has open of these, and open that again afterwards."""
        return nullcontext()


_holder: ContextVar[Holder | None] = ContextVar("holder", default=None)


def holder() -> Holder:
    """Return the holder of the running job."""
    return _holder.get() or Holder()


@contextmanager
def held_by(program: Holder) -> Iterator[None]:
    """Set the holder for one job."""
    token = _holder.set(program)
    try:
        yield
    finally:
        _holder.reset(token)


def check_writable(path: Path) -> None:
    """Refuse a file that is marked as read-only."""
    if path.is_file() and not os.access(path, os.W_OK):
        raise OutputError(f"{path} is read-only; allow writing to it, or choose another name")


def check_free(paths: Iterable[Path]) -> None:
    """Refuse files that could not be replaced."""
    for path in filter(Path.is_file, paths):
        check_writable(path)
        try:
            # Renaming a file to itself changes nothing, and fails where replacing it would.
            os.replace(path, path)
        except PermissionError:
            raise OutputError(
                f"{path} is open in another program; close it there, or choose another name"
            ) from None
