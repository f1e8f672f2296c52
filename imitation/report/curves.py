"""Learning curves, with the final results beside them, since those are of more episodes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from imitation.report.grouping import Seeds, expert_of, grouped
from imitation.report.layout import Layout, Panels
from imitation.report.runs import FoundRun
from imitation.report.statistics import Estimate, Statistic, summarized
from imitation.report.style import (
    CHARACTERS_AN_INCH,
    EXPERT,
    NO_CURVE,
    UNFINISHED,
    Look,
    add_legend,
    panels_of,
    set_title,
)
from imitation.runs.folder import Row
from imitation.runs.measures import counted, deviation_key, ends_apart

MOST_POINTS, MARKERS_A_LINE, RESAMPLES = 60, 5, 500


def draw_curves(groups: Sequence[Seeds], layout: Layout, axis: str) -> Figure | None:
    """None if nothing has a curve."""
    moving = {group.task for group in groups if _moves(group, axis)}
    if not (panels := layout.panels([group for group in groups if group.task in moving])):
        return None
    drawn, kinds = [group for own in panels.values() for group in own], {}
    if any(run.points(g.metric) for g in drawn for run in g.runs if not run.finished):
        kinds["Unfinished run"] = UNFINISHED
    if any(group.finished and not _moves(group, axis) for group in drawn):
        kinds["Final result, without a curve"] = NO_CURVE
    figure, all_axes, columns = _framed(panels, layout, kinds)
    for index, (axes, own) in enumerate(zip(all_axes, panels.values(), strict=True)):
        for place, group in enumerate(own):
            _draw(axes, group, axis, layout, place / len(own))
        axes.xaxis.set(
            major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(4, steps=[1, 2, 5, 10])
        )
        along = [r.get("episodes") for g in own for run in g.runs for r in _rows(run, g.metric)]
        label = layout.names.key(axis)
        if any(along) and any(group.episodes for group in own):
            label += ("\n" if columns > 1 else " ") + f"({counted(along, 'episode')} a point)"
        axes.set_xlabel(label if index >= len(panels) - columns else "")
        if any(group.episodes for group in own):
            _draw_finals(axes, own, layout)
    return figure


def draw_versus(groups: Sequence[Seeds], layout: Layout, key: str) -> Figure:
    """The final results against a key. A group's runs differ in it, as their `x`."""
    panels = layout.panels(groups)
    figure, all_axes, _ = _framed(panels, layout, {})
    for axes, own in zip(all_axes, panels.values(), strict=True):
        for group in own:
            at = grouped([r for r in group.runs if r.finished], lambda run: run.summary["x"])
            points = [final_estimate(replace(group, runs=at[x]), layout) for x in sorted(at)]
            value, low, high = np.array(points, float).reshape(-1, 3).T
            axes.plot(sorted(at), value, **(look := layout.looks[group.setting]))
            axes.fill_between(sorted(at), low, high, **_band(look))
        places = [run.summary["x"] for group in own for run in group.runs]
        if min(places) > 0 and max(places) >= 50 * min(places):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
        axes.set_xlabel(layout.names.key(key))
    return figure


def final_estimate(group: Seeds, layout: Layout) -> Estimate:
    """A lone seed has the deviation of its episodes."""
    estimate = summarized([group.results], layout.choices.statistic)
    if len(group.finished) > 1:
        return estimate
    spread = group.finished[0].summary.get(deviation_key(group.metric)) or np.nan
    return Estimate(estimate.value, estimate.value - spread, estimate.value + spread)


def _framed(
    panels: Panels, layout: Layout, kinds: dict[str, Look]
) -> tuple[Figure, list[Axes], int]:
    """With titles, the expert's line, and a legend that also explains these kinds of line."""
    figure, all_axes, columns = panels_of(len(panels), layout.choices.width)
    legend, characters = layout.legend(panels), 0.8 * CHARACTERS_AN_INCH * figure.get_figwidth()
    firsts: dict[str, Axes] = {}
    titled = zip(all_axes, layout.titles(panels), panels.values(), strict=True)
    for index, (axes, title, groups) in enumerate(titled):
        if (first := firsts.setdefault(groups[0].task, axes)) is not axes:
            axes.sharey(first)
        set_title(axes, title, int(characters / columns))
        is_repeated = index % columns and len({g[0].metric for g in panels.values()}) == 1
        axes.set_ylabel("" if is_repeated else layout.names.key(groups[0].metric))
        if _draw_expert(axes, groups):
            legend.setdefault("Expert", EXPERT)
    add_legend(figure, legend | kinds)
    return figure, all_axes, columns


