"""env=none: there is no simulator, and the demonstrations say what the spaces are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete, Space

from imitation.data.nested import as_rows
from imitation.data.outliers import fences, tamed
from imitation.data.rotations import with_rotations
from imitation.data.spaces import Spaces
from imitation.errors import ImitationError

MOST_GUESSED_CHOICES, MOST_CHOICES = 32, 10_000
MOST_JUDGED = 2**22  # Numbers.


@dataclass(frozen=True)
class NoEnvironment:
    id: ClassVar[str] = "none"

    actions: Literal["discrete", "continuous"] | None = None
    image_encoder: str | None = None

    def spaces_of(
        self, observations: Sequence[np.ndarray], actions: Sequence[np.ndarray]
    ) -> Spaces:
        """From each episode's arrays. Bounds are the least and the greatest value seen."""
        return Spaces(
            _observation_space(observations), self._action_space(actions), self.image_encoder
        )

    def _action_space(self, arrays: Sequence[np.ndarray]) -> Space[Any]:
        arrays = [as_rows(array) if array.dtype.names else array for array in arrays]
        low, high = _bounds(arrays)
        counts = high.astype(float) - low + 1
        whole = all(array.dtype.kind != "f" or not (array % 1).any() for array in arrays)
        if self.actions == "discrete" and not (whole and counts.max() <= MOST_CHOICES):
            raise ImitationError(
                f"env.actions=discrete needs whole numbers within a range of {MOST_CHOICES:,}, and "
                "the demonstrations have others. Use env.actions=continuous."
            )
        guess = "discrete" if whole and counts.max() <= MOST_GUESSED_CHOICES else "continuous"
        if (self.actions or guess) == "continuous":
            low, high = (np.atleast_1d(bound).astype(np.float32) for bound in (low, high))
            return with_rotations(Box(low, high), arrays)
        if low.size == 1:
            return Discrete(int(counts.item()), start=int(low.item()))
        return MultiDiscrete(counts.astype(np.int64), start=low.astype(np.int64))


def _observation_space(arrays: Sequence[np.ndarray]) -> Space[Any]:
    if names := arrays[0].dtype.names:
        return Dict({name: _observation_space([each[name] for each in arrays]) for name in names})
    if arrays[0].dtype == np.uint8 and arrays[0].ndim > 2:
        return Box(0, 255, arrays[0].shape[1:], np.uint8)
    low, high = (np.asarray(bound, np.float32) for bound in _bounds(arrays))
    every = 1 + sum(map(len, arrays)) * low.size // MOST_JUDGED
    some = np.concatenate([as_rows(array[::every]) for array in arrays])
    usual, (least, most) = tamed(some), fences(some)
    # A wild number would make its column look far wider than it is.
    low = np.where(low.ravel() < least, usual.min(axis=0), low.ravel()).reshape(low.shape)
    high = np.where(high.ravel() > most, usual.max(axis=0), high.ravel()).reshape(low.shape)
    return with_rotations(Box(low, high, low.shape), arrays)


def _bounds(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    low = np.min([array.min(axis=0) for array in arrays], axis=0)
    return np.asarray(low), np.asarray(np.max([array.max(axis=0) for array in arrays], axis=0))
