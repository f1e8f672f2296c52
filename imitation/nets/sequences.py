"""What policies with a history, chunks or a recurrent state share: how they act and are cloned."""

from abc import abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

from imitation.data.streams import Stream
from imitation.nets.distributions import ActionDistribution
from imitation.nets.policy import CloningLoss, Policy, cloning_error
from imitation.nets.windows import Window

Predict = Callable[[Tensor, Tensor, Tensor], Tensor]


class SequencePolicy(Policy):
    """Its memory is one row: the episode's age, earlier features, the recurrent state, the plan."""

    recurrent: nn.GRU | None

    def remember(self, window: Window, features: int, recurrent_size: int | None = None) -> int:
        """Call it once. Returns the size of the summary that `predict` gets."""
        self.window, seen = window, window.history * features
        self.recurrent = nn.GRU(seen, recurrent_size, batch_first=True) if recurrent_size else None
        planned = window.chunk * self.spaces.actions.size
        self.parts = [1, seen - features, recurrent_size or 0, planned]
        has_memory = window.history > 1 or window.chunk > 1 or recurrent_size
        self.memory_size = sum(self.parts) if has_memory else 0
        return seen + (recurrent_size or 0)

    @abstractmethod
    def features(self, observations: Tensor) -> Tensor: ...

    @abstractmethod
    def chunk_distribution(self, summary: Tensor) -> ActionDistribution: ...

    def predict(self, summary: Tensor, observations: Tensor, noise: Tensor) -> Tensor:
        """Shaped (rows, chunk, size). The observations are the latest."""
        return self.chunk_distribution(summary).mode()

    def chunk_loss(
        self,
        summary: Tensor,
        observations: Tensor,
        chunks: Tensor,
        known: Tensor | None,
        kind: CloningLoss,
        stream: Stream,
    ) -> Tensor:
        """`known` is 0 for the actions of a chunk that do not count, shaped (rows, chunk, 1)."""
        return cloning_error(self.chunk_distribution(summary), chunks, kind, known)

    @abstractmethod
    def first_error(
        self, summary: Tensor, observations: Tensor, actions: Tensor, noise: Tensor
    ) -> Tensor:
        """Of each chunk's first action, as `held_out_loss` measures it."""

    def step(
        self, observations: Tensor, memory: Tensor, noise: Tensor, predict: Predict | None = None
    ) -> tuple[Tensor, Tensor]:
        """`predict` stands in for the policy's own."""
        features, predict = self.features(observations), predict or self.predict
        if not self.memory_size:
            return predict(features, observations, noise)[:, 0], memory
        age, earlier, hidden, planned = memory.split(self.parts, dim=1)
        summary = seen = self.window.with_latest(earlier, features, age)
        if self.recurrent is not None:
            hidden = torch.gru_cell(seen, hidden, *self.recurrent.parameters())
            summary = torch.cat([seen, hidden], dim=1)
        plan = planned.unflatten(1, (self.window.chunk, -1))
        plan = self._revised(plan, age, predict, summary, observations, noise)
        rest = plan.roll(-1, dims=1).flatten(1)
        return plan[:, 0], torch.cat([age + 1, seen[:, features.shape[1] :], hidden, rest], dim=1)

    def is_due(self, memory: Tensor) -> Tensor:
        """For which rows the next step predicts a new chunk."""
        return memory[:, :1].sum(dim=1) % self.window.interval == 0  # With no memory, for all.

    def _revised(self, plan: Tensor, age: Tensor, predict: Predict, *inputs: Tensor) -> Tensor:
        if self.window.ensemble is not None:
            return self.window.merged(plan, predict(*inputs), age)
        is_due = self.is_due(age)
        if torch.compiler.is_exporting():  # A graph cannot skip rows.
            return torch.where(is_due[:, None, None], predict(*inputs), plan)
        if not is_due.any():
            return plan
        return plan.index_put((is_due,), predict(*(each[is_due] for each in inputs)))

    def summaries(self, observations: Tensor, hidden: Tensor | None = None) -> Tensor:
        """From windows of observations to (rows, steps, size), by default from a zero state."""
        seen = self.window.histories(self.features(observations))
        if self.recurrent is None:
            return seen
        states, _ = self.recurrent(seen, None if hidden is None else hidden[None].contiguous())
        return torch.cat([seen, states], dim=-1)

    def training_loss(
        self,
        observations: Tensor,
        actions: Tensor,
        kind: CloningLoss,
        stream: Stream,
        known: Tensor | None = None,
    ) -> Tensor:
        if self.is_plain:
            return super().training_loss(observations, actions, kind, stream)
        known = None if known is None else self.window.chunks(known[..., None])
        return self.chunk_loss(*self._decisions(observations, actions), known, kind, stream)

    def held_out_error(self, observations: Tensor, actions: Tensor, stream: Stream) -> Tensor:
        if self.is_plain:
            return super().held_out_error(observations, actions, stream)
        summary, latest, chunks = self._decisions(observations, actions)
        noise = stream.normal(chunks.new_empty(len(chunks), self.noise_size))
        return self.first_error(summary, latest, chunks[:, 0], noise)

    def latest(self, observations: Tensor) -> Tensor:
        """From windows to the newest observation of each decision."""
        return observations[:, self.window.history - 1 :].flatten(0, 1)

    def _decisions(self, observations: Tensor, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        summaries = self.summaries(observations).flatten(0, 1)
        return summaries, self.latest(observations), self.window.chunks(actions)
