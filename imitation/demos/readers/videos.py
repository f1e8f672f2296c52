"""A video's frames, by their times."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from imitation.demos.readers.source import Unreadable, blaming
from imitation.errors import import_extra

MOST_SKIPPED = 4  # Frames. To go further, seeking is quicker than decoding.


class Video:
    def __init__(self, path: Path, fps: float) -> None:
        av = import_extra("av", "lerobot", "Reading videos")
        self.path, self.period = path, 1 / fps
        with blaming(str(path)):
            if not path.is_file():
                raise Unreadable("it is missing. Fetch it, or choose other demos.cameras.")
            # Another format, such as a playlist, could name other files or hosts.
            self.container = av.open(f"file:{path}", format="mp4")
            self.stream = self.container.streams.video[0]
        self.stream.thread_count = 1
        self.following: Iterator[Any] = iter(())
        self.frame: Any = None

    def at(self, time: float) -> np.ndarray:
        """The frame within half a period of that second."""
        slack = self.period / 2
        with blaming(str(self.path)):
            if not self.frame or not -slack < time - self.frame.time < MOST_SKIPPED * self.period:
                self.container.seek(int((time + slack) / self.stream.time_base), stream=self.stream)
                self.following = self.container.decode(self.stream)
                self.frame = next(self.following, None)
            while self.frame and self.frame.time < time - slack:
                self.frame = next(self.following, None)
            if not self.frame or self.frame.time > time + slack:
                raise Unreadable(f"it has no frame at {time:.3f} s. Copy or record it again.")
            return self.frame.to_ndarray(format="rgb24")
