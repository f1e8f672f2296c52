"""Finds observed numbers that meet, such as a hand's position and an object's.

The action then turns on the small gap between them, and hardly on where both are. A network that
sees each in its own units needs many demonstrations to find that out.
"""

import torch
from torch import Tensor

MOST_NUMBERS = 256  # The pairs grow as their square.
SHARE_OF_STEPS, NEAR = 0.25, 0.25  # Two meet if so often so near, in deviations of the wider one.
MOST_GAIN = 12.0


def magnifier(rows: Tensor, unit: Tensor, floor: Tensor) -> Tensor | None:
    """A matrix for standardised rows, or None if no numbers meet.

    After it, two rows lie as far apart as if every gap had been standardised and appended to them.
    """
    gaps = []
    for first, second in meeting_pairs(rows, floor):
        spread = (rows[:, first] - rows[:, second]).std().maximum(floor[[first, second]].min())
        gaps.append(gap := torch.zeros_like(unit))
        gap[first], gap[second] = unit[first] / spread, -unit[second] / spread
    if not gaps:
        return None
    appended = torch.stack(gaps).double()
    added, directions = torch.linalg.eigh(appended.T @ appended)
    gains = (1 + added).sqrt().clamp(max=MOST_GAIN)
    return ((directions * gains) @ directions.T).float()


def meeting_pairs(rows: Tensor, floor: Tensor) -> list[tuple[int, int]]:
    spread = rows.std(dim=0, correction=0)
    varying = (spread > floor / 3).nonzero()[:, 0]
    pairs = []
    for place, first in enumerate(varying.tolist()[:-1]):
        others = varying[place + 1 :]
        apart = (rows[:, others] - rows[:, [first]]).abs().quantile(SHARE_OF_STEPS, dim=0)
        meets = apart < NEAR * spread[others].maximum(spread[first])
        pairs += [(first, second) for second in others[meets].tolist()]
    return pairs
