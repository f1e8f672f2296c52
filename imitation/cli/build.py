"""The step from a resolved config to objects."""

from functools import partial
from pathlib import Path
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from imitation.data.arguments import checked, construct
from imitation.demos.selection import select_demos
from imitation.envs import Environment
from imitation.errors import ImitationError, suggestion
from imitation.training import NestedAlgorithm, Schedule, train

Config = dict[str, Any]
KEYS = ("name", "seed", "steps", "device", "threads", "demos", "schedule", "env", "logger")
FACTORY_GROUPS = ("agent", "reward_model", "guidance", "policy", "discriminator")


def build_environment(config: Config) -> Environment:
    return construct("env", _factory("env", config))


def build_algorithm(config: Config) -> NestedAlgorithm:
    return NestedAlgorithm(
        **checked("", NestedAlgorithm, {key: config[key] for key in ("steps", "seed", "device")}),
        env=build_environment(config),
        demos=construct("demos", partial(select_demos, **config["demos"])),
        **{group: _factory(group, config) for group in FACTORY_GROUPS},
    )


def run_job(
    config: Config, folder: Path, overrides: list[str], started: float, resume: bool = False
) -> dict[str, Any]:
    for key in config.keys() - {*KEYS, *FACTORY_GROUPS}:
        raise ImitationError(f"There is no key {key}. {suggestion(key, KEYS)}")
    for section, example in (("demos", "path"), ("schedule", "evaluate_every")):
        if not isinstance(value := config[section], dict):
            raise ImitationError(
                f"{section} is a section of keys. Set one, as in {section}.{example}={value}."
            )
    name = None if config["name"] is None else str(config["name"])
    settings = checked("", train, {"threads": config["threads"], "name": name})
    schedule = construct("schedule", partial(Schedule, **config["schedule"]))
    logger = construct("logger", _factory("logger", config))
    return train(
        build_algorithm(config),
        folder,
        schedule=schedule,
        logger=logger,
        resume=resume,
        config=config,
        overrides=overrides,
        started=started,
        **settings,
    )


def _factory(group: str, config: Config) -> Any:
    try:
        return instantiate(config[group], _partial_=True, _convert_="all")
    except InstantiationException as error:
        raise ImitationError(
            f"Cannot make the {group}: {str(error).splitlines()[0]} "
            "Check each _target_, and that its module is on PYTHONPATH."
        ) from error
