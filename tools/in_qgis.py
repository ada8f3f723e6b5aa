"""Runs a Python module in a real QGIS, with the built plugin installed in a fresh profile.

    python tools/in_qgis.py [--qgis VERSION] [--desktop] MODULE [ARGUMENT ...]

Without a version, the QGIS on the PATH is used if there is one. Otherwise micromamba makes one.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from build_plugin import ROOT, build

USUAL, OLDEST = "3.44", (3, 40)
CACHE = Path(os.environ.get("QGIS_ENVIRONMENTS") or Path.home() / ".cache/geo_rough")
_VERSION = "from qgis.core import Qgis; print(Qgis.version())"


def _on_path():
    """The Python of the QGIS on the PATH, if that is new enough."""
    program = shutil.which("qgis_process") or shutil.which("qgis")
    python = program and shutil.which("python3", path=Path(program).parent)
    if not python:
        return None
    asked = subprocess.run([python, "-c", _VERSION], capture_output=True, text=True)
    found = re.match(r"(\d+)\.(\d+)", asked.stdout)
    return [python] if found and tuple(map(int, found.groups())) >= OLDEST else None


def _made(version):
    if not shutil.which("micromamba"):
        sys.exit("There is no QGIS 3.40 or later on the PATH, and no micromamba to make one.")
    prefix = CACHE / f"qgis-{version}"
    if not (prefix / "bin/qgis_process").exists():
        create = ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, f"qgis={version}"], check=True)
    return ["micromamba", "run", "-p", prefix, "python"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qgis", default="")
    parser.add_argument("--desktop", action="store_true", help="start the desktop under Xvfb")
    parser.add_argument("module", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    python = None if options.qgis else _on_path()
    environment = {k: v for k, v in os.environ.items() if python or k != "PYTHONPATH"}
    python = python or _made(options.qgis or USUAL)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        with zipfile.ZipFile(build(home)) as archive:
            archive.extractall(home / "profiles/default/python/plugins")
        environment |= {
            "QGIS_CUSTOM_CONFIG_PATH": scratch,
            "XDG_RUNTIME_DIR": scratch,
            "PYTHONNOUSERSITE": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "LIBRARY_PYTHON": sys.executable,
            "QT_QPA_PLATFORM": "xcb" if options.desktop else "offscreen",
        }
        command = [*python, "-m", *options.module]
        if options.desktop:
            script, *arguments = options.module
            environment["SCRIPT_ARGUMENTS"] = "\n".join(arguments)
            desktop = [*python[:-1], "qgis", "--nologo", "--noversioncheck", "--code", script]
            command = ["xvfb-run", "-a", "-s", "-screen 0 1500x1000x24", *desktop]
        sys.exit(subprocess.run(command, cwd=ROOT, env=environment).returncode)


if __name__ == "__main__":
    main()
