"""What goes to standard error: progress bars, notes, warnings and errors."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from tqdm import tqdm

from ..adapters.backend import GeoBackend
from ..errors import DataNote, GeoRoughError, listening
from ..progress import Progress
from ..spelling import spelled_by
from .options import Flags


class Bars(Progress):
    """Shows one bar at a time, and only on a terminal."""

    def __init__(self) -> None:
        self._stage = ""
        self._bar: Any = None

    def show(self, stage: str, fraction: float) -> None:
        """Move the stage's bar, which replaces that of the stage before."""
        if stage != self._stage:
            self.close()
            layout = "{desc:<22}{percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
            self._stage = stage
            self._bar = tqdm(
                desc=stage, total=1, leave=False, disable=None, bar_format=layout, miniters=0
            )
        self._bar.update(fraction - self._bar.n)

    def close(self) -> None:
        """Take the bar off the screen."""
        if self._bar is not None:
            self._bar.close()
        self._stage = ""
        self._bar = None


@contextmanager
def job_context(*inputs: object) -> Iterator[tuple[GeoBackend, Progress]]:
    """Give a job its backend and progress. Bad input ends it with one line, and no traceback.

    `inputs` are files that the command reads itself, which no output may replace.
    """
    bars = Bars()
    shown = set()

    def show(warning: Warning | str, *_: Any, **__: Any) -> None:
        if str(warning) not in shown:
            shown.add(str(warning))
            kind = "Note" if isinstance(warning, DataNote) else "Warning"
            tqdm.write(f"{kind}: {warning}", sys.stderr)

    # The job's own warnings go past Python's filters, which a library's threads can upset.
    with listening(show), warnings.catch_warnings():
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            with spelled_by(Flags()), GeoBackend() as backend:
                backend.protect(inputs)
                yield backend, bars
        except (GeoRoughError, PermissionError) as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from None
        finally:
            bars.close()
