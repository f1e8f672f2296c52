"""What a run learns from and is judged on: an env, demonstrations, or both."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from gymnasium.spaces import Box

from imitation.data.nested import as_rows
from imitation.data.rotations import TurningBox, with_rotations
from imitation.data.spaces import Spaces
from imitation.demos.episodes import Episode, column
from imitation.demos.keys import DemoKeys
from imitation.demos.selection import Demonstrations
from imitation.envs import Environment, NoEnvironment
from imitation.envs.making import SLOW_STEP
from imitation.errors import ImitationError, one_line
from imitation.goals.goal import Condition, Goal
from imitation.motion import RobotEnvironment
from imitation.nets.adoption import read_policy
from imitation.nets.policy import Policy
from imitation.runs.folder import RunFolder
from imitation.task.allowance import Allowance
from imitation.task.closeness import Closeness, MotionCloseness
from imitation.task.dataset import Dataset, split
from imitation.task.features import pairs_of
from imitation.task.pairs import Pairs
from imitation.task.reaching import InferredSuccess, Shown
from imitation.verifying import verified_demos


class Earlier(NamedTuple):
    """A policy that exists already, and the names of the columns that it learned from."""

    policy: Policy
    columns: Mapping[str, list[str]]

    @classmethod
    def read(cls, path: Path) -> "Earlier":
        summary = run.read_summary() if (run := RunFolder.of_policy(path)) else {}
        return cls(read_policy(path), summary.get("demos_columns") or {})


class Task:
    def __init__(
        self,
        env: Environment | NoEnvironment,
        keys: DemoKeys,
        device: torch.device,
        earlier: Earlier | None = None,
        began_with: Spaces | None = None,
    ) -> None:
        """The spaces are the env's, else the earlier policy's, else the data's.

        A resumed run has those that it `began_with`.
        """
        self.id, self.environment = env.id, env if isinstance(env, Environment) else None
        self.device = device
        self.demonstrations = shown = verified_demos(keys, self.environment)
        self.remarks: list[str] = []
        self.goal: Goal | None = None
        self.allowance = Allowance()
        self.dataset: Dataset | None = None
        self.whole_dataset: Dataset | None = None
        self.held_out: Pairs | None = None
        if shown:
            shown.refuse_errors()
        if shown and earlier:
            _refuse_other_columns(shown, earlier.columns)
        if isinstance(env, Environment):
            known = began_with or (earlier.policy.spaces if earlier else None)
            self.environment = _with_rotations(env, shown, known)
            self.spaces = self.environment.spaces
        elif earlier:
            self.spaces = earlier.policy.spaces
            _refuse_misfits(_with_actions(shown), self.spaces, env)
        elif began_with:
            self.spaces = began_with
        else:
            episodes = _with_actions(shown)
            actions = [np.asarray(episode.actions) for episode in episodes]
            self.spaces = env.spaces_of([episode.observations for episode in episodes], actions)
            if env.actions is None and self.spaces.discrete:
                self.remarks.append(
                    f"The actions are whole numbers, so count as {self.spaces.action_space}. "
                    "If they are amounts, use env.actions=continuous."
                )
        self._divide()

    def _divide(self) -> None:
        if (shown := self.demonstrations) is None:
            return
        kept, held = split(shown.episodes, shown.keys.held_out, self.environment is None)
        env, columns, spaces = self.environment, sorted(shown.keys.columns), self.spaces
        if env and 0 < len(columns) < len(spaces.observations.low):
            spaces = env.showing(columns).spaces
        view = columns * (spaces is not self.spaces)
        dataset = Dataset(kept, shown.keys.stride, spaces, self.device, view)
        self.dataset = replace(dataset, reaction_steps=shown.reaction_steps)
        poor = [episode for episode in shown.avoided if episode.num_transitions]
        if poor and shown.keys.avoid and dataset.has_actions:
            self.dataset.avoided = replace(dataset, episodes=poor)
            self.dataset.avoided_share = shown.keys.avoid
        if held and self.dataset.has_actions and not view:
            self.whole_dataset = replace(self.dataset, episodes=shown.episodes)
            held = replace(self.dataset, episodes=held).imitated
            self.held_out = pairs_of(held, 1, self.spaces, self.device, clip=bool(self.environment))

    def widen(self, spaces: Spaces) -> None:
        self.spaces = spaces
        self._divide()
        self.remarks.append(
            "These demonstrations leave the range that the policy of init= knows. Its bounds and "
            "scales are widened to hold them, so its first actions differ from the earlier ones."
        )

    @cached_property
    def shown(self) -> Shown | None:
        """None where no goal can be read: from a clip, from some columns, or from raw pixels."""
        env, codec = self.environment, self.spaces.observations
        if env is None or self.dataset is None or isinstance(env, RobotEnvironment):
            return None
        is_readable = not (self.dataset.columns or codec.pixels or codec.choices)
        return Shown(self.whole_dataset or self.dataset, env) if is_readable else None

    def allow(self, minutes: float | None, step_seconds: float | None) -> None:
        """Without `step_seconds`, the env is timed."""
        if (env := self.environment) is None:
            self.allowance = Allowance(minutes)
            return
        if step_seconds is None:  # Where it does not matter it is 0, so that configs repeat.
            step_seconds = env.step_seconds
            step_seconds *= bool(minutes) or step_seconds >= SLOW_STEP
        if is_slow := step_seconds >= SLOW_STEP:  # A copy has to make an env again for its spaces.
            self.environment = replace(env, is_slow=True)
        shown = [2 * len(each) for each in self.dataset.episodes] if self.dataset else []
        steps = min(env.time_limit, max(shown, default=env.time_limit))
        processes = min(env.processes, env.num_envs) if is_slow else 0
        self.allowance = Allowance(minutes, step_seconds, steps, max(1, processes))

    def aim_at(self, conditions: Sequence[Condition] | None) -> None:
        if conditions and self.environment:
            self.goal = Goal(conditions)
            _ = self.inferred_success  # It refuses conditions that do not fit the env.

    @property
    def inferred_success(self) -> InferredSuccess | None:
        env, goal = self.environment, self.goal
        return InferredSuccess(env, goal) if env and goal else None

    @property
    def goal_in_words(self) -> str | None:
        shown = self.demonstrations
        names = shown.recording.columns.get("observations", []) if shown else []
        fit = shown and len(names) == self.spaces.observations.size and not shown.keys.columns
        return self.goal.in_words(names if fit else ()) if self.goal else None

    @cached_property
    def closeness(self) -> Closeness | None:
        if self.environment is None or self.dataset is None:
            return None
        if isinstance(self.environment, RobotEnvironment):
            return MotionCloseness(self.dataset.trajectories, self.environment)
        return Closeness(self.dataset.trajectories, self.environment.time_limit)


def _with_rotations(
    env: Environment, shown: Demonstrations | None, known: Spaces | None
) -> Environment:
    """Which of its actions are angles or quaternions: as a policy knows, or as the data show."""
    space = own = env.spaces.action_space
    if known and known.action_space == own:
        space = known.action_space
    elif shown and isinstance(own, Box) and (actions := column(shown.episodes, "actions")):
        space = with_rotations(own, [*map(as_rows, actions)])
    return replace(env, actions=space) if isinstance(space, TurningBox) else env


def _with_actions(shown: Demonstrations | None) -> list[Episode]:
    if shown is None:
        raise ImitationError("With env=none there are only demonstrations. Give demos.path=FILE.")
    if shown.episodes[0].actions is None:
        raise ImitationError(
            f"{shown.path.name} has no actions, and without an env nothing else can be learned or "
            "scored. Name them with demos.fields.actions=KEY, or choose an env."
        )
    return shown.episodes


def _refuse_other_columns(shown: Demonstrations, learned: Mapping[str, list[str]]) -> None:
    """A policy knows its inputs only by their places. Columns that the user names are trusted."""
    chosen = {role for role, selector in shown.keys.fields.items() if selector is not None}
    tasks, known = shown.recording.columns.get("tasks", []), learned.get("tasks", [])
    if known and (others := [each for each in tasks if each not in known]):
        raise ImitationError(
            f"The policy's tasks were {one_line(', '.join(known), 150)}, and {shown.path.name} has "
            f"{one_line(others[0], 60)}. Give a file whose tasks have the same numbers."
        )
    for role in ("observations", "actions"):
        theirs, ours = learned.get(role), shown.recording.columns.get(role)
        if theirs and ours and theirs != ours and role not in chosen:
            first, second = (one_line(", ".join(names), 150) for names in (theirs, ours))
            raise ImitationError(
                f"The policy's {role} were the columns {first}, and {shown.path.name} has "
                f"{second}. List its own in the policy's order, with demos.fields.{role}=[...]."
            )


def _refuse_misfits(episodes: Sequence[Episode], spaces: Spaces, env: NoEnvironment) -> None:
    """What an audit would find, if there were an env."""
    if env.actions not in (None, kind := "discrete" if spaces.discrete else "continuous"):
        raise ImitationError(f"The policy's actions are {kind}. Leave out env.actions.")
    for role in ("observations", "actions"):
        values, codec = getattr(episodes[0], role), getattr(spaces, role)
        if not codec.accepts(values):
            shape = one_line(values.dtype.names or values.shape[1:], 80)
            raise ImitationError(
                f"The demonstrations' {role} have {'parts' if values.dtype.names else 'shape'} "
                f"{shape}, and the policy's have {codec}. Give a file like the one it learned from."
            )
    low, high = spaces.actions.low, spaces.actions.high
    rows = (as_rows(np.asarray(episode.actions)) for episode in episodes)
    outside = sum(np.count_nonzero(((each < low) | (each > high)).any(axis=1)) for each in rows)
    share, bounds = outside / sum(map(len, episodes)), one_line(spaces.action_space, 100)
    if outside and spaces.discrete:
        raise ImitationError(
            f"{share:.1%} of these actions are not among those that the policy learned, {bounds}. "
            "Train on a file that has them all."
        )
