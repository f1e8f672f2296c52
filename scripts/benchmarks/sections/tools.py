"""Reading, recording, sweeping and reporting."""

import sys
from collections.abc import Iterator

from benchmarks.jobs import Job
from benchmarks.plan import DRIVERS, Plan, Setting


def reading(plan: Plan) -> Iterator[Setting]:
    yield _own_table(plan, "reading")


def cameras(plan: Plan) -> Iterator[Setting]:
    yield _own_table(plan, "cameras", alone=True)


def slow(plan: Plan) -> Iterator[Setting]:
    yield _own_table(plan, "slow")


def launchers(plan: Plan) -> Iterator[Setting]:
    yield _own_table(plan, "launchers", alone=True)


def latency(plan: Plan) -> Iterator[Setting]:
    yield _own_table(plan, "latency", alone=True)


def report(plan: Plan) -> Iterator[Setting]:
    yield _own_table(plan, "report")


def _own_table(plan: Plan, name: str, alone: bool = False) -> Setting:
    """A driver whose summary is its table."""
    command = (sys.executable, str(DRIVERS / f"{name}.py"), *plan.overrides)
    return Setting(
        name, "table", [Job(plan.out / "runs" / name / "table" / "0", command, None, alone)]
    )
