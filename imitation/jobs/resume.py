"""Continues a run from its folder: resume=RUN."""

import math
from pathlib import Path

from imitation.config.composition import holds_value, parsed
from imitation.config.inputs import PERSON, is_robot
from imitation.config.saved import find_demos, saved_config
from imitation.envs.functions import EnvFunction
from imitation.errors import ImitationError
from imitation.jobs.job import Job, checked_cores
from imitation.runs.folder import RunFolder
from imitation.runs.measures import clock_of
from imitation.runs.settings import refuse_repeats, values_by_key, with_values

CHANGEABLE = ("steps", "minutes", "device", "cores", "threads", "compile", "demos.path")
OF_THE_EXPERT = ("expert", "vecnormalize")
"""They may say where the expert is now. It must still give the run's labels."""
BY_THE_BUDGET = ("keep", "compile", "selection.stop", "selection.episodes", "schedule.")
"""What the recipe chose for these, it chooses again for another budget."""


def resume(arguments: list[str], make_env: EnvFunction | None = None) -> Path:
    """Returns the run's folder."""
    refuse_repeats(named := [each for each in arguments if each.startswith("resume=")])
    run = Path(values_by_key(named)["resume"])
    config, summary = saved_config(run), RunFolder(run).read_summary()
    # Repeating the original command line, with resume= added, undoes no later budget or path.
    machine = ("minutes=", "device=", "threads=", "compile=")
    repeated = [a for a in summary["overrides"] if not a.startswith(machine)]
    options = values_by_key(a for a in arguments if a not in repeated)
    del options["resume"]
    cores = checked_cores(parsed("cores", options.pop("cores", "auto")))
    # An agent that takes no env steps has a budget of its own.
    clock = clock_of(summary)
    owner, name = (config["agent"], clock) if clock == "updates" else (config, "steps")
    budget_key, chosen = "steps" if owner is config else f"agent.{name}", summary.get("chosen", {})
    budget = None if budget_key in chosen and config["selection"]["stop"] else owner[name]
    find_demos(run, config, summary)
    if summary["reward_model"] == "saved" and RunFolder(run).reward.exists():
        source = Path(config["reward_model"]["path"]).expanduser()
        if not source.exists():
            config["reward_model"]["path"] = str(RunFolder(run).reward)
    for key, text in options.items():
        if key == "demos.path":
            config["demos"] |= {"path": text, "episodes": summary["demos_episodes"]}
        elif key == "env.model" and is_robot(config):
            config["env"]["model"] = str(Path(text).expanduser().absolute())
        elif key == budget_key:
            owner[name] = parsed(key, text)
        elif key in OF_THE_EXPERT and config["expert"] and not RunFolder(run).keeps_an_expert():
            config[key] = text
        elif key.startswith("person.") and config["expert"] == PERSON:
            config["person"][key.removeprefix("person.")] = parsed(key, text)
        elif key in CHANGEABLE:
            config[key] = parsed(key, text)
        elif not (key.startswith("hydra.") or holds_value(config, summary["overrides"], key, text)):
            raise ImitationError(
                f"A resumed run keeps its config, so {key}={text} cannot apply. "
                f"Only {', '.join(CHANGEABLE)} may change. Start a new run for anything else."
            )
    is_longer = budget_key in options and owner[name] != budget
    has_more_time = "minutes" in options and summary.get("out_of_time")
    if summary["status"] == "finished" and not (is_longer or has_more_time):
        least = budget or summary[clock]
        print(
            f"{run} has finished. To train it further, give more {budget_key}= than {least:,.0f}."
        )
        return run
    if isinstance(owner[name], int | float) and owner[name] < min(
        budget or math.inf, summary[clock]
    ):
        raise ImitationError(
            f"{run} has already taken {summary[clock]:,} {name}. Give at least that many."
        )
    chosen = {key: facts for key, facts in chosen.items() if key not in options}
    again = [key for key in chosen if is_longer and key.startswith(BY_THE_BUDGET)]
    config = with_values(config, {key: chosen.pop(key)["asked"] for key in again})
    job = Job(RunFolder(run), config, summary["overrides"], make_env, chosen=chosen, cores=cores)
    job.train(resume=True)
    return run
