"""The repairs that a user asks for by a key."""

from dataclasses import replace

import numpy as np

from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import Demos
from imitation.errors import ImitationError

EDITS = ("drop_episodes", "skip_steps", "shift_actions", "terminated", "rescale_actions")


def edited(recording: Recording, keys: Demos) -> Recording:
    episodes, dropped = recording.episodes, set(np.atleast_1d(keys.drop_episodes).tolist())
    if max(dropped, default=0) >= len(episodes):
        raise ImitationError(
            f"demos.drop_episodes names {max(dropped)}, but the episodes are 0 to "
            f"{len(episodes) - 1}. Choose among those."
        )
    if keys.skip_steps:
        episodes = [episode.part(keys.skip_steps, len(episode)) for episode in episodes]
    if keys.shift_actions:
        episodes = [_shifted(episode, keys.shift_actions) for episode in episodes]
    if keys.terminated is not None:
        episodes = [replace(episode, terminated=keys.terminated) for episode in episodes]
    if not (kept := [n for n, episode in enumerate(episodes) if len(episode) and n not in dropped]):
        raise ImitationError(
            "No step is left of the demonstrations. Lower demos.skip_steps or demos.drop_episodes."
        )
    unfinished = sorted(set(recording.unfinished).intersection(kept))
    return replace(
        recording, episodes=[episodes[n] for n in kept], numbers=kept, unfinished=unfinished
    )


def describe_edits(keys: Demos) -> list[str]:
    values = {name: getattr(keys, name) for name in EDITS}
    asked = {
        name: value for name, value in values.items() if value not in (getattr(Demos, name), [])
    }
    return [f"demos.{name}={str(value).lower().replace(' ', '')}" for name, value in asked.items()]


def _shifted(episode: Episode, shift: int) -> Episode:
    """Each state gets the action and the reward of the following row, or of the previous one."""
    early, late = episode.part(0, len(episode) - 1), episode.part(1, len(episode))
    states, choices = (early, late) if shift > 0 else (late, early)
    return replace(
        states, actions=choices.actions, rewards=choices.rewards, terminated=episode.terminated
    )
