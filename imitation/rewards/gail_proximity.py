"""The default reward: GAIL's, plus the nearest-neighbour reward.

A discriminator says nothing far from the demonstrations, where distance still shows the way back.
"""

from functools import partial
from typing import Any

from imitation.data.arguments import Positive, Size, Weight, construct
from imitation.protocols import RewardContext
from imitation.rewards.gail import GAIL
from imitation.rewards.proximity import Proximity
from imitation.rewards.sum import Sum


def GAILProximity(
    *,
    context: RewardContext,
    proximity_weight: Weight = 2.0,
    proximity_width: Positive = 1.0,
    proximity_progress: bool = True,
    proximity_waiting: Weight = 0.1,
    proximity_memory: Size | None = None,
    proximity_neighbourhood: Positive = 0.2,
    normalize_returns: bool = False,
    **gail: Any,
) -> Sum:
    proximity = Proximity(
        context=context,
        width=proximity_width,
        progress=proximity_progress,
        waiting=proximity_waiting,
        memory=proximity_memory,
        neighbourhood=proximity_neighbourhood,
    )
    return Sum(
        context=context,
        terms=[construct("reward_model", partial(GAIL, **gail), context=context), proximity],
        weights={"learned": 1.0, "proximity": proximity_weight},
        normalize_returns=normalize_returns,
    )
