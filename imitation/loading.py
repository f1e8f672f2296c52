"""Opens what a run saved. No code runs from the files."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import Env
from torch import Tensor

from imitation.data.codecs import Clipped, Codec, Flat, Nested, Scaled
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError, NoRewardError
from imitation.nets.adoption import read_policy
from imitation.nets.policy import Policy
from imitation.rewards.function import RewardFunction
from imitation.rewards.saved import read_reward
from imitation.runs.finding import Places, find_runs
from imitation.runs.folder import Row, RunFolder
from imitation.runs.settings import flattened

ROLES = {
    "observations": "An observation",
    "actions": "An action",
    "next_observations": "A next observation",
}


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

    @property
    def config(self) -> Row:
        """What config.yaml holds, under the keys of overrides, such as `agent.gamma`."""
        folder = RunFolder(self.path)
        return flattened(folder.read_config()) if folder.config.exists() else {}

    @cached_property
    def policy(self) -> Policy:
        return load_policy(self.path)

    @cached_property
    def reward(self) -> "LoadedReward | None":
        """None if the run learned none."""
        with suppress(NoRewardError):
            return load_reward(self.path) if RunFolder(self.path).reward.exists() else None
        return None

    def make_env(self, **kwargs: Any) -> Env[Any, Any]:
        """A new env as the run evaluated in. `kwargs`, such as `render_mode`, join its own."""
        from imitation.config.inputs import build_environment  # Only now, as they import Hydra.
        from imitation.config.saved import saved_config

        environment = build_environment(saved_config(self.path))
        return replace(environment, kwargs=environment.kwargs | kwargs).make()


def load_run(path: str | Path) -> Run:
    """The run in a folder that `imitation.train` or `imitate train` wrote."""
    folder = RunFolder(path)
    folder.read_summary()  # Refuses any other folder.
    return Run(folder.path.absolute())


def load_runs(paths: Places) -> list[Run]:
    """The runs in a folder, a sweep or a pattern such as `outputs/*/gail*`, or a list of those."""
    return [load_run(path) for path in find_runs(paths) if RunFolder(path).summary.exists()]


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
        """A reward a row, or a single number for a single transition."""
        transitions, rows = self._transitions(observations, actions, next_observations)
        return (self.function(transitions) * self.function.scale).cpu().numpy()[rows]

    @torch.no_grad()
    def logits(self, observations: Any, actions: Any, next_observations: Any) -> np.ndarray | None:
        """The discriminator's. None if the reward has none."""
        transitions, rows = self._transitions(observations, actions, next_observations)
        logits = self.function.logits(transitions)
        return None if logits is None else logits.cpu().numpy()[rows]

    def differentiable(self, observations: Any, actions: Any, next_observations: Any) -> Tensor:
        """The same rewards as a tensor, with gradients to the tensors of continuous values."""
        if self.function.has_memory:
            raise ImitationError(
                "This reward reads an episode's history, which has no gradient. Call it instead."
            )
        given = dict(zip(ROLES, (observations, actions, next_observations), strict=True))
        transitions, rows = self._transitions(*map(_detached, given.values()))
        tracked: dict[str, Any] = {
            role: _tracked(getattr(transitions, role), values, self._codec(role))
            for role, values in given.items()
        }
        return (self.function(replace(transitions, **tracked)) * self.function.scale)[rows]

    def _codec(self, role: str) -> Codec:
        return getattr(self.function.spaces, role.removeprefix("next_"))

    def _transitions(self, *given: Any) -> tuple[Transitions, slice | int]:
        """And the index that gives a result the shape of what was given."""
        try:
            return self._batch(*given), slice(None)
        except ImitationError:
            with suppress(ImitationError):
                return self._batch(*([value] for value in given)), 0
            raise

    def _batch(self, *given: Any) -> Transitions:
        columns = {
            role: self._codec(role).checked(values, name)
            for (role, name), values in zip(ROLES.items(), given, strict=True)
        }
        count, *others = counts = [len(rows) for rows in columns.values()]
        if set(others) != {count}:
            raise ImitationError(f"The arrays have {counts} rows. Give each one row a transition.")
        columns |= dict.fromkeys(("terminated", "truncated", "is_demo"), np.zeros(count, bool))
        columns["env_rewards"] = np.zeros(count, np.float32)
        transitions = Transitions.from_columns(columns, self.function.scale.device)
        return replace(transitions, notes=self.function.annotate_episode(transitions))


def _detached(values: Any) -> Any:
    return values.detach().cpu().numpy() if isinstance(values, Tensor) else values


def _tracked(rows: Tensor, values: Any, codec: Codec) -> Tensor:
    """The encoded rows, with the gradient that their encoding has."""
    parts = codec.leaves if isinstance(codec, Nested) else [codec]
    if not (isinstance(values, Tensor) and values.requires_grad):
        return rows
    if not all(isinstance(part, Flat) for part in parts):
        raise ImitationError("Images and discrete values have no gradient. Pass them detached.")
    numbers = values.reshape(rows.shape).to(rows)
    if isinstance(codec, Scaled | Clipped):
        numbers = numbers.clamp(rows.new_tensor(codec.low), rows.new_tensor(codec.high))
    if isinstance(codec, Scaled):
        numbers = numbers / rows.new_tensor(codec.radius)
    return rows + (numbers - numbers.detach())
