"""Builds dist/geo_rough-VERSION.zip: the QGIS plugin, with the engine inside."""

import os
import re
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDER = "georough"
ROOT_MODULES = ("errors", "names", "options", "paths", "progress", "schema", "spelling", "threads")
ENGINE = (
    *(f"{name}.py" for name in ROOT_MODULES),
    *(f"{name}/**/*" for name in ("core", "present", "spatial", "workflow")),
)
# The plugin repository wants these, and they are the publisher's to give.
SETTINGS = ("email", "repository", "tracker", "homepage")

METADATA = """\
[general]
name=geo_rough
version={version}
qgisMinimumVersion=3.40
qgisMaximumVersion=4.99
supportsQt6=True
description=Classify rasters and features with IF-THEN rules that you can read
about=Learns rules by rough sets from rasters, fields and spatial constraints such as the distance
    to a road, and maps the classes with their certainty. The algorithms are in the Processing
    toolbox. It needs Python 3.11 or later, and nothing that QGIS does not already have.
author={author}
category=Analysis
hasProcessingProvider=yes
tags=classification,land use,land cover,rough sets,rules,machine learning,remote sensing,processing
icon=icon.svg
license=MIT
experimental=False
"""


def _kept(folder, pattern):
    files = (path for path in sorted(folder.glob(pattern)) if path.is_file())
    return [path for path in files if path.suffix in (".py", ".svg", ".html", ".css", ".js")]


def contents(version):
    files = {"LICENSE": (ROOT / "LICENSE").read_text("utf-8")}
    for path in _kept(ROOT / "qgis_plugin", "**/*"):
        # Under a name of its own, the engine cannot clash with a geo_rough installed by pip.
        text = re.sub(r"(?m)^from geo_rough\b", f"from {FOLDER}.engine", path.read_text("utf-8"))
        files[path.relative_to(ROOT / "qgis_plugin").as_posix()] = text
    for pattern in ENGINE:
        for path in _kept(ROOT / "geo_rough", pattern):
            files[f"engine/{path.relative_to(ROOT / 'geo_rough').as_posix()}"] = path.read_text(
                "utf-8"
            )
    files["engine/__init__.py"] = f'__version__ = "{version}"\n'
    given = {key: os.environ.get(f"PLUGIN_{key.upper()}") for key in SETTINGS}
    author = os.environ.get("PLUGIN_AUTHOR") or "The geo_rough contributors"
    lines = "".join(f"{key}={value}\n" for key, value in given.items() if value)
    files["metadata.txt"] = METADATA.format(version=version, author=author) + lines.replace(
        "%", "%%"
    )
    return files


def build(folder):
    version = re.search(r'__version__ = "(.*)"', (ROOT / "geo_rough/__init__.py").read_text())[1]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"geo_rough-{version}.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in contents(version).items():
            entry = zipfile.ZipInfo(f"{FOLDER}/{name}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    print(build(ROOT / "dist"))
    names = (f"PLUGIN_{key.upper()}" for key in SETTINGS)
    if missing := [name for name in names if not os.environ.get(name)]:
        print(f"To upload it to the plugin repository, set {', '.join(missing)}.", file=sys.stderr)
