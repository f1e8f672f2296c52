"""Learning curves: the interquartile mean of the seeds, with its interval as a band."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from imitation.report.grouping import Seeds, grouped
from imitation.report.runs import FoundRun
from imitation.report.statistics import interquartile_mean, stratified_iqm
from imitation.report.style import COLORS, PAGE_WIDTH, add_legend, wrapped
from imitation.runs.measures import LABELS, LOWER_IS_BETTER

MOST_LINES, MOST_PANELS, MOST_POINTS, RESAMPLES = 6, 12, 60, 500
Panels = dict[tuple[str, ...], dict[str, Seeds]]
"""By task and by what the panel's settings share: each line's group, by its label."""


def arrange(groups: Sequence[Seeds]) -> Panels:
    """One panel a task. Many settings are spread over more, or else only the best are drawn."""
    groups = [group for group in groups if any(run.evaluations for run in group.runs)]
    tasks = len({group.task for group in groups})
    for shared in range(max((len(group.setting) for group in groups), default=0)):
        panels = _panels(groups, shared)
        labels = {label for lines in panels.values() for label in lines}
        if len(labels) <= (MOST_LINES if shared else len(COLORS)) and len(panels) <= max(
            tasks, MOST_PANELS
        ):
            return panels
    ranks = {
        label: np.mean([_merit(group) if group.finished else -np.inf for group in own])
        for label, own in grouped(groups, lambda group: group.label).items()
    }
    best = sorted(ranks, key=lambda label: -ranks[label])[: len(COLORS)]
    return _panels([group for group in groups if group.label in best], 0)


def _merit(group: Seeds) -> float:
    return float(interquartile_mean(group.results)) * (-1 if group.metric in LOWER_IS_BETTER else 1)


def _panels(groups: Sequence[Seeds], shared: int) -> Panels:
    panels = grouped(groups, lambda group: (group.task, *group.setting[:shared]))
    return {
        title: {" ".join(group.setting[shared:]) or "otherwise default": group for group in own}
        for title, own in panels.items()
    }


def draw_curves(panels: Panels, axis: str) -> Figure:
    columns = {1: 1, 2: 2, 4: 2}.get(len(panels), 3 if len(panels) < 10 else 4)
    rows = -(-len(panels) // columns)
    width = PAGE_WIDTH if columns > 1 else 4.5
    figure = Figure(figsize=(width, rows * (2.6 if columns == 1 else 1.95)), layout="constrained")
    labels = dict.fromkeys(label for lines in panels.values() for label in lines)
    colors = dict(zip(labels, COLORS, strict=False))
    common = {part for part in next(iter(panels)) if all(part in title for title in panels)}
    first_of_task: dict[str, Axes] = {}
    for index, (title, lines) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, index + 1, sharey=first_of_task.get(title[0]))
        first_of_task.setdefault(title[0], axes)
        for label, group in lines.items():
            _draw(axes, group, axis, colors[label])
        own = [part for part in title if part not in common or len(panels) == 1]
        axes.set_title(wrapped(" ".join(own), int(13 * width / columns)))
        axes.set_xlabel(LABELS[axis] if index >= len(panels) - columns else "")
        is_repeated = group.metric == "score" and index % columns
        axes.set_ylabel("" if is_repeated else LABELS[group.metric])
        axes.xaxis.set(
            major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(4, steps=[1, 2, 5, 10])
        )
    if common and len(panels) > 1:
        figure.suptitle(
            wrapped(" ".join(p for p in next(iter(panels)) if p in common), 90), fontsize=9
        )
    add_legend(figure, colors)
    return figure


def _points(run: FoundRun, axis: str, metric: str) -> np.ndarray:
    rows = [row for row in run.evaluations if row.get(f"eval/{metric}") is not None]
    points = {row.get(axis, 0): row[f"eval/{metric}"] for row in rows}  # The last at each place.
    return np.array([*points.items()], float).reshape(-1, 2).T


def _draw(axes: Axes, group: Seeds, axis: str, color: str) -> None:
    for run in group.runs:
        if not run.finished:
            axes.plot(*_points(run, axis, group.metric), ":", color=color, linewidth=0.8)
    curves = [points for run in group.finished if (points := _points(run, axis, group.metric)).size]
    if not curves:
        return
    if max(len(x) for x, _ in curves) == 1:  # Cloning takes no env steps.
        value, low, high = stratified_iqm([np.array([y[0] for _, y in curves])])
        axes.axhline(float(value), color=color, linestyle="--", linewidth=1.2)
        axes.axhspan(
            *np.nan_to_num([low, high], nan=float(value)), color=color, alpha=0.15, linewidth=0
        )
        return
    # A seed that ends sooner keeps its final result.
    grid = np.unique(np.concatenate([x for x, _ in curves]))
    grid = grid if len(grid) <= MOST_POINTS else np.linspace(grid[0], grid[-1], MOST_POINTS)
    value, low, high = stratified_iqm(
        [np.array([np.interp(grid, *each) for each in curves])], RESAMPLES
    )
    axes.plot(grid, value, color=color, linewidth=1.3)
    axes.fill_between(grid, low, high, color=color, alpha=0.15, linewidth=0)
