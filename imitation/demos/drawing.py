"""A picture of episodes: each number of the observations and actions against time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from imitation.data.files import replacing
from imitation.data.lettering import choose_fonts
from imitation.data.nested import as_rows, rows_in_memory, width
from imitation.demos.episodes import Episode
from imitation.errors import ImitationError

MOST_EPISODES, MOST_STEPS, PANELS_A_ROW = 5, 5000, 4
MOST_COLUMNS = {"observations": 19, "actions": 8}


def draw_episodes(path: Path, episodes: Sequence[Episode], title: str) -> None:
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
    figure = Figure(figsize=(3.2 * PANELS_A_ROW, 1.8 * height + 0.9), layout="constrained")
    figure.suptitle(f"{title}: {len(drawn)} of {len(episodes):,} episodes", parse_math=False)
    figure.supxlabel("Step", fontsize="medium")
    for index, (name, lines) in enumerate(panels.items()):
        axes = figure.add_subplot(height, PANELS_A_ROW, index + 1)
        axes.set_title(name, fontsize="medium")
        axes.tick_params(labelsize="small")
        for line in lines:
            axes.plot(line, linewidth=0.7, alpha=0.8)
    choose_fonts(figure)
    with replacing(path) as temporary:
        figure.savefig(temporary, format=kind, dpi=100)
