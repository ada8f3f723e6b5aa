"""Timing, and printing Markdown tables."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
GEO_ROUGH = [sys.executable, "-m", "geo_rough"]


@dataclass(frozen=True)
class Options:
    data: Path | None
    scratch: Path
    peers: str | None
    quick: bool
    match: str

    def folder(self, name):
        """A data set's folder, or None, with a word, where it is not there."""
        if self.data and (self.data / name).is_dir():
            return self.data / name
        print(f"(skipped: no {name} in the data folder)")
        return None

    def peer(self, *arguments):
        """The seconds that a job of peer_jobs.py reports, and its peak memory in MB."""
        if not self.peers:
            return float("nan"), float("nan")
        _, megabytes, printed = process([self.peers, ROOT / "benchmarks/peer_jobs.py", *arguments])
        return float(printed.split()[-1]), megabytes


def timed(work, repeats=1):
    """The least seconds of some runs, and the result."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


# A child inherits its parent's peak memory, so a small process stands between them.
_MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def process(command):
    """A whole process's seconds, peak memory in MB, and standard output."""
    ended = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, text=True
    )
    if ended.returncode:
        raise RuntimeError(ended.stderr)
    printed, seconds, peak = f". {ended.stdout}".rsplit(maxsplit=2)
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024), printed


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    texts = (
        f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
        for cell in cells
        if isinstance(cell, float)
    )
    print(
        "|",
        " | ".join(next(texts) if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )
