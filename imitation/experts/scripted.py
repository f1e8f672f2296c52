"""`expert=scripted`: Meta-World's own controllers, and ours for Fetch."""

import re
import warnings
from typing import Any

import numpy as np

from imitation.errors import ImitationError, import_extra
from imitation.experts.fetch import CONTROLLERS
from imitation.experts.functions import ExpertFunction


def scripted_expert(env_id: str) -> ExpertFunction:
    suite, _, task = env_id.partition("/")
    if suite == "metaworld":
        return _of_meta_world(task)
    if (match := re.search(r"Fetch(\w+?)(Dense)?-v\d+$", env_id)) and match[1] in CONTROLLERS:
        return CONTROLLERS[match[1]]
    raise ImitationError(
        f"{env_id} has no scripted expert. Only env=metaworld has, and env=fetch for "
        f"{', '.join(CONTROLLERS)}. Give your own, as expert=module:function."
    )


def _of_meta_world(task: str) -> ExpertFunction:
    policy = import_extra("metaworld.policies", "robots", "expert=scripted").ENV_POLICY_MAP[task]()

    def act(observation: np.ndarray) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Constant")  # That its action will be clipped.
            return policy.get_action(observation)

    return act
