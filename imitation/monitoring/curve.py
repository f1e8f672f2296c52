"""A run's curve.png."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from imitation.data.files import replacing
from imitation.runs.folder import Row
from imitation.runs.measures import (
    LABELS,
    clock_of,
    counted,
    deviation_key,
    ends_apart,
    evaluations,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PANELS = {
    "Score": {"eval/score": "evaluation"},
    "Closeness": {"eval/closeness": "evaluation"},
    "True return": {"eval/return_mean": "evaluation", "train/episode_return": "training"},
    "Success rate": {"eval/success_rate": "evaluation", "train/success_rate": "training"},
    "Inferred success rate": {"eval/inferred_success_rate": "evaluation"},
    "Cloning loss": {"eval/held_out_loss": "held out", "agent/cloning_loss": "training"},
    "Mean reward": {"reward/expert_mean": "expert", "reward/agent_mean": "agent"},
    "Discriminator accuracy": {
        "reward/expert_accuracy": "expert",
        "reward/agent_accuracy": "agent",
        "reward/held_out_accuracy": "held-out expert",
    },
}
MOST_ACROSS = 4


def draw_curve(path: Path, rows: list[Row], title: str) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, LogFormatter

    from imitation.data.lettering import choose_fonts

    clock = clock_of(rows[-1] if rows else {})

    def points(key: str) -> list[tuple[int, float]]:
        return [(row[clock], row[key]) for row in rows if row.get(key) is not None]

    panels = {name: lines for name, lines in PANELS.items() if any(map(points, lines))}
    if not panels:
        return
    down = -(-len(panels) // MOST_ACROSS)
    across = -(-len(panels) // down)
    figure = Figure(figsize=(4 * across, 3.2 * down))
    margins = {"left": 0.18 / across, "bottom": 0.16 / down, "top": 1 - 0.2 / down}
    figure.subplots_adjust(right=0.98, wspace=0.25, hspace=0.42, **margins)
    figure.suptitle(title, parse_math=False)
    for index, (name, lines) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1, xlabel=LABELS[clock])
        axes.set_title(name, y=1)  # Or it is placed by measuring every label.
        for key, label in lines.items():
            if (line := points(key)) and label == "evaluation":
                _draw_evaluations(axes, rows, key.removeprefix("eval/"), clock)
            elif line:
                axes.plot(*zip(*line, strict=True), marker=".", markersize=4, label=label)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if name == "Cloning loss" and all(y > 0 for key in lines for _, y in points(key)):
            axes.set_yscale("log")
            # The usual labels are formulas, whose parser takes longer than all the drawing.
            axes.yaxis.set(major_formatter=LogFormatter(), minor_formatter=LogFormatter())
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    choose_fonts(figure)
    with replacing(path) as temporary:
        figure.savefig(temporary, format="png", dpi=100)


def _draw_evaluations(axes: "Axes", rows: list[Row], metric: str, clock: str) -> None:
    """With the deviation of their episodes. The final one stands at the step of its policy."""

    def columns(results: list[Row]) -> tuple[np.ndarray, str]:
        values = [
            (row.get("kept_step", row[clock]), row[metric], row.get(deviation_key(metric)))
            for row in results
        ]
        counts = [row["episodes"] for row in results if row.get("episodes")]
        return np.array(values, float).T, f", {counted(counts, 'episode')}" * bool(counts)

    results = evaluations(rows, metric)
    cut = len(results) - ends_apart(results)
    if along := results[:cut]:
        (x, y, spread), episodes = columns(along)
        (line,) = axes.plot(x, y, marker=".", markersize=4, label=f"evaluation{episodes}")
        axes.fill_between(x, y - spread, y + spread, color=line.get_color(), alpha=0.2, lw=0)
    if final := results[cut:]:
        (x, y, spread), episodes = columns(final)
        axes.errorbar(x, y, spread, fmt="Dk", markersize=4, capsize=3, label=f"final{episodes}")
