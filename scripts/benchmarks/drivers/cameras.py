"""What it costs to clone a made-up LeRobot dataset with two real cameras' pictures."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import pyarrow as pa
from pyarrow import parquet

STEPS, FPS, FRAME, SPOT, FILMED = 300, 30, (480, 640, 3), 40, 50
CAMERAS = ("observation.images.top", "observation.images.wrist")
VIDEO = "videos/{video_key}/{episode_index:06d}.mp4"
RUNS = {50: [], 500: ["agent.updates=50"]}  # By episodes. The second is for its memory alone.


def film(path: Path, places: np.ndarray, background: np.ndarray) -> None:
    """With LeRobot's key frame after every other one."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, {"g": "2", "preset": "ultrafast"})
        stream.height, stream.width, stream.pix_fmt = *FRAME[:2], "yuv420p"
        for y, x in (places * (np.array(FRAME[:2]) - SPOT)).astype(int):
            frame = background.copy()
            frame[y : y + SPOT, x : x + SPOT] = 255
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())


def write(folder: Path, episodes: int) -> None:
    """The action points at a spot that only the cameras show. After 50, the episodes repeat."""
    features = {key: {"dtype": "video", "shape": FRAME} for key in CAMERAS}
    info = {"codebase_version": "v2.1", "fps": FPS, "chunks_size": 1000, "video_path": VIDEO}
    for name in ("meta", "data", *(f"videos/{key}" for key in CAMERAS)):
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / "meta/info.json").write_text(json.dumps(info | {"features": features}))
    tiles = np.random.default_rng(0).integers(0, 128, (30, 40, 3), np.uint8)
    background, times = tiles.repeat(16, axis=0).repeat(16, axis=1), np.arange(STEPS) / FPS
    for number in range(episodes):
        rates, phases = np.random.default_rng(number % FILMED).uniform(0.3, 2, (2, 4))
        spot, robot = np.split((1 + np.sin(times[:, None] * rates + 9 * phases)) / 2, 2, axis=1)
        table = {"observation.state": robot.tolist(), "action": (spot - robot).tolist()}
        table |= {"timestamp": times, "episode_index": [number] * STEPS}
        parquet.write_table(pa.table(table), folder / f"data/episode_{number:06d}.parquet")
        for key, places in zip(CAMERAS, (spot, 1 - spot), strict=True):
            first, own = (
                folder / VIDEO.format(video_key=key, episode_index=n)
                for n in (number % FILMED, number)
            )
            if not first.exists():
                film(first, places, background)
            elif first != own:
                shutil.copyfile(first, own)


def cloned(folder: Path, episodes: int, keys: list[str]) -> list[str]:
    write(folder, episodes)
    keys = ["env=none", "policy=cnn", f"demos.path={folder}", f"hydra.run.dir={episodes}", *keys]
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "imitation.cli", "train", *keys])
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    minutes = (time.perf_counter() - started) / 60, (usage.ru_utime + usage.ru_stime) / 60
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    summary = json.loads(Path(f"{episodes}/summary.json").read_text())
    costs = [f"{each:.1f}" for each in (*minutes, peak)]
    return [str(episodes), f"{summary['updates']:,}", *costs, f"{summary['held_out_loss']:.2g}"]


if __name__ == "__main__":
    header = ["Episodes", "Updates", "Minutes", "CPU minutes", "Peak memory, GB", "Held-out loss"]
    with TemporaryDirectory(dir=".") as folder:
        rows = [cloned(Path(folder), *run) for run in RUNS.items()]
    Path("summary.json").write_text(json.dumps({"table": [header, *rows]}))
