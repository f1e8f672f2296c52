"""The env's verdict on a file's units, actions and order of columns."""

from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from imitation.data.codecs import Nested
from imitation.demos.audit.findings import Finding
from imitation.demos.edits import edited
from imitation.demos.keys import DemoKeys
from imitation.demos.selection import Demonstrations
from imitation.errors import ImitationError
from imitation.verifying import messages
from imitation.verifying.predictors import Predictor, Simulated, predictor_of
from imitation.verifying.readings import AS_GOOD, REPRODUCED, Reading, Trial
from imitation.verifying.survey import Steps, Survey


class Proof(NamedTuple):
    """What another reading must do. A fitted model errs by itself, so it can show less."""

    confirmed: float
    """The share of the misfit that the reading may leave, for a repair."""
    likely: float
    """The same, for a refusal."""
    least_gain: float
    """In misses, summed over the columns."""


BY_SIMULATOR, BY_FIT = Proof(0.25, 0.4, 0.01), Proof(0.4, 0.55, 0.25)
CLEARLY = 1.5  # Times the misfit.
OTHER, CONTRADICTED = 0.2, 0.45  # A column's bias, or its slope's from 1 as a share.
RATES, SAME_RATE = (2, 3, 4, 5, 10, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 10), 0.15


@dataclass
class Verdict:
    keys: DemoKeys
    """With the overrides that the env confirmed."""
    predictor: Predictor | None = None
    findings: list[Finding] = field(default_factory=list)
    settled: set[str] = field(default_factory=set)
    """The audit's guesses that the env has decided."""
    is_reproduced: bool = False
    """Whether the simulator takes the file's steps as they were recorded."""


def judge(demos: Demonstrations, survey: Survey) -> Verdict:
    keys, recording = demos.keys, demos.recording
    if not survey.is_numeric:
        return Verdict(keys)
    unset: dict[str, Any] = {key: getattr(DemoKeys, key) for key in messages.BETTER_READINGS}
    episodes = edited(recording, replace(keys, **unset)).episodes
    predictor = predictor_of(survey, has_actions=episodes[0].actions is not None)
    trial = Trial(episodes, predictor, survey)
    given = start = Reading.of(keys, len(predictor.usable))
    verdict = Verdict(keys, predictor)

    # An env without names for its numbers may take parts in the file's order, or sorted.
    is_flat = not isinstance(survey.spaces.observations, Nested)
    if is_flat and recording.file_order and not keys.columns and not keys.drop_columns:
        as_written = replace(given, columns=tuple(np.argsort(recording.file_order).tolist()))
        if (told := _told_apart(trial, as_written, given)) is None:
            return replace(verdict, findings=[messages.unknown_order(as_written, given)])
        start = told
    if not trial.can_judge:
        return verdict

    best = _needed(trial, trial.best(start), start)
    is_sure = best == start or _improves(trial, best, start, for_repair=True)
    is_sure &= not predictor.is_simulator or trial.misfit(best) < REPRODUCED
    names = recording.columns.get("observations", [])
    for key, value in best.as_keys().items():
        if value == given.as_keys()[key]:
            continue
        is_ours = key != "scale_columns" and getattr(keys, key) in (unset[key], [])
        is_repaired = is_sure and is_ours and keys.repair
        verdict.findings.append(messages.better_reading(key, value, names, is_repaired))
        verdict.keys = replace(verdict.keys, **{key: value})
    if any(each.code == "actions_rescaled" for each in demos.audit.findings):
        stretched = trial.misfit(replace(best, action_range=(-1.0, 1.0)))
        if stretched > CLEARLY * trial.misfit(best) + AS_GOOD:
            verdict.settled.add("actions_rescaled")
    if predictor.is_simulator:
        contradiction = _contradiction(trial.steps(best), predictor, survey)
        verdict.findings += [contradiction] if contradiction else []
        verdict.is_reproduced = not contradiction and trial.misfit(best) < REPRODUCED
    return verdict


def _told_apart(trial: Trial, *readings: Reading) -> Reading | None:
    """The clearly better of two, if need be once its other faults are mended."""
    if not trial.can_judge:
        return None
    better, other = sorted(readings, key=trial.misfit)
    bar = trial.misfit(other) / CLEARLY
    return better if trial.misfit(better) < bar or trial.misfit(trial.best(better)) < bar else None


def _needed(trial: Trial, best: Reading, start: Reading) -> Reading:
    """With only those changes that are each worth making."""
    for name in ("action_range", "shift", "flipped", "action_order", "factors", "columns"):
        without = replace(best, **{name: getattr(start, name)})
        best = best if _improves(trial, best, without) else without
    return best


def _improves(trial: Trial, new: Reading, old: Reading, for_repair: bool = False) -> bool:
    is_exact = trial.predictor.is_simulator and trial.sample.actions is not None
    proof = BY_SIMULATOR if is_exact else BY_FIT
    after, before = trial.misses(new).sum(), trial.misses(old).sum()
    left = proof.confirmed if for_repair else proof.likely
    upset = 2 if new.columns != old.columns else 1  # A column out of place displaces another.
    return bool(after <= left * before and before - after >= upset * proof.least_gain)


def _contradiction(steps: Steps, predictor: Predictor, survey: Survey) -> Finding | None:
    """A user who has changed the env may well mean to imitate across the change."""
    slopes, usable = predictor.slopes(steps), predictor.usable.sum()
    biases = np.maximum(abs(slopes - 1) / np.maximum(abs(slopes), 1), predictor.biases(steps))
    is_idle = steps.actions is not None and not np.ptp(steps.actions, axis=0).any()
    is_unrecorded = is_idle and predictor.misses(steps).max() > REPRODUCED / 2
    # One column in many is no evidence, since a contact magnifies a little noise.
    if not is_unrecorded and 8 * np.count_nonzero(biases > OTHER) < usable:
        return None
    agreeing = {rate: np.count_nonzero(abs(slopes / rate - 1) < SAME_RATE) for rate in RATES}
    if not _is_changed(steps, predictor, survey):
        if max(agreeing.values()) >= max(2, usable / 4):
            return messages.other_rate(max(agreeing, key=agreeing.__getitem__))
        if is_unrecorded:
            return messages.actions_unrecorded()
        if 4 * np.count_nonzero(biases > CONTRADICTED) >= usable:
            return messages.contradicted(int(biases.argmax()))
    # Unknown actions would explain a lesser difference as well.
    return None if steps.actions is None else messages.other_dynamics(int(biases.argmax()))


def _is_changed(steps: Steps, predictor: Predictor, survey: Survey) -> bool:
    """Whether the env's arguments change its steps, and not just its rewards or its starts."""
    environment = survey.environment
    if not environment.kwargs.keys() - {"max_episode_steps"}:
        return False
    limit = {"max_episode_steps": environment.time_limit}
    # Without them it may not be built, or may observe something else.
    with (
        suppress(ImitationError, ValueError),
        closing(Survey(replace(environment, kwargs=limit))) as plain,
    ):
        theirs = Simulated(plain, steps.actions is not None).predict(steps)
        return not np.allclose(theirs, predictor.predict(steps), 1e-3, 1e-4, equal_nan=True)
    return True
