"""The rollouts that choose a policy. They count as env steps, and their rewards are never read."""

from dataclasses import dataclass

from imitation.nets.policy import Policy
from imitation.task.closeness import Closeness
from imitation.task.reaching import ReportedSuccess
from imitation.training.evaluation import RolloutWorker


@dataclass(frozen=True)
class Validation:
    """Every policy plays from the same starts, which no evaluation uses."""

    worker: RolloutWorker
    judge: Closeness | ReportedSuccess
    episode_steps: int

    def play(self, policy: Policy, start: int, stop: int) -> list[tuple[float, int]]:
        """The value and the length of these episodes."""
        ends = self.episode_steps, self.judge.is_decided
        played = self.worker.play(policy, stop - start, start, *ends)
        return [(self.judge.of(episode), len(episode)) for episode in played]

    def play_for(self, policy: Policy, steps: int) -> list[float]:
        """The value of each episode that these steps leave room to finish."""
        values: list[float] = []
        while steps >= self.episode_steps:
            played = self.play(policy, len(values), len(values) + steps // self.episode_steps)
            values += [value for value, _ in played]
            steps -= sum(length for _, length in played)
        while steps:
            (episode,) = self.worker.play(policy, 1, len(values), steps)
            values += [self.judge.of(episode)] * (len(episode) < steps)
            steps -= len(episode)
        return values
