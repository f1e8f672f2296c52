"""imitate record"""

import inspect
import os
import sys
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Annotated

from imitation.cli.options import COMMA_SEPARATED
from imitation.config.composition import compose_config
from imitation.config.inputs import PERSON, Config, build_environment, names_a_function
from imitation.config.mistakes import explaining
from imitation.config.saved import saved_config
from imitation.data.arguments import Count, Share, Size
from imitation.data.files import refuse_existing
from imitation.envs.rendering import gl_variables
from imitation.errors import ImitationError
from imitation.runs.folder import RunFolder
from imitation.runs.settings import by_key

OVERRIDING = ("env", "person", "experiment", "hydra.searchpath")


def record(
    overrides: list[str],
    out: Path,
    expert: str | None = None,
    run: Path | None = None,
    episodes: Size = 10,
    seed: Count = 0,
    at: Annotated[tuple[Count, ...], COMMA_SEPARATED] = (),
    noise: Annotated[tuple[Share, ...], COMMA_SEPARATED] = (0.0,),
    only_successful: bool = False,
    vecnormalize: str | None = None,
    overwrite: bool = False,
) -> None:
    """usage: imitate record env=NAME expert=EXPERT out=FILE [episodes=10] [seed=0]
           imitate record run=RUN out=FILE [at=STEPS,...] [noise=P,...]

    Records an expert, acting deterministically, as an .npz that demos.path reads. The env is
    chosen as for `imitate train`. EXPERT is one of these:

      person        You, in a page on this machine, by keyboard, gamepad or mouse. The same command
                    goes on where it stopped. See person.keys, person.speed and person.device.
      RUN           A run's folder, the same as run=RUN. Without env=, it plays in its own env.
      module:name   A Python function from one observation to one action. It is given one
                    episode at a time.
      FILE.zip      A Stable-Baselines3 model with an MLP policy. No code runs from the file.
      scripted      The controller that comes with env=metaworld or env=fetch.

    other keys:
      only_successful  true plays on until `episodes` have succeeded, and keeps only those.
      at               Use a run's policy at the checkpoints nearest to these env steps.
      noise            The probability that an action is replaced by a uniformly random one.
      vecnormalize     A zip's VecNormalize file, or none. By default it is found beside the zip.
      overwrite        true replaces an existing file.

    Each combination of `at` and `noise` gives `episodes` episodes, in the order given.

    examples:
      imitate record env=pusht expert=person out=mine.npz episodes=50
      imitate record env=metaworld env.task=push-v3 expert=scripted out=push.npz
      imitate record env=hopper expert=sac_hopper.zip out=expert.npz episodes=5
      imitate record run=RUN out=ranked.npz at=2000,4000,8000 episodes=3
    """
    out = refuse_existing("out", out, overwrite or expert == PERSON)
    if (expert is None) == (run is None):
        usage = (inspect.getdoc(record) or "").splitlines()[0]
        raise ImitationError(f"Give one of expert= and run=. {usage}")
    if expert == PERSON:
        given: dict[str, object] = {"at": at, "noise": any(noise), "vecnormalize": vecnormalize}
        given["only_successful"] = only_successful
        for key in filter(given.get, given):
            raise ImitationError(f"{key}= is not for expert=person. Leave it out.")
        os.environ.update(gl_variables())  # MuJoCo reads them as it is imported.
        from imitation.experts.person.recording import record_takes

        record_takes(_config(overrides, None), out, episodes, seed, overwrite)
        return
    for key in (key for key in by_key(overrides) if key.startswith("person")):
        raise ImitationError(f"{key} is for expert=person. Leave it out.")
    if run is not None or (expert != "scripted" and Path(str(expert)).expanduser().is_dir()):
        run = RunFolder(run or str(expert)).path.absolute()
    environment = build_environment(_config(overrides, run))
    from imitation.data.streams import Stream
    from imitation.demos.episodes import Episode, mean_return
    from imitation.demos.native import save_demos
    from imitation.experts.opening import open_expert
    from imitation.experts.recording import Erratic, play_until_successful
    from imitation.training.evaluation import ENVS_AT_ONCE, RolloutWorker

    sources = _snapshots(run, at) or ({"final policy": run} if run else {str(expert): expert})
    recorded: list[Episode] = []
    stream, skip = Stream(seed, "noise"), 0
    at_once = 1 if names_a_function(expert) else ENVS_AT_ONCE  # It may be a device, or remember.
    with closing(RolloutWorker(environment, seed, "recording", at_once)) as player:
        for (name, source), probability in product(sources.items(), noise):
            actor = open_expert(str(source), environment, vecnormalize)
            if hasattr(actor, "statistics_file"):
                name += f" with {actor.statistics_file or 'no VecNormalize statistics'}"
            erratic = Erratic(actor, environment.spaces, probability, stream)
            if only_successful:
                group, played = play_until_successful(player, erratic, episodes, skip)
            else:
                group, played = list(player.play(erratic, episodes, skip)), episodes
            result = f"mean return {mean_return(group):,.1f}"
            if set(told := [each.outcome.success for each in group]) != {None}:
                result += f", {told.count(True)} of {played} episodes succeeded"
            print(f"{name}, noise {probability:g}: {result}")
            if len(group) < episodes:
                print(f"warning: That is fewer than episodes={episodes}.", file=sys.stderr)
            recorded, skip = [*recorded, *group], skip + played
    save_demos(out, recorded)
    print(f"{out}: {len(recorded)} episodes, {sum(map(len, recorded)):,} steps")


def _config(overrides: list[str], run: Path | None) -> Config:
    config, keys = None if run is None else saved_config(run), by_key(overrides).keys()
    if keys & {"env", "experiment", "env.id"}:
        overrides = ["env=gym"] * keys.isdisjoint({"env", "experiment"}) + overrides
        with explaining(overrides):
            config = compose_config(overrides)
    elif overrides or config is None:
        raise ImitationError("env= is missing. Give a preset, or env.id= with a gymnasium id.")
    return config


def _snapshots(run: Path | None, at: tuple[int, ...]) -> dict[str, object]:
    if not at:
        return {}
    if run is None or not (saved := RunFolder(run).snapshot_steps()):
        raise ImitationError(
            f"{run or 'The expert'} has no snapshots of its policy. Leave out at=."
        )
    nearest = [min(saved, key=lambda steps: abs(steps - wanted)) for wanted in at]
    return {f"step {steps:,} policy": RunFolder(run).snapshot(steps) for steps in nearest}
