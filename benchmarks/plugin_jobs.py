"""Runs in QGIS: the jobs in a JSON file, as background tasks. It prints the seconds of each."""

import json
import sys
import time
from pathlib import Path

from tests.plugin.harness import Log, in_background


def seconds(name, parameters, cancel_after=None):
    """To the end of the job, or from a cancel to its end."""
    log, start = Log(), time.perf_counter()

    def meanwhile():
        if cancel_after and time.perf_counter() - start > cancel_after:
            log.cancel()

    results = in_background(name, parameters, log, meanwhile)
    assert results or cancel_after, log.textLog()
    return max(time.perf_counter() - start - (cancel_after or 0), 0)


times = []
for name, parameters in json.loads(Path(sys.argv[1]).read_text()):
    whole = min(seconds(name, parameters) for _ in range(2))
    shares = (0.1, 0.25, 0.4, 0.55, 0.7, 0.85) if whole > 1 else ()
    times.append([whole, max((seconds(name, parameters, whole * s) for s in shares), default="")])
print(json.dumps(times))
