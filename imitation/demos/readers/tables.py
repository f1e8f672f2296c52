"""Delimited text. Its first lines show how it was written, and the rest is read in chunks."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import IO

import numpy as np

from imitation.demos.readers.cells import LIST, NUMBER, decimal_mark, value_of
from imitation.demos.readers.source import Node, Sheet, Source, Unreadable, shown

SAMPLE, CHUNK = 2**15, 2**19  # In characters.
MOST_FIELDS = 7
DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
REMARK = re.compile(r"#.*|(grand |sub)?totals?:?|sum:?", re.I | re.S)
Rows = dict[int, list[str]]
"""Cells, by the number of their line."""


def read_table(file: IO[str], named: Callable[[Node], Node], source: Source) -> Node:
    """`named` tells the names of pictures from other text."""
    csv.field_size_limit(2**31 - 1)  # A wrong delimiter, when tried, makes a long row one cell.
    keys, chunks = source.keys, _chunks(file)
    sample = next(chunks, "")
    given = {"tab": "\t", "space": " "}.get(keys.delimiter or "", keys.delimiter)
    delimiter = given or max(DELIMITERS, key=lambda each: _covered(_rows(sample, each)))
    names, data = _header_and_data(_rows(sample, delimiter))
    mark = {"point": ".", "comma": ","}.get(keys.decimal or "") or decimal_mark(data)
    source.saw(f"text ({DELIMITERS.get(delimiter, delimiter)}{', decimal commas' * (mark == ',')})")
    for name, count in Counter(filter(None, names)).most_common(1):
        if count > 1:
            raise Unreadable(f"its header has {count} columns named {shown(name)}. Rename them.")

    sheet, line, pieces = Sheet(), min(data), [list[Node]() for _ in names]
    for text in chain(sample.split("\n", line - 1)[-1:], chunks):
        columns = _all_numbers(text, delimiter, mark)
        if len(columns) != len(names):
            columns = [*_cell_by_cell(_data(_rows(text, delimiter, line)), mark, names, sheet)]
        for column, piece in zip(pieces, columns, strict=False):
            _extend(column, piece)
        line += text.count("\n")
    for name in names:
        values = _joined(pieces.pop(0), name in sheet.faults)
        if name and (isinstance(values, list) or not np.isnan(values).all()):
            sheet[name] = [*map(named, values)] if name in sheet.faults else values
        elif name:
            sheet.blank.append(name)
    return _without_header(sheet) if all(name.isdigit() for name in sheet) else sheet


def _without_header(sheet: Sheet) -> Node:
    """One array, or a tuple of fields if each is a row, or else columns under their numbers."""
    columns = list(sheet.values())
    if len(columns[0]) <= MOST_FIELDS < len(columns) and not sheet.faults:
        rows = tuple(map(list, zip(*columns, strict=True)))
        if all(len({*map(np.shape, row)}) == 1 for row in rows) and np.ndim(rows[0]) > 1:
            return rows if len(rows) > 1 else np.array(rows[0])
    numbered = Sheet()
    for name, values in sheet.items():
        if name in sheet.faults:
            numbered.faults[str(len(numbered))] = sheet.faults[name]
        elif isinstance(values, list) and len({*map(np.shape, values)}) > 1:
            raise Unreadable(f"the lists in column {name} differ in length. Give them one length.")
        for column in [values] if name in sheet.faults else np.column_stack([values]).T:
            numbered[str(len(numbered))] = column
    return numbered if numbered.faults else np.column_stack(list(numbered.values()))


def _chunks(file: IO[str]) -> Iterator[str]:
    """Of whole rows, though quotes and brackets may span lines. The first has at least 20."""
    text, size, least, quotes, brackets = "", SAMPLE, 20, 0, 0
    while more := file.read(size) + file.readline():
        text += more
        if '"' in more or "[" in more or brackets:
            quotes += more.count('"')
            brackets += more.count("[") - more.count("]")
        if quotes % 2 == 0 and brackets <= 0 and len(text.split("\n", least)) > least:
            yield text
            text, size, least, brackets = "", CHUNK, 0, 0
    yield from filter(None, [text])


def _rows(text: str, delimiter: str, first: int = 1) -> Rows:
    """Those that are not blank."""
    if delimiter == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    if "[" in text:  # print() and f-strings put no quotes around a list.
        bound = re.escape(delimiter)
        unquoted = rf'"[^"]*"|(?<![^\n{bound}]) *({LIST})(?= *(?:[\n{bound}]|$))'
        text = re.sub(unquoted, lambda found: f'"{found[1]}"' if found[1] else found[0], text)
    lines = (line + "\n" for line in text.split("\n"))
    reader, rows, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), {}, 0
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            rows[first + done] = cells
        done = reader.line_num
    return rows


def _data(rows: Rows) -> Rows:
    """Without comments, titles, repeated headers and a spreadsheet's totals."""
    kept = {line: cells for line, cells in rows.items() if not REMARK.fullmatch(cells[0])}
    return {line: cells for line, cells in kept.items() if any(map(NUMBER.fullmatch, cells))}


