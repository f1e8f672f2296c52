"""Installs each peer into an environment of its own."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from imitation.errors import ImitationError

ROOT = Path(__file__).resolve().parents[2]
CONSTRAINTS = ROOT / "constraints.txt"
REQUIREMENTS = {
    "imitation": ["imitation==1.0.1", "mujoco<3.2", "imageio"],
    "sb3": ["stable-baselines3", "gymnasium[mujoco]", "mujoco<5"],
    "sbx": ["sbx-rl", "gymnasium[mujoco]", "mujoco<5"],
    "release": [
        f"git+{ROOT.as_uri()}@a4fb365",  # 1.1.0.
        *("ale-py", "opencv-python-headless", "gym-pusht", "pymunk<7", "zarr"),
    ],
}


@dataclass(frozen=True)
class Peer:
    name: str
    home: Path

    @property
    def python(self) -> Path:
        return self.home / "bin" / "python"

    @property
    def command(self) -> list[str]:
        """Isolated, so that this project's `imitation` cannot shadow the peer's."""
        return [str(self.python), "-I"]

    def install(self) -> None:
        if (done := self.home / "installed").exists():
            return
        print(f"Installing {self.name} in {self.home}", flush=True)
        pip = [str(self.python), "-m", "pip", "install", "--quiet", "-c", str(CONSTRAINTS)]
        try:
            subprocess.run([sys.executable, "-m", "venv", self.home], check=True)
            subprocess.run([*pip, *REQUIREMENTS[self.name]], check=True)
        except subprocess.CalledProcessError as error:
            raise ImitationError(
                f"Cannot install {self.name}. Leave its sections out of --only."
            ) from error
        done.touch()
