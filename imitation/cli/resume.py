"""imitate train resume=RUN"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from imitation.cli.composition import compose_config
from imitation.cli.options import split_options
from imitation.cli.saved import saved_config
from imitation.errors import ImitationError
from imitation.runs.folder import RunFolder

CHANGEABLE = ("steps", "device", "threads", "compile", "demos.path")


def resume(arguments: list[str]) -> None:
    started = time.perf_counter()
    run = Path(split_options([a for a in arguments if a.startswith("resume=")])["resume"])
    config, summary = saved_config(run), RunFolder(run).read_summary()
    # Repeating the original command line, with resume= added, undoes no later budget or path.
    machine = ("device=", "threads=", "compile=")
    repeated = [a for a in summary["overrides"] if not a.startswith(machine)]
    options = split_options([a for a in arguments if a not in repeated])
    del options["resume"]
    budget = config["steps"]
    if config["demos"]["path"] is not None:  # It may be relative to another directory, or machine.
        places = [summary["demos_path"], config["demos"]["path"], RunFolder(run).kept_demos()]
        found = (place for place in places if place and Path(place).exists())
        config["demos"]["path"] = str(next(found, summary["demos_path"]))
    if summary["reward_model"] == "saved" and RunFolder(run).reward.exists():
        source = Path(config["reward_model"]["path"]).expanduser()
        if not source.exists():
            config["reward_model"]["path"] = str(RunFolder(run).reward)
    for key, text in options.items():
        if key == "demos.path":
            config["demos"] |= {"path": text, "episodes": summary["demos_episodes"]}
        elif key in CHANGEABLE:
            config[key] = _parsed(text)
        elif not key.startswith("hydra."):
            _refuse_change(config, key, text, summary["overrides"])
    if summary["status"] == "finished" and config["steps"] == budget:
        print(f"{run} has finished. To train it further, give more steps= than {budget:,.0f}.")
        return
    if isinstance(config["steps"], int | float) and config["steps"] < min(
        budget, summary["env_steps"]
    ):
        raise ImitationError(
            f"{run} has already taken {summary['env_steps']:,} steps. Give at least that many."
        )
    from imitation.cli.build import run_job

    run_job(config, run, summary["overrides"], started, resume=True)


def _parsed(text: str) -> object:
    return OmegaConf.from_dotlist([f"value={text}"])["value"]


def _refuse_change(config: dict[str, Any], key: str, text: str, overrides: list[str]) -> None:
    if OmegaConf.select(OmegaConf.create(config), key, default=NotImplemented) == _parsed(text):
        return
    with suppress(HydraException, OmegaConfBaseException):  # Such as naming the default option.
        if compose_config([*overrides, f"{key}={text}"]) == compose_config(overrides):
            return
    raise ImitationError(
        f"A resumed run keeps its config, so {key}={text} cannot apply. "
        f"Only {', '.join(CHANGEABLE)} may change. Start a new run for anything else."
    )
