"""A reward as a weighted sum of terms, each of which is a reward model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, or_
from typing import Any

from torch import Tensor

from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.stored import StoredModule, formerly
from imitation.protocols import Metrics, Needs
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction


class SumReward(RewardFunction):
    """The first term says whether anything follows a termination, and gives the logits."""

    kind = "sum_reward"

    def __init__(
        self, spaces: Spaces, terms: list[RewardFunction], weights: Mapping[str, float]
    ) -> None:
        super().__init__(spaces)
        self.terms, self.weights = terms, list(weights.values())
        for name, term in zip(weights, terms, strict=True):
            self.add_module(name, term)

    def weighted(self, rewards: Sequence[Tensor | None]) -> Tensor:
        parts = zip(self.weights, self.terms, rewards, strict=True)
        return reduce(add, (w * term.scale * r for w, term, r in parts if r is not None))

    def forward(self, transitions: Transitions) -> Tensor:
        return self.weighted([term(transitions) for term in self.terms])

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        rewards = [term.absorbing_rewards(endings) for term in self.terms]
        return None if rewards[0] is None else self.weighted(rewards)

    def logits(self, transitions: Transitions) -> Tensor | None:
        return self.terms[0].logits(transitions)

    @property
    def has_memory(self) -> bool:
        return any(term.has_memory for term in self.terms)

    def annotate_episode(self, steps: Transitions) -> dict[str, Tensor]:
        return reduce(or_, (term.annotate_episode(steps) for term in self.terms))


@dataclass(kw_only=True, eq=False)
class Sum(RewardModel):
    terms: Sequence[RewardModel]
    weights: Mapping[str, float]
    """In the order of the terms, under the names that a file has them by."""

    def setup(self) -> SumReward:
        vars(self)["name"] = "+".join(term.name for term in self.terms)
        functions = [term.function for term in self.terms]
        self.sum = SumReward(self.context.spaces, functions, dict(self.weights))
        return self.sum

    def unscaled_reward(self, transitions: Transitions) -> Tensor:
        return self.sum.weighted([term.unscaled_reward(transitions) for term in self.terms])

    def pretrain(self) -> Metrics:
        return self._merged([term.pretrain() for term in self.terms])

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        each = [term.annotate(rollout) for term in self.terms]
        if len(notes := reduce(or_, each)) < sum(map(len, each)):
            raise ImitationError(f"Two terms of {self.name} keep notes of one name. Drop one.")
        return notes

    def update(self, replay: Buffer, rollout: Transitions) -> Metrics:
        return self._merged([term.update(replay, rollout) for term in self.terms])

    def _merged(self, each: Sequence[Metrics]) -> Metrics:
        """The first term's keep their names, and the others' get their term's before them."""
        first, *others = zip(self.terms, each, strict=True)
        return first[1] | {f"{term.name}_{k}": v for term, own in others for k, v in own.items()}

    @property
    def needs(self) -> Needs:
        return {need: fix for term in self.terms for need, fix in term.needs.items()}

    @property
    def demo_share(self) -> float:
        return max(term.demo_share for term in self.terms)

    @property
    def replay_size(self) -> int:
        return max(term.replay_size for term in self.terms)

    def stored(self) -> dict[str, StoredModule]:
        return self.terms[0].stored() | super().stored()

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"terms": [term.state_dict() for term in self.terms]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        own = {key: state[key] for key in state if key != "terms" and hasattr(self, key)}
        # In format 2 of checkpoints, all else was the first term's.
        each = state.get("terms", [{key: state[key] for key in state.keys() - own.keys()}])
        for term, saved in zip(self.terms, each, strict=False):
            term.load_state_dict(saved)
        super().load_state_dict(own)


@formerly("logit_and_proximity_reward")
def _as_a_sum(spaces: Any, learned: Any, proximity: Any, weight: float) -> SumReward:
    return SumReward(spaces, [learned, proximity], {"learned": 1.0, "proximity": weight})
