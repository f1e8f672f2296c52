"""How all figures look."""

import textwrap
from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse the default, Type 3.
    "text.parse_math": False,  # A dollar in a name is a dollar.
    "text.usetex": False,
}
PAGE_WIDTH = 6.75  # In inches.
# Okabe and Ito's, which stay distinct for the colour-blind.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c")


def wrapped(text: str, width: int, lines: int = 4) -> str:
    return textwrap.fill(text, width, max_lines=lines, placeholder="...", break_on_hyphens=False)


def add_legend(figure: Figure, colors: Mapping[str, str]) -> None:
    """Below the panels. The figure grows by its height."""
    width, height = figure.get_size_inches()
    characters = int(15 * width)
    columns = max(1, min(len(colors), characters // (max(map(len, colors)) + 8)))
    # The space keeps matplotlib from hiding a label that starts with an underscore.
    labels = [f" {wrapped(label, characters - 8, 2)}" for label in colors]
    handles = [Line2D([], [], color=color, linewidth=1.5) for color in colors.values()]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, handletextpad=0.3)
    figure.set_size_inches(
        width, height + 0.17 * sum(label.count("\n") + 1 for label in labels) / columns + 0.2
    )
