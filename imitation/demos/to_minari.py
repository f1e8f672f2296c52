"""Writes episodes as a local Minari dataset."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from imitation.data.nested import as_rows
from imitation.data.spaces import Spaces
from imitation.demos.episodes import Episode
from imitation.demos.readers.minari import home
from imitation.errors import ImitationError, import_extra

DATASET_ID = r"([-\w]{2,}/)*[-\w]+-v\d+"


def save_minari(dataset_id: str, episodes: Sequence[Episode], spaces: Spaces | None) -> Path:
    """Minari needs each step's next observation, so a last step that has none is left out."""
    minari = import_extra("minari", "minari", "Writing a Minari dataset")
    if not re.fullmatch(DATASET_ID, dataset_id):
        raise ImitationError(f"minari={dataset_id} is no Minari id. Write it as mine/hopper-v0.")
    if (folder := home() / dataset_id).exists():
        raise ImitationError(f"{folder} exists already. Choose another minari=.")
    first = episodes[0]
    if first.actions is None or first.rewards is None:
        raise ImitationError("Minari needs actions and rewards, and these lack one. Use out=FILE.")
    observation_space = spaces.observation_space if spaces else _space_of(first.observations)
    action_space = spaces.action_space if spaces else _space_of(first.actions)

    buffers = []
    for whole in (episode for episode in episodes if episode.num_transitions):
        episode = whole.part(0, whole.num_transitions)
        given, following = episode.next_observations[:-1], episode.observations[1:]
        if not np.allclose(as_rows(given), as_rows(following), 1e-3, 1e-6):
            raise ImitationError(
                "Minari cannot hold an episode with a break. Add demos.split_at_jumps=true."
            )
        states = np.concatenate([episode.observations, episode.next_observations[-1:]])
        last = np.arange(len(episode)) == len(episode) - 1
        buffer = minari.data_collector.EpisodeBuffer(
            observations=_in_space(states, observation_space),
            actions=_in_space(np.asarray(episode.actions), action_space),
            rewards=episode.rewards,
            terminations=last & episode.terminated,
            truncations=last & (not episode.terminated),
        )
        buffers.append(buffer)
    try:
        with warnings.catch_warnings(action="ignore"):  # It asks for an author and an address.
            minari.create_dataset_from_buffers(
                dataset_id,
                buffers,
                observation_space=observation_space,
                action_space=action_space,
                jpeg_encoding=False,
            )
    except OSError as error:
        raise ImitationError(
            f"Cannot write {folder}: {error}. Set MINARI_DATASETS_PATH."
        ) from error
    return folder


def _space_of(values: np.ndarray) -> gym.Space[Any]:
    if values.dtype.names:
        return gym.spaces.Dict({name: _space_of(values[name]) for name in values.dtype.names})
    if values.dtype.kind not in "iu":
        dtype = np.float64 if values.dtype == np.float64 else np.float32
        return gym.spaces.Box(-np.inf, np.inf, values.shape[1:], dtype)
    limits = np.iinfo(values.dtype)
    return gym.spaces.Box(limits.min, limits.max, values.shape[1:], values.dtype.type)


def _in_space(values: np.ndarray, space: gym.Space[Any]) -> Any:
    if isinstance(space, gym.spaces.Dict):
        return {name: _in_space(values[name], part) for name, part in space.items()}
    if isinstance(space, gym.spaces.Tuple):
        return tuple(_in_space(values[str(index)], part) for index, part in enumerate(space))
    flat = as_rows(values) if values.dtype.names else values
    return flat.reshape(len(values), *space.shape or ()).astype(space.dtype)
