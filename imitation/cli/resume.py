"""imitate train resume=RUN"""

import time
from pathlib import Path

from omegaconf import DictConfig, OmegaConf

from imitation.cli.options import split_options
from imitation.errors import ImitationError

CHANGEABLE = ("steps", "device", "threads", "demos.path")


def resume(arguments: list[str]) -> None:
    started = time.perf_counter()
    from imitation.cli.build import run_job
    from imitation.cli.saved import saved_config
    from imitation.training.folder import RunFolder

    options = split_options(arguments)
    run = Path(options.pop("resume")).expanduser()
    config, summary = saved_config(run), RunFolder(run).read_summary()
    budget, original = config["steps"], split_options(summary["overrides"])
    if config["demos"]["path"] is not None and not Path(config["demos"]["path"]).exists():
        config["demos"]["path"] = summary["demos_path"]  # It was relative to another directory.
    for key, text in options.items():
        if key == "demos.path":
            if original.get(key) != text or Path(text).exists():
                config["demos"]["episodes"] = summary["demos_episodes"]
                config["demos"]["path"] = text
        elif key in CHANGEABLE:
            config[key] = _parsed(text)
        elif not key.startswith("hydra.") and original.get(key) != text:
            _refuse_change(OmegaConf.create(config), key, text)
    if summary["status"] == "finished" and config["steps"] == budget:
        print(f"{run} has finished. To train it further, give more steps= than {budget:,.0f}.")
        return
    if isinstance(config["steps"], int | float) and config["steps"] < min(
        budget, summary["env_steps"]
    ):
        raise ImitationError(
            f"{run} has already taken {summary['env_steps']:,} steps. Give at least that many."
        )
    run_job(config, run, summary["overrides"], started, resume=True)


def _parsed(text: str) -> object:
    return OmegaConf.from_dotlist([f"value={text}"])["value"]


def _refuse_change(config: DictConfig, key: str, text: str) -> None:
    if OmegaConf.select(config, key, default=NotImplemented) != _parsed(text):
        raise ImitationError(
            f"A resumed run keeps its config, so {key}={text} cannot apply. "
            f"Only {', '.join(CHANGEABLE)} may change. Start a new run for anything else."
        )
