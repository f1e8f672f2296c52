"""Figures that compare settings by their final results."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from imitation.data.lettering import length, wrapped
from imitation.report.curves import final_estimate
from imitation.report.grouping import Seeds, Setting, expert_of, grouped
from imitation.report.layout import Layout
from imitation.report.scores import Pairs, Scores, pooled
from imitation.report.statistics import Estimate, performance_profile, summarized
from imitation.report.style import (
    CHARACTERS_AN_INCH,
    COLORS,
    COLUMN_WIDTH,
    EXPERT,
    PAGE_WIDTH,
    Look,
    add_legend,
    panels_of,
    set_title,
)

MOST_COMPARED, SHORT_LABEL, TITLE_WIDTH = 24, 24, 22
DASHES = ("-", "--", ":", "-.")
SEED: Look = {
    "marker": "|",
    "linestyle": "",
    "color": "#555555",
    "markeredgewidth": 0.6,
    "markersize": 3,
}
EVEN: Look = {"color": "black", "linewidth": 0.6, "linestyle": "--"}


def draw_scores(groups: Sequence[Seeds], scores: Scores, layout: Layout) -> Figure:
    """A panel a task, so it also shows settings that share none. Each seed is a small tick."""
    best, names = layout.ranking[:MOST_COMPARED], layout.names
    shown = [group for group in groups if group.finished and group.setting in best]
    settings = [s for s in layout.looks if any(group.setting == s for group in shown)]
    tasks = grouped(shown, lambda group: group.task)
    overall = {
        setting: summarized(seeds, layout.choices.statistic)
        for setting in settings
        if len(seeds := scores.get(setting, ())) > 1
    }
    figure, all_axes = _rows_of(settings, len(tasks) + bool(overall), layout)
    legend = {"One seed": SEED}
    for axes, (task, own) in zip(all_axes, tasks.items(), strict=False):
        _intervals(axes, settings, {g.setting: final_estimate(g, layout) for g in own}, layout)
        for group in own:
            row = [settings.index(group.setting) + 0.3] * len(group.results)
            axes.plot(group.results, row, **SEED)
        if (expert := expert_of(own)) is not None:
            axes.axvline(expert, **legend.setdefault("Expert", EXPERT))
        set_title(axes, names.task(task), TITLE_WIDTH)
        axes.set_xlabel(names.key(own[0].metric))
    if overall:
        _intervals(all_axes[-1], settings, overall, layout)
        all_axes[-1].set(title="All tasks", xlabel=names.key(pooled(groups)[0].metric))
    add_legend(figure, legend)
    return figure


def draw_improvement(pairs: Pairs, layout: Layout) -> Figure:
    """Of the best setting over each other one."""
    best, _ = next(iter(pairs))
    estimates = {other: estimate for (first, other), estimate in pairs.items() if first == best}
    figure, (axes,) = _rows_of(list(estimates), 1, layout)
    _intervals(axes, list(estimates), estimates, layout)
    title = f"{layout.names.setting(best)}, over:"
    figure.suptitle(wrapped(title, int(14 * figure.get_figwidth())), fontsize=8)
    axes.axvline(0.5, **EVEN)
    axes.set(xlim=(-0.04, 1.04), xlabel="Probability of improvement")
    add_legend(figure, {"Neither is better": EVEN})
    return figure


def draw_profiles(scores: Scores, metric: str, layout: Layout) -> Figure:
    scores = dict(islice(scores.items(), len(COLORS)))
    every = np.hstack([seeds for tasks in scores.values() for seeds in tasks])
    margin = 0.1 * np.ptp(every) or 0.1
    thresholds = np.linspace(every.min() - margin, every.max() + margin, 300)
    (figure, (axes,), _), legend = panels_of(1, layout.choices.width), {}
    drawn = {setting: look for setting, look in layout.looks.items() if setting in scores}
    for place, (setting, look) in enumerate(drawn.items()):
        twins = [*drawn.values()][:place].count(look)  # From different panels of the curves.
        look = legend[layout.names.setting(setting)] = look | {"linestyle": DASHES[twins % 4]}
        value, low, high = performance_profile(scores[setting], thresholds)
        axes.plot(thresholds, value, markevery=(place * 60 // len(drawn), 60), **look)
        axes.fill_between(thresholds, low, high, color=look["color"], alpha=0.07, linewidth=0)
    axes.set(xlabel=layout.names.key(metric), ylabel="Share of runs above it", ylim=(-0.04, 1.04))
    add_legend(figure, legend)
    return figure


def _rows_of(settings: Sequence[Setting], panels: int, layout: Layout) -> tuple[Figure, list[Axes]]:
    """Panels with a row for each setting."""
    names = [layout.names.setting(setting) for setting in settings]
    is_small = panels == 1 and max(map(len, names)) <= 2 * SHORT_LABEL
    width = layout.choices.width or (COLUMN_WIDTH if is_small else PAGE_WIDTH)
    labels = [wrapped(name, int(0.45 * CHARACTERS_AN_INCH * width), 3) for name in names]
    longest = max(length(line) for label in labels for line in label.split("\n") or [""])
    rows = -(-panels // max(1, int((width - longest / CHARACTERS_AN_INCH) / 1.1)))
    columns, lines = -(-panels // rows), 1 + max(label.count("\n") for label in labels)
    height = rows * (0.75 + (0.07 + 0.11 * lines) * len(labels))
    figure = Figure(figsize=(width, height), layout="constrained")
    all_axes = [figure.add_subplot(rows, columns, index + 1) for index in range(panels)]
    for index, axes in enumerate(all_axes):
        axes.set_yticks(range(len(labels)), [""] * len(labels) if index % columns else labels)
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.xaxis.set_major_locator(MaxNLocator(3 if columns > 1 else 4, steps=[1, 2, 5, 10]))
    return figure, all_axes


def _intervals(
    axes: Axes, rows: Sequence[Setting], estimates: Mapping[Setting, Estimate], layout: Layout
) -> None:
    for setting, (value, low, high) in estimates.items():
        row, look = rows.index(setting), layout.looks[setting]
        axes.plot([low, high], [row, row], color=look["color"], solid_capstyle="butt")
        axes.plot(value, row, **look)
