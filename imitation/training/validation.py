"""The rollouts that choose a policy. They count as env steps, and their rewards are never read."""

from dataclasses import dataclass

from imitation.nets.policy import Policy
from imitation.task.closeness import Closeness
from imitation.training.evaluation import RolloutWorker


@dataclass(frozen=True)
class Validation:
    """Every policy plays from the same starts, which no evaluation uses."""

    worker: RolloutWorker
    closeness: Closeness
    episode_steps: int

    def play(self, policy: Policy, start: int, stop: int) -> list[tuple[float, int]]:
        """The closeness and the length of these episodes."""
        played = self.worker.play(policy, stop - start, start, self.episode_steps)
        return [(self.closeness.of(episode), len(episode)) for episode in played]

    def play_for(self, policy: Policy, steps: int) -> list[float]:
        """The closeness of each episode that these steps leave room to finish."""
        values: list[float] = []
        while steps >= self.episode_steps:
            played = self.play(policy, len(values), len(values) + steps // self.episode_steps)
            values += [value for value, _ in played]
            steps -= sum(length for _, length in played)
        while steps:
            (episode,) = self.worker.play(policy, 1, len(values), steps)
            values += [self.closeness.of(episode)] * (len(episode) < steps)
            steps -= len(episode)
        return values
