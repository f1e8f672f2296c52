"""Actions for demonstrations that have none, by inverse dynamics (Torabi et al. 2018)."""

import numpy as np
import torch
from torch import Tensor, nn

from imitation.compiling import compiled
from imitation.data.buffer import Buffer
from imitation.data.state import Stateful
from imitation.nets.distributions import ActionDistribution, Categorical, Gaussian
from imitation.nets.layers import mlp
from imitation.nets.normalizer import RunningMoments, without_outliers
from imitation.nets.optimizer import Adam
from imitation.nets.policy import Policy
from imitation.protocols import Context, Metrics
from imitation.task.dataset import Dataset

HIDDEN_SIZES, LEARNING_RATE, BATCH_SIZE = (128, 128), 2e-3, 128
ROWS_AT_ONCE = 1024


class InverseDynamics(nn.Module):
    """Which action leads from a state to the next. It reads states as the policy does."""

    change_scale: Tensor

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.actions, self.bounded = policy.spaces.actions, policy.spaces.bounded
        self.normalizer, (self.encoder, size) = policy.normalizer, policy.make_encoder()
        self.register_buffer("change_scale", torch.ones(self.normalizer.size))
        self.body = mlp(2 * size, HIDDEN_SIZES, self.actions.size, "silu")

    def forward(self, observations: Tensor, next_observations: Tensor) -> ActionDistribution:
        changes = self.changes(observations, next_observations) * self.change_scale
        parts = [self.encoder(self.normalizer(observations)), self.encoder(changes)]
        outputs = self.body(torch.cat(parts, dim=-1))
        if self.actions.choices:
            return Categorical(outputs, self.actions.choices)
        return Gaussian(outputs, torch.zeros_like(outputs))

    def changes(self, observations: Tensor, next_observations: Tensor) -> Tensor:
        floats = self.normalizer.as_floats
        return (floats(next_observations) - floats(observations)) * self.normalizer.scale


class InferredActions(Stateful):
    """Learns from the agent's own steps, and writes its labels into the demonstrations."""

    state = ("model", "optimizer", "labels")

    def __init__(self, policy: Policy, dataset: Dataset, context: Context) -> None:
        self.dataset, self.stream, self.compiler = dataset, context.stream, context.compiler
        self.model = InverseDynamics(policy).to(context.device)
        self.optimizer = Adam("inverse dynamics", self.model.parameters(), LEARNING_RATE)
        shown = dataset.buffer
        self.blocks = np.array_split(shown.newest(), -(-len(shown) // ROWS_AT_ONCE))
        moments = RunningMoments((policy.normalizer.size,)).to(context.device)
        for rows in map(shown.__getitem__, self.blocks):
            changes = self.model.changes(rows.observations, rows.next_observations)
            moments.update(without_outliers(changes))
        # A change is small beside a state, and all that tells of the action.
        self.model.change_scale.copy_(moments.variance.sqrt().clamp(min=0.03).reciprocal())
        self.labels = torch.from_numpy(shown.columns["actions"])
        dataset.actions_are_inferred = True

    def learn(self, replay: Buffer, updates: int) -> Metrics:
        for _ in range(updates):
            rows = replay[replay.draw(BATCH_SIZE, self.stream)]
            loss = self.learn_from(rows.observations, rows.actions, rows.next_observations)
        return {"inverse_loss": loss}

    @compiled
    def learn_from(self, observations: Tensor, actions: Tensor, successors: Tensor) -> Tensor:
        return self.optimizer.minimize(self.model(observations, successors).cloning_error(actions))

    @torch.no_grad()
    def relabel(self, turn: int) -> None:
        """One block of rows each turn."""
        block = self.blocks[turn % len(self.blocks)]
        rows = self.dataset.buffer[block]
        actions = self.model(rows.observations, rows.next_observations).mode().cpu()
        self.labels[block] = actions.clamp(-1, 1) if self.model.bounded else actions
