"""An agent from outside the package: REINFORCE, with the rollout's mean return as its baseline."""

from dataclasses import dataclass

from torch import Tensor

from imitation import Adam, Agent, Experience, compiled


@dataclass(kw_only=True, eq=False)
class Reinforce(Agent):
    name = "reinforce"
    state = ("optimizer",)
    replay_size = 0  # It reads only the newest round.

    gamma: float = 0.95
    round_steps: int = 512
    learning_rate: float = 3e-3

    def setup(self) -> None:
        self.optimizer = Adam("policy", self.policy.parameters(), self.learning_rate)

    def learn(self, experience: Experience) -> dict[str, Tensor]:
        steps = experience.rollout()
        returns = steps.returns.clone()
        for t in reversed(range(len(returns) - 1)):
            returns[t] += steps.discounts[t] * ~steps.ended[t] * returns[t + 1]
        return self.improve(steps.observations, steps.actions, returns)

    @compiled  # Optional. Long runs then make this update as machine code.
    def improve(self, observations: Tensor, actions: Tensor, returns: Tensor) -> dict[str, Tensor]:
        log_probs = self.policy.distribution(observations).log_prob(actions)
        metrics: dict[str, Tensor] = {}
        loss = self.with_cloning(-(log_probs * (returns - returns.mean())).mean(), metrics)
        metrics["loss"] = self.optimizer.minimize(loss)
        self.average.update()
        return metrics
