"""An inspection's figures, at the widths of a paper."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from imitation.errors import one_line
from imitation.inspection.probes import Map
from imitation.inspection.steps import Side
from imitation.report.style import COLUMN_WIDTH, PAGE_WIDTH, add_legend, look, panels_of

LOOKS = {name: look(index) for index, name in enumerate(("expert", "policy", "random"))}
LAYERS = {
    "visited": "Reward of the steps that lie there",
    "imposed": "Reward with the two inputs set",
    "true": "True reward of the steps there",
}
BINS, MOST_BARS, MOST_POINTS, LONGEST_NAME = 40, 20, 400, 30


def draw_rewards(sides: Sequence[Side]) -> Figure:
    """A histogram a side, each to its own height, with a marker at its mean."""
    figure = Figure(figsize=(COLUMN_WIDTH, 0.6 + 0.45 * len(sides)), layout="constrained")
    axes, rewards = figure.add_subplot(), [side.rewards for side in sides]
    edges = np.histogram_bin_edges(np.concatenate(rewards).astype(np.float32).astype(float), BINS)
    for row, (side, values) in enumerate(zip(sides, rewards, strict=True)):
        counts = np.histogram(values.clip(*edges[[0, -1]]), edges)[0]
        color = LOOKS[side.name]["color"]
        heights = 0.75 * counts / counts.max() - row
        axes.stairs(heights, edges, baseline=-row, fill=True, color=color, alpha=0.6)
        axes.plot(values.mean(), -row - 0.1, **LOOKS[side.name])
    axes.set_yticks(-np.arange(len(sides)), [side.name.capitalize() for side in sides])
    axes.set_xlabel("Reward of a step")
    return figure


def draw_episode(sides: Sequence[Side]) -> Figure:
    """Each side's first, with the true reward below it."""
    rows = {"Reward": [side.courses[0].rewards for side in sides]}
    if any(np.isfinite(side.courses[0].true).any() for side in sides):
        rows["True reward"] = [side.courses[0].true for side in sides]
    figure = Figure(figsize=(PAGE_WIDTH, 0.5 + 1.1 * len(rows)), layout="constrained")
    grid = figure.subplots(len(rows), len(sides), sharex="col", sharey="row", squeeze=False)
    for panels, (label, courses) in zip(grid, rows.items(), strict=True):
        panels[0].set_ylabel(label)
        for axes, side, values in zip(panels, sides, courses, strict=True):
            marks = [-1] * side.courses[0].terminated
            axes.plot(values, markevery=marks, **LOOKS[side.name])
    for top, bottom, side in zip(grid[0], grid[-1], sides, strict=True):
        top.set_title(side.name.capitalize())
        bottom.set_xlabel("Step")
    figure.align_ylabels()
    return figure


def draw_inputs(shares: Mapping[str, float]) -> Figure:
    shown = dict(islice(shares.items(), MOST_BARS))
    figure = Figure(figsize=(COLUMN_WIDTH, 0.6 + 0.15 * len(shown)), layout="constrained")
    axes, names = figure.add_subplot(), [_short(name) for name in shown]
    axes.barh(range(len(shown)), list(shown.values()), 0.7, color="#555555", tick_label=names)
    axes.set(xlabel="Reliance", xlim=(0, None), ylim=(len(shown) - 0.4, -0.6))
    axes.grid(False, axis="y")
    return figure


def draw_map(found: Map) -> Figure:
    figure, panels, _ = panels_of(len(found.layers), None)
    figure.set_figheight(2.1)
    for axes, (name, values) in zip(panels, found.layers.items(), strict=True):
        # Viridis gets lighter as it rises, so it also reads in grey.
        mesh = axes.pcolormesh(
            found.x_edges, found.y_edges, values, cmap="viridis", rasterized=True
        )
        figure.colorbar(mesh, ax=axes, pad=0.02).outline.set_visible(False)
        axes.set(title=LAYERS[name], xlabel=_short(found.x.name))
        axes.grid(False)
        for axis, number in ((axes.xaxis, found.x), (axes.yaxis, found.y)):
            axis.set_major_locator(MaxNLocator(4, integer=number.is_choice))
    panels[0].set_ylabel(_short(found.y.name))
    return figure


def draw_true(sides: Sequence[Side]) -> Figure:
    figure, (axes,), _ = panels_of(1, None)
    for side in reversed(sides):
        rows = np.linspace(0, len(side.sample_rewards) - 1, MOST_POINTS).astype(int)
        points = side.sample.env_rewards.numpy()[rows], side.sample_rewards[rows]
        (dots,) = axes.plot(*points, linestyle="", alpha=0.5, **LOOKS[side.name])
        dots.set_markersize(2.2)
    axes.set(xlabel="True reward", ylabel="Reward")
    add_legend(figure, {s.name.capitalize(): LOOKS[s.name] | {"linestyle": ""} for s in sides})
    return figure


def _short(name: str) -> str:
    """Names of one kind differ at their ends."""
    text = one_line(name)
    return text if len(text) <= LONGEST_NAME else f"...{text[3 - LONGEST_NAME :]}"
