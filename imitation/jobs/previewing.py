"""Draws motion clips on their robot, in a process of its own, as a run is filmed."""

from __future__ import annotations

import pickle
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from imitation.data.files import replacing
from imitation.envs.rendering import FRAMES_A_SECOND, run_renderer, save_frames
from imitation.errors import ImitationError

if TYPE_CHECKING:
    from imitation.motion.setup import Setup

MOST_CLIPS, POSES, STRIDE = 8, 6, 1.0  # In a still picture, whose poses span so many seconds.
LEAST_SECONDS, MOST_SECONDS = 3, 16  # Of a loop, and of the whole video.


def draw_clips(setup: Setup, out: Path) -> None:
    if out.suffix.lower() not in (".png", ".jpg", ".pdf", ".gif", ".mp4"):
        raise ImitationError(f"Cannot draw {out.name}. End it in .png, .jpg, .pdf, .gif or .mp4.")
    with TemporaryDirectory() as folder:
        (handed := Path(folder) / "setup").write_bytes(pickle.dumps(setup))
        run_renderer(__name__, [str(handed), str(out)])


def _draw_here(setup: Setup, out: Path) -> None:
    from imitation.motion.drawing import Film

    rate, clips = setup["rate"], setup.references[:MOST_CLIPS]
    with closing(Film(setup.robot(with_visuals=True))) as film:
        if out.suffix.lower() in (".gif", ".mp4"):
            every, most = (
                max(1, round(rate / FRAMES_A_SECOND)),
                int(MOST_SECONDS * rate / len(clips)),
            )
            counts = [max(len(c.states), c.loops * int(LEAST_SECONDS * rate)) for c in clips]
            shown = [range(0, min(count, most), every) for count in counts]
            pairs = zip(clips, shown, strict=True)
            frames = [
                each for clip, steps in pairs for each in film.played(clip.states, steps, rate)
            ]
            save_frames([*map(Image.fromarray, frames)], rate / every, out)
            return
        steps = np.linspace(0, STRIDE * rate, POSES, endpoint=False).astype(int).tolist()
        rows = [np.hstack([*film.played(clip.states, steps, rate)]) for clip in clips]
    with replacing(out) as temporary:
        Image.fromarray(np.vstack(rows)).save(
            temporary, Image.registered_extensions()[out.suffix.lower()]
        )


if __name__ == "__main__":
    try:
        _draw_here(pickle.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]))
    except ImitationError as error:
        print(error)
        sys.exit(1)
