"""An agent from outside the package: REINFORCE, with the rollout's mean return as its baseline."""

from dataclasses import dataclass

import torch

from imitation import Agent, Experience


@dataclass(kw_only=True, eq=False)
class Reinforce(Agent):
    name = "reinforce"
    state = ("optimizer",)
    replay_size = 0  # It reads only the newest round.

    gamma: float = 0.95
    round_steps: int = 512
    learning_rate: float = 3e-3

    def setup(self) -> None:
        self.optimizer = torch.optim.Adam(self.policy.parameters(), self.learning_rate)

    def learn(self, experience: Experience) -> dict[str, float]:
        steps = experience.rollout()
        returns = steps.returns.clone()
        for t in reversed(range(len(returns) - 1)):
            returns[t] += steps.discounts[t] * ~steps.ended[t] * returns[t + 1]
        log_probs = self.policy.distribution(steps.observations).log_prob(steps.actions)
        metrics: dict[str, float] = {}
        loss = self.with_cloning(-(log_probs * (returns - returns.mean())).mean(), metrics)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.average.update()
        return metrics | {"loss": loss.item()}
