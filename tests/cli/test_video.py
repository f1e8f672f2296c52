import shutil
from pathlib import Path
from types import SimpleNamespace

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from imitation.envs import rendering
from imitation.video import ROW
from tests import forking
from tests.support import TINY, imitate, imitate_in_subprocess, summary_of, toy
from tests.training.test_wandb import read_offline_run, values


@pytest.fixture
def forked_renderer(monkeypatch):
    """For an env that needs no GL library, which is chosen as MuJoCo is imported."""
    monkeypatch.setattr(rendering, "subprocess", SimpleNamespace(run=forking.run))


def test_a_clip_has_the_frames_and_three_traces(pendulum_run, forked_renderer):
    shutil.copytree(pendulum_run, "run")
    assert imitate("evaluate", "run=run", "video=true") == 0
    facts, *frames = imageio_ffmpeg.read_frames("run/video.mp4")
    assert len(frames) == 200 and facts["size"] == (360, 360 + 3 * ROW)
    first, last = (
        np.frombuffer(frame, np.uint8).reshape(-1, 360, 3) for frame in (frames[0], frames[-1])
    )
    for top in range(360, 360 + 3 * ROW, ROW):  # Each trace has grown to the right.
        assert first[top : top + ROW, 250:].max() < 80 < last[top : top + ROW, 250:].max()


@pytest.mark.slow
def test_training_logs_clips_to_wandb():
    catch = ["env=gym", "env.id=tests.any_space:Catch-v0", "reward_model=env", *TINY["sac"][:-1]]
    arguments = [*catch, "logger=wandb", "schedule.video_every=300", "hydra.run.dir=run"]
    assert imitate_in_subprocess("train", *arguments).returncode == 0
    assert sorted(path.name for path in Path("run/videos").iterdir()) == ["320.mp4", "512.mp4"]
    rows = [values(record.item) for record in read_offline_run("run")("history")]
    assert [
        row["env_steps"] for row in rows if any("video" in key.split(".")[:1] for key in row)
    ] == [320, 512]
    assert imitate("evaluate", "run=run", "video=a.GIF") == 0
    assert Image.open("a.GIF").size == (360, 360 + ROW)  # Only the true reward.


def test_a_missing_gl_library_gives_the_command_and_training_goes_on(capsys, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/absent.json")
    assert imitate("train", *TINY["sac"], "schedule.video_every=128", "hydra.run.dir=run") == 0
    assert capsys.readouterr().out.count("apt-get install libegl1") == 1
    assert summary_of("run")["status"] == "finished"


@pytest.mark.filterwarnings("ignore:.*render")
def test_an_env_that_cannot_draw_is_explained(capsys, forked_renderer):
    assert (
        imitate("train", *toy("Count"), *TINY["sac"][:-1], "reward_model=env", "hydra.run.dir=run")
        == 0
    )
    assert imitate("evaluate", "run=run", "video=true") == 1
    assert "render" in capsys.readouterr().err
