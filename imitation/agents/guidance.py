"""The agent's direct use of the demonstrations: the `guidance` group."""

from dataclasses import dataclass

from imitation.data.arguments import Count, Positive, ProperShare, Rows, Size, Weight


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """Three parts, each off at 0. With all off, a method is as published."""

    warm_start_updates: Count = 0
    cloning_weight: Weight = 0.0
    demo_share: ProperShare = 0.0
    observation_noise: Weight = 0.0
    batch_size: Rows = 128
    learning_rate: Positive = 3e-3
    inverse_updates_per_step: Weight = 0.0
    retargeting_steps: Count = 0
    retargeting_noise: Weight = 0.1
    retargeting_updates: Size = 20_000
