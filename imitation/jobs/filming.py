"""Films a run in a process of its own, so that a failing GL driver takes nothing with it."""

import sys
from importlib.util import find_spec
from pathlib import Path

from imitation.envs.rendering import for_filming, run_renderer
from imitation.errors import ImitationError


def clip_path(out: Path) -> Path:
    if out.suffix.lower() in (".mp4", ".gif"):
        return out
    return out.with_name(out.name + (".mp4" if find_spec("imageio_ffmpeg") else ".gif"))


def film(run: Path, out: Path, seed: int | None = None) -> Path:
    """Of the first episode that an evaluation would play. Without a suffix, `out` gets one."""
    out = clip_path(out)
    run_renderer(__name__, [str(run), str(out), *([] if seed is None else [str(seed)])])
    return out


def _film_here(run: Path, out: Path, seed: int | None) -> None:
    from imitation.config.inputs import build_environment
    from imitation.config.saved import saved_config
    from imitation.video import write_clip

    config = saved_config(run)
    environment = for_filming(build_environment(config))
    write_clip(run, environment, config["seed"] if seed is None else seed, out)


if __name__ == "__main__":
    try:
        _film_here(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else None)
    except ImitationError as error:
        print(error)
        sys.exit(1)
