"""Fits a policy to demonstrations. Guidance, the cloning agent and D-REX all do it this way."""

from torch import Tensor

from imitation.data.buffer import Buffer
from imitation.data.streams import Stream
from imitation.nets.distributions import ActionDistribution
from imitation.nets.policies import Policy


def predict_demos(
    policy: Policy, demos: Buffer, batch_size: int, noise: float, stream: Stream
) -> tuple[ActionDistribution, Tensor]:
    """The policy's distribution on random demonstration rows, and their actions.

    `noise` is added to the observations, in the policy's standardised units.
    """
    rows = demos[demos.draw(batch_size, stream)]
    observations = policy.normalizer.as_floats(policy.augmented(rows.observations, stream))
    if noise:
        observations = observations + stream.normal(observations) * noise / policy.normalizer.scale
    return policy.distribution(observations), rows.actions
