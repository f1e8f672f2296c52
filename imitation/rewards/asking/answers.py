"""The answers of a run. Each is a file of its own, with the two segments that it compares."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from imitation.data.files import writing
from imitation.data.spaces import Spaces
from imitation.data.state import Stateful
from imitation.data.storage import ANSWER
from imitation.errors import ImitationError

Choice = Literal["left", "right", "equal", "skip"]
LABELS: dict[Choice, float] = {"left": 1.0, "right": 0.0, "equal": 0.5}
"""The probability that the left segment is the better."""
Pair = dict[str, np.ndarray]
"""Columns shaped (2, steps). `inside` is false for the steps after a termination."""
COLUMNS = ("observations", "actions", "next_observations", "terminated", "inside")
FOLDER = "answers"


class Answers(Stateful):
    """A checkpoint may be older than the folder, whose later answers are then recalled."""

    state = ("given",)

    def __init__(self, run: Path | None, spaces: Spaces, segment_steps: int) -> None:
        self.folder, self.spaces, self.segment_steps = run and run / FOLDER, spaces, segment_steps
        self.given: list[dict[str, Any]] = []

    def __len__(self) -> int:
        return len(self.given)

    def add(self, pair: Pair, choice: Choice) -> None:
        answer = {"choice": choice, "pair": {name: pair[name] for name in COLUMNS}}
        if (path := self._next_file()) is not None:
            with writing(path.parent):
                path.parent.mkdir(exist_ok=True)
            ANSWER.save(path, answer | {"spaces": self.spaces.describe()})
        self.given.append(answer)

    def recall(self, most: int) -> int:
        """Take the folder's next answers, given before the run was stopped. Returns how many."""
        for count in range(most):
            if (path := self._next_file()) is None or not path.exists():
                return count
            self.given.append(self._read(path))
        return most

    def take_over(self, source: Path) -> None:
        """Those of an earlier run, given its folder or its folder of answers."""
        folder = source.expanduser()
        folder = folder / FOLDER if (folder / FOLDER).is_dir() else folder
        if not (paths := sorted(folder.glob("[0-9]*.safetensors"))):
            raise ImitationError(
                f"There are no answers in {source}. Give reward_model.answers the folder of a "
                "run of reward_model=preferences."
            )
        earlier = [self._read(path) for path in paths]
        for answer in earlier[self.recall(len(earlier)) :]:
            self.add(answer["pair"], answer["choice"])

    def labelled(self) -> tuple[Pair, np.ndarray]:
        """All but the skipped pairs, stacked, and their labels."""
        kept = [answer for answer in self.given if answer["choice"] in LABELS]
        pairs = {name: np.array([answer["pair"][name] for answer in kept]) for name in COLUMNS}
        return pairs, np.array([LABELS[answer["choice"]] for answer in kept], np.float32)

    def _read(self, path: Path) -> dict[str, Any]:
        saved = ANSWER.load(path)
        if space := Spaces.from_description(saved["spaces"]).misfit(self.spaces):
            raise ImitationError(
                f"The answers in {path.parent} are about another {space}. Choose their env."
            )
        if (steps := saved["pair"]["inside"].shape[1]) != self.segment_steps:
            raise ImitationError(
                f"The answers in {path.parent} compare segments of {steps} steps, and not "
                f"{self.segment_steps}. Add reward_model.segment_steps={steps}."
            )
        return {key: saved[key] for key in ("choice", "pair")}

    def _next_file(self) -> Path | None:
        return self.folder and self.folder / f"{len(self):06}.safetensors"
