"""Films each run's first evaluation episodes side by side: clones above, what they became below.

usage: montage.py OUT EPISODES STEPS EVERY CLONES... FINE_TUNED...
"""

import os
import sys
from collections.abc import Iterator
from contextlib import closing

import numpy as np
from PIL import Image, ImageOps

from imitation import load_policy
from imitation.config.inputs import build_environment
from imitation.envs.rendering import for_filming, rendered
from imitation.runs.folder import RunFolder
from imitation.training.evaluation import RolloutWorker

Clip = list[Image.Image]
WIDTH, BORDER, MILLISECONDS = 900, 3, 100
FRAME_COLORS = {False: "#d0d0d0", True: "#009e73"}  # By whether the episode has succeeded.


def clips(path: str, side: int, episodes: int, steps: int, every: int) -> Iterator[Clip]:
    run, inner = RunFolder(path), (side - 2 * BORDER,) * 2
    config = run.read_config()  # Its wrappers hide the success.
    environment = build_environment(config | {"env": config["env"] | {"wrappers": []}})
    with closing(RolloutWorker(environment, run.read_summary()["seed"])) as player:
        played = list(player.play(load_policy(path), episodes, most_steps=steps))
    for seed, episode in zip(player.seeds(episodes), played, strict=True):
        with closing(for_filming(environment).make()) as env:  # PushT would draw its last action.
            game, frames = environment.play(env, seed), []
            for start in range(0, steps + every, every):
                picture = rendered(env, environment.id).resize(inner, Image.Resampling.LANCZOS)
                frames.append(ImageOps.expand(picture, BORDER, FRAME_COLORS[bool(game.success)]))
                for action in np.asarray(episode.actions)[start : start + every]:
                    game.step(action)
            assert game.success == episode.outcome.success, "The env did not repeat itself."
            yield frames


def tiled(rows: list[list[Clip]], frame: int) -> Image.Image:
    side = rows[0][0][0].width
    picture = Image.new("RGB", (side * len(rows[0]), side * len(rows)))
    for down, row in enumerate(rows):
        for across, clip in enumerate(row):
            picture.paste(clip[frame], (side * across, side * down))
    return picture


def save(path: str, clip: Clip) -> None:
    """With one palette, a frame holds only the pixels that changed."""
    palette = Image.fromarray(np.vstack([np.asarray(clip[0]), np.asarray(clip[-1])])).quantize(255)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in clip)
    durations = [MILLISECONDS] * len(rest) + [15 * MILLISECONDS]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    os.environ.setdefault("MUJOCO_GL", "egl")
    out, sizes, runs = sys.argv[1], [int(each) for each in sys.argv[2:5]], sys.argv[5:]
    side = WIDTH // (sizes[0] * len(runs) // 2)
    halves = runs[: len(runs) // 2], runs[len(runs) // 2 :]
    rows = [[clip for run in half for clip in clips(run, side, *sizes)] for half in halves]
    save(out, [tiled(rows, frame) for frame in range(len(rows[0][0]))])
