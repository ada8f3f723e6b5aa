"""Atomic writing. Files are made in a folder beside their place, and moved there when whole."""

import os
import shutil
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...errors import GeoRoughError, OutputError
from ...paths import FileReference
from .checks import sidecars
from .holders import check_free, holder

DRAFTS = ".geo_rough-"
"""The start of the name of a folder of drafts."""
_SPARE_BYTES = 1 << 16


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """Give a path to write instead of `target`, in a folder that is removed afterwards."""
    missing = [folder for folder in target.absolute().parents if not folder.exists()]
    # On Windows, tempfile's folders admit only their owner, and files keep that when moved out.
    drafts = target.with_name(DRAFTS + uuid.uuid4().hex[:8])
    try:
        drafts.mkdir(parents=True)
        yield drafts / target.name
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, GeoRoughError):
            raise
        cause = getattr(error, "strerror", None) or error
        raise OutputError(f"cannot write {target}: {cause}") from error
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        for folder in missing:
            # This fails for a folder that holds anything.
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def staged(target: Path, stale: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a draft's path, then move it and all beside it into place, and remove `stale` files."""
    with drafting(target) as draft:
        yield draft
        # The draft itself goes last.
        main_name = draft.name.lower()
        files = sorted(draft.parent.iterdir(), key=lambda file: file.name.lower() == main_name)
        publish(files, target.parent, stale)


def check_whole(file: Path) -> None:
    """Raise if the disk is full, and otherwise see the file safely onto it."""
    with file.open("r+b") as handle:
        # GDAL writes its last bytes on closing, where a full disk raises nothing. But a file
        # that was cut short that way has no room to grow.
        size = handle.seek(0, os.SEEK_END)
        handle.write(bytes(_SPARE_BYTES))
        handle.truncate(size)
        os.fsync(handle.fileno())


def publish(files: Sequence[Path], folder: Path, stale: Iterable[Path] = ()) -> None:
    """Move drafts into a folder, in order: all of them or, after any failure, none."""
    for file in files:
        check_whole(file)
    places = [folder / file.name for file in files]
    unwanted = list(stale)
    for place in places:
        unwanted += sidecars(place)
    touched = list(dict.fromkeys([*unwanted, *places]))
    with holder().released([FileReference(path, {}) for path in touched]):
        earlier = [path for path in touched if path.is_file()]
        check_free(earlier)
        for file, place in zip(files, places, strict=True):
            if place in earlier:
                shutil.copymode(place, file)
        aside = files[0].parent / "earlier"
        aside.mkdir()
        # The last file is replaced in one step, so that its name is never without a whole file.
        moves = [(path, aside / path.name) for path in earlier if path != places[-1]]
        _move_all([*moves, *zip(files, places, strict=True)])


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Make all the moves, or after a failure undo those that were made."""
    moved = []
    try:
        for source, place in moves:
            source.replace(place)
            moved.append((source, place))
    except BaseException:
        for source, place in reversed(moved):
            place.replace(source)
        raise


def write_text(target: Path, text: str) -> None:
    """Write a text file in UTF-8, whole or not at all."""
    with staged(target) as draft:
        draft.write_text(text, encoding="utf-8")
