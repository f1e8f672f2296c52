"""What an audit reports, and the env that it compares with."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import numpy as np

from imitation.data.nested import width
from imitation.data.spaces import Spaces
from imitation.demos.audit.statistics import Ranges
from imitation.demos.episodes import Episode, Recording, mean_return
from imitation.demos.keys import DemoKeys

Severity = Literal["error", "warning", "info"]
MOST_LISTED = 100


class Finding(NamedTuple):
    code: str
    severity: Severity
    message: str
    """What was seen, its likely cause, and the override that repairs it."""

    def describe(self) -> dict[str, str]:
        return self._asdict()


class Target(Protocol):
    """The env in which demonstrations are to be used."""

    @property
    def spaces(self) -> Spaces: ...

    @property
    def time_limit(self) -> int: ...


@dataclass
class Audit:
    recording: Recording
    target: Target | None
    keys: DemoKeys
    episodes: list[Episode]
    """As repaired."""
    ranges: dict[str, Ranges] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def reference_return(self) -> float | None:
        """Within the env's time limit, without the episodes that were stopped long before it.

        None if those are most of the data, since the rest may then be just the failures.
        """
        if self.target is None:
            return mean_return(self.episodes)
        limit = self.target.time_limit
        whole = [e for e in self.episodes if e.terminated or 2 * len(e) >= limit]
        steps = [sum(map(len, each)) for each in (whole, self.episodes)]
        if 2 * len(whole) < len(self.episodes) or 2 * steps[0] < steps[1]:
            return None
        return mean_return([e.part(0, limit) if len(e) > limit + 1 else e for e in whole])

    def report(self, code: str, severity: Severity, message: str) -> None:
        self.findings.append(Finding(code, severity, message))

    def repair(self, episodes: Iterable[Episode]) -> None:
        """Of the latest finding."""
        if self.keys.repair:
            self.episodes = list(episodes)
            self.repairs.append(self.findings[-1].code)

    def dropping(self, key: str, numbers: Iterable[int]) -> str | None:
        """The override, with those already dropped. None if it is too long to print whole."""
        given, wanted = np.unique(np.array(getattr(self.keys, key), int)), list(numbers)
        if key == "drop_columns":  # They are counted among those left, and the key counts all.
            in_file = np.arange(width(self.episodes[0].observations) + len(given))
            given, wanted = in_file[given], np.delete(in_file, given)[wanted].tolist()
        listed = ",".join(map(str, sorted({*given.tolist(), *wanted})))
        return f"demos.{key}=[{listed}]" if len(wanted) <= MOST_LISTED else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
