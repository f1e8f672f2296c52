"""Delimited text, a chunk of lines at a time."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import numpy as np

from imitation.demos.readers.dialects import (
    DELIMITERS,
    GROUPED,
    Dialect,
    Line,
    find_dialect,
    is_data,
    split_lines,
)
from imitation.demos.readers.source import Node, Source, Table, Unreadable, shown

SAMPLE, CHUNK = 2**15, 2**19  # In characters.
WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
WORDS |= dict.fromkeys(("", "na", "n/a", "#n/a", "none", "null"), np.nan)


def read_table(file: IO[str], source: Source) -> Node:
    """A `Table` if there is a header, else one array."""
    sample = _whole_rows(file, SAMPLE, least=20)
    dialect = find_dialect(sample, source.keys)
    marks = ", decimal commas" if dialect.decimal_comma else ""
    source.saw(f"text ({DELIMITERS.get(dialect.delimiter, dialect.delimiter)}{marks})")
    names, table = dialect.header or [str(index) for index in range(dialect.width)], Table()
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise Unreadable(f"its header has {count} columns named {shown(name)}. Rename them.")

    pieces: list[list[Node]] = [[] for _ in names]
    for first, lines in _chunks(file, sample, dialect.first_line):
        columns = _all_numbers(lines, dialect) or _cell_by_cell(lines, first, dialect, names, table)
        for column, piece in zip(pieces, columns, strict=False):
            _extend(column, piece)
    for name, column in zip(names, pieces, strict=True):
        values = _joined(column, name in table.first_text)
        column.clear()
        if name and not (isinstance(values, np.ndarray) and _is_blank(values)):
            table[name] = values
    if not all(name.isdigit() for name in table):
        return table
    for line, cell in table.first_text.values():
        raise Unreadable(f"line {line} has {shown(cell)!r} for a number. Mend it, or add a header.")
    return np.column_stack(list(table.values()))


def _whole_rows(file: IO[str], characters: int, least: int = 1) -> list[str]:
    lines = file.readlines(characters)
    in_quotes = "".join(lines).count('"') % 2
    while (in_quotes or len(lines) < least) and (line := file.readline()):
        lines.append(line)
        in_quotes ^= line.count('"') % 2
    return lines


def _chunks(file: IO[str], sample: list[str], first: int) -> Iterator[tuple[int, list[str]]]:
    lines = sample[first - 1 :]
    while lines:
        yield first, lines
        first, lines = first + len(lines), _whole_rows(file, CHUNK)


def _all_numbers(lines: list[str], dialect: Dialect) -> list[Node] | None:
    """The fast way. Whatever numpy refuses is left to the careful one."""
    text = "".join(lines).replace("True", "1").replace("False", "0")
    if dialect.decimal_comma:
        if dialect.delimiter == "," or "." in text:
            return None
        text = text.replace(",", ".")
    delimiter = None if dialect.delimiter == " " else dialect.delimiter
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        rows = np.loadtxt(text.split("\n"), delimiter=delimiter, comments=None, ndmin=2)
        if rows.shape[1] == dialect.width:
            return [_compact(column) for column in rows.T]
    return None


def _cell_by_cell(
    lines: list[str], first: int, dialect: Dialect, names: list[str], table: Table
) -> list[Node]:
    rows = [row for row in split_lines(lines, dialect.delimiter, first) if is_data(row)]
    for number, cells in rows:
        if len(cells) < dialect.width or any(cells[dialect.width :]):
            raise Unreadable(
                f"line {number} has {len(cells)} cells, and the others have {dialect.width}. "
                "Mend that line, or name the delimiter with demos.delimiter."
            )
    return [_parsed(rows, index, dialect, name, table) for index, name in enumerate(names) if rows]


def _parsed(rows: list[Line], index: int, dialect: Dialect, name: str, table: Table) -> Node:
    cells = [row.cells[index] for row in rows]
    if not dialect.decimal_comma:
        with suppress(ValueError):
            return _compact(np.array(list(map(float, cells))))
    values: list[Node] = []
    for row, cell in zip(rows, cells, strict=True):
        try:
            values.append(_value(cell, dialect.decimal_comma))
        except ValueError:
            table.first_text.setdefault(name, (row.number, cell))
            return np.array(cells)
    if any(isinstance(value, list) for value in values):
        return [value if isinstance(value, list) else None for value in values]
    return _compact(np.array(values))


def _value(cell: str, decimal_comma: bool) -> Node:
    cell = cell.lower().replace("\u2212", "-")
    if cell in WORDS:
        return WORDS[cell]
    if negative := re.fullmatch(r"\(([\d.,]*\d)\)|([\d.,]*\d)-", cell):  # As accountants write it.
        with suppress(ValueError):
            return -_value(negative[1] or negative[2], decimal_comma)
    if vector := re.fullmatch(
        r"(?:array\(|tensor\()?[\[(]+([^\[\]()]*)[\])]+(, dtype=\w+\))?", cell
    ):
        return [float(number) for number in vector[1].replace(",", " ").split()]
    thousands, decimal = ".," if decimal_comma else ",."
    if re.fullmatch(GROUPED % (re.escape(thousands), re.escape(decimal)), cell):
        cell = cell.replace(thousands, "")
    elif thousands in cell:
        raise ValueError(cell)
    return float(cell.replace(decimal, "."))


def _compact(column: np.ndarray) -> np.ndarray:
    """float32, unless that would merge large ids or time stamps."""
    large = np.abs(column[np.isfinite(column)]).max(initial=0) >= 2**24
    return column.astype(np.float64 if large else np.float32)


def _extend(pieces: list[Node], piece: Node) -> None:
    """Numbers grow in place: the memory of thousands of small arrays is never given back."""
    if not isinstance(piece, np.ndarray) or piece.dtype != np.float32:
        pieces.append(piece)
    elif pieces and isinstance(pieces[-1], bytearray):
        pieces[-1] += piece.tobytes()
    else:
        pieces.append(bytearray(piece.tobytes()))


def _joined(pieces: list[Node], is_text: bool) -> Node:
    pieces = [np.frombuffer(p, np.float32) if isinstance(p, bytearray) else p for p in pieces]
    if is_text:
        return np.concatenate([np.array(list(map(str, piece))) for piece in pieces])
    if any(isinstance(piece, list) for piece in pieces):
        return [row if isinstance(row, list) else None for piece in pieces for row in piece]
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _is_blank(values: np.ndarray) -> bool:
    return values.dtype.kind == "f" and bool(np.isnan(values[0])) and bool(np.isnan(values).all())
