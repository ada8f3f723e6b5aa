"""What goes to standard error: progress bars, notes, warnings and errors."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from tqdm import tqdm

from ..adapters.backend import GeoBackend
from ..errors import DataNote, DataWarning, GeoRoughError
from ..progress import Progress
from ..spelling import spelled_by
from .options import Flags


class Bars(Progress):
    """Shows one bar at a time, and only on a terminal."""

    def __init__(self) -> None:
        self._stage = ""
        self._bar: Any = None

    def show(self, stage: str, fraction: float) -> None:
        if stage != self._stage:
            self.close()
            layout = "{desc:<22}{percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
            self._stage = stage
            self._bar = tqdm(
                desc=stage, total=1, leave=False, disable=None, bar_format=layout, miniters=0
            )
        self._bar.update(fraction - self._bar.n)

    def close(self) -> None:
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

    def show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            tqdm.write(f"{'Note' if category is DataNote else 'Warning'}: {message}", sys.stderr)

    with warnings.catch_warnings(action="always", category=DataWarning):
        warnings.showwarning = show_warning
        try:
            with spelled_by(Flags()), GeoBackend() as backend:
                backend.protect(inputs)
                yield backend, bars
        except (GeoRoughError, PermissionError) as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from None
        finally:
            bars.close()
