"""From a resolved config to the env and the demonstrations' keys. Neither needs torch."""

import re
from functools import partial
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from imitation.data.arguments import construct
from imitation.demos.keys import DemoKeys
from imitation.envs import Environment, NoEnvironment
from imitation.envs.functions import EnvFunction
from imitation.errors import ImitationError, suggestion

Config = dict[str, Any]
KEYS = (
    *("name", "seed", "device", "threads", "compile", "bfloat16"),
    *("init", "expert", "vecnormalize"),
    *("steps", "minutes", "step_seconds", "keep", "goal", "imitates", "time_scale"),
    *("demos", "schedule", "success", "selection", "recipe", "person", "env", "logger"),
)
FACTORY_GROUPS = ("agent", "reward_model", "guidance", "policy", "discriminator")
ROBOT = "imitation.motion.robot_environment"
PERSON = "person"
"""As `expert`."""


def refuse_wrong_keys(config: Config) -> None:
    """Those that a plus added, or a tilde removed. Constructors check the keys within a group."""
    for key in {*KEYS, *FACTORY_GROUPS} - config.keys():
        raise ImitationError(f"A run needs the key {key}. Leave out ~{key}.")
    for key in config.keys() - {*KEYS, *FACTORY_GROUPS}:
        raise ImitationError(f"There is no key {key}. {suggestion(key, KEYS)}")


def build_env_or_none(
    config: Config, function: EnvFunction | None = None
) -> Environment | NoEnvironment:
    runtime: Config = {} if function is None else {"function": function}
    if is_robot(config):
        runtime["demos"] = build_demos(config)
    return construct("env", factory("env", config), **runtime)


def is_robot(config: Config) -> bool:
    return isinstance(env := config["env"], dict) and env.get("_target_") == ROBOT


def names_a_function(expert: object) -> bool:
    return bool(re.fullmatch(r"[\w.]+:[\w.]+", str(expert)))


def build_environment(config: Config) -> Environment:
    """For a command that steps it."""
    if isinstance(env := build_env_or_none(config), NoEnvironment):
        raise ImitationError("This needs an env to step, and env=none has none. Choose an env.")
    return env


def build_demos(config: Config) -> DemoKeys:
    keys = section(config, "demos", example="path")
    if keys.get("cameras") is None and _needs_cameras(config):
        keys = keys | {"cameras": True}
    if keys.get("select") == "auto" and _needs_every_episode(config):
        keys = keys | {"select": "all", "reaction_steps": 0}
    return construct("demos", partial(DemoKeys, **keys))


def _needs_every_episode(config: Config) -> bool:
    """T-REX learns from their order. MCE plans with the env's chance, and so expects bad luck."""
    model = config.get("reward_model")
    targets = "imitation.rewards.TREX", "imitation.rewards.MCE"
    return isinstance(model, dict) and model.get("_target_") in targets


def _needs_cameras(config: Config) -> bool:
    match config:
        case {"env": {"_target_": "imitation.envs.NoEnvironment", **env}, "policy": {**policy}}:
            return (
                bool(env.get("image_encoder"))
                or policy.get("_target_") == "imitation.nets.CnnPolicy"
            )
    return False


def section(config: Config, name: str, example: str) -> Config:
    if not isinstance(value := config.get(name), dict):
        value = "VALUE" if value is None else value
        raise ImitationError(
            f"{name} is a section of keys. Set one, as in {name}.{example}={value}."
        )
    return value


def factory(group: str, config: Config) -> partial[Any]:
    if not isinstance(config[group], dict) or "_target_" not in config[group]:
        raise ImitationError(f"{group} has no _target_. Name its class there.")
    keys = dict(config[group])
    if group == "reward_model":
        keys.pop("terms", None)  # They are made one by one.
    try:
        made = instantiate(keys, _partial_=True, _convert_="all")
    except InstantiationException as error:
        raise ImitationError(
            f"Cannot make the {group}: {str(error).splitlines()[0]} "
            "Check each _target_, and that its module is on PYTHONPATH."
        ) from error
    return partial(made.func, *made.args, **made.keywords)  # Hydra's own kind does not nest.