def _draw_expert(axes: Axes, groups: Sequence[Seeds]) -> bool:
    if (expert := expert_of(groups)) is not None:
        axes.axhline(expert, **EXPERT)
    return expert is not None


def _rows(run: FoundRun, metric: str) -> list[Row]:
    rows = run.points(metric)
    return rows[:-1] if run.finished and ends_apart(rows) and metric != "held_out_loss" else rows


def _points(run: FoundRun, axis: str, metric: str) -> np.ndarray:
    """Places, values and deviations over episodes. The last at each place counts."""
    rows = {row.get(axis, 0): row for row in _rows(run, metric)}
    points = [(x, row[metric], row.get(deviation_key(metric))) for x, row in rows.items()]
    return np.array(points, float).reshape(-1, 3).T


def _moves(group: Seeds, axis: str) -> bool:
    """Cloning takes no env steps, and an evaluation has one row."""
    return any(len({r.get(axis, 0) for r in run.points(group.metric)}) > 1 for run in group.runs)


def _band(look: Look) -> Look:
    return {"color": look["color"], "alpha": 0.13, "linewidth": 0}


def _draw(axes: Axes, group: Seeds, axis: str, layout: Layout, phase: float) -> None:
    """`phase` shifts the markers, so that those of equal curves do not hide each other."""
    look = layout.looks[group.setting]
    for run in group.runs:
        if not run.finished:
            x, y, _ = _points(run, axis, group.metric)
            axes.plot(x, y, **UNFINISHED | {"color": look["color"]})
    curves = [each for run in group.finished if (each := _points(run, axis, group.metric)).size]
    if curves and not _moves(group, axis):
        value, low, high = map(float, final_estimate(group, layout))
        along = (np.arange(4) + phase + 0.1) / 4
        axes.axhline(value, **NO_CURVE | {"color": look["color"]})
        axes.plot(along, [value] * 4, linestyle="", transform=axes.get_yaxis_transform(), **look)
        axes.axhspan(*np.nan_to_num([low, high], nan=value), **_band(look))
    elif curves:
        grid, (values, lows, highs) = _combined(curves, layout.choices.statistic)
        every = max(1, len(grid) // MARKERS_A_LINE)
        axes.plot(grid, values, markevery=(int(phase * every), every), **look)
        axes.fill_between(grid, lows, highs, **_band(look))


def _combined(curves: list[np.ndarray], statistic: Statistic) -> tuple[np.ndarray, Estimate]:
    if len(curves) == 1:
        x, y, spread = curves[0]
        return x, Estimate(y, y - spread, y + spread)
    # A seed that ends sooner keeps its last value.
    grid = np.unique(np.concatenate([x for x, _, _ in curves]))
    grid = grid if len(grid) <= MOST_POINTS else np.linspace(grid[0], grid[-1], MOST_POINTS)
    seeds = np.array([np.interp(grid, x, y) for x, y, _ in curves])
    return grid, summarized([seeds], statistic, RESAMPLES)


def _draw_finals(axes: Axes, groups: Sequence[Seeds], layout: Layout) -> None:
    """In a strip at the panel's right."""
    finished = [group for group in groups if group.finished]
    strip = axes.inset_axes((1.08, 0, max(0.14, 0.035 * len(finished)), 1), sharey=axes)
    for place, group in enumerate(finished):
        value, low, high = map(float, final_estimate(group, layout))
        look = layout.looks[group.setting]
        strip.plot([place] * 2, [low, high], color=look["color"], linewidth=0.9)
        strip.plot(place, value, **look)
    _draw_expert(strip, groups)
    episodes = counted((count for group in finished for count in group.episodes), "ep.", "")
    strip.set(xlim=(-0.9, len(finished) - 0.1))
    strip.set_xticks([(len(finished) - 1) / 2], [f"Final\n({episodes})"])
    strip.tick_params(left=False, labelleft=False, bottom=False)
    strip.grid(False, axis="x")
    strip.spines.left.set_visible(False)
