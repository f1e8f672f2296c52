"""Faults in how one step leads to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from imitation.data.nested import as_rows
from imitation.demos.audit.alignment import find_shift
from imitation.demos.audit.findings import Finding, Target, counted, first_place
from imitation.demos.audit.jumps import Breaks, find_breaks
from imitation.demos.audit.rows import block_size, blocks
from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import Demos
from imitation.demos.layouts.axes import CORNER, time_runs_down


def continuity(recording: Recording, target: Target | None, keys: Demos) -> Iterator[Finding]:
    episodes = recording.episodes
    if _next_is_a_copy(episodes):
        yield Finding(
            "next_obs_is_obs",
            "warning",
            "Each next observation is a copy of its observation. One array was probably saved "
            "twice. The following rows are used instead, unless demos.repair=false.",
            _from_following_rows,
        )
        episodes = _from_following_rows(episodes)
    breaks = find_breaks(episodes)
    if _last_is_a_reset(episodes, breaks):
        yield Finding(
            "next_obs_is_reset",
            "info",
            "An episode's last next observation is the start of the following one, as a vector "
            "env returns it. It counts as missing, unless demos.repair=false.",
            _without_last_observations,
        )
        inner = {
            i: [s for s in steps if s < len(episodes[i]) - 1] for i, steps in breaks.jumps.items()
        }
        breaks = replace(breaks, jumps={i: steps for i, steps in inner.items() if steps})
    if _axes_are_swapped(episodes):
        yield Finding(
            "axes_swapped",
            "warning",
            f"The state moves smoothly from one episode to the next, and not within their "
            f"{counted(len(episodes[0]), 'step')}. Time is probably the first axis, and parallel "
            "envs the second. Use demos.layout=parallel.",
        )
    elif not recording.has_boundaries:
        yield _no_boundaries(episodes, breaks, target, keys)
    elif breaks.steps:
        yield _discontinuity(episodes, breaks, recording.flags_key, keys)
    if 2 * sum(map(len, breaks.steps.values())) < sum(map(len, episodes)):
        codec = target.spaces.actions if target else None
        if shift := find_shift(episodes, (codec.low, codec.high) if codec else None):
            change, row = ("previous", "after") if shift > 0 else ("following", "a step before")
            total = keys.shift_actions + shift
            fix = f"Use demos.shift_actions={total}" if abs(total) < 2 else "Mend the file"
            yield Finding(
                "actions_shifted",
                "warning",
                f"The actions explain the {change} change of state better than their own. Each "
                f"row probably holds the state {row} its action. {fix}.",
            )


def _axes_are_swapped(episodes: Sequence[Episode]) -> bool:
    if len({*map(len, episodes)}) > 1 or len(episodes) <= len(episodes[0]):
        return False
    return time_runs_down(np.stack([as_rows(e.observations[:CORNER]) for e in episodes[:CORNER]]))


def _next_is_a_copy(episodes: Sequence[Episode]) -> bool:
    """A state that really stands still is also the following row's."""
    size, moves = block_size(episodes), False
    own = blocks((e.observations[:-1] for e in episodes), size)
    given = blocks((e.next_observations[: len(e) - 1] for e in episodes), size)
    following = blocks((e.observations[1:] for e in episodes), size)
    for rows, next_rows, following_rows in zip(own, given, following, strict=True):
        if not np.array_equal(rows, next_rows):
            return False
        moves = moves or not np.array_equal(rows, following_rows)
    return moves


def _from_following_rows(episodes: list[Episode]) -> list[Episode]:
    return [replace(episode, next_observations=episode.observations[1:]) for episode in episodes]


def _last_is_a_reset(episodes: Sequence[Episode], breaks: Breaks) -> bool:
    if len(episodes) < 2 or any(e.num_transitions < len(e) for e in episodes[:-1]):
        return False
    if not all(
        np.array_equal(a.next_observations[-1], b.observations[0]) for a, b in pairwise(episodes)
    ):
        return False
    # With a stale first observation the jump comes a step later. Chunks of one run have none.
    stale = sum(0 in steps for steps in breaks.jumps.values())
    at_the_end = sum(len(episodes[i]) - 1 in steps for i, steps in breaks.jumps.items())
    return at_the_end > stale


def _without_last_observations(episodes: list[Episode]) -> list[Episode]:
    return [replace(e, next_observations=e.next_observations[: len(e) - 1]) for e in episodes]


def _no_boundaries(
    episodes: Sequence[Episode], breaks: Breaks, target: Target | None, keys: Demos
) -> Finding:
    # demos.episode_length counts the file's steps, of which the keys may have left some out.
    skipped, steps = keys.skip_steps + (keys.shift_actions < 0), max(map(len, episodes))
    stops = [skipped + s + 1 for each in breaks.steps.values() for s in each if s + 1 < steps]
    steps += keys.skip_steps + abs(keys.shift_actions)
    opening = "Nothing marks where episodes end"
    if not stops and (target is None or steps <= target.time_limit):
        message = f"{opening}, so the {counted(steps, 'step')} count as one. If there are more,"
        return Finding("no_boundaries", "info", f"{message} give demos.episode_length=STEPS.")
    length = int(np.gcd.reduce([*stops, steps]))
    if target and (not stops or not any(stop % target.time_limit for stop in stops)):
        length = target.time_limit
    regular = length >= 10 and 2 * (len(stops) + 1) * length >= steps * bool(stops)
    fix = f"demos.episode_length={length}" if regular else "demos.split_at_jumps=true"
    if not stops and steps % length:  # Some episodes ended early, and nothing shows where.
        fix = "demos.episode_length=[STEPS,STEPS,...], which lists their lengths"
    seen = f"the state jumps {counted(len(stops), 'time')}" if stops else "they pass the time limit"
    message = f"{opening}, but {seen}. Several were probably joined. Split them with {fix}."
    return Finding("no_boundaries", "warning", message)


def _discontinuity(episodes: Sequence[Episode], breaks: Breaks, flags: str, keys: Demos) -> Finding:
    steps, count = breaks.steps, sum(map(len, breaks.steps.values()))
    seen = "A next observation is not the following row" if breaks.mismatches else "The state jumps"
    cause = "A reset is probably unmarked, or steps are missing. Use demos.split_at_jumps=true."
    if all(each == [0] for each in steps.values()):
        cause = "The first observation after a reset is probably stale. Use "
        cause += f"demos.skip_steps={keys.skip_steps + 1}."
    elif all(each == [len(episodes[index]) - 2] for index, each in steps.items()):
        cause = f"The flags probably mark first rows. Name them with demos.fields.starts={flags}."
    elif 2 * count > sum(map(len, episodes)):
        cause = "The rows were probably shuffled or thinned. Each is used as a step of its own."
    where = f"at {counted(count, 'step')} within episodes, first in {first_place(steps)}"
    return Finding("discontinuity", "warning", f"{seen} {where}. {cause}")
