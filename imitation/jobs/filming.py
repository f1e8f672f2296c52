"""Films a run in a process of its own, so that a failing GL driver takes nothing with it."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from imitation.errors import ImitationError, one_line

ABOUT_GL = re.compile(r"EGL|OpenGL|OSMesa|GLFW|libGL|MUJOCO_GL|gladLoadGL", re.IGNORECASE)
SIZE = {"width": 360, "height": 270}  # MuJoCo's own takes over twice as long without a GPU.


def clip_path(out: Path) -> Path:
    if out.suffix in (".mp4", ".gif"):
        return out
    return out.with_name(out.name + (".mp4" if find_spec("imageio_ffmpeg") else ".gif"))


def film(run: Path, out: Path, seed: int | None = None) -> Path:
    """Of the first episode that an evaluation would play. Without a suffix, `out` gets one."""
    out = clip_path(out)
    environment = {"PYTHONPATH": os.pathsep.join(sys.path), "SDL_AUDIODRIVER": "dummy"}
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        environment["MUJOCO_GL"] = os.environ.get("MUJOCO_GL") or "egl"
    command = [
        sys.executable,
        "-m",
        __name__,
        str(run),
        str(out),
        *([] if seed is None else [str(seed)]),
    ]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode == 0:
        return out
    if ABOUT_GL.search(done.stderr):
        raise ImitationError(
            "Cannot film: MuJoCo found no working GL library. On Debian or Ubuntu, install one "
            "with: sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri"
        )
    reason = (
        done.stdout.strip() or done.stderr.strip() or f"exit code {done.returncode}"
    ).splitlines()[-1]
    raise ImitationError(f"Cannot film: {one_line(reason)}")


def _film_here(run: Path, out: Path, seed: int | None) -> None:
    import gymnasium as gym

    from imitation.config.inputs import build_environment
    from imitation.config.saved import saved_config
    from imitation.video import write_clip

    config = saved_config(run)
    environment, options = build_environment(config), {"render_mode": "rgb_array"}
    is_mujoco = "envs.mujoco" in str(getattr(gym.registry.get(environment.id), "entry_point", ""))
    # Left alone, the camera stands still and the body runs out of the picture.
    camera = {} if "camera_id" in environment.kwargs else {"camera_name": "track"}
    kwargs = ({**SIZE, **camera} if is_mujoco else {}) | environment.kwargs | options
    write_clip(
        run, replace(environment, kwargs=kwargs), config["seed"] if seed is None else seed, out
    )


if __name__ == "__main__":
    try:
        _film_here(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else None)
    except ImitationError as error:
        print(error)
        sys.exit(1)
