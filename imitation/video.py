"""A clip of one episode, with the learned reward, logit and true reward below each frame."""

from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from imitation.demos.episodes import Episode
from imitation.envs import Environment
from imitation.envs.rendering import WIDTH, filming_pace, rendered, save_frames
from imitation.errors import ImitationError
from imitation.loading import load_policy, load_reward
from imitation.training.evaluation import RolloutWorker

ROW, LABELS = 30, 140  # In pixels.
MOST_FRAMES = 400
COLORS = {"learned reward": "#56b4e9", "logit": "#e69f00", "true reward": "#5fd3a8"}
BACKGROUND = "#1b1b1b"


def write_clip(run: Path, environment: Environment, seed: int, out: Path) -> None:
    episode, frames, rate = _play(run, environment, seed)
    traces = dict(_traces(run, episode))
    pictures = [_captioned(frame, step, traces) for step, frame in frames.items()]
    save_frames(pictures, rate, out)


def _play(
    run: Path, environment: Environment, seed: int
) -> tuple[Episode, dict[int, Image.Image], float]:
    """The episode, the frames by their steps, and how many a second show it at its own pace."""
    policy, player, steps = load_policy(run), RolloutWorker(environment, seed), count()
    frames: dict[int, Image.Image] = {}
    every, rate = filming_pace(environment)

    play = policy.begin(player.seeds(1))

    def act(observations: list[Any]) -> np.ndarray:
        if (step := next(steps)) % every == 0 and len(frames) < MOST_FRAMES:
            frames[step] = rendered(player.envs[0], environment.id)
        return play(observations, [0])

    with closing(player):
        (episode,) = player.play(act, 1)
    return episode.part(0, every * MOST_FRAMES), frames, rate


def _traces(run: Path, episode: Episode) -> Iterator[tuple[str, np.ndarray]]:
    with suppress(ImitationError):  # The run learned no reward.
        reward, steps = (
            load_reward(run),
            (episode.observations, episode.actions, episode.next_observations),
        )
        yield "learned reward", reward(*steps)
        if (logits := reward.logits(*steps)) is not None:
            yield "logit", logits
    yield "true reward", np.nan_to_num(np.asarray(episode.rewards))


def _captioned(frame: Image.Image, step: int, traces: dict[str, np.ndarray]) -> Image.Image:
    """Each trace is drawn up to this step, on the scale of the whole clip."""
    picture = Image.new("RGB", (WIDTH, frame.height + ROW * len(traces)), BACKGROUND)
    picture.paste(frame)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(12)
    for index, (name, values) in enumerate(traces.items()):
        middle, color = frame.height + ROW * (index + 0.5), COLORS[name]
        draw.text((6, middle), name, color, font, anchor="lm")
        draw.text((LABELS - 6, middle), f"{values[step]:.2f}", "white", font, anchor="rm")
        x = np.linspace(LABELS, WIDTH - 6, len(values))[: step + 1]
        span = np.ptp(values)
        shares = (values[: step + 1] - values.min()) / span - 0.5 if span else 0 * x
        y = middle - (ROW - 8) * shares
        draw.line(list(zip(x.tolist(), y.tolist(), strict=True)), color)
        draw.ellipse((x[-1] - 2, y[-1] - 2, x[-1] + 2, y[-1] + 2), "white")
    return picture
