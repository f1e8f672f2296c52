"""Pictures of an env. A clip is made in a process of its own, which a GL driver may take down."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from PIL import Image

from imitation.data.files import replacing
from imitation.envs.making import Environment, frames_a_step
from imitation.errors import ImitationError, import_extra, one_line

ABOUT_GL = re.compile(r"EGL|OpenGL|OSMesa|GLFW|libGL|MUJOCO_GL|gladLoadGL", re.IGNORECASE)
SIZE = {"width": 360, "height": 270}  # MuJoCo's own takes over twice as long without a GPU.
WIDTH, FRAMES_A_SECOND = 360, 25
NO_GL = (
    "MuJoCo found no working GL library. On Debian or Ubuntu, install one "
    "with: sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri"
)


def gl_variables() -> dict[str, str]:
    """Those under which an env draws without a display."""
    variables = {"SDL_AUDIODRIVER": "dummy"}
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        variables["MUJOCO_GL"] = os.environ.get("MUJOCO_GL") or "egl"
        variables["SDL_VIDEODRIVER"] = os.environ.get("SDL_VIDEODRIVER") or "dummy"
    return variables


def run_renderer(module: str, arguments: Sequence[str]) -> None:
    """Runs a module, which prints the reason if it fails."""
    variables = {"PYTHONPATH": os.pathsep.join(sys.path)} | gl_variables()
    command = [sys.executable, "-m", module, *arguments]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, errors="replace"
    )
    if done.returncode == 0:
        return
    if ABOUT_GL.search(done.stderr):
        raise ImitationError(f"Cannot film: {NO_GL}")
    reason = (
        done.stdout.strip() or done.stderr.strip() or f"exit code {done.returncode}"
    ).splitlines()[-1]
    raise ImitationError(f"Cannot film: {one_line(reason)}")


def for_filming(environment: Environment) -> Environment:
    is_mujoco = "envs.mujoco" in str(getattr(gym.registry.get(environment.id), "entry_point", ""))
    # Left alone, the camera stands still and the body runs out of the picture.
    camera = {} if "camera_id" in environment.kwargs else {"camera_name": "track"}
    kwargs = ({**SIZE, **camera} if is_mujoco else {}) | environment.kwargs
    return replace(environment, kwargs=kwargs | {"render_mode": "rgb_array"})


def draw_plainly(env: Any) -> None:
    """Without a GPU, shadows, reflections and smooth edges take most of MuJoCo's time."""
    model: Any = getattr(env.unwrapped, "model", None)
    if hasattr(model, "light_castshadow"):
        model.light_castshadow[:] = model.mat_reflectance[:] = model.vis.quality.offsamples = 0


def filming_pace(environment: Environment) -> tuple[int, float]:
    """Every how many steps to take a frame, and how many a second show the env at its own pace."""
    with closing(environment.make()) as env:
        rate = env.metadata.get("render_fps", FRAMES_A_SECOND) / frames_a_step(env)
    every = max(1, round(rate / FRAMES_A_SECOND))
    return every, rate / every


def picture_of(env: Any, name: str) -> Image.Image:
    try:
        frame = env.render()
    except NotImplementedError:
        frame = None
    if not isinstance(frame, np.ndarray):
        raise ImitationError(
            f"{name} draws nothing. Give it a render() for render_mode='rgb_array'."
        )
    return Image.fromarray(frame).convert("RGB")


def rendered(env: Any, name: str) -> Image.Image:
    """At the width of a clip."""
    picture = picture_of(env, name)
    height = 2 * max(1, round(picture.height * WIDTH / picture.width / 2))  # A codec wants it even.
    sharp = picture.width < WIDTH
    return picture.resize(
        (WIDTH, height), Image.Resampling.NEAREST if sharp else Image.Resampling.LANCZOS
    )


def save_frames(pictures: Sequence[Image.Image], rate: float, out: Path) -> None:
    with replacing(out) as temporary:
        if out.suffix.lower() == ".gif":
            options: Any = {"append_images": pictures[1:], "duration": 1000 / rate, "loop": 0}
            pictures[0].save(temporary, "GIF", save_all=True, **options)
            return
        ffmpeg = import_extra("imageio_ffmpeg", "video", "An .mp4")
        options = {"fps": rate, "macro_block_size": 2, "output_params": ["-f", "mp4"]}
        with closing(ffmpeg.write_frames(str(temporary), pictures[0].size, **options)) as writer:
            writer.send(None)
            for picture in pictures:
                writer.send(picture.tobytes())
