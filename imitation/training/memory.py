"""Refuses, before training, a buffer that memory cannot hold."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from imitation.data.spaces import Spaces
from imitation.errors import ImitationError

LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # Of cgroups 2 and 1.


def refuse_beyond_memory(buffer_sizes: Mapping[str, int], spaces: Spaces) -> None:
    """Memory is taken as the buffer fills, so a run would otherwise be killed hours in."""
    if not hasattr(os, "sysconf"):  # Windows refuses the allocation itself.
        return
    memory = min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *cgroup_limits()])
    codec = spaces.observations
    observation_bytes = codec.size // codec.frames if codec.frames else 2 * 4 * codec.size
    row_bytes = observation_bytes + 4 * spaces.actions.size + 7  # A reward and three flags.
    for key, rows in buffer_sizes.items():
        if rows * row_bytes > memory:
            raise ImitationError(
                f"{key}={rows} needs {rows * row_bytes / 1e9:,.1f} GB, and this run may use "
                f"{memory / 1e9:,.1f}. Lower it to well below {memory // row_bytes:.1e}."
            )


def cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """The bytes that a container or a Slurm job may use. Each enclosing group has its limit."""
    groups = root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else []:
        _, controller, name = line.split(":", 2)
        if controller in LIMIT_FILES:
            own = Path(name.lstrip("/"))
            for group in (own, *own.parents):
                limit = root / "sys/fs/cgroup" / controller / group / LIMIT_FILES[controller]
                with suppress(OSError, ValueError):  # No such file, or "max".
                    yield int(limit.read_text())
