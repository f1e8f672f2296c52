"""Finds the resets that a file does not mark: the state is then one in which the env starts."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from imitation.data.nested import as_rows
from imitation.demos.audit.findings import Finding, counted
from imitation.demos.audit.jumps import Places, find_breaks
from imitation.demos.audit.statistics import rows_at, sample
from imitation.demos.edits import split
from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import DemoKeys
from imitation.verifying.predictors import Predictor
from imitation.verifying.survey import AGREEING, Steps, Survey

LEAP, SURPRISE = 3, 10  # Times a usual step, and a usual error.
USUAL, USUAL_STEPS = 0.8, 60  # The quantile that stands for either, and of how many errors.
MOST_ASKED = 5000


def marked(
    recording: Recording, keys: DemoKeys, survey: Survey, predictor: Predictor | None
) -> tuple[Recording, DemoKeys, list[Finding]]:
    """The recording with its episodes apart, the keys that it now stands under, and the repairs."""
    if not keys.repair or predictor is None:
        return recording, keys, []
    episodes, limit = recording.episodes, survey.environment.time_limit
    jumps, mismatches = find_breaks(episodes)
    if 2 * len(jumps | mismatches) > sum(map(len, episodes)):  # Shuffled or thinned rows.
        return recording, keys, []
    if {step for _, step in jumps | mismatches} == {0} and min(map(len, episodes)) > 1:
        return _without_stale_rows(recording, keys, len(jumps | mismatches))

    is_start = [
        survey.like_starts(as_rows(each.observations)).mean(axis=1) >= AGREEING for each in episodes
    ]
    if not recording.has_boundaries:
        jumps |= _leaps(episodes, is_start)
    jumps, mismatches = (
        {(at, step) for at, step in each if is_start[at][step + 1 : step + 2].any()}
        for each in (jumps - mismatches, mismatches)
    )
    jumps = _surprising(episodes, jumps, predictor)
    if not recording.has_boundaries:
        jumps |= _time_outs(jumps | mismatches, is_start, limit, keys, predictor)
    if jumps and recording.flags and all(step == len(episodes[at]) - 2 for at, step in jumps):
        return recording, keys, [_flags_on_first_rows(recording)]
    is_known = predictor.is_simulator and predictor.usable.any()
    apart = split(recording, jumps, mismatches)
    is_whole = is_known or max(map(len, apart.episodes)) <= limit + 1
    if not (jumps | mismatches) or not (is_whole or recording.has_boundaries):
        # The simulator has seen no reset, so an episode beyond the time limit is one.
        is_one = is_known and len(episodes[0]) > limit and not recording.has_boundaries
        return replace(recording, has_boundaries=recording.has_boundaries or is_one), keys, []
    return apart, keys, [_finding(recording, apart, len(jumps | mismatches))]


def explains_jumps(episodes: list[Episode], predictor: Predictor | None) -> bool:
    """Whether the env itself moves as suddenly. A fit knows only that none is a reset."""
    jumps, mismatches = find_breaks(episodes)
    if predictor is None or mismatches:
        return False
    return not (predictor.is_simulator and _surprising(episodes, jumps, predictor))


def _without_stale_rows(
    recording: Recording, keys: DemoKeys, count: int
) -> tuple[Recording, DemoKeys, list[Finding]]:
    episodes = [episode.part(1, len(episode)) for episode in recording.episodes]
    seen = f"The state jumps after the first step of {counted(count, 'episode')}"
    cause = "The first observation after a reset is stale"
    fix = f"Each episode's first step is left out, as by demos.skip_steps={keys.skip_steps + 1}"
    return (
        replace(recording, episodes=episodes),
        replace(keys, skip_steps=keys.skip_steps + 1),
        [Finding("discontinuity", "warning", f"{seen}. {cause}. {fix}.")],
    )


def _flags_on_first_rows(recording: Recording) -> Finding:
    flags = next(iter(recording.flags.values()))
    seen = f"The rows that {flags} marks hold states in which the env starts"
    return Finding("discontinuity", "error", f"{seen}. Use demos.fields.starts={flags}.")


def _leaps(episodes: list[Episode], is_start: list[np.ndarray]) -> Places:
    """The steps into a start that are long in some column, or come from elsewhere."""
    moves = [abs(np.diff(as_rows(each.observations), axis=0)) for each in episodes]
    if not sum(map(len, moves)):
        return set()
    usual = np.quantile(np.concatenate(moves), USUAL, axis=0) + 1e-30
    sizes = [
        ((each / usual).max(axis=1) + LEAP * ~starts[:-1]) * starts[1:]
        for each, starts in zip(moves, is_start, strict=True)
    ]
    found = [
        (-each[step], at, int(step))
        for at, each in enumerate(sizes)
        for step in np.flatnonzero(each > LEAP)
    ]
    return {(at, step) for _, at, step in sorted(found)[:MOST_ASKED]}


def _surprising(episodes: list[Episode], places: Places, predictor: Predictor) -> Places:
    """Those at which the env would have gone far elsewhere."""

    def errors(steps: list[tuple[Episode, int]]) -> np.ndarray:
        actions = None if episodes[0].actions is None else rows_at(steps, "actions")
        taken = Steps(rows_at(steps, "observations"), actions, rows_at(steps, "observations", 1))
        return abs(predictor.predict(taken) - taken.after)[:, predictor.usable]

    if not places or not predictor.usable.any():
        return set()
    inner = [(each, step) for each in sample(episodes) for step in range(len(each) - 1)]
    usual = np.nanquantile(errors(inner[:: 1 + len(inner) // USUAL_STEPS]), USUAL, axis=0)
    least = SURPRISE * usual + (SURPRISE * predictor.error + predictor.motion)[predictor.usable]
    asked = sorted(places)
    is_far = (errors([(episodes[at], step) for at, step in asked]) > least).any(axis=1)
    return {place for place, far in zip(asked, is_far, strict=True) if far}


def _time_outs(
    found: Places, is_start: list[np.ndarray], limit: int, keys: DemoKeys, predictor: Predictor
) -> Places:
    """A reset may land so near the last state that only the time limit shows it."""
    added: Places = set()
    for at, starts in enumerate(is_start):
        stops = sorted(step + 1 for index, step in found if index == at)
        if stops or not predictor.is_simulator:
            for start, stop in pairwise([0, *stops, len(starts)]):
                rows = range(start + limit, stop - keys.steps_removed, limit)
                if starts[[*rows]].all() and (stops or (stop - start) % limit == 0):
                    added |= {(at, row - 1) for row in rows}
    return added


def _finding(whole: Recording, apart: Recording, count: int) -> Finding:
    lengths = {*map(len, apart.episodes[:-1])}
    is_regular = len(lengths) == 1 and len(apart.episodes[-1]) <= max(lengths)
    seen = f"the state jumps {counted(count, 'time')} to one in which the env starts"
    if whole.has_boundaries:
        return Finding(
            "discontinuity", "warning", f"Within episodes, {seen}. They are split there."
        )
    fix = f"They are split there into {len(apart.episodes):,}"
    fix += f", as by demos.episode_length={max(lengths)}" * is_regular
    return Finding(
        "no_boundaries", "warning", f"Nothing marks where episodes end, but {seen}. {fix}."
    )
