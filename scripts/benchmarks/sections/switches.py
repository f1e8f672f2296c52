"""GAIL on Hopper, under every setting of its switches."""

from collections.abc import Iterator
from itertools import product

from benchmarks.plan import FEW, Plan, Setting

REWARD_TYPES = ("positive", "gail", "airl")
PENALTY = 0.1
REGULARIZERS = {  # The gradient penalty, and whether there is spectral norm.
    "gradient penalty": (PENALTY, False),
    "spectral norm": (0, True),
    "both": (PENALTY, True),
    "neither": (0, False),
}
RETURNS = {"Returns as they are": False, "Returns normalised": True}


def switches(plan: Plan) -> Iterator[Setting]:
    for choices in product(REGULARIZERS, REWARD_TYPES, RETURNS):
        yield _switched(plan, *choices)


def manuals_sweep(plan: Plan) -> Iterator[Setting]:
    """The few settings that the figure of docs/sweeps.md is drawn from."""
    for reward_type, returns in product(REWARD_TYPES, RETURNS):
        yield _switched(plan, "gradient penalty", reward_type, returns)


def _switched(plan: Plan, regularizer: str, reward_type: str, returns: str) -> Setting:
    penalty, spectral_norm = REGULARIZERS[regularizer]
    overrides = [
        *("env=hopper", "experiment=gail", "demos.episodes=5"),
        f"reward_model.reward_type={reward_type}",
        f"discriminator.gradient_penalty={penalty}",
        f"discriminator.spectral_norm={str(spectral_norm).lower()}",
        f"reward_model.normalize_returns={str(RETURNS[returns]).lower()}",
    ]
    seeds = 1 if regularizer == "neither" else FEW
    return plan.train(f"{reward_type}, {regularizer}", returns, overrides, seeds)
