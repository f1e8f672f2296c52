"""An embedding of states that is trained to reveal the action between two of them."""

import torch
from torch import Tensor
from torch.nn import functional

from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.discriminators import Discriminator
from imitation.nets.distributions import Categorical
from imitation.nets.layers import mlp
from imitation.nets.stored import StoredModule


class InverseModel(StoredModule):
    kind = "inverse_model"

    def __init__(self, spaces: Spaces, encoder: Discriminator, size: int, hidden_size: int) -> None:
        super().__init__()
        self.spaces, self.encoder, self.size = spaces, encoder, size
        self.head = mlp(2 * size, [hidden_size], spaces.actions.size, "relu")

    def embed(self, observations: Tensor) -> Tensor:
        return self.encoder(self.encoder.features.of_states(observations))

    def forward(self, transitions: Transitions) -> Tensor:
        """The embeddings of the states and of the next states, stacked."""
        both = torch.stack([transitions.observations, transitions.next_observations])
        return self.embed(both)

    def loss(self, embeddings: Tensor, actions: Tensor) -> Tensor:
        predicted = self.head(torch.cat(embeddings.unbind(), dim=-1))
        if self.spaces.discrete:
            return Categorical(predicted, self.spaces.actions.choices).cloning_error(actions)
        return functional.mse_loss(predicted, actions)
