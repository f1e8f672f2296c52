"""The loop: a reward updater and an agent updater take turns. It knows no method's name."""

from dataclasses import replace

import numpy as np
import torch

from imitation.data.experience import Experience
from imitation.data.pacing import seconds_left
from imitation.data.transitions import NOTE, Transitions
from imitation.training.builder import Builder
from imitation.training.offline import update_offline


class NestedAlgorithm(Builder):
    @property
    def finished(self) -> bool:
        stops = self.selection.stops if self.selection else self.agent.gains_nothing
        return stops or self.clock.now >= self.clock.end

    def pretrain(self) -> None:
        """The first stage, in which the agent clones."""
        with self.stopwatch.phase("pretrain"):
            if self.rewarded:
                self.averages.add("reward", self.reward_model.pretrain())
            self.averages.add("agent", cloned := self.agent.pretrain())
        if self.selection and (cloned or self.agent.context.initial_policy):
            self.selection.next_trial = 0  # The clone is a candidate, so no run ends below it.
        if self.retargeting:
            self.retargeting.teach(self)

    def round(self) -> None:
        self.compiler.begin_round()
        if self.offline:
            return update_offline(self)
        left = self.steps - self.env_steps
        if self.selection:
            left -= self.selection.most_steps + self.replay.num_envs - 1
            with self.stopwatch.phase("choosing"):
                policy = self.agent.final_policy
                played = self.selection.before_round(policy, self.env_steps, left, self.steps)
            if played:
                self.played_steps += played
                return None
        return self._fine_tune(left)

    def _fine_tune(self, left: int) -> None:
        progress = max(self.replay.added / (self.replay.added + left), self.time_used)
        rollout = self._collect(min(self.agent.round_steps, left))
        with self.stopwatch.phase("reward"):
            notes = self.reward_model.annotate(rollout) if self.rewarded else {}
            notes |= {name: note for name, note in rollout.notes.items() if "agent/" in name}
            self.replay.add(rollout := replace(rollout, notes=notes))
            if self.rewarded:
                self.averages.add("reward", self.reward_model.take_turn(self.replay, rollout))
        with self.stopwatch.phase("agent"):
            experience = Experience(  # It relabels each batch with the reward as it is then.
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
            if not seconds_left():  # In a slow env, a round may take minutes.
                break
        for outcome in self.envs.finished_episodes():
            self.note(outcome)
        columns = {name: np.stack([step[name] for step in steps]) for name in steps[0]}
        return Transitions.from_columns(columns, self.device)
