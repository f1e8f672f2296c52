"""Whether the env ended an episode, or the person stopped recording."""

from dataclasses import replace

import numpy as np

from imitation.demos.audit.findings import Audit, counted
from imitation.demos.audit.statistics import rows_at
from imitation.demos.episodes import Episode
from imitation.verifying.predictors import Predictor, Simulated
from imitation.verifying.replay import ends_any
from imitation.verifying.survey import Steps, Survey

FURTHER_STEPS = 2  # A file often lacks the very last.
MOST_ASKED, MOST_REPLAYED = 5000, 3  # Episodes.


def check(audit: Audit, survey: Survey, predictor: Predictor | None) -> None:
    """A file that has a flag for each kind of end is believed."""
    flags, episodes, limit = audit.recording.flags, audit.episodes, survey.environment.time_limit
    if audit.keys.terminated is not None or not audit.keys.repair or len(flags) > 1:
        return
    claimed = np.array([episode.terminated for episode in episodes])
    lengths = np.array([*map(len, episodes)]) + audit.keys.steps_removed
    is_open = ~np.isin(lengths, (limit, limit + 1)) & (claimed | (not flags))
    if not is_open.any():
        return
    ended = claimed.copy()
    if isinstance(predictor, Simulated) and predictor.knows_endings and is_open.sum() <= MOST_ASKED:
        asked = [episodes[at] for at in np.flatnonzero(is_open)]
        ended[is_open] = _terminate(asked, predictor)
        disputed = [episodes[at] for at in np.flatnonzero(claimed & ~ended)[:MOST_REPLAYED]]
        if disputed and disputed[0].actions is not None and ends_any(disputed, survey):
            return  # It ends by something that the state does not show, such as a counter.
        reason = "The env goes on from the last state of"
    elif not flags and claimed.any() and not survey.ever_terminates:
        ended[:] = False
        reason = "Random play never saw the env end an episode, and nothing says that it ended"
    if (ended == claimed).all():
        return

    audit.findings = [each for each in audit.findings if each.code != "no_terminations"]
    audit.repairs = [code for code in audit.repairs if code != "no_terminations"]
    if ended.any() and not flags:
        seen = f"Nothing says why episodes end. The env ends {counted(ended.sum(), 'episode')}"
        message = f"{seen} at the last state, and each such counts as terminated"
        audit.report("no_terminations", "info", f"{message}, unless demos.terminated=false.")
    else:
        seen = f"{reason} {counted((claimed & ~ended).sum(), 'episode')}"
        message = f"{seen}. The recording counts as stopped there, like a time-out"
        audit.report("recording_stopped", "info", f"{message}, unless demos.terminated=true.")
    audit.repair(replace(e, terminated=bool(end)) for e, end in zip(episodes, ended, strict=True))


def _terminate(episodes: list[Episode], simulator: Simulated) -> np.ndarray:
    last = [(episode, -1) for episode in episodes]
    states, ended = rows_at(last, "observations"), np.zeros(len(episodes), bool)
    actions = None if episodes[0].actions is None else rows_at(last, "actions")
    for _ in range(1 + FURTHER_STEPS):
        states, terminated = simulator.stepped(Steps(states, actions, states))
        ended |= terminated
    return ended
