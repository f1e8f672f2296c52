"""How all figures look."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from imitation.data.lettering import length, wrapped

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.8,
    "lines.markeredgewidth": 0,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "text.parse_math": False,  # A dollar in a name is a dollar.
    "text.usetex": False,
}
COLUMN_WIDTH, PAGE_WIDTH, PANEL_WIDTH = 3.25, 6.75, 1.6  # In inches. The last is the least.
CHARACTERS_AN_INCH = 17
SMALLEST_TITLE = 0.65  # Of the usual size.
# Okabe and Ito's, which stay distinct for the colour-blind. In grey, the markers tell them apart.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c")
MARKERS = "os^DvPX*"
Look = dict[str, Any]
"""Keywords of a line."""
EXPERT: Look = {"color": "#333333", "linestyle": (0, (5, 2, 1, 2)), "linewidth": 0.7}
UNFINISHED: Look = {"color": "#555555", "linestyle": ":", "linewidth": 0.8}
NO_CURVE: Look = {"color": "#555555", "linestyle": "--"}


def look(index: int) -> Look:
    """No two of the first 64 are the same."""
    turn, place = divmod(index, len(COLORS))
    marker = MARKERS[(place + turn) % len(MARKERS)]
    size = {"s": 3.4, "D": 3.2, "o": 3.8, "*": 6}.get(marker, 4.4)  # So that they weigh the same.
    return {"color": COLORS[place], "marker": marker, "markersize": size}


def set_title(axes: Axes, title: str, width: int) -> None:
    """A word that is too long for the panel makes the letters smaller."""
    text = wrapped(title, width, longest_word=int(width / SMALLEST_TITLE))
    longest = max(width, *map(length, text.split("\n")))
    axes.set_title(text, fontsize=STYLE["axes.titlesize"] * width / longest)


def panels_of(count: int, width: float | None) -> tuple[Figure, list[Axes], int]:
    """And how many stand in a row. One fills a column of a paper, and more fill the page."""
    width = width or (PAGE_WIDTH if count > 1 else COLUMN_WIDTH)
    rows = -(-count // max(1, min(int(width / PANEL_WIDTH), 3 if count < 10 and count != 4 else 4)))
    columns = -(-count // rows)
    height = min(2.6, max(1.6, 0.66 * width / columns))
    figure = Figure(figsize=(width, rows * height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)], columns


def add_legend(figure: Figure, looks: Mapping[str, Look]) -> None:
    """Below the panels. The figure grows by its height."""
    width, height = figure.get_size_inches()
    characters = int(CHARACTERS_AN_INCH * width)
    # The space keeps matplotlib from hiding a label that starts with an underscore.
    labels = [f" {wrapped(label, characters - 8, 2)}" for label in looks]
    longest = max(length(line) for label in labels for line in label.split("\n"))
    rows = -(-len(looks) // max(1, min(len(looks), characters // (longest + 6))))
    figure.legend(
        [Line2D([], [], **each) for each in looks.values()],
        labels,
        loc="outside lower center",
        ncols=-(-len(looks) // rows),
        handletextpad=0.2,
        columnspacing=1.2,
        borderpad=0,
    )
    lines = rows + sum(label.count("\n") for label in labels)
    figure.set_size_inches(width, height + 0.145 * lines + 0.05)
