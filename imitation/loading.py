"""Opens what a run saved. No code runs from the files."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from imitation.data.transitions import Transitions
from imitation.errors import ImitationError, NoRewardError
from imitation.nets.adoption import read_policy
from imitation.nets.policies import Policy
from imitation.rewards.function import RewardFunction
from imitation.rewards.saved import read_reward
from imitation.runs.folder import Row, RunFolder


@dataclass(frozen=True)
class Run:
    """A run's folder, finished or not. Each member is read when it is asked for."""

    path: Path

    @property
    def summary(self) -> Row:
        """What summary.json holds: the status, the score and what was run."""
        return RunFolder(self.path).read_summary()

    @property
    def metrics(self) -> list[Row]:
        """The rows of metrics.jsonl, in order."""
        return RunFolder(self.path).read_metrics()

    @cached_property
    def policy(self) -> Policy:
        return load_policy(self.path)

    @cached_property
    def reward(self) -> "LoadedReward | None":
        """None if the run learned none."""
        with suppress(NoRewardError):
            return load_reward(self.path) if RunFolder(self.path).reward.exists() else None
        return None


def load_run(path: str | Path) -> Run:
    """The run in a folder that `imitation.train` or `imitate train` wrote."""
    folder = RunFolder(path)
    folder.read_summary()  # Refuses any other folder.
    return Run(folder.path.absolute())


def load_policy(run: str | Path) -> Policy:
    """The final policy of a run, given its folder or its policy file. Call `act(observation)`."""
    return read_policy(run)


def load_reward(run: str | Path) -> "LoadedReward":
    """The final reward of a run, given its folder or its reward file."""
    return LoadedReward(read_reward(run))


class LoadedReward:
    """Scores arrays of transitions, in the env's own units, as the run's agent saw them last.

    A bonus comes without the env's reward. A reward with memory (PWIL, NGU) takes the rows
    for one episode, in order.
    """

    def __init__(self, function: RewardFunction) -> None:
        self.function = function

    @torch.no_grad()
    def __call__(self, observations: Any, actions: Any, next_observations: Any) -> np.ndarray:
        rewards = self.function(self._transitions(observations, actions, next_observations))
        return (rewards * self.function.scale).cpu().numpy()

    @torch.no_grad()
    def logits(self, observations: Any, actions: Any, next_observations: Any) -> np.ndarray | None:
        """The discriminator's. None if the reward has none."""
        logits = self.function.logits(self._transitions(observations, actions, next_observations))
        return None if logits is None else logits.cpu().numpy()

    def _transitions(self, observations: Any, actions: Any, next_observations: Any) -> Transitions:
        spaces = self.function.spaces
        columns = {
            "observations": spaces.observations.checked(observations, "An observation"),
            "actions": spaces.actions.checked(actions, "An action"),
            "next_observations": spaces.observations.checked(
                next_observations, "A next observation"
            ),
        }
        count, *others = counts = [len(rows) for rows in columns.values()]
        if set(others) != {count}:
            raise ImitationError(f"The arrays have {counts} rows. Give each one row a transition.")
        columns |= dict.fromkeys(("terminated", "truncated", "is_demo"), np.zeros(count, bool))
        columns["env_rewards"] = np.zeros(count, np.float32)
        transitions = Transitions.from_columns(columns, self.function.scale.device)
        return replace(transitions, notes=self.function.annotate_episode(transitions))
