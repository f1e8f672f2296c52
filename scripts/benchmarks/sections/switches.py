"""The sweep over GAIL's switches that docs/sweeps.md shows."""

from collections.abc import Iterator
from itertools import product

from benchmarks.plan import FEW, Plan, Setting

REWARD_TYPES = ("positive", "gail", "airl")
RETURNS = {"Returns as they are": "false", "Returns normalised": "true"}


def switches(plan: Plan) -> Iterator[Setting]:
    for reward_type, returns in product(REWARD_TYPES, RETURNS):
        overrides = ["env=hopper", "experiment=gail", "demos.episodes=5"]
        overrides += [f"reward_model.reward_type={reward_type}"]
        overrides += [f"reward_model.normalize_returns={RETURNS[returns]}"]
        yield plan.train(reward_type, returns, overrides, FEW)
