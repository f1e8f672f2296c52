"""What any reward model pays the expert and the agent, measured from outside it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import torch

from imitation.data.buffer import Buffer
from imitation.data.experience import Reward
from imitation.data.transitions import Transitions
from imitation.task.dataset import Dataset

ROWS, NEWEST = 256, 2048


@torch.no_grad()
def reward_means(model: Reward, replay: Buffer, dataset: Dataset | None) -> dict[str, float]:
    """It draws nothing, so logging more often never changes a run."""
    if not len(replay):
        return {}
    paid = {"agent": model.reward(_evenly(replay, NEWEST))}
    if dataset is not None:
        with suppress(KeyError):  # It reads notes, which only the agent's steps have.
            paid["expert"] = model.reward(_shown(dataset, replay.observation_size))
    paid = {side: rewards.double() for side, rewards in paid.items() if rewards.isfinite().all()}
    means = {f"reward/{side}_mean": rewards.mean().item() for side, rewards in paid.items()}
    if paid:
        means["reward/std"] = torch.cat([*paid.values()]).std(correction=0).item()
    return means


def _evenly(buffer: Buffer, window: int | None = None) -> Transitions:
    positions = buffer.newest(window)
    places = np.linspace(0, len(positions) - 1, min(ROWS, len(positions)))
    return buffer[positions[places.round().astype(int)]]


def _shown(dataset: Dataset, size: int) -> Transitions:
    """What the file lacks is NaN, so a model that reads it has no expert's mean."""
    rows = _evenly(dataset.buffer)
    unknown = torch.full_like(rows.env_rewards, torch.nan)
    rows = rows if dataset.has_rewards else replace(rows, env_rewards=unknown)
    if not dataset.columns:
        return rows
    whole = rows.observations.new_full((2, len(unknown), size), torch.nan)
    whole[..., dataset.columns] = torch.stack([rows.observations, rows.next_observations])
    return replace(rows, observations=whole[0], next_observations=whole[1])