def _covered(rows: Rows) -> int:
    """The right delimiter divides the most text into whole numbers."""
    cells = [cell for row in [*_data(rows).values()][-50:] if len(row) > 1 for cell in row]
    numbers = filter(NUMBER.fullmatch, cells)
    return sum(len(cell) + 1 for cell in numbers if cell.count(",") < 2 or cell[0] == "[")


def _header_and_data(rows: Rows) -> tuple[list[str], Rows]:
    if not (data := _data(rows)):
        raise Unreadable("it is text with no rows of numbers. Give a file of demonstrations.")
    width = Counter(map(len, reversed(data.values()))).most_common(1)[0][0]
    counts = {line: sum(map(bool, map(NUMBER.fullmatch, cells))) for line, cells in data.items()}
    usual = sorted(counts.values())[len(counts) // 2]

    def begins_data(line: int) -> bool:
        """A title may hold a number too, but it has fewer than a row of data."""
        count, size = counts[line], len(data[line])
        return count == size > 1 or (size == width and 2 * count >= usual + (usual > 1))

    first = next(filter(begins_data, data), min(data))
    above = {line: _as_names(rows[line], width) for line in reversed(rows) if line < first}
    # The nearest line that names the most columns. One of units names fewer, or repeats itself.
    header = max(filter(above.get, above), key=lambda n: len({*above[n]} - {""}), default=None)
    if header is not None:  # From here on a row of another width is a fault, and not a title.
        return above[header], {line: cells for line, cells in data.items() if line > header}
    top, rest = data[first], {line: cells for line, cells in data.items() if line > first}
    # pandas writes 0, 1, 2 above unnamed columns.
    fractions = any(re.search("[.,]", cell) for cells in rest.values() for cell in cells)
    numbered = [str(index) for index in range(width)]
    if (top == ["", *numbered[:-1]] and rest) or (top == numbered and fractions and width > 1):
        return top, rest
    return numbered, {first: top} | rest


def _as_names(cells: list[str], width: int) -> list[str]:
    """Empty if the line cannot be the header."""
    if cells[0].startswith("#"):  # As numpy.savetxt writes it.
        cells = [cells[0].lstrip("# "), *cells[1:]][cells[0] == "#" and len(cells) > width :]
    if len(cells) == width - 1 and width > 2:  # R and pandas leave the index unnamed.
        cells = ["", *cells]
    return cells if len(cells) == width and (width <= 2 or sum(map(bool, cells)) > 1) else []


def _all_numbers(text: str, delimiter: str, mark: str) -> list[Node]:
    """The fast way. Whatever numpy refuses is left to the careful one."""
    if mark == "," and (delimiter == "," or "." in text):
        return []
    lines = text.replace("True", "1").replace("False", "0").replace(mark, ".").split("\n")
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        rows = np.loadtxt(lines, delimiter=delimiter.strip(" ") or None, comments=None, ndmin=2)
        return list(rows.T) if len(rows) else []
    return []


def _cell_by_cell(rows: Rows, mark: str, names: list[str], sheet: Sheet) -> Iterator[Node]:
    for line, cells in rows.items():
        if len(cells) < len(names) or any(cells[len(names) :]):
            raise Unreadable(
                f"line {line} has {len(cells)} cells, and the others have {len(names)}. "
                "Mend that line, or name the delimiter with demos.delimiter."
            )
    for name, column in zip(names, zip(*rows.values(), strict=False), strict=False):
        values: list[Node] = []
        try:
            values.extend(value_of(cell, mark) for cell in column)
        except ValueError:
            line, cell = [*rows][len(values)], shown(column[len(values)])
            sheet.faults.setdefault(name, f"line {line} has {cell!r} for a number")
            values = list(column)
        yield np.array(values) if {*map(type, values)} == {float} else values


def _extend(pieces: list[Node], piece: Node) -> None:
    """Numbers grow in place: the memory of thousands of small arrays is never given back."""
    # float32 would merge large ids or time stamps.
    if isinstance(piece, list) or np.abs(piece[np.isfinite(piece)]).max(initial=0) >= 2**24:
        pieces.append(piece.copy())
    elif pieces and isinstance(pieces[-1], bytearray):
        pieces[-1] += piece.astype(np.float32).tobytes()
    else:
        pieces.append(bytearray(piece.astype(np.float32).tobytes()))


def _joined(pieces: list[Node], is_text: bool) -> Node:
    pieces = [np.frombuffer(p, np.float32) if isinstance(p, bytearray) else p for p in pieces]
    if is_text:
        return [str(cell) for cell in chain(*pieces)]
    if any(isinstance(piece, list) for piece in pieces):
        return [cell if cell == cell else None for cell in chain(*pieces)]
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
