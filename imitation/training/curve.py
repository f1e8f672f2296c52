"""A run's curve.png."""

from pathlib import Path

from imitation.data.files import replacing
from imitation.runs.folder import Row
from imitation.runs.measures import LABELS, clock_of

PANELS = {
    "Score": {"eval/score": "evaluation"},
    "Closeness": {"eval/closeness": "evaluation"},
    "True return": {"eval/return_mean": "evaluation", "train/episode_return": "training"},
    "Success rate": {"eval/success_rate": "evaluation", "train/success_rate": "training"},
    "Cloning loss": {"eval/held_out_loss": "held out", "agent/cloning_loss": "training"},
    "Discriminator accuracy": {
        "reward/expert_accuracy": "expert",
        "reward/agent_accuracy": "agent",
        "reward/held_out_accuracy": "held-out expert",
    },
}


def draw_curve(path: Path, rows: list[Row], title: str) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    clock = clock_of(rows[-1] if rows else {})

    def points(key: str) -> list[tuple[int, float]]:
        return [(row[clock], row[key]) for row in rows if row.get(key) is not None]

    panels = {name: lines for name, lines in PANELS.items() if any(map(points, lines))}
    if not panels:
        return
    figure = Figure(figsize=(4 * len(panels), 3.2))
    figure.subplots_adjust(left=0.18 / len(panels), right=0.98, bottom=0.16, top=0.8, wspace=0.25)
    figure.suptitle(title, parse_math=False)
    for index, (name, lines) in enumerate(panels.items()):
        axes = figure.add_subplot(1, len(panels), index + 1, title=name, xlabel=LABELS[clock])
        for key, label in lines.items():
            if line := points(key):
                axes.plot(*zip(*line, strict=True), marker=".", markersize=4, label=label)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if name == "Cloning loss" and all(y > 0 for key in lines for _, y in points(key)):
            axes.set_yscale("log")
        axes.grid(alpha=0.3)
        if len(axes.lines) > 1:
            axes.legend(fontsize="small")
    with replacing(path) as temporary:
        figure.savefig(temporary, format="png", dpi=100)
