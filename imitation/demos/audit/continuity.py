"""Faults in how one step leads to the next."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from imitation.data.nested import as_rows
from imitation.data.on_disk import is_on_disk
from imitation.demos.audit.findings import Audit, counted
from imitation.demos.audit.jumps import Places, find_breaks
from imitation.demos.episodes import Episode, blocks
from imitation.demos.readers.smoothness import CORNER, time_runs_down


def check(audit: Audit) -> None:
    episodes, unless = audit.episodes, "unless demos.repair=false"
    if _next_is_a_copy(episodes):
        seen = "Each next observation is a copy of its observation"
        cause = f"One array was probably saved twice. The following rows are used instead, {unless}"
        audit.report("next_obs_is_obs", "warning", f"{seen}. {cause}.")
        episodes = [replace(e, next_observations=e.observations[1:]) for e in episodes]
        audit.repair(episodes)
    jumps, mismatches = find_breaks(episodes)
    at_the_end = {(index, step) for index, step in jumps if step == len(episodes[index]) - 1}
    # With a stale first observation the jump comes a step later. Chunks of one run have none.
    if len(at_the_end) > sum(step == 0 for _, step in jumps) and _each_leads_on(episodes):
        seen = "An episode's last next observation is the start of the following one"
        cause = f"as a vector env returns it. It counts as missing, {unless}"
        audit.report("next_obs_is_reset", "info", f"{seen}, {cause}.")
        audit.repair(episode.without_last_observation() for episode in episodes)
        jumps -= at_the_end
    breaks = jumps | mismatches
    if _axes_are_swapped(episodes):
        steps, fix = counted(len(episodes[0]), "step"), "Use demos.layout=parallel"
        seen = f"The state moves smoothly from one episode to the next, not within their {steps}"
        cause = "Time is probably the first axis, and parallel envs the second"
        audit.report("axes_swapped", "warning", f"{seen}. {cause}. {fix}.")
    elif not audit.recording.has_boundaries:
        _report_no_boundaries(audit, breaks)
    elif breaks:
        seen = "A next observation is not the following row" if mismatches else "The state jumps"
        _report_discontinuity(audit, seen, breaks)


def _next_is_a_copy(episodes: list[Episode]) -> bool:
    """A state that really stands still is also the following row's."""
    longer = [episode for episode in episodes if len(episode) > 1]

    def next_are(rows: slice) -> bool:
        given = blocks([e.next_observations[: len(e) - 1] for e in longer])
        return all(map(np.array_equal, given, blocks([e.observations[rows] for e in longer])))

    return next_are(slice(-1)) and not next_are(slice(1, None))


def _each_leads_on(episodes: list[Episode]) -> bool:
    return len(episodes) > 1 and all(
        a.num_transitions == len(a) and np.array_equal(a.next_observations[-1], b.observations[0])
        for a, b in pairwise(episodes)
    )


def _axes_are_swapped(episodes: list[Episode]) -> bool:
    if len({*map(len, episodes)}) > 1 or len(episodes) <= len(episodes[0]):
        return False
    if is_on_disk(episodes[0].observations):
        return False
    return time_runs_down(np.stack([as_rows(e.observations[:CORNER]) for e in episodes[:CORNER]]))


def _report_no_boundaries(audit: Audit, breaks: Places) -> None:
    keys, limit = audit.keys, audit.target.time_limit if audit.target else None
    # demos.episode_length counts the file's steps, of which the keys may have left some out.
    skipped, steps = keys.skip_steps + (keys.shift_actions < 0), max(map(len, audit.episodes))
    stops = [skipped + step + 1 for _, step in breaks if step + 1 < steps]
    steps, opening = steps + keys.steps_removed, "Nothing marks where episodes end"
    if not stops and steps <= (limit or steps):
        seen = f"{opening}, so the {counted(steps, 'step')} count as one. If there are more,"
        return audit.report("no_boundaries", "info", f"{seen} give demos.episode_length=STEPS.")
    length = int(np.gcd.reduce([*stops, steps]))
    length = limit if limit and not any(stop % limit for stop in stops) else length
    regular = length >= 10 and 2 * (len(stops) + 1) * length >= steps * bool(stops)
    fix = f"demos.episode_length={length}" if regular else "demos.split_at_jumps=true"
    if not stops and steps % length:  # Some episodes ended early, and nothing shows where.
        fix = "demos.episode_length=[STEPS,STEPS,...], which lists their lengths"
    seen = f"the state jumps {counted(len(stops), 'time')}" if stops else "they pass the time limit"
    message = f"{opening}, but {seen}. Several were probably joined. Split them with {fix}."
    return audit.report("no_boundaries", "warning", message)


def _report_discontinuity(audit: Audit, seen: str, breaks: Places) -> None:
    cause = "A reset is probably unmarked, or steps are missing. Use demos.split_at_jumps=true"
    if all(step == 0 for _, step in breaks):
        cause = "The first observation after a reset is probably stale. Use demos.skip_steps="
        cause += str(audit.keys.skip_steps + 1)
    elif all(step == len(audit.episodes[index]) - 2 for index, step in breaks):
        flags = next(iter(audit.recording.flags.values()), "KEY")
        cause = f"The flags probably mark first rows. Name them with demos.fields.starts={flags}"
    elif 2 * len(breaks) > sum(map(len, audit.episodes)):
        cause = "The rows were probably shuffled or thinned. Each is used as a step of its own"
    (index, step), count = min(breaks), counted(len(breaks), "step")
    where = f"{count} within episodes, first in episode {audit.recording.numbers[index]}"
    audit.report("discontinuity", "warning", f"{seen} at {where}, step {step}. {cause}.")
