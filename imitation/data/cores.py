"""How many cores a run takes with `cores=auto`."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

MOST_CORES = 4  # With more, each would have a single env to step.
LOOKS = 3  # At what else is running, a millisecond apart.


def allowed_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # A container may see all cores, and have a share of them.
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, int(quota) // int(period))
    return max(1, cores)


def free_cores() -> int:
    """This process's own is one of them."""
    idle = (os.cpu_count() or 1) - min(_running_elsewhere() for _ in range(LOOKS))
    return max(1, min(allowed_cores(), idle, MOST_CORES))


def _running_elsewhere() -> int:
    time.sleep(0.001)
    try:
        return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0]) - 1
    except OSError:
        return 0
