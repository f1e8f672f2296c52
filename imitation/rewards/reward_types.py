"""From a discriminator's logit l to a reward, where D = sigmoid(l) is P(expert).

Each works on the logit, since log(sigmoid(l)) saturates in float32.
"""

from collections.abc import Callable
from typing import Literal

from torch import Tensor
from torch.nn import functional

RewardType = Literal["airl", "gail", "raw", "positive", "fairl"]

REWARD_TYPES: dict[RewardType, Callable[[Tensor], Tensor]] = {
    "airl": lambda logit: logit,  # log D - log(1 - D)
    "gail": functional.logsigmoid,  # log D
    "raw": lambda logit: logit,
    "positive": functional.softplus,  # -log(1 - D)
    "fairl": lambda logit: -logit * logit.exp(),
}
