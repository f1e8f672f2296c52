"""The parts that tables are made of."""

from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import Any

from benchmarks.plan import Setting


def grid(settings: list[Setting], cell: Callable[[Setting], str]) -> str:
    columns = list(dict.fromkeys(setting.column for setting in settings))
    rows = [
        [row, *(cell(cells[column]) if column in cells else "" for column in columns)]
        for row, cells in by_row(settings).items()
    ]
    return markdown(["", *columns], rows)


def by_row(settings: list[Setting]) -> dict[str, dict[str, Setting]]:
    rows: dict[str, dict[str, Setting]] = {}
    for setting in settings:
        rows.setdefault(setting.row, {})[setting.column] = setting
    return rows


def markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", "\\|") for c in line) + " |" for line in lines
    )


def spread(values: Sequence[float], style: str = ".2f") -> str:
    """The median, then the lowest and the highest if they differ."""
    low, middle, high = (f"{each(values):{style}}" for each in (min, median, max))
    if len(values) == 1:
        return middle
    to = " to " if low.startswith("-") else "\N{EN DASH}"
    return f"**{middle}**" + f" ({low}{to}{high})" * (low != high)


def score_cell(setting: Setting) -> str:
    scores = values_of(setting, "score")
    return "no reference" if None in scores else spread(scores)


def values_of(setting: Setting, key: str) -> list[Any]:
    return [result.summary[key] for result in setting.results()]


def median_of(setting: Setting, key: str) -> float:
    return median(values_of(setting, key))
