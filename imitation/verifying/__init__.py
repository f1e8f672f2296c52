"""Judges demonstrations against the env: repairs what it confirms, refuses what it contradicts."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from imitation.demos.audit import audit
from imitation.demos.audit.endings import check_lengths
from imitation.demos.audit.findings import Audit, Finding
from imitation.demos.edits import edited
from imitation.demos.episodes import Recording
from imitation.demos.keys import DemoKeys
from imitation.demos.selection import Demonstrations, open_demos
from imitation.envs import Environment
from imitation.verifying import dynamics, endings, glitches, ranges, resets
from imitation.verifying.messages import ANYWAY
from imitation.verifying.replay import repeats_exactly
from imitation.verifying.survey import Survey


@np.errstate(all="ignore")
def verified_demos(keys: DemoKeys, environment: Environment | None) -> Demonstrations | None:
    """The bundled ones are known to be sound."""
    demos = open_demos(keys, environment)
    if demos is None or demos.audit.errors:
        return demos
    result = demos.audit
    if keys.verify and keys.path is not None:
        if environment and result.target:
            with closing(Survey(environment)) as survey:
                result = _judged(demos, survey)
        glitches.check(result)
        result.findings = [_final(each, result) for each in result.findings]
    if not result.errors:
        check_lengths(result)
    return replace(demos, audit=result)


def _judged(demos: Demonstrations, survey: Survey) -> Audit:
    environment, verdict = survey.environment, dynamics.Verdict(demos.keys, is_reproduced=True)
    is_marked = len(demos.recording.flags) > 1 and not demos.recording.file_order
    is_doubted = any(each.severity == "warning" for each in demos.audit.findings)
    # Retracing takes far fewer steps, which matters in a slow simulator.
    if is_doubted or not (is_marked and repeats_exactly(demos.audit.episodes, survey)):
        verdict = dynamics.judge(demos, survey)
    if errors := [each for each in verdict.findings if each.severity == "error"]:
        result = replace(demos.audit, findings=[])  # Any other finding may follow from these.
        if errors[0].code in ("contradicted", "other_rate"):  # The ranges may say why.
            ranges.check(result, survey, verdict)
        return replace(result, findings=result.findings or errors)
    recording, keys, marks = _in_episodes(demos.recording, verdict, survey)
    if any(each.severity == "error" for each in marks):
        return replace(demos.audit, findings=marks)
    result = audit(recording, environment, keys)
    has_jumps = any(each.code == "discontinuity" for each in result.findings)
    if has_jumps and keys.repair and resets.explains_jumps(result.episodes, verdict.predictor):
        verdict.settled.add("discontinuity")
    result.findings = [
        *verdict.findings,
        *marks,
        *(each for each in result.findings if each.code not in verdict.settled),
    ]
    repaired = [each.code for each in (*verdict.findings, *marks) if each.code != "other_dynamics"]
    result.repairs = [*repaired, *result.repairs]
    ranges.check(result, survey, verdict)
    endings.check(result, survey, verdict.predictor)
    return result


def _in_episodes(
    recording: Recording, verdict: dynamics.Verdict, survey: Survey
) -> tuple[Recording, DemoKeys, list[Finding]]:
    """Each episode's first steps can be skipped only once it is known where they are."""
    later = 0 if recording.has_boundaries else verdict.keys.skip_steps
    keys = replace(verdict.keys, skip_steps=verdict.keys.skip_steps - later)
    recording = edited(recording, keys, survey.environment)
    recording, keys, marks = resets.marked(recording, keys, survey, verdict.predictor)
    recording = edited(recording, DemoKeys(skip_steps=later)) if later else recording
    return recording, replace(keys, skip_steps=keys.skip_steps + later), marks


def _final(finding: Finding, result: Audit) -> Finding:
    """A doubt that would spoil a run, and that nothing has settled, stops it."""
    spoils = {
        "actions_rescaled": True,
        "axes_swapped": result.keys.layout is None,
        "no_boundaries": result.target is not None,
    }
    is_open = finding.severity == "warning" and finding.code not in result.repairs
    if not (is_open and spoils.get(finding.code) and result.keys.repair):
        return finding
    return Finding(finding.code, "error", f"{finding.message} {ANYWAY}")
