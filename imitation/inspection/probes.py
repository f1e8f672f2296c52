"""Changes one input at a time, or two over a grid, and sees what the reward then pays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imitation.data.streams import Stream
from imitation.data.transitions import Transitions
from imitation.inspection.epic import is_flat
from imitation.inspection.inputs import BESIDES, Input, Number
from imitation.inspection.steps import Payer, Side, joined, length, mixture, taken

SWAPPED_STEPS, SWAPPED_IMAGES = 1500, 150
CELLS, BACKGROUNDS = 30, 24  # Along an axis of the map, and the steps that each is the mean over.


def reliance(payer: Payer, sides: Sequence[Side], inputs: Sequence[Input]) -> dict[str, float]:
    """How far the reward moves when an input alone is another step's, highest first.

    It is a share of how far the rewards of two steps lie apart, both as root mean squares.
    """
    stream, samples = Stream(0, "reliance"), [side.sample for side in sides]
    count = SWAPPED_IMAGES if payer.function.spaces.observations.images else SWAPPED_STEPS
    has_memory = payer.function.has_memory
    parts = [side.opening for side in sides] if has_memory else [mixture(samples, count, stream)]
    others = [taken(mixture(samples, length(p), stream), slice(length(p))) for p in parts]
    before = np.concatenate([payer(part) for part in parts])
    if is_flat(before):
        return dict.fromkeys((each.name for each in inputs), 0.0)
    shares: dict[str, float] = {}
    for each in (*inputs, *BESIDES):
        after = np.concatenate([payer(s) for s in map(each.swapped, parts, others)])
        share = float(np.sqrt(np.mean((after - before) ** 2) / (2 * before.var())))
        shares |= {each.name: share} if share or each not in BESIDES else {}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


@dataclass(frozen=True)
class Map:
    """Each layer has a row for each y and a column for each x, with NaN where no step lies."""

    x: Number
    y: Number
    x_edges: np.ndarray
    y_edges: np.ndarray
    layers: dict[str, np.ndarray]

    @classmethod
    def of(cls, payer: Payer, sides: Sequence[Side], x: Number, y: Number) -> "Map":
        steps = joined([side.sample for side in sides])
        places = y.read(steps), x.read(steps)
        y_edges, x_edges = edges = _edges(y, places[0]), _edges(x, places[1])

        def visited(values: np.ndarray) -> np.ndarray:
            known = np.isfinite(values)
            totals, counts = (
                np.histogram2d(places[0][known], places[1][known], edges, weights=weights)[0]
                for weights in (values[known], None)
            )
            return totals / np.where(counts, counts, np.nan)

        layers = {"visited": visited(np.concatenate([side.sample_rewards for side in sides]))}
        if not (payer.function.has_memory or payer.function.spaces.observations.images):
            backgrounds = mixture([side.sample for side in sides], BACKGROUNDS, Stream(0, "map"))
            layers["imposed"] = _imposed(
                payer, backgrounds, x, y, centres(x_edges), centres(y_edges)
            )
        if np.isfinite(true := steps.env_rewards.double().numpy()).any():
            layers["true"] = visited(true)
        return cls(x, y, x_edges, y_edges, layers)


def centres(edges: np.ndarray) -> np.ndarray:
    return (edges[:-1] + edges[1:]) / 2


def _edges(number: Number, values: np.ndarray) -> np.ndarray:
    if number.is_choice:
        return number.zero - 0.5 + np.arange(values.max() - number.zero + 2)
    return np.histogram_bin_edges(values.astype(float), CELLS)


def _imposed(
    payer: Payer, backgrounds: Transitions, x: Number, y: Number, xs: np.ndarray, ys: np.ndarray
) -> np.ndarray:
    """The mean over real steps whose two inputs are set to each cell's."""
    rows, across = np.meshgrid(np.arange(length(backgrounds)), xs)
    line = x.set(taken(backgrounds, rows.ravel()), across.ravel())
    paid = [payer(y.set(line, np.full(rows.size, value))) for value in ys]
    return np.reshape(paid, (len(ys), *rows.shape)).mean(axis=-1)
