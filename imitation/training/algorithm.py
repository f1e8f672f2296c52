"""The nested algorithm: a reward updater and an agent updater that take turns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from imitation.data.experience import Experience
from imitation.data.state import Stateful
from imitation.data.transitions import NOTE, Transitions
from imitation.envs.playing import Outcome
from imitation.protocols import Kept
from imitation.training.keeper import Keeper
from imitation.training.parts import Parts

MOST_UPDATES_A_ROUND = 50


class Clock(NamedTuple):
    """How far a run has come, in what its budget and its schedule count."""

    unit: str
    now: int
    end: int


class NestedAlgorithm(Parts, Stateful):
    state = (
        *("envs", "replay", "agent", "reward_model", "averages", "compiler"),
        *("played_steps", "updates", "has_success", "keeper"),
    )

    updates, has_success = 0, False

    @property
    def env_steps(self) -> int:
        return self.played_steps + self.replay.added

    @property
    def clock(self) -> Clock:
        if self.offline:
            return Clock("updates", self.updates, self.agent.offline_updates)
        return Clock("steps", self.env_steps, self.steps)

    @property
    def finished(self) -> bool:
        return self.clock.now >= self.clock.end or self.is_content

    @property
    def is_content(self) -> bool:
        """Whether it stops by itself, because nothing more is gained."""
        return self.plan.stops and self.keeper is not None and self.keeper.is_content

    @property
    def kept(self) -> Kept:
        if self.plan.keeps_best and self.keeper and self.keeper.step is not None:
            return Kept(self.keeper.policy, self.keeper.step)
        return self.agent.kept or Kept(self.agent.final_policy, self.clock.now)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        # In format 1 of checkpoints, all updates without an env came before the first one.
        state = {"updates": self.agent.offline_updates} | state
        # Another budget may have brought trials, or taken them away.
        if not (self.keeper and state.get("keeper")):
            state.pop("keeper", None)
        super().load_state_dict(state)

    def pretrain(self) -> None:
        with self.stopwatch.phase("pretrain"):
            if self.rewarded:
                self.averages.add("reward", self.reward_model.pretrain())
            self.averages.add("agent", warm_start := self.agent.pretrain())
        if self.keeper and warm_start:
            self.keeper.next_trial = 0  # The clone is a candidate, so no run ends below it.

    def round(self) -> None:
        self.compiler.begin_round()
        if self.offline:
            self._round_of_updates()
        elif self.keeper and (trial := self._due_trial(self.keeper)):
            with self.stopwatch.phase("choosing"):
                self.played_steps += trial()
        else:
            self._round_of_steps()

    def _left_to_train(self) -> int:
        """The budget's end is kept for the last policy's trial."""
        trials = self.plan.trials
        reserved = trials.most_steps + self.environment.num_envs - 1 if trials else 0
        return self.steps - self.env_steps - reserved

    def _due_trial(self, keeper: Keeper) -> Callable[[], int] | None:
        """It returns the env steps that it took."""
        policy, now, left = self.agent.final_policy, self.env_steps, self._left_to_train()
        if left <= 0:
            return partial(keeper.conclude, policy, now, self.steps - now)
        if keeper.step is not None and left <= keeper.trials.most_steps:
            return None
        if self.plan.stops and keeper.wants_confirmation:
            return keeper.confirm
        return partial(keeper.challenge, policy, now) if now >= keeper.next_trial else None

    def _round_of_updates(self) -> None:
        end = self.agent.offline_updates
        count = min(max(1, end // 50), MOST_UPDATES_A_ROUND, end - self.updates)
        with self.stopwatch.phase("agent"):
            for _ in range(count):
                self.averages.add("agent", self.agent.update_offline(self.updates / end))
                self.updates += 1

    def _round_of_steps(self) -> None:
        left = self._left_to_train()
        progress = self.replay.added / (self.replay.added + left)
        rollout = self._collect(min(self.agent.round_steps, left))
        with self.stopwatch.phase("reward"):
            notes = self.reward_model.annotate(rollout) if self.rewarded else {}
            notes |= {name: note for name, note in rollout.notes.items() if "agent/" in name}
            self.replay.add(rollout := replace(rollout, notes=notes))
            if self.rewarded:
                self.averages.add("reward", self.reward_model.take_turn(self.replay, rollout))
        with self.stopwatch.phase("agent"):
            experience = Experience(
                replay=self.replay,
                demonstrations=self.demos,
                reward_model=self.reward_model,
                gamma=self.agent.gamma,
                new_steps=rollout.terminated.numel(),
                progress=progress,
                window=self.agent.replay_size,
            )
            self.averages.add("agent", self.agent.update(experience))

    def _collect(self, env_steps: int) -> Transitions:
        """At least `env_steps` transitions, as many from each env, shaped (time, envs)."""
        assert self.envs is not None
        steps = []
        for done in range(0, env_steps, self.envs.count):
            with self.stopwatch.phase("acting"):
                observations = torch.from_numpy(self.envs.observations).to(self.device)
                actions = self.agent.act(observations, self.replay.added + done).cpu().numpy()
            with self.stopwatch.phase("simulator"):
                step = self.envs.step(actions)
            with self.stopwatch.phase("acting"):
                after = step["next_observations"], step["terminated"] | step["truncated"]
                notes = self.agent.observe(*(torch.from_numpy(x).to(self.device) for x in after))
                steps.append(step | {NOTE + name: x.cpu().numpy() for name, x in notes.items()})
        for outcome in self.envs.finished_episodes():
            self._note(outcome)
        columns = {name: np.stack([step[name] for step in steps]) for name in steps[0]}
        return Transitions.from_columns(columns, self.device)

    def _note(self, outcome: Outcome) -> None:
        """An env may mention success only when it happens, so silence counts from then on."""
        self.has_success |= outcome.success is not None
        facts = {"episode_return": outcome.own_return, "episode_length": outcome.length}
        success = {"success_rate": bool(outcome.success)} if self.has_success else {}
        self.averages.add("train", facts | success | outcome.logged)
