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
from ..spelling import Spelling, spelled_by

_IRREGULAR = {
    "layer": "LAYER",
    "sources": "--source NAME=PATH",
    "fields": "--field NAME=OTHER",
    "class_names": "--class-name CODE=NAME",
}


class Bars(Progress):
    """One bar at a time, shown only on a terminal."""

    def __init__(self) -> None:
        self._stage = ""
        self._bar: Any = None

    def show(self, stage: str, fraction: float) -> None:
        if stage != self._stage:
            self.close()
            layout = "{desc:<22}{percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
            self._stage, self._bar = (
                stage,
                tqdm(desc=stage, total=1, leave=False, disable=None, bar_format=layout, miniters=0),
            )
        self._bar.update(fraction - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._stage, self._bar = "", None


class Flags(Spelling):
    """Options as the command line has them."""

    def option(self, key: str) -> str:
        return _IRREGULAR.get(key, "--" + key.replace("_", "-"))


@contextmanager
def job_context() -> Iterator[tuple[GeoBackend, Progress]]:
    """A job's backend and progress. Bad input ends it with one line, and no traceback."""
    bars, shown = Bars(), set()

    def show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            tqdm.write(f"{'Note' if category is DataNote else 'Warning'}: {message}", sys.stderr)

    with warnings.catch_warnings(action="always", category=DataWarning):
        warnings.showwarning = show_warning
        try:
            with spelled_by(Flags()), GeoBackend() as backend:
                yield backend, bars
        except (GeoRoughError, PermissionError) as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from None
        finally:
            bars.close()
