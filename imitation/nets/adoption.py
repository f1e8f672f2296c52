"""Starts a policy from an earlier one: the `init` key."""

import json
from pathlib import Path

import torch

from imitation.data.spaces import Spaces
from imitation.data.storage import POLICY
from imitation.errors import ImitationError, one_line
from imitation.nets.policy import Policy
from imitation.nets.stored import unpack

NOT_OF_THE_NETWORK = (
    *("spaces", "initial_log_std", "state_dependent_std", "random_shift", "magnify_gaps"),
)


def read_policy(run: str | Path) -> Policy:
    """From a run's folder, or from a policy file."""
    policy = unpack(POLICY.load(POLICY.locate(run)))
    assert isinstance(policy, Policy)
    return policy


@torch.no_grad()
def adopt(policy: Policy, earlier: Policy) -> None:
    """Afterwards both have the same normaliser and the same deterministic actions.

    Agents differ in how they explore, so one side may lack a deviation or the last rows of the
    output layer, which give it. What the earlier policy lacks stays as it was initialised.
    """
    _refuse_other_spaces(earlier.spaces, policy.spaces)
    _refuse_other_network(earlier, policy)
    policy.normalizer.read_as(earlier.normalizer)
    weights = earlier.state_dict()
    for name, own in policy.state_dict().items():
        if name in weights:
            shared = tuple(
                slice(min(pair)) for pair in zip(own.shape, weights[name].shape, strict=True)
            )
            own[shared] = weights[name][shared].to(own.device)


def _refuse_other_spaces(theirs: Spaces, ours: Spaces) -> None:
    if name := theirs.misfit(ours):
        earlier, own = (one_line(getattr(spaces, name), 150) for spaces in (theirs, ours))
        raise ImitationError(
            f"The policy of init= has the {name.replace('_', ' ')} {earlier}, and this env has "
            f"{own}. Start from a run on an env with these spaces."
        )


def _refuse_other_network(earlier: Policy, policy: Policy) -> None:
    if earlier.kind != policy.kind:
        raise ImitationError(
            f"The policy of init= is a {earlier.kind}, and this run's is a {policy.kind}. "
            "Choose the same policy=."
        )
    theirs, ours = _keys(earlier), _keys(policy)
    if differing := [name for name in theirs if theirs[name] != ours[name]]:
        given, own = (
            " ".join(f"policy.{n}={side[n]}" for n in differing) for side in (theirs, ours)
        )
        raise ImitationError(
            f"The policy of init= has {given}, and this run's {own}. Give the first."
        )


def _keys(policy: Policy) -> dict[str, str]:
    """As they would be typed."""
    arguments = policy.describe()["arguments"].items()
    values = {n: each.get("value") for n, each in arguments if n not in NOT_OF_THE_NETWORK}
    texts = {n: json.dumps(v, separators=",:", default=str) for n, v in values.items()}  # type: ignore[arg-type]
    return {name: text.strip('"') for name, text in texts.items()}


def has_same_weights(first: Policy, second: Policy) -> bool:
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values()))
