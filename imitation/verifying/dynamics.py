"""The env's verdict on a file's units, actions and order of columns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from imitation.data.codecs import Nested
from imitation.demos.audit.findings import Finding
from imitation.demos.edits import edited, override
from imitation.demos.keys import DemoKeys
from imitation.demos.selection import Demonstrations
from imitation.verifying.predictors import Predictor, predictor_of
from imitation.verifying.readings import AS_GOOD, Reading, Trial
from imitation.verifying.survey import Steps, Survey

ANYWAY = "If the file is right as it is, give demos.verify=false."
# The share of the misfit that another reading may leave, by the simulator and by a fit.
CONFIRMED, LIKELY = {True: 0.25, False: 0.4}, {True: 0.4, False: 0.55}
LEAST_GAIN = {True: 0.01, False: 0.25}  # In misses, summed over the columns.
REPRODUCED = 0.1  # A misfit.
OTHER, CONTRADICTED = 0.2, 0.45  # A column's bias, or its slope's from 1 as a share.
RATES, SAME_RATE = (2, 3, 4, 5, 10, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 1 / 10), 0.15
KEYS = ("columns", "scale_columns", "shift_actions", "rescale_actions")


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
    unset: dict[str, Any] = {key: getattr(DemoKeys, key) for key in KEYS}
    episodes = edited(recording, replace(keys, **unset)).episodes
    predictor = predictor_of(survey, has_actions=episodes[0].actions is not None)
    trial = Trial(episodes, predictor, survey)
    given = start = _reading_of(keys, trial.given)
    verdict = Verdict(keys, predictor)

    # An env without names for its numbers may take parts in the file's order, or sorted.
    is_flat = not isinstance(survey.spaces.observations, Nested)
    if is_flat and recording.file_order and not keys.columns and not keys.drop_columns:
        as_written = replace(given, columns=tuple(np.argsort(recording.file_order).tolist()))
        start, other = sorted((as_written, given), key=trial.misfit if trial.can_judge else _zero)
        is_told = trial.can_judge and any(
            trial.misfit(each(start)) < trial.misfit(other) / 1.5 for each in (replace, trial.best)
        )
        if not is_told:
            return replace(verdict, findings=[_unknown_order(as_written, given)])
    if not trial.can_judge:
        return verdict

    best = _needed(trial, trial.best(start), start)
    is_sure = best == start or _improves(trial, best, start, CONFIRMED)
    names = recording.columns.get("observations", [])
    for key, value in _changes(best, given).items():
        is_ours = key != "scale_columns" and getattr(keys, key) in (unset[key], [])
        verdict.findings.append(_finding(key, value, names, is_sure and is_ours and keys.repair))
        verdict.keys = replace(verdict.keys, **{key: value})
    if any(each.code == "actions_rescaled" for each in demos.audit.findings):
        stretched = trial.misfit(replace(best, action_range=(-1.0, 1.0)))
        if stretched > 1.5 * trial.misfit(best) + AS_GOOD:
            verdict.settled.add("actions_rescaled")
    if predictor.is_simulator:
        verdict.findings += (
            contradictions := [*_contradictions(trial.steps(best), predictor, survey)]
        )
        verdict.is_reproduced = not contradictions and trial.misfit(best) < REPRODUCED
    return verdict


def _zero(reading: Reading) -> float:
    return 0.0


def _needed(trial: Trial, best: Reading, start: Reading) -> Reading:
    """With only those changes that are each worth making."""
    for name in ("action_range", "shift", "factors", "columns"):
        without = replace(best, **{name: getattr(start, name)})
        best = best if _improves(trial, best, without) else without
    return best


def _improves(trial: Trial, new: Reading, old: Reading, left: dict[bool, float] = LIKELY) -> bool:
    kind, (after, before) = trial.predictor.is_simulator, map(trial.misses, (new, old))
    return bool(
        after.sum() <= left[kind] * before.sum() and (before - after).sum() >= LEAST_GAIN[kind]
    )


def _reading_of(keys: DemoKeys, plain: Reading) -> Reading:
    factors = dict(keys.scale_columns)
    return Reading(
        tuple(keys.columns or plain.columns),
        tuple(factors.get(column, 1.0) for column in plain.columns),
        keys.shift_actions,
        keys.action_range,
    )


def _changes(best: Reading, given: Reading) -> dict[str, Any]:
    """As values of the `demos` keys."""

    def values(reading: Reading) -> tuple[Any, ...]:
        factors = [[at, _short(f)] for at, f in enumerate(reading.factors) if _short(f) != 1]
        span = reading.action_range and [*map(_short, reading.action_range)]
        return [*reading.columns], factors, reading.shift, span == [-1, 1] or span or False

    pairs = zip(KEYS, values(best), values(given), strict=True)
    return {key: new for key, new, old in pairs if new != old}


def _short(number: float) -> float:
    return round(number) if number == round(number) else float(f"{number:.6g}")


def _finding(key: str, value: Any, names: list[str], is_repaired: bool) -> Finding:
    if key == "scale_columns":
        code, seen = "other_units", _units(value, names)
    elif key == "columns":
        code, seen = "columns_reordered", "The env has these observations in another order"
    elif key == "shift_actions":
        row = f"{abs(value)} {'later' if value > 0 else 'earlier'}" if value else "its own"
        code, seen = "actions_shifted", f"The action that leads on from a state is in the row {row}"
    else:
        span = "{:.3g} to {:.3g}".format(*((-1, 1) if value is True else value or (0, 0)))
        span = span if value else "the env's own"
        code, seen = "actions_rescaled", f"The actions are on a scale of {span}"
    seen = f"{seen}: read so, the env predicts the file's next states."
    if is_repaired:
        return Finding(code, "warning", f"{seen} They are repaired, as by {override(key, value)}.")
    return Finding(code, "error", f"{seen} Use {override(key, value)}.")


def _units(factors: list[list[float]], names: list[str]) -> str:
    if not factors:
        return "The observations are in the env's units already"
    column, factor = int(factors[0][0]), factors[0][1]
    name = f" ({names[column]})" if column < len(names) else ""
    others = f", and {len(factors) - 1} more are in other units too" * (len(factors) > 1)
    sides = {
        f"{math.pi / 180:.3g}": " (degrees for radians)",
        f"{180 / math.pi:.3g}": " (radians for degrees)",
    }
    size = f"{1 / factor:.3g} times the env's{sides.get(f'{factor:.3g}', '')}"
    return f"The numbers in column {column}{name} of the observations are {size}{others}"


def _unknown_order(as_written: Reading, by_name: Reading) -> Finding:
    first, second = (override("columns", [*each.columns]) for each in (as_written, by_name))
    seen = "The env takes the observation's parts side by side, and does not show in which order"
    fix = f"Use {first} for the file's order, or {second} for that of their names"
    return Finding("columns_reordered", "error", f"{seen}. {fix}.")


def _other_rate(rate: float) -> Finding:
    if rate > 1:
        wrapper = f"{{_target_:imitation.envs.ActionRepeat,_partial_:true,times:{rate}}}"
        seen = f"spans {rate} of the env's"
        fix = f"If it held each action, use 'env.wrappers=[{wrapper}]'"
    else:
        seen, fix = (
            f"is 1/{1 / rate:.0f} of the env's",
            "Give the env the file's rate, in env.kwargs",
        )
    return Finding("other_rate", "error", f"A step of the file {seen}. {fix}. {ANYWAY}")


def _contradictions(steps: Steps, predictor: Predictor, survey: Survey) -> Iterator[Finding]:
    """A user who has changed the env may well mean to imitate across the change."""
    slopes, usable = predictor.slopes(steps), predictor.usable.sum()
    biases = np.maximum(abs(slopes - 1) / np.maximum(abs(slopes), 1), predictor.biases(steps))
    if biases.max() < OTHER:
        return
    seen = "From the file's states and actions, the env goes elsewhere than the file does"
    seen += f", most of all in column {biases.argmax()}."
    is_changed = bool(survey.environment.kwargs.keys() - {"max_episode_steps"})
    agreeing = {rate: np.count_nonzero(abs(slopes / rate - 1) < SAME_RATE) for rate in RATES}
    if 4 * max(agreeing.values()) >= usable and not is_changed:
        yield _other_rate(max(agreeing, key=agreeing.__getitem__))
    elif 4 * np.count_nonzero(biases > CONTRADICTED) >= usable and not is_changed:
        cause = "The observations may be normalised, or from another env: choose the file's own."
        yield Finding("contradicted", "error", f"{seen} {cause} {ANYWAY}")
    else:
        cause = (
            "Its dynamics differ, so an expert may earn more or less here than the file's return"
        )
        yield Finding("other_dynamics", "warning", f"{seen} {cause}, which scores 1.")
