"""Films segments of training episodes, by playing each again from its seed and its actions."""

import pickle
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cloudpickle
import numpy as np

from imitation.envs import Environment
from imitation.envs.rendering import draw_plainly, filming_pace, for_filming, rendered, run_renderer
from imitation.errors import ImitationError

PAUSE = 600  # Milliseconds on the last frame, so that a loop's end does not look like a jump.


class Scene(NamedTuple):
    seed: int
    actions: np.ndarray
    """Encoded, from the episode's start to the segment's end."""
    start: int
    observation: np.ndarray
    """Encoded, as training saw it after the last action."""


def film(environment: Environment, scenes: Sequence[Scene], steps: int) -> list[bytes]:
    """Animated WebP files that all last `steps` steps. One that ends sooner stands still."""
    with TemporaryDirectory() as folder:
        Path(folder, "task").write_bytes(cloudpickle.dumps((environment, scenes, steps)))
        run_renderer(__name__, [folder])
        return [Path(folder, str(number)).read_bytes() for number in range(len(scenes))]


def _film_here(environment: Environment, scenes: Sequence[Scene], steps: int, out: Path) -> None:
    spaces, environment = environment.spaces, for_filming(environment)
    every, rate = filming_pace(environment)
    with closing(environment.make_for_training()) as env:
        draw_plainly(env)
        for number, scene in enumerate(scenes):
            observation, frames = env.reset(seed=scene.seed)[0], []
            for step, action in enumerate(spaces.actions.decode(scene.actions), -scene.start):
                if step >= 0 and step % every == 0:
                    frames.append(rendered(env, environment.id))
                observation = env.step(action)[0]
            seen = spaces.observations.checked([observation], "An observation")[0]
            if not np.allclose(seen, scene.observation, atol=1e-4):
                raise ImitationError(
                    f"{environment.id} does not repeat itself from a seed and actions, so a clip "
                    "would not show what the agent did. Make it draw only from self.np_random."
                )
            durations = [round(1000 / rate)] * len(frames)
            durations.append(PAUSE + durations[0] * (len(range(0, steps, every)) - len(frames)))
            first, *others = *frames, rendered(env, environment.id)
            options = {"append_images": others, "duration": durations, "method": 0}
            first.save(out / str(number), "WEBP", save_all=True, **options)


if __name__ == "__main__":
    try:
        environment, scenes, steps = pickle.loads(Path(sys.argv[1], "task").read_bytes())
        _film_here(environment, scenes, steps, Path(sys.argv[1]))
    except ImitationError as error:
        print(error)
        sys.exit(1)
