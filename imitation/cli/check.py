"""imitate check"""

import inspect
import json
import sys
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from typing import Literal

from imitation.cli.options import ANY_OTHER
from imitation.config.composition import as_text, compose_config
from imitation.config.inputs import build_demos, build_env_or_none
from imitation.config.mistakes import explaining
from imitation.data.arguments import Count
from imitation.data.files import refuse_existing
from imitation.demos.audit.findings import counted
from imitation.demos.description import as_json, as_lines, findings_as_lines, unreadable_as_json
from imitation.demos.native import save_demos
from imitation.demos.quality.table import rows_of
from imitation.demos.selection import Demonstrations
from imitation.demos.to_minari import save_minari
from imitation.envs import Environment
from imitation.errors import ImitationError
from imitation.jobs.previewing import draw_clips
from imitation.motion import RobotEnvironment
from imitation.verifying import verified_demos
from imitation.verifying.replay import replay_actions

OVERRIDING = (ANY_OTHER,)


def check(
    overrides: list[str],
    format: Literal["text", "json"] = "text",
    plot: Path | None = None,
    out: Path | None = None,
    minari: str | None = None,
    overwrite: bool = False,
    replay: Count = 20,
) -> None:
    """usage: imitate check demos.path=PATH [env=NAME] [demos.KEY=VALUE ...] [format=json]

    Says how demonstrations were read and what is wrong with them. With an env, it also judges
    them against that env's own steps. It exits with 1 if training would refuse them.

      plot       Draw the episodes into this image file. With env=robot it draws the clips on the
                 robot, as a row of poses each, or moving in a .gif or an .mp4.
      out        Save them, as repaired, in the native .npz format.
      minari     Save them as a local Minari dataset with this id, such as mine/hopper-v0.
      replay     How many episodes' actions to play again in the env. By default it is 20.
      overwrite  true replaces an existing file.

    reading:  demos.fields.observations=KEY (also actions, rewards, ...)  demos.layout=episodes
              demos.drop_columns=[11]  demos.episode_length=1000  demos.split_at_jumps=true
              demos.delimiter=tab  demos.decimal=comma  demos.max_gigabytes=50
              demos.cameras=true  demos.cameras=[top,wrist]  demos.image_size=[96,128]
    choosing: demos.select=best  demos.select=[0,3]  demos.fields.quality=KEY
    repairs:  demos.shift_actions=1  demos.skip_steps=1  demos.drop_episodes=[3]
              demos.rescale_actions=true  demos.terminated=false  demos.repair=false
              demos.scale_columns=[[2,0.01]]  demos.columns=[1,0,2]  demos.verify=false

    examples:
      imitate check demos.path=mine.pkl env=hopper plot=mine.png
      imitate check 'demos.path=logs/*.csv' out=mine.npz
    """
    try:
        demos, environment = _open(overrides)
    except ImitationError as error:
        if format == "json":
            print(json.dumps(unreadable_as_json(error) | {"replay": None}))
        raise
    if isinstance(environment, RobotEnvironment):
        if out or minari:
            raise ImitationError("Motion clips are not converted. Leave out out= and minari=.")
        picture = plot and refuse_existing("plot", plot, overwrite)
        _check_clips(demos, environment, format, picture)
        return
    replayed = None
    if environment and demos.audit.target and demos.episodes[0].actions is not None:
        is_whole = demos.audit.target.spaces is environment.spaces
        is_fit = replay and is_whole and not demos.audit.errors
        replayed = replay_actions(demos.audit.episodes[:replay], environment) if is_fit else None
    if format == "json":
        print(json.dumps(as_json(demos) | {"replay": replayed and asdict(replayed)}))
    else:
        print("\n".join([*as_lines(demos), *[f"\nreplay: {replayed}"] * bool(replayed)]))
    episodes, written = demos.audit.episodes, []
    if plot:
        from imitation.demos.drawing import draw_episodes

        picture = refuse_existing("plot", plot, overwrite)
        draw_episodes(picture, episodes, rows_of(demos), demos.path.name)
        written.append(plot)
    if errors := demos.audit.errors:
        unsaved = " Nothing was converted." if out or minari else ""
        raise ImitationError(f"Training would stop on {counted(len(errors), 'error')}.{unsaved}")
    if demos.keys.select not in ("auto", "all"):  # Else a run can still choose from the new file.
        is_chosen = demos.choice.weights if demos.choice else [True] * len(episodes)
        episodes = [*compress(episodes, is_chosen)]
    if out:
        save_demos(refuse_existing("out", out, overwrite), episodes[: demos.keys.episodes])
        written.append(out)
    if minari:
        spaces = environment.spaces if environment else None
        written.append(save_minari(minari, episodes[: demos.keys.episodes], spaces))
    for path in written if format == "text" else ():
        print(f"wrote {path}")


def _check_clips(
    demos: Demonstrations, environment: RobotEnvironment, format: str, plot: Path | None
) -> None:
    from imitation.motion import description

    setup = environment.setup
    if format == "json":
        facts = {"replay": None, "joints": setup.joints, "clips": description.clips_of(setup)}
        print(json.dumps(as_json(demos) | facts))
    else:
        print("\n".join([*description.as_lines(setup), *findings_as_lines(demos)]))
    if plot:
        draw_clips(setup, plot)
        print(f"wrote {plot}", file=sys.stderr if format == "json" else sys.stdout)
    if errors := demos.audit.errors:
        raise ImitationError(f"Training would stop on {counted(len(errors), 'error')}.")


def _open(overrides: list[str]) -> tuple[Demonstrations, Environment | None]:
    names = {override.lstrip("+").partition("=")[0] for override in overrides}
    with explaining(overrides, inspect.signature(check).parameters.keys() - {"overrides"}):
        config = compose_config([as_text(override) for override in overrides])
    has_env = any(name.split(".")[0] in ("env", "experiment") for name in names)
    env = build_env_or_none(config) if has_env else None
    environment = env if isinstance(env, Environment) else None
    keys = build_demos(config)
    if not (has_env or keys.path) or (demos := verified_demos(keys, environment)) is None:
        raise ImitationError("demos.path= is missing. Give the demonstrations to check.")
    return demos, environment
