"""Run a Python module in a real QGIS, with the built plugin installed in a fresh profile.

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

USUAL_VERSION = "3.44"
OLDEST_VERSION = (3, 40)
CACHE = Path(os.environ.get("QGIS_ENVIRONMENTS") or Path.home() / ".cache/geo_rough")
_PRINT_VERSION = "from qgis.core import Qgis; print(Qgis.version())"


def _python_on_path():
    """Return the command for the Python of the QGIS on the PATH, if that is new enough."""
    program = shutil.which("qgis_process") or shutil.which("qgis")
    if not program:
        return None
    python = shutil.which("python3", path=Path(program).parent)
    if not python:
        return None
    printed = subprocess.run([python, "-c", _PRINT_VERSION], capture_output=True, text=True).stdout
    version = re.match(r"(\d+)\.(\d+)", printed)
    if not version or (int(version[1]), int(version[2])) < OLDEST_VERSION:
        return None
    return [python]


def _python_by_micromamba(version):
    """Return the command for the Python of a QGIS in the cache, which is installed if need be."""
    if not shutil.which("micromamba"):
        sys.exit("There is no QGIS 3.40 or later on the PATH, and no micromamba to make one.")
    prefix = CACHE / f"qgis-{version}"
    if not (prefix / "bin/qgis_process").exists():
        create = ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, f"qgis={version}"], check=True)
    return ["micromamba", "run", "-p", prefix, "python"]


def main():
    """Install the plugin, run the module, and exit with its status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qgis", default="")
    parser.add_argument("--desktop", action="store_true", help="start the desktop under Xvfb")
    parser.add_argument("module", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    environment = dict(os.environ)
    python = None if options.qgis else _python_on_path()
    if python is None:
        # Only a QGIS of the system may need PYTHONPATH to find its modules.
        environment.pop("PYTHONPATH", None)
        python = _python_by_micromamba(options.qgis or USUAL_VERSION)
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
