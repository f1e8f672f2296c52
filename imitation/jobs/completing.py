"""Gives a recipe what it reads, and writes what it chose into the config."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from imitation.config.composition import compose_config
from imitation.config.inputs import Config, section
from imitation.data.arguments import Count, checked, construct
from imitation.errors import ImitationError
from imitation.nets import Policy, ResidualPolicy
from imitation.recipes import complete
from imitation.recipes.draft import Constants, Draft, Method, is_open
from imitation.rewards.gail import AdversarialRewardModel
from imitation.runs.settings import by_key, flattened
from imitation.task.facts import measure, with_goal
from imitation.task.reaching import SuccessKeys
from imitation.task.task import Task
from imitation.training.schedule import SelectionKeys

Factories = Mapping[str, partial[Any]]
FOR_A_GOAL = "a reward for moving as the demonstrations do hardly tells a near miss from a success"


def _of_a_run(
    steps: Count,
    keep: Literal["best", "last"],
    goal: Literal["auto", True, False],
    imitates: Literal["auto", True, False],
    time_scale: Annotated[float, Field(gt=0)],
) -> None:
    """The top-level keys that a recipe reads."""


def drafted(config: Config, factories: Factories, task: Task, init: Policy | None) -> Draft:
    keys = flattened({name: value for name, value in config.items() if name not in factories})
    defaults = {}
    for group, factory in factories.items():
        for name, parameter in inspect.signature(factory.func).parameters.items():
            is_required = parameter.default is parameter.empty
            defaults[f"{group}.{name}"] = None if is_required else parameter.default
        keys |= {f"{group}.{name}": value for name, value in factory.keywords.items()}
    keys = defaults | keys
    for group, target in (
        ("", _of_a_run),
        ("selection", SelectionKeys),
        ("agent", factories["agent"].func),
    ):
        keys |= _valid(group, target, keys)
    constants = construct("recipe", partial(Constants, **section(config, "recipe", "most_steps")))
    if task.environment:
        keys["env.training_time_limit"] = task.environment.training_time_limit
    method = _method(keys, defaults, factories, task, init)
    if method.takes_steps and keys["steps"] == 0:
        raise ImitationError("steps=0 is not valid: this method learns from env steps. Raise it.")
    facts, success = measure(task), success_keys(config)
    if task.shown and keys["goal"] is not False:
        is_expected = keys["goal"] is True or facts.reports_success or bool(method.judges_by)
        facts = with_goal(facts, task.shown, success, is_expected)
    return complete(keys, facts, method, constants)


def reward_for_a_goal(
    config: Config, overrides: Sequence[str], draft: Draft, task: Task
) -> Config | None:
    """In the default one's place, where a clone is fine-tuned and the user has named no reward."""
    keys = by_key(overrides)
    is_named = any(key.startswith(("reward_model", "discriminator")) for key in keys)
    is_named |= not keys.keys().isdisjoint({"guidance", "experiment"})
    can_clone = task.shown and task.shown.dataset.has_actions
    if is_named or not can_clone or draft["selection.by"] != "inferred_success":
        return None
    usual, goal = (compose_config(each)["reward_model"] for each in ([], ["reward_model=goal"]))
    return goal if config["reward_model"] == usual else None


def success_keys(config: Config) -> SuccessKeys:
    return construct("success", partial(SuccessKeys, **section(config, "success", "examples")))


def _valid(group: str, target: Any, keys: Config) -> Iterator[tuple[str, Any]]:
    """Those of the target's keys that are set, in the types that it declares."""
    for name in inspect.signature(target).parameters:
        if not is_open(key := f"{group}.{name}".lstrip("."), keys.get(key)):
            yield key, checked(group, target, {name: keys[key]})[name]


def _method(
    keys: Config, defaults: Config, factories: Factories, task: Task, init: Policy | None
) -> Method:
    agent, reward = (factories[group].func for group in ("agent", "reward_model"))
    imitates = getattr(reward if getattr(agent, "reads_rewards", True) else agent, "imitates", True)
    if keys["imitates"] is None and not reward.__module__.startswith("imitation."):
        # Release 1.1 began this run, and took no other kind of plug-in for imitation.
        imitates &= inspect.isclass(reward) and issubclass(reward, AdversarialRewardModel)
    is_offline = getattr(agent, "round_steps", None) == 0 or keys.get("agent.online") is False
    takes_steps = bool(task.environment) and not (is_offline or keys.get("reward_model.plan"))
    replays = getattr(agent, "replays", False)
    spans = keys.get("policy.history", 1), keys.get("policy.chunk", 1)
    is_plain = spans == (1, 1) and "policy.recurrent_size" not in keys
    return Method(
        defaults=defaults,
        imitates=imitates,
        takes_steps=takes_steps,
        is_on_policy=takes_steps and not replays and "agent.replay_size" not in keys,
        replays_demos=replays,
        reward_reads_policy=getattr(reward, "reads_policy", False),
        judges_by=getattr(reward, "judges_by", None),
        chooses_samples="agent.candidates" in keys,
        needs_residual=not is_plain or isinstance(init, ResidualPolicy),
    )
