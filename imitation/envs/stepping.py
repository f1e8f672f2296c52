"""Steps several envs together. A reset is never a transition."""

import logging
from typing import Any

import numpy as np

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.envs.making import Env, Environment, time_limit
from imitation.errors import ImitationError

log = logging.getLogger(__name__)


class ReplayableEnv:
    """An env whose state is its episode's seed and actions, which every simulator can restore."""

    def __init__(self, env: Env, seed: int) -> None:
        self.env = env
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self.seed = seed
        self.actions: list[Any] = []
        self.episode_return = 0.0
        self.observation, _ = self.env.reset(seed=seed)

    def step(self, action: Any) -> tuple[Any, float, bool, bool]:
        self.actions.append(action)
        observation, reward, terminated, truncated, _ = self.env.step(action)
        self.observation = observation
        self.episode_return += float(reward)
        # Copied, since an env may write the next reset into the same array.
        return np.array(observation), float(reward), terminated, truncated

    def replay(self, seed: int, actions: np.ndarray) -> None:
        self.reset(seed)
        for action in actions:
            _, _, terminated, truncated = self.step(action)
            if terminated or truncated:  # Only an env that does not repeat itself ends here.
                self.reset(seed)
                return


class Envs:
    """Takes encoded actions and gives encoded observations."""

    def __init__(self, environment: Environment, stream: Stream) -> None:
        self.stream = stream
        self.envs = [
            ReplayableEnv(environment.make_for_training(), stream.seed())
            for _ in range(environment.num_envs)
        ]
        first = self.envs[0].env
        self.spaces = Spaces(first.observation_space, first.action_space)
        self.horizon = time_limit(first) or 0
        self.observations = self._observe()
        self._finished: list[tuple[float, int]] = []

    def step(self, actions: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of one transition of each env. Envs whose episode ends start a new one."""
        commands = self.spaces.actions.decode(actions)
        results = [env.step(command) for env, command in zip(self.envs, commands, strict=True)]
        reached, rewards, terminated, truncated = zip(*results, strict=True)
        columns = {
            "observations": self.observations,
            "actions": actions,
            "next_observations": self._encoded(reached),
            "env_rewards": np.array(rewards, dtype=np.float32),
            "terminated": np.array(terminated, dtype=bool),
            "truncated": np.array(truncated, dtype=bool),
            "is_demo": np.zeros(len(self.envs), dtype=bool),
        }
        self.observations = columns["next_observations"]
        if any(terminated) or any(truncated):
            for index in np.flatnonzero(columns["terminated"] | columns["truncated"]):
                env = self.envs[index]
                self._finished.append((env.episode_return, len(env.actions)))
                env.reset(self.stream.seed())
            self.observations = self._observe()
        return columns

    def finished_episodes(self) -> list[tuple[float, int]]:
        """The return and length of each episode that ended since the last call."""
        finished, self._finished = self._finished, []
        return finished

    def state_dict(self) -> dict[str, Any]:
        return {
            "stream": self.stream.state_dict(),
            "episodes": [{"seed": env.seed, "actions": np.array(env.actions)} for env in self.envs],
            "observations": self.observations,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.stream.load_state_dict(state["stream"])
        for env, episode in zip(self.envs, state["episodes"], strict=True):
            env.replay(episode["seed"], episode["actions"])
        self.observations = self._observe()
        if not np.array_equal(self.observations, state["observations"]):
            log.warning(
                "The env does not repeat itself from a seed and actions, "
                "so this continuation is not exact."
            )

    def close(self) -> None:
        for env in self.envs:
            env.env.close()

    def _observe(self) -> np.ndarray:
        return self._encoded([env.observation for env in self.envs])

    def _encoded(self, observations: Any) -> np.ndarray:
        rows = self.spaces.observations.encode(observations)
        if not np.isfinite(rows).all():
            raise ImitationError(
                "The env returned an observation with NaN or infinity. "
                "Mend the env, or end its episode before the simulation diverges."
            )
        return rows
