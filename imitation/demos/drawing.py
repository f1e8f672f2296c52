"""A picture of episodes: how they compare, and each number of a few of them against time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from imitation.data.files import replacing
from imitation.data.lettering import choose_fonts
from imitation.data.nested import as_rows, rows_in_memory, width
from imitation.demos.episodes import Episode
from imitation.demos.quality.table import Row
from imitation.errors import ImitationError

MOST_EPISODES, MOST_STEPS, PANELS_A_ROW = 5, 5000, 4
MOST_COLUMNS = {"observations": 19, "actions": 8}
OVERVIEW_INCHES = 2.8
MARKS = {"imitated": ("#0072b2", "o"), "avoided": ("#d55e00", "x"), "left out": ("#888888", "+")}


def draw_episodes(
    path: Path, episodes: Sequence[Episode], compared: Sequence[Row], title: str
) -> None:
    kind = path.suffix.removeprefix(".").lower()
    if kind not in FigureCanvasBase.get_supported_filetypes():
        raise ImitationError(f"plot={path} is no kind of image. End it with .png, .pdf or .svg.")
    drawn = [episode.part(0, MOST_STEPS) for episode in episodes[:MOST_EPISODES]]
    panels: dict[str, list[np.ndarray]] = {}
    for role, most in MOST_COLUMNS.items():
        if getattr(drawn[0], role) is not None:
            rows = [as_rows(rows_in_memory(getattr(episode, role))) for episode in drawn]
            for column in range(min(most, width(rows[0]))):
                panels[f"{role[:-1]} {column}"] = [each[:, column] for each in rows]
    if totals := [e.rewards.cumsum() for e in drawn if e.rewards is not None]:
        panels["return so far"] = totals

    height = -(-len(panels) // PANELS_A_ROW)
    inches = [OVERVIEW_INCHES, 1.8 * height + 0.9]
    figure = Figure(figsize=(3.2 * PANELS_A_ROW, sum(inches)), layout="constrained")
    grid = figure.add_gridspec(2, height_ratios=inches)
    above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    above.suptitle(title, parse_math=False)
    _compare(above, compared)
    below.suptitle(f"{len(drawn)} of {len(episodes):,} episodes")
    below.supxlabel("Step", fontsize="medium")
    for index, (name, lines) in enumerate(panels.items()):
        axes = below.add_subplot(height, PANELS_A_ROW, index + 1)
        axes.set_title(name, fontsize="medium")
        axes.tick_params(labelsize="small")
        for line in lines:
            axes.plot(line, linewidth=0.7, alpha=0.8)
    choose_fonts(figure)
    with replacing(path) as temporary:
        figure.savefig(temporary, format=kind, dpi=100)


def _compare(figure: SubFigure, rows: Sequence[Row]) -> None:
    titles = {"length": "length", "total_reward": "return", "unlike": "how unlike the others"}
    titles = {key: title for key, title in titles.items() if getattr(rows[0], key) is not None}
    for axes, (key, title) in zip(
        figure.subplots(1, len(titles), squeeze=False)[0], titles.items(), strict=True
    ):
        for use, (colour, marker) in MARKS.items():
            if points := [(row.episode, getattr(row, key)) for row in rows if row.use == use]:
                style = {"color": colour, "marker": marker, "markersize": 4, "linestyle": ""}
                axes.plot(*np.array(points, float).T, label=f"{use} ({len(points):,})", **style)
        axes.set_title(title, fontsize="medium")
        axes.set_xlabel("Episode")
        axes.tick_params(labelsize="small")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
