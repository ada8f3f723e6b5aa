"""Telling the rasters that geo_rough wrote from a user's own."""

import html
import re
from pathlib import Path

_MARK = re.compile(rb'<(?:MDI key|Item name)="GEO_ROUGH">([^<]*)<')
_HEAD_BYTES = 1 << 16


def content_of(path: Path) -> str | None:
    """Return what one of our rasters holds, such as `cf`, or None for any other file.

    The main file of a map has `main` in front. The mark is in the file itself, and in the
    auxiliary file beside it.
    """
    if not path.is_file():
        return None
    for file in (path, path.with_name(f"{path.name}.aux.xml")):
        if not file.is_file():
            continue
        with file.open("rb") as handle:
            mark = _MARK.search(handle.read(_HEAD_BYTES))
        if mark:
            return html.unescape(mark[1].decode("utf-8", "replace"))
    return None
