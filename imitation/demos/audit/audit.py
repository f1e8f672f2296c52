"""Runs the checks in order. One that fails makes those which rely on it meaningless."""

from dataclasses import dataclass, field, replace

import numpy as np

from imitation.demos.audit.continuity import continuity
from imitation.demos.audit.endings import endings
from imitation.demos.audit.findings import Finding, Target
from imitation.demos.audit.ranges import Ranges
from imitation.demos.audit.values import misfits, non_finite, out_of_bounds, out_of_range
from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import Demos

ROLES = ("observations", "actions", "rewards", "next_observations")


@dataclass
class Audit:
    episodes: list[Episode]
    """As repaired."""
    ranges: dict[str, Ranges] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


@np.errstate(all="ignore")
def audit(recording: Recording, target: Target | None, keys: Demos) -> Audit:
    result = Audit(recording.episodes)

    def report(*findings: Finding) -> None:
        for finding in findings:
            result.findings.append(finding)
            if finding.repair and keys.repair:
                result.episodes = finding.repair(result.episodes)
                result.repairs.append(finding.code)

    if target is not None:
        report(*misfits(result.episodes, target, keys))
        if result.errors or (result.findings and not keys.repair):
            target = None
    for role in ROLES:
        arrays = [getattr(episode, role) for episode in result.episodes]
        if all(array is not None for array in arrays):
            result.ranges[role] = Ranges.of(arrays)
    broken = [role for role, ranges in result.ranges.items() if not ranges.finite]
    if "observations" in broken and "next_observations" in broken:
        broken.remove("next_observations")
    report(*(non_finite(result.episodes, recording.numbers, role, keys) for role in broken))
    if keys.terminated is None and recording.has_boundaries:
        limit = target.time_limit if target else None
        report(*endings(recording, limit, keys))
    if not broken:
        if target is not None and "actions" in result.ranges:
            report(*out_of_bounds(result.episodes, result.ranges["actions"], target))
        report(*out_of_range(result.episodes, result.ranges["observations"], target))
        report(*continuity(replace(recording, episodes=result.episodes), target, keys))
    return result
