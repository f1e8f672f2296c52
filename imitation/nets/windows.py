"""What a policy keeps between steps: its last observations, and the actions that it has planned."""

from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from imitation.errors import ImitationError

Span = Annotated[int, Field(ge=1, le=1024)]


@dataclass(frozen=True)
class Window:
    history: int = 1
    chunk: int = 1
    execute: int | None = None
    """None: half of the chunk, or 1 with an ensemble."""
    ensemble: float | None = None
    """ACT's k: of the predictions for one step, the i-th oldest has the weight exp(-k i)."""
    steps: int = 1
    """How many consecutive decisions are learned together, for a recurrent policy."""

    def __post_init__(self) -> None:
        if (self.execute or 1) > self.chunk:
            raise ImitationError(
                f"policy.execute={self.execute} is more than the {self.chunk} actions of a chunk. "
                "Lower it, or raise policy.chunk."
            )
        if self.ensemble is not None and (self.execute or 1) > 1:
            raise ImitationError(
                "With policy.ensemble a chunk is predicted at every step. Leave out policy.execute."
            )

    @property
    def interval(self) -> int:
        """Steps between predictions."""
        return 1 if self.ensemble is not None else self.execute or -(-self.chunk // 2)

    def histories(self, features: Tensor) -> Tensor:
        """From (rows, history + steps - 1, features) to each step's, side by side."""
        steps = features.shape[1] - self.history + 1
        return torch.cat([features[:, age : age + steps] for age in range(self.history)], dim=-1)

    def chunks(self, actions: Tensor) -> Tensor:
        """From (rows, steps + chunk - 1, size) to (rows * steps, chunk, size)."""
        steps = actions.shape[1] - self.chunk + 1
        chunks = [actions[:, ahead : ahead + steps] for ahead in range(self.chunk)]
        return torch.stack(chunks, dim=2).flatten(0, 1)

    def with_latest(self, earlier: Tensor, features: Tensor, age: Tensor) -> Tensor:
        """At an episode's start, its first observation stands for all earlier ones."""
        earlier = torch.where(age == 0, features.repeat(1, self.history - 1), earlier)
        return torch.cat([earlier, features], dim=1)

    def merged(self, plan: Tensor, chunk: Tensor, age: Tensor) -> Tensor:
        """The weighted mean of all predictions so far, for each step ahead."""
        assert self.ensemble is not None
        order = torch.arange(self.chunk, device=plan.device)
        earlier = torch.minimum(age, self.chunk - 1 - order)
        total = ((-self.ensemble * order).exp() * (order <= earlier[..., None])).sum(dim=-1)
        return torch.lerp(plan, chunk, ((-self.ensemble * earlier).exp() / total)[..., None])
