"""Run the jobs of a JSON file as QGIS's background tasks, and print the seconds of each."""

import json
import sys
import time
from pathlib import Path

from tests.plugin.harness import Log, in_background

CANCEL_POINTS = (0.1, 0.25, 0.4, 0.55, 0.7, 0.85)
"""The shares of a job's time after which it is cancelled."""
MIN_SECONDS_TO_CANCEL = 1


def seconds_to_finish(name, parameters):
    """Return how long a job takes."""
    log = Log()
    start = time.perf_counter()
    results = in_background(name, parameters, log)
    assert results, log.text
    return time.perf_counter() - start


def seconds_to_cancel(name, parameters, delay):
    """Return how long a job goes on, when it is cancelled some seconds after its start."""
    log = Log()
    cancel_time = time.perf_counter() + delay

    def meanwhile():
        if time.perf_counter() > cancel_time:
            log.cancel()

    in_background(name, parameters, log, meanwhile)
    return max(time.perf_counter() - cancel_time, 0)


def main():
    """Print the time of each job, and its slowest cancel if it is long enough to try."""
    times = []
    for name, parameters in json.loads(Path(sys.argv[1]).read_text()):
        seconds = min(seconds_to_finish(name, parameters) for _ in range(2))
        slowest_cancel = ""
        if seconds > MIN_SECONDS_TO_CANCEL:
            slowest_cancel = max(
                seconds_to_cancel(name, parameters, seconds * share) for share in CANCEL_POINTS
            )
        times.append([seconds, slowest_cancel])
    print(json.dumps(times))


if __name__ == "__main__":
    main()
