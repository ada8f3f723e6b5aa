"""Build dist/geo_rough-VERSION.zip: the QGIS plugin, with the engine inside."""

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
SUFFIXES = (".py", ".svg", ".html", ".css", ".js")
READABLE_FILE = 0o100644 << 16
"""The Unix mode of a plain file, where a ZIP entry keeps it."""
# The plugin repository wants these, and they are the publisher's to give.
PUBLISHER_VARIABLES = {
    "email": "PLUGIN_EMAIL",
    "repository": "PLUGIN_REPOSITORY",
    "tracker": "PLUGIN_TRACKER",
    "homepage": "PLUGIN_HOMEPAGE",
}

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


def _texts(folder, pattern):
    """Yield the relative name and the text of each file of a folder that the plugin needs."""
    for path in sorted(folder.glob(pattern)):
        if path.is_file() and path.suffix in SUFFIXES:
            yield path.relative_to(folder).as_posix(), path.read_text("utf-8")


def _metadata(version):
    author = os.environ.get("PLUGIN_AUTHOR") or "The geo_rough contributors"
    text = METADATA.format(version=version, author=author)
    for key, variable in PUBLISHER_VARIABLES.items():
        if value := os.environ.get(variable):
            # QGIS reads the file with configparser, for which % starts a substitution.
            text += f"{key}={value.replace('%', '%%')}\n"
    return text


def contents(version):
    """Return the text of each file of the plugin, by its name."""
    files = {"LICENSE": (ROOT / "LICENSE").read_text("utf-8")}
    for name, text in _texts(ROOT / "qgis_plugin", "**/*"):
        # Under a name of its own, the engine cannot clash with a geo_rough installed by pip.
        files[name] = re.sub(r"(?m)^from geo_rough\b", f"from {FOLDER}.engine", text)
    for pattern in ENGINE:
        for name, text in _texts(ROOT / "geo_rough", pattern):
            files[f"engine/{name}"] = text
    files["engine/__init__.py"] = f'__version__ = "{version}"\n'
    files["metadata.txt"] = _metadata(version)
    return files


def build(folder):
    """Write the plugin's ZIP into a folder, and return its path."""
    package_text = (ROOT / "geo_rough/__init__.py").read_text("utf-8")
    version = re.search(r'__version__ = "(.*)"', package_text)[1]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"geo_rough-{version}.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in contents(version).items():
            entry = zipfile.ZipInfo(f"{FOLDER}/{name}")
            entry.external_attr = READABLE_FILE
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return path


def main():
    """Build the plugin, and say what it still lacks for the plugin repository."""
    print(build(ROOT / "dist"))
    missing = [name for name in PUBLISHER_VARIABLES.values() if not os.environ.get(name)]
    if missing:
        print(f"To upload it to the plugin repository, set {', '.join(missing)}.", file=sys.stderr)


if __name__ == "__main__":
    main()
