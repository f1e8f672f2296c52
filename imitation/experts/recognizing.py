"""Tells whether an expert is the one that labelled a run's replay."""

import numpy as np

from imitation.data.buffer import Buffer
from imitation.data.restoring import restored
from imitation.data.spaces import Spaces
from imitation.training.evaluation import Actor

MOST_QUESTIONS = 512
ROUNDING = 1e-4  # Of an encoded action. Another batch size or processor sums in another order.
STANDARD_ERRORS = 4


def gave_the_labels(expert: Actor, replay: Buffer, spaces: Spaces) -> bool:
    """One that draws its answers may differ from the labels as much as it does from itself."""
    if not len(replay):
        return True
    generator = np.random.default_rng(0)
    rows = replay[generator.permutation(replay.newest())[:MOST_QUESTIONS]]
    labels, seen = rows.actions.cpu().numpy(), rows.observations.cpu().numpy()

    def answers() -> np.ndarray:
        order = generator.permutation(len(seen))  # So that a memory of the last one shows as noise.
        return spaces.actions.encode(expert(restored(spaces, seen[order])))[order.argsort()]

    change = _distances(first := answers(), labels)
    if not change.any():
        return True
    noise = _distances(first, answers())
    excess = change - noise
    margin = STANDARD_ERRORS * excess.std() / np.sqrt(len(excess))
    return bool(noise.any() and excess.mean() <= margin)


def _distances(actions: np.ndarray, others: np.ndarray) -> np.ndarray:
    is_same = np.isclose(actions, others, ROUNDING, ROUNDING)
    return np.where(is_same, 0, np.abs(actions - others)).sum(axis=1)
