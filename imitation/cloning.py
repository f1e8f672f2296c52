"""The cloning stage: of `agent=bc` and `bco`, the warm start, and rewards that need a clone."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from imitation.compiling import Compiler, compiled
from imitation.data.pacing import Phase, paced
from imitation.data.staging import STAGE, drawn
from imitation.data.streams import Stream
from imitation.nets.convolutions import ImageEncoder, in_bfloat16
from imitation.nets.idle import idle_columns
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.nets.policy import CloningLoss, Policy
from imitation.task.dataset import Dataset
from imitation.task.pairs import Pairs
from imitation.task.windows import Windows

MOST_CALIBRATED = 8192  # Steps.


def examples(policy: Policy, pairs: Pairs) -> Pairs | Windows:
    """The demonstrations in the form that this policy learns from."""
    window = policy.window
    return pairs if policy.is_plain else Windows(pairs, window.history, window.chunk, window.steps)


def standardize(policy: Policy, pairs: Pairs, is_final: bool = False) -> None:
    """Move the policy's normaliser to the demonstrations. `is_final` if it sees nothing else."""
    normalizer = policy.normalizer
    phase, seen = Phase("standardising"), 0
    for observations, _ in pairs.blocks():
        normalizer.update(observations)
        phase.tell((seen := seen + len(observations)) / len(pairs))
    if is_final and normalizer.follows_rows and normalizer.pixels < normalizer.size:
        observations, actions = next(pairs.blocks())
        numbers = normalizer.as_floats(observations)[:, normalizer.pixels :].cpu().numpy()
        spread = normalizer.moments.variance[normalizer.pixels :].sqrt().cpu().numpy()
        is_alike = spread <= 2 * numbers.std(axis=0) + 1e-9  # The other blocks may differ.
        normalizer.ignore(idle_columns(numbers, actions.cpu().numpy()) & is_alike)
    if normalizer.can_magnify and policy.magnify_gaps:
        evenly = np.arange(0, len(pairs), -(-len(pairs) // MOST_CALIBRATED))
        normalizer.magnify_gaps(pairs[evenly][0])
    if isinstance(shown := examples(policy, pairs), Windows):
        policy.calibrate(shown.blocks(-(-MOST_CALIBRATED // shown.steps)))


@torch.no_grad()
def held_out_loss(policy: Policy, pairs: Pairs) -> float:
    stream, blocks = Stream(0, "held out"), examples(policy, pairs).blocks()
    errors = [(policy.held_out_error(o, a, stream).item(), len(a)) for o, a in blocks]
    return sum(error * rows for error, rows in errors) / sum(rows for _, rows in errors)


@dataclass(eq=False)
class Cloning:
    policy: Policy
    dataset: Dataset
    stream: Stream
    compiler: Compiler
    batch_size: int = 128
    observation_noise: float = 0.0
    """In the policy's standardised units."""
    kind: CloningLoss = "mse"
    optimizer: Adam | None = None
    average: MovingAverage[Policy] | None = None

    def loss(self) -> Tensor:
        """On a random batch."""
        batch = drawn(self._batch)
        can_halve = len(batch[0]) > 1 and batch[0].is_cpu and STAGE.get() is None
        if can_halve and torch.is_grad_enabled() and self._has_convolutions:
            return self._loss_in_halves(batch)
        return self._loss_on(self.stream, *batch)

    @property
    def _has_convolutions(self) -> bool:
        return any(isinstance(part, ImageEncoder) for part in self.policy.modules())

    def _loss_in_halves(self, batch: tuple[Tensor, ...]) -> Tensor:
        """Two cores can share them. One core takes them in turn, and so gets the same bits."""
        weights = [each for each in self.policy.parameters() if each.requires_grad]

        def differentiated(stream: Stream, *half: Tensor) -> tuple[Tensor, ...]:
            loss = self._loss_on(stream, *half) * (len(half[0]) / len(batch[0]))
            return loss.detach(), *torch.autograd.grad(loss, weights, materialize_grads=True)

        halves = zip(*(column.chunk(2) for column in batch), strict=True)
        tasks = [partial(differentiated, Stream(self.stream.seed(), "half"), *h) for h in halves]
        loss, *gradients = map(torch.add, *self.compiler.both(*tasks))
        pairs = zip(weights, gradients, strict=True)  # Each adds nothing, and has that gradient.
        return loss + sum(((each - each.detach()) * gradient).sum() for each, gradient in pairs)

    def _loss_on(
        self, stream: Stream, observations: Tensor, actions: Tensor, *known: Tensor
    ) -> Tensor:
        observations = self.policy.normalizer.as_floats(observations)
        if self.observation_noise:
            noise = stream.normal(observations) * self.observation_noise
            observations = observations + noise / self.policy.normalizer.scale
        with in_bfloat16(self.compiler.bfloat16):
            return self.policy.training_loss(observations, actions, self.kind, stream, *known)

    def fit(self, updates: int, learning_rate: float, anneal_to: float) -> Tensor:
        """All at once, with an optimiser of its own. Returns the last loss."""
        fitting = replace(self, optimizer=Adam("cloning", self.policy.parameters(), learning_rate))
        for done in paced("cloning", updates):
            loss = fitting.update(1 + (anneal_to - 1) * done)
        return loss

    @compiled
    def update(self, rate_scale: float) -> Tensor:
        assert self.optimizer is not None
        loss = self.optimizer.minimize(self.loss(), rate_scale)
        if self.average:
            self.average.update()
        return loss

    def _batch(self) -> tuple[Tensor, ...]:
        observations, *targets = examples(self.policy, self.dataset.pairs).draw(
            self.batch_size, self.stream
        )
        return self.policy.augmented(observations, self.stream), *targets
