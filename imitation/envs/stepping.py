"""Steps the training envs together. A reset is never a transition."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from imitation.data.nested import leaves
from imitation.data.streams import Stream
from imitation.data.transitions import NOTE
from imitation.envs.guard import refuse_non_finite
from imitation.envs.making import Environment
from imitation.envs.playing import Outcome, Playing, reset_together, step_together
from imitation.envs.pool import Pool
from imitation.errors import ImitationError

log = logging.getLogger(__name__)


class Envs:
    """Takes encoded actions and gives encoded observations, the same wherever the envs live."""

    def __init__(self, environment: Environment, stream: Stream, pool: Pool) -> None:
        self.environment, self.stream, self.spaces = environment, stream, environment.spaces
        self.count, self.pool = environment.num_envs, pool
        self._finished: list[Outcome] = []
        self._first_seeds = [stream.seed() for _ in range(self.count)]
        self._games: list[Playing] = []
        if not environment.processes:  # What cannot be made is refused now. A helper needs longer.
            self._begin(1 if pool.workers else self.count)

    @property
    def games(self) -> list[Playing]:
        self._begin(self.count)
        return self._games

    @cached_property
    def observations(self) -> np.ndarray:
        return self._observe()

    def step(self, actions: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of one transition of each env. Envs whose episode ends start a new one."""
        games, columns = self.games, {"observations": self.observations, "actions": actions}
        # With the actions, it replays an episode.
        columns[NOTE + "episode_seed"] = np.array([game.seed for game in games])
        steps = step_together(games, self.spaces.actions.decode(actions))
        rewards, terminated, truncated = zip(*steps, strict=True)
        self.observations = self._observe()
        columns |= {
            "next_observations": self.observations,
            "env_rewards": np.array(rewards, dtype=np.float32),
            "terminated": np.array(terminated, dtype=bool),
            "truncated": np.array(truncated, dtype=bool),
            "is_demo": np.zeros(self.count, dtype=bool),
            NOTE + "success": np.array([game.succeeds for game in games], dtype=bool),
        }
        if ended := [game for game, step in zip(games, steps, strict=True) if any(step[1:])]:
            self._finished += [game.outcome() for game in ended]
            reset_together(ended, [self.stream.seed() for _ in ended])
            self.observations = self._observe()
        return columns

    def finished_episodes(self) -> list[Outcome]:
        """Of each episode that ended since the last call."""
        finished, self._finished = self._finished, []
        return finished

    def state_dict(self) -> dict[str, Any]:
        return {
            "stream": self.stream.state_dict(),
            "episodes": [{"seed": g.seed, "actions": np.array(g.actions)} for g in self.games],
            "observations": self.observations,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.stream.load_state_dict(state["stream"])
        self._replay(state["episodes"])
        self.observations = self._observe()
        if not np.array_equal(self.observations, state["observations"]):
            log.warning(
                "The env does not repeat itself from a seed and actions, "
                "so this continuation is not exact."
            )

    def close(self) -> None:
        for game in self._games:
            game.env.close()

    def _begin(self, count: int) -> None:
        if places := range(len(self._games), count):
            envs = self.pool.make(self.environment, places, training=True)
            self._games += (games := [*map(self.environment.game, envs)])
            reset_together(games, [self._first_seeds[place] for place in places])

    def _replay(self, episodes: Sequence[dict[str, Any]]) -> None:
        reset_together(self.games, [each["seed"] for each in episodes])
        left = {game: each["actions"] for game, each in zip(self.games, episodes, strict=True)}
        while games := [game for game in left if len(game.actions) < len(left[game])]:
            steps = step_together(games, [left[game][len(game.actions)] for game in games])
            for game, (_, terminated, truncated) in zip(games, steps, strict=True):
                if terminated or truncated:  # Only an env that does not repeat itself ends here.
                    game.reset(game.seed)
                    del left[game]

    def _observe(self) -> np.ndarray:
        """A copy, since an env may write its next observation into the same array."""
        codec, seen = self.spaces.observations, [game.observation for game in self.games]
        try:
            values = codec.stack(seen)
        except (KeyError, IndexError, TypeError, ValueError):
            values = None
        if values is None or not codec.accepts(values):
            raise ImitationError(
                f"The env returned an observation that does not have its space's {codec}. "
                "Mend its observation_space."
            )
        refuse_non_finite([*leaves(values)])
        return codec.encode(values)
