"""Figures that compare settings by their final scores, across tasks."""

from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from imitation.report.scores import Scores
from imitation.report.statistics import Estimate, performance_profile, stratified_iqm
from imitation.report.style import COLORS, PAGE_WIDTH, add_legend, wrapped
from imitation.report.tables import Table


def draw_scores(scores: Scores) -> Figure:
    estimates = {label: stratified_iqm(tasks) for label, tasks in scores.items()}
    return _intervals(estimates, "Final score, interquartile mean")


def draw_improvement(table: Table) -> Figure:
    """Of the best setting over each other one."""
    best = table.rows[0][0]
    estimates = {over: Estimate(*numbers) for first, over, *numbers in table.rows if first == best}
    figure = _intervals(estimates, "Probability of improvement")
    figure.suptitle(wrapped(f"{best}, over:", 100), fontsize=8)
    figure.axes[0].axvline(0.5, color="black", linewidth=0.6, linestyle="--")
    figure.axes[0].set_xlim(-0.02, 1.02)
    return figure


def _intervals(estimates: dict[str, Estimate], label: str) -> Figure:
    # What all settings share goes unsaid.
    shared = (
        set.intersection(*(set(name.split()) for name in estimates))
        if len(estimates) > 1
        else set()
    )
    names = [
        " ".join(w for w in name.split() if w not in shared or "=" not in w) for name in estimates
    ]
    labels = [wrapped(name, 85, 2) for name in names]
    pitch = 0.3 if any("\n" in each for each in labels) else 0.19
    width = min(PAGE_WIDTH + 0.75, 3.2 + 0.06 * min(85, max(map(len, names))))
    figure = Figure(figsize=(width, 0.8 + pitch * len(labels)), layout="constrained")
    axes, (values, lows, highs) = figure.subplots(), np.array(list(estimates.values()), float).T
    rows = np.arange(len(labels))
    axes.hlines(rows, lows, highs, color=COLORS[0], alpha=0.4, linewidth=5)
    axes.plot(values, rows, "o", color=COLORS[0], markersize=3.5)
    axes.set_yticks(rows, labels, fontsize=7)
    axes.set(xlabel=label, ylim=(len(labels) - 0.4, -0.6))
    return figure


def draw_profiles(scores: Scores) -> Figure:
    scores = dict(islice(scores.items(), len(COLORS)))
    every = np.hstack([seeds for tasks in scores.values() for seeds in tasks])
    thresholds = np.linspace(min(0, every.min()) - 0.02, max(1, every.max()) + 0.02, 300)
    longest = max(map(len, scores))
    figure = Figure(figsize=(4.5 if longest < 55 else PAGE_WIDTH, 2.6), layout="constrained")
    axes, colors = figure.subplots(), dict(zip(scores, COLORS, strict=False))
    for label, tasks in scores.items():
        value, low, high = performance_profile(tasks, thresholds)
        axes.plot(thresholds, value, color=colors[label], linewidth=1.3)
        axes.fill_between(thresholds, low, high, color=colors[label], alpha=0.1, linewidth=0)
    axes.set(xlabel="Score", ylabel="Share of runs above it", ylim=(-0.02, 1.02))
    add_legend(figure, colors)
    return figure
