"""Who says which of two segments is the better."""

import logging
from collections.abc import Iterator

import numpy as np

from imitation.data.buffer import Buffer
from imitation.data.streams import Stream
from imitation.data.transitions import NOTE
from imitation.errors import ImitationError
from imitation.protocols import RewardContext
from imitation.rewards.asking.answers import Choice
from imitation.rewards.asking.clips import Scene, film
from imitation.rewards.asking.page import Page

log = logging.getLogger(__name__)


def simulated_choices(
    returns: np.ndarray, temperature: float, mistake_rate: float, stream: Stream
) -> list[Choice]:
    """From the env's own returns, shaped (pairs, 2)."""
    if not np.isfinite(returns).all():
        raise ImitationError(
            "The simulated teacher reads the env's reward, which is NaN or infinite. "
            "Mend the env, or use reward_model.teacher=person."
        )
    noise = stream.generator.logistic(size=len(returns))  # This makes a Boltzmann choice.
    gaps = returns[:, 0] - returns[:, 1] + temperature * noise
    gaps[stream.generator.random(len(gaps)) < mistake_rate] *= -1
    return ["left" if gap > 0 else "right" if gap < 0 else "equal" for gap in gaps]


class Person:
    def __init__(self, context: RewardContext, port: int) -> None:
        self.context, self.port = context, port
        self.page: Page | None = None

    def choices(
        self, replay: Buffer, positions: np.ndarray, first: int, total: int
    ) -> Iterator[Choice]:
        """Of segments at `positions`, shaped (pairs, 2, steps). Questions count from `first`."""
        assert self.context.environment is not None
        if not len(positions):
            return
        steps, last = positions.shape[-1], first + len(positions) - 1
        scenes = [_scene(replay, segment) for segment in positions.reshape(-1, steps)]
        clips = film(self.context.environment, scenes, steps)
        self.page = page = self.page or Page(
            self.port, self.context.heed_signals, "reward_model.port"
        )
        log.warning("Questions %d to %d of %d wait for you at %s", first, last, total, page.address)
        more_follow = False
        try:
            for index in range(len(positions)):
                yield page.ask(first + index, total, clips[2 * index : 2 * index + 2])
            more_follow = last < total
        finally:
            page.rest() if more_follow else page.close()


def episode_starts(replay: Buffer, positions: np.ndarray) -> np.ndarray:
    steps = replay.columns[NOTE + "episode_step"][positions % replay.capacity]
    return positions - steps * replay.num_envs


def _scene(replay: Buffer, segment: np.ndarray) -> Scene:
    start, envs = episode_starts(replay, segment[:1])[0], replay.num_envs
    episode = replay[np.arange(start, segment[-1] + 1, envs)].columns()
    seed, seen = int(episode[NOTE + "episode_seed"][0]), episode["next_observations"][-1]
    return Scene(seed, episode["actions"], int(segment[0] - start) // envs, seen)
