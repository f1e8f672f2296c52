"""What any reward model pays the expert and the agent, measured from outside it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import torch

from imitation.data.buffer import Buffer
from imitation.data.experience import Reward
from imitation.data.transitions import Transitions
from imitation.demos.lessons import Lessons

ROWS, NEWEST = 256, 2048


@torch.no_grad()
def reward_means(model: Reward, replay: Buffer, lessons: Lessons | None) -> dict[str, float]:
    """It draws nothing, so logging more often never changes a run."""
    if not len(replay):
        return {}
    paid = {"agent": model.reward(_evenly(replay, NEWEST))}
    if lessons is not None:
        with suppress(KeyError):  # It reads notes, which only the agent's steps have.
            paid["expert"] = model.reward(_shown(lessons))
    paid = {side: rewards.double() for side, rewards in paid.items() if rewards.isfinite().all()}
    means = {f"reward/{side}_mean": rewards.mean().item() for side, rewards in paid.items()}
    if paid:
        means["reward/std"] = torch.cat([*paid.values()]).std(correction=0).item()
    return means


def _evenly(buffer: Buffer, window: int | None = None) -> Transitions:
    positions = buffer.newest(window)
    places = np.linspace(0, len(positions) - 1, min(ROWS, len(positions)))
    return buffer[positions[places.round().astype(int)]]


def _shown(lessons: Lessons) -> Transitions:
    """Rewards that the file lacks are NaN, so a model that reads them has no expert's mean."""
    rows = _evenly(lessons.buffer)
    unknown = torch.full_like(rows.env_rewards, torch.nan)
    return rows if lessons.has_rewards else replace(rows, env_rewards=unknown)
