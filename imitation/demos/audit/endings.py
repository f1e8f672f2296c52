"""Faults in how episodes end."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from imitation.data.nested import as_rows
from imitation.demos.audit.findings import Audit, counted
from imitation.demos.episodes import Episode, column

LEAST_LIMIT = 20  # Shorter episodes often have one length by nature.


def check(audit: Audit) -> None:
    recording, time_limit = audit.recording, audit.target.time_limit if audit.target else 0
    lengths = np.array([*map(len, audit.episodes)]) + audit.keys.steps_removed
    terminated = np.array([episode.terminated for episode in audit.episodes])
    limit = _apparent_limit(audit, lengths) or time_limit
    at_limit = np.isin(lengths, (limit, limit + 1) if limit else ())
    # A file that tells the two apart may hold a real fall at the last step.
    tells_apart = (at_limit & ~terminated).any() and (~at_limit & terminated).any()
    if (flagged := at_limit & terminated).any() and not tells_apart:
        seen = f"{counted(flagged.sum(), 'episode')} of exactly {limit:,} steps, the time limit"
        cause = "One flag was probably saved for both kinds of end"
        fix = "Such episodes count as time-outs, unless demos.terminated=true"
        message = f"{seen}, marked as terminated. {cause}. {fix}."
        audit.report("timeout_flagged_terminal", "warning", message)
        audit.repair(_marked(audit.episodes, flagged, False))
    early = lengths < limit
    early[-1] &= bool(early[:-1].any())  # Else the recording was probably just stopped.
    if not recording.flags and early.any() and len({*lengths[:-1], lengths.max()}) > 1:
        which = f"Those shorter than the time limit, {early.sum():,} of {len(early):,},"
        fix = f"{which} count as terminated, unless demos.terminated=false"
        audit.report("no_terminations", "info", f"Nothing says why episodes end. {fix}.")
        audit.repair(_marked(audit.episodes, early, True))
    if recording.numbers[-1] in (numbers := recording.unfinished):
        last = f"the last episode, of {counted(lengths[-1], 'step')}"
        seen = f"No flag ends {last if len(numbers) == 1 else counted(len(numbers), 'episode')}"
        cause = "The recording was probably stopped, so this counts as a time-out"
        override = audit.dropping("drop_episodes", numbers) or "it is dropped"
        audit.report("unfinished_episode", "info", f"{seen}. {cause}, unless {override}.")


def check_lengths(audit: Audit) -> None:
    """A score compares returns over the env's own time limit."""
    if audit.target is None or not column(audit.episodes, "rewards"):
        return
    limit, longest = audit.target.time_limit, max(map(len, audit.episodes))
    fix = f"To play as long as they do, give +env.kwargs.max_episode_steps={longest}"
    if audit.reference_return is None:
        seen = f"Most episodes were stopped before half of the env's time limit of {limit:,} steps"
        audit.report("shorter_than_limit", "info", f"{seen}, so there is no score. {fix}.")
    elif longer := sum(len(episode) > limit + 1 for episode in audit.episodes):
        seen = f"The env's time limit is {limit:,} steps, which {counted(longer, 'episode')} exceed"
        cut = f"The score's reference is their return within it, {audit.reference_return:,.1f}"
        audit.report("longer_than_limit", "info", f"{seen}. {cut}. {fix}.")


def _apparent_limit(audit: Audit, lengths: np.ndarray) -> int | None:
    """The length at which episodes pile up, since few falls come at just the same step."""
    longest = int(lengths.max())
    piled = np.flatnonzero(lengths == longest)
    if len(piled) < max(2, len(lengths) / 3):
        return None
    if longest % 50 == 0:
        return longest
    # At a less usual limit, they may also be one feat repeated, or truly end there.
    if audit.target and longest - audit.target.time_limit in (0, 1):
        return None
    if longest < LEAST_LIMIT or len(piled) < (3 if longest % 10 == 0 else 5):
        return None
    last_states = {
        hash(as_rows(audit.episodes[index].observations[-1:]).tobytes()) for index in piled
    }
    return longest if len(last_states) > 1 and "truncations" not in audit.recording.flags else None


def _marked(episodes: list[Episode], chosen: np.ndarray, terminated: bool) -> Iterator[Episode]:
    pairs = zip(episodes, chosen, strict=True)
    return (replace(episode, terminated=terminated) if mark else episode for episode, mark in pairs)
