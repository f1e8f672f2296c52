"""A table, in each format. Text stays text in all of them."""

import csv
import html
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from imitation.errors import one_line
from imitation.report import latex


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    """Of text, numbers and None."""

    def csv(self, exact_header: bool = False) -> str:
        text = io.StringIO()
        names = [n if exact_header else re.sub(r"\W+", "_", n.lower()) for n in self.header]
        csv.writer(text, lineterminator="\n").writerows(
            map(_csv_cell, row) for row in (names, *self.rows)
        )
        return text.getvalue()

    def markdown(self) -> str:
        header, *rows = self.cells(_markdown_text)
        rule = ["---:" if numeric else "---" for numeric in self.numeric()]
        return "".join(f"| {' | '.join(line)} |\n" for line in (header, rule, *rows))

    def latex(self) -> str:
        """It needs the package booktabs."""
        columns = "".join("r" if numeric else "l" for numeric in self.numeric())
        header, *rows = self.cells(latex.escaped, minus="$-$")
        return latex.tabular(columns, [header], rows)

    def text(self) -> str:
        lines = self.cells()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        styles = [f"{'>' if n else '<'}{w}" for n, w in zip(self.numeric(), widths, strict=True)]
        return "\n".join("  ".join(map(format, line, styles)).rstrip() for line in lines)

    def numeric(self) -> list[bool]:
        columns = range(len(self.header))
        return [not any(isinstance(row[index], str) for row in self.rows) for index in columns]

    def cells(self, escape: Callable[[str], str] = str, minus: str = "-") -> list[list[str]]:
        return [
            [
                escape(one_line(cell, 2000))
                if isinstance(cell, str)
                else _number(cell).replace("-", minus)
                for cell in row
            ]
            for row in (self.header, *self.rows)
        ]


def _number(value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    if isinstance(value, int) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:.2f}"  # A loss may be small.


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return _csv_text(cell)
    return "" if cell is None or math.isnan(cell) else cell


@lru_cache(maxsize=256)  # A run's names stand in each of its rows.
def _csv_text(text: str) -> str:
    """A spreadsheet would take text that starts like a formula for one, also after a `;`."""
    return re.sub(r"(^|;)(?=\s*[=+@-])", r"\1'", one_line(text, 2000))


def _markdown_text(text: str) -> str:
    """An underscore within a word is no emphasis, and stays readable."""
    escaped = re.sub(r"[\\`*\[\]|~$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)", r"\\\g<0>", text)
    return html.escape(escaped, quote=False)
