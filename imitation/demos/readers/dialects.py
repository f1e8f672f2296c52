"""Works out from a table's first lines how it was written."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from imitation.demos.keys import Demos
from imitation.demos.readers.source import Unreadable, shown

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
NUMBER = re.compile(
    r"[-+\u2212]?((?:[\d.,]{0,40}\d\.?)(e[-+]?\d+)?|nan|inf)|true|false|\[.*\]", re.I | re.S
)
GROUPED = r"[-+]?[1-9]\d{0,2}(%s\d{3})+(%s\d*)?"


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    decimal_comma: bool
    header: list[str] | None
    width: int
    first_line: int
    """The number of the first line of data, from 1."""


def split_lines(lines: list[str], delimiter: str, first: int = 1) -> list[Line]:
    """The lines that are not blank. A quoted cell may span several."""
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader, rows, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [], 0
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            rows.append(Line(first + done, cells))
        done = reader.line_num
    return rows


def is_data(line: Line) -> bool:
    return not line.cells[0].startswith("#") and any(map(NUMBER.fullmatch, line.cells))


def find_dialect(lines: list[str], keys: Demos) -> Dialect:
    given = {"tab": "\t", "space": " "}.get(keys.delimiter or "", keys.delimiter)
    options = {each: split_lines(lines, each) for each in ([given] if given else DELIMITERS)}
    delimiter = max(options, key=lambda each: _fit(options[each], each))
    rows = options[delimiter]
    if not (data := [row for row in rows if is_data(row)]):
        raise Unreadable("it is text with no rows of numbers. Give a file of demonstrations.")
    width = Counter(len(row.cells) for row in reversed(data)).most_common(1)[0][0]
    usual = sorted(map(_numbers, data))[len(data) // 2]
    first = next((row for row in data if _begins_data(row, width, usual)), data[0])
    above = [row for row in rows if row.number < first.number]
    header = _header(above, delimiter, width)
    if header is None and _numbers_the_columns(first, data):
        header = first
    if header is not None:  # From here on a row of another width is a fault, and not a title.
        first = next(row for row in data if row.number > header.number)
    data = [row for row in data if row.number >= first.number]
    comma = keys.decimal == "comma" if keys.decimal else _has_decimal_commas(data)
    return Dialect(delimiter, comma, header and header.cells, width, first.number)


def _numbers(line: Line) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in line.cells)


def _begins_data(line: Line, width: int, usual: int) -> bool:
    """A title may hold a number too, but it has fewer than a row of data."""
    if _numbers(line) == len(line.cells) > 1:
        return True
    return len(line.cells) == width and 2 * _numbers(line) >= usual + (usual > 1)


def _fit(rows: list[Line], delimiter: str) -> tuple[bool, int, int]:
    """The right delimiter makes rows of equal width, out of whole numbers."""
    rows = [row for row in rows if not row.cells[0].startswith("#")][-50:]
    if not rows:
        return False, 0, 0
    width, count = Counter(len(row.cells) for row in rows).most_common(1)[0]
    cells = [cell for row in rows for cell in row.cells if NUMBER.fullmatch(cell)]
    covered = sum(len(cell) + 1 for cell in cells if cell.count(",") < 2 or cell[0] == "[")
    return width > 1 and bool(cells), covered, count


def _header(above: list[Line], delimiter: str, width: int) -> Line | None:
    """The nearest line that names every column. A line of units names fewer, or repeats itself."""
    candidates = []
    for number, cells in reversed(above):
        if cells[0].startswith("#"):  # As numpy.savetxt writes it.
            cells = [cells[0].lstrip("# "), *cells[1:]]
            cells = cells[1:] if not cells[0] and delimiter == " " else cells
        if len(cells) == width - 1 and width > 2:  # R and pandas leave the index unnamed.
            cells = ["", *cells]
        if len(cells) == width and (width <= 2 or sum(map(bool, cells)) > 1):
            candidates.append(Line(number, cells))
    return max(candidates, key=lambda line: len(set(line.cells) - {""}), default=None)


def _numbers_the_columns(first: Line, data: list[Line]) -> bool:
    """Whether the line is the 0, 1, 2 that pandas writes above unnamed columns."""
    names = first.cells[1:] if first.cells[0] == "" else first.cells
    rest = data[data.index(first) + 1 :]
    fractions = any(re.search(r"[.,]", cell) for row in rest for cell in row.cells)
    counts = names == [str(index) for index in range(len(names))]
    return counts and bool(rest) and (first.cells[0] == "" or (fractions and len(names) > 1))


def _has_decimal_commas(data: list[Line]) -> bool:
    """A mark is the decimal one if some cell cannot be read as having it between thousands."""
    cells = [
        (row.number, cell)
        for row in data
        for cell in row.cells
        if NUMBER.fullmatch(cell) and cell[0] != "["
    ]
    commas = [each for each in cells if "," in each[1]]
    proven = {
        mark: [
            (number, cell)
            for number, cell in cells
            if mark in cell
            and not re.fullmatch(GROUPED % (re.escape(mark), re.escape(other)), cell)
        ]
        for mark, other in (",.", ".,")
    }
    if not commas or bool(proven[","]) != bool(proven["."]):
        return bool(proven[","])
    number, cell = (proven[","] or commas)[0]
    raise Unreadable(
        f"in line {number}, the comma of {shown(cell)} may or may not be a decimal mark. "
        "Say which mark is, with demos.decimal=comma or demos.decimal=point."
    )
