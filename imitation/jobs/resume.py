"""Continues a run from its folder: resume=RUN."""

from pathlib import Path
from typing import Any

from imitation.config.composition import holds_value, parsed
from imitation.config.saved import saved_config
from imitation.envs.functions import EnvFunction
from imitation.errors import ImitationError
from imitation.jobs.job import Job
from imitation.runs.folder import RunFolder
from imitation.runs.settings import refuse_repeats, values_by_key

CHANGEABLE = ("steps", "device", "threads", "compile", "demos.path")


def resume(arguments: list[str], make_env: EnvFunction | None = None) -> Path:
    """Returns the run's folder."""
    refuse_repeats(named := [each for each in arguments if each.startswith("resume=")])
    run = Path(values_by_key(named)["resume"])
    config, summary = saved_config(run), RunFolder(run).read_summary()
    # Repeating the original command line, with resume= added, undoes no later budget or path.
    machine = ("device=", "threads=", "compile=")
    repeated = [a for a in summary["overrides"] if not a.startswith(machine)]
    options = values_by_key(a for a in arguments if a not in repeated)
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
            config[key] = parsed(key, text)
        elif not key.startswith("hydra."):
            _refuse_change(config, key, text, summary["overrides"])
    if summary["status"] == "finished" and config["steps"] == budget:
        print(f"{run} has finished. To train it further, give more steps= than {budget:,.0f}.")
        return run
    if isinstance(config["steps"], int | float) and config["steps"] < min(
        budget, summary["env_steps"]
    ):
        raise ImitationError(
            f"{run} has already taken {summary['env_steps']:,} steps. Give at least that many."
        )
    Job(RunFolder(run), config, summary["overrides"], make_env).train(resume=True)
    return run


def _refuse_change(config: dict[str, Any], key: str, text: str, overrides: list[str]) -> None:
    if holds_value(config, overrides, key, text):
        return
    raise ImitationError(
        f"A resumed run keeps its config, so {key}={text} cannot apply. "
        f"Only {', '.join(CHANGEABLE)} may change. Start a new run for anything else."
    )
