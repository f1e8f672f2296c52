"""Judges demonstrations against the env: repairs what it confirms, refuses what it contradicts."""

import math
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from imitation.data.spaces import Spaces
from imitation.demos.audit import audit
from imitation.demos.audit.endings import check_lengths
from imitation.demos.audit.findings import Audit, Finding
from imitation.demos.edits import edited
from imitation.demos.episodes import Recording
from imitation.demos.keys import DemoKeys
from imitation.demos.resampling import resampled
from imitation.demos.selection import Demonstrations, open_demos
from imitation.envs import Environment
from imitation.errors import ImitationError
from imitation.motion import RobotEnvironment
from imitation.verifying import dynamics, endings, glitches, ranges, resets
from imitation.verifying.choice import with_choice
from imitation.verifying.messages import ANYWAY
from imitation.verifying.predictors import predictor_of
from imitation.verifying.replay import repeats_exactly
from imitation.verifying.survey import Survey

MOST_RATIO = 200


@np.errstate(all="ignore")
def verified_demos(keys: DemoKeys, environment: Environment | None) -> Demonstrations | None:
    """The bundled ones are known to be sound."""
    if isinstance(environment, RobotEnvironment):
        return environment.demonstrations(keys)
    viewed, ratio = _viewed(keys, environment), _ratio_of_rates(keys, environment)
    target = viewed and AtItsRate(viewed.spaces, round(viewed.time_limit / ratio))
    demos = open_demos(keys, target, is_partial=viewed is not environment)
    if demos and environment and (stated := _stated_rate(demos, environment, viewed)):
        return verified_demos(replace(keys, fps=stated), environment)
    if demos is None or demos.audit.errors:
        return demos
    result = demos.audit
    if keys.verify and keys.path is not None:
        if viewed and result.target:
            with closing(Survey(viewed)) as survey:
                if viewed is environment and ratio == 1:
                    result = _judged(demos, survey)
                else:  # No step of the env can be retraced from these, but their units still show.
                    _check_units(result, survey)
        glitches.check(result)
        result.findings = [_final(each, result) for each in result.findings]
    if viewed and ratio != 1 and not result.errors:
        codec = viewed.spaces.observations
        is_continuous = not (codec.images or viewed.spaces.encoder or codec.whole.any())
        result.episodes, result.target = resampled(result.episodes, ratio, is_continuous), viewed
        seen = f"The states are resampled to the env's {ratio * (keys.fps or 1):g} steps a second"
        result.report("resampled", "info", f"{seen}. Any actions and rewards are left out.")
    demos = replace(demos, audit=result)
    if not result.errors:
        demos = with_choice(demos, environment)
        check_lengths(demos.selected)
    return demos


class AtItsRate(NamedTuple):
    """The env as a file would show it."""

    spaces: Spaces
    time_limit: int


def _viewed(keys: DemoKeys, environment: Environment | None) -> Environment | None:
    """The env with only those columns that the file has."""
    size = len(environment.spaces.observations.low) if environment else len(keys.columns)
    if max(keys.columns, default=-1) >= size:
        owner = "The env's observations have" if environment else "Without an env there are only"
        raise ImitationError(f"{owner} columns 0 to {size - 1}. Name those in demos.columns.")
    is_partial = environment and 0 < len(keys.columns) < size
    return environment.showing(sorted(keys.columns)) if environment and is_partial else environment


def _stated_rate(demos: Demonstrations, whole: Environment, viewed: object) -> float | None:
    """The file's own, where it is not the env's and no action lets the env judge it."""
    keys, rate = demos.keys, demos.recording.rate
    is_judged = viewed is whole and demos.recording.episodes[0].actions is not None
    if rate and keys.fps is None and keys.verify and not is_judged:
        with suppress(ImitationError):  # The env has no rate to compare it with.
            return rate if _ratio_of_rates(replace(keys, fps=rate), whole) != 1 else None
    return None


def _ratio_of_rates(keys: DemoKeys, environment: Environment | None) -> float:
    """How many of the env's steps one of the file's takes."""
    if keys.fps is None:
        return 1
    if environment is None:
        raise ImitationError("demos.fps resamples to an env's rate. Choose one, or leave it out.")
    ratio = environment.steps_a_second() / keys.fps
    if not 1 / MOST_RATIO <= ratio <= MOST_RATIO:
        raise ImitationError(
            f"demos.fps={keys.fps:g} is over {MOST_RATIO} times from the env's "
            f"{ratio * keys.fps:g} steps a second. Give the file's frames a second."
        )
    return 1 if math.isclose(ratio, 1, rel_tol=0.01) else ratio


def _check_units(result: Audit, survey: Survey) -> None:
    """The survey's env has only the file's columns, and so counts them anew."""
    keys = replace(result.keys, columns=np.argsort(np.argsort(result.keys.columns)).tolist())
    verdict = dynamics.Verdict(keys, predictor_of(survey, has_actions=False))
    ranges.check(replace(result, keys=keys), survey, verdict)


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
