"""The peak memory of cloning from 5 GB of frames, in ALOHA's files. They are removed afterwards."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np

EPISODES, STEPS, FRAME, UPDATES = 100, 680, (96, 128, 3), 50
CAMERAS = ("top", "wrist")


def write(folder: Path) -> None:
    """Each camera sees a spot at the robot's place, before a noisy background."""
    generator = np.random.default_rng(0)
    for number in range(EPISODES):
        moves = generator.uniform(-1, 1, (STEPS, 2)).astype(np.float32)
        places = (40 + moves.cumsum(axis=0) - moves).clip(0, 80)
        with h5py.File(folder / f"episode_{number}.hdf5", "w") as file:
            file.update({"observations/qpos": places, "action": moves})
            for camera in CAMERAS:
                film = np.tile(generator.integers(0, 64, FRAME, np.uint8), (STEPS, 1, 1, 1))
                for frame, (y, x) in zip(film, places.astype(int), strict=True):
                    frame[y : y + 8, x : x + 8] = 255
                file.create_dataset(f"observations/images/{camera}", data=film, chunks=(1, *FRAME))


def main() -> None:
    with TemporaryDirectory(dir=".") as folder:
        write(Path(folder))
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        keys = ["env=none", "policy=cnn", f"agent.updates={UPDATES}", "hydra.run.dir=run"]
        keys += ["schedule.evaluate_every=1e9"]
        command = [sys.executable, "-m", "imitation.cli", "train", f"demos.path={folder}", *keys]
        subprocess.run(command, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    seconds = usage.ru_utime + usage.ru_stime
    table = [
        ["Files, GB", "Steps", "Updates", "Peak memory, GB", "CPU seconds"],
        [
            f"{size / 1e9:.2f}",
            f"{EPISODES * STEPS:,}",
            f"{UPDATES}",
            f"{peak / 1e9:.2f}",
            f"{seconds:.0f}",
        ],
    ]
    Path("summary.json").write_text(json.dumps({"table": table}))


if __name__ == "__main__":
    main()
