"""The episodes that choose a policy. They count as env steps, and their rewards are never read."""

from statistics import fmean

from imitation.envs import Environment
from imitation.nets.policy import Policy
from imitation.training.closeness import Closeness
from imitation.training.evaluation import Player

STEPS = 5000  # Of a whole trial, so that short episodes are played more often.
LEAST_EPISODES, MOST_EPISODES = 5, 25
MOST_SHARE = 0.1  # Of a budget, for one trial.


class Trials:
    """Every policy plays from the same starts, which no evaluation uses."""

    def __init__(
        self, env: Environment, closeness: Closeness, seed: int, budget: int, limit: int | None
    ) -> None:
        self.player, self.closeness = Player(env, seed, "choosing"), closeness
        limit = min(limit or env.time_limit, env.time_limit)
        lengths = [min(length, limit) for length in closeness.paths.lengths]
        # By twice the longest demonstration, an episode has shown how it compares.
        self.longest, typical = min(limit, 2 * max(lengths)), fmean(lengths)
        wanted = min(max(round(STEPS / typical), LEAST_EPISODES), MOST_EPISODES)
        self.episodes = max(1, min(wanted, int(MOST_SHARE * budget / self.longest)))

    @property
    def most_steps(self) -> int:
        return self.episodes * self.longest

    def play(self, policy: Policy, start: int, stop: int) -> list[tuple[float, int]]:
        """The closeness and the length of these episodes."""
        played = self.player.play(policy, stop - start, start, self.longest)
        return [(self.closeness.of(episode), len(episode)) for episode in played]

    def play_for(self, policy: Policy, steps: int) -> list[float]:
        """The closeness of each episode that these steps leave room to finish."""
        values: list[float] = []
        while steps >= self.longest:
            played = self.play(policy, len(values), len(values) + steps // self.longest)
            values += [value for value, _ in played]
            steps -= sum(length for _, length in played)
        while steps:
            (episode,) = self.player.play(policy, 1, len(values), steps)
            values += [self.closeness.of(episode)] * (len(episode) < steps)
            steps -= len(episode)
        return values

    def close(self) -> None:
        self.player.close()
