"""How far a policy's visits on FrozenLake are from the expert's. Both are computed exactly."""

import numpy as np

from benchmarks.demonstrators import LAKE, lake_policy
from imitation import Policy
from imitation.envs import Environment
from imitation.rewards.mce import dynamics_of


def visit_distance(policy: Policy) -> float:
    """Total variation over an episode's 100 steps, undiscounted. An ending counts to the last."""
    environment, best = Environment(LAKE), lake_policy()
    dynamics, start = dynamics_of(environment), np.eye(2 * len(best))[0]
    ours, theirs = (
        dynamics.visits(start, np.tile(np.eye(4)[actions], (environment.time_limit, 2, 1)))
        for actions in (policy.act_on_batch(np.arange(len(best))), best)
    )
    return float(np.abs((ours - theirs).mean(axis=0)).sum() / 2)
