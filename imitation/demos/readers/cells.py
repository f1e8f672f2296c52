"""What a table's cell says: a number in any usual spelling, a flag, or a printed list."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from unicodedata import normalize

from imitation.demos.readers.source import Node, Unreadable, shown

_FLAT = r'\[\s*(?:[-+]?\.?\d|[Tt]rue|[Ff]alse|nan|np\.)[^][{"]*\]'
LIST = rf"{_FLAT}|\[(?:\s*{_FLAT},?)+\]"
_PLAIN = r"[-+\u2212]?([\d.,]{0,40}\d\.?(e[-+]?\d+)?|nan|inf)"
NUMBER = re.compile(f"{_PLAIN}|true|false|{LIST}", re.I)
WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
WORDS |= dict.fromkeys(("", "na", "n/a", "#n/a", "none", "null"), math.nan)


def value_of(cell: str, mark: str) -> Node:
    """A float or a list of them, with `mark` before the decimals. Else a ValueError."""
    thousands = "," if mark == "." else "."
    try:
        if thousands not in cell:
            return float(cell.replace(mark, "."))
    except ValueError:
        pass
    cell = normalize("NFKC", cell).lower().replace("\u2212", "-")
    if cell in WORDS:
        return WORDS[cell]
    if negative := re.fullmatch(r"\(([\d.,]*\d)\)|([\d.,]*\d)-", cell):  # As accountants write it.
        with suppress(ValueError):
            return -value_of(negative[1] or negative[2], mark)
    if re.fullmatch(r"(array\(|tensor\(|[\[(]).*[\])]", cell, re.S):
        items = re.sub(r"(array|tensor|np\.\w+)\(|dtype=[\w.]+|[][(),]", " ", cell).split()
        return [value_of(item, ".") for item in items]
    if re.fullmatch(rf"[-+]?[1-9]\d?\d?([{thousands} ']\d{{3}})+(\{mark}\d*)?", cell):
        cell = re.sub(f"[{thousands} ']", "", cell)
    if thousands in cell:
        raise ValueError(cell)
    return float(cell.replace(mark, "."))


def decimal_mark(rows: Mapping[int, list[str]]) -> str:
    """The comma, if some number can be read only so and none only with a point."""
    cells = [(line, cell) for line, row in rows.items() for cell in row if cell[:1] != "["]
    numbers = [(line, cell) for line, cell in cells if NUMBER.fullmatch(cell)]
    if not (commas := [(line, cell) for line, cell in numbers if "," in cell]):
        return "."
    needed = {marks[0] for _, cell in numbers if len(marks := _possible_marks(cell)) == 1}
    if len(needed) == 1:
        return needed.pop()
    line, cell = commas[0]
    raise Unreadable(
        f"in line {line}, the comma of {shown(cell)} may or may not be a decimal mark. "
        "Say which mark is, with demos.decimal=comma or demos.decimal=point."
    )


def _possible_marks(cell: str) -> list[str]:
    marks = []
    for mark in ".,":
        with suppress(ValueError):
            value_of(cell, mark)
            marks.append(mark)
    return marks
