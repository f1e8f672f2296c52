"""From the `reward_model` keys to one reward: its terms, their views, and the env's share."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from imitation.data.arguments import Finite, Share, checked, construct
from imitation.errors import ImitationError
from imitation.protocols import RewardContext
from imitation.rewards.balanced import Balanced
from imitation.rewards.base import RewardModel
from imitation.rewards.env import EnvReward
from imitation.rewards.sum import Sum
from imitation.rewards.views import View

Factory = partial[RewardModel]


def assemble(main: Factory, terms: Mapping[str, Factory], context: RewardContext) -> RewardModel:
    """The bonuses have an `env_weight` of their own, which is not balanced."""
    main, shared = _without(main, "reward_model", _shared_keys)
    first = model = _term("reward_model", main, context)
    if terms:
        models, weights = [model], {"main": 1.0}
        for name, factory in terms.items():
            group = f"reward_model.terms.{name}"
            factory, own = _without(factory, group, _keys_of_a_term)
            if "env_weight" in inspect.signature(factory.func).parameters:  # Or it would leak in.
                factory = partial(factory.func, **{"env_weight": 0.0, **factory.keywords})
            models.append(_term(group, factory, context))
            weights[f"term_{name}"] = own.get("weight", 1.0)
        model = Sum(context=context, terms=models, weights=weights)
    if share := shared.get("env_weight"):
        has_demo_rows = context.demo_rows_in_batches or model.demo_share > 0
        env = EnvReward(context=replace(context, demo_rows_in_batches=has_demo_rows))
        model = Balanced(
            context=context, terms=[model, env], weights={"own": 1 - share, "env": share}
        )
    model.normalize_returns = first.normalize_returns  # Only the outermost takes a whole turn.
    return model


def _shared_keys(env_weight: Share) -> None: ...


def _keys_of_a_term(weight: Finite) -> None: ...


def _without(
    factory: Factory, group: str, keys: Callable[..., None]
) -> tuple[Factory, dict[str, float]]:
    """The values of those keys, checked, unless the factory takes them itself."""
    names = (
        inspect.signature(keys).parameters.keys()
        - inspect.signature(factory.func).parameters.keys()
    )
    taken = {key: value for key, value in factory.keywords.items() if key in names}
    left = {key: value for key, value in factory.keywords.items() if key not in names}
    return partial(factory.func, **left), checked(group, keys, taken)


def _term(group: str, factory: Factory, context: RewardContext) -> RewardModel:
    reads_policy, demos = getattr(factory.func, "reads_policy", False), context.demos
    if reads_policy and not context.has_plain_policy:
        raise ImitationError(
            "This reward_model reads the policy's distribution, which a policy with a memory, "
            "with sampling or with a residual lacks. Use the default reward_model."
        )
    if demos is None or not demos.columns or not getattr(factory.func, "reads_demos", True):
        return construct(group, factory, context=context)
    networks = partial(context.make_discriminator, demos.spaces)
    narrow = replace(context, spaces=demos.spaces, make_discriminator=networks)
    if reads_policy or (term := construct(group, factory, context=narrow)).demo_share:
        raise ImitationError(
            "This reward_model shows the demonstrated states to the policy, and demos.columns "
            "names only a part of each. Use the default reward_model."
        )
    return View(
        context=context,
        terms=[term],
        weights={"term": 1.0},
        columns=[*demos.columns],
        normalize_returns=term.normalize_returns,
    )
